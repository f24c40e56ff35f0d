from __future__ import annotations

from typing import TYPE_CHECKING

import click

from seqpat.cli.encode.options import show_option
from seqpat.cli.options import as_job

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
    """UPC-A and EAN-13 barcodes as 95 bits, with their digits.

    \b
    Examples:
      seqpat encode upc data/barcodes --format tsv
      seqpat encode upc --draw 036000291452 -o barcode.png
    """
    from seqpat.cli.encode.batch import encode_each, write_records
    from seqpat.core import Table
    from seqpat.encoders.upc import draw_upc, read_upc, read_upcs, upc_svg
    from seqpat.encoders.upc.reader import finding_of
    from seqpat.encoders.upc.symbology import upc_record
    from seqpat.errors import OptionError

    if bool(images) == (draw is not None):
        raise OptionError("give either IMAGES to read, or --draw NUMBER")
    if draw is None:
        if module is not None or job.wants("png", "svg"):
            raise OptionError("--module and -o x.png go with --draw; --show draws what was read")
        read = read_upcs if every else lambda picture: [read_upc(picture)]
        found = encode_each(job, images, read, show=show, finding=finding_of)
        rows = [(barcode.digits, barcode.record) for barcodes in found for barcode in barcodes]
    else:
        if every or show:
            raise OptionError("--all and --show go with IMAGES; -o x.png saves a drawing")
        record = upc_record(draw)
        rows = [(record.name, record)]
        drawing = draw_upc(draw, module=4 if module is None else module)
        for file in job.files("png"):
            drawing.save(file, "png", dpi=drawing.info["dpi"])
        job.put("svg", [upc_svg(draw)])
    digits, records = zip(*rows, strict=True)
    write_records(job, records)
    names, bits = [record.name for record in records], list(map(str, records))
    job.write(Table({"name": names, "digits": list(digits), "bits": bits}))
