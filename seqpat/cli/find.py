from __future__ import annotations

import os
import re
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from seqpat.cli.options import as_job, expanded, figure_options
from seqpat.formats import PICTURES

if TYPE_CHECKING:
    from seqpat.cli.job import Job
    from seqpat.core import Array

_FORMATS = "tsv", "bed", "gff3", "fasta"
_OF_PRIMERS = "mismatches", "firm", "max_length", "circular"
_MOST_SIZES = 15
_FILE_NAME = re.compile(r".*(/(?!-?\d+\)).*|\.(fa|fasta|txt|tsv|csv|dat|meme|jaspar|pfm|gz))")


@click.command("find")
@click.argument("words", nargs=-1, required=True, metavar="PATTERN FILE...")
@click.option("-f", "--from-file", is_flag=True, help="PATTERN is a file of patterns.")
@click.option(
    "-m",
    "--mismatches",
    type=int,
    metavar="K",
    help="Allow K substitutions.  [default: 0; for primers 2]",
)
@click.option("-e", "--edits", type=int, metavar="K", help="Allow K, counting indels too.")
@click.option("--regex", "syntax", flag_value="regex", help="PATTERN is a regular expression.")
@click.option("--literal", "syntax", flag_value="literal", help="Each symbol stands for itself.")
@click.option(
    "--strand",
    type=click.Choice(["forward", "reverse", "both"]),
    help="[default: both for DNA]",
)
@click.option("--circular/--linear", default=None, help="[default: as the file says]")
@click.option("--overlap/--no-overlap", default=None, help="Let hits overlap.  [default: yes]")
@click.option("--pvalue", type=float, help="The cut-off for weight matrices.  [default: 0.0001]")
@click.option(
    "--background",
    type=click.Choice(["uniform", "input"]),
    help="Letter frequencies for matrices.  [default: a MEME file's, or uniform]",
)
@click.option(
    "--report",
    type=click.Choice(["sites", "fragments"]),
    help="Which table of a digest is written.  [default: sites]",
)
@click.option("--primers", nargs=2, metavar="F R", help="List their amplicons; give no PATTERN.")
@click.option(
    "--firm", type=int, metavar="N", help="A primer's last N bases must match.  [default: 3]"
)
@click.option("--max-length", type=int, metavar="N", help="Of an amplicon.  [default: 20000]")
@figure_options
@as_job(*_FORMATS, *PICTURES)
def command(
    job: Job, words: tuple[str, ...], primers: tuple[str, str] | None, **options: Any
) -> None:
    """List where a pattern occurs, exactly or nearly.

    In DNA and protein, PATTERN may mix IUPAC codes, PROSITE and regular expressions, or be a
    file of patterns or of JASPAR or MEME matrices, or name restriction enzymes. In other streams
    it is literal. A picture is the logo of the hits, or a map and a gel.

    \b
    Examples:
      seqpat find GAATTC data/lambda.fa
      seqpat find 'TTGACAN{15,19}TATAAT' data/lambda.fa --mismatches 2 -o sites.bed
      seqpat find 'C-x(2)-C-x(16,23)-H-x(2)-[CH]' data/paxillin.fa
      seqpat find EcoRI,HindIII data/lambda.fa --report fragments -o digest.tsv -o map.png
      seqpat find --primers GATGAGTTCGTGTCCGTACAACT GGTTATCGAAATCAGCCACAGCG data/lambda.fa
    """
    given = {key: value for key, value in options.items() if value is not None}
    if primers:
        _amplify(job, primers, expanded(words), **given)
    elif len(words) < 2:
        raise click.UsageError("give a PATTERN and then a FILE")
    else:
        _find(job, words[0], expanded(words[1:]), **given)


def _amplify(job: Job, primers: tuple[str, str], files: tuple[str, ...], **options: Any) -> None:
    from seqpat.compute import log
    from seqpat.core import SequenceSet
    from seqpat.core.options import refuse
    from seqpat.core.previews import counted
    from seqpat.patterns import amplicons

    own = {key: options.pop(key) for key in _OF_PRIMERS if key in options}
    refuse("does not go with `primers`", **{k: v or k == "overlap" for k, v in options.items()})
    text = SequenceSet.concatenate(job.read(*files))
    found = amplicons(*primers, text, threads=job.threads, **own)
    job.write(found)
    job.draw(found)
    summary = counted(len(found), "amplicon") + _sizes(found["length"])
    if len(text) > 1:
        summary += f", in {len(set(found['record'].tolist())):,} of {len(text):,} records"
    log.info("%s", summary)


def _sizes(lengths: Array) -> str:
    counts = Counter(sorted(lengths.tolist(), reverse=True))
    if len(counts) > _MOST_SIZES:
        return f" of {min(counts):,} to {max(counts):,} bp"
    sizes = [
        f"{size} ({n:,} times)" if 1 < n < len(lengths) else size for size, n in counts.items()
    ]
    return f" of {', '.join(map(str, sizes))} bp" if sizes else ""


def _find(
    job: Job,
    pattern: str,
    files: tuple[str, ...],
    *,
    from_file: bool = False,
    report: str | None = None,
    firm: int | None = None,
    max_length: int | None = None,
    **options: Any,
) -> None:
    from seqpat.compute import log
    from seqpat.core import DNA, PROTEIN, SequenceSet
    from seqpat.core.options import refuse
    from seqpat.core.previews import counted, shorten
    from seqpat.patterns import Digest, find

    refuse("goes with `primers`", firm=firm, max_length=max_length)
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
    found = {hits.patterns[number] for number in set(hits["pattern_number"].tolist())}
    if isinstance(hits, Digest):
        fragments = hits.fragments
        job.write(fragments if report == "fragments" else hits)
        summary = f"{counted(len(hits), 'cut')}; {counted(len(fragments), 'fragment')}"
        summary += _sizes(fragments["length"])
        if (idle := [name for name in hits.patterns if name not in found]) and found:
            summary += f"; no cut by {shorten(', '.join(idle), 200)}"
    elif job.wants("fasta"):
        raise click.UsageError("FASTA holds a digest's fragments, or amplicons; write a TSV")
    elif report == "fragments":
        raise click.UsageError("only enzymes, matched exactly on both strands, leave fragments")
    else:
        job.write(hits)
        summary = counted(len(hits), "hit")
        if len(hits.patterns) > 1:
            summary += f"; {len(found):,} of {len(hits.patterns):,} patterns occur"
    job.draw(hits)
    log.info("%s", summary)
