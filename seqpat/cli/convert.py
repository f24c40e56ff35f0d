from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

import click

from seqpat.cli.options import as_job

if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from seqpat.cli.job import Job
    from seqpat.core import SequenceSet

_FRAMES = ["1", "2", "3", "-1", "-2", "-3"]
_NEEDS = {
    "frames": ("translate",),
    "starts": ("orfs",),
    "strand": ("orfs",),
    "bases": ("orfs",),
    "genetic_code": ("translate", "orfs"),
}


def _given(options: dict[str, Any]) -> dict[str, Any]:
    return {k: v for k, v in options.items() if v is not None and v is not False and v != ()}


def _changes(options: dict[str, Any]) -> list[Callable[[SequenceSet], SequenceSet]]:
    """What is to be done to the DNA. Its options are taken out."""
    from seqpat import mining
    from seqpat.errors import OptionError

    keys = *_NEEDS, "reverse_complement", "translate", "orfs"
    own = _given({key: options.pop(key) for key in keys})
    for key, needed in _NEEDS.items():
        if key in own and not own.keys() & needed:
            raise OptionError(f"`{key}` goes with {' or '.join(f'`{word}`' for word in needed)}")
    changes: list[Any] = [mining.reverse_complement] if own.pop("reverse_complement", 0) else []
    translating = own.pop("translate", False)
    if own.pop("orfs", False):
        if "frames" in own or (translating and "bases" in own):
            raise OptionError("`orfs` tries every frame, and gives proteins unless with `bases`")
        own |= _given({"min_length": options.pop("min_length")})
        changes.append(partial(mining.orfs, **own))
    elif translating:
        frames = own.pop("frames", ["1"])
        frames = list(map(int, _FRAMES if "all" in frames else frames))
        changes.append(partial(mining.translate, frames=frames, **own))
    return changes


def _batches(job: Job, files: tuple[str, ...]) -> Iterator[SequenceSet]:
    from seqpat.io import read_batches

    job.protect(*files)
    for file in files:
        yield from read_batches(file, alphabet=job.reading["alphabet"])


def _read_whole(job: Job, files: tuple[str, ...]) -> list[SequenceSet]:
    from seqpat.compute import log
    from seqpat.io.labels import some
    from seqpat.io.reader import repeated_names

    sets = job.read(*files)
    if len(sets) > 1 and (
        shared := repeated_names([n for s in sets for n in dict.fromkeys(s.names)])
    ):
        log.warning("names that several files share (%s): %s", f"{len(shared):,}", some(shared))
    return sets


@click.command("convert")
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option("--name", multiple=True, help="Keep this record; may be repeated, and hold * or ?.")
@click.option("--names", metavar="FILE", help="Keep the records that this file lists, one a line.")
@click.option("--header", metavar="REGEX", help="Keep the records whose header holds this.")
@click.option("--min-length", type=int, help="Drop shorter records.  [default: 30 codons for ORFs]")
@click.option("--max-length", type=int, help="Drop longer records.")
@click.option(
    "--max-unknown", type=float, metavar="SHARE", help="Drop records with more N, X or the like."
)
@click.option("--unique", is_flag=True, help="Drop every copy of a sequence but the first.")
@click.option("--sample", type=int, metavar="N", help="Keep N of the rest, drawn by --seed.")
@click.option("--no-gaps", is_flag=True, help="Remove the gaps of an alignment.")
@click.option("--dropped", metavar="TSV", help="List the dropped records here, with the reasons.")
@click.option("--reverse-complement", is_flag=True, help="Write the other strand of DNA.")
@click.option("--translate", is_flag=True, help="Write DNA as protein.")
@click.option(
    *("--frame", "frames"),
    multiple=True,
    type=click.Choice([*_FRAMES, "all"]),
    help="The frame to translate; may be repeated.  [default: 1]",
)
@click.option("--orfs", is_flag=True, help="Write the protein of each open reading frame.")
@click.option(
    "--starts",
    type=click.Choice(["atg", "table", "any"], case_sensitive=False),
    help="ORFs begin at ATG, at any start of the genetic code, or anywhere.  [default: atg]",
)
@click.option(
    "--strand",
    type=click.Choice(["forward", "reverse", "both"]),
    help="Where to look for ORFs.  [default: both]",
)
@click.option("--bases", is_flag=True, help="Write the DNA of the ORFs.")
@click.option("--genetic-code", type=int, metavar="N", help="NCBI's table.  [default: 1]")
@as_job("fasta")
def command(
    job: Job,
    files: tuple[str, ...],
    name: tuple[str, ...],
    names: str | None,
    dropped: str | None,
    no_gaps: bool,
    **options: Any,
) -> None:
    """Select, clean or translate records, and write them as FASTA.

    Names and headers pick from the input. Lengths and the like pick from what is to be written.

    \b
    Examples:
      seqpat convert data/beta_globin.embl:U01317:62137-63742 -o hbb.fa
      seqpat convert data/swissprot.fa --min-length 100 --unique --sample 20 -o some.fa
      seqpat convert data/lambda.fa --orfs --min-length 100 -o orfs.fa
    """
    from pathlib import Path

    from seqpat.core import SequenceSet
    from seqpat.mining import select

    def picked(sets: list[SequenceSet], **ways: Any) -> list[SequenceSet]:
        kept, lost = select(SequenceSet.concatenate(sets), seed=job.seed, **ways)
        job.write(lost)
        return [kept]

    def changed(sequences: SequenceSet) -> SequenceSet:
        for change in changes:
            sequences = change(sequences)
        return sequences

    if dropped:
        job.add_output(dropped, ["tsv"])
    job.protect(names)
    changes = _changes(options)
    wanted: list[str | Path] = [*name, Path(names)] if names else [*name]
    before = _given({"names": wanted or None, "header": options.pop("header")})
    after, plain = _given(options), not _given(job.reading | {"alphabet": None})
    if changes and plain and not (before or after or dropped):
        for batch in _batches(job, files):
            job.write(changed(batch.without_gaps() if no_gaps else batch))
        return
    sets = [each.without_gaps() if no_gaps else each for each in _read_whole(job, files)]
    if changes and before:
        sets, before = picked(sets, **before), {}
    sets = list(map(changed, sets))
    for sequences in picked(sets, **before, **after) if before or after or dropped else sets:
        job.write(sequences)
