from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from seqpat.cli.options import METHODS, as_job, classifier_options, label_options

if TYPE_CHECKING:
    from seqpat.cli.job import Job


@click.command("classify")
@click.argument("queries")
@click.option(
    "--train",
    multiple=True,
    required=True,
    metavar="FILE",
    help="Sequences or a table of features. Repeat it for one file a class.",
)
@label_options
@click.option("--method", type=click.Choice(METHODS, False), help="[default: follows the data]")
@classifier_options
@as_job("tsv", spreads=True)
def command(job: Job, queries: str, train: tuple[str, ...], **options: Any) -> None:
    """Label records, after learning from labelled ones.

    \b
    Examples:
      seqpat classify data/classify/unknown.fa --train data/classify/known.fa
      seqpat classify data/globins.fa:HBA_HORSE --train data/globins.fa --label-pattern '(.*?)_'
    """
    from seqpat.classifiers import classify

    inputs = job.read_queries_and_training(queries, train, options)
    job.write(classify(*inputs, seed=job.seed, threads=job.threads, **options))
