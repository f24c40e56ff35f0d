"""Write files whole or not at all."""

import io
import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any, Self

from seqpat.core import Content, MultipleAlignment, Result, Sequence, SequenceSet, Table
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


class _NamedFile(io.FileIO):
    """Its errors, such as that of a full disk, name the output and not its draft."""

    def __init__(self, draft: Path, mode: str, path: PathLike) -> None:
        self._path = os.fspath(path)
        with self._naming():
            super().__init__(draft, mode)

    @contextmanager
    def _naming(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            error.filename = self._path
            raise

    def write(self, data: Any) -> int:
        with self._naming():
            return super().write(data)

    def close(self) -> None:
        with self._naming():
            super().close()


@contextmanager
def _draft_of(path: Path) -> Iterator[Path]:
    """Where to write a file, which takes its name if the block succeeds."""
    if path.exists() and not path.is_file():  # a pipe or a device cannot be replaced
        yield path
        return
    target = path.resolve()
    draft = target.with_name(f".{target.name[:100]}.{os.urandom(4).hex()}.part")
    drafts.add(draft)
    try:
        _NamedFile(draft, "x", path).close()
        mode = stat.S_IMODE((target if target.exists() else draft).stat().st_mode)
        draft.chmod(mode | stat.S_IWUSR)
        yield draft
        draft.chmod(mode)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
        drafts.discard(draft)


class _Bgzip(io.RawIOBase):
    """Biopython's writer, fed a block at a time, as it copies all that is left for each block."""

    def __init__(self, file: IO[bytes]) -> None:
        from Bio.bgzf import BgzfWriter

        self._writer = BgzfWriter(fileobj=file)

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self._writer.write(block := bytes(data[: 1 << 16]))
        return len(block)

    def close(self) -> None:
        if not self.closed:
            super().close()
            self._writer.close()


@contextmanager
def _opened(draft: Path, path: PathLike) -> Iterator[IO[bytes]]:
    """Compressed if the extension says so."""
    with ExitStack() as stack:
        file: IO[bytes] = stack.enter_context(io.BufferedWriter(_NamedFile(draft, "w", path)))
        suffix = Path(path).suffix.lower()
        if os.fspath(path).lower().endswith((".bgz", ".vcf.gz")):  # or no program could index it
            file = stack.enter_context(io.BufferedWriter(_Bgzip(file)))
        elif suffix in COMPRESSED:
            from xopen import xopen

            form: Any = suffix[1:]
            file = stack.enter_context(xopen(file, "wb", format=form, threads=0))
        yield file


@contextmanager
def open_output(path: PathLike) -> Iterator[IO[bytes]]:
    """A file that takes its name only once it is complete."""
    with _draft_of(Path(path)) as draft, _opened(draft, path) as file:
        yield file


class Outputs:
    """Files written side by side, which take their names only if all of them are complete."""

    def __init__(self, targets: Iterable[tuple[str, PathLike | None]] = ()) -> None:
        self.targets = list(targets)
        """A format and a path for each, with None for standard output."""
        self.stack = ExitStack()
        self._open = ExitStack()
        self._files: dict[tuple[str, PathLike | None], IO[bytes]] = {}
        self._begun: set[str] = set()
        self._workbook: Any = None

    def wants(self, *formats: str) -> bool:
        return any(form in with_workbook(formats) for form, _ in self.targets)

    def files(self, form: str) -> Iterator[IO[bytes]]:
        """The open file of each output in this format."""
        for target in (target for target in self.targets if target[0] == form):
            if target not in self._files:
                if (path := target[1]) is None:
                    self._files[target] = sys.stdout.buffer
                else:
                    draft = self.stack.enter_context(_draft_of(Path(path)))
                    self._files[target] = self._open.enter_context(_opened(draft, path))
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
        if isinstance(content, MultipleAlignment):
            from seqpat.io.alignment_writers import format_alignment

            return format_alignment(content, form)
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
            with suppress(OSError):  # a full disk would only show again
                self._open.close()
            self.stack.__exit__(*error)
            return
        with self.stack, self._open:  # a full disk must show before any file is named
            if self._workbook:
                self.put("xlsx", bytes(self._workbook))
            if any(path is None for _, path in self._files):
                sys.stdout.buffer.flush()
