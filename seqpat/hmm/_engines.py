"""A model laid out for one of the families of kernels, behind one set of methods."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np

from seqpat.compute.simd import REGISTER_BYTES, aligned
from seqpat.compute.simd.bundles import LANES
from seqpat.core import Array
from seqpat.hmm import _dense, _sparse, _speculative
from seqpat.hmm._dense import BLOCK
from seqpat.hmm._sparse import ZERO, Diagonals
from seqpat.hmm.contexts import LAST
from seqpat.hmm.parameters import Parameters

_DENSE_STATES = 128  # the most that `Dense` takes: its unrolled code grows with their square
_UNPADDED_STATES = 24  # more are padded to a multiple of four, to share compiled kernels
_SPARSE_STATES, _SPARSE_SHARE = 16, 0.25
"""`Sparse` is priced only for more states than this, with less than this share of transitions."""
_COST_A_DIAGONAL, _COST_A_STEP = 6, 40
"""What `Sparse` pays to align exponents, in multiply-adds of `Dense`. They are estimates."""
_SPECULATIVE_STATES = 24 if REGISTER_BYTES == 64 else 9
"""The most that `Speculative` takes. With AVX2 it ties with `Dense` at 10 states, then loses;
with AVX-512 there are twice the registers, and each holds a state of all the eight parts."""
_SPECULATIVE_SYMBOLS = 1 << 15  # with fewer, much of each part runs twice to forget its guess
_SPECULATIVE_CELLS = 1 << 31  # positions times states; checkpoints take an eighth as many bytes
_START_ROUNDING = 1e-13  # of the start's sum, as `Speculative` hands a record's mass to the next
_NOTHING = np.empty(0)


class PaddedCounts(NamedTuple):
    """Expected counts in an engine's own layout."""

    pairs: Array = _NOTHING
    emitted: Array = _NOTHING
    start: Array = _NOTHING


class _Tables(NamedTuple):
    """A model's probabilities or their logarithms, flat and padded for the kernels."""

    start: Array
    transitions: Array
    emissions: Array


