from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from seqpat.cli.options import as_job, figure_options
from seqpat.formats import PICTURES

if TYPE_CHECKING:
    from seqpat.cli.job import Job


@click.command("outliers")
@click.argument("file")
@click.option("--normal", metavar="FILE", help="Examples of the norm.  [default: the rest of FILE]")
@click.option(
    "--fdr",
    type=float,
    default=0.05,
    show_default=True,
    help="The false discovery rate to flag at.",
)
@click.option(
    "-k", "--k", type=int, help="How many neighbours to measure the distance to.  [default: chosen]"
)
@click.option("--word", type=int, help="The k-mer length for that distance.  [default: chosen]")
@click.option("--order", type=int, help="The order of the Markov chain.  [default: chosen]")
@figure_options
@as_job("tsv", *PICTURES, spreads=True)
def command(job: Job, file: str, normal: str | None, **options: Any) -> None:
    """Say which records differ from the rest.

    FILE may also be a table of numbers.

    \b
    Example:
      seqpat outliers data/swissprot.fa -o odd.tsv -o odd.png
    """
    from seqpat.compute import log
    from seqpat.core.previews import counted
    from seqpat.io.labels import some
    from seqpat.mining import outliers

    records = job.read_records(file)
    known = None if normal is None else job.read_records(normal)
    found = outliers(records, normal=known, seed=job.seed, threads=job.threads, **options)
    sizes = counted(int(found["outlier"].sum()), "outlier"), counted(len(found), "record")
    log.info("%s among %s, at a false discovery rate of %g", *sizes, options["fdr"])
    ranked = found[(-found["score"]).argsort(kind="stable")]
    if flagged := ranked[ranked["outlier"]]["name"].tolist():
        log.info("the strangest: %s", some(flagged))
    job.write(found)
    job.draw(found)
