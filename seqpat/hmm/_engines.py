"""A model laid out for one of the families of kernels, behind one set of methods."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from seqpat.compute.simd import aligned
from seqpat.compute.simd.bundles import LANES
from seqpat.core import Array
from seqpat.hmm import _dense, _lanes, _strips
from seqpat.hmm._strips import ZERO
from seqpat.hmm.parameters import Parameters
from seqpat.hmm.stream import BLOCK, LAST

_DENSE_STATES = 128
_LANES_STATES = 24
_LANES_SYMBOLS = 1 << 15
_LANES_CELLS = 1 << 31  # positions x states; their marks take an eighth as many bytes
_NOTHING = np.empty(0)


class Tally(NamedTuple):
    """Expected counts in an engine's own layout."""

    pairs: Array = _NOTHING
    emitted: Array = _NOTHING
    start: Array = _NOTHING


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

    def _tally(self, pairs: int) -> Tally:
        _, contexts, symbols = self.parameters.emissions.shape
        sizes = pairs, contexts * (symbols + 1) * self.width, self.width
        return Tally(*(aligned(size, float) for size in sizes))

    def _counts(self, tally: Tally, first: Array, transitions: Array) -> Parameters:
        _, contexts, symbols = self.parameters.emissions.shape
        emitted = tally.emitted.reshape(contexts, -1, self.width)[:, :symbols, : self.states]
        start = (tally.start + first[-self.width :])[: self.states]
        return Parameters(start, transitions, emitted.transpose(2, 0, 1))


