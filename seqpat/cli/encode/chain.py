from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import click

from seqpat import encoders
from seqpat.cli.encode.options import images_argument, object_options, show_option
from seqpat.cli.options import as_job

if TYPE_CHECKING:
    from seqpat.cli.job import Job
    from seqpat.encoders.chain import Code
    from seqpat.encoders.silhouettes import Foreground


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
def command(
    job: Job,
    images: tuple[str, ...],
    directions: int,
    steps: int | None,
    raw: bool,
    code: Code,
    all: bool,
    foreground: Foreground,
    min_area: int,
    show: str | None,
) -> None:
    """Outlines as Freeman chain codes.

    \b
    Example:
      seqpat encode chain data/shapes | seqpat cluster - --clusters 4
    """
    from seqpat.cli.encode.batch import encode

    trace = partial(
        encoders.trace_chains,
        directions=directions,
        steps=steps,
        raw=raw,
        code=code,
        foreground=foreground,
        all=all,
        min_area=min_area,
    )
    encode(job, images, trace, show)
