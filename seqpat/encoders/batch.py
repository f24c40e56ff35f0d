"""Run an encoder over files and folders, going on past the pictures that fail."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Generic, Self, TypeVar

from seqpat.compute import log, public_call, run_tasks
from seqpat.core import Content, Table
from seqpat.core.previews import counted
from seqpat.encoders.folders import Sources, files_of, name_files
from seqpat.encoders.pictures import Picture, read_picture
from seqpat.encoders.results import Encoded, Finding, Tabulated
from seqpat.errors import DataError, LimitError, OptionError
from seqpat.io.files import PathLike, naming

Made = TypeVar("Made", bound=Encoded, covariant=True)

FAILURES = (DataError, LimitError, OSError)
"""What is wrong with one picture alone, and so does not end a batch."""


@dataclass(frozen=True, eq=False)
class Attempt(Generic[Made]):
    """A picture's result, or why it has none."""

    result: Made | None = None
    error: DataError | LimitError | None = None
    picture: Picture | None = None
    """If it could be read, and was to be kept."""

    @classmethod
    def failed(
        cls, error: DataError | LimitError | OSError, picture: Picture | None = None
    ) -> Self:
        if isinstance(error, OSError):
            error = DataError(error.strerror or str(error), file=str(error.filename or ""))
        error.__context__ = None  # its frames would hold on to the picture
        return cls(None, error.with_traceback(None), picture)

    @property
    def finding(self) -> Finding:
        """What to draw on the picture."""
        if self.result is not None:
            return self.result.finding
        return Finding(self.error.problem if self.error else "")


def empty_folders(files: dict[str, list[PathLike]]) -> Iterator[Attempt[Any]]:
    """A failure for each source that has no files."""
    for folder in (source for source, paths in files.items() if not paths):
        yield Attempt.failed(DataError("the folder holds no pictures", file=folder))


def _attempt(encoder: Callable[[Picture], Made], task: tuple[str, PathLike, bool]) -> Attempt[Made]:
    name, path, keep = task
    kept = None
    try:
        picture = read_picture(path, name=name)
        kept = Picture(name, picture.pixels) if keep else None  # without its cached arrays
        with naming(path):
            return Attempt(encoder(picture), picture=kept)
    except FAILURES as error:
        return Attempt.failed(error, kept)


@public_call
def encode_each(
    images: Sources,
    encoder: Callable[[Picture], Made],
    *,
    keep: int = 0,
    threads: int | None = None,
) -> Iterator[Attempt[Made]]:
    """An attempt for each picture in these files and folders, in order, as they are done.

    Those for the first `keep` files hold their pictures too, for `seqpat.plot.sheet`.
    """
    found = files_of(images)
    yield from empty_folders(found)
    files = name_files(path for paths in found.values() for path in paths)
    tasks = [(name, path, k < keep) for k, (name, path) in enumerate(files.items())]
    yield from run_tasks(_attempt, encoder, tasks, threads=threads, label="encoding")


@dataclass(frozen=True, eq=False, repr=False)
class Batch(Tabulated, Generic[Made]):
    """The results of several pictures, to be written as one file."""

    results: tuple[Made, ...]

    @classmethod
    def of(cls, attempts: Iterable[Attempt[Made]]) -> Self:
        """Those that succeeded, with a warning for each of the others."""
        results = []
        for attempt in attempts:
            if attempt.result is None:
                log.warning("%s", attempt.error)
            else:
                results.append(attempt.result)
        if not results:
            raise DataError("no picture could be encoded")
        return cls(tuple(results))

    @property
    def formats(self) -> tuple[str, ...]:  # type: ignore[override]
        return self.results[0].formats

    def contents(self, formats: Collection[str]) -> Iterator[tuple[str, Content]]:
        if len(self.results) > 1 and (single := sorted(set(formats) - {"fasta", "tsv"})):
            raise OptionError(f"a .{single[0]} holds one result", "write each to its own file")
        return (part for result in self.results for part in result.contents(formats))

    @property
    def table(self) -> Table:
        return Table.concatenate(result.table for result in self.results)

    @property
    def caption(self) -> str:
        return f"Batch of {counted(len(self.results), 'result')}"
