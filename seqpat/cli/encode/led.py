from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import click

from seqpat import encoders
from seqpat.cli.encode.options import foreground_option, show_option
from seqpat.cli.options import as_job
from seqpat.errors import OptionError

if TYPE_CHECKING:
    from seqpat.cli.job import Job
    from seqpat.encoders.silhouettes import Foreground


@click.command("led")
@click.argument("images", nargs=-1, metavar="[IMAGES]...")
@click.option("--generate", "count", type=int, metavar="N", help="Make N labelled digits instead.")
@click.option(
    "--fault", type=float, metavar="P", help="With each LED wrong at this rate.  [default: 0]"
)
@foreground_option
@show_option
@as_job("fasta", "tsv", reads=False)
def command(
    job: Job,
    images: tuple[str, ...],
    count: int | None,
    fault: float | None,
    foreground: Foreground,
    show: str | None,
) -> None:
    """Digits of 7 x 5 dots as 35 bits.

    \b
    Examples:
      seqpat encode led data/led
      seqpat encode led --generate 1000 --fault 0.1 -o digits.fa
    """
    from seqpat.cli.encode.batch import MOST_SHOWN, encode, protect, write_sheet
    from seqpat.io.labels import labels_of

    if bool(images) == (count is not None) or (images and fault is not None):
        raise OptionError("give either IMAGES, or --generate N and perhaps --fault P")
    if count is None:
        encode(job, images, partial(encoders.read_led, foreground=foreground), show)
        return
    protect(job, [], show)
    digits = encoders.generate_led(count, fault=fault or 0, seed=job.seed)
    job.write(digits)
    if show:
        first = digits.select(range(min(count, MOST_SHOWN)))
        pictures = (encoders.Picture(digit.name, encoders.draw_led(digit)) for digit in first)
        captions = (encoders.Finding(f"label={label}") for label in labels_of(first))
        write_sheet(show, list(zip(pictures, captions, strict=True)), count)
