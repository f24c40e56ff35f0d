"""The options that say how records are compared."""

import click

from seqpat.cli.options import Decorator, stack
from seqpat.cli.scoring import scoring_options

_METRICS = "edit", "hamming", "identity", "cost", "jaccard", "cosine", "mash", "outline"
"""Those of `seqpat.distance`, which `--help` must not wait to import. A test holds them alike."""


def _weights(_: object, __: object, pairs: tuple[str, ...]) -> dict[str, float] | None:
    try:
        return {key: float(value) for key, value in (p.rsplit("=", 1) for p in pairs)} or None
    except ValueError:
        raise click.BadParameter("give a name and a number, as in texture=2") from None


def metric_options(*more: str, strand: str = "both for words of DNA, or forward") -> Decorator:
    """The fields of `MetricOptions`, None unless given. `more` are further metrics."""
    return stack(
        click.option(
            "--metric",
            type=click.Choice([*more, *_METRICS], False),
            help="[default: follows the data]",
        ),
        click.option(
            "--strand",
            type=click.Choice(["forward", "both"]),
            help=f"[default: {strand}]",
        ),
        click.option("--circular/--linear", default=None, help="[default: as the file says]"),
        click.option(
            "--normalize/--no-normalize",
            default=None,
            help="edit, hamming: a share of the length, or a count.  [default: hamming only]",
        ),
        click.option(
            "--shifts", type=int, metavar="N", help="hamming: try N circular shifts each way."
        ),
        click.option("--shift-step", type=int, help="hamming: positions in a shift.  [default: 1]"),
        click.option("--min-overlap", type=int, help="hamming: positions needed.  [default: 1]"),
        click.option(
            "--word", type=int, help="The length of the words (k-mers) to count.  [default: chosen]"
        ),
        click.option(
            "--word-sample", type=int, metavar="N", help="jaccard, cosine, mash: keep 1 word in N."
        ),
        click.option(
            "--mode",
            type=click.Choice(["global", "local", "fit", "overlap"]),
            help="identity, cost: how to align, as are the next six.  [default: global]",
        ),
        scoring_options,
        click.option(
            "--weight",
            multiple=True,
            metavar="GROUP=W",
            callback=_weights,
            help="Tables: what a column, or the columns GROUP.*, count for.  [default: 1]",
        ),
    )
