from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

import click

from seqpat.cli.encode.options import images_argument, object_options, show_option
from seqpat.cli.options import as_job

if TYPE_CHECKING:
    from seqpat.cli.job import Job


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
def command(job: Job, images: tuple[str, ...], show: str | None, **options: Any) -> None:
    """Objects as rows of size, moments and Fourier magnitudes.

    \b
    Example:
      seqpat encode shape data/shapes --invariant | seqpat distance - --nearest 2
    """
    from seqpat.cli.encode.batch import encode_each
    from seqpat.encoders.shapes import measure_shape

    measure = partial(measure_shape, **options)
    found = encode_each(job, images, measure, show=show, finding=lambda one: one.finding)
    for table in (one.rows.table() for one in found):
        job.write(table)
