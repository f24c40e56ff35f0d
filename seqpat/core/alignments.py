"""A multiple alignment, held as the column of each letter: its gaps take no memory."""

from collections.abc import Collection, Iterator
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from typing import Any, overload

import numpy as np

from seqpat.core.alphabet import DNA, Alphabet
from seqpat.core.arrays import Array, frozen, offsets_of
from seqpat.core.gaps import with_gap, without_gap
from seqpat.core.options import as_share
from seqpat.core.previews import counted, shorten
from seqpat.core.results import Content, Result
from seqpat.core.sets import Sequence, SequenceSet
from seqpat.core.spelling import Spelling, joined_spans
from seqpat.core.tables import Table
from seqpat.errors import DataError, OptionError
from seqpat.formats import ALIGNMENTS

TRIM = 0.3
"""The confidence that a column needs in order to stay, unless another is given."""
CELLS = 1 << 21
"""So many are made dense at a time."""
_SHOWN_ROWS, _SHOWN_TEXT, _SHOWN_NAME = 10, 70, 24


def _keeping(records: SequenceSet, kept: Array, alphabet: Alphabet) -> SequenceSet:
    """Only the flagged letters, as records in their own right."""
    return SequenceSet(
        frozen(records.codes[kept]),
        offsets_of(records.sums(kept)),
        alphabet,
        records.names,
        descriptions=records.descriptions,
        spelling=records.spelling and records.spelling.rearranged(lambda flags: flags[kept]),
        source=records.source,
    )


