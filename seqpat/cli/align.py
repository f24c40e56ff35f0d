from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from seqpat.cli.options import as_job, figure_options, scoring_options
from seqpat.formats import PICTURES

if TYPE_CHECKING:
    from seqpat.cli.job import Job


@click.command("align")
@click.argument("a")
@click.argument("b", required=False)
@click.option(
    "--mode",
    type=click.Choice(["global", "local", "fit", "overlap"]),
    help="End to end, the best parts, all of A inside B, or free end gaps.  [default: global]",
)
@scoring_options
@click.option(
    "--strand",
    type=click.Choice(["forward", "reverse", "both"]),
    help="The strands of A to try.  [default: forward]",
)
@click.option(
    "--circular/--linear",
    default=None,
    help="Whether to rotate the records to suit each other.  [default: as their files say]",
)
@click.option(
    "--best",
    type=click.IntRange(1),
    default=1,
    metavar="N",
    help="The N best local alignments of each pair that share no aligned positions.",
)
@click.option("--paired", is_flag=True, help="Align the records one to one, not all against all.")
@figure_options
@as_job("text", "tsv", "paf", "sam", "fasta", "emboss", *PICTURES)
def command(job: Job, a: str, b: str | None, **options: Any) -> None:
    """Align two sequences, or every pair of records.

    Without B, the records of A are aligned with each other.

    \b
    Examples:
      seqpat align data/globins.fa:HBB_HUMAN data/globins.fa:MYG_PHYCA
      seqpat align data/globins.fa --mode local --format tsv
      seqpat align data/paxillin.fa data/paxillin.fa --best 7 -o repeats.png
    """
    from seqpat.alignment import align_batches
    from seqpat.compute import log
    from seqpat.errors import OptionError

    job.protect(options["matrix"])
    batches = align_batches(*job.read(*filter(None, (a, b))), threads=job.threads, **options)
    if b is None and batches.pairs > 1 and not job.wants("tsv", "paf", "sam", *PICTURES):
        notice = "these are %s pairs; for one alignment of all the records, use 'seqpat msa'"
        log.info(notice, f"{batches.pairs:,}")
    if not job.wants(*PICTURES):
        job.write(batches)
        return
    if batches.pairs > 1:
        raise OptionError("a picture shows one pair", "pick two records, as FILE:NAME")
    found = next(iter(batches))
    job.write(found)
    job.draw(found, threads=job.threads)
