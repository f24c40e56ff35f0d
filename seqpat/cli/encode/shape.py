from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import click

from seqpat import encoders
from seqpat.cli.encode.options import images_argument, object_options, show_option
from seqpat.cli.options import as_job

if TYPE_CHECKING:
    from seqpat.cli.job import Job
    from seqpat.encoders.silhouettes import Foreground


@click.command("shape")
@images_argument
@click.option(
    "--invariant", is_flag=True, help="Keep the columns that ignore place, size, turn and mirror."
)
@click.option("--texture", is_flag=True, help="Add the texture inside the object.")
@click.option("--all", is_flag=True, help="Measure every object, not the largest.")
@object_options
@show_option
@as_job("tsv", reads=False)
def command(
    job: Job,
    images: tuple[str, ...],
    invariant: bool,
    texture: bool,
    all: bool,
    foreground: Foreground,
    min_area: int,
    show: str | None,
) -> None:
    """Objects as rows of size, moments and harmonics.

    \b
    Example:
      seqpat encode shape data/shapes --invariant | seqpat distance - --nearest 2
    """
    from seqpat.cli.encode.batch import encode

    measure = partial(
        encoders.measure_shape,
        invariant=invariant,
        texture=texture,
        foreground=foreground,
        all=all,
        min_area=min_area,
    )
    encode(job, images, measure, show)
