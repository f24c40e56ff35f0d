from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from seqpat.cli.options import as_job, figure_options
from seqpat.formats import PICTURES

if TYPE_CHECKING:
    from seqpat.cli.job import Job


@click.command("events")
@click.argument("file", metavar="LOG")
@click.option(
    "--report",
    type=click.Choice(["templates", "lines"]),
    default="templates",
    show_default=True,
    help="A row for each kind of message, or for each line.",
)
@figure_options
@as_job("tsv", *PICTURES, reads=False)
def command(job: Job, file: str, **options: Any) -> None:
    """List the kinds of message in a raw log, and mark the rare ones.

    Other commands read a log as these events with --symbols events.

    \b
    Example:
      seqpat events data/shop.log -o events.tsv -o events.png
    """
    from seqpat.compute import log
    from seqpat.core.previews import counted
    from seqpat.mining import events

    job.protect(file)
    found = events(file, threads=job.threads, **options)
    sizes = counted(len(found.sequences.codes), "event"), counted(len(found), "kind")
    log.info("%s of %s, %s of them rare", *sizes, f"{found['rare'].sum():,}")
    if more := len(found.followers):
        log.info("lines that continue an earlier one, as a stack trace does: %s", f"{more:,}")
    job.write(found)
    job.draw(found)
