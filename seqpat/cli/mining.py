"""What the mining commands share: a few options, and labels that may be absent."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from seqpat.cli.options import Decorator

if TYPE_CHECKING:
    from seqpat.cli.job import Job
    from seqpat.core import Array, Features, SequenceSet

strand_option = click.option(
    "--strand", type=click.Choice(["forward", "both"]), help="[default: both for DNA]"
)


def significance_option(of: str) -> Decorator:
    return click.option(
        "--significance",
        type=float,
        default=0.01,
        show_default=True,
        help=f"The chance of any {of} in input that has none.",
    )


def take_labels(job: Job, records: SequenceSet | Features, options: dict[str, Any]) -> Array | None:
    """Remove the options that `label_options` added, and give the labels if any is set."""
    from seqpat.io.labels import labels_of

    ways = {key: options.pop(f"label_{key}") for key in ("column", "field", "pattern")}
    job.protect(path := options.pop("labels"))
    return labels_of(records, path, **ways) if path or any(ways.values()) else None
