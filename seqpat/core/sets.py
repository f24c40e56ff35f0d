"""Sequences, one by one and as a set in one buffer."""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from collections.abc import Sequence as Rows
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, overload

import numpy as np

from seqpat.core.alphabet import Alphabet
from seqpat.core.arrays import Array, count_codes, frozen, offsets_of
from seqpat.core.previews import as_html, as_text, counted
from seqpat.core.results import Result
from seqpat.core.spelling import PIECE, Speller, Spelling, joined_spans
from seqpat.core.tables import Regions
from seqpat.core.traces import Trace
from seqpat.errors import DataError

SUGGESTED = 2000
"""Among so many first names, one like a missing name is looked for."""


def tags_of(description: str) -> dict[str, str]:
    """The words of a header that read `key=value`. Of two with one key, the first counts."""
    return dict(word.split("=", 1) for word in reversed(description.split()) if "=" in word)


def position_of(name: str, names: Rows[str]) -> int:
    """That of the only record of this name."""
    count = names.count(name)
    if count > 1:
        raise DataError(f"{count} records are named {name!r}; rename them to pick one")
    if not count:
        from difflib import get_close_matches  # slow to load

        near = get_close_matches(name, names[:SUGGESTED]) or names[:3]
        raise DataError(f"no record is named {name!r}; there is {', '.join(map(repr, near))}")
    return names.index(name)


def _letters(found: "Sequence | SequenceSet", span: slice) -> bytes:
    symbols = found.alphabet.decode(found.codes[span]).encode()
    return symbols if found.spelling is None else found.spelling[span].applied(symbols)


def _checked(codes: Array, alphabet: Alphabet) -> Array:
    """Kernels index tables by code without looking, so every code is checked here."""
    codes = np.asarray(codes)
    if codes.ndim != 1 or (codes.size and codes.dtype.kind not in "iub"):
        raise DataError("codes are a row of integers; seqpat.sequence() takes text and tokens")
    negative = codes.dtype.kind == "i" and codes.size and codes.min() < 0
    if negative or (codes.size and codes.max() >= len(alphabet)):
        raise DataError(f"a code is outside the {len(alphabet)} symbols of {alphabet.name}")
    # A writable array is copied, or its owner could change it after the check.
    return frozen(codes.astype(alphabet.dtype, copy=codes.flags.writeable))


@dataclass(frozen=True, eq=False, repr=False)
class Sequence(Result):
    """One named row of codes. `seqpat.sequence` builds one from text or tokens."""

    codes: Array
    alphabet: Alphabet
    _: KW_ONLY
    name: str = "sequence"
    description: str = ""
    circular: bool = False
    offset: int = 0
    """Where a sub-region starts in its parent."""
    parent_length: int = 0
    """The length of the record that a sub-region was cut from; otherwise its own."""
    spelling: Spelling | None = None
    """Where the letters were not written as the alphabet's symbols: their case, and their U."""

    formats = ("fasta",)

    def __post_init__(self) -> None:
        vars(self)["codes"] = _checked(self.codes, self.alphabet)
        vars(self)["parent_length"] = max(self.parent_length, self.offset + len(self))
        if self.spelling is not None and len(self.spelling) != len(self):
            raise DataError("a spelling has one letter for each code")

    def __len__(self) -> int:
        return len(self.codes)

    def __str__(self) -> str:
        if self.spelling is None:
            return self.alphabet.decode(self.codes)
        spans = (slice(start, start + PIECE) for start in range(0, len(self), PIECE))
        return "".join(_letters(self, span).decode() for span in spans)

    def __repr__(self) -> str:
        return f"Sequence({self.name!r}, {self.alphabet.name}, length {len(self):,})"

    def __getitem__(self, span: slice) -> "Sequence":
        """A sub-region, which keeps the coordinates of its parent."""
        if not isinstance(span, slice) or span.step not in (None, 1):
            raise TypeError("a Sequence takes plain slices; index .codes or str() for the rest")
        start, end, _ = span.indices(len(self))
        return replace(
            self,
            codes=self.codes[span],
            spelling=None if self.spelling is None else self.spelling[span],
            offset=self.offset + start,
            circular=self.circular and end - start == len(self),
        )

    def reverse_complement(self) -> "Sequence":
        """The other strand as a sequence in its own right, in the same letter case."""
        codes = self.alphabet.reverse_complement(self.codes)
        spelling = None
        if self.spelling is not None:
            pairs, letters = dict(self.alphabet.complement), str(self).encode()
            if b"U" in (upper := letters.upper()):
                pairs |= {"U": "A", "A": "T" if b"T" in upper else "U"}
            old, new = "".join(pairs).encode(), "".join(pairs.values()).encode()
            table = bytes.maketrans(old + old.lower(), new + new.lower())
            spelling = Spelling.of(letters[::-1].translate(table), self.alphabet)
        return replace(self, codes=codes, spelling=spelling, offset=0, parent_length=0)


