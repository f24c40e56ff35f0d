"""`seqpat encode KIND`. Each kind is a module of this package that holds a `command`."""

from importlib import import_module

import click

KINDS = ("chain", "iris", "upc", "led", "skin", "shape", "texture", "flow")

FAILED = "seqpat.encode.failed"
"""Set in the context's `meta` when a picture is left out."""


class _Kinds(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(KINDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"{__name__}.{cmd_name}").command if cmd_name in KINDS else None


@click.group("encode", cls=_Kinds, subcommand_metavar="KIND IMAGES...")
def command() -> None:
    """Turn pictures into sequences or feature rows.

    IMAGES are files or folders. A picture that cannot be read or holds no pattern is named on
    standard error; the rest are still encoded, and the exit status is 1.
    """


@command.result_callback()
@click.pass_context
def _finish(ctx: click.Context, /, _: None) -> None:
    """Fail only now, when the outputs have taken their names."""
    if ctx.meta.get(FAILED):
        ctx.exit(1)
