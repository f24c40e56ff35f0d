"""Which files are the frames of one series."""

from collections.abc import Iterable
from pathlib import Path

from seqpat.compute import log
from seqpat.encoders.pictures import is_animation, name_files, natural_order, pictures_in
from seqpat.io.files import PathLike


def _as_meant(paths: list[str]) -> list[str]:
    """A shell expands `*.png` to 1, 10, 2, which nobody means. Two frames may go either way."""
    counted = sorted(paths, key=natural_order)
    if len(paths) > 2 and paths == sorted(paths) != counted:
        log.info("taking the frames in the order of their numbers")
        return counted
    return paths


def group_frames(sources: Iterable[str]) -> dict[str, list[PathLike]]:
    """Each series by name: an animation, the stills of one folder, or the stills named singly."""
    series: dict[PathLike, list[PathLike]] = {}
    loose: list[str] = []
    for source in sources:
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
