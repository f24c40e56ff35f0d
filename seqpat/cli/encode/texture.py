from __future__ import annotations

from typing import TYPE_CHECKING

import click

from seqpat.cli.encode.options import images_argument, show_option
from seqpat.cli.options import as_job

if TYPE_CHECKING:
    from seqpat.cli.job import Job


@click.command("texture")
@images_argument
@show_option
@as_job("tsv", reads=False)
def command(job: Job, images: tuple[str, ...], show: str | None) -> None:
    """Pictures as rows of coarseness, contrast and directionality.

    \b
    Example:
      seqpat encode texture data/shapes
    """
    from seqpat.cli.encode.batch import encode_each
    from seqpat.encoders.textures import measure_texture

    found = encode_each(job, images, measure_texture, show=show, finding=lambda one: one.finding)
    for table in (one.rows.table() for one in found):
        job.write(table)
