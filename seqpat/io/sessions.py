"""Sort a stream's lines into sequences by what a regular expression finds in them."""

import re
from collections import defaultdict
from itertools import chain, count

import numpy as np

from seqpat.core import Array
from seqpat.core.arrays import offsets_of
from seqpat.errors import DataError, OptionError
from seqpat.io.files import notice


class Sessions:
    """A key is a match, or what its groups hold. A line belongs to each key that it has."""

    def __init__(self, pattern: str) -> None:
        try:
            self.pattern = re.compile(pattern)
        except re.error as error:
            raise OptionError(f"`group_by` is no regular expression: {error}") from None
        self.numbers: defaultdict[str, int] = defaultdict(count().__next__)
        self.owners: list[Array] = []
        self.left_out = 0

    def add(self, text: str, rows: Array) -> Array:
        """Take these lines of a text, from 0, and give each once for each of its keys."""
        lines = text.replace("\r", "").split("\n")
        found = list(map(self.pattern.findall, map(lines.__getitem__, rows.tolist())))
        sizes = np.fromiter(map(len, found), np.int64, len(found))
        keys = chain.from_iterable(found)
        if self.pattern.groups > 1:
            keys = (" ".join(filter(None, groups)) for groups in keys)  # type: ignore[assignment]
        owners = np.fromiter(map(self.numbers.__getitem__, keys), np.int64, sizes.sum())
        pairs = np.sort((rows.repeat(sizes) << 32 | owners)[owners != self.numbers.get("", -1)])
        pairs = pairs[np.diff(pairs, prepend=-1) > 0]
        self.owners.append(pairs.astype(np.uint32))
        self.left_out += len(rows) - int(np.count_nonzero(np.diff(pairs >> 32, prepend=-1)))
        return np.asarray(pairs >> 32)

    def layout(self) -> tuple[tuple[str, ...], Array, Array]:
        """The keys as they first came, the place of each line that `add` gave, and the offsets."""
        owners = np.concatenate(self.owners)
        self.owners.clear()
        if not len(owners):
            problem = f"no line matches `group_by` {self.pattern.pattern!r}"
            raise DataError(problem, r"give a regular expression, such as 'session=(\w+)'")
        if self.left_out:
            notice("lines without a match of `group_by` are left out (%s)", f"{self.left_out:,}")
        places = np.empty(len(owners), np.uint32)
        places[owners.argsort(kind="stable")] = np.arange(len(owners), dtype=np.uint32)
        sizes = np.bincount(owners)
        return tuple(filter(None, self.numbers)), places, offsets_of(sizes[sizes > 0])
