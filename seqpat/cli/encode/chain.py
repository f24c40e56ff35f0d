from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

import click

from seqpat.cli.encode.options import images_argument, object_options, show_option
from seqpat.cli.options import as_job

if TYPE_CHECKING:
    from seqpat.cli.job import Job


@click.command("chain")
@images_argument
@click.option(
    "--directions",
    type=click.Choice([4, 8]),
    default=8,
    show_default=True,
    help="That a step may take.",
)
@click.option("--steps", type=int, help="Resample each outline to this many.  [default: 512]")
@click.option("--raw", is_flag=True, help="Take a step for each pixel, which loses nothing.")
@click.option(
    "--code",
    type=click.Choice(["directions", "differences", "shape-number"]),
    default="directions",
    show_default=True,
    help="The steps, the turns between them, or the turns from their least rotation.",
)
@click.option("--all", is_flag=True, help="Trace every object and hole, not the largest object.")
@object_options
@show_option
@as_job("fasta", reads=False)
def command(job: Job, images: tuple[str, ...], show: str | None, **options: Any) -> None:
    """Outlines as Freeman chain codes.

    \b
    Example:
      seqpat encode chain data/shapes | seqpat cluster - --clusters 4
    """
    from seqpat.cli.encode.batch import encode_each, write_records
    from seqpat.encoders.chains import trace_chains

    trace = partial(trace_chains, **options)
    found = encode_each(job, images, trace, show=show, finding=lambda chains: chains.finding)
    write_records(job, (record for chains in found for record in chains.records))
