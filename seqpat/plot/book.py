"""Many figures, drawn one at a time: the pages of a PDF, or the files of a folder."""

import re
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from matplotlib.axes import Axes

from seqpat.errors import OptionError
from seqpat.io.files import PathLike

_LONGEST_STEM = 100


@dataclass(frozen=True, eq=False)
class Book:
    """Iterating gives each record's name and its axes. `seqpat.plot.save` writes them all."""

    count: int
    pages: Callable[[], Iterator[tuple[str, Axes]]]

    def __len__(self) -> int:
        return self.count

    def __iter__(self) -> Iterator[tuple[str, Axes]]:
        return self.pages()

    def in_folder(self, folder: PathLike, format: str) -> Iterator[tuple[Axes, Path]]:
        """A name may hold anything, and come twice. So a file has a number, and plain letters."""
        Path(folder).mkdir(exist_ok=True)
        for number, (name, ax) in enumerate(self, 1):
            plain = re.sub(r"[^\w.-]+", "_", name, flags=re.ASCII)[:_LONGEST_STEM]
            yield ax, Path(folder, f"{number:0{len(str(self.count))}}_{plain}.{format}")

    def in_file(self, file: IO[bytes], format: str | None) -> Generator[tuple[Axes, Any]]:
        """Each page, and what to save it into."""
        from matplotlib.backends.backend_pdf import PdfPages

        if format == "pdf":
            with PdfPages(file, metadata={"CreationDate": None}) as pages:
                yield from ((ax, pages) for _, ax in self)
        elif self.count == 1:
            yield from ((ax, file) for _, ax in self)
        else:
            raise OptionError(
                f"`each` draws {self.count:,} pictures", "name a PDF, or a folder as in plots/"
            )
