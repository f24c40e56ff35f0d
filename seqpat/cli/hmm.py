"""`seqpat hmm`: train, decode, score, sample, build and show."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from seqpat.cli.options import as_job, columns_option, figure_options
from seqpat.formats import PICTURES

if TYPE_CHECKING:
    from seqpat.cli.job import Job
    from seqpat.core import SequenceSet
    from seqpat.hmm import HMM

_SEGMENTS = ("tsv", "bed", "gff3")
_MOST_DIGITS = 6  # more in a number of states is a slip; up to that, the library names its limit
_MODEL = click.option("-m", "--model", metavar="FILE", help="A model's JSON file, or cpg.")


class _States(click.ParamType):  # type: ignore[type-arg, unused-ignore]
    name = "N[-M]"

    def convert(self, value: Any, param: Any, ctx: Any) -> range:
        low, dash, high = str(value).partition("-")
        high = high if dash else low
        numbers = all(end.isdecimal() and len(end) <= _MOST_DIGITS for end in (low, high))
        if not (numbers and 1 <= int(low) <= int(high)):
            self.fail(f"{value!r} is not a number of states, or a range such as 2-8", param, ctx)
        return range(int(low), int(high) + 1)


def _load(job: Job, model: str | None, *words: str) -> tuple[HMM, tuple[str, ...]]:
    """The model, from --model or else the first argument, and the other arguments."""
    from seqpat.hmm import HMM
    from seqpat.hmm.profiles.files import holds_profiles
    from seqpat.hmm.storage import READY

    if (
        model is None
        and words
        and (words[0] in READY or {".json", ".hmm"} & {*Path(words[0].lower()).suffixes})
    ):
        model, words = words[0], words[1:]
    if model is None:
        raise click.UsageError("give a model with --model FILE, or --model cpg")
    job.protect(model)
    if ".hmm" in Path(model).suffixes and holds_profiles(model):
        raise click.UsageError(
            f"{model} holds profiles; give it to 'seqpat search' or 'seqpat msa --profile'"
        )
    return HMM.load(model), words


def _read(job: Job, files: tuple[str, ...], model: HMM) -> SequenceSet:
    if not files:
        raise click.UsageError("give a FILE of sequences")
    job.protect(*files)
    return model.read(*files, **job.reading)


def _read_anew(job: Job, files: tuple[str, ...]) -> SequenceSet:
    from seqpat.core import SequenceSet

    return SequenceSet.concatenate(job.read(*files))


def _count(
    job: Job, files: tuple[str, ...], path: str | None, column: str | None, options: dict[str, Any]
) -> HMM:
    """The model of the labels in a file, or in another column of the data's own table."""
    from seqpat.compute import log
    from seqpat.hmm import from_labels
    from seqpat.hmm.definition import STATES_NAMED

    if job.wants("tsv"):
        raise click.UsageError("counting from labels has no iterations to write as TSV")
    if column and not job.reading["column"]:
        raise click.UsageError("--label-column goes with --column")
    job.protect(path)
    sequences = _read_anew(job, files)
    job.reading = job.reading | {"column": column, "alphabet": None}
    labels = Path(path) if path else _read_anew(job, files)
    model = from_labels(sequences, labels, **options)
    log.info("counted %s: %s", model.summary, ", ".join(model.states[:STATES_NAMED]))
    return model


@click.group("hmm")
def command() -> None:
    """Train and apply hidden Markov models, and build profiles."""


