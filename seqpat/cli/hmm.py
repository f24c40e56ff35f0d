from __future__ import annotations

from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

import click

from seqpat.cli.options import as_job, figure_options
from seqpat.formats import PICTURES

if TYPE_CHECKING:
    from collections.abc import Iterator

    from seqpat.cli.job import Job
    from seqpat.core import Regions, SequenceSet
    from seqpat.hmm import HMM, StatePath

_SEGMENTS = ("tsv", "bed", "gff3")
_REGION_FILES = {"bed", "gff", "gff3", "gtf", "tsv", "embl", "gb", "gbk"}
_COUNTING = ("order", "pseudocount", "background", "alphabet")
_MODEL = click.option("-m", "--model", metavar="FILE", help="A model's JSON file, or cpg.")


class _States(click.ParamType):  # type: ignore[type-arg, unused-ignore]
    name = "N[-M]"

    def convert(self, value: Any, param: Any, ctx: Any) -> range:
        low, dash, high = str(value).partition("-")
        high = high if dash else low
        if not (low.isdecimal() and high.isdecimal() and 1 <= int(low) <= int(high) < 10**6):
            self.fail(f"{value!r} is not a number of states, or a range such as 2-8", param, ctx)
        return range(int(low), int(high) + 1)


def _load(job: Job, model: str | None, *words: str) -> tuple[HMM, tuple[str, ...]]:
    """The model, from --model or else the first argument, and the other arguments."""
    from seqpat.hmm import HMM
    from seqpat.hmm.storage import READY

    if model is None and words and (words[0] in READY or ".json" in words[0].lower()):
        model, words = words[0], words[1:]
    if model is None:
        raise click.UsageError("give a model with --model FILE, or --model cpg")
    job.protect(model)
    return HMM.load(model), words


def _read(job: Job, files: tuple[str, ...], model: HMM | None) -> SequenceSet:
    """All the files as one set, cut into symbols as the model's own data was."""
    from seqpat.core import SequenceSet
    from seqpat.hmm.inputs import as_set, blaming_the_model
    from seqpat.hmm.text import reading_options

    if not files:
        raise click.UsageError("give a FILE of sequences")
    if model:
        job.reading = reading_options(model, job.reading, files[0])
    with blaming_the_model(model.alphabet) if model else nullcontext():
        first, *rest = sets = job.read(*files)
    found = SequenceSet.of(record for part in sets for record in part) if rest else first
    return as_set(found, model.alphabet) if model else found


def _labels(
    job: Job, files: tuple[str, ...], path: str | None, column: str | None
) -> Regions | SequenceSet:
    from seqpat.io.regions import read_regions

    if column:
        if not job.reading["column"]:
            raise click.UsageError("--label-column goes with --column")
        job.reading = job.reading | {"column": column, "alphabet": None}
        return _read(job, files, None)
    assert path
    job.protect(path)
    if _REGION_FILES & set(path.lower().split(".")[1:]):
        return read_regions(path)
    job.reading = job.reading | {"alphabet": "text"}
    return job.read(path)[0]


def _refuse(reason: str, **options: object) -> None:
    for name in (name for name, value in options.items() if value is not None):
        raise click.UsageError(f"--{name.replace('_', '-')} does not go with {reason}")


def _write_segments(job: Job, path: StatePath, states: tuple[str, ...] = ()) -> None:
    from seqpat.core.lines import line_columns

    def batches() -> Iterator[Regions]:
        for rows in path.segment_batches(states):
            yield rows.with_columns(**line_columns(path.sequences, rows))

    for rows in batches() if job.wants(*_SEGMENTS) else ():
        job.put("tsv", rows)
        job.put("bed", rows)
        job.put("gff3", rows.with_columns(label=rows["state"]))  # the Name that browsers show


