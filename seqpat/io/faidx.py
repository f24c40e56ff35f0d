"""A region straight from its place in a FASTA, by the `.fai` and `.gzi` that samtools writes.

An index is believed only as far as the file bears it out: every header must stand where it says,
with nothing between the records, and every line that is read must end where it says. At the
first doubt there is no answer, and the caller reads the file through.
"""

import os
import re
import zlib
from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import IO, NamedTuple, TypeAlias

import numpy as np

from seqpat.core import DNA, PROTEIN, Alphabet, SequenceSet
from seqpat.core.conversion import is_biological
from seqpat.core.encoding import fits, infer_alphabet
from seqpat.core.mixtures import first_protein
from seqpat.core.spelling import PIECE
from seqpat.io import files
from seqpat.io.fasta import read_pieces
from seqpat.io.letters import may_hold_closings, may_hold_words
from seqpat.io.parts import Part, is_dna_by_itself
from seqpat.io.selectors import Selector
from seqpat.io.spool import base_codes

Reader: TypeAlias = Callable[[int, int], bytes]
"""The content from one position to another."""

_GAP = re.compile(rb"(?:\A|[\r\n]*\n)(>[ \t]*(\S*)[^\r\n]*)\r?\n")  # between records' letters
_LONGEST_GAP = 1 << 20
_LONGEST_BLOCK = (1 << 16) + len(files.BGZIP_END)
_PROBES, _PROBE = 16, 1 << 12  # stretches, and their letters, that tell a record's alphabet
_SMALL, _SHORT_RECORDS = 1 << 18, 32
"""A file of fewer bytes, or under so many times its index, is as quick to read through."""


class _DoubtError(Exception):
    """The index does not agree with the file, or cannot settle the answer."""


def _require(holds: object) -> None:
    if not holds:
        raise _DoubtError


