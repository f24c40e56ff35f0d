"""The options that commands share: those of every job, then groups that several take."""

import functools
import glob
import re
import sys
from collections.abc import Callable
from typing import Any

import click

from seqpat.formats import extensions, is_folder, with_workbook

Decorator = Callable[[Callable[..., None]], Callable[..., None]]

# The library's own lists would be too slow to import for `--help`. Tests hold them alike.
METHODS = "knn bayes gaussian perceptron network tree svm sites markov hmm".split()  # noqa: SIM905
_METRICS = "divergence edit hamming identity cost jaccard cosine mash outline".split()  # noqa: SIM905

_COUNT = click.IntRange(1)
_FIGURE: tuple[str, ...] = ("title", "size", "dpi")
_LISTS_OF_FILES = ("files", "images", "databases", "genomes", "inputs")
_READING = {
    "--alphabet": {
        "metavar": "NAME",
        "help": "dna, protein, bits, text, or the letters themselves.  [default: inferred]",
    },
    "--symbols": {
        "type": click.Choice(["chars", "words", "lines", "bytes", "events", "code", "prose"]),
        "help": "Read any file as a stream of these.",
    },
    "--rename": {"is_flag": True, "help": "code: take all identifiers for the same."},
    "--language": {"metavar": "NAME", "help": "code: its language.  [default: by the file's name]"},
    "--per-line": {"is_flag": True, "help": "Make each line its own sequence."},
    "--column": {"metavar": "NAME", "help": "Read this column of a table."},
    "--levels": {
        "type": int,
        "metavar": "N",
        "help": "Cut its numbers into N ordered levels; 0 for none.  [default: 12 if measured]",
    },
    "--group-by": {
        "metavar": "NAME|REGEX",
        "help": "Make a sequence for each key: in this column, or matched in each line.",
    },
}


class DefaultGroup(click.Group):
    """Its first command is the one that runs if none is named."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args and args[0] not in (*self.commands, *ctx.help_option_names):
            args = [next(iter(self.commands)), *args]
        return super().parse_args(ctx, args)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


def stack(*decorators: Decorator) -> Decorator:
    """Several options as one decorator, listed in this order."""
    return lambda function: functools.reduce(lambda f, d: d(f), reversed(decorators), function)


def expanded(paths: tuple[str, ...]) -> tuple[str, ...]:
    """Windows's shells leave wildcards to the program. Click would expand patterns too."""
    if sys.platform != "win32":
        return paths
    found = (sorted(glob.glob(path.replace("[", "[[]"))) or [path] for path in paths)  # noqa: PTH207
    return tuple(path for each in found for path in each)


