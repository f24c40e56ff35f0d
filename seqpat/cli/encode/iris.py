from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import click

from seqpat.cli.encode.options import show_option
from seqpat.cli.options import as_job

if TYPE_CHECKING:
    from seqpat.cli.job import Job


@click.command("iris")
@click.argument("images", nargs=-1, metavar="[IMAGES]...")
@click.option("--bits", default=2048, show_default=True, help="In a code: a multiple of 256.")
@click.option(
    "--generate",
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
    generate: int | None,
    captures: int | None,
    show: str | None,
) -> None:
    """Eyes as iris codes. The TSV has the circles that were found.

    \b
    Example:
      seqpat encode iris eyes --generate 10 -o eyes.fa
      seqpat evaluate matcher eyes.fa --labels eyes/labels.tsv
    """
    from seqpat.cli.encode.batch import encode_each, write_records
    from seqpat.encoders.iris import read_iris, write_eyes
    from seqpat.encoders.iris.codes import iris_table, rings_for
    from seqpat.errors import OptionError

    rings_for(bits)
    if generate:
        if len(images) != 1:
            raise OptionError("--generate draws into one new folder; name it, as IMAGES")
        write_eyes(images[0], generate, captures or 5, seed=job.seed, threads=job.threads)
    elif captures or not images:
        raise OptionError("give IMAGES, or a new folder with --generate N and perhaps --captures")
    read = partial(read_iris, bits=bits)
    found = encode_each(job, images, read, show=show, finding=lambda iris: iris.finding)
    write_records(job, (iris.record for iris in found))
    if job.wants("tsv"):
        job.write(iris_table(found))
