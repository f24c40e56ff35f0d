"""The files that several paths or a folder stand for, and a short name for each."""

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from seqpat.compute import log
from seqpat.core.conversion import SEQUENCE_FILE
from seqpat.core.previews import counted
from seqpat.errors import DataError
from seqpat.io import files
from seqpat.io.files import PathLike
from seqpat.io.selectors import split_selector

_INSTALLED = ("node_modules", "site-packages", "dist-packages")
"""Folders of other people's code."""
_NO_SEQUENCES = (".txt", ".csv", ".tsv", ".xlsx", ".gff", ".gff3")
"""Beside sequence files, these are more often notes and annotations."""


class Member(NamedTuple):
    path: str
    """With its `:NAME` or region, if it was given one."""
    name: str
    """The path from the folder that holds all of the members."""
    is_named: bool
    """Whether it was asked for by itself, and not just found in a folder."""


def _is_installed(folder: Path) -> bool:
    marks = "pyvenv.cfg", "conda-meta"
    return folder.name in _INSTALLED or any(os.path.exists(folder / mark) for mark in marks)  # noqa: PTH110 (never raises)


def _raise(error: OSError) -> None:
    raise error


def _walk(top: PathLike, skipped: list[str]) -> Iterator[str]:
    """Hidden files aside. Links to folders are not followed."""
    for folder, inner, names in os.walk(top, onerror=_raise):
        shown = sorted(name for name in inner if name[0] != "." and name != "__pycache__")
        inner[:] = [name for name in shown if not _is_installed(Path(folder, name))]
        skipped += [name for name in shown if name not in inner]
        paths = (os.path.join(folder, name) for name in sorted(names) if name[0] != ".")  # noqa: PTH118 (quicker)
        yield from filter(os.path.isfile, paths)


def _holds_sequences(path: str) -> bool:
    plain = Path(path.lower())
    plain = plain.with_suffix("") if plain.suffix in files.COMPRESSED else plain
    return bool(SEQUENCE_FILE.fullmatch(plain.name)) and plain.suffix not in _NO_SEQUENCES


def _filter_for(symbols: str | None) -> tuple[Callable[[str], bool], str]:
    """Which of a folder's files are read, and what those are called."""
    if symbols in ("code", "prose"):
        from seqpat.io.languages import is_code, may_be_prose

        return (is_code, "source files") if symbols == "code" else (may_be_prose, "text files")
    return (bool, "files") if symbols else (_holds_sequences, "sequence files")


def would_read(folder: PathLike, path: PathLike, symbols: str | None) -> bool:
    """Whether an existing file is among a folder's members."""
    found = filter(_filter_for(symbols)[0], _walk(folder, []))
    return any(map(Path(path).samefile, found))


def _in_folder(folder: PathLike, symbols: str | None) -> list[str]:
    (suits, kind), skipped = _filter_for(symbols), list[str]()
    every = list(_walk(folder, skipped))
    if not (found := list(filter(suits, every))):
        other = "code" if any(map(_filter_for("code")[0], every)) else "prose"
        cure = f"pass `symbols='{other}'`, or name the files" if other != symbols else "name them"
        raise DataError(f"the folder has no {kind}", cure if every else "", file=os.fspath(folder))
    left = [counted(len(every) - len(found), "other file")] * (len(every) > len(found))
    left += dict.fromkeys(skipped)
    but = f", and not {' or '.join(left)}" * bool(left)
    log.info("%s: reading %s%s", os.fspath(folder), counted(len(found), kind[:-1]), but)
    return found


def members(paths: Sequence[PathLike], symbols: str | None) -> tuple[list[Member], str]:
    """Each file once, whatever links lead to it, and the name of the folder that holds them."""
    found: dict[object, tuple[str, Path, bool]] = {}
    tops = []
    for source in (os.fspath(path) for path in paths):
        path, part = split_selector(source)
        whole = Path(os.path.abspath("stdin" if path == "-" else path))  # noqa: PTH100 (keeps links)
        tops.append(whole if (is_folder := path != "-" and whole.is_dir()) else whole.parent)
        if not is_folder:
            found[os.path.realpath(path), part] = source, whole, True
            continue
        if part is not None:
            raise DataError("a folder has no parts", "give the file's own path", file=source)
        for each in sorted(_in_folder(source, symbols), key=os.path.islink):
            entry = each, Path(os.path.abspath(each)), False  # noqa: PTH100
            found.setdefault((os.path.realpath(each), None), entry)
    shared = [parts[0] for parts in zip(*(top.parts for top in tops), strict=False)]
    while any(top.parts[: len(shared)] != tuple(shared) for top in tops):
        shared.pop()
    named = [Member(p, "/".join(w.parts[len(shared) :]), own) for p, w, own in found.values()]
    return named, Path(*shared).name or "files"
