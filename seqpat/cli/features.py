from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from seqpat.cli.options import as_job, figure_options, label_options, strand_option
from seqpat.formats import PICTURES

if TYPE_CHECKING:
    from seqpat.cli.job import Job


@click.command("features")
@click.argument("file")
@click.option(
    "--word", type=int, help="The k-mer length; 1 is the composition.  [default: 4 for DNA, or 1]"
)
@click.option("--counts", is_flag=True, help="Write counts, not shares of each record.")
@strand_option
@click.option("--pca", type=int, metavar="N", help="Reduce to N principal components.")
@label_options
@figure_options
@as_job("tsv", *PICTURES)
def command(job: Job, file: str, **options: Any) -> None:
    """Turn records into rows of word frequencies.

    --pca reduces them, or any table of numbers, to principal components.
    A picture shows the first three components.

    \b
    Example:
      seqpat features data/swissprot.fa --pca 3 --label-field family -o pca.tsv -o pca.png
    """
    from seqpat.compute import log
    from seqpat.mining import Components, features

    records = job.read_records(file, options["label_column"])
    labels = job.take_labels(records, options)
    found = features(records, labels=labels, seed=job.seed, threads=job.threads, **options)
    if isinstance(found, Components):
        log.info("the variance explained is %s", " + ".join(f"{v:.1%}" for v in found.explained))
    job.write(found)
    job.draw(found)
