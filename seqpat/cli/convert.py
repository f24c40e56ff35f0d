from __future__ import annotations

from typing import TYPE_CHECKING

import click

from seqpat.cli.options import as_job

if TYPE_CHECKING:
    from seqpat.cli.job import Job


@click.command("convert")
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@as_job("fasta")
def command(job: Job, files: tuple[str, ...]) -> None:
    """Write anything that seqpat reads as FASTA.

    \b
    Example:
      seqpat convert data/beta_globin.embl:U01317:62137-63742 -o hbb.fa
    """
    from seqpat.io.fasta import format_fasta

    for sequences in job.read(*files):
        job.write_text("fasta", format_fasta(sequences))
