"""The hidden Markov model."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import FrozenInstanceError
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from seqpat.compute import Client, public_call, require_memory
from seqpat.core import Alphabet, Array, Result, SequenceLike, SequenceSet
from seqpat.core.arrays import frozen
from seqpat.core.previews import counted
from seqpat.errors import DataError, OptionError
from seqpat.hmm import checks
from seqpat.hmm.contexts import Contexts
from seqpat.hmm.inputs import as_alphabet, as_set, stream_of
from seqpat.hmm.parameters import Parameters
from seqpat.hmm.results import Fit, StatePath
from seqpat.hmm.sampling import draw
from seqpat.hmm.stream import Stream
from seqpat.io.files import PathLike

if TYPE_CHECKING:
    from seqpat.hmm._engines import Engines

_HORIZON = 1e6  # positions over which `occupancy` is averaged


class HMM(Result):
    """An immutable hidden Markov model over the definite symbols of an alphabet.

    `emissions[state, symbol]` is a probability; `emissions[state, previous, symbol]`, and so on,
    makes it depend on the preceding symbols. Or list `contexts`, and give
    `emissions[state, context, symbol]`. Any other symbol, such as N, is a missing observation.

    >>> coin = HMM([0.5, 0.5], [[0.9, 0.1], [0.1, 0.9]], [[0.5, 0.5], [0.9, 0.1]], "HT")
    >>> coin.viterbi("TTHTTHHHHHHHHHHH").segments["end"].tolist()
    [5, 16]
    """

    parameters: Parameters
    context_table: Contexts
    alphabet: Alphabet
    states: tuple[str, ...]
    description: str
    reading: Mapping[str, Any]
    """The options of `seqpat.read` that cut the training data into symbols."""

    figure = "hmm"

    def __init__(
        self,
        start: ArrayLike,
        transitions: ArrayLike,
        emissions: ArrayLike,
        alphabet: Alphabet | str | Iterable[object],
        *,
        states: Iterable[str] | None = None,
        contexts: Iterable[str | Sequence[str]] | None = None,
        description: str = "",
        reading: Mapping[str, Any] | None = None,
    ) -> None:
        first, moves = checks.numbers(start, "start"), checks.numbers(transitions, "transitions")
        names, symbols = checks.state_names(states, first.size), as_alphabet(alphabet)
        count = len(names)
        first = checks.probabilities(first, (count,), lambda: "start")
        moves = checks.probabilities(
            moves, (count, count), lambda k: f"transitions from {names[k]!r}"
        )
        table, listed = checks.emission_table(emissions, contexts, names, symbols)
        self._set(Parameters(first, moves, table), listed, symbols, names, description, reading)

    def _set(
        self,
        parameters: Parameters,
        context_table: Contexts,
        alphabet: Alphabet,
        states: Iterable[str] | None = None,
        description: str = "",
        reading: Mapping[str, Any] | None = None,
    ) -> None:
        vars(self).update(
            parameters=Parameters(*map(frozen, parameters)),
            context_table=context_table,
            alphabet=alphabet,
            states=checks.state_names(states, len(parameters.start)),
            description=description,
            reading=MappingProxyType(dict(reading or {})),
        )

    @classmethod
    def of(cls, *fields: Any, **named: Any) -> "HMM":
        """A model from its attributes, in their order, which are trusted and not copied."""
        model = cls.__new__(cls)
        model._set(*fields, **named)
        return model

    def _fields(self) -> dict[str, Any]:
        fields = {key: getattr(self, key) for key in HMM.__annotations__}
        return fields | {"reading": dict(self.reading)}

    def replace(self, **changes: Any) -> "HMM":
        """A copy with other `states` (the names), `description` or `reading`."""
        return HMM.of(**self._fields() | changes)

    def __setattr__(self, name: str, value: object) -> None:
        raise FrozenInstanceError(f"an HMM is immutable; build another to change {name!r}")

    def __reduce__(self) -> tuple[Any, ...]:
        return HMM.of, tuple(self._fields().values())

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, HMM)
            and (self.states, self.alphabet) == (other.states, other.alphabet)
            and self.context_table == other.context_table
            and all(map(np.array_equal, self.parameters, other.parameters))
        )

    def __hash__(self) -> int:
        return hash((self.states, self.alphabet, self.start.tobytes()))

    def __repr__(self) -> str:
        return f"HMM({self.summary})"

    @property
    def summary(self) -> str:
        count, order = len(self.states), f", order {self.order}" if self.order else ""
        return f"{counted(count, 'state')} over {self.alphabet.name}{order}"

    @property
    def start(self) -> Array:
        return self.parameters.start

    @property
    def transitions(self) -> Array:
        return self.parameters.transitions

    @property
    def emissions(self) -> Array:
        """By state and symbol; from order 1 on, by state, context and symbol."""
        return self.parameters.emissions if self.order else self.parameters.emissions[:, 0]

    @property
    def symbols(self) -> tuple[str, ...]:
        """What the model emits."""
        return self.alphabet.symbols[: self.alphabet.definite]

    @property
    def order(self) -> int:
        """How many preceding symbols an emission can depend on."""
        return self.context_table.order

    @cached_property
    def contexts(self) -> tuple[str, ...]:
        """The contexts as text, from the empty one to the longest."""
        return tuple(checks.spelled(self.context_table.listed, self.alphabet))

    @cached_property
    def occupancy(self) -> Array:
        """The share of a long sequence that each state takes."""
        leak = np.eye(len(self.states)) - (1 - 1 / _HORIZON) * self.transitions
        visits = np.linalg.solve(leak.T, self.start).clip(0)
        return frozen(visits / visits.sum())

    @cached_property
    def background(self) -> "HMM":
        """The default null model: independent symbols, in this model's overall composition."""
        composition = self.occupancy @ self.parameters.emissions[:, 0]
        return HMM([1], [[1]], [composition], self.alphabet, states=["background"])

    def state_numbers(self, names: str | Iterable[str]) -> list[int]:
        wanted = [names] if isinstance(names, str) else list(dict.fromkeys(names))
        for name in (name for name in wanted if name not in self.states):
            known = ", ".join(map(repr, self.states[:12]))
            raise OptionError(f"the model has no state {name!r}; it has {known}")
        return [self.states.index(name) for name in wanted]

    @cached_property
    def _engines(self) -> "Engines":
        from seqpat.hmm._engines import Engines

        return Engines(self.parameters)

    def _read(self, sequences: SequenceLike) -> tuple[SequenceSet, Stream]:
        found = as_set(sequences, self.alphabet)
        return found, stream_of(found, self.context_table)

    def _new_path(self, length: int) -> Array:
        return np.empty(length, np.uint8 if len(self.states) <= 256 else np.uint16)

    def require_possible(self, sequences: SequenceSet, scores: Array) -> None:
        """Name the first record that scored -inf, and the symbol at which its last path ends."""
        for k in np.flatnonzero(np.isinf(scores))[:1]:
            record = sequences[int(k)]
            possible, impossible = 0, len(record)
            while impossible - possible > 1:
                middle = (possible + impossible) // 2
                if np.isinf(self.score(record[:middle])):
                    impossible = middle
                else:
                    possible = middle
            raise DataError(
                f"record {record.name!r} is impossible under the model: no path can emit "
                f"{str(record[possible:impossible])!r} at position {record.offset + impossible:,}; "
                "replace the model's zeros, or train it with a pseudocount"
            )

    def scores(self, sequences: SequenceLike, *, threads: int | None = None) -> Array:
        """The natural log-likelihood of each record: -inf if the model cannot emit it."""
        from seqpat.hmm import _passes

        return _passes.score(self._engines, self._read(sequences)[1], threads)

    def score(self, sequences: SequenceLike, *, threads: int | None = None) -> float:
        """The log-likelihood of all the records together."""
        return float(self.scores(sequences, threads=threads).sum())

    def viterbi(self, sequences: SequenceLike, *, threads: int | None = None) -> StatePath:
        """The most probable path through each record."""
        from seqpat.hmm import _passes

        found, stream = self._read(sequences)
        path = self._new_path(len(found.codes))
        self.require_possible(
            found, scores := _passes.viterbi(self._engines, stream, threads, path)
        )
        return StatePath(self, found, path, scores)

    def posterior_path(self, sequences: SequenceLike, *, threads: int | None = None) -> StatePath:
        """The most probable state of each position. Together they need not be a possible path."""
        from seqpat.hmm import _passes

        found, stream = self._read(sequences)
        path = self._new_path(len(found.codes))
        self.require_possible(found, _passes.likeliest(self._engines, stream, threads, path)[0])
        return StatePath(self, found, path)

    def posteriors(self, sequences: SequenceLike, *, threads: int | None = None) -> Array:
        """P(state | the whole record), by position and state, with the records end to end."""
        from seqpat.hmm import _passes

        found, stream = self._read(sequences)
        shape = len(found.codes), len(self.states)
        require_memory(8 * shape[0] * shape[1], "a matrix of posteriors", "use scan_posteriors")
        posteriors = np.empty(shape)
        self.require_possible(found, _passes.smooth(self._engines, stream, threads, posteriors))
        return posteriors

    def scan_posteriors(
        self,
        sequences: SequenceLike,
        visit: Callable[[slice, Array], None],
        *,
        threads: int | None = None,
    ) -> None:
        """Call `visit(rows, posteriors[rows])` for pieces that cover the matrix, in any order."""
        from seqpat.hmm import _passes

        found, stream = self._read(sequences)
        self.require_possible(found, _passes.smooth(self._engines, stream, threads, visit))

    def sample(self, length: int, *, count: int = 1, seed: int = 0) -> StatePath:
        """Random `.sequences` of this length, and the `.path` that emitted them."""
        if length < 0 or count < 1:
            raise OptionError("a sample needs a length of at least 0 and a count of at least 1")
        require_memory(count * (8.0 * length + 200), "the sample", "ask for less")
        path, codes = self._new_path(length * count), np.empty(length * count, self.alphabet.dtype)
        chances = np.random.default_rng(seed).random
        draw(self.parameters, self.context_table, length, chances, path, codes)
        names = tuple(f"sample{k + 1}" for k in range(count))
        offsets = np.arange(count + 1) * length
        return StatePath(self, SequenceSet(frozen(codes), offsets, self.alphabet, names), path)

    @public_call
    def fit(
        self,
        sequences: SequenceLike,
        *,
        method: str = "baum-welch",
        restarts: int = 1,
        iterations: int | None = None,
        tolerance: float | None = None,
        pseudocount: float | None = None,
        seed: int = 0,
        threads: int | None = None,
        client: Client | None = None,
    ) -> Fit:
        """Train from this model; the new one is `.model`. Zeros stay zero.

        Restarts after the first begin at random, with the same zeros. See `seqpat.hmm.train`.
        """
        from seqpat.hmm.climbing import Schedule
        from seqpat.hmm.training import refit

        schedule = Schedule.of(method, iterations, tolerance, pseudocount, threads)
        return refit(self, as_set(sequences, self.alphabet), schedule, restarts, seed)

    @staticmethod
    def load(path: PathLike) -> "HMM":
        """A model from a JSON file, or a ready one by its name: "cpg"."""
        from seqpat.hmm.storage import load

        return load(path)

    def save(self, path: PathLike) -> None:
        """Write the model as JSON."""
        from seqpat.hmm.storage import save

        save(self, path)

    @staticmethod
    def from_hmmlearn(
        model: Any,
        alphabet: Alphabet | str | Iterable[object] | None = None,
        *,
        states: Iterable[str] | None = None,
    ) -> "HMM":
        """The same model as a fitted `CategoricalHMM`. Its symbols are 0, 1, ... unless named."""
        symbols = range(np.shape(model.emissionprob_)[1]) if alphabet is None else alphabet
        return HMM(model.startprob_, model.transmat_, model.emissionprob_, symbols, states=states)

    def to_hmmlearn(self) -> Any:
        """This model as a `seqpat.hmm.hmmlearn.CategoricalHMM`, whose symbols are the codes."""
        from seqpat.hmm.hmmlearn import CategoricalHMM

        if self.order:
            raise DataError("hmmlearn has no emissions that depend on the preceding symbols")
        model = CategoricalHMM(len(self.states), n_features=len(self.symbols), init_params="")
        model.startprob_, model.transmat_ = self.start.copy(), self.transitions.copy()
        model.emissionprob_ = self.emissions.copy()
        return model
