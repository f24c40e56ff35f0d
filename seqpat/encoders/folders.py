"""Which files are meant, by what names, and which of them are the frames of one series."""

import os
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import TypeAlias

from seqpat.compute import log
from seqpat.encoders.pictures import is_animation
from seqpat.io.files import PathLike, stem

Sources: TypeAlias = PathLike | Iterable[PathLike]
"""Files and folders, or one of either."""

_ENDINGS = {
    *(".png", ".jpg", ".jpeg", ".gif", ".bmp", ".pbm", ".pgm", ".ppm", ".pnm"),
    *(".tif", ".tiff", ".webp", ".heic"),  # the last cannot be read, and is not to be passed over
}


def as_paths(sources: Sources) -> list[str]:
    if isinstance(sources, str | os.PathLike):
        return [os.fspath(sources)]
    return [os.fspath(source) for source in sources]


def natural_order(path: PathLike) -> list[tuple[str, int]]:
    """An order in which frame2 comes before frame10."""
    return [(text, int(n or -1)) for text, n in re.findall(r"(\D*)(\d*)", os.fspath(path))]


def pictures_in(folder: PathLike) -> list[Path]:
    """The pictures in a folder and the folders below it, hidden ones aside."""
    found = (
        path
        for path in Path(folder).rglob("*")
        if path.suffix.lower() in _ENDINGS
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
        and not path.is_dir()
    )
    return sorted(found, key=natural_order)


def name_files(paths: Iterable[PathLike]) -> dict[str, PathLike]:
    """Each file by its stem, or where stems repeat, by as much of its path as tells it apart."""
    files = {Path(os.path.abspath(path)): path for path in paths}  # noqa: PTH100 (keeps links)
    names = {place: stem(path) for place, path in files.items()}
    for keep_ending in (False, True):
        counts = Counter(names.values())
        if shared := [place for place, name in names.items() if counts[name] > 1]:
            root = os.path.commonpath([place.parent for place in files])
            for place in shared:
                longer = place if keep_ending else place.with_suffix("")
                names[place] = longer.relative_to(root).as_posix()
    return {names[place]: path for place, path in files.items()}


def files_of(sources: Sources) -> dict[str, list[PathLike]]:
    """For each folder its pictures, and for each file itself."""
    return {s: [*pictures_in(s)] if Path(s).is_dir() else [s] for s in as_paths(sources)}


def list_pictures(sources: Sources) -> dict[str, PathLike]:
    """The pictures among these files and folders, by the names that their records take."""
    return name_files(path for paths in files_of(sources).values() for path in paths)


def _as_meant(paths: list[str]) -> list[str]:
    """A shell expands `*.png` to 1, 10, 2, which nobody means. Two frames may go either way."""
    counted = sorted(paths, key=natural_order)
    if len(paths) > 2 and paths == sorted(paths) != counted:
        log.info("taking the frames in the order of their numbers")
        return counted
    return paths


def list_series(sources: Sources) -> dict[str, list[PathLike]]:
    """Each series by name: an animation, the stills of one folder, or the stills named singly."""
    series: dict[PathLike, list[PathLike]] = {}
    loose: list[str] = []
    for source in as_paths(sources):
        if Path(source).is_dir():
            found: dict[PathLike, list[PathLike]] = {}
            for path in pictures_in(source):
                folder = f"{path.parent.resolve()}.frames"  # an ending, for the name to lose
                found.setdefault(path if is_animation(path) else folder, []).append(path)
            series |= found
        elif source != "-" and is_animation(source):
            series[source] = [source]
        else:
            loose.append(source)
    if loose := _as_meant(loose):
        series[loose[0]] = list(loose)
    return {name: series[path] for name, path in name_files(series).items()}
