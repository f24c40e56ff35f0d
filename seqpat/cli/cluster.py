from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from seqpat.cli.learning import label_options, read_input
from seqpat.cli.mining import (
    take_labels,
)
from seqpat.cli.options import as_job, figure_options
from seqpat.formats import PICTURES

if TYPE_CHECKING:
    from seqpat.cli.job import Job

_WEAK = 0.25


@click.command("cluster")
@click.argument("file")
@click.option(
    "--identity", type=float, metavar="I", help="Cluster around representatives, at 0.97 say."
)
@click.option(
    "--coverage", type=float, help="The share of both records to be aligned.  [default: 0.8]"
)
@click.option("--fragments", is_flag=True, help="Ask coverage of the shorter record alone.")
@click.option("--clusters", metavar="K|auto", help="Make this many clusters.  [default: auto]")
@click.option(
    "--method",
    type=click.Choice(["kmedoids", "kmeans", "average", "complete", "single", "ward"], False),
    help="[default: kmedoids; kmeans for a table; average for a tree]",
)
@click.option(
    "--metric", metavar="NAME", help="As for seqpat distance.  [default: follows the alphabet]"
)
@click.option("--word", type=int, help="The k-mer length, for kmeans and the metrics of words.")
@click.option(
    "--strand",
    type=click.Choice(["forward", "both"]),
    help="[default: both for --identity and words of DNA]",
)
@click.option("--circular/--linear", default=None, help="[default: as the file says]")
@label_options
@figure_options
@as_job("tsv", "fasta", "clstr", "newick", *PICTURES)
def command(job: Job, file: str, clusters: str | None, method: str | None, **options: Any) -> None:
    """Group similar records, or the rows of a table of numbers.

    A FASTA output gets the representatives, .clstr CD-HIT's listing, and .newick the tree.

    \b
    Examples:
      seqpat cluster data/swissprot.fa --identity 0.7 -o kept.fa -o kept.clstr
      seqpat cluster data/globins.fa --clusters 3 -o globins.newick -o globins.png
    """
    from seqpat.compute import log
    from seqpat.core import SequenceSet
    from seqpat.core.previews import counted
    from seqpat.errors import OptionError
    from seqpat.mining.clustering.cluster import cluster
    from seqpat.mining.clustering.partitions import LINKAGES

    if job.wants("clstr") and options["identity"] is None:
        raise OptionError(".clstr lists identities, so it needs --identity")
    if job.wants("newick"):
        method = method or "average"
        if method not in LINKAGES or options["identity"] is not None:
            raise OptionError(f"a tree comes from --clusters with --method {', '.join(LINKAGES)}")
    records = read_input(job, file, options["label_column"])
    if job.wants("fasta") and not isinstance(records, SequenceSet):
        raise OptionError("the rows of a table are no sequences; write .tsv")
    labels = take_labels(job, records, options)
    count: Any = (
        int(clusters) if clusters and clusters.isdecimal() else clusters and clusters.lower()
    )
    found = cluster(
        records,
        clusters=count,
        method=method,
        labels=labels,
        seed=job.seed,
        threads=job.threads,
        **options,
    )
    sizes = counted(len(found), "record"), counted(len(found.representatives), "cluster")
    width = f"; silhouette {found['silhouette'].mean():.2f}" if "silhouette" in found else ""
    log.info("%s in %s (%s)%s", *sizes, found.method, width)
    if width and len(found.representatives) > 1 and found["silhouette"].mean() < _WEAK:
        log.warning("a silhouette under %s is weak: these may be no real groups", _WEAK)
    if found.agreement:
        scores = (f"{key.replace('_', ' ')} {value:.3f}" for key, value in found.agreement.items())
        log.info("agreement with the labels: %s", ", ".join(scores))
    job.write(found)
    job.draw(found)
