from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

import click

from seqpat.cli.encode.options import foreground_option, show_option
from seqpat.cli.options import as_job

if TYPE_CHECKING:
    from seqpat.cli.job import Job


@click.command("led")
@click.argument("images", nargs=-1, metavar="[IMAGES]...")
@click.option("--generate", type=int, metavar="N", help="Make N labelled digits instead.")
@click.option(
    "--fault", type=float, metavar="P", help="With each LED wrong at this rate.  [default: 0]"
)
@foreground_option
@show_option
@as_job("fasta", "tsv", reads=False)
def command(
    job: Job,
    images: tuple[str, ...],
    generate: int | None,
    fault: float | None,
    show: str | None,
    **options: Any,
) -> None:
    """Digits of 7 x 5 dots as 35 bits.

    \b
    Examples:
      seqpat encode led data/led
      seqpat encode led --generate 1000 --fault 0.1 -o digits.fa
    """
    from seqpat.cli.encode.batch import MOST_SHOWN, encode_each, list_files, write_sheet
    from seqpat.core import SequenceSet
    from seqpat.encoders.led import draw_led, generate_led, led_table, read_led
    from seqpat.encoders.pictures import Picture
    from seqpat.encoders.results import Finding
    from seqpat.errors import OptionError

    if bool(images) == (generate is not None) or (images and fault is not None):
        raise OptionError("give either IMAGES, or --generate N and perhaps --fault P")
    if generate is None:
        read = partial(read_led, **options)
        found = encode_each(job, images, read, show=show, finding=lambda one: one.finding)
        digits = SequenceSet.of(one.record for one in found)
    else:
        list_files(job, [], show)
        digits = generate_led(generate, fault=fault or 0, seed=job.seed)
        if show:
            first = digits.select(range(min(generate, MOST_SHOWN)))
            panels = [
                (Picture(d.name, draw_led(d)), Finding(d.description.split()[-1])) for d in first
            ]
            write_sheet(show, panels, generate)
    job.write(digits)
    if job.wants("tsv"):
        job.write(led_table(digits))
