from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from seqpat.cli.comparing import metric_options
from seqpat.cli.options import as_job, figure_options
from seqpat.formats import PICTURES

if TYPE_CHECKING:
    from seqpat.cli.job import Job


@click.command("distance")
@click.argument("a")
@click.argument("b", required=False)
@click.option("--nearest", type=click.IntRange(1), metavar="K", help="List the K nearest to each.")
@click.option("--cutoff", type=float, metavar="D", help="List the pairs at most D apart.")
@metric_options()
@figure_options
@as_job("tsv", "phylip", *PICTURES, spreads=True)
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
    job.protect(options["matrix"], a, b)
    found = {path: read_records(path, **job.reading) for path in dict.fromkeys([a, b or a])}
    metric = choose_metric(found[a], None if b is None else found[b], **options)
    log.info("%s", metric.label)
    if nearest:
        job.write(nearest_of(metric, within, nearest, cutoff, job.threads))
    elif cutoff is not None:
        job.write(pairs_of(metric, within, cutoff, job.threads))
    else:
        matrix, names = matrix_of(metric, within, job.threads), (metric.a.names, metric.b.names)
        job.put("phylip", format_phylip(matrix, names[0]))
        job.put("tsv", format_matrix(matrix, *names))
        if job.wants(*PICTURES):
            from seqpat.plot import heatmap, save

            axes = heatmap(matrix, *names, label=metric.label, **job.figure)
            for form in PICTURES:
                for file in job.files(form):
                    save(axes, file, format=form)