@dataclass(frozen=True, eq=False, repr=False)
class MultipleAlignment(Result):
    """Sequences in rows, with their related letters in one column.

    >>> from seqpat import sequences
    >>> found = MultipleAlignment.of(sequences({"x": "GAT-ACA", "y": "GATTACA", "z": "GCTTAC-"}))
    >>> found["x"], str(found.consensus), list(found[1:, :3])
    ('GAT-ACA', 'GATTACA', ['GAT', 'GCT'])
    """

    sequences: SequenceSet
    """The rows without their gaps."""
    columns: Array
    """The column of each letter of `sequences.codes`."""
    width: int
    _: KW_ONLY
    confidence: Array | None = None
    """For each column, the expected share of its pairs that are rightly aligned."""
    flipped: Array = None  # type: ignore[assignment]
    """Whether each row is the other strand of the record that was given."""
    is_match: Array | None = None
    """If it is known, whether each column is a match state of a profile. The rest are inserts."""

    formats = (*ALIGNMENTS, "tsv")
    figure = "msa"

    def __post_init__(self) -> None:
        records, fields = self.sequences, vars(self)
        given = np.asarray(self.columns)
        fields["columns"] = columns = frozen(given.astype(np.int32, copy=given.flags.writeable))
        fields["width"] = int(self.width)
        flipped = np.zeros(len(records)) if self.flipped is None else self.flipped
        fields["flipped"] = np.array(flipped, bool)
        if columns.shape != records.codes.shape or len(self.flipped) != len(records):
            raise DataError("an alignment has a column for each letter, and a strand for each row")
        falls = np.flatnonzero(columns[1:] <= columns[:-1]) + 1
        inside = not len(columns) or 0 <= columns.min() <= columns.max() < self.width
        if not inside or (records.offsets[records.offsets.searchsorted(falls)] != falls).any():
            raise DataError("the columns of a row increase, from 0 to below the width")
        for key, kind in (("confidence", float), ("is_match", bool)):
            if fields[key] is not None:
                fields[key] = np.array(fields[key], kind)
                if fields[key].shape != (self.width,):
                    raise DataError(f"an alignment has one {key} for each column")
        super().__post_init__()

    @classmethod
    def of(cls, rows: SequenceSet) -> "MultipleAlignment":
        """From rows of one length, with their gaps."""
        lengths, alphabet = rows.lengths, rows.alphabet
        width = int(np.sort(lengths)[len(rows) // 2]) if len(rows) else 0
        if len(odd := np.flatnonzero(lengths != width)):
            other = rows.names[int(np.argmax(lengths == width))]
            problem = (
                f"it has {counted(int(lengths[odd[0]]), 'column')} and {other!r} has {width:,}"
            )
            cure = "the rows of an alignment have one length, so align them first"
            raise DataError(problem, cure, record=rows.names[odd[0]])
        kept = rows.codes != (len(alphabet) - (alphabet.gap is not None))
        grid = np.broadcast_to(np.arange(width, dtype=np.int32), (len(rows), width))
        columns = frozen(grid[kept.reshape(grid.shape)])
        return cls(_keeping(rows, kept, without_gap(alphabet)), columns, width)

    @classmethod
    def of_slots(cls, records: SequenceSet, slots: Array, size: int) -> "MultipleAlignment":
        """From each letter's slot: 2k + 1 in match column k of `size`, and 2k before that column.

        Inserts are not aligned. Each lies against the match column before it, or else the first.
        """
        places = np.flatnonzero(slots & 1 == 0)
        keys = records.records_at(places) * (2 * size + 1) + slots[places]
        firsts = np.flatnonzero(np.diff(keys, prepend=-1))
        lengths, own = np.diff(firsts, append=len(places)), slots[places[firsts]]
        room = np.arange(2 * size + 1) & 1
        np.maximum.at(room, own, lengths)
        starts = offsets_of(room).astype(np.int32)
        columns = starts[slots]
        shifts = firsts - (own == 0) * (room[0] - lengths)
        columns[places] += np.arange(len(places)) - shifts.repeat(lengths)
        is_match = (np.arange(len(room)) & 1).repeat(room)
        return cls(records, frozen(columns), starts[-1], is_match=is_match)

    def __len__(self) -> int:
        return len(self.sequences)

    @property
    def match_columns(self) -> Array:
        """Whether each column is aligned, and not an insert."""
        return np.ones(self.width, bool) if self.is_match is None else self.is_match

    @property
    def names(self) -> tuple[str, ...]:
        return self.sequences.names

    @property
    def alphabet(self) -> Alphabet:
        return self.sequences.alphabet

    @cached_property
    def symbols(self) -> tuple[str, ...]:
        """What each value of `codes` is shown as. The last is the gap, and RNA has U for T."""
        shown = [*self.alphabet.symbols, str(with_gap(self.alphabet).gap)]
        if self.alphabet == DNA and self.sequences.spelling is not None:
            pieces = map(bytes.upper, self.sequences.letter_pieces())
            if {base for piece in pieces for base in "TU" if base.encode() in piece} == {"U"}:
                shown[DNA.index["T"]] = "U"
        return tuple(shown)

    def spread(self, values: Array, gap: Any, rows: range) -> Array:
        """A dense matrix of consecutive rows, from a value for each of their letters."""
        offsets = self.sequences.offsets[rows.start : rows.stop + 1]
        dense = np.full((len(rows), self.width), gap, values.dtype)
        places = (np.arange(len(rows)) * self.width).repeat(np.diff(offsets))
        dense.ravel()[places + self.columns[offsets[0] : offsets[-1]]] = values
        return dense

    def codes(self, rows: slice = slice(None)) -> Array:
        """A dense matrix of these rows, in which a gap is `len(alphabet)`."""
        chosen, gap = range(len(self))[rows], len(self.alphabet)
        if chosen.step != 1 or not chosen:
            part = self[rows]
            return part.codes() if chosen else np.empty((0, self.width), np.min_scalar_type(gap))
        start, end = self.sequences.offsets[[chosen.start, chosen.stop]]
        codes = self.sequences.codes[start:end].astype(np.min_scalar_type(gap), copy=False)
        return self.spread(codes, gap, chosen)

    def letters(self, rows: range) -> Array:
        """A dense matrix of consecutive rows as they are written, if the symbols are letters."""
        text = self.sequences.letters(*self.sequences.offsets[[rows.start, rows.stop]].tolist())
        return self.spread(np.frombuffer(text, np.uint8), ord(self.symbols[-1]), rows)

    def batches(self) -> Iterator[range]:
        """The rows, a few megabytes of dense matrix at a time."""
        step = max(CELLS // max(self.width, 1), 1)
        return (range(len(self))[start : start + step] for start in range(0, len(self), step))

    def _texts(self, rows: range) -> list[str]:
        if self.alphabet.unit == "letters":
            return [row.tobytes().decode() for row in self.letters(rows)]
        cells = np.array(self.symbols, object)[self.codes(slice(rows.start, rows.stop))]
        return list(map(self.alphabet.separator.join, cells.tolist()))

    def __iter__(self) -> Iterator[str]:
        """Each row as text."""
        return (text for rows in self.batches() for text in self._texts(rows))

    @overload
    def __getitem__(self, key: int | str) -> str: ...
    @overload
    def __getitem__(
        self, key: slice | Array | list[Any] | tuple[Any, Any]
    ) -> "MultipleAlignment": ...
    def __getitem__(self, key: Any) -> "str | MultipleAlignment":
        """A row as text, by position or name; or an alignment of `[rows]` or `[rows, columns]`.

        Either may be a slice, a mask or positions, and rows may be a list of names.
        """
        if isinstance(key, int | np.integer | str):
            (row,) = self._row_numbers(key).tolist()
            return self._texts(range(row, row + 1))[0]
        rows, columns = key if isinstance(key, tuple) else (key, slice(None))
        return self._in_rows(self._row_numbers(rows))._in_columns(columns)

    def _row_numbers(self, key: Any) -> Array:
        key = [key] if isinstance(key, int | np.integer | str) else key
        if isinstance(key, list | tuple):
            key = [self.sequences.index(k) if isinstance(k, str) else k for k in key]
        return np.asarray(np.arange(len(self))[key])

    def _in_rows(self, rows: Array) -> "MultipleAlignment":
        if np.array_equal(rows, np.arange(len(self))):
            return self
        offsets = self.sequences.offsets
        spans = list(map(slice, offsets[rows].tolist(), offsets[rows + 1].tolist()))
        return replace(
            self,
            sequences=self.sequences.select(rows),
            columns=joined_spans(self.columns, spans),
            flipped=self.flipped[rows],
        )

    def _in_columns(self, key: Any) -> "MultipleAlignment":
        chosen = np.atleast_1d(np.arange(self.width)[key])
        if (np.diff(chosen) <= 0).any():
            raise OptionError("columns are picked from left to right, each once")
        if len(chosen) == self.width:
            return self
        renumbered = np.full(self.width, -1, np.int32)
        renumbered[chosen] = np.arange(len(chosen))
        kept = (renumbered >= 0)[self.columns]
        return replace(
            self,
            sequences=_keeping(self.sequences, kept, self.alphabet),
            columns=frozen(renumbered[self.columns[kept]]),
            width=len(chosen),
            confidence=None if self.confidence is None else self.confidence[chosen],
            is_match=None if self.is_match is None else self.is_match[chosen],
        )

    def trimmed(self, confidence: float = TRIM) -> "MultipleAlignment":
        """The columns that have at least this confidence."""
        if self.confidence is None:
            raise DataError(
                "the alignment has no confidence", "pass it to seqpat.msa with `keep=True`"
            )
        return self._in_columns(self.confidence >= as_share(trim=confidence))

    def gapped(self) -> SequenceSet:
        """The rows as sequences with gaps, as a file of them would be read."""
        records, alphabet, rows = self.sequences, with_gap(self.alphabet), range(len(self))
        codes = self.spread(records.codes.astype(alphabet.dtype), len(alphabet) - 1, rows)
        spelling = records.spelling
        return SequenceSet(
            frozen(codes.ravel()),
            np.arange(len(self) + 1) * self.width,
            alphabet,
            self.names,
            descriptions=records.descriptions,
            spelling=spelling and spelling.rearranged(lambda x: self.spread(x, 0, rows).ravel()),
            source=records.source,
        )

    @cached_property
    def tally(self) -> tuple[Array, Array, Array]:
        """Columns, the codes that occur in them, and how often. A table of words would be vast."""
        size = max(len(self.alphabet), 1)
        keys: Array = self.columns.astype(np.uint32 if self.width * size < 1 << 32 else np.int64)
        keys *= size
        keys += self.sequences.codes
        found, counts = np.unique(keys, return_counts=True)
        columns, codes = np.divmod(found.astype(np.int64), size)
        return frozen(columns), frozen(codes), frozen(counts)

    @cached_property
    def _commonest(self) -> tuple[Array, Array]:
        """For each column a code and its count. One that is not definite counts for nothing."""
        columns, codes, counts = self.tally
        counts = counts * (codes < self.alphabet.definite)
        order = np.lexsort((-counts, columns))
        firsts = order[np.diff(columns[order], prepend=-1) > 0]
        best = np.zeros((2, self.width), np.int64)
        best[:, columns[firsts]] = codes[firsts], counts[firsts]
        return best[0], best[1]

    @cached_property
    def _filled(self) -> Array:
        columns, _, counts = self.tally
        return frozen(np.bincount(columns, counts, self.width))

    @cached_property
    def occupancy(self) -> Array:
        """For each column, the share of the rows that have no gap in it."""
        return frozen(self._filled / max(len(self), 1))

    @cached_property
    def conservation(self) -> Array:
        """For each column, the share of the rows that have its commonest definite symbol."""
        return frozen(self._commonest[1] / max(len(self), 1))

    @cached_property
    def consensus(self) -> Sequence:
        """Each column's commonest symbol, or a gap if most of the rows that span it have one."""
        offsets, alphabet = self.sequences.offsets, with_gap(self.alphabet)
        rows = np.flatnonzero(self.sequences.lengths)
        starts, ends = self.columns[offsets[rows]], self.columns[offsets[rows + 1] - 1] + 1
        opened, closed = (np.bincount(x, minlength=self.width + 1) for x in (starts, ends))
        spanning = np.cumsum(opened - closed)[:-1].clip(1)
        codes = np.where(2 * self._filled >= spanning, self._commonest[0], len(alphabet) - 1)
        spelling = None
        if alphabet == DNA and "U" in self.symbols:
            spelling = Spelling.of(DNA.decode(codes).replace("T", "U").encode(), DNA)
        return Sequence(codes, alphabet, name="consensus", spelling=spelling)

    def column_table(self) -> Table:
        """A row for each column, numbered from 1."""
        shares = {key: getattr(self, key) for key in ("conservation", "occupancy", "confidence")}
        shown = {key: values.round(4) for key, values in shares.items() if values is not None}
        consensus = np.array(self.symbols, object)[self.consensus.codes]
        return Table({"column": np.arange(self.width) + 1, "consensus": consensus, **shown})

    def _row_tables(self) -> Iterator[Table]:
        for rows in self.batches():
            span = slice(rows.start, rows.stop)
            if self.alphabet.unit == "letters":
                cells = self.letters(rows).astype(np.uint32).view("U1")
            else:
                cells = np.array(self.symbols, object)[self.codes(span)]
            by_column = {str(k): column for k, column in enumerate(cells.T, 1)}
            yield Table({"name": self.sequences.name_array[span], **by_column})

    def contents(self, formats: Collection[str]) -> Iterator[tuple[str, Content]]:
        """A TSV has a row for each record, and a cell for each column."""
        for form in formats:
            yield from ((form, part) for part in (self._row_tables() if form == "tsv" else [self]))

    @property
    def caption(self) -> str:
        size = counted(len(self), "row"), counted(self.width, "column")
        return f"MultipleAlignment({self.alphabet.name}, {', '.join(size)})"

    def __repr__(self) -> str:
        corner = self[:_SHOWN_ROWS, : _SHOWN_TEXT + 1]
        names = [shorten(name, _SHOWN_NAME) for name in corner.names]
        texts = list(corner)
        if self.alphabet.unit != "letters":
            cells = [[shorten(corner.symbols[c], 12) for c in r] for r in corner.codes().tolist()]
            widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
            joint = " " * bool(self.alphabet.separator)
            texts = [joint.join(map(str.ljust, row, widths)).rstrip() for row in cells]
        room = max(map(len, names), default=0)
        rows = [
            f"{name:<{room}}  {text[:_SHOWN_TEXT]}{'…' * (len(text) > _SHOWN_TEXT)}"
            for name, text in zip(names, texts, strict=True)
        ]
        return "\n".join([self.caption, *rows, *"…" * (len(self) > _SHOWN_ROWS)])
