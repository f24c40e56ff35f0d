"""Write files whole or not at all."""

import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any, Self

from seqpat.core import Content, Result, Sequence, SequenceSet, Table
from seqpat.errors import OptionError
from seqpat.formats import SYNONYMS, extensions, with_workbook
from seqpat.io.fasta import format_fasta
from seqpat.io.files import COMPRESSED, PathLike
from seqpat.io.table_writers import format_table

drafts: set[Path] = set()
"""The unfinished files, for a program to remove if it must end without unwinding."""


def format_of(path: PathLike, allowed: Iterable[str]) -> str:
    """The format that a file's extension names."""
    name, forms = Path(Path(path).name.lower()), with_workbook(allowed)
    extension = (name.with_suffix("") if name.suffix in COMPRESSED else name).suffix[1:]
    form = SYNONYMS.get(extension, extension)
    if form not in forms:
        endings = ", ".join(extensions(forms))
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


class Outputs:
    """Files written side by side, which take their names only if all of them are complete."""

    def __init__(self, targets: Iterable[tuple[str, PathLike | None]] = ()) -> None:
        self.targets = list(targets)
        """A format and a path for each, with None for standard output."""
        self.stack = ExitStack()
        self._files: dict[tuple[str, PathLike | None], IO[bytes]] = {}
        self._begun: set[str] = set()
        self._workbook: Any = None

    def wants(self, *formats: str) -> bool:
        return any(form in with_workbook(formats) for form, _ in self.targets)

    def files(self, form: str) -> Iterator[IO[bytes]]:
        """The open file of each output in this format."""
        for target in (target for target in self.targets if target[0] == form):
            if target not in self._files:
                self._files[target] = (
                    sys.stdout.buffer
                    if (path := target[1]) is None
                    else self.stack.enter_context(open_output(path))
                )
            yield self._files[target]

    def write(self, result: Result) -> None:
        """Add a result, or a further batch of one, to every output in one of its formats."""
        if formats := [form for form in result.formats if self.wants(form)]:
            for form, content in result.contents(formats):
                self.put(form, content)

    def put(self, form: str, content: Content) -> None:
        """Add to every output in this format. Text is not asked for if there is none."""
        if form == "tsv" and self.wants("xlsx"):
            from seqpat.io.workbooks import Workbook

            self._workbook = self._workbook or Workbook()
            self._workbook.add(content)
        if files := list(self.files(form)):
            for piece in self._pieces(form, content):
                for file in files:
                    file.write(piece)
            self._begun.add(form)

    def _pieces(self, form: str, content: Any) -> Iterable[bytes]:
        if isinstance(content, bytes):
            return [content]
        if isinstance(content, Table):
            content = format_table(content, form, header=form not in self._begun)
        elif isinstance(content, Sequence | SequenceSet):
            records = SequenceSet.of([content]) if isinstance(content, Sequence) else content
            content = format_fasta(records)
        return (text.encode(errors="surrogateescape") for text in content)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: Any) -> None:
        if error[0] is not None:
            self.stack.__exit__(*error)
            return
        with self.stack:
            if self._workbook:
                self.put("xlsx", bytes(self._workbook))
            for file in self._files.values():  # a full disk must show before any file is named
                file.flush()
