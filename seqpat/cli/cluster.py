from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from seqpat.cli.options import as_job, figure_options, label_options, metric_options
from seqpat.formats import PICTURES

if TYPE_CHECKING:
    from seqpat.cli.job import Job


def _count(_: object, __: object, text: str | None) -> int | str | None:
    return int(text) if text and text.isdecimal() else text and text.lower()


@click.command("cluster")
@click.argument("file")
@click.option(
    "--identity", type=float, metavar="I", help="Cluster around representatives, at 0.97 say."
)
@click.option(
    "--coverage", type=float, help="The share of both records to be aligned.  [default: 0.8]"
)
@click.option("--fragments", is_flag=True, help="Ask coverage of the member alone.")
@click.option(
    "--clusters",
    metavar="K|auto",
    callback=_count,
    help="Make this many clusters.  [default: auto]",
)
@click.option(
    "--method",
    type=click.Choice(["kmedoids", "kmeans", "average", "complete", "single", "ward"], False),
    help="[default: kmedoids; kmeans for a table; average for a tree]",
)
@metric_options(strand="both for --identity and words of DNA")
@label_options
@figure_options
@as_job("tsv", "fasta", "clstr", "newick", *PICTURES, spreads=True)
def command(job: Job, file: str, method: str | None, **options: Any) -> None:
    """Group similar records, or the rows of a table.

    A FASTA output gets the representatives, .clstr CD-HIT's listing, and .newick the tree.

    \b
    Examples:
      seqpat cluster data/swissprot.fa --identity 0.7 -o kept.fa -o kept.clstr
      seqpat cluster data/globins.fa --clusters 3 -o globins.newick -o globins.png
    """
    from seqpat.compute import log
    from seqpat.core import Features
    from seqpat.core.previews import counted
    from seqpat.mining import Clustering, cluster

    job.protect(options["matrix"])
    records = job.read_records(file, options["label_column"])
    labels, by_identity = job.take_labels(records, options), options["identity"] is not None
    method = method or ("average" if job.wants("newick") else None)
    Clustering.check_formats(
        [form for form, _ in job.targets],
        table=isinstance(records, Features),
        identity=by_identity,
        tree=not by_identity and method not in ("kmedoids", "kmeans"),
    )
    found = cluster(
        records, method=method, labels=labels, seed=job.seed, threads=job.threads, **options
    )
    sizes = counted(len(found), "record"), counted(len(found.representatives), "cluster")
    weights = found.get("size", 1)
    mean = found.get("silhouette", 0) @ weights / weights.sum()
    width = f"; silhouette {mean:.2f}" if "silhouette" in found else ""
    log.info("%s in %s (%s)%s", *sizes, found.method, width)
    if agreement := found.agreement:
        scores = (f"{key.replace('_', ' ')} {value:.3f}" for key, value in agreement.items())
        log.info("agreement with the labels: %s", ", ".join(scores))
    job.write(found)
    job.draw(found)
