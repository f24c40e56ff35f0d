"""Run an encoder over files and folders, naming each picture and going on past those that fail."""

import os
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Generic, Self, TypeAlias, TypeVar

from seqpat.compute import log, public_call, run_tasks
from seqpat.core import Content, Table
from seqpat.core.previews import counted
from seqpat.encoders.pictures import Picture, is_animation, read_frames
from seqpat.encoders.results import Encoded, Finding, Tabulated
from seqpat.errors import DataError, LimitError, OptionError
from seqpat.io.files import PathLike, naming, stem

Sources: TypeAlias = PathLike | Iterable[PathLike]  # files and folders, or one of either

_ENDINGS = {
    *(".png", ".jpg", ".jpeg", ".gif", ".bmp", ".pbm", ".pgm", ".ppm", ".pnm"),
    *(".tif", ".tiff", ".webp", ".heic"),  # the last cannot be read, and is not to be passed over
}

Made = TypeVar("Made", bound=Encoded, covariant=True)

FAILURES = (DataError, LimitError, OSError)  # of one picture alone, so that a batch goes on


def as_paths(sources: Sources) -> list[str]:
    if isinstance(sources, str | os.PathLike):
        return [os.fspath(sources)]
    return [os.fspath(source) for source in sources]


def _natural_order(path: PathLike) -> list[tuple[str, int]]:
    """An order in which frame2 comes before frame10."""
    return [(text, int(n or -1)) for text, n in re.findall(r"(\D*)(\d*)", os.fspath(path))]


def pictures_in(folder: PathLike) -> list[Path]:
    """The pictures in a folder and the folders below it, hidden ones aside."""
    found = (
        path
        for path in Path(folder).rglob("*")
        if path.suffix.lower() in _ENDINGS
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
        and not path.is_dir()
    )
    return sorted(found, key=_natural_order)


def name_files(paths: Iterable[PathLike]) -> dict[str, PathLike]:
    """Each file by its stem, or where stems repeat, by as much of its path as tells it apart."""
    files = {Path(os.path.abspath(path)): path for path in paths}  # noqa: PTH100 (keeps links)
    names = {place: stem(path) for place, path in files.items()}
    for keep_ending in (False, True):
        counts = Counter(names.values())
        if shared := [place for place, name in names.items() if counts[name] > 1]:
            root = os.path.commonpath([place.parent for place in files])
            for place in shared:
                longer = place if keep_ending else place.with_suffix("")
                names[place] = longer.relative_to(root).as_posix()
    return {names[place]: path for place, path in files.items()}


def files_of(sources: Sources) -> dict[str, list[PathLike]]:
    """For each folder its pictures, and for each file itself."""
    return {s: [*pictures_in(s)] if Path(s).is_dir() else [s] for s in as_paths(sources)}


def list_pictures(sources: Sources) -> dict[str, PathLike]:
    """The pictures among these files and folders, by the names that their records take."""
    return name_files(path for paths in files_of(sources).values() for path in paths)


def _as_meant(paths: list[str]) -> list[str]:
    """A shell expands `*.png` to 1, 10, 2, which nobody means. Two frames may go either way."""
    counted = sorted(paths, key=_natural_order)
    if len(paths) > 2 and paths == sorted(paths) != counted:
        log.info("taking the frames in the order of their numbers")
        return counted
    return paths


def list_series(sources: Sources) -> dict[str, list[PathLike]]:
    """Each series by name: an animation, the stills of one folder, or the stills named singly."""
    series: dict[PathLike, list[PathLike]] = {}
    loose: list[str] = []
    for source in as_paths(sources):
        if Path(source).is_dir():
            found: dict[PathLike, list[PathLike]] = {}
            for path in pictures_in(source):
                folder = f"{path.parent.resolve()}.frames"  # an ending, for the name to lose
                found.setdefault(path if is_animation(path) else folder, []).append(path)
            series |= found
        elif is_animation(source):
            series[source] = [source]
        else:
            loose.append(source)
    if loose := _as_meant(loose):
        series[loose[0]] = list(loose)
    return {name: series[path] for name, path in name_files(series).items()}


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


def _attempts(
    encoder: Callable[[Picture], Made], task: tuple[str, PathLike, int]
) -> list[Attempt[Made]]:
    """One for each frame of a file. So many of them keep their pictures."""
    name, path, keep = task
    made: list[Attempt[Made]] = []
    try:
        for k, frame in enumerate(read_frames(path)):
            picture = replace(frame, name=f"{name}@{k + 1}" if k else name)
            kept = Picture(picture.name, picture.pixels) if k < keep else None  # with no caches
            try:
                with naming(f"{path}, frame {k + 1}" if k else path):
                    made.append(Attempt(encoder(picture), picture=kept))
            except FAILURES as error:
                made.append(Attempt.failed(error, kept))
    except FAILURES as error:
        made.append(Attempt.failed(error))
    return made


@public_call
def encode_each(
    images: Sources,
    encoder: Callable[[Picture], Made],
    *,
    keep: int = 0,
    threads: int | None = None,
) -> Iterator[Attempt[Made]]:
    """An attempt for each picture in these files and folders, in order, as they are done.

    Each frame or page of a file is a picture. The attempts for the first `keep` hold their
    pictures too, for `seqpat.plot.sheet`.
    """
    found = files_of(images)
    yield from empty_folders(found)
    files = name_files(path for paths in found.values() for path in paths)
    tasks = [(name, path, keep - k) for k, (name, path) in enumerate(files.items())]
    each = run_tasks(_attempts, encoder, tasks, threads=threads, label="encoding", imports=True)
    for attempts in each:
        yield from attempts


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