class _Row(NamedTuple):
    length: int
    offset: int
    letters_a_line: int
    bytes_a_line: int

    def place(self, position: int) -> int:
        lines, column = divmod(position, self.letters_a_line)
        return self.offset + lines * self.bytes_a_line + column

    @property
    def end(self) -> int:
        """Just past the last letter."""
        return self.place(self.length - 1) + 1 if self.length else self.offset - 1

    def letters(self, read: Reader, start: int, end: int) -> bytes:
        """The line ends on both sides are checked too, unless the lines are very long."""
        margin, width = min(self.letters_a_line, _PROBE), self.letters_a_line
        low, high = max(start - margin, 0), min(end + margin, self.length)
        text = read(self.place(low), self.place(high - 1) + 1)
        letters = text.replace(b"\n", b"").replace(b"\r", b"")
        ends = np.arange(low // width + 1, (high - 1) // width + 1) * self.bytes_a_line
        ends += self.offset - 1 - self.place(low)
        _require(len(letters) == high - low and len(text) > ends.max(initial=0))
        _require((np.frombuffer(text, np.uint8)[ends] == ord("\n")).all())
        _require(self.bytes_a_line == width + 1 or text.count(b"\r\n") == len(ends))
        return letters[start - low : end - low]


def _current(path: Path, suffix: str) -> Path:
    index = path.with_name(path.name + suffix)
    _require(index.is_file() and index.stat().st_mtime_ns >= path.stat().st_mtime_ns)
    return index


def _content(path: Path, file: IO[bytes]) -> tuple[Reader, int]:
    """A reader of the content, plain or in bgzip's blocks, and its size."""

    def stored(start: int, end: int) -> bytes:
        file.seek(start)
        return file.read(end - start)

    size = path.stat().st_size
    if stored(0, 1) == b">":
        return stored, size
    _require(stored(size - len(files.BGZIP_END), size) == files.BGZIP_END)
    numbers = np.frombuffer(_current(path, ".gzi").read_bytes(), "<i8")
    count = len(numbers) // 2
    _require(len(numbers) % 2 and numbers[0] == count)
    packed, starts = [0, *numbers[1::2].tolist(), size], np.append(0, numbers[2::2])

    @lru_cache(maxsize=2)
    def block(k: int) -> bytes:
        _require(0 < packed[k + 1] - packed[k] <= _LONGEST_BLOCK)
        inflater = zlib.decompressobj(wbits=31)
        data = inflater.decompress(stored(packed[k], packed[k + 1]), _LONGEST_BLOCK)
        _require(inflater.eof and not inflater.unused_data.replace(files.BGZIP_END, b""))
        _require(k == count or len(data) == starts[k + 1] - starts[k])
        return data

    def read(start: int, end: int) -> bytes:
        first, last = (starts.searchsorted([start, max(start, end - 1)], "right") - 1).tolist()
        skipped = int(starts[first])
        return b"".join(map(block, range(first, last + 1)))[start - skipped : end - skipped]

    return read, int(starts[-1]) + len(block(count))


def _records(index: Path, read: Reader, size: int) -> Iterator[tuple[bytes, bytes, _Row]]:
    """Names, headers and rows. samtools leaves out a repeated name, which shows as a gap."""
    end = 0
    with index.open("rb") as lines:
        for line in lines:
            name, *numbers = line.split(b"\t")
            _require(len(numbers) == len(_Row._fields))
            row = _Row(*map(int, numbers))
            _require(0 < row.offset - end < _LONGEST_GAP and min(row) >= 0)
            _require(not row.length or 0 < row.letters_a_line <= row.bytes_a_line)
            gap = _GAP.fullmatch(read(end, row.offset))
            if not gap or gap[2] != name or (end and not gap.start(1)):
                raise _DoubtError
            yield name, gap[1], row
            end = row.end
    _require(0 <= size - end < _LONGEST_GAP and not read(end, size).strip())


def _alphabet(row: _Row, read: Reader) -> Alphabet:
    """DNA or protein, if the record is that whatever the other records are."""
    step = max(row.length // _PROBES, _PROBE)
    spans = ((start, min(start + _PROBE, row.length)) for start in range(0, row.length, step))
    letters = b"".join(row.letters(read, *span) for span in spans)
    row.letters(read, last := max(row.length - _PROBE, 0), row.length)
    tail = read(row.place(last) - 1, row.end).decode().replace("\r", "")
    _require(not may_hold_words(tail) and not may_hold_closings(tail))
    if is_dna_by_itself(letters, is_mixed=False) and fits(letters, DNA):
        return DNA
    _require(first_protein(letters, np.array([0, len(letters)]), [0]) == 0)
    _require(infer_alphabet(letters) == PROTEIN and not fits(letters, DNA))
    return PROTEIN


def _fetch(path: Path, selector: Selector, stated: Alphabet | str | None) -> SequenceSet:
    _require(path != Path("-") and is_biological(stated))
    index = _current(path, ".fai")
    with path.open("rb") as file:
        read, size = _content(path, file)
        _require(size > _SMALL and index.stat().st_size < _SMALL + size / _SHORT_RECORDS)
        wanted = {os.fsencode(name) for name in (selector.text, selector.parent) if name}
        found = []
        for number, (name, header, row) in enumerate(_records(index, read, size)):
            _require(b"alphabet=" not in header)
            if name in wanted or (selector.parent is None and number < 2):
                found.append((header, row))
        _require(found)
        (piece,) = read_pieces(["".join(f"{files.as_text(h)}\nN\n" for h, _ in found)], None)
        _require(len(piece.names) == len(found))
        k = selector.locate(piece.names)
        part = Part(selector, piece.names[k], piece.descriptions[k], bool(piece.circular[k]))
        row = found[k][1]
        _require(row.length)
        own, part.length = _alphabet(row, read), row.length
        for low, high in part.spans:
            for start in range(low, min(high, row.length), PIECE):
                letters = row.letters(read, start, min(start + PIECE, high, row.length))
                bases = base_codes(text := letters.decode())
                _require(bases is not None or fits(letters, own))
                part.add(start, text, bases)
    return part.finish(own if stated is None else stated)


def fetch(
    path: files.PathLike, selector: Selector, stated: Alphabet | str | None
) -> SequenceSet | None:
    """The selected letters, if current indexes lie beside the file and settle the answer."""
    try:
        return _fetch(Path(path), selector, stated)
    except (_DoubtError, OSError, OverflowError, ValueError, zlib.error):
        return None  # an error in the data is told by the reader that knows its line
