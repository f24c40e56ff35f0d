from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from seqpat.cli.options import as_job, figure_options, label_options
from seqpat.formats import PICTURES

if TYPE_CHECKING:
    from seqpat.cli.job import Job


@click.command("associate")
@click.argument("file")
@click.option(
    "--by",
    type=click.Choice(["together", "follows", "label"]),
    help="[default: label with labels, follows for one sequence, or together]",
)
@click.option("--word", type=int, help="The k-mer length.  [default: chosen]")
@click.option(
    "--within",
    type=int,
    metavar="N",
    help="follows: b starts in the N positions after a.  [default: 1]",
)
@click.option(
    "-w", "--window", type=int, metavar="N", help="together: in a stretch of N, not in a record."
)
@click.option(
    "--min-count", type=int, default=3, show_default=True, help="The least support, as a count."
)
@click.option(
    "--fdr", type=float, default=0.05, show_default=True, help="The false discovery rate."
)
@click.option("--top", type=int, default=1000, show_default=True, help="The most links to list.")
@label_options
@figure_options
@as_job("tsv", *PICTURES)
def command(job: Job, file: str, **options: Any) -> None:
    """Find words that go together, or with a label.

    \b
    Examples:
      seqpat associate data/lambda.fa -o links.tsv -o links.png
      seqpat associate data/swissprot.fa --label-field family --top 20
    """
    from seqpat.compute import log
    from seqpat.core.previews import counted
    from seqpat.mining import associate

    (records,) = job.read(file)
    labels = job.take_labels(records, options)
    found = associate(records, labels=labels, threads=job.threads, **options)
    links = counted(len(found), "link")
    log.info("%s (--by %s), at a false discovery rate of %g", links, found.by, options["fdr"])
    job.write(found)
    job.draw(found)