class Dense(_Engine):
    pointer: type = np.uint8

    def __init__(self, parameters: Parameters) -> None:
        super().__init__(parameters)
        self.width = max(2, 1 << (self.states - 1).bit_length())
        self.height = self.states if self.states <= 24 else _round_up(self.states, 4)
        self.cost = self.height * _round_up(self.height, LANES) // LANES

    @property
    def _kernels(self) -> tuple[Any, Any, Any]:
        return _dense.kernels(self.height, self.width)

    def _square(self, matrix: Array) -> Array:
        return _padded(matrix, self.width, self.height)

    @cached_property
    def _tables(self) -> tuple[Array, Array, Array, Array, Array]:
        start, transitions, emissions = self.parameters
        # A prediction of zero is to be believed if no product of the model's numbers underflows.
        tame = min(_least(transitions) * _least(emissions), _least(start)) >= _dense.FLOOR
        zero_counts_as = np.ones(self.width)
        zero_counts_as[: self.states] = tame or ~transitions.any(axis=0)
        squares = self._square(transitions), self._square(transitions.T)
        boosted = _padded(start * _dense.BOOST, self.width)
        return boosted, *squares, self._emission_table(), zero_counts_as

    @cached_property
    def _log_tables(self) -> tuple[Array, ...]:
        start, transitions, _ = self.parameters
        tables = _padded(start, self.width), self._square(transitions), self._emission_table()
        return tuple(map(_logarithms, tables))

    def first_forward(self) -> Array:
        return np.append(self._tables[0], 0.0)

    def first_backward(self) -> Array:
        return np.zeros(2 * self.width)

    def first_viterbi(self) -> Array:
        return self._log_tables[0].copy()

    def forward(self, rows: Array, state: Array, scores: Array) -> Array | None:
        """The marks that `backward` starts from, or None if these rows are out of range."""
        start, transitions, _, *rest = self._tables
        marks = np.empty(-(-len(rows) // BLOCK) * self.width)
        safe = self._kernels[0](start, transitions, *rest, rows, state, marks, scores)
        return marks if safe else None

    def backward(self, rows: Array, marks: Array, state: Array, out: Array, tally: Tally) -> None:
        work = aligned(BLOCK * (3 * self.width + 2), float)
        ratios = work[2 * BLOCK * (self.width + 1) :]
        self._kernels[1](*self._tables[:4], rows, marks, state, work, ratios, out, *tally)

    def viterbi(self, rows: Array, state: Array, pointers: Array, scores: Array) -> None:
        self._kernels[2](*self._log_tables, rows, state, pointers, scores)

    def new_tally(self) -> Tally:
        return self._tally(self.width**2)

    def counts(self, tally: Tally, first: Array) -> Parameters:
        """The tally as counts, given the backward state at the first position."""
        pairs = tally.pairs.reshape(-1, self.width)[: self.states, : self.states]
        return self._counts(tally, first, pairs * self.parameters.transitions)


class Lanes(Dense):
    """For posteriors alone. It gives the score of a span to the last record that ends there."""

    unit = BLOCK

    @cached_property
    def _bundled(self) -> tuple[Array, Array, Array, Array]:
        start, transitions, _ = self.parameters
        tables = np.repeat(start, LANES), transitions.ravel(), transitions.T.ravel()
        first, moves, transposed = (_padded(table, table.size) for table in tables)
        return first, moves, transposed, self._emission_table()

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
        (start, transitions, _, emissions), rows = self._bundled, self._whole_blocks(rows)
        by_block = np.empty(len(rows) // BLOCK)
        marks = aligned((len(by_block) + 1) * len(start), float)
        kernel = _lanes.kernels(self.states, self.width)[0]
        if not kernel(start, transitions, emissions, rows, state, marks, by_block):
            return None
        state[-1] += by_block.sum()
        if len(scores):
            scores[:-1], scores[-1], state[-1] = 0, state[-1], 0
        return marks

    def backward(self, rows: Array, marks: Array, state: Array, out: Array, tally: Tally) -> None:
        rows = self._whole_blocks(rows)
        whole = out if len(rows) == len(out) else np.empty((len(rows), self.states))
        ratios, work = aligned(len(marks), float), aligned(2 * BLOCK * self.states, float)
        room = ratios, work, np.empty(_lanes.STEPS, np.intp)
        _lanes.kernels(self.states, self.width)[1](*self._bundled, rows, marks, state, *room, whole)
        out[:] = whole[: len(out)]


class _Layout:
    """The strips that join each block of a matrix's rows to its columns."""

    def __init__(self, matrix: Array, width: int) -> None:
        self.rows, self.columns = rows, columns = np.nonzero(matrix)
        blocks, lanes = np.divmod(rows, LANES)
        stride = width + 2 * LANES
        keys, strips = np.unique(blocks * stride + columns - lanes + LANES, return_inverse=True)
        self.firsts = keys.searchsorted(np.arange(width // LANES + 1) * stride)
        self.others = keys % stride
        self.places = strips * LANES + lanes
        self.weights = np.zeros(len(keys) * LANES)
        self.weights[self.places] = matrix[rows, columns]

    def split(self) -> tuple[Array, Array, Array]:
        return self.firsts, self.others, _split(self.weights, LANES)


class Strips(_Engine):
    pointer: type = np.uint16

    def __init__(self, parameters: Parameters) -> None:
        super().__init__(parameters)
        self.width = _round_up(self.states, LANES)
        self._inward = _Layout(parameters.transitions.T, self.width)
        self.cost = 6 * len(self._inward.others) + self.width + 40

    @cached_property
    def _outward(self) -> _Layout:
        return _Layout(self.parameters.transitions, self.width)

    @cached_property
    def _tables(self) -> tuple[Any, ...]:
        start = _split(_padded(self.parameters.start, self.width), self.width)
        emissions = _split(self._emission_table(), self.width)
        return start, self._inward.split(), self._outward.split(), emissions

    @cached_property
    def _log_tables(self) -> tuple[Array, _strips.Strips, Array]:
        start, inward = _logarithms(_padded(self.parameters.start, self.width)), self._inward
        weights, emissions = _logarithms(inward.weights), _logarithms(self._emission_table())
        return start, (inward.firsts, inward.others, weights), emissions

    def _margined(self) -> Array:
        """Zeros for every state and for a margin on each side, which strips may reach into."""
        return _split(np.zeros(self.width + 2 * LANES), self.width + 2 * LANES)

    def first_forward(self) -> Array:
        return _padded(self._tables[0], 2 * self.width)

    def first_backward(self) -> Array:
        return aligned(self.width, float)

    def first_viterbi(self) -> Array:
        return _padded(self._log_tables[0], self.width)

    def forward(self, rows: Array, state: Array, scores: Array) -> Array | None:
        start, inward, _, emissions = self._tables
        marks, joint = np.empty(-(-len(rows) // BLOCK) * 2 * self.width), self._margined()
        _strips.forward(start, inward, emissions, rows, state, marks, scores, joint, BLOCK)
        return marks

    def backward(self, rows: Array, marks: Array, state: Array, out: Array, tally: Tally) -> None:
        start, inward, outward, emissions = self._tables
        lattice = aligned((BLOCK + 1) * 2 * self.width, float)
        room = self._margined(), self._margined(), lattice, np.empty(BLOCK)
        _strips.backward(start, inward, outward, emissions, rows, marks, state, room, out, *tally)

    def viterbi(self, rows: Array, state: Array, pointers: Array, scores: Array) -> None:
        _strips.viterbi(*self._log_tables, rows, state, pointers, scores, self._margined())

    def new_tally(self) -> Tally:
        return self._tally(len(self._outward.weights))

    def counts(self, tally: Tally, first: Array) -> Parameters:
        layout, transitions = self._outward, np.zeros((self.states, self.states))
        transitions[layout.rows, layout.columns] = tally.pairs[layout.places]
        return self._counts(tally, first, transitions)


Engine: TypeAlias = Dense | Strips


class Engines:
    """A model's engines: `quickest` may give a job up, and `safe` never does."""

    def __init__(self, parameters: Parameters) -> None:
        self.parameters, dense = parameters, Dense(parameters)
        sparse = (
            dense.states > 16 and 4 * np.count_nonzero(parameters.transitions) < dense.states**2
        )
        cheaper = dense.states > _DENSE_STATES or (sparse and self.safe.cost < dense.cost)
        self.quickest: Engine = self.safe if cheaper else dense

    def fitting(self, posteriors: int = 0) -> Iterator[Engine]:
        """The engines to try in turn; for so many positions of posteriors, if that is the job."""
        start = self.parameters.start
        sized = _LANES_SYMBOLS <= posteriors <= _LANES_CELLS / len(start)
        if sized and len(start) <= _LANES_STATES and abs(start.sum() - 1) < 1e-13:
            yield self._lanes
        yield self.quickest
        yield self.safe

    @cached_property
    def _lanes(self) -> Lanes:
        return Lanes(self.parameters)

    @cached_property
    def safe(self) -> Strips:
        return Strips(self.parameters)
