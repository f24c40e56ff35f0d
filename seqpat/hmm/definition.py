"""All that defines a model, checked as people write it, so that a wrong row is named."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from seqpat.core import DNA, Alphabet, Array, Result, SequenceSet, Table
from seqpat.core.arrays import frozen
from seqpat.core.encoding import encoders_of, named_alphabet, same_encoder
from seqpat.core.previews import counted
from seqpat.errors import DataError, LimitError, OptionError
from seqpat.hmm.contexts import HIGHEST_ORDER, Context, Contexts, separator, spelled
from seqpat.hmm.parameters import Parameters, occupancy

AlphabetLike: TypeAlias = Alphabet | str | Iterable[object]
Reading: TypeAlias = Mapping[str, Any]
"""Options of `seqpat.read` that cut a file into symbols."""

MOST_STATES = 4096  # transitions are held as a full matrix, which then takes 128 MB
_READING = {"symbols": str, "column": str, "group_by": str, "per_line": bool}
_READING |= {"rename": bool, "language": str}
_ROUNDING = 0.0025
"""How far a row may sum from 1: six times 0.167 is a row, and 0.999 with 0.01 is a slip."""
_EXACT = 1e-12  # a row that sums to 1 so closely is left alone, so a stored model loads exactly
STATES_NAMED = 12  # about as many as fit in a one-line message


@dataclass(frozen=True, eq=False, repr=False)
class Definition(Result):
    """What a model's file holds. `HMM` adds the algorithms. The tables are trusted, not copied."""

    parameters: Parameters
    context_table: Contexts
    alphabet: Alphabet
    states: tuple[str, ...]
    description: str = ""
    reading: Reading = field(default_factory=dict)
    """How the training data was cut into symbols, so that later files are cut likewise."""
    encoder: str = ""
    """The `encoder=` tag of the training data, so that codes made otherwise are refused."""

    @staticmethod
    def learned(
        parameters: Parameters,
        contexts: Contexts,
        data: SequenceSet,
        states: Iterable[str] | None,
        reading: Reading,
    ) -> "Definition":
        """With the alphabet and the encoder of its training data."""
        names = state_names(states, len(parameters.start))
        encoder = same_encoder(*encoders_of(data))
        return Definition(parameters, contexts, data.alphabet, names, "", reading, encoder)

    def __post_init__(self) -> None:
        vars(self).update(
            parameters=Parameters(*map(frozen, self.parameters)),
            states=state_names(self.states, len(self.parameters.start)),
            reading=checked_reading(self.reading),
        )
        super().__post_init__()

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
        return tuple(spelled(self.context_table.listed, self.alphabet))

    @cached_property
    def occupancy(self) -> Array:
        """The share of a long sequence that each state takes."""
        return frozen(occupancy(self.parameters))

    @cached_property
    def table(self) -> Table:
        """A row for each state: its start, share, mean length, transitions and composition."""
        with np.errstate(divide="ignore"):
            lengths = 1 / (1 - self.transitions.diagonal())
        moves = zip(self.states, self.transitions.T, strict=True)
        emitted = zip(self.symbols, self.parameters.emissions[:, 0].T, strict=True)
        return Table(
            {
                "state": list(self.states),
                "start": self.start,
                "share": self.occupancy,
                "mean_length": lengths,
                **{f"to:{state}": column for state, column in moves},
                **{f"emit:{symbol}": column for symbol, column in emitted},
            }
        )

    def state_numbers(self, names: str | Iterable[str]) -> list[int]:
        wanted = [names] if isinstance(names, str) else list(dict.fromkeys(names))
        for name in (name for name in wanted if name not in self.states):
            known = ", ".join(map(repr, self.states[:STATES_NAMED]))
            raise OptionError(f"the model has no state {name!r}", f"it has {known}")
        return [self.states.index(name) for name in wanted]


def define(
    start: ArrayLike,
    transitions: ArrayLike,
    emissions: ArrayLike,
    alphabet: Alphabet,
    states: Iterable[str] | None,
    contexts: Iterable[str | Sequence[str]] | None,
    description: str,
    reading: Reading,
    encoder: str = "",
) -> Definition:
    """A definition from the arguments of `HMM`, which are checked."""
    first, moves = _numbers(start, "start"), _numbers(transitions, "transitions")
    names = state_names(states, first.size)
    count = len(names)
    first = _probabilities(first, (count,), lambda: "start")
    moves = _probabilities(moves, (count, count), lambda k: f"transitions from {names[k]!r}")
    rows = _with_suffixes(_emission_rows(emissions, contexts, names, alphabet), alphabet)
    listed = Contexts.of(alphabet.definite, rows)
    emitted = np.stack([rows[context] for context in listed.listed], axis=1)
    return Definition(
        Parameters(first, moves, emitted), listed, alphabet, names, description, reading, encoder
    )


