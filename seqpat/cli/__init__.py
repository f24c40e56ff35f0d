"""The command line. Commands import the library inside their bodies, to keep `--help` quick."""

import gc
import os
from importlib import import_module

import click

import seqpat
from seqpat.cli.interrupts import end_on_signals

SECTIONS = {
    "Compare": ("dotplot", "view", "compare", "align", "msa", "search", "distance", "tree"),
    "Find": ("find", "repeats", "events"),
    "Learn": ("hmm", "classify", "regress", "evaluate"),
    "Mine": ("features", "cluster", "outliers", "deviations", "segment", "discover", "associate"),
    "Files": ("info", "convert", "encode"),
}
"""Each name is a module of this package that holds a `command`."""


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in SECTIONS.values() for name in names]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        known = cmd_name in self.list_commands(ctx)
        return import_module(f"seqpat.cli.{cmd_name}").command if known else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.list_commands(ctx)))
        for title, names in SECTIONS.items():
            commands = {name.ljust(width): self.get_command(ctx, name) for name in names}
            with formatter.section(title):
                formatter.write_dl(
                    [(n, c.get_short_help_str(200)) for n, c in commands.items() if c]
                )


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(seqpat.__version__, prog_name="seqpat")
def main() -> None:
    """Dot plots and pattern matching for DNA, protein and any other stream of symbols.

    A FILE may be compressed, - for standard input, FILE:NAME for one record, or
    FILE:NAME:START-END for a region.
    """


def run() -> None:
    """The program. Most of a short run is imports, which the collector would only slow down."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin beside ours
    end_on_signals()
    gc.set_threshold(200_000, 20, 20)
    try:
        main(prog_name="seqpat", windows_expand_args=False)
    finally:
        gc.freeze()
