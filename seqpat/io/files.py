"""Bytes and text from a path or a pipe, decompressed by content."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO, Any, TypeAlias

import charset_normalizer

from seqpat.compute import require_memory
from seqpat.errors import DataError, LimitError

PathLike: TypeAlias = str | os.PathLike[str]

COMPRESSED = (".gz", ".bgz", ".bz2", ".xz", ".zst")
LARGEST_INPUT = 4 << 30
_COPIES = 5  # of a file's content, at the peak of reading it
_BLOCK = 32 << 20
_MAGIC = (b"\x1f\x8b", b"BZh", b"\xfd7zXZ\0", b"\x28\xb5\x2f\xfd")
_BGZIP_END = bytes.fromhex("1f8b08040000000000ff0600424302001b0003000000000000000000")
_NOT_TEXT = {
    b"PK\x03\x04": "a zip archive or an office document; unzip it, or save it as plain text",
    b"\xd0\xcf\x11\xe0": "an office document; save it as plain text",
    b"{\\rtf": "rich text (RTF); save it as plain text",
    b"%PDF": "a PDF; save it as plain text",
    b"BAM\x01": "a BAM file; convert it with samtools",
}


def stem(path: PathLike) -> str:
    """A file's name without its folder and extensions."""
    name = Path(path)
    name = Path(name.stem) if name.suffix in COMPRESSED else name
    return "stdin" if path == "-" else name.name if name.suffix[1:].isdecimal() else name.stem


@contextmanager
def naming(path: PathLike) -> Iterator[None]:
    """Name the file in any error about its content."""
    try:
        yield
    except (DataError, LimitError) as error:
        error.file = error.file or ("standard input" if path == "-" else os.fspath(path))
        raise


def line_at(text: str, position: int) -> int:
    """The number of the line that holds a position."""
    return text.count("\n", 0, position) + 1


class _Tap(io.RawIOBase):
    """Hides the file's name from xopen, which would trust it, and remembers how the file ends."""

    def __init__(self, head: bytes, rest: IO[bytes]) -> None:
        self.head, self.rest, self.tail = io.BytesIO(head), rest, b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self.head.read(len(buffer)) or self.rest.read(len(buffer))
        self.tail = (self.tail + data[-len(_BGZIP_END) :])[-len(_BGZIP_END) :]
        buffer[: len(data)] = data
        return len(data)


def _decompressed(head: bytes, rest: IO[bytes]) -> Iterator[bytes]:
    from xopen import xopen

    tap = _Tap(head, rest)
    cure = "download or copy it again"
    try:
        with xopen(io.BufferedReader(tap, 1 << 17), "rb", threads=0) as stream:
            yield from iter(lambda: stream.read(_BLOCK), b"")
    except MemoryError:
        raise
    except Exception as error:  # each decompressor has error types of its own
        raise DataError(f"the compressed data is cut short or damaged ({error}); {cure}") from None
    # Cut between two blocks, bgzip's output is still valid gzip.
    if head[12:16] == _BGZIP_END[12:16] and tap.tail != _BGZIP_END:
        raise DataError(f"the bgzip data is cut short (it has no end marker); {cure}")


def blocks(path: PathLike, first: int = _BLOCK) -> Iterator[bytes]:
    """The content, piece by piece. `-` is standard input."""
    with nullcontext(sys.stdin.buffer) if path == "-" else Path(path).open("rb") as file:
        head = file.read(first)
        if head.startswith(_MAGIC):
            yield from _decompressed(head, file)
        elif head:
            yield head
            yield from iter(lambda: file.read(_BLOCK), b"")


def check_size(size: int) -> None:
    if size > LARGEST_INPUT:
        raise LimitError(f"it holds more than {LARGEST_INPUT >> 30} GiB; split it")
    require_memory(_COPIES * size, "reading it", "split it")


def read_bytes(path: PathLike) -> bytes:
    stored = 0 if path == "-" else Path(path).stat().st_size
    check_size(stored)
    parts, size = [], 0
    for block in blocks(
        path, stored + 64
    ):  # a plain file in one piece, which joining will not copy
        check_size(size := size + len(block))
        parts.append(block)
    return b"".join(parts)


def decode(data: bytes) -> str:
    """Text with `\\n` line ends and no byte-order marks."""
    for magic, problem in _NOT_TEXT.items():
        if data.startswith(magic):
            raise DataError(f"it is {problem}")
    # Sequences look like garble, so the order of the encodings decides and not the look.
    encodings = ["utf_8", "utf_16", "cp1252"]
    matches = charset_normalizer.from_bytes(
        data, cp_isolation=encodings, threshold=float("inf"), preemptive_behaviour=False
    )
    match = min(matches, key=lambda found: encodings.index(found.encoding), default=None)
    text = "\0" if match is None else str(match)
    if "\0" in text:
        raise DataError("it is not text in UTF-8, UTF-16 or Windows-1252; see `symbols='bytes'`")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.replace("\ufeff", "").replace("\u2028", "\n").replace("\u2029", "\n")


def read_text(path: PathLike) -> str:
    return decode(read_bytes(path))
