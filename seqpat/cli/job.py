"""One run of a command: its inputs, its outputs, its messages and its exit code."""

import logging
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from seqpat.compute.cluster import connected, on_cluster
from seqpat.core import Array, Result, SequenceSet
from seqpat.core.encoding import share_alphabet
from seqpat.errors import OptionError
from seqpat.formats import PICTURES
from seqpat.io import Records, read
from seqpat.io.files import PathLike, is_folder, split_sheet
from seqpat.io.selectors import split_selector
from seqpat.io.writer import Outputs, format_of


class Job(Outputs):
    """What every command shares. Files take their names only if the whole command succeeds."""

    def __init__(
        self, threads: int | None, seed: int, reading: dict[str, Any], figure: dict[str, Any]
    ) -> None:
        super().__init__()
        self.threads, self.seed = threads, seed
        self.reading = reading
        """The options of `seqpat.read`."""
        self.figure = figure
        """The title, size and dpi."""
        self._inputs: list[str] = []

    def add_output(self, path: str, formats: Iterable[str]) -> None:
        """Plan a file, in the one of these formats that its extension names."""
        self.add_target(format_of(path, formats), path)

    def add_target(self, form: str, path: str) -> None:
        output = form, None if path in ("-", "/dev/stdout") else path
        if not Path(path).parent.is_dir():
            raise OptionError(f"{path}: its folder does not exist; create it first")
        if output not in self.targets:
            self.targets.append(output)
        self.protect()

    def connect(self, address: str | None) -> None:
        """Send the command's portable tasks to the scheduler at this address."""
        if address:
            logging.getLogger("distributed").setLevel(logging.CRITICAL)  # its errors reach us too
            self.stack.enter_context(on_cluster(self.stack.enter_context(connected(address))))

    def protect(self, *sources: str | None) -> None:
        """Refuse to write over these inputs. `read` calls it; call it for any other input."""
        self._inputs += [os.fspath(split_sheet(split_selector(s)[0])[0]) for s in sources if s]
        for _, path in self.targets:
            if path is not None and Path(path).is_file():
                inputs = ("/dev/stdin" if name == "-" else name for name in self._inputs)
                if any(self._holds(name, path) for name in inputs):
                    raise OptionError(f"{path} is an input; choose another name for the output")

    def _holds(self, source: str, path: PathLike) -> bool:
        if is_folder(source) and self.reading:
            from seqpat.io.folders import would_read

            return would_read(source, path, self.reading["symbols"])
        return Path(source).exists() and Path(source).samefile(path)

    def read_each(self, *sources: str) -> list[SequenceSet]:
        """The inputs, each over its own alphabet. One that is named twice is read once."""
        self.protect(*sources)
        found = {source: self.read_together(source) for source in dict.fromkeys(sources)}
        return [found[source] for source in sources]

    def read_together(self, *sources: str) -> SequenceSet:
        """Files and folders as one set."""
        self.protect(*sources)
        return read(*sources, **self.reading, threads=self.threads)

    def read(self, *sources: str) -> list[SequenceSet]:
        """The inputs over one alphabet."""
        return share_alphabet(self.read_each(*sources))

    def read_records(self, source: str, label_column: str | None = None) -> Records:
        """Sequences or a feature table, of which `label_column` is no feature."""
        self.protect(source)
        from seqpat.io.features import read_records

        return read_records(source, aside=[label_column], **self.reading)

    def take_labels(self, records: Records, options: dict[str, Any]) -> Array | None:
        """Remove the options that `label_options` added, and give the labels if any is set."""
        ways = {key: options.pop(f"label_{key}") for key in ("column", "field", "pattern")}
        self.protect(path := options.pop("labels"))
        from seqpat.io.labels import labels_of

        return labels_of(records, path, **ways) if path or any(ways.values()) else None

    def read_training(
        self, sources: tuple[str, ...], options: dict[str, Any]
    ) -> tuple[Records, Array]:
        """The records of these files and their labels. It also removes the label options."""
        from seqpat.classifiers import read_labelled

        self.protect(*sources, options["labels"], options.get("matrix"), options.get("loss"))
        keys = "labels", "label_column", "label_field", "label_pattern"
        return read_labelled(*sources, **{key: options.pop(key) for key in keys}, **self.reading)

    def read_queries_and_training(
        self, queries: str, training: tuple[str, ...], options: dict[str, Any]
    ) -> tuple[Records, Records, Array]:
        if [queries, *training, options["labels"]].count("-") > 1:
            raise OptionError("only one input can be standard input", "save the others as files")
        column = options["label_column"]
        records, labels = self.read_training(training, options)
        return self.read_records(queries, column), records, labels

    def draw(self, result: Result, **options: Any) -> None:
        """Save the result's figure to every picture output. `options` are its own function's."""
        if self.wants(*PICTURES):
            from seqpat.plot import save
            from seqpat.plot.canvas import drawer_of

            axes = drawer_of(result)(result, **self.figure, **options)
            for form in PICTURES:
                for file in self.files(form):
                    save(axes, file, format=form)
