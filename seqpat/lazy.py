"""Packages whose public names are listed in `__init__.pyi`, and imported on first use."""

import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

import lazy_loader


class _Package(ModuleType):
    def __setattr__(self, name: str, value: object) -> None:
        # Importing `plot/dotplot.py` would put that module in the place of `plot.dotplot`.
        if not (isinstance(value, ModuleType) and name in self.__all__):
            super().__setattr__(name, value)


def attach(package: str, file: str) -> tuple[Callable[[str], Any], Callable[[], Any], list[str]]:
    """The package's `__getattr__`, `__dir__` and `__all__`."""
    sys.modules[package].__class__ = _Package
    return lazy_loader.attach_stub(package, file)  # type: ignore[no-any-return]
