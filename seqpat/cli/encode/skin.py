from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from seqpat.cli.encode.options import images_argument, show_option
from seqpat.cli.options import as_job

if TYPE_CHECKING:
    from seqpat.cli.job import Job
    from seqpat.encoders.pictures import Picture
    from seqpat.encoders.results import Finding
    from seqpat.encoders.skin import SkinModel


def _paired(job: Job, pictures: str, masks: str, show: str | None) -> list[tuple[Any, Any]]:
    """Two files, or the files of the same name in two folders."""
    from seqpat.cli.encode.batch import list_files
    from seqpat.errors import DataError

    left, right = (list_files(job, [source], show) for source in (pictures, masks))
    if len(left) == len(right) == 1:
        return list(zip(left.values(), right.values(), strict=True))
    if lacking := [name for name in left if name not in right]:
        raise DataError(f"{masks} has no mask for {lacking[0]}; name each mask as its picture")
    return [(path, right[name]) for name, path in left.items()]


def _encode(model: SkinModel, picture: Picture) -> tuple[str, float, bytes, Finding]:
    from seqpat.encoders.pictures import format_mask
    from seqpat.encoders.results import Finding
    from seqpat.encoders.skin import find_skin

    mask = find_skin(picture, model)
    share, step = float(mask.mean()), max(mask.shape) // 600 + 1
    finding = Finding(f"{share:.1%} skin", mask=mask[::step, ::step].copy())
    return picture.name, share, format_mask(mask), finding


@click.command("skin")
@images_argument
@click.option(
    "--space",
    type=click.Choice(["rgb", "yiq", "hsv"], False),
    default="yiq",
    show_default=True,
    help="The colour space.",
)
@click.option(
    "--method",
    type=click.Choice(["naive", "gaussian"], False),
    default="naive",
    show_default=True,
    help="Naive Bayes, or the Gaussian with full covariance.",
)
@click.option("--train", metavar="TABLE", help="Learn from the columns r, g, b and label.")
@click.option(
    "--train-pictures",
    nargs=2,
    multiple=True,
    metavar="PICTURES MASKS",
    help="Learn from a picture and its mask, or two folders of them; may be repeated.",
)
@click.option("--masks", type=click.Path(file_okay=False), help="Write each mask in this folder.")
@show_option
@as_job("tsv", "png", reads=False)
def command(
    job: Job,
    images: tuple[str, ...],
    train: str | None,
    train_pictures: tuple[tuple[str, str], ...],
    masks: str | None,
    show: str | None,
    **options: Any,
) -> None:
    """Skin pixels as a mask, which `encode chain` can trace.

    \b
    Example:
      seqpat encode skin data/hand.png --format png | seqpat encode chain -
    """
    from itertools import chain

    from seqpat.cli.encode.batch import encode_each, list_files
    from seqpat.core import Table
    from seqpat.encoders.skin import SkinModel, picture_samples, table_samples
    from seqpat.errors import OptionError
    from seqpat.io.writer import open_output

    job.protect(train)
    files = list_files(job, images, show)
    if job.wants("png") and len(files) > 1:
        raise OptionError("a .png holds the mask of one picture; for several, use --masks FOLDER")
    pairs = [pair for sources in train_pictures for pair in _paired(job, *sources, show)]
    targets = {name: Path(masks, f"{name}.png") for name in files} if masks else {}
    inputs = {Path(path).resolve() for path in chain(files.values(), *pairs)}
    if taken := [path for path in targets.values() if path.resolve() in inputs]:
        raise OptionError(f"{taken[0]} is an input; choose another folder for --masks")
    if train or train_pictures:
        tables = [table_samples(train)] if train else []
        model = SkinModel.fit(chain(tables, picture_samples(pairs)), **options)
    else:
        model = SkinModel.built_in(**options)
    paths = map(str, files.values())
    found = encode_each(job, paths, partial(_encode, model), show=show, finding=lambda one: one[3])
    names, shares, encoded, _ = zip(*found, strict=True)
    for name, png in zip(names, encoded, strict=True):
        for file in job.files("png"):
            file.write(png)
        if masks:
            targets[name].parent.mkdir(parents=True, exist_ok=True)
            with open_output(targets[name]) as file:
                file.write(png)
    job.write(Table({"name": names, "skin": [round(s, 6) for s in shares]}))
