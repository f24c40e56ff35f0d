"""Sort a stream's lines into sequences by what a regular expression finds in them."""

import re
from collections import defaultdict
from itertools import chain, count

import numpy as np

from seqpat.core import Array, SequenceSet
from seqpat.core.arrays import offsets_of, ragged_indices
from seqpat.core.traces import Trace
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


def by_key(texts: SequenceSet, pattern: str) -> SequenceSet:
    """Code or prose, with a record for each key of each file: the symbols of its lines."""
    codes, traces = list[Array](), dict[str, Trace]()
    for record in texts:
        whole = (texts.traces or {})[record.name].part(record.offset, record.offset + len(record))
        assert whole.lines is not None and whole.text is not None
        sessions = Sessions(pattern)
        lines = sessions.add(whole.text, np.unique(whole.lines).astype(np.int64) - 1) + 1
        if not len(lines) and (codes or record.name != texts.names[-1]):
            continue
        keys, places, offsets = sessions.layout()
        for key, own in zip(keys, np.split(lines[places.argsort()], offsets[1:-1]), strict=True):
            starts, ends = whole.lines.searchsorted([own, own + 1])
            rows, steps = ragged_indices(ends - starts)
            codes.append(record.codes[starts[rows] + steps])
            traces[f"{record.name}:" * (len(texts) > 1) + key] = whole.at(starts[rows] + steps)
    offsets, names = offsets_of(list(map(len, codes))), tuple(traces)
    whole_set = np.concatenate(codes), offsets, texts.alphabet, names
    return SequenceSet(*whole_set, traces=traces, source=texts.source)
