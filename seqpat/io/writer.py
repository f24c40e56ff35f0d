"""Write files whole or not at all."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from seqpat.core import Sequence, SequenceSet, Table
from seqpat.errors import OptionError
from seqpat.io.fasta import format_fasta
from seqpat.io.files import COMPRESSED, PathLike
from seqpat.io.tables import format_table, formats_of

_SYNONYMS = {
    **dict.fromkeys(("fa", "fna", "faa", "fas", "ffn"), "fasta"),
    "gff": "gff3",
    "tab": "tsv",
    "txt": "text",
    "htm": "html",
    "bg": "bedgraph",
    "phy": "phylip",
    "dist": "phylip",
    "nwk": "newick",
    "nw": "newick",
    "tree": "newick",
}

drafts: set[Path] = set()
"""The unfinished files, for a program to remove if it must end without unwinding."""


def format_of(path: PathLike, allowed: Iterable[str]) -> str:
    """The format that a file's extension names."""
    name, forms = Path(Path(path).name.lower()), list(allowed)
    extension = (name.with_suffix("") if name.suffix in COMPRESSED else name).suffix[1:]
    form = _SYNONYMS.get(extension, extension)
    if form not in forms:
        endings = ", ".join(".txt" if form == "text" else f".{form}" for form in forms)
        raise OptionError(f"{path}: the extension picks the format; use one of {endings}")
    return form


@contextmanager
def _draft_of(path: Path) -> Iterator[IO[bytes]]:
    target = path.resolve()
    if path.exists() and not path.is_file():  # a pipe or a device cannot be replaced
        with path.open("wb") as file:
            yield file
        return
    draft = target.with_name(f".{target.name[:100]}.{os.urandom(4).hex()}.part")
    drafts.add(draft)
    try:
        try:
            file = draft.open("xb")
        except OSError as error:
            raise OSError(error.errno, error.strerror, os.fspath(path)) from None
        with file:
            if target.exists():
                draft.chmod(stat.S_IMODE(target.stat().st_mode))
            yield file
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
        drafts.discard(draft)


@contextmanager
def open_output(path: PathLike) -> Iterator[IO[bytes]]:
    """A file that takes its name only once it is complete, compressed if its extension says so."""
    with ExitStack() as stack:
        file = stack.enter_context(_draft_of(Path(path)))
        if (suffix := Path(path).suffix.lower()) in COMPRESSED:
            from xopen import xopen

            form = suffix[1:].replace("bgz", "gz")
            file = stack.enter_context(xopen(file, "wb", format=form, threads=0))
        yield file


def write_text(file: IO[bytes], pieces: Iterable[str]) -> None:
    for piece in pieces:
        file.write(piece.encode(errors="surrogateescape"))


def write(value: Sequence | SequenceSet | Table, path: PathLike) -> None:
    """Write sequences as FASTA, or a table in the format that the extension names."""
    if isinstance(value, Table):
        pieces = format_table(value, format_of(path, formats_of(value)))
    else:
        format_of(path, ["fasta"])
        pieces = format_fasta(SequenceSet.of([value]) if isinstance(value, Sequence) else value)
    with open_output(path) as file:
        write_text(file, pieces)
