from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import click

from seqpat import encoders
from seqpat.cli.encode.options import show_option
from seqpat.cli.options import as_job
from seqpat.errors import OptionError

if TYPE_CHECKING:
    from seqpat.cli.job import Job


@click.command("iris")
@click.argument("images", nargs=-1, metavar="[IMAGES]...")
@click.option("--bits", default=2048, show_default=True, help="In a code: a multiple of 256.")
@click.option(
    *("--generate", "eyes"),
    type=click.IntRange(1, 10_000),
    metavar="N",
    help="First draw N synthetic eyes, with their labels.tsv, into a new folder named as IMAGES.",
)
@click.option("--captures", type=click.IntRange(1, 100), help="Of each such eye.  [default: 5]")
@show_option
@as_job("fasta", "tsv", reads=False)
def command(
    job: Job,
    images: tuple[str, ...],
    bits: int,
    eyes: int | None,
    captures: int | None,
    show: str | None,
) -> None:
    """Eyes as iris codes.

    The TSV has the circles that were found.

    \b
    Example:
      seqpat encode iris eyes --generate 10 -o eyes.fa
      seqpat evaluate matcher eyes.fa --labels eyes/labels.tsv
    """
    from seqpat.cli.encode.batch import encode
    from seqpat.encoders.iris import rings_for

    rings_for(bits)  # or a wrong number would be refused only once the folder is in use
    if eyes:
        if len(images) != 1:
            raise OptionError("--generate draws into one new folder", "name it, as IMAGES")
        encoders.write_eyes(images[0], eyes, captures or 5, seed=job.seed, threads=job.threads)
    elif captures or not images:
        raise OptionError("give IMAGES, or a new folder with --generate N and perhaps --captures")
    encode(job, images, partial(encoders.read_iris, bits=bits), show)
