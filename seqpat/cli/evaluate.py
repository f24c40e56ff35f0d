from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from seqpat.cli.options import (
    METHODS,
    Decorator,
    DefaultGroup,
    as_job,
    classifier_options,
    figure_options,
    label_options,
    metric_options,
    stack,
)
from seqpat.formats import PICTURES

if TYPE_CHECKING:
    from seqpat.cli.job import Job
    from seqpat.evaluation import Matching, Validation


@click.group("evaluate", cls=DefaultGroup)
def command() -> None:
    """Say how well classifiers or a matcher do.

    `seqpat evaluate FILE` is short for `seqpat evaluate classifiers FILE`.
    """


def _report_option(*names: str) -> Decorator:
    kinds = click.Choice(["summary", *names], False)
    return click.option("--report", type=kinds, default="summary", help="Which table to write.")


_decision_options = stack(
    _report_option("classes", "confusion", "records"),
    click.option(
        "--prevalence",
        type=click.FloatRange(0, 100),
        help="Report the classes, with predictive values where each is this common.",
    ),
    figure_options,
)
_matcher_options = stack(
    _report_option("roc", "cmc"),
    click.option(
        "--level",
        type=click.FloatRange(0, 1, True, True),
        default=0.001,
        show_default=True,
        help="The share of impostors that the criterion may accept.",
    ),
    figure_options,
)


def _output_options(options: dict[str, Any]) -> dict[str, Any]:
    keys = "report", "prevalence", "level"
    return {key: options.pop(key) for key in keys if key in options}


def _write_validation(job: Job, found: Validation, report: str, prevalence: float | None) -> None:
    if report == "classes" or (report == "summary" and prevalence is not None):
        table = found.by_class(prevalence)
    else:
        table = {
            "summary": found.summary,
            "confusion": found.confusion,
            "records": found.by_record,
        }[report]()
    job.write(table)
    job.draw(found)


def _write_matching(job: Job, found: Matching, report: str, level: float) -> None:
    if report == "summary":
        table = found.table(level)
    else:
        table = found.roc if report == "roc" else found.cumulative_match
    job.write(table)
    job.draw(found, level=level)


def _methods(_: object, __: object, given: tuple[str, ...]) -> list[str]:
    names = [name.strip().lower() for text in given for name in text.split(",")] or ["auto"]
    if stray := [name for name in names if name not in ("auto", *METHODS)]:
        raise click.BadParameter(f"{stray[0]!r} is not one of auto, {', '.join(METHODS)}")
    return names


@command.command()
@click.argument("files", nargs=-1, required=True)
@label_options
@click.option(
    *("--method", "methods"),
    multiple=True,
    callback=_methods,
    metavar="M,M,...",
    help=f"Of auto, {', '.join(METHODS)}.  [default: auto]",
)
@click.option(
    "--folds", type=click.IntRange(2), default=10, show_default=True, help="Parts to test in turn."
)
@click.option("--leave-one-out", is_flag=True, help="A fold for each record.")
@_decision_options
@classifier_options
@as_job("tsv", *PICTURES, spreads=True)
def classifiers(job: Job, files: tuple[str, ...], leave_one_out: bool, **options: Any) -> None:
    """Cross-validate methods side by side.

    \b
    Example:
      seqpat evaluate classifiers data/classify/known.fa --method knn,bayes,svm -o methods.png -o -
    """
    from seqpat.classifiers import cross_validate

    output, inputs = _output_options(options), job.read_training(files, options)
    options |= {"folds": None} if leave_one_out else {}
    found = cross_validate(*inputs, seed=job.seed, threads=job.threads, **options)
    _write_validation(job, found, **output)


@command.command()
@click.argument("answers")
@click.option("--labels", required=True, metavar="FILE", help="The true labels.")
@click.option("--label-column", metavar="NAME", help="Their column.  [default: label]")
@_decision_options
@as_job("tsv", *PICTURES, reads=False)
def predictions(
    job: Job, answers: str, labels: str, label_column: str | None, **output: Any
) -> None:
    """Check answers, such as classify's, against the truth.

    \b
    Example:
      seqpat evaluate predictions answers.tsv --labels truth.tsv
    """
    from seqpat.evaluation import evaluate_predictions

    job.protect(answers, labels)
    found = evaluate_predictions(answers, labels, label_column=label_column)
    _write_validation(job, found, **output)


@command.command()
@click.argument("files", nargs=-1, required=True)
@label_options
@_matcher_options
@metric_options()
@as_job("tsv", *PICTURES, spreads=True)
def matcher(job: Job, files: tuple[str, ...], **options: Any) -> None:
    """Say how well a distance tells alike from unlike.

    \b
    Example:
      seqpat evaluate matcher data/classify/known.fa --metric cosine --word 3 -o matcher.png -o -
    """
    from seqpat.classifiers import evaluate_matcher

    output, inputs = _output_options(options), job.read_training(files, options)
    found = evaluate_matcher(*inputs, threads=job.threads, **options)
    _write_matching(job, found, **output)


@command.command()
@click.argument("table")
@click.option("--labels", metavar="FILE", help="Labels by name, if the table names its records.")
@click.option("--label-column", metavar="NAME", help="Their column.  [default: label]")
@click.option("--score-column", metavar="NAME", help="[default: distance or score]")
@click.option("--genuine", metavar="LABEL", help="The label of the rows that should be accepted.")
@click.option(
    "--similarity/--distance",
    default=None,
    help="Whether genuine pairs score higher or lower.  [default: follows the table]",
)
@click.option("--hamming", is_flag=True, help="The distances are shares of differing bits.")
@_matcher_options
@as_job("tsv", *PICTURES, reads=False)
def scores(job: Job, table: str, **options: Any) -> None:
    """Judge a list or a matrix of scores made elsewhere.

    \b
    Example:
      seqpat evaluate scores distances.tsv --labels labels.csv
    """
    from seqpat.evaluation import read_scores

    output = _output_options(options)
    job.protect(table, options["labels"])
    _write_matching(job, read_scores(table, **options), **output)
