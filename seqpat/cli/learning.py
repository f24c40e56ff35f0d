"""What `classify`, `regress` and `evaluate` share: where labels come from, and how to learn."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from seqpat.cli.comparing import metric_options
from seqpat.cli.options import stack

if TYPE_CHECKING:
    from seqpat.cli.job import Job
    from seqpat.core import Array
    from seqpat.io import Records

METHODS = "knn bayes gaussian perceptron network tree svm sites markov hmm".split()  # noqa: SIM905
_COUNT = click.IntRange(1)

label_options = stack(
    click.option("--labels", metavar="FILE", help="A table with the columns name and label."),
    click.option("--label-column", metavar="NAME", help="This column of it, or of the features."),
    click.option(
        "--label-field",
        metavar="KEY|N",
        help="The headers' KEY=value, or their field N (-1 is the last).",
    ),
    click.option("--label-pattern", metavar="REGEX", help="Its first group, in each header."),
)

feature_options = stack(
    click.option("-k", "--k", type=_COUNT, help="knn: how many neighbours.  [default: learned]"),
    click.option(
        "--screen",
        type=click.IntRange(0),
        metavar="N",
        help="knn: align only the N that share most words; 0 for all.  [default: by size]",
    ),
    click.option(
        "--positions/--no-positions",
        default=None,
        help="Compare position with position, or count words.  [default: follows the data]",
    ),
    click.option("--pca", type=_COUNT, metavar="N", help="Keep N principal components."),
    click.option("--scale/--no-scale", default=True, help="Standardise the columns of a table."),
    metric_options("words", "score", strand="both"),
)

classifier_options = stack(
    click.option(
        "--priors", metavar="uniform|A=P,B=Q", help="[default: the classes' shares in training]"
    ),
    click.option(
        "--loss", metavar="FILE", help="A table of costs: true class down, answer across."
    ),
    click.option(
        "--min-confidence",
        type=click.FloatRange(0, 100),
        help="Below this share or percentage, answer unclassified.",
    ),
    click.option("--calibrate/--no-calibrate", default=True, help="Or take the model at its word."),
    click.option("--order", type=click.IntRange(0), help="markov, hmm: symbols of context."),
    click.option("--states", type=_COUNT, help="hmm: hidden states.  [default: 3]"),
    click.option("--hidden", type=_COUNT, help="network: hidden units.  [default: 32]"),
    feature_options,
)


def read_input(job: Job, source: str, column: str | None = None) -> Records:
    """Sequences or a feature table, of which `column` is no feature."""
    from seqpat.io.features import read_records

    job.protect(source)
    return read_records(source, aside=[column], **job.reading)


def read_training(
    job: Job, sources: tuple[str, ...], options: dict[str, Any]
) -> tuple[Records, Array]:
    """The records of these files and their labels. It takes the label options out of `options`."""
    from seqpat.classifiers import read_labelled

    job.protect(*sources, options["labels"], options.get("matrix"), options.get("loss"))
    keys = "labels", "label_column", "label_field", "label_pattern"
    return read_labelled(*sources, **{key: options.pop(key) for key in keys}, **job.reading)


def read_both(
    job: Job, queries: str, training: tuple[str, ...], options: dict[str, Any]
) -> tuple[Records, Records, Array]:
    """The queries, the training records and their labels."""
    from seqpat.errors import OptionError

    if [queries, *training, options["labels"]].count("-") > 1:
        raise OptionError("only one input can be standard input; save the others as files")
    column = options["label_column"]
    records, labels = read_training(job, training, options)
    return read_input(job, queries, column), records, labels
