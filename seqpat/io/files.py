"""Bytes and text from a path or a pipe, decompressed by content."""

import io
import os
import re
import sys
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from itertools import chain
from pathlib import Path
from typing import IO, Any, AnyStr, Literal, TypeAlias

from seqpat.compute import log, require_memory
from seqpat.errors import DataError, LimitError

PathLike: TypeAlias = str | os.PathLike[str]

COMPRESSED = (".gz", ".bgz", ".bz2", ".xz", ".zst")
_COPIES = 5  # of a file's content, at the peak of reading it whole
_BLOCK = 1 << 18  # bytes that stay in the cache between passes
_UNFINISHED = bytes([ord("\r"), *range(128, 256)])  # these may be half a line end or a character
_UTF_16 = (b"\xff\xfe", b"\xfe\xff")
_COMPRESSIONS: dict[bytes, Literal["gz", "bz2", "xz", "zst"]] = {
    b"\x1f\x8b": "gz",
    b"BZh": "bz2",
    b"\xfd7zXZ\0": "xz",
    b"\x28\xb5\x2f\xfd": "zst",
    # Zstandard's skippable frames, with which pzstd begins.
    **dict.fromkeys((bytes([0x50 + k]) + b"\x2a\x4d\x18" for k in range(16)), "zst"),
}
BGZIP_END = bytes.fromhex("1f8b08040000000000ff0600424302001b0003000000000000000000")
_BGZIP_TAG = slice(12, 16)  # where each of bgzip's blocks names its maker
_FETCH_AGAIN = "download or copy it again"
_ZIP = b"PK\x03\x04"
_SHEET = re.compile(r"(.+\.xls[xm]):([^:]+)", re.IGNORECASE)
_BINARY = {  # what each is, and Biopython's name for it
    b"\x43\x27\x41\x1a": ("a 2bit file", "twobit"),
    b"\x1a\x41\x27\x43": ("a 2bit file", "twobit"),
    b"ABIF\0": ("a Sanger trace", "abi"),
    b"\t\0\0\0\x0eSnapGene": ("a SnapGene file", "snapgene"),
}
_UNPACK = "unpack it, and give the files in it"
_NOT_TEXT = {
    rb"\xd0\xcf\x11\xe0": (
        "an old office document (.xls, .doc) or one with a password",
        "save it as .xlsx or as plain text, without a password",
    ),
    rb"\{\\rtf": ("rich text (RTF)", "save it as plain text"),
    rb"%PDF": ("a PDF", "save it as plain text"),
    rb"BAM\x01": ("a BAM file", "convert it with 'samtools fasta'"),
    rb"CRAM[\x01-\x04]": ("a CRAM file", "convert it with 'samtools fasta'"),
    rb"BCF\x02": ("a BCF file", "make a sequence of it with 'bcftools consensus'"),
    rb"[\xb0-\xba]\xed\xed\xe8": ("HMMER's binary form", "give the .hmm, or use 'hmmconvert -a'"),
    rb"NCBI\.sra": ("an SRA archive", "convert it with fasterq-dump"),
    rb"\.s[cf]f[\0-\x03]": ("an SCF or SFF trace", "export its letters as FASTA"),
    rb"\x89HDF|\x8bPOD": ("HDF5 or POD5, as for raw signals", "call its bases, or export a table"),
    rb"\x89PNG|\xff\xd8\xff": ("a picture, not text", "make sequences of it with 'seqpat encode'"),
    rb"(?s:.{257})ustar(?:\0|  \0)": ("a tar archive", _UNPACK),
    rb"7z\xbc\xaf|Rar!\x1a": ("a 7z or RAR archive", _UNPACK),
    rb"\x04\x22\x4d\x18|\x1f\x9d": ("in the compression of lz4 or compress", "decompress it"),
    rb"\x1f\x8b\x08": ("compressed twice", "decompress it once"),
}
_reading: ContextVar[tuple[str, set[str]] | None] = ContextVar("reading", default=None)
"""The file that is being read, and the kinds of notice that it has had."""
_begun: dict[object, Iterator[bytes]] = {}
"""The pipes that were peeked into, and all of their blocks."""


