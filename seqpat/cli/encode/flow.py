from __future__ import annotations

from typing import TYPE_CHECKING

import click

from seqpat import encoders
from seqpat.cli.encode.options import images_argument, show_option
from seqpat.cli.options import as_job
from seqpat.errors import OptionError

if TYPE_CHECKING:
    from seqpat.cli.job import Job


@click.command("flow")
@images_argument
@click.option("--smoothness", default=0.5, show_default=True, help="Higher suits noisier frames.")
@click.option(
    "--min-speed", default=0.25, show_default=True, help="Pixels a frame; less is a pause."
)
@show_option
@as_job("fasta", "tsv", "flo", "png", reads=False)
def command(
    job: Job, images: tuple[str, ...], smoothness: float, min_speed: float, show: str | None
) -> None:
    """Frames as optical flow, or as directions of motion.

    Two frames give a field of flow, as .flo or .png. Each animation and each folder of frames
    gives a sequence of directions, as do the frames that are named one by one.

    \b
    Examples:
      seqpat encode flow data/wave/1.png data/wave/2.png -o flow.flo -o flow.png
      seqpat encode flow data/wave
    """
    from seqpat.cli.encode.batch import protect, write_each

    protect(job, encoders.list_pictures(images).values(), show)
    if job.wants("flo", "png"):
        series = encoders.list_series(images)
        if len(series) > 1 or sum(map(len, series.values())) > 2:
            cure = "give two, or write .fasta or .tsv"
            raise OptionError("a field of flow is for two frames", cure)
    attempts = encoders.track_each(
        images, smoothness=smoothness, min_speed=min_speed, threads=job.threads
    )
    write_each(job, attempts, show)
