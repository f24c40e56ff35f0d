from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from seqpat.cli.dots import dot_options, inputs_of, look_of, origin_of
from seqpat.cli.options import as_job, title_option

if TYPE_CHECKING:
    from seqpat.cli.job import Job


@click.command("view")
@click.argument("a")
@click.argument("b", required=False)
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="[default: a free one]")
@click.option("--browser/--no-browser", default=True, help="Open the address, or only print it.")
@dot_options
@title_option
@as_job()
def command(job: Job, a: str, b: str | None, port: int, browser: bool, **options: Any) -> None:
    """Zoom from a genome to its letters in a live dot plot.

    It prints the address of a page on this machine, and computes each view until Ctrl-C. A filter
    that you state starts out pinned; otherwise each view gets one that suits its scale.

    \b
    Examples:
      seqpat view data/beta_globin.embl
      seqpat view reference.fa draft.fa --order --track genes.gff3
      seqpat view a.fa b.fa --no-browser --port 8765
    """
    from seqpat.compute import log
    from seqpat.viewer import view

    inputs, look = (a,) if b is None else (a, b), look_of(job, options)
    sides, settings = inputs_of(job, inputs, options, look)
    origin = origin_of(job, inputs, options, shared=False)
    viewer = view(
        sides[0],
        sides[1] if b is not None else None,
        **settings,
        **look,
        title=job.figure["title"],
        origin=origin,
    )
    log.info("serving the page at this address until Ctrl-C")
    viewer.serve(port=port, browser=browser)