def split_sheet(path: PathLike) -> tuple[PathLike, str | None]:
    """`FILE.xlsx:SHEET` as the file and the sheet. An existing path wins over that reading."""
    found = _SHEET.fullmatch(os.fspath(path))
    return (found[1], found[2]) if found and not Path(path).exists() else (path, None)


def is_folder(path: PathLike) -> bool:
    return path != "-" and os.path.isdir(path)  # noqa: PTH112 (never raises)


def stem(path: PathLike) -> str:
    """A file's name without its folder and extensions."""
    name = Path(path)
    name = Path(name.stem) if name.suffix in COMPRESSED else name
    return "stdin" if path == "-" else name.name if name.suffix[1:].isdecimal() else name.stem


@contextmanager
def naming(path: PathLike) -> Iterator[None]:
    """Name the file in any error or `notice` about its content."""
    name, outer = "standard input" if path == "-" else os.fspath(path), _reading.get()
    _reading.set((name, set()))
    try:
        yield
    except (DataError, LimitError) as error:
        error.file = error.file or name
        raise
    finally:
        _reading.set(outer)  # not by its token, as a generator may end in another thread


def notice(message: str, *values: object) -> None:
    """Tell of something in the file that is being read, once for each kind."""
    name, told = _reading.get() or ("the input", set())
    if message not in told:
        told.add(message)
        log.warning(f"%s: {message}", name, *values)


def line_at(text: str, position: int) -> int:
    """The number of the line that holds a position."""
    return text.count("\n", 0, position) + 1


def _whole_bgzip(file: IO[bytes], stack: ExitStack) -> IO[bytes]:
    """Cut between two blocks, bgzip's output is still valid gzip, so its end is looked at first."""
    if not file.seekable():
        import shutil  # these two take longer to load than a small file takes to read
        from tempfile import TemporaryFile

        pipe, file = file, stack.enter_context(TemporaryFile())  # noqa: SIM115 (the stack closes it)
        shutil.copyfileobj(pipe, file)
        file.seek(0)
    start, end = file.tell(), file.seek(0, os.SEEK_END)
    file.seek(max(start, end - len(BGZIP_END)))
    if file.read() != BGZIP_END:
        raise DataError("the bgzip data is cut short (it has no end marker)", _FETCH_AGAIN)
    file.seek(start)
    return file


def _decompressed(file: IO[bytes], form: Literal["gz", "bz2", "xz", "zst"]) -> Iterator[bytes]:
    from xopen import xopen

    try:
        with xopen(file, "rb", threads=0, format=form) as stream:
            yield from iter(lambda: stream.read(_BLOCK), b"")
    except MemoryError:
        raise
    except Exception as error:  # each decompressor has error types of its own
        problem = f"the compressed data is cut short or damaged ({error})"
        raise DataError(problem, _FETCH_AGAIN) from None


def _pipe(path: PathLike) -> object:
    return sys.stdin.buffer if path == "-" else os.fspath(path)


def peek(path: PathLike) -> bytes:
    """A pipe's first block, which its reader will still be given."""
    with naming(path):
        head = next(rest := blocks(path), b"")
    _begun[_pipe(path)] = chain([head] if head else [], rest)
    return head


def blocks(path: PathLike) -> Iterator[bytes]:
    """The content, piece by piece. `-` is standard input."""
    if begun := _begun.pop(_pipe(path), None):
        yield from begun
        return
    with ExitStack() as stack:
        source: Any = (
            sys.stdin.buffer if path == "-" else stack.enter_context(Path(path).open("rb"))
        )
        file = io.BufferedReader(source)  # its `peek` waits for a slow pipe
        stack.callback(file.detach)
        head = file.peek()
        if form := next((f for magic, f in _COMPRESSIONS.items() if head.startswith(magic)), None):
            is_bgzip = head[_BGZIP_TAG] == BGZIP_END[_BGZIP_TAG]
            yield from _decompressed(_whole_bgzip(file, stack) if is_bgzip else file, form)
        elif head:
            yield from iter(lambda: file.read(_BLOCK), b"")


def stored_size(path: PathLike) -> int:
    """The size on disk, which is 0 for a pipe."""
    return 0 if path == "-" else Path(split_sheet(path)[0]).stat().st_size