@command.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option(
    "--states", type=_States(), help="How many, or a range for BIC to choose from.  [default: 2]"
)
@click.option("--order", type=int, help="Let emissions depend on this many symbols.  [default: 0]")
@click.option(
    "--topology",
    type=click.Choice(["full", "left-to-right", "cycle"]),
    help="Which transitions are allowed.  [default: full]",
)
@click.option("-m", "--model", metavar="FILE", help="Start from this model; its zeros stay zero.")
@click.option(
    "--labels", metavar="FILE", help="Count from known states: BED, GFF3, TSV or a label sequence."
)
@click.option("--label-column", metavar="NAME", help="The same, from a column beside --column.")
@click.option("--background", metavar="NAME", help="The state outside every labelled region.")
@click.option(
    "--method", type=click.Choice(["baum-welch", "viterbi"]), help="[default: baum-welch]"
)
@click.option("--restarts", type=click.IntRange(1, 10_000), help="[default: 10; 1 with --model]")
@click.option("--iterations", type=int, help="The most for a restart.  [default: 1000]")
@click.option("--tolerance", type=float, help="Log-likelihood left to gain.  [default: 0.01]")
@click.option(
    "--pseudocount", type=float, help="Added to each count.  [default: 0.1; 1 with labels]"
)
@figure_options
@as_job("json", "tsv", *PICTURES, spreads=True)
def train(
    job: Job,
    files: tuple[str, ...],
    model: str | None,
    labels: str | None,
    label_column: str | None,
    **options: Any,
) -> None:
    """Learn a model, with or without known states.

    The model is JSON. A .tsv output gets the log-likelihood of each iteration.

    \b
    Examples:
      seqpat hmm train data/lambda.fa --states 2 -o lambda.json
      seqpat hmm train genome.fa --labels islands.bed --order 1 -o islands.json
    """
    from seqpat import hmm
    from seqpat.compute import log
    from seqpat.core.options import refuse

    def picked(*keys: str) -> dict[str, Any]:
        return {key: options[key] for key in keys}

    reading = dict(job.reading)
    alphabet = reading.pop("alphabet")
    given = {key: value for key, value in options.items() if value is not None}
    given |= {"reading": reading, "threads": job.threads}
    if labels or label_column:
        iterative = picked("states", "topology", "method", "restarts", "iterations", "tolerance")
        refuse("does not go with labels", model=model, label_column=labels and label_column)
        refuse("does not go with labels", **iterative)
        counted = _count(job, files, labels, label_column, given | {"alphabet": alphabet})
        job.write(counted)
        job.draw(counted)
        return
    refuse("does not go with unlabelled data", **picked("background"))
    if model:
        refuse("does not go with `model`", **picked("states", "order", "topology"))
        start, _ = _load(job, model)
        fit = start.fit(_read(job, files, start), seed=job.seed, **given)
    else:
        fit = hmm.train(_read_anew(job, files), alphabet=alphabet, seed=job.seed, **given)
    for row in fit.candidates if len(fit.candidates) > 1 else ():
        chosen = " (chosen)" * (row["bic"] == fit.bic)
        log.info(f"BIC {row['bic']:,.1f} with {row['states']} states{chosen}")
    log.info("%s", fit)
    job.write(fit)
    job.draw(fit.model)


@command.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@_MODEL
@click.option(
    "--method",
    type=click.Choice(["viterbi", "posterior"]),
    default="viterbi",
    show_default=True,
    help="The best whole path, or the best state at each position.",
)
@click.option(
    *("--state", "states"),
    multiple=True,
    metavar="NAME",
    help="Report only this state; may be repeated.  [default: all; the last for bedGraph]",
)
@figure_options
@as_job(*_SEGMENTS, "bedgraph", *PICTURES)
def decode(
    job: Job,
    files: tuple[str, ...],
    model: str | None,
    method: str,
    states: tuple[str, ...],
) -> None:
    """Cut sequences into segments of one state.

    A bedGraph output holds posteriors.

    \b
    Example:
      seqpat hmm decode data/beta_globin.embl --model cpg -o islands.bed -o islands.png
    """
    from seqpat.hmm import posterior_track

    hmm, files = _load(job, model, *files)
    hmm.state_numbers(states)  # a wrong name is refused before a genome is read
    sequences = _read(job, files, hmm)
    if job.wants(*_SEGMENTS, *PICTURES):
        best = hmm.viterbi if method == "viterbi" else hmm.posterior_path
        decoded = best(sequences, threads=job.threads).only(*states)
        job.write(decoded)
        job.draw(decoded, threads=job.threads)
    else:  # posteriors alone need no path
        for rows in posterior_track(hmm, sequences, states, threads=job.threads):
            job.write(rows)


@command.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@_MODEL
@click.option(
    "--null",
    metavar="FILE",
    help="A model to compare with, or uniform.  [default: the model's overall composition]",
)
@as_job("tsv")
def score(job: Job, files: tuple[str, ...], model: str | None, null: str | None) -> None:
    """Give each record's log-likelihood and log-odds.

    \b
    Example:
      seqpat hmm score data/beta_globin.embl --model cpg
    """
    from seqpat.hmm import score_table

    hmm, files = _load(job, model, *files)
    baseline: Any = null if null in (None, "uniform") else _load(job, null)[0]
    job.write(score_table(hmm, _read(job, files, hmm), null=baseline, threads=job.threads))


