from __future__ import annotations

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from seqpat.cli.options import as_job, figure_options
from seqpat.formats import PICTURES

if TYPE_CHECKING:
    from seqpat.cli.job import Job

_FORMATS = "tsv", "bed", "gff3"
_FILE_NAME = re.compile(r".*(/.*|\.(fa|fasta|txt|tsv|csv|dat|meme|jaspar|pfm|gz))")


@click.command("find")
@click.argument("pattern")
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option("-f", "--from-file", is_flag=True, help="PATTERN is a file of patterns.")
@click.option("-m", "--mismatches", type=int, default=0, metavar="K", help="Allow K substitutions.")
@click.option(
    "-e", "--edits", type=int, default=0, metavar="K", help="Allow K, counting indels too."
)
@click.option("--regex", "syntax", flag_value="regex", help="PATTERN is a regular expression.")
@click.option("--literal", "syntax", flag_value="literal", help="Each symbol stands for itself.")
@click.option(
    "--strand",
    type=click.Choice(["forward", "reverse", "both"]),
    help="[default: both for DNA]",
)
@click.option("--circular/--linear", default=None, help="[default: as the file says]")
@click.option("--overlap/--no-overlap", default=True, help="Let hits overlap.  [default: yes]")
@click.option("--pvalue", type=float, help="The cut-off for weight matrices.  [default: 0.0001]")
@click.option(
    "--background",
    type=click.Choice(["uniform", "input"]),
    help="Letter frequencies for matrices.  [default: a MEME file's, or uniform]",
)
@figure_options
@as_job(*_FORMATS, *PICTURES)
def command(
    job: Job, pattern: str, files: tuple[str, ...], from_file: bool, **options: Any
) -> None:
    """List where a pattern occurs, exactly or nearly.

    In DNA and protein, PATTERN may mix IUPAC codes, PROSITE and regular expressions, or be a
    file of patterns or of JASPAR or MEME matrices. In other streams it is literal. A picture is
    the logo of the hits.

    \b
    Examples:
      seqpat find GAATTC data/lambda.fa
      seqpat find 'TTGACAN{15,19}TATAAT' data/lambda.fa --mismatches 2 -o sites.bed
      seqpat find 'C-x(2)-C-x(16,23)-H-x(2)-[CH]' data/paxillin.fa
    """
    from seqpat.compute import log
    from seqpat.core import DNA, PROTEIN, SequenceSet
    from seqpat.core.previews import counted
    from seqpat.patterns import find

    text = SequenceSet.concatenate(job.read(*files))
    biological = text.alphabet in (DNA, PROTEIN)
    is_file = os.path.exists(pattern) and not pattern.isalpha()  # noqa: PTH110 (never raises)
    patterns: str | Path = pattern
    if from_file or (biological and (is_file or _FILE_NAME.fullmatch(pattern))):
        job.protect(pattern)
        patterns = Path(pattern)
    elif is_file:
        log.warning("looking for the text %r; -f would read patterns from that file", pattern)
    hits = find(patterns, text, threads=job.threads, **options)
    job.write(hits)
    job.draw(hits)
    summary = counted(len(hits), "hit")
    if len(hits.patterns) > 1:
        found = len(set(hits["pattern_number"].tolist()))
        summary += f"; {found:,} of {len(hits.patterns):,} patterns occur"
    log.info("%s", summary)
