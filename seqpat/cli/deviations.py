from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from seqpat.cli.options import as_job, figure_options, significance_option, strand_option
from seqpat.formats import PICTURES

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
    """Find stretches that differ from a sequence's norm.

    A bedGraph output gets the score of every window.

    \b
    Example:
      seqpat deviations data/beta_globin.embl -o odd.tsv -o odd.bedgraph -o odd.png
    """
    from seqpat.compute import log
    from seqpat.core.previews import counted
    from seqpat.mining import deviations

    found = deviations(*job.read(file), seed=job.seed, threads=job.threads, **options)
    log.info("%s", counted(len(found), "deviant region"))
    job.write(found)
    job.draw(found)