def _only_model(job: Job, model: str | None, argument: str | None) -> HMM:
    if model and argument:
        raise click.UsageError("give the model once")
    return _load(job, model or argument)[0]


@command.command()
@click.argument("argument", required=False, metavar="[MODEL]")
@_MODEL
@click.option(
    "-l",
    "--length",
    type=click.IntRange(1),
    default=1000,
    show_default=True,
    help="Of each sequence.",
)
@click.option("-n", "--count", type=click.IntRange(1), default=1, help="How many sequences.")
@as_job("fasta", "text", *_SEGMENTS, reads=False, to_terminal=False)
def sample(job: Job, argument: str | None, model: str | None, length: int, count: int) -> None:
    """Draw random sequences, with their true states.

    The output is FASTA, or for a model of words, lines or a column, text that is cut likewise.
    TSV, BED and GFF3 outputs get the states.

    \b
    Example:
      seqpat hmm sample --model cpg --length 100000 -o random.fa -o truth.bed
    """
    hmm = _only_model(job, model, argument)
    drawn = hmm.sample(length, count=count, seed=job.seed, threads=job.threads)
    if not job.targets:
        job.targets.append((drawn.natural_format, None))
    job.write(drawn)


@command.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option("--name", help="[default: the alignment's ID, or its file's name]")
@click.option("--keep", is_flag=True, help="The records are aligned, though they have no gaps.")
@click.option(
    "--occupancy",
    type=float,
    metavar="SHARE",
    help="Of the rows, for a column to be a match state.  [default: as marked, or 0.5]",
)
@click.option(
    "--background",
    metavar="FILE",
    help="For other symbols than DNA and protein: a sample of the data to search.",
)
@figure_options
@as_job("hmm", *PICTURES)
def build(job: Job, files: tuple[str, ...], background: str | None, **options: Any) -> None:
    """Make a profile HMM of each alignment or family.

    Records that are not aligned are aligned first. A Stockholm file may hold many families. The
    output is in HMMER3's format, and a picture gets the logo.

    \b
    Example:
      seqpat hmm build data/globins.fa -o globin.hmm -o globin.png
    """
    from seqpat.hmm import build_all
    from seqpat.io.families import read_families

    if [*files, background].count("-") > 1:
        raise click.UsageError("only one input can be standard input")
    job.protect(*files)
    reading = dict(job.reading)
    inputs: list[Any] = []
    for file in files:
        inputs += read_families(file, **reading) if file == "-" else [Path(file)]
    profiles = build_all(
        *inputs,
        background=job.read_each(background)[0] if background else None,
        alphabet=reading.pop("alphabet"),
        reading=reading,
        seed=job.seed,
        threads=job.threads,
        **options,
    )
    job.write(profiles)
    job.draw(profiles)


@command.command()
@click.argument("argument", required=False, metavar="[MODEL]")
@_MODEL
@columns_option
@figure_options
@as_job("tsv", "json", "hmm", "fasta", *PICTURES, reads=False)
def show(
    job: Job, argument: str | None, model: str | None, columns: tuple[int, int] | None
) -> None:
    """List a model's states, or a file's profiles; or draw one.

    A profile is drawn as a logo. FILE:NAME picks one of many, a .hmm output copies it, and FASTA
    gets its consensus.

    \b
    Example:
      seqpat hmm show --model cpg -o cpg.png
    """
    from seqpat.compute import log
    from seqpat.hmm.profiles.files import holds_profiles, read_profiles
    from seqpat.hmm.profiles.summary import summarize_profiles

    if (source := model or argument) and not (model and argument) and holds_profiles(source):
        if job.wants("json"):
            raise click.UsageError("a profile is written as .hmm, not as JSON")
        job.protect(source)
        job.write(profiles := read_profiles(source))
        if job.wants("tsv"):
            job.put("tsv", summarize_profiles(profiles))
        if job.wants("fasta"):
            job.write(profiles.consensuses)
        job.draw(profiles, columns=columns)
        return
    hmm = _only_model(job, model, argument)
    if columns or job.wants("hmm", "fasta"):
        raise click.UsageError("--columns, .hmm and FASTA are for profiles; see `seqpat hmm build`")
    log.info("%s", hmm.description or hmm.summary)
    job.write(hmm)
    job.draw(hmm)
