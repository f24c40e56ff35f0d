from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from seqpat.cli.options import as_job, feature_options, label_options

if TYPE_CHECKING:
    from seqpat.cli.job import Job


@click.command("regress")
@click.argument("queries")
@click.option("--train", required=True, metavar="FILE", help="Sequences or a table of features.")
@label_options
@click.option(
    "--method", type=click.Choice(["linear", "knn"], False), help="[default: the more accurate]"
)
@feature_options
@as_job("tsv", spreads=True)
def command(job: Job, queries: str, train: str, **options: Any) -> None:
    """Predict a number for each record, from known ones.

    \b
    Example:
      seqpat regress data/classify/unknown.fa --train data/classify/known.fa --label-field gc
    """
    from seqpat.classifiers import regress

    inputs = job.read_queries_and_training(queries, (train,), options)
    job.write(regress(*inputs, seed=job.seed, threads=job.threads, **options))
