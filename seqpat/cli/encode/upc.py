from __future__ import annotations

from typing import TYPE_CHECKING

import click

from seqpat import encoders
from seqpat.cli.encode.options import show_option
from seqpat.cli.options import as_job
from seqpat.errors import OptionError

if TYPE_CHECKING:
    from seqpat.cli.job import Job


@click.command("upc")
@click.argument("images", nargs=-1, metavar="[IMAGES]...")
@click.option("--all", "every", is_flag=True, help="Read every barcode, not the most prominent.")
@click.option("--draw", metavar="NUMBER", help="Make the barcode of these 12 or 13 digits instead.")
@click.option("--module", type=int, help="Pixels in a drawing's narrowest bar.  [default: 4]")
@show_option
@as_job("fasta", "tsv", "png", "svg", reads=False)
def command(
    job: Job,
    images: tuple[str, ...],
    every: bool,
    draw: str | None,
    module: int | None,
    show: str | None,
) -> None:
    """UPC-A and EAN-13 barcodes as 95 bits and digits.

    \b
    Examples:
      seqpat encode upc data/barcodes --format tsv
      seqpat encode upc --draw 036000291452 -o barcode.png
    """
    from seqpat.cli.encode.batch import encode
    from seqpat.encoders.upc.drawing import MODULE

    if bool(images) == (draw is not None):
        raise OptionError("give either IMAGES to read, or --draw NUMBER")
    if draw is None:
        if module is not None or job.wants("png", "svg"):
            raise OptionError("--module and -o x.png go with --draw", "--show draws what was read")
        encode(job, images, encoders.read_upcs if every else encoders.read_upc, show)
    elif every or show:
        raise OptionError("--all and --show go with IMAGES", "-o x.png saves a drawing")
    else:
        job.write(encoders.make_upc(draw, module=MODULE if module is None else module))
