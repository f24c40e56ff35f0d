"""One run of a command: its inputs, its outputs, its messages and its exit code."""

import logging
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

import click

from seqpat.cli.options import PICTURES
from seqpat.compute.cluster import connected, on_cluster
from seqpat.compute.progress import log, progress_bar
from seqpat.core import SequenceSet, Table
from seqpat.core.encoding import share_alphabet
from seqpat.errors import OptionError, SeqpatError
from seqpat.io import read
from seqpat.io.reader import split_selector
from seqpat.io.tables import format_table
from seqpat.io.writer import format_of, open_output, write_text


@dataclass
class Job:
    """What every command shares. Files take their names only if the whole command succeeds."""

    threads: int | None
    seed: int
    reading: dict[str, Any]
    """The options of `seqpat.read`."""
    outputs: list[tuple[str, str]] = field(default_factory=list)
    """A format and a path for each, with `-` for standard output."""
    _inputs: list[str] = field(default_factory=list)
    _files: dict[tuple[str, str], IO[bytes]] = field(default_factory=dict)
    _stack: ExitStack = field(default_factory=ExitStack)

    def add_output(self, path: str, formats: Iterable[str]) -> None:
        """Plan a file, in the one of these formats that its extension names."""
        output = format_of(path, formats), path
        if not Path(path).parent.is_dir():
            raise OptionError(f"{path}: its folder does not exist; create it first")
        if output not in self.outputs:
            self.outputs.append(output)
        self.protect()

    def connect(self, address: str | None) -> None:
        """Send the command's portable tasks to the scheduler at this address."""
        if address:
            logging.getLogger("distributed").setLevel(logging.CRITICAL)  # its errors reach us too
            self._stack.enter_context(on_cluster(self._stack.enter_context(connected(address))))

    def protect(self, *sources: str | None) -> None:
        """Refuse to write over these inputs. `read` calls it; call it for any other input."""
        self._inputs += [os.fspath(split_selector(source)[0]) for source in sources if source]
        for _, path in self.outputs:
            if path != "-" and Path(path).is_file():
                inputs = ("/dev/stdin" if name == "-" else name for name in self._inputs)
                if any(Path(name).exists() and Path(name).samefile(path) for name in inputs):
                    raise OptionError(f"{path} is an input; choose another name for the output")

    def read_each(self, *sources: str) -> list[SequenceSet]:
        """The inputs, each over its own alphabet. One that is named twice is read once."""
        self.protect(*sources)
        found = {source: read(source, **self.reading) for source in dict.fromkeys(sources)}
        return [found[source] for source in sources]

    def read(self, *sources: str) -> list[SequenceSet]:
        """The inputs over one alphabet."""
        return share_alphabet(self.read_each(*sources))

    def wants(self, *formats: str) -> bool:
        return any(form in formats for form, _ in self.outputs)

    def files(self, *formats: str) -> Iterator[tuple[str, IO[bytes]]]:
        """The format and the open file of each output in one of these formats."""
        for output in self.outputs:
            form, path = output
            if form in formats:
                if output not in self._files:
                    self._files[output] = (
                        sys.stdout.buffer
                        if path == "-"
                        else self._stack.enter_context(open_output(path))
                    )
                yield form, self._files[output]

    def write_text(self, form: str, pieces: Iterable[str]) -> None:
        """Write to every output of this format. The pieces are not asked for if there is none."""
        if files := [file for _, file in self.files(form)]:
            for piece in pieces:
                for file in files:
                    write_text(file, [piece])

    def write_tables(self, batches: Iterable[Table], *formats: str) -> None:
        """Stream the batches of one table to every output in one of these formats."""
        for k, batch in enumerate(batches):
            for form in formats:
                self.write_text(form, format_table(batch, form, header=k == 0))

    def write_figure(self, figure: Any) -> None:
        """Save a matplotlib figure to every picture output."""
        from seqpat.plot import save

        for form, file in self.files(*PICTURES):
            save(figure, file, format=form)

    def __enter__(self) -> "Job":
        return self

    def __exit__(self, *error: Any) -> None:
        with ExitStack() as stack:
            if error[0] is not None:
                self._stack.__exit__(*error)
                return
            stack.enter_context(self._stack)
            for file in self._files.values():  # a full disk must show before any file is named
                file.flush()


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        click.echo(f"seqpat: {record.getMessage()}", err=True)


def _bar(steps: Iterable[Any], total: int | None, label: str) -> Iterator[Any]:
    from tqdm import tqdm

    shape = "{desc} {bar} {percentage:3.0f}% {remaining} left" if total else None
    yield from tqdm(steps, desc=label, total=total, delay=0.7, leave=False, bar_format=shape)


def _failure(error: BaseException) -> tuple[int, str]:
    if isinstance(error, KeyboardInterrupt):
        return 130, "interrupted"
    if isinstance(error, SeqpatError):
        return (2 if isinstance(error, OptionError) else 1), str(error)
    if isinstance(error, OSError) and error.strerror:
        cure = "; check the path" if error.filename else ""
        return 1, ": ".join(filter(None, (str(error.filename or ""), error.strerror))) + cure
    if isinstance(error, MemoryError):
        return 1, "out of memory; try a part of the input, or fewer threads"
    return 1, f"internal error ({error!r}); please report it with the output of --debug"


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
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or exit flushes again
        raise SystemExit(141) from None
    except (Exception, KeyboardInterrupt) as error:
        if debug or isinstance(error, click.ClickException | click.exceptions.Exit):
            raise
        code, message = _failure(error)
        log.error("%s", message)
        raise SystemExit(code) from None
    finally:
        progress_bar.reset(token)
        log.setLevel(level)
        log.removeHandler(handler)