def _check_size(size: int) -> None:
    require_memory(_COPIES * size, "reading it", "split it")


def whole(parts: Iterable[AnyStr], stored: int = 0) -> list[AnyStr]:
    """All the parts, unless there would be no room to parse them."""
    _check_size(stored)
    kept, size = [], 0
    for part in parts:
        _check_size(size := size + len(part))
        kept.append(part)
    return kept


def _refuse_by_name(head: bytes) -> None:
    if not head.startswith(b">"):  # FASTA need not wait for the patterns to compile
        for magic, (kind, cure) in _NOT_TEXT.items():
            if re.match(magic, head):
                raise DataError(f"it is {kind}", cure)


def read_bytes(path: PathLike) -> bytes:
    return b"".join(whole(blocks(path), stored_size(path)))


def decode(data: bytes, sheet: str | None = None) -> str:
    """Text with `\\n` line ends and no byte-order marks. A workbook gives a sheet as TSV."""
    if data.startswith(_ZIP):
        from seqpat.io.workbooks import sheet_as_tsv

        return sheet_as_tsv(data, sheet)
    if sheet:
        raise DataError("it is not a workbook, so it has no sheets", "give the file's name alone")
    for magic, (kind, form) in _BINARY.items():
        if data.startswith(magic):
            from seqpat.io import binary_formats

            _check_size(4 * len(data))  # 2bit's letters in a byte
            return binary_formats.as_text(data, kind, form)
    _refuse_by_name(data)
    return as_text(data)


def _characters(data: bytes) -> str | None:
    if data.isascii():  # the library takes longer to load than a bacterium takes to read
        return data.decode()
    import charset_normalizer

    # Sequences look like garble, so the look of the text is not sampled: being valid decides.
    match = charset_normalizer.from_bytes(
        data,
        steps=1,
        chunk_size=1,
        threshold=float("inf"),
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        preemptive_behaviour=False,
    ).best()
    return None if match is None else str(match)


def as_text(data: bytes) -> str:
    """`decode`, for bytes that are no workbook or the like."""
    if data.endswith(b"\n\0") and data.count(0) == 1:  # as MMseqs2 ends an A3M
        data = data[:-1]
    if (text := _characters(data)) is None or "\0" in text:
        raise DataError("it is not text in UTF-8, UTF-16 or Windows-1252", "see `symbols='bytes'`")
    if "\r" in text:
        text = io.IncrementalNewlineDecoder(None, translate=True).decode(text, final=True)
    return text.replace("\ufeff", "").replace("\u2028", "\n").replace("\u2029", "\n")


def line_blocks(path: PathLike) -> Iterator[bytes]:
    """A log as bytes, with line feeds between its lines. Rotation and crashes leave runs of NUL."""
    rest = blocks(split_sheet(path)[0])
    head = next(filter(None, (block.lstrip(b"\0") for block in rest)), b"")
    _refuse_by_name(head)
    if head.count(b"\n") > 2 * len(re.findall(b"\0+", head)):  # UTF-16 has more
        return chain([head.removeprefix(BOM_UTF8)], rest)
    return map(str.encode, texts(path, chain([head], rest)))


def texts(path: PathLike, begun: Iterator[bytes] | None = None) -> Iterator[str]:
    """`decode` of a file, in pieces that may end anywhere. What is not plain text is one piece."""
    file, sheet = split_sheet(path)
    rest = begun or blocks(file)
    held = next(rest, b"")
    _refuse_by_name(held)
    if sheet or held.startswith((_ZIP, *_UTF_16, *_BINARY)):
        yield decode(b"".join(whole(chain([held], rest), stored_size(file))), sheet)
        return
    for block in rest:
        finished = held.rstrip(_UNFINISHED)
        yield as_text(finished)
        held = held[len(finished) :] + block
    yield as_text(held)


def read_text(path: PathLike) -> str:
    rest = texts(path)
    return joined(next(rest), rest, path)


def joined(head: str, rest: Iterator[str], path: PathLike) -> str:
    """The whole of a file's `texts`, of which the first has been looked at."""
    return "".join(whole(chain([head], rest), stored_size(path)))
