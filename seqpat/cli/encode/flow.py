from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from seqpat.cli.encode.options import images_argument, show_option
from seqpat.cli.options import as_job

if TYPE_CHECKING:
    from seqpat.cli.job import Job
    from seqpat.encoders.pictures import Picture
    from seqpat.encoders.results import Finding
    from seqpat.io.files import PathLike


def _frames(paths: list[PathLike]) -> Iterator[Picture]:
    from seqpat.cli.encode.batch import report
    from seqpat.encoders.pictures import read_frames
    from seqpat.errors import DataError, LimitError

    for path in paths:
        try:
            yield from read_frames(path)
        except (DataError, LimitError, OSError) as error:
            report(error)


@click.command("flow")
@images_argument
@click.option("--smoothness", default=0.5, show_default=True, help="Higher suits noisier frames.")
@click.option(
    "--min-speed", default=0.25, show_default=True, help="Pixels a frame; less is a pause."
)
@show_option
@as_job("fasta", "tsv", "flo", "png", reads=False)
def command(job: Job, images: tuple[str, ...], show: str | None, **options: Any) -> None:
    """Frames as optical flow, or as directions of motion.

    Two frames give a field of flow, as .flo or .png. Each animation and each folder of frames
    gives a sequence of directions, as do the frames that are named one by one.

    \b
    Examples:
      seqpat encode flow data/wave/1.png data/wave/2.png -o flow.flo -o flow.png
      seqpat encode flow data/wave
    """
    from PIL import Image

    from seqpat.cli.encode.batch import MOST_SHOWN, list_files, report, write_records, write_sheet
    from seqpat.encoders.flow_files import flow_colours, format_flo
    from seqpat.encoders.motion import track_motion
    from seqpat.encoders.series import group_frames
    from seqpat.errors import DataError, LimitError, OptionError

    list_files(job, images, show)
    series, wants_field = group_frames(images), job.wants("flo", "png")
    two_only = OptionError("a field of flow is for two frames; give two, or write .fasta or .tsv")
    if wants_field and (len(series) > 1 or sum(map(len, series.values())) > 2):
        raise two_only
    tables = []
    panels: list[tuple[Picture, Finding]] = []
    for name, paths in series.items():
        try:
            motion = track_motion(_frames(paths), name=name, threads=job.threads, **options)
            if show and len(panels) < MOST_SHOWN:
                panels.append((motion.first, motion.finding))
            if job.wants("fasta"):
                write_records(job, [motion.record])
        except (DataError, LimitError) as error:
            report(f"{name}: {error}")
            continue
        if wants_field and len(motion.shifts) > 1:
            raise two_only
        for file in job.files("flo"):
            file.write(format_flo(motion.flow))
        for file in job.files("png"):
            Image.fromarray(flow_colours(motion.flow)).save(file, "png")
        tables.append(motion.table)
    if show and panels:
        write_sheet(show, panels, len(series))
    for table in tables:
        job.write(table)
