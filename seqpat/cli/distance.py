from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from seqpat.cli.options import PICTURES, as_job, figure_options
from seqpat.cli.scoring import scoring_options

if TYPE_CHECKING:
    from seqpat.cli.job import Job


def _weights(_: object, __: object, pairs: tuple[str, ...]) -> dict[str, float] | None:
    try:
        return {key: float(value) for key, value in (p.rsplit("=", 1) for p in pairs)} or None
    except ValueError:
        raise click.BadParameter("give a name and a number, as in texture=2") from None


@click.command("distance")
@click.argument("a")
@click.argument("b", required=False)
@click.option(
    "--metric",
    type=click.Choice(
        ["edit", "hamming", "identity", "cost", "jaccard", "cosine", "mash", "outline"], False
    ),
    help="[default: follows the alphabet]",
)
@click.option("--nearest", type=click.IntRange(1), metavar="K", help="List the K nearest to each.")
@click.option("--cutoff", type=float, metavar="D", help="List the pairs at most D apart.")
@click.option(
    "--strand",
    type=click.Choice(["forward", "both"]),
    help="[default: both for words of DNA, or forward]",
)
@click.option("--circular/--linear", default=None, help="[default: as the file says]")
@click.option(
    "--normalize/--no-normalize",
    default=None,
    help="edit, hamming: a share of the length, or a count.  [default: a share for hamming]",
)
@click.option("--shifts", type=int, metavar="N", help="hamming: try N circular shifts each way.")
@click.option("--shift-step", type=int, help="hamming: positions in a shift.  [default: 1]")
@click.option("--min-overlap", type=int, help="hamming: positions needed.  [default: 1]")
@click.option(
    "--word", type=int, help="jaccard, cosine, mash: the k-mer length.  [default: chosen]"
)
@click.option("--sample", type=int, metavar="N", help="jaccard, cosine, mash: keep 1 word in N.")
@click.option(
    "--mode",
    type=click.Choice(["global", "local", "fit", "overlap"]),
    help="identity, cost: how to align, as are the next six.  [default: global]",
)
@scoring_options
@click.option(
    "--weight",
    multiple=True,
    metavar="GROUP=W",
    callback=_weights,
    help="Tables of features: what a column, or the columns GROUP.*, count for.  [default: 1]",
)
@figure_options
@as_job("tsv", "phylip", *PICTURES)
def command(
    job: Job, a: str, b: str | None, nearest: int | None, cutoff: float | None, **options: Any
) -> None:
    """Say how far each record of A is from each of B, or from the others.

    \b
    Examples:
      seqpat distance data/globins.fa -o globins.png -o globins.phylip
      seqpat distance data/globins.fa --metric edit --nearest 2
    """
    from seqpat.compute import log
    from seqpat.distance import choose_metric, matrix_of, nearest_of, pairs_of
    from seqpat.errors import OptionError
    from seqpat.io.distances import format_matrix, format_phylip
    from seqpat.io.features import read_records

    if (nearest or cutoff is not None) and job.wants("phylip", *PICTURES):
        raise OptionError("--nearest and --cutoff give a list, not a matrix; write it as .tsv")
    within = b is None
    if not within and job.wants("phylip"):
        raise OptionError("PHYLIP holds one set against itself; leave out B, or write .tsv")
    figure = {key: options.pop(key) for key in ("title", "size", "dpi")}
    job.protect(options["matrix"], a, b)
    found = {path: read_records(path, **job.reading) for path in dict.fromkeys([a, b or a])}
    metric = choose_metric(found[a], None if b is None else found[b], **options)
    log.info("%s", metric.label)
    if nearest:
        job.write_tables([nearest_of(metric, within, nearest, cutoff, job.threads)], "tsv")
    elif cutoff is not None:
        job.write_tables([pairs_of(metric, within, cutoff, job.threads)], "tsv")
    else:
        matrix, names = matrix_of(metric, within, job.threads), (metric.a.names, metric.b.names)
        job.write_text("phylip", format_phylip(matrix, names[0]))
        job.write_text("tsv", format_matrix(matrix, *names))
        if job.wants(*PICTURES):
            from seqpat.plot.heat import heatmap

            job.write_figure(heatmap(matrix, *names, label=metric.label, **figure))