def as_job(
    *formats: str,
    to_terminal: bool = True,
    reads: bool = True,
    spreads: bool = False,
    folders: bool = False,
) -> Decorator:
    """Add the shared options, and hand the command a `Job` as its first argument.

    With neither `-o` nor `--format`, the first format goes to standard output if `to_terminal`.
    A command that `spreads` has portable tasks, and takes `--scheduler`. With `folders`, an output
    may be one, and then has the format "folder".
    """
    endings = " ".join(extensions(with_workbook(formats)))
    outputs = (
        click.option(
            *("-o", "--output", "paths"),
            multiple=True,
            type=click.Path(dir_okay=folders, allow_dash=True),
            help=f"Write here; may be repeated. The extension picks the format: {endings}.",
        ),
        click.option(
            *("--format", "form"),
            type=click.Choice(with_workbook(formats), case_sensitive=False),
            help="Write this format to standard output.",
        ),
    )
    shared = stack(
        *outputs * bool(formats),
        *(click.option(flag, **kind) for flag, kind in _READING.items() if reads),  # type: ignore[arg-type]
        click.option(
            "-j", "--threads", type=click.IntRange(1), help="[default: all cores allowed]"
        ),
        *[click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")]
        * spreads,
        click.option("--seed", type=click.IntRange(0), default=0, help="For anything random."),
        click.option("-q", "--quiet", is_flag=True, help="Print no notices and no progress."),
        click.option("--debug", is_flag=True, help="Show a traceback on errors."),
    )

    def decorate(function: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(function)
        def command(paths: tuple[str, ...] = (), form: str | None = None, **options: Any) -> None:
            from seqpat.cli.job import Job
            from seqpat.cli.messages import reporting

            options |= {k: expanded(v) for k, v in options.items() if k in _LISTS_OF_FILES}
            keys = [flag[2:].replace("-", "_") for flag in _READING if reads]
            reading = {key: options.pop(key) for key in keys}
            figure = {key: options.pop(key) for key in _FIGURE if key in options}
            with (
                reporting(quiet=options.pop("quiet"), debug=options.pop("debug")),
                Job(options.pop("threads"), options.pop("seed"), reading, figure) as job,
            ):
                devices = ("-", "/dev/stdout")
                if form or set(paths) & set(devices) or (to_terminal and formats and not paths):
                    job.targets.append((form or formats[0], None))
                for path in paths:
                    if folders and is_folder(path):
                        job.targets.append(("folder", path))
                    elif path not in devices:
                        job.add_output(path, formats)
                job.connect(options.pop("scheduler", None))
                function(job, **options)

        return shared(command)

    return decorate


class _Size(click.ParamType):  # type: ignore[type-arg, unused-ignore]
    name = "W[xH]"

    def convert(self, value: Any, param: Any, ctx: Any) -> tuple[float, float | None]:
        try:
            width, height, *_ = *map(float, value.lower().replace(",", "x").split("x", 1)), None
        except ValueError:
            self.fail(f"{value!r} is not a size in inches, such as 7 or 7x5", param, ctx)
        if not all(2 <= side <= 100 for side in (width, height) if side is not None):
            self.fail("a side is from 2 to 100 inches", param, ctx)
        return float(width or 0), height


title_option = click.option("--title", help="The figure's title.")
figure_options = stack(
    title_option,
    click.option("--size", type=_Size(), help="The figure's width, or width x height, in inches."),
    click.option("--dpi", type=click.IntRange(30, 2400), help="Dots per inch.  [default: 200]"),
)

# A matrix may be a file, so a command that takes these passes it to `Job.protect`.
scoring_options = stack(
    click.option(
        "--matrix",
        metavar="NAME|FILE",
        help="A substitution matrix.  [default: BLOSUM62 for proteins]",
    ),
    click.option("--match", type=float, help="Score of equal symbols.  [default: 2 for DNA, or 1]"),
    click.option(
        "--mismatch", type=float, help="Signed score of others.  [default: -3 for DNA, or -1]"
    ),
    click.option(
        "--gap-open",
        type=float,
        help="Cost of a gap's first symbol.  [default: 7 for DNA, 12 for proteins, or 2]",
    ),
    click.option(
        "--gap-extend", type=float, help="Cost of each further one.  [default: 2 for DNA, or 1]"
    ),
    click.option(
        "--preset",
        type=click.Choice(["needle", "water", "blastn", "blastp"]),
        help="Take that program's settings as the defaults.",
    ),
)


def _weights(_: object, __: object, pairs: tuple[str, ...]) -> dict[str, float] | None:
    try:
        return {key: float(value) for key, value in (p.rsplit("=", 1) for p in pairs)} or None
    except ValueError:
        raise click.BadParameter("give a name and a number, as in texture=2") from None


def metric_options(*more: str, strand: str = "both, unless --metric aligns them") -> Decorator:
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


strand_option = click.option(
    "--strand", type=click.Choice(["forward", "both"]), help="[default: both for DNA]"
)


def _span(_: object, __: object, text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    found = re.fullmatch(r"(\d+)-(\d+)", text.replace(",", ""))
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise click.BadParameter("give the first and the last, as in 101-160")
    return int(found[1]) - 1, int(found[2])


columns_option = click.option(
    "--columns", metavar="START-END", callback=_span, help="Draw only these."
)


def significance_option(of: str) -> Decorator:
    return click.option(
        "--significance",
        type=float,
        default=0.01,
        show_default=True,
        help=f"The chance of any {of} in input that has none.",
    )


label_options = stack(
    click.option("--labels", metavar="FILE", help="A table with the columns name and label."),
    click.option("--label-column", metavar="NAME", help="This column of it, or of the features."),
    click.option(
        "--label-field",
        metavar="KEY|N",
        help="The headers' KEY=value, a rank such as genus, or field N (-1 is the last).",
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
