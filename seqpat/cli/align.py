from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from seqpat.cli.options import as_job, figure_options
from seqpat.cli.scoring import scoring_options
from seqpat.formats import PICTURES

if TYPE_CHECKING:
    from seqpat.alignment.settings import Mode
    from seqpat.cli.job import Job
    from seqpat.core import Strand

_FORMATS = ("text", "tsv", "paf", "sam", "fasta", "emboss")
_PAIRS_AT_ONCE = 20_000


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
    help="Rotate B to suit A.  [default: if its file says that it is circular]",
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
@as_job(*_FORMATS, *PICTURES)
def command(
    job: Job,
    a: str,
    b: str | None,
    mode: Mode | None,
    strand: Strand | None,
    circular: bool | None,
    best: int,
    paired: bool,
    **options: Any,
) -> None:
    """Align two sequences, or every pair of records.

    The result is always optimal. Without B, the records of A are aligned with each other.

    \b
    Examples:
      seqpat align data/globins.fa:HBB_HUMAN data/globins.fa:MYG_PHYCA
      seqpat align data/globins.fa --mode local --format tsv
      seqpat align data/paxillin.fa data/paxillin.fa --best 7 -o repeats.png
    """
    from seqpat.alignment import choose_scoring
    from seqpat.alignment.formats import format_alignments
    from seqpat.alignment.pairings import Pairing
    from seqpat.alignment.settings import choose_mode, choose_strands
    from seqpat.compute import tracked
    from seqpat.errors import OptionError

    job.protect(options["matrix"])
    first, *second = job.read(*filter(None, (a, b)))
    pairing = Pairing(
        first,
        next(iter(second), None),
        choose_scoring(first.alphabet, **options),
        choose_mode(mode or ("local" if best > 1 else None), options["preset"]),
        choose_strands(first.alphabet, strand, options["preset"]),
        *(circular, paired, best, job.threads),
    )
    if job.wants(*PICTURES) and pairing.count > 1:
        raise OptionError("a picture shows one pair; pick two records, as FILE:NAME")
    parts = pairing.parts(_PAIRS_AT_ONCE)
    for part in tracked(parts, len(parts), "aligning" if len(parts) > 1 else ""):
        found, ends = pairing.run(part), {"first": part is parts[0], "last": part is parts[-1]}
        for form in _FORMATS:
            job.put(form, format_alignments(found, form, **ends))
    job.draw(found, threads=job.threads)
