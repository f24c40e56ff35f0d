"""Notices, progress and errors on standard error, in the words of the command line."""

import errno
import logging
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import click

from seqpat.compute.progress import log, progress_bar
from seqpat.errors import LimitError, OptionError, SeqpatError

_KEYWORD = re.compile(r"`([a-z][a-z_]*)(?:='?([^`']*)'?)?`")
_OTHERWISE_NAMED = {"`client`": "--scheduler", "`top=None`": "--all"}


def with_flags(message: str, parameters: Iterable[click.Parameter] = ()) -> str:
    """The library's message, with a flag for each keyword that it quotes. See `seqpat.errors`.

    >>> with_flags("raise `min_length`, or pass `strand='forward'` and `overlap=False`")
    'raise --min-length, or pass --strand forward and --no-overlap'
    """
    options = {option.name: option for option in parameters if isinstance(option, click.Option)}

    def flag(quoted: re.Match[str]) -> str:
        key, value = quoted.groups()
        option, plain = options.get(key), key.replace("_", "-")
        name = max(option.opts, key=len) if option else f"--{plain}"
        if value == "False":
            return option.secondary_opts[0] if option and option.secondary_opts else f"--no-{plain}"
        return name if value in (None, "True") else f"{name} {value}"

    return _KEYWORD.sub(lambda quoted: _OTHERWISE_NAMED.get(quoted[0]) or flag(quoted), message)


def _is_offered(quoted: re.Match[str], parameters: list[click.Parameter]) -> bool:
    """Whether a command has the option, and the choice, that a message names."""
    flag, _, value = with_flags(quoted[0], parameters).partition(" ")
    for option in parameters:
        if flag in (*option.opts, *option.secondary_opts):
            return not value or value in getattr(option.type, "choices", [value])
    return False


def offered_cure(cure: str, parameters: list[click.Parameter]) -> str:
    """The alternatives, parted by ", or", that a command has. Shared code knows no command."""
    return ", or ".join(
        way
        for way in cure.split(", or ")
        if all(_is_offered(quoted, parameters) for quoted in _KEYWORD.finditer(way))
    )


class _Messages(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.parameters = click.get_current_context().command.params

    def emit(self, record: logging.LogRecord) -> None:
        click.echo(f"seqpat: {with_flags(record.getMessage(), self.parameters)}", err=True)


def _bar(steps: Iterable[Any], total: int | None, label: str) -> Iterator[Any]:
    from tqdm import tqdm

    shape = "{desc} {bar} {percentage:3.0f}% {remaining} left" if total else None
    yield from tqdm(steps, desc=label, total=total, delay=0.7, leave=False, bar_format=shape)


def _failure(error: BaseException, parameters: list[click.Parameter]) -> tuple[int, str]:
    if isinstance(error, KeyboardInterrupt):
        return 130, "interrupted"
    if isinstance(error, SeqpatError):
        otherwise = "take a part of the input" if isinstance(error, LimitError) else ""
        error.cure = error.cure and (offered_cure(error.cure, parameters) or otherwise)
        return (2 if isinstance(error, OptionError) else 1), str(error)
    if isinstance(error, PermissionError) and error.filename2:  # Windows replaces no open file
        return 1, f"{error.filename2} cannot be replaced; close it in other programs"
    if isinstance(error, OSError) and error.strerror:
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        cure = "; make room, or write elsewhere" if is_full else "; check the path"
        cure *= bool(error.filename)
        return 1, ": ".join(filter(None, (str(error.filename or ""), error.strerror))) + cure
    if isinstance(error, MemoryError):
        return 1, "out of memory; try a part of the input, or fewer threads"
    return 1, f"internal error ({error!r}); please report it with the output of --debug"


def _is_closed_pipe(error: BaseException) -> bool:
    """Windows calls it an invalid argument."""
    if sys.platform == "win32" and isinstance(error, OSError) and not error.filename:
        return error.errno in (errno.EPIPE, errno.EINVAL)
    return isinstance(error, BrokenPipeError)


@contextmanager
def reporting(*, quiet: bool, debug: bool) -> Iterator[None]:
    """Show notices and progress, and turn any error into one line and an exit code."""
    handler, level = _Messages(), log.level
    logging.getLogger("matplotlib").setLevel(logging.NOTSET if debug else logging.ERROR)
    log.addHandler(handler)
    log.setLevel(logging.ERROR if quiet else logging.INFO)
    token = progress_bar.set(_bar if sys.stderr.isatty() and not quiet else None)
    try:
        yield
    except (Exception, KeyboardInterrupt) as error:
        if _is_closed_pipe(error):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or exit flushes again
            raise SystemExit(141) from None
        if debug or isinstance(error, click.ClickException | click.exceptions.Exit):
            raise
        code, message = _failure(error, handler.parameters)
        log.error("%s", message)
        raise SystemExit(code) from None
    finally:
        progress_bar.reset(token)
        log.setLevel(level)
        log.removeHandler(handler)
