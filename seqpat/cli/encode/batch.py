"""Run an encoder over files and folders, going on past the pictures that fail."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

import click

from seqpat.cli.encode import FAILED
from seqpat.cli.job import Job
from seqpat.compute import log, run_tasks
from seqpat.core import Sequence, SequenceSet
from seqpat.encoders.pictures import Picture, name_files, pictures_in, read_picture
from seqpat.encoders.results import Finding
from seqpat.errors import DataError, LimitError, OptionError
from seqpat.formats import PICTURES
from seqpat.io.files import PathLike, naming
from seqpat.io.writer import format_of

Result = TypeVar("Result")

MOST_SHOWN = 24


def report(problem: object) -> None:
    """Say that something is left out, and let the command end with status 1."""
    if isinstance(problem, OSError):
        problem = f"{problem.filename}: {problem.strerror}"
    log.error("%s", problem)
    click.get_current_context().meta[FAILED] = True


def list_files(job: Job, images: Iterable[str], show: str | None = None) -> dict[str, PathLike]:
    """The files by their records' names, none of which an output may replace."""
    paths: list[PathLike] = []
    for image in images:
        paths += (found := pictures_in(image) if Path(image).is_dir() else [image])
        if not found:
            report(f"{image}: the folder holds no pictures")
    if show:  # it is no -o, so it has a job of its own to check it
        if any(Path(show).resolve() == Path(path).resolve() for _, path in job.targets if path):
            raise OptionError(f"{show} is named by both -o and --show; choose another for one")
        drawing = Job(job.threads, job.seed, {}, {})
        drawing.add_output(show, PICTURES)
        drawing.protect(*map(str, paths))
    job.protect(*map(str, paths))
    return name_files(paths)


def write_sheet(show: str, panels: list[tuple[Picture, Finding]], total: int) -> None:
    """Write the picture of `--show`."""
    from seqpat.plot.encode import sheet
    from seqpat.plot.style import save

    if total > MOST_SHOWN:
        log.info("%s shows the first %d of the %s pictures", show, len(panels), f"{total:,}")
    save(sheet(panels), show, format=format_of(show, PICTURES))


@dataclass(frozen=True)
class _Outcome(Generic[Result]):
    picture: Picture | None
    """Only if it is to be shown."""
    result: Result | None = None
    error: Exception | None = None
    reason: str = ""


def _attempt(
    encoder: Callable[[Picture], Result], task: tuple[str, PathLike, bool]
) -> _Outcome[Result]:
    name, path, shown = task
    kept, reason = None, ""
    try:
        picture = read_picture(path, name=name)
        kept = Picture(name, picture.pixels) if shown else None
        with naming(path):
            try:
                return _Outcome(kept, encoder(picture))
            except (DataError, LimitError) as error:
                reason = str(error).partition(";")[0]
                raise
    except (DataError, LimitError, OSError) as error:
        error.__context__ = None  # its frames would hold on to the picture
        return _Outcome(kept, None, error.with_traceback(None), reason)


def encode_each(
    job: Job,
    images: Iterable[str],
    encoder: Callable[[Picture], Result],
    *,
    show: str | None,
    finding: Callable[[Result], Finding],
) -> list[Result]:
    """The result for each picture, in order, except those on which `encoder` raises a `DataError`.

    With no result at all the command ends here, and `show` is the only file written.
    """
    files = list_files(job, images, show)
    tasks = [(*file, bool(show) and k < MOST_SHOWN) for k, file in enumerate(files.items())]
    results, panels = [], []
    for outcome in run_tasks(_attempt, encoder, tasks, threads=job.threads, label="encoding"):
        if outcome.result is None:
            report(outcome.error)
        else:
            results.append(outcome.result)
        if outcome.picture:
            found = Finding(outcome.reason) if outcome.result is None else finding(outcome.result)
            panels.append((outcome.picture, found))
    if show and panels:
        write_sheet(show, panels, len(files))
    if not results:
        raise click.exceptions.Exit(1)
    if len(results) < len(files):
        log.warning("encoded %s of %s pictures", f"{len(results):,}", f"{len(files):,}")
    return results


def write_records(job: Job, records: Iterable[Sequence]) -> None:
    """Write to every FASTA output."""
    if job.wants("fasta"):
        job.write(SequenceSet.of(records))
