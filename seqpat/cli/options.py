"""The options that commands share."""

import functools
from collections.abc import Callable
from typing import Any

import click

from seqpat.formats import extensions

Decorator = Callable[[Callable[..., None]], Callable[..., None]]

_FIGURE: tuple[str, ...] = ("title", "size", "dpi")
_READING = {
    "--alphabet": {
        "metavar": "NAME",
        "help": "dna, protein, bits, text, or the letters themselves.  [default: inferred]",
    },
    "--symbols": {
        "type": click.Choice(["chars", "words", "lines", "bytes"]),
        "help": "Read any file as a stream of these.",
    },
    "--per-line": {"is_flag": True, "help": "Make each line its own sequence."},
    "--column": {"metavar": "NAME", "help": "Read this column of a CSV or TSV file."},
    "--group-by": {"metavar": "NAME", "help": "Make a sequence for each key in this column."},
}


def stack(*decorators: Decorator) -> Decorator:
    """Several options as one decorator, listed in this order."""
    return lambda function: functools.reduce(lambda f, d: d(f), reversed(decorators), function)


def as_job(
    *formats: str, to_terminal: bool = True, reads: bool = True, spreads: bool = False
) -> Decorator:
    """Add the shared options, and hand the command a `Job` as its first argument.

    With neither `-o` nor `--format`, the first format goes to standard output if `to_terminal`.
    A command that `spreads` has portable tasks, and takes `--scheduler`.
    """
    endings = " ".join(extensions(formats))
    shared = stack(
        click.option(
            *("-o", "--output", "paths"),
            multiple=True,
            type=click.Path(dir_okay=False, allow_dash=True),
            help=f"Write here; may be repeated. The extension picks the format: {endings}.",
        ),
        click.option(
            *("--format", "form"),
            type=click.Choice(formats, case_sensitive=False),
            help="Write this format to standard output.",
        ),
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
        def command(paths: tuple[str, ...], form: str | None, **options: Any) -> None:
            from seqpat.cli.job import Job
            from seqpat.cli.messages import reporting

            keys = [flag[2:].replace("-", "_") for flag in _READING if reads]
            reading = {key: options.pop(key) for key in keys}
            figure = {key: options.pop(key) for key in _FIGURE if key in options}
            with (
                reporting(quiet=options.pop("quiet"), debug=options.pop("debug")),
                Job(options.pop("threads"), options.pop("seed"), reading, figure) as job,
            ):
                devices = ("-", "/dev/stdout")
                if form or set(paths) & set(devices) or (to_terminal and not paths):
                    job.targets.append((form or formats[0], None))
                for path in paths:
                    if path not in devices:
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


figure_options = stack(
    click.option("--title", help="The figure's title."),
    click.option("--size", type=_Size(), help="The figure's width, or width x height, in inches."),
    click.option("--dpi", type=click.IntRange(30, 2400), help="Dots per inch.  [default: 200]"),
)
