from __future__ import annotations

from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import click

import seqpat
from seqpat import encoders
from seqpat.cli.encode.options import images_argument, show_option
from seqpat.cli.options import as_job
from seqpat.errors import OptionError

if TYPE_CHECKING:
    from seqpat.cli.job import Job
    from seqpat.encoders import Picture, Skin, SkinModel
    from seqpat.encoders.skin import Method, Space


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
    space: Space,
    method: Method,
    train: str | None,
    train_pictures: tuple[tuple[str, str], ...],
    masks: str | None,
    show: str | None,
) -> None:
    """Skin pixels as a mask, which `encode chain` can trace.

    \b
    Example:
      seqpat encode skin data/hand.png --format png | seqpat encode chain -
    """
    from seqpat.cli.encode.batch import encode, protect

    files = encoders.list_pictures(images)
    examples = [*encoders.list_pictures(chain(*train_pictures)).values(), *filter(None, [train])]
    protect(job, [*files.values(), *examples], show)
    if job.wants("png") and len(files) > 1:
        raise OptionError("a .png holds the mask of one picture", "for several, use --masks FOLDER")
    targets = {name: Path(masks, f"{name}.png") for name in files} if masks else {}
    inputs = {Path(path).resolve() for path in chain(files.values(), examples)}
    if taken := [path for path in targets.values() if path.resolve() in inputs]:
        raise OptionError(f"{taken[0]} is an input", "choose another folder for --masks")
    if train or train_pictures:
        pairs = [pair for sources in train_pictures for pair in encoders.pair_masks(*sources)]
        tables = [encoders.table_samples(train)] if train else []
        samples = chain(tables, encoders.picture_samples(pairs))
        model = encoders.SkinModel.fit(samples, space=space, method=method)
    else:
        model = encoders.SkinModel.built_in(space=space, method=method)
    encode(job, images, partial(_measure, model, targets), show)


def _measure(model: SkinModel, targets: dict[str, Path], picture: Picture) -> Skin:
    """The mask goes to its own file on the thread that found it, since packing it takes time."""
    skin = encoders.measure_skin(picture, model)
    if target := targets.get(skin.name):
        target.parent.mkdir(parents=True, exist_ok=True)
        seqpat.write(skin, target)
    return skin
