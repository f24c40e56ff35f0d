"""What every result has in common: it is immutable, pickles whole, and can be written and shown."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import fields
from importlib import import_module
from io import BytesIO
from types import MappingProxyType
from typing import Any, ClassVar, TypeAlias

import numpy as np

from seqpat.core.arrays import frozen

Content: TypeAlias = "Result | Iterable[str] | bytes"
"""What goes into a file: a table or sequences for the writer to lay out, or the finished text."""


class Result:
    """The base of the frozen dataclasses that calls return.

    A subclass declares all that it holds as fields. Their arrays and dicts are made read-only.
    """

    formats: ClassVar[tuple[str, ...]] = ()
    """The formats of data that `seqpat.write` and the result's command can write it in."""
    figure: ClassVar[str | None] = None
    """The name of the function in `seqpat.plot` that draws it."""

    def __post_init__(self) -> None:
        values = vars(self)
        for key, value in values.items():
            if type(value) is np.ndarray:
                values[key] = frozen(value)
            elif isinstance(value, dict):
                values[key] = MappingProxyType(value)

    def contents(self, formats: Collection[str]) -> Iterator[tuple[str, Content]]:
        """Each of these formats with what its file holds.

        A result too large to hold yields a format again for each batch, so that one pass over
        it fills all the files.
        """
        return ((form, self) for form in formats)

    def __getstate__(self) -> dict[str, Any]:
        state = {f.name: getattr(self, f.name) for f in fields(self) if f.init}  # type: ignore[arg-type]
        return {key: dict(v) if isinstance(v, MappingProxyType) else v for key, v in state.items()}

    def __setstate__(self, state: Mapping[str, Any]) -> None:
        self.__init__(**state)  # type: ignore[misc]

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, Any]:
        """In a notebook, the figure. This is the one place where a value reaches up to `plot`."""
        if self.figure is None:
            return {}
        plot, picture = import_module("seqpat.plot"), BytesIO()
        plot.save(plot.draw(self, dpi=100), picture, format="png")
        return {"image/png": picture.getvalue()}
