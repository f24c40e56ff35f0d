from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from seqpat.cli.mining import (
    significance_option,
    strand_option,
    take_figure,
)
from seqpat.cli.options import PICTURES, as_job, figure_options

if TYPE_CHECKING:
    from seqpat.cli.job import Job


@click.command("deviations")
@click.argument("file")
@click.option(
    "-w", "--window", type=int, help="Scan at this width alone.  [default: several, chosen]"
)
@click.option("--word", type=int, help="The k-mer length.  [default: chosen]")
@strand_option
@significance_option("region")
@figure_options
@as_job("tsv", "bed", "gff3", "bedgraph", *PICTURES)
def command(job: Job, file: str, **options: Any) -> None:
    """Find the stretches of a long sequence that differ from its norm.

    A bedGraph output gets the score of every window.

    \b
    Example:
      seqpat deviations data/beta_globin.embl -o odd.tsv -o odd.bedgraph -o odd.png
    """
    from seqpat.compute import log
    from seqpat.core.summary import counted
    from seqpat.mining import deviations

    figure = take_figure(options)
    found = deviations(*job.read(file), seed=job.seed, threads=job.threads, **options)
    log.info("%s", counted(len(found), "deviant region"))
    job.write_tables([found], "tsv", "bed", "gff3")
    job.write_tables([found.track], "bedgraph")
    if job.wants(*PICTURES):
        from seqpat.plot.stretches import deviations as draw

        job.write_figure(draw(found, **figure))
