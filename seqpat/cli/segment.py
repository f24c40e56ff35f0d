from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from seqpat.cli.options import as_job, figure_options, significance_option
from seqpat.formats import PICTURES

if TYPE_CHECKING:
    from seqpat.cli.job import Job


@click.command("segment")
@click.argument("file")
@click.option("--segments", type=int, metavar="N", help="Make this many.  [default: chosen]")
@significance_option("cut")
@click.option("--min-length", type=int, default=1, help="Make no segment shorter.")
@click.option("--word", type=int, default=1, help="Compare words of this length, not symbols.")
@figure_options
@as_job("tsv", "bed", "gff3", *PICTURES)
def command(job: Job, file: str, **options: Any) -> None:
    """Cut a sequence where its composition changes.

    \b
    Example:
      seqpat segment data/lambda.fa -o lambda.tsv -o lambda.png
    """
    from seqpat.compute import log
    from seqpat.core.previews import counted
    from seqpat.mining import segment

    found = segment(*job.read(file), seed=job.seed, threads=job.threads, **options)
    log.info("%s", counted(len(found), "segment"))
    job.write(found)
    job.draw(found)
