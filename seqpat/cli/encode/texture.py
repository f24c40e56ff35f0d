from __future__ import annotations

from typing import TYPE_CHECKING

import click

from seqpat import encoders
from seqpat.cli.encode.options import images_argument, show_option
from seqpat.cli.options import as_job

if TYPE_CHECKING:
    from seqpat.cli.job import Job


@click.command("texture")
@images_argument
@show_option
@as_job("tsv", reads=False)
def command(job: Job, images: tuple[str, ...], show: str | None) -> None:
    """Textures as coarseness, contrast and directionality.

    \b
    Example:
      seqpat encode texture data/shapes
    """
    from seqpat.cli.encode.batch import encode

    encode(job, images, encoders.measure_texture, show)
