from __future__ import annotations

from typing import TYPE_CHECKING

import click

from seqpat.cli.options import as_job

if TYPE_CHECKING:
    from seqpat.cli.job import Job


@click.command("info")
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@as_job("tsv")
def command(job: Job, files: tuple[str, ...]) -> None:
    """Say what a file holds: a row for each record.

    \b
    Example:
      seqpat info data/globins.fa
    """
    from seqpat.compute import log
    from seqpat.core.sets import describe
    from seqpat.io.info import info

    sets = job.read_each(*files)
    for file, sequences in zip(files, sets, strict=True):
        log.info("%s: %s", file, describe(sequences))
    for sequences in sets:
        job.write(info(sequences, threads=job.threads))
