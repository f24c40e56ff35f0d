"""Write what an encoder makes of each picture, and name the pictures that fail."""

from collections.abc import Callable, Iterable
from pathlib import Path

import click

from seqpat import encoders, plot
from seqpat.cli.job import Job
from seqpat.compute import log
from seqpat.encoders import Attempt, Encoded, Finding, Picture
from seqpat.errors import DataError, OptionError
from seqpat.formats import PICTURES
from seqpat.io.files import PathLike
from seqpat.io.writer import format_of

FAILED = "seqpat.encode.failed"  # set in the context's `meta` when a picture is left out
MOST_SHOWN = 24  # pictures on the sheet of --show: six columns of four, each still two inches wide


def protect(job: Job, pictures: Iterable[PathLike], show: str | None) -> None:
    """Refuse an output that would replace one of these, or another output."""
    paths = list(map(str, pictures))
    if show:  # it is no -o, so it has a job of its own to check it
        if any(Path(show).resolve() == Path(path).resolve() for _, path in job.targets if path):
            raise OptionError(f"{show} is named by both -o and --show", "choose another for one")
        drawing = Job(job.threads, job.seed, {}, {})
        drawing.add_output(show, PICTURES)
        drawing.protect(*paths)
    job.protect(*paths)


def write_sheet(show: str, panels: list[tuple[Picture, Finding]], total: int) -> None:
    """Write the picture of --show."""
    if total > MOST_SHOWN:
        log.info("%s shows the first %d of the %s pictures", show, len(panels), f"{total:,}")
    plot.save(plot.sheet(panels), show, format=format_of(show, PICTURES))


def write_each(job: Job, attempts: Iterable[Attempt[Encoded]], show: str | None) -> None:
    """Write the results as they come. Any failure makes the exit status 1."""
    tried = written = 0
    panels: list[tuple[Picture, Finding]] = []
    for attempt in attempts:
        tried += 1
        if show and attempt.picture and len(panels) < MOST_SHOWN:
            panels.append((attempt.picture, attempt.finding))
        error = attempt.error
        if attempt.result is not None:
            try:
                job.write(attempt.result)
                written += 1
            except DataError as refusal:  # a series in which nothing moves has no record
                error = refusal
        if error:
            log.error("%s", error)
            click.get_current_context().meta[FAILED] = True
    if show and panels:
        write_sheet(show, panels, tried)
    if 0 < written < tried:
        log.warning("encoded %s of %s", f"{written:,}", f"{tried:,}")


def encode(
    job: Job, images: Iterable[str], encoder: Callable[[Picture], Encoded], show: str | None
) -> None:
    """Run an encoder over the pictures of a command."""
    files = encoders.list_pictures(images)
    protect(job, files.values(), show)
    keep = MOST_SHOWN if show else 0
    attempts = encoders.encode_each(images, encoder, keep=keep, threads=job.threads)
    write_each(job, attempts, show)