def as_alphabet(value: AlphabetLike) -> Alphabet:
    """An alphabet from its name or its symbols. A, C, G and T are DNA, with its N and its cases."""
    if isinstance(value, Alphabet):
        return value
    alphabet = named_alphabet(value) if isinstance(value, str) else Alphabet(map(str, value))
    return DNA if alphabet.symbols == DNA.symbols[: DNA.definite] else alphabet


def check_state_count(count: int) -> None:
    if count > MOST_STATES:
        raise LimitError(f"a model has at most {MOST_STATES:,} states, not {count:,}")
    if not count:
        raise DataError("a model has at least one state")


def state_names(names: Iterable[object] | None, count: int) -> tuple[str, ...]:
    """These names, or else state1, state2, ..."""
    check_state_count(count)
    if names is None:
        return tuple(f"state{k + 1}" for k in range(count))
    given = tuple(map(str, names))
    if len(given) != count or len(set(given) - {""}) != count:
        raise DataError(f"states: {count} different names are needed, not {list(given)}")
    return given


def checked_reading(reading: object) -> dict[str, Any]:
    if not isinstance(reading, Mapping) or any(
        type(value) is not _READING.get(key) for key, value in reading.items()
    ):
        raise DataError(f"reading: expected any of {', '.join(_READING)}, not {reading!r}")
    return dict(reading)


def _numbers(values: ArrayLike, what: str) -> Array:
    try:
        return np.array(values, float)
    except (TypeError, ValueError):
        raise DataError(f"{what}: expected numbers, in rows of one length") from None


def _probabilities(table: Array, shape: tuple[int, ...], place: Callable[..., str]) -> Array:
    """The table with rounding taken out of its rows. `place` names a row from its indices."""
    if table.shape != shape:
        what = place(*[0] * (len(shape) - 1)).split()[0]
        raise DataError(f"{what}: expected the shape {shape}, not {table.shape}")
    for index in np.argwhere(~((table >= 0) & (table <= 1 + _ROUNDING)))[:1]:
        raise DataError(f"{place(*index[:-1])}: {table[tuple(index)]:g} is not a probability")
    sums = table.sum(axis=-1, keepdims=True)
    for index in np.argwhere(abs(sums - 1) > _ROUNDING)[:1]:
        raise DataError(f"{place(*index[:-1])}: the sum is {sums[tuple(index)]:.6g}; make it 1")
    with np.errstate(under="ignore"):
        return table / np.where(abs(sums - 1) > _EXACT, sums, 1)


def _encoded(context: str | Sequence[str], alphabet: Alphabet, joint: str) -> Context:
    symbols = context.split(joint) if isinstance(context, str) and context and joint else context
    codes = tuple(alphabet.index.get(symbol, len(alphabet)) for symbol in symbols)
    if len(codes) > HIGHEST_ORDER or any(code >= alphabet.definite for code in codes):
        raise DataError(f"emissions: {context!r} is not a run of the alphabet's definite symbols")
    return codes


def _emission_rows(
    values: ArrayLike,
    given: Iterable[str | Sequence[str]] | None,
    states: tuple[str, ...],
    alphabet: Alphabet,
) -> dict[Context, Array]:
    """For each context, the emissions by state and symbol."""
    table, symbols = _numbers(values, "emissions"), alphabet.definite
    if not symbols:
        raise DataError("the alphabet needs at least one symbol")
    if given is None:
        shape = (len(states), *[symbols] * max(table.ndim - 1, 1))
        if table.shape != shape:
            size = f"{len(states)} states and {symbols} symbols"
            raise DataError(f"emissions: expected the shape {shape} for {size}, not {table.shape}")
        listed = list(product(range(symbols), repeat=table.ndim - 2))
        table = table.reshape(len(states), -1, symbols)
    else:
        joint = separator(alphabet)
        listed = [_encoded(context, alphabet, joint) for context in given]
        table = table[:, None] if table.ndim == 2 else table
    if not listed or len(set(listed)) < len(listed):
        raise DataError("emissions: list at least one context, and each only once")

    def place(state: int, context: int) -> str:
        after = f" after {spelled([listed[context]], alphabet)[0]!r}" if listed[context] else ""
        return f"emissions of {states[state]!r}{after}"

    table = _probabilities(table, (len(states), len(listed), symbols), place)
    return dict(zip(listed, table.transpose(1, 0, 2), strict=True))


def _with_suffixes(given: dict[Context, Array], alphabet: Alphabet) -> dict[Context, Array]:
    """A suffix that is not listed gets the mean of the contexts that are one symbol longer."""
    rows = dict(given)
    for length in range(max(map(len, given)), 0, -1):
        longer: dict[Context, list[Array]] = {}
        for context, row in rows.items():
            if len(context) == length and context[1:] not in rows:
                longer.setdefault(context[1:], []).append(row)
        rows |= {suffix: np.mean(parts, axis=0) for suffix, parts in longer.items()}
    for context in (context for context in rows if context[:-1] not in rows):
        whole, prefix = spelled([context, context[:-1]], alphabet)
        raise DataError(f"emissions: the context {whole!r} needs a row for {prefix!r} too")
    return rows