@click.group("hmm")
def command() -> None:
    """Hidden Markov models: train, decode, score, sample and show."""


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
    """Learn a model from sequences, with or without known states.

    The model is JSON. A .tsv output gets the log-likelihood of each iteration.

    \b
    Examples:
      seqpat hmm train data/lambda.fa --states 2 -o lambda.json
      seqpat hmm train genome.fa --labels islands.bed --order 1 -o islands.json
    """
    from seqpat import hmm
    from seqpat.compute import log
    from seqpat.hmm.reports import history_table
    from seqpat.hmm.storage import format_model

    given = {key: value for key, value in options.items() if value is not None}
    start = _load(job, model)[0] if model else None
    if start:
        _refuse("--model", **{key: options[key] for key in ("states", "order", "topology")})
    sequences = _read(job, files, start)
    reading = {key: value for key, value in job.reading.items() if value and key != "alphabet"}
    if job.reading["alphabet"] and not start:
        given["alphabet"] = sequences.alphabet
    if labels or label_column:
        kept = {key: given.pop(key) for key in _COUNTING if key in given}
        _refuse("labels", model=model, label_column=labels and label_column, **given)
        if job.wants("tsv"):
            raise click.UsageError("counting from labels has no iterations to write as TSV")
        trained = hmm.from_labels(sequences, _labels(job, files, labels, label_column), **kept)
        log.info("counted %s: %s", trained.summary, ", ".join(trained.states[:12]))
    else:
        _refuse("unlabelled data", background=options["background"])
        learn: Any = start.fit if start else hmm.train
        fit = learn(sequences, seed=job.seed, threads=job.threads, **given)
        if len(fit.candidates) > 1:
            for states, bic in zip(fit.candidates["states"], fit.candidates["bic"], strict=True):
                log.info(f"BIC {bic:,.1f} with {states} states{' (chosen)' * bool(bic == fit.bic)}")
        log.info("%s", fit)
        job.write(history_table(fit))
        trained = fit.model.replace(description=str(fit))
    job.put("json", format_model(trained.replace(reading=reading)))
    job.draw(trained)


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
    """Cut sequences into segments of one state. bedGraph holds posteriors.

    \b
    Example:
      seqpat hmm decode data/beta_globin.embl --model cpg -o islands.bed -o islands.png
    """
    from seqpat.compute import log
    from seqpat.hmm import posterior_track

    hmm, files = _load(job, model, *files)
    hmm.state_numbers(states)
    sequences = _read(job, files, hmm)
    if job.wants(*_SEGMENTS, *PICTURES):
        best = hmm.viterbi if method == "viterbi" else hmm.posterior_path
        decoded = best(sequences, threads=job.threads)
        _write_segments(job, decoded, states)
        job.draw(decoded, threads=job.threads)
    if job.wants("bedgraph"):
        if not states:
            log.info("the bedGraph is of %r; --state picks another", hmm.states[-1])
        track = posterior_track(hmm, sequences, states or hmm.states[-1], threads=job.threads)
        for rows in track:
            job.put("bedgraph", rows)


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
    """Give each record's log-likelihood, and its log-odds against a null model.

    \b
    Example:
      seqpat hmm score data/beta_globin.embl --model cpg
    """
    from seqpat.hmm import HMM, score_table

    hmm, files = _load(job, model, *files)
    if null == "uniform":
        count = len(hmm.symbols)
        baseline: HMM | None = HMM([1], [[1]], [[1 / count] * count], hmm.alphabet)
    else:
        baseline = _load(job, null)[0] if null else None
    table = score_table(hmm, _read(job, files, hmm), null=baseline, threads=job.threads)
    job.write(table)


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
    """Draw random sequences. TSV, BED and GFF3 outputs get their true states.

    The output is FASTA, or for a model of words, lines or a column, text that is cut likewise.

    \b
    Example:
      seqpat hmm sample --model cpg --length 100000 -o random.fa -o truth.bed
    """
    from seqpat.hmm.text import format_stream, own_reading

    hmm = _only_model(job, model, argument)
    if not job.targets:
        job.targets.append(("text" if own_reading(hmm) else "fasta", None))
    drawn = hmm.sample(length, count=count, seed=job.seed)
    for file in job.files("text"):
        file.writelines(format_stream(hmm, drawn.sequences))
    job.write(drawn.sequences)
    _write_segments(job, drawn)


@command.command()
@click.argument("argument", required=False, metavar="[MODEL]")
@_MODEL
@figure_options
@as_job("tsv", "json", *PICTURES, reads=False)
def show(job: Job, argument: str | None, model: str | None) -> None:
    """List a model's states, or draw its diagram and emissions.

    \b
    Example:
      seqpat hmm show --model cpg -o cpg.png
    """
    from seqpat.compute import log
    from seqpat.hmm.reports import state_table
    from seqpat.hmm.storage import format_model

    hmm = _only_model(job, model, argument)
    log.info("%s", hmm.description or hmm.summary)
    job.write(state_table(hmm))
    job.put("json", format_model(hmm))
    job.draw(hmm)
