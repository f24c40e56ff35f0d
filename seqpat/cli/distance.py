from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from seqpat.cli.options import as_job, figure_options, metric_options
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
    """Say how far apart the records are.

    Each record of A is compared with each of B, or without B with the others.

    \b
    Examples:
      seqpat distance data/globins.fa -o globins.png -o globins.phylip
      seqpat distance data/globins.fa --metric edit --nearest 2
    """
    from seqpat import distance
    from seqpat.errors import OptionError

    if (nearest or cutoff is not None) and job.wants("phylip", *PICTURES):
        raise OptionError("`nearest` and `cutoff` give a list, not a matrix", "write it as .tsv")
    if b is not None and job.wants("phylip"):
        raise OptionError("PHYLIP holds one set against itself", "leave out B, or write .tsv")
    job.protect(options["matrix"])
    found = {path: job.read_records(path) for path in dict.fromkeys([a, b or a])}
    inputs = found[a], None if b is None else found[b]
    if nearest:
        job.write(
            distance.nearest(*inputs, k=nearest, cutoff=cutoff, threads=job.threads, **options)
        )
    elif cutoff is not None:
        job.write(distance.close_pairs(*inputs, cutoff=cutoff, threads=job.threads, **options))
    else:
        matrix = distance.distances(*inputs, threads=job.threads, **options)
        job.write(matrix)
        job.draw(matrix)