def _round_up(number: int, step: int) -> int:
    return -(-number // step) * step


def _padded(values: Array, width: int, height: int = 0) -> Array:
    rows = values.reshape(-1, values.shape[-1])
    padded = aligned(max(height, len(rows)) * width, float)
    padded.reshape(-1, width)[: len(rows), : rows.shape[1]] = rows
    return padded


def _logarithms(values: Array) -> Array:
    with np.errstate(divide="ignore"):
        return np.log(values, out=aligned(values.size, float))


def _split(values: Array, width: int) -> Array:
    """Each row of this width as its mantissas and then its exponents."""
    mantissas, exponents = np.frexp(values.reshape(-1, width))
    return _padded(np.hstack([mantissas, np.where(mantissas, exponents, ZERO)]), 2 * width)


def _least(values: Array) -> float:
    return float(values.min(where=values > 0, initial=1.0))


class _Engine:
    width: int
    cost: int
    """About how many vector operations a position takes."""
    unit = 1
    """Spans are whole multiples of this, but for the last."""

    def __init__(self, parameters: Parameters) -> None:
        self.parameters, self.states = parameters, len(parameters.start)

    def _emission_table(self) -> Array:
        """A row for each context and symbol, with ones for the missing symbol."""
        _, contexts, symbols = self.parameters.emissions.shape
        table = aligned(contexts * (symbols + 1) * self.width, float)
        real = table.reshape(contexts, symbols + 1, self.width)[..., : self.states]
        real[:, :symbols], real[:, symbols] = self.parameters.emissions.transpose(1, 2, 0), 1
        return table

    def _zero_counts(self, pairs: int) -> PaddedCounts:
        _, contexts, symbols = self.parameters.emissions.shape
        sizes = pairs, contexts * (symbols + 1) * self.width, self.width
        return PaddedCounts(*(aligned(size, float) for size in sizes))

    def _unpadded(self, counts: PaddedCounts, first: Array, transitions: Array) -> Parameters:
        _, contexts, symbols = self.parameters.emissions.shape
        emitted = counts.emitted.reshape(contexts, -1, self.width)[:, :symbols, : self.states]
        start = (counts.start + first[-self.width :])[: self.states]
        return Parameters(start, transitions, emitted.transpose(2, 0, 1))


class Dense(_Engine):
    pointer: type = np.uint8

    def __init__(self, parameters: Parameters) -> None:
        super().__init__(parameters)
        self.width = max(2, 1 << (self.states - 1).bit_length())
        self.height = self.states if self.states <= _UNPADDED_STATES else _round_up(self.states, 4)
        self.cost = self.height * _round_up(self.height, LANES) // LANES

    @property
    def _kernels(self) -> _dense.DenseKernels:
        return _dense.kernels(self.height, self.width)

    def _square(self, matrix: Array) -> Array:
        return _padded(matrix, self.width, self.height)

    def _laid_out(self, start: Array) -> _Tables:
        transitions = self._square(self.parameters.transitions)
        return _Tables(_padded(start, self.width), transitions, self._emission_table())

    @cached_property
    def _tables(self) -> _Tables:
        return self._laid_out(self.parameters.start * _dense.BOOST)

    @cached_property
    def _log_tables(self) -> _Tables:
        return _Tables(*map(_logarithms, self._laid_out(self.parameters.start)))

    @cached_property
    def _transposed(self) -> Array:
        return self._square(self.parameters.transitions.T)

    @cached_property
    def _zero_counts_as(self) -> Array:
        """1 for a state whose prediction of zero is to be believed, and 0 if it may be underflow.

        All are believed if no product of the model's own numbers underflows.
        """
        start, transitions, emissions = self.parameters
        tame = min(_least(transitions) * _least(emissions), _least(start)) >= _dense.FLOOR
        values = np.ones(self.width)
        values[: self.states] = tame or ~transitions.any(axis=0)
        return values

    def first_forward(self) -> Array:
        return np.append(self._tables.start, 0.0)

    def first_backward(self) -> Array:
        return np.zeros(2 * self.width)

    def first_viterbi(self) -> Array:
        return self._log_tables.start.copy()

    def forward(self, rows: Array, state: Array, scores: Array) -> Array | None:
        """The checkpoints that `backward` starts from, or None if these rows are out of range."""
        checkpoints = np.empty(-(-len(rows) // BLOCK) * self.width)
        safe = self._kernels.forward(
            *self._tables, self._zero_counts_as, rows, state, checkpoints, scores
        )
        return checkpoints if safe else None

    def backward(
        self, rows: Array, checkpoints: Array, state: Array, out: Array, counts: PaddedCounts
    ) -> None:
        work = aligned(BLOCK * (3 * self.width + 2), float)
        ratios = work[2 * BLOCK * (self.width + 1) :]
        self._kernels.backward(
            *self._tables, self._transposed, rows, checkpoints, state, work, ratios, out, *counts
        )

    def viterbi(self, rows: Array, state: Array, pointers: Array, scores: Array) -> None:
        self._kernels.viterbi(*self._log_tables, rows, state, pointers, scores)

    def new_counts(self) -> PaddedCounts:
        return self._zero_counts(self.width**2)

    def as_parameters(self, counts: PaddedCounts, first: Array) -> Parameters:
        """The counts in a model's own shape, given the backward state at the first position."""
        pairs = counts.pairs.reshape(-1, self.width)[: self.states, : self.states]
        return self._unpadded(counts, first, pairs * self.parameters.transitions)


class Speculative(_Engine):
    """For posteriors alone. It gives the score of a span to the last record that ends there."""

    unit = BLOCK

    def __init__(self, dense: Dense) -> None:
        super().__init__(dense.parameters)
        self.width, self.cost = dense.width, dense.cost
        start, transitions, _ = self.parameters
        flat = np.repeat(start, LANES), transitions.ravel(), transitions.T.ravel()
        first, moves, self._transposed = (_padded(table, table.size) for table in flat)
        self._tables = _Tables(first, moves, self._emission_table())

    @property
    def _kernels(self) -> _speculative.SpeculativeKernels:
        return _speculative.kernels(self.states, self.width)

    def _whole_blocks(self, rows: Array) -> Array:
        """Only a span that ends a record can be ragged. Records of one missing symbol fill it."""
        if not (extra := -len(rows) % BLOCK):
            return rows
        return np.append(rows, np.full(extra, self.parameters.emissions.shape[2] | LAST, np.uint32))

    def first_forward(self) -> Array:
        return np.append(self.parameters.start, 0.0)

    def first_backward(self) -> Array:
        return np.ones(self.states)

    def forward(self, rows: Array, state: Array, scores: Array) -> Array | None:
        rows = self._whole_blocks(rows)
        by_block = np.empty(len(rows) // BLOCK)
        checkpoints = aligned((len(by_block) + 1) * len(self._tables.start), float)
        if not self._kernels.forward(*self._tables, rows, state, checkpoints, by_block):
            return None
        state[-1] += by_block.sum()
        if len(scores):
            scores[:-1], scores[-1], state[-1] = 0, state[-1], 0
        return checkpoints

    def backward(
        self, rows: Array, checkpoints: Array, state: Array, out: Array, counts: PaddedCounts
    ) -> None:
        rows = self._whole_blocks(rows)
        whole = out if len(rows) == len(out) else np.empty((len(rows), self.states))
        ratios, work = aligned(len(checkpoints), float), aligned(2 * BLOCK * self.states, float)
        endings = np.empty(_speculative.STEPS, np.intp)
        self._kernels.backward(
            *self._tables, self._transposed, rows, checkpoints, state, ratios, work, endings, whole
        )
        out[:] = whole[: len(out)]


class _SparseMatrix:
    """A matrix as the diagonals of its blocks of rows, and where each entry lies among them."""

    def __init__(self, matrix: Array, width: int) -> None:
        self.rows, self.columns = rows, columns = np.nonzero(matrix)
        blocks, lanes = np.divmod(rows, LANES)
        stride = width + 2 * LANES
        keys, diagonals = np.unique(blocks * stride + columns - lanes + LANES, return_inverse=True)
        self.places = diagonals * LANES + lanes
        weights = np.zeros(len(keys) * LANES)
        weights[self.places] = matrix[rows, columns]
        firsts = keys.searchsorted(np.arange(width // LANES + 1) * stride)
        self.plain = Diagonals(firsts, keys % stride, weights)

    @cached_property
    def split(self) -> Diagonals:
        return self.plain._replace(weights=_split(self.plain.weights, LANES))

    @cached_property
    def logarithms(self) -> Diagonals:
        return self.plain._replace(weights=_logarithms(self.plain.weights))


class Sparse(_Engine):
    pointer: type = np.uint16

    def __init__(self, parameters: Parameters) -> None:
        super().__init__(parameters)
        self.width = _round_up(self.states, LANES)
        self._inward = _SparseMatrix(parameters.transitions.T, self.width)
        self.cost = _COST_A_DIAGONAL * len(self._inward.plain.others) + self.width + _COST_A_STEP

    @cached_property
    def _outward(self) -> _SparseMatrix:
        return _SparseMatrix(self.parameters.transitions, self.width)

    @cached_property
    def _start(self) -> Array:
        return _split(_padded(self.parameters.start, self.width), self.width)

    @cached_property
    def _emissions(self) -> Array:
        return _split(self._emission_table(), self.width)

    @cached_property
    def _log_start(self) -> Array:
        return _logarithms(_padded(self.parameters.start, self.width))

    @cached_property
    def _log_emissions(self) -> Array:
        return _logarithms(self._emission_table())

    def _margined(self) -> Array:
        """Zeros for every state and for a margin on each side, which diagonals may reach into."""
        return _split(np.zeros(self.width + 2 * LANES), self.width + 2 * LANES)

    def first_forward(self) -> Array:
        return _padded(self._start, 2 * self.width)

    def first_backward(self) -> Array:
        return aligned(self.width, float)

    def first_viterbi(self) -> Array:
        return _padded(self._log_start, self.width)

    def forward(self, rows: Array, state: Array, scores: Array) -> Array | None:
        tables = self._start, self._inward.split, self._emissions
        checkpoints = np.empty(-(-len(rows) // BLOCK) * 2 * self.width)
        _sparse.forward(*tables, rows, state, checkpoints, scores, self._margined(), BLOCK)
        return checkpoints

    def backward(
        self, rows: Array, checkpoints: Array, state: Array, out: Array, counts: PaddedCounts
    ) -> None:
        tables = self._start, self._inward.split, self._outward.split, self._emissions
        joint, ratio, scores = self._margined(), self._margined(), np.empty(BLOCK)
        lattice = aligned((BLOCK + 1) * 2 * self.width, float)
        _sparse.backward(
            *tables, rows, checkpoints, state, joint, ratio, lattice, scores, out, *counts
        )

    def viterbi(self, rows: Array, state: Array, pointers: Array, scores: Array) -> None:
        tables = self._log_start, self._inward.logarithms, self._log_emissions
        _sparse.viterbi(*tables, rows, state, pointers, scores, self._margined())

    def new_counts(self) -> PaddedCounts:
        return self._zero_counts(len(self._outward.plain.weights))

    def as_parameters(self, counts: PaddedCounts, first: Array) -> Parameters:
        matrix, transitions = self._outward, np.zeros((self.states, self.states))
        transitions[matrix.rows, matrix.columns] = counts.pairs[matrix.places]
        return self._unpadded(counts, first, transitions)


Engine: TypeAlias = Dense | Sparse
PosteriorEngine: TypeAlias = Engine | Speculative


class Engines:
    """A model's engines: `quickest` may give a job up, and `safe` never does."""

    def __init__(self, parameters: Parameters) -> None:
        self.parameters, self._dense = parameters, Dense(parameters)
        states, used = len(parameters.start), np.count_nonzero(parameters.transitions)
        sparse = states > _SPARSE_STATES and used < _SPARSE_SHARE * states**2
        cheaper = states > _DENSE_STATES or (sparse and self.safe.cost < self._dense.cost)
        self.quickest: Engine = self.safe if cheaper else self._dense

    def in_turn(self) -> Iterator[Engine]:
        """The engines to try, until one can do the job."""
        yield self.quickest
        yield self.safe

    def for_posteriors(self, positions: int) -> Iterator[PosteriorEngine]:
        start = self.parameters.start
        sized = _SPECULATIVE_SYMBOLS <= positions <= _SPECULATIVE_CELLS / len(start)
        if sized and len(start) <= _SPECULATIVE_STATES and abs(start.sum() - 1) < _START_ROUNDING:
            yield self._speculative
        yield from self.in_turn()

    @cached_property
    def _speculative(self) -> Speculative:
        return Speculative(self._dense)

    @cached_property
    def safe(self) -> Sparse:
        return Sparse(self.parameters)
