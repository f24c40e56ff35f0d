from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from seqpat.cli.options import DefaultGroup, as_job, figure_options
from seqpat.formats import PICTURES

if TYPE_CHECKING:
    from seqpat.cli.job import Job

_REGIONS, _PAIRS = ("tsv", "bed", "gff3"), ("tsv", "paf", "bedpe")

_files = click.argument("files", nargs=-1, required=True, metavar="FILE...")
_matrix = click.option(
    "--matrix", metavar="M", help="A name or an NCBI-format file.  [default: BLOSUM62 for protein]"
)


@click.group("repeats", cls=DefaultGroup, subcommand_metavar="[COMMAND] FILE...")
def command() -> None:
    """Find tandem arrays, distant copies and phrases.

    Without a command, it prints the summary. A FILE may be a folder.

    \b
    Examples:
      seqpat repeats data/beta_globin.embl -o repeats.png
      seqpat repeats tandem data/paxillin.fa
      seqpat repeats phrases LICENSE --symbols words
      seqpat repeats examples --symbols code
    """


@command.command()
@_files
@figure_options
@as_job("text", *PICTURES, spreads=True)
def summary(job: Job, files: tuple[str, ...]) -> None:
    """Say how much repeats, what, and where.

    A picture shows the main repeats along the dot plot of the input against itself.

    \b
    Example:
      seqpat repeats data/beta_globin.embl -o repeats.png
    """
    from seqpat.repeats import summarize_repeats

    found = summarize_repeats(job.read_together(*files), seed=job.seed, threads=job.threads)
    if not job.wants("text"):
        job.targets.append(("text", None))
    job.write(found)
    job.draw(found, seed=job.seed, threads=job.threads)


@command.command()
@_files
@click.option("--min-period", default=1, metavar="P", help="The shortest unit to list.")
@click.option(
    "--max-period", default=20_000, metavar="P", show_default=True, help="The longest unit to try."
)
@click.option("--min-copies", default=0.0, metavar="N", help="The fewest copies to list.")
@click.option("--min-identity", default=0.0, metavar="I", help="To the consensus: 0.9 or 90.")
@click.option("--min-score", type=float, metavar="BITS", help="[default: set by chance]")
@_matrix
@click.option(
    "--mask",
    type=click.Choice(["soft", "hard"]),
    help="In FASTA output: lower case, or N and X.  [default: soft]",
)
@as_job(*_REGIONS, "fasta", spreads=True)
def tandem(job: Job, files: tuple[str, ...], mask: str | None, **options: Any) -> None:
    """List arrays of adjacent, approximate copies.

    \b
    Examples:
      seqpat repeats tandem data/beta_globin.embl --max-period 6
      seqpat repeats tandem data/beta_globin.embl -o tandem.bed -o masked.fa
    """
    from seqpat.core import Regions
    from seqpat.errors import OptionError
    from seqpat.repeats import mask_repeats, tandem_repeats

    if mask and not job.wants("fasta"):
        raise OptionError("--mask is for FASTA output; add -o masked.fa or --format fasta")
    job.protect(options["matrix"])
    sequences = job.read_together(*files)
    found = tandem_repeats(sequences, **options, threads=job.threads)
    if mask == "hard":
        job.write(mask_repeats(sequences, found, hard=True))
        job.write(Regions(found.columns, found.aside))
    else:
        job.write(found)


@command.command()
@_files
@click.option("--min-length", type=int, metavar="L", help="Of each copy.  [default: set by chance]")
@click.option(
    "--min-identity",
    type=float,
    metavar="I",
    help="1 gives all maximal exact pairs.  [default: 0.7 for DNA, 0.2 for protein]",
)
@click.option("--max-gap", type=int, metavar="G", help="The most symbols between the two copies.")
@click.option(
    "--strand",
    type=click.Choice(["both", "forward", "reverse"]),
    default="both",
    help="forward for direct repeats, reverse for inverted ones.",
)
@_matrix
@click.option("--exact", is_flag=True, help="Never sample the dot matrix, however long it takes.")
@as_job(*_PAIRS, "text", spreads=True)
def pairs(job: Job, files: tuple[str, ...], **options: Any) -> None:
    """List dispersed and inverted repeats, pair by pair.

    In code and prose, they are the copied passages, and the text format shows how each differs.

    \b
    Examples:
      seqpat repeats pairs data/beta_globin.embl
      seqpat repeats pairs data/lambda.fa --min-length 14 --min-identity 1
      seqpat repeats pairs data/lambda.fa --strand reverse --max-gap 10
    """
    from seqpat.errors import OptionError
    from seqpat.repeats import pair_batches

    job.protect(options["matrix"])
    found = pair_batches(job.read_together(*files), **options, seed=job.seed, threads=job.threads)
    if job.wants("text") and "text" not in found.formats:
        raise OptionError("text is for the passages of code and prose", "use tsv")
    job.write(found)


@command.command()
@_files
@click.option("--min-length", default=2, metavar="L", show_default=True, help="In symbols.")
@click.option("--min-count", default=2, metavar="N", show_default=True, help="Occurrences.")
@click.option("--top", default=100, metavar="N", show_default=True, help="Phrases to list.")
@click.option("--all", "every", is_flag=True, help="List every maximal repeat.")
@as_job(*_REGIONS)
def phrases(job: Job, files: tuple[str, ...], top: int, every: bool, **options: Any) -> None:
    """List exact repeated phrases, the most telling first.

    TSV has a row for each phrase; BED and GFF3 have one for each occurrence.

    \b
    Example:
      seqpat repeats phrases LICENSE --symbols words
    """
    from seqpat.repeats import repeated_phrases

    most = None if every else top
    job.write(repeated_phrases(job.read_together(*files), **options, top=most, threads=job.threads))
