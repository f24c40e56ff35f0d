"""Check a model's tables as people write them, and name the row that is wrong."""

from collections.abc import Callable, Iterable, Sequence
from itertools import product
from typing import Any

import numpy as np

from seqpat.core import Alphabet, Array
from seqpat.errors import DataError, LimitError
from seqpat.hmm.contexts import HIGHEST_ORDER, Context, Contexts

MOST_STATES = 4096
_ROUNDING = 0.0025  # six times 0.167 is a row, and 0.999 with 0.01 is a slip


def state_names(names: Iterable[object] | None, count: int) -> tuple[str, ...]:
    if count > MOST_STATES:
        raise LimitError(f"a model has at most {MOST_STATES:,} states, not {count:,}")
    if not count:
        raise DataError("a model has at least one state")
    given = (
        tuple(f"state{k + 1}" for k in range(count)) if names is None else tuple(map(str, names))
    )
    if len(given) != count or len(set(given) - {""}) != count:
        raise DataError(f"states: {count} different names are needed, not {list(given)}")
    return given


def numbers(values: Any, what: str) -> Array:
    try:
        return np.array(values, float)
    except (TypeError, ValueError):
        raise DataError(f"{what}: expected numbers, in rows of one length") from None


def probabilities(table: Array, shape: tuple[int, ...], place: Callable[..., str]) -> Array:
    """The table with rounding taken out of its rows. `place` names a row from its indices."""
    if table.shape != shape:
        what = place(*[0] * (len(shape) - 1)).split()[0]
        raise DataError(f"{what}: expected the shape {shape}, not {table.shape}")
    for index in np.argwhere(~((table >= 0) & (table <= 1 + _ROUNDING)))[:1]:
        raise DataError(f"{place(*index[:-1])}: {table[tuple(index)]:g} is not a probability")
    sums = table.sum(axis=-1, keepdims=True)
    for index in np.argwhere(abs(sums - 1) > _ROUNDING)[:1]:
        raise DataError(f"{place(*index[:-1])}: the sum is {sums[tuple(index)]:.6g}; make it 1")
    # A row that is right to the last digits is left alone, so that a stored model loads exactly.
    with np.errstate(under="ignore"):
        return table / np.where(abs(sums - 1) > 1e-12, sums, 1)


def separator(alphabet: Alphabet) -> str:
    """What stands between the symbols of a context in a file or a message."""
    symbols = alphabet.symbols[: alphabet.definite]
    if all(len(symbol) == 1 for symbol in symbols):
        return ""
    used = set().union(*symbols)
    return next(mark for mark in (*" \t\n", *map(chr, range(1, 1 << 16))) if mark not in used)


def spelled(contexts: Iterable[Context], alphabet: Alphabet) -> list[str]:
    joint = separator(alphabet)
    return [joint.join(alphabet.symbols[code] for code in context) for context in contexts]


def _encoded(context: str | Sequence[str], alphabet: Alphabet, joint: str) -> Context:
    symbols = context.split(joint) if isinstance(context, str) and context and joint else context
    codes = tuple(alphabet.index.get(symbol, len(alphabet)) for symbol in symbols)
    if len(codes) > HIGHEST_ORDER or any(code >= alphabet.definite for code in codes):
        raise DataError(f"emissions: {context!r} is not a run of the alphabet's definite symbols")
    return codes


def emission_table(
    values: Any,
    given: Iterable[str | Sequence[str]] | None,
    states: tuple[str, ...],
    alphabet: Alphabet,
) -> tuple[Array, Contexts]:
    """Emissions by state, context and symbol.

    A suffix that is not listed gets the mean of the contexts that are one symbol longer.
    """
    table, symbols = numbers(values, "emissions"), alphabet.definite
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

    table = probabilities(table, (len(states), len(listed), symbols), place)
    rows = dict(zip(listed, table.transpose(1, 0, 2), strict=True))
    for length in range(max(map(len, listed)), 0, -1):
        longer: dict[Context, list[Array]] = {}
        for context, row in rows.items():
            if len(context) == length and context[1:] not in rows:
                longer.setdefault(context[1:], []).append(row)
        rows |= {suffix: np.mean(parts, axis=0) for suffix, parts in longer.items()}
    for context in (context for context in rows if context[:-1] not in rows):
        whole, prefix = spelled([context, context[:-1]], alphabet)
        raise DataError(f"emissions: the context {whole!r} needs a row for {prefix!r} too")
    contexts = Contexts.of(symbols, rows)
    return np.stack([rows[context] for context in contexts.listed], axis=1), contexts
