from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from seqpat.cli.options import as_job, figure_options
from seqpat.formats import PICTURES

if TYPE_CHECKING:
    from seqpat.cli.job import Job


@click.command("tree")
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option(
    "--correction",
    type=click.Choice(["kimura", "jukes-cantor", "poisson", "none"], False),
    help="For hidden substitutions.  [default: kimura where it applies, or jukes-cantor]",
)
@click.option(
    "--bootstrap",
    type=click.IntRange(0),
    default=0,
    metavar="N",
    help="Label the branches with their support in N replicates.",
)
@click.option(
    "--outgroup",
    multiple=True,
    metavar="NAME",
    help="Root beside this leaf; may be repeated.  [default: at the midpoint]",
)
@click.option("--unrooted", is_flag=True, help="Write three branches at the top, and no root.")
@click.option(
    "--align/--no-align",
    default=None,
    help="Align the records or genomes first.  [default: where that is needed and apt]",
)
@figure_options
@as_job("newick", *PICTURES)
def command(job: Job, files: tuple[str, ...], **options: Any) -> None:
    """Build a neighbour-joining tree.

    FILE is an alignment, unaligned records, or distances as TSV or PHYLIP. Of several files, each
    is one genome.

    \b
    Examples:
      seqpat tree data/globins.fa --bootstrap 100 -o globins.newick -o globins.png
      seqpat tree strains/*.fa --outgroup ancestor
    """
    from seqpat.genomes.compare import folder_names
    from seqpat.io.distances import load
    from seqpat.multialign import tree

    job.protect(*files)
    if files[1:]:
        first, *rest = sets = job.read_each(*files)
        names = folder_names(files, sets)
        found = tree(first, *rest, names=names, seed=job.seed, threads=job.threads, **options)
    else:
        found = tree(load(files[0], **job.reading), seed=job.seed, threads=job.threads, **options)
    job.write(found)
    job.draw(found)
