"""The runs of preceding symbols that emissions depend on.

A position uses the longest listed context that its preceding symbols end with. The start of a
record and a missing symbol leave a shorter one. Only contexts that occur in training are listed,
so order 4 over 300 system calls takes thousands of rows and not billions.

The emission table has a row for each context and symbol: `context * (symbols + 1) + symbol`, where
the extra symbol is a missing observation. Kernels see each position as the number of its row.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count, pairwise
from typing import TypeAlias

import numpy as np

from seqpat.compute import require_memory
from seqpat.core import Alphabet, Array
from seqpat.errors import LimitError, OptionError

Context: TypeAlias = tuple[int, ...]

LAST_BIT = 31
LAST = 1 << LAST_BIT  # flags a record's end, so one loop serves a chromosome and a million reads
ROW = LAST - 1  # the bits that number the row
HIGHEST_ORDER = 32  # training takes a pass for each order, so a slip of the finger is refused
_MOST_ROWS = 1 << 30  # so that the number of a row never reaches LAST
_BYTES_A_CELL, _MORE_A_RESTART = 64, 32
"""A parameter's room in training: eight doubles in the kernels' tables, and four in a restart's."""
_QUICK_CONTEXTS = 1 << 18  # so many are counted and written in seconds, however little they mean


@dataclass(frozen=True)
class Contexts:
    """Contexts as codes, the shortest first. Each one's prefix and suffix is listed too."""

    symbols: int
    listed: tuple[Context, ...] = ((),)

    def __len__(self) -> int:
        return len(self.listed)

    @classmethod
    def of(cls, symbols: int, contexts: Iterable[Context]) -> "Contexts":
        return cls(symbols, tuple(sorted(contexts, key=lambda context: (len(context), context))))

    @property
    def order(self) -> int:
        return len(self.listed[-1])

    @cached_property
    def index(self) -> dict[Context, int]:
        return {context: k for k, context in enumerate(self.listed)}

    @cached_property
    def levels(self) -> list[slice]:
        """The contexts of one symbol, of two, and so on."""
        lengths = np.fromiter(map(len, self.listed), int)
        borders = lengths.searchsorted(np.arange(1, self.order + 2)).tolist()
        return [slice(*pair) for pair in pairwise(borders)]

    @property
    def longest(self) -> slice:
        return self.levels[-1] if self.order else slice(0, 1)

    @cached_property
    def suffixes(self) -> Array:
        """The number of each context without its oldest symbol."""
        return np.array([self.index[context[1:]] for context in self.listed])

    @cached_property
    def successors(self) -> Array:
        """For each row of the emission table, the first row of the context that follows."""
        stride = self.symbols + 1
        table = np.zeros((len(self), stride), np.uint32)
        for level in self.levels:
            prefixes = [self.index[context[:-1]] for context in self.listed[level]]
            newest = [context[-1] for context in self.listed[level]]
            table[prefixes, newest] = np.arange(level.start, level.stop) * stride
            table[level] = table[self.suffixes[level]]
        return table.ravel()

    def extended(self, seen: Array) -> "Contexts":
        """One order more: each longest context followed by the symbols marked in its row."""
        require_table(len(self) + int(seen.sum()), self.symbols, 1)
        first, pairs = self.longest.start, np.argwhere(seen).tolist()
        longer = ((*self.listed[first + k], symbol) for k, symbol in pairs)
        return Contexts(self.symbols, (*self.listed, *longer))


def separator(alphabet: Alphabet) -> str:
    """What stands between the symbols of a context in a file or a message."""
    symbols = alphabet.symbols[: alphabet.definite]
    if all(len(symbol) == 1 for symbol in symbols):
        return ""
    used = set().union(*symbols)
    return next(mark for mark in chain(" \t\n", map(chr, count(1))) if mark not in used)


def spelled(contexts: Iterable[Context], alphabet: Alphabet) -> list[str]:
    joint = separator(alphabet)
    return [joint.join(alphabet.symbols[code] for code in context) for context in contexts]


def check_order(order: int) -> None:
    if not 0 <= order <= HIGHEST_ORDER:
        raise OptionError(f"`order` is from 0 to {HIGHEST_ORDER}, not {order}")


def require_enough_data(contexts: int, symbols: int, order: int) -> None:
    """Refuse a large table that would only recite its training data."""
    if contexts > max(symbols, _QUICK_CONTEXTS):
        raise LimitError(
            f"order {order} gives more contexts than the {symbols:,} symbols to learn them from",
            "lower `order`",
        )


def require_table(contexts: int, symbols: int, states: int, restarts: int = 1) -> None:
    """Refuse tables that training could not hold, with their counts, for so many restarts."""
    what, cure = f"a table of {contexts:,} contexts by {symbols:,} symbols", "lower `order`"
    if contexts * (symbols + 1) > _MOST_ROWS:
        raise LimitError(f"{what} is past the limit of {_MOST_ROWS:,} cells; {cure}")
    cells = max(states, 2) * (contexts * symbols + states)
    size = cells * (_BYTES_A_CELL + _MORE_A_RESTART * restarts)
    require_memory(size, f"training on {what}", f"{cure} or `states`")