_UNSET: Any = None  # filled in when the set is built


@dataclass(frozen=True, eq=False, repr=False)
class SequenceSet(Result):
    """Sequences over one alphabet, end to end in one buffer.

    Record k is `codes[offsets[k]:offsets[k + 1]]`. The other fields hold a value for each
    record, as `Sequence` does for one.
    """

    codes: Array
    offsets: Array
    alphabet: Alphabet
    names: tuple[str, ...]
    _: KW_ONLY
    descriptions: tuple[str, ...] = _UNSET
    circular: Array = _UNSET
    starts: Array = _UNSET
    """Where each record starts in its parent: zero unless it is a sub-region."""
    parent_lengths: Array = _UNSET
    spelling: Spelling | None = None
    features: Regions | None = None
    """The annotations that came with a GenBank, EMBL or Swiss-Prot file."""
    traces: Mapping[str, Trace] | None = None
    """For a stream, what its symbols were in the file, by record name."""
    accessions: Mapping[str, str] | None = None
    """By record name, where a GenBank, EMBL or Swiss-Prot file gave them."""
    source: str = ""
    """The stem of the file that the set was read from."""

    formats = ("fasta",)

    def __post_init__(self) -> None:
        count, fields = len(self.names), vars(self)
        fields["codes"] = _checked(self.codes, self.alphabet)
        fields["offsets"] = offsets = frozen(np.array(self.offsets, np.int64))
        if len(offsets) != count + 1 or offsets[0] or offsets[-1] != len(self.codes):
            raise DataError("offsets run from 0 to the number of codes, one more than the names")
        if (self.lengths < 0).any():
            raise DataError("offsets never decrease")
        fields["names"] = tuple(self.names)
        fields["descriptions"] = tuple(self.descriptions or ("",) * count)
        defaults: dict[str, Array] = {
            "circular": np.zeros(count, bool),
            "starts": np.zeros(count, np.int64),
            "parent_lengths": self.lengths,
        }
        for key, default in defaults.items():
            given = fields[key]
            fields[key] = frozen(default if given is None else np.array(given, default.dtype))
        if any(len(fields[key]) != count for key in ("descriptions", *defaults)):
            raise DataError("a SequenceSet has one description, start and topology for each name")
        super().__post_init__()

    @classmethod
    def of(cls, records: Iterable[Sequence], alphabet: Alphabet | None = None) -> "SequenceSet":
        """Join sequences that already share an alphabet; `seqpat.sequences` joins any."""
        rows = list(records)
        alphabet = rows[0].alphabet if alphabet is None else alphabet
        if any(row.alphabet is not alphabet and row.alphabet != alphabet for row in rows):
            raise DataError("the sequences of a set share one alphabet")
        if len(rows) == 1:  # it may be a chromosome, and needs no copy
            codes, spelling = rows[0].codes, rows[0].spelling
        else:
            speller = Speller()
            for row in rows:
                speller.join(row.spelling, len(row))
            codes = np.concatenate([np.empty(0, alphabet.dtype), *(row.codes for row in rows)])
            spelling = speller.spelling()
        return cls(
            frozen(codes),
            offsets_of(list(map(len, rows))),
            alphabet,
            tuple(row.name for row in rows),
            descriptions=tuple(row.description for row in rows),
            circular=np.array([row.circular for row in rows]),
            starts=np.array([row.offset for row in rows]),
            parent_lengths=np.array([row.parent_length for row in rows]),
            spelling=spelling,
        )

    @classmethod
    def concatenate(cls, sets: Iterable["SequenceSet"]) -> "SequenceSet":
        """The records of one or more sets that share an alphabet.

        Features and traces go by name, so those of a name that two records share are lost.
        """
        first, *rest = parts = list(sets)
        if not rest:
            return first
        whole = cls.of((record for part in parts for record in part), first.alphabet)
        unique = {name for name, count in Counter(whole.names).items() if count == 1}
        found = [part.features_on(unique.intersection(part.names)) for part in parts]
        tables = [features for features in found if features]
        if len(unique) == len(whole) and all(part.traces for part in parts):
            traces = {name: p.traces[name] for p in parts if p.traces for name in p.names}
            whole = replace(whole, traces=traces)
        return replace(whole, features=Regions.concatenate(tables)) if tables else whole

    def features_on(self, names: Container[str]) -> Regions | None:
        """Records that were picked from a file carry the features of all of it."""
        if self.features is None:
            return None
        return self.features[np.array([name in names for name in self.features["name"]], bool)]

    def __len__(self) -> int:
        return len(self.names)

    @property
    def caption(self) -> str:
        size = counted(len(self), "record"), counted(len(self.codes), "symbol")
        return f"SequenceSet({self.alphabet.name}, {', '.join(size)})"

    def _preview(self) -> dict[str, Array]:
        about = np.array(self.descriptions, object)
        return {"name": self.name_array, "length": self.lengths, "description": about}

    def __repr__(self) -> str:
        return as_text(self.caption, self._preview())

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, Any]:
        return {"text/html": as_html(self.caption, self._preview())}

    def __iter__(self) -> Iterator[Sequence]:
        return (self[k] for k in range(len(self)))

    @overload
    def __getitem__(self, key: int | str) -> Sequence: ...
    @overload
    def __getitem__(self, key: slice) -> "SequenceSet": ...
    def __getitem__(self, key: int | str | slice) -> "Sequence | SequenceSet":
        """The record at a position, the only one of a name, or a slice of the records."""
        if isinstance(key, slice):
            return self.select(range(len(self))[key])
        k = self.index(key) if isinstance(key, str) else range(len(self))[key]
        span = slice(*self.offsets[k : k + 2].tolist())
        return Sequence(
            self.codes[span],
            self.alphabet,
            name=self.names[k],
            description=self.descriptions[k],
            circular=bool(self.circular[k]),
            offset=int(self.starts[k]),
            parent_length=int(self.parent_lengths[k]),
            spelling=None if self.spelling is None else self.spelling[span],
        )

    @cached_property
    def lengths(self) -> Array:
        return frozen(np.diff(self.offsets))

    @cached_property
    def name_array(self) -> Array:
        """The names as an array, to be indexed by a column of record numbers."""
        return frozen(np.array(self.names, object))

    @cached_property
    def counts(self) -> Array:
        """How often each symbol occurs in the whole set."""
        return frozen(count_codes(self.codes, len(self.alphabet)))

    @cached_property
    def definite_lengths(self) -> Array:
        """How many definite symbols each record has."""
        return frozen(self.lengths - self.count(lambda codes: codes >= self.alphabet.definite))

    @cached_property
    def _unknown_edges(self) -> Array:
        """Where each run of unknown symbols starts and ends in the buffer, by turns."""
        edges = [np.zeros(2, np.int64)]
        for start in range(0, len(self.codes), PIECE):
            if (piece := self.codes[start : start + PIECE]).max() >= self.alphabet.known:
                changes = np.diff(piece >= self.alphabet.known, prepend=False, append=False)
                edges.append(start + np.flatnonzero(changes))
        return np.concatenate(edges)

    def unknown_in(self, starts: Array, ends: Array) -> Array:
        """How many unknown symbols, such as N, each of these stretches of the buffer holds."""
        edges = self._unknown_edges
        before = np.cumsum(np.diff(edges, prepend=0) * (np.arange(len(edges)) % 2))
        last = edges.searchsorted(places := np.array([starts, ends]), "right") - 1
        low, high = before[last] + (places - edges[last]) * (1 - last % 2)
        return np.asarray(high - low)

    def count(self, test: Callable[[Array], Array]) -> Array:
        """For each record, how many of its codes pass a test, which sees a piece at a time."""
        before = np.zeros(len(self.offsets), np.int64)  # how many pass before each offset
        total, starts = 0, range(0, len(self.codes), PIECE)
        cuts = self.offsets.searchsorted([*starts, len(self.codes)], side="right").tolist()
        for start, (low, high) in zip(starts, pairwise(cuts), strict=True):
            passed = test(self.codes[start : start + PIECE])
            if low < high:
                ends = self.offsets[low:high] - start
                before[low:high] = total + np.flatnonzero(passed).searchsorted(ends)
            total += int(np.count_nonzero(passed))
        return np.diff(before)

    def letters(self, start: int = 0, end: int | None = None) -> bytes:
        """The buffer, or a span of it, as it was written."""
        return _letters(self, slice(start, end))

    def letter_pieces(self) -> Iterator[bytes]:
        """`letters`, without holding them all."""
        return (self.letters(start, start + PIECE) for start in range(0, len(self.codes), PIECE))

    def sums(self, values: Array) -> Array:
        """For each record, the sum of values that lie as its codes do. Flags are counted."""
        whole = np.int64 if len(values) >> 32 else np.uint32
        kind = whole if values.dtype == bool else np.float64
        sums, filled = np.zeros(len(self), kind), self.lengths > 0
        sums[filled] = np.add.reduceat(values, self.offsets[:-1][filled], dtype=kind)
        return sums.astype(np.int64) if values.dtype == bool else sums

    def content_keys(self, *, both_strands: bool = False) -> list[bytes]:
        """For each record a value to sort and to hash, which only its copies share."""

        def keys_of(codes: Array, offsets: Array) -> list[bytes]:
            data = codes.tobytes()
            return [data[a:b] for a, b in pairwise((offsets * codes.itemsize).tolist())]

        keys = keys_of(self.codes, self.offsets)
        if both_strands:
            mirror = self.alphabet.reverse_complement(self.codes)
            return list(map(min, keys, keys_of(mirror, len(mirror) - self.offsets[::-1])[::-1]))
        return keys

    def index(self, name: str) -> int:
        """The position of the only record of this name."""
        return position_of(name, self.names)

    def select(self, records: Iterable[int]) -> "SequenceSet":
        """The records at these positions, in this order."""
        rows = np.arange(len(self))[np.fromiter(records, np.int64)]
        spans = list(map(slice, self.offsets[rows].tolist(), self.offsets[rows + 1].tolist()))
        return replace(
            self,
            codes=joined_spans(self.codes, spans),
            offsets=offsets_of(self.lengths[rows]),
            names=tuple(self.name_array[rows]),
            descriptions=tuple(map(self.descriptions.__getitem__, rows.tolist())),
            circular=self.circular[rows],
            starts=self.starts[rows],
            parent_lengths=self.parent_lengths[rows],
            spelling=self.spelling and self.spelling.picked(spans),
        )

    def records_in(self, start: int, end: int) -> slice:
        """The records that a stretch of the buffer touches."""
        first, last = self.records_at(np.array([start, end - 1])).tolist()
        return slice(first, last + 1)

    def stretch(self, start: int, end: int) -> "SequenceSet":
        """That of the buffer, without a copy. A record that is cut becomes a sub-region."""
        own = self.records_in(start, end)
        offsets = self.offsets[own.start : own.stop + 1]
        borders = offsets.clip(start, end)
        return replace(
            self,
            codes=self.codes[start:end],
            offsets=borders - start,
            names=self.names[own],
            descriptions=self.descriptions[own],
            circular=self.circular[own] & (np.diff(borders) == self.lengths[own]),
            starts=self.starts[own] + (borders - offsets)[:-1],
            parent_lengths=self.parent_lengths[own],
            spelling=self.spelling and self.spelling[start:end],
        )

    def without_gaps(self) -> "SequenceSet":
        """The records of an alignment as plain sequences. Positions then count letters only."""
        gap = self.alphabet.gap
        if gap is None or self.codes.max(initial=0) < self.alphabet.index[gap]:  # the last code
            return self
        gaps = self.codes == self.alphabet.index[gap]
        offsets = self.offsets - np.searchsorted(np.flatnonzero(gaps), self.offsets)
        return replace(
            self,
            codes=frozen(self.codes[~gaps]),
            offsets=offsets,
            parent_lengths=self.parent_lengths - self.lengths + np.diff(offsets),
            spelling=self.spelling and self.spelling.rearranged(lambda flags: flags[~gaps]),
        )

    def with_records(self, records: Iterable[Sequence]) -> "SequenceSet":
        """Other records, such as sub-regions, from the same file and with the same features."""
        chosen = SequenceSet.of(records, self.alphabet)
        kept = ("features", "traces", "accessions", "source")
        return replace(chosen, **{key: getattr(self, key) for key in kept})

    def reverse_complement(self, which: Array | None = None) -> "SequenceSet":
        """The other strand of each record, or of those that are flagged, in the same order."""
        mirror = self.alphabet.reverse_complement(self.codes)
        ends = (len(mirror) - self.offsets).tolist()
        codes = np.concatenate([mirror[:0], *(mirror[a:b] for b, a in pairwise(ends))])
        if which is not None:
            codes = np.where(which.repeat(self.lengths), codes, self.codes)
        return replace(self, codes=frozen(codes), spelling=None)

    def with_other_strands(self) -> "SequenceSet":
        """The records and then their other strands, mirrored: that of record k is `-1 - k`."""
        codes = np.concatenate([self.codes, self.alphabet.reverse_complement(self.codes)])
        offsets = np.concatenate([self.offsets, len(codes) - self.offsets[-2::-1]])
        return SequenceSet(frozen(codes), offsets, self.alphabet, self.names + self.names[::-1])

    def records_at(self, positions: Array) -> Array:
        """The record that each position of the buffer lies in."""
        return np.asarray(self.offsets.searchsorted(positions, side="right") - 1)

    def locate(self, positions: Array) -> tuple[Array, Array]:
        """The record that each position of the buffer lies in, and its coordinate there."""
        records = self.records_at(positions)
        return records, positions - self.offsets[records] + self.starts[records]


def describe(sequences: SequenceSet) -> str:
    """What a set holds, as in `2 records, 300 letters of dna`."""
    alphabet = sequences.alphabet
    size = counted(len(sequences.codes), alphabet.unit[:-1])
    kind = f" of {alphabet.name}"
    if alphabet.unit != "letters":
        kind = f", {np.count_nonzero(sequences.counts):,} different"
    return f"{counted(len(sequences), 'record')}, {size}{kind}"
