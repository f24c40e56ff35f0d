from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from seqpat.cli.options import as_job

if TYPE_CHECKING:
    from seqpat.cli.job import Job


@click.command("convert")
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option("--name", multiple=True, help="Keep this record; may be repeated, and hold * or ?.")
@click.option("--names", metavar="FILE", help="Keep the records that this file lists, one a line.")
@click.option("--header", metavar="REGEX", help="Keep the records whose header holds this.")
@click.option("--min-length", type=int, help="Drop shorter records.")
@click.option("--max-length", type=int, help="Drop longer records.")
@click.option(
    "--max-unknown", type=float, metavar="SHARE", help="Drop records with more N, X or the like."
)
@click.option("--unique", is_flag=True, help="Drop every copy of a sequence but the first.")
@click.option("--sample", type=int, metavar="N", help="Keep N of the rest, drawn by --seed.")
@click.option("--no-gaps", is_flag=True, help="Remove the gaps of an alignment.")
@click.option("--dropped", metavar="TSV", help="List the dropped records here, with the reasons.")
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
    """Select and clean records, and write them as FASTA.

    \b
    Examples:
      seqpat convert data/beta_globin.embl:U01317:62137-63742 -o hbb.fa
      seqpat convert data/swissprot.fa --min-length 100 --unique --sample 20 -o some.fa
    """
    from pathlib import Path

    from seqpat.compute import log
    from seqpat.core import SequenceSet
    from seqpat.io.labels import some
    from seqpat.io.reader import repeated_names
    from seqpat.mining import select

    if dropped:
        job.add_output(dropped, ["tsv"])
    job.protect(names)
    sets = [each.without_gaps() if no_gaps else each for each in job.read(*files)]
    if len(sets) > 1 and (
        shared := repeated_names([n for s in sets for n in dict.fromkeys(s.names)])
    ):
        log.warning("names that several files share (%s): %s", f"{len(shared):,}", some(shared))
    wanted: list[str | Path] = [*name, Path(names)] if names else [*name]
    if wanted or dropped or any(v is not None and v is not False for v in options.values()):
        kept, lost = select(
            SequenceSet.concatenate(sets), names=wanted or None, seed=job.seed, **options
        )
        job.write(lost)
        sets = [kept]
    for sequences in sets:
        job.write(sequences)
