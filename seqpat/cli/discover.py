from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from seqpat.cli.options import as_job, figure_options, significance_option, strand_option
from seqpat.formats import PICTURES

if TYPE_CHECKING:
    from seqpat.cli.job import Job


@click.command("discover")
@click.argument("file")
@click.option("--motifs", type=int, default=3, show_default=True, help="The most to report.")
@click.option("--width", type=int, help="The motif's width.  [default: chosen]")
@click.option("--min-width", type=int, help="[default: 5 for DNA, or 3]")
@click.option("--max-width", type=int, help="[default: 30]")
@strand_option
@significance_option("motif")
@click.option("--effort", type=float, default=1, help="Search this many times as long.")
@figure_options
@as_job("tsv", "meme", "bed", "gff3", *PICTURES)
def command(job: Job, file: str, **options: Any) -> None:
    """Discover motifs that a set of sequences shares.

    A .meme output holds their matrices, for seqpat find; BED and GFF3 their sites; and a picture
    their logos.

    \b
    Example:
      seqpat discover data/globins.fa -o motifs.meme -o sites.bed -o logos.png
    """
    from seqpat.compute import log
    from seqpat.core.previews import counted
    from seqpat.io.findings import check_meme_alphabet
    from seqpat.mining import discover

    (records,) = job.read(file)
    if job.wants("meme"):  # refuse before the search, not after it
        check_meme_alphabet(records.alphabet)
    found = discover(records, seed=job.seed, threads=job.threads, **options)
    log.info("%s", counted(len(found), "significant motif"))
    job.write(found)
    job.draw(found)
