"""`seqpat encode KIND`: a command for each kind of picture."""

from __future__ import annotations

import itertools
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

import seqpat
from seqpat import encoders
from seqpat.cli.options import as_job, stack
from seqpat.errors import OptionError

if TYPE_CHECKING:
    from collections.abc import Callable

    from seqpat.cli.job import Job
    from seqpat.encoders import Picture, Skin, SkinModel
    from seqpat.encoders.chain import Code
    from seqpat.encoders.silhouettes import Foreground
    from seqpat.encoders.skin import Method, Space

images_argument = click.argument("images", nargs=-1, required=True, metavar="IMAGES...")
optional_images_argument = click.argument("images", nargs=-1, metavar="[IMAGES]...")
show_option = click.option(
    "--show",
    type=click.Path(dir_okay=False),
    help="Draw what was found on the pictures, as .png, .svg or .pdf.",
)
foreground_option = click.option(
    "--foreground",
    type=click.Choice(["auto", "dark", "light"]),
    default="auto",
    help="The shade of what is looked for.  [default: found from the picture]",
)
object_options = stack(
    foreground_option,
    click.option(
        "--min-area",
        type=click.IntRange(1),
        default=9,
        show_default=True,
        help="Pass over specks of fewer pixels.",
    ),
)


class _Kinds(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)  # as they stand here, not by the alphabet


@click.group("encode", cls=_Kinds, subcommand_metavar="KIND IMAGES...")
def command() -> None:
    """Turn pictures into sequences or feature rows.

    IMAGES are files or folders. A picture that cannot be read or holds no pattern is named on
    standard error; the rest are still encoded, and the exit status is 1.
    """


@command.result_callback()
@click.pass_context
def _finish(ctx: click.Context, /, _: None) -> None:
    """Fail only now, when the outputs have taken their names."""
    from seqpat.cli.pictures import FAILED

    if ctx.meta.get(FAILED):
        ctx.exit(1)


@command.command("chain")
@images_argument
@click.option(
    "--directions",
    type=click.Choice([4, 8]),
    default=8,
    show_default=True,
    help="That a step may take.",
)
@click.option("--steps", type=int, help="Resample each outline to this many.  [default: 512]")
@click.option("--raw", is_flag=True, help="Take a step for each pixel, which loses nothing.")
@click.option(
    "--code",
    type=click.Choice(["directions", "differences", "shape-number"]),
    default="directions",
    show_default=True,
    help="The steps, the turns between them, or the turns from their least rotation.",
)
@click.option("--all", is_flag=True, help="Trace every object and hole, not the largest object.")
@object_options
@show_option
@as_job("fasta", reads=False)
def chain(
    job: Job,
    images: tuple[str, ...],
    directions: int,
    steps: int | None,
    raw: bool,
    code: Code,
    all: bool,
    foreground: Foreground,
    min_area: int,
    show: str | None,
) -> None:
    """Outlines as Freeman chain codes.

    \b
    Example:
      seqpat encode chain data/shapes | seqpat cluster - --clusters 4
    """
    from seqpat.cli.pictures import encode

    trace = partial(
        encoders.trace_chains,
        directions=directions,
        steps=steps,
        raw=raw,
        code=code,
        foreground=foreground,
        all=all,
        min_area=min_area,
    )
    encode(job, images, trace, show)


@command.command("iris")
@optional_images_argument
@click.option("--bits", default=2048, show_default=True, help="In a code: a multiple of 256.")
@click.option(
    *("--generate", "eyes"),
    type=click.IntRange(1, 10_000),
    metavar="N",
    help="First draw N synthetic eyes, with their labels.tsv, into a new folder named as IMAGES.",
)
@click.option("--captures", type=click.IntRange(1, 100), help="Of each such eye.  [default: 5]")
@show_option
@as_job("fasta", "tsv", reads=False)
def iris(
    job: Job,
    images: tuple[str, ...],
    bits: int,
    eyes: int | None,
    captures: int | None,
    show: str | None,
) -> None:
    """Eyes as iris codes.

    The TSV has the circles that were found.

    \b
    Example:
      seqpat encode iris eyes --generate 10 -o eyes.fa
      seqpat evaluate matcher eyes.fa --labels eyes/labels.tsv
    """
    from seqpat.cli.pictures import encode
    from seqpat.encoders.iris.codes import rings_for

    rings_for(bits)  # or a wrong number would be refused only once the folder is in use
    if eyes:
        if len(images) != 1:
            raise OptionError("--generate draws into one new folder", "name it, as IMAGES")
        encoders.write_eyes(images[0], eyes, captures or 5, seed=job.seed, threads=job.threads)
    elif captures or not images:
        raise OptionError("give IMAGES, or a new folder with --generate N and perhaps --captures")
    encode(job, images, partial(encoders.read_iris, bits=bits), show)


@command.command("upc")
@optional_images_argument
@click.option("--all", "every", is_flag=True, help="Read every barcode, not the most prominent.")
@click.option("--draw", metavar="NUMBER", help="Make the barcode of these 12 or 13 digits instead.")
@click.option("--module", type=int, help="Pixels in a drawing's narrowest bar.  [default: 4]")
@show_option
@as_job("fasta", "tsv", "png", "svg", reads=False)
def upc(
    job: Job,
    images: tuple[str, ...],
    every: bool,
    draw: str | None,
    module: int | None,
    show: str | None,
) -> None:
    """UPC-A and EAN-13 barcodes as 95 bits and digits.

    \b
    Examples:
      seqpat encode upc data/barcodes --format tsv
      seqpat encode upc --draw 036000291452 -o barcode.png
    """
    from seqpat.cli.pictures import encode
    from seqpat.encoders.upc.drawing import MODULE

    if bool(images) == (draw is not None):
        raise OptionError("give either IMAGES to read, or --draw NUMBER")
    if draw is None:
        if module is not None or job.wants("png", "svg"):
            raise OptionError("--module and -o x.png go with --draw", "--show draws what was read")
        encode(job, images, encoders.read_upcs if every else encoders.read_upc, show)
    elif every or show:
        raise OptionError("--all and --show go with IMAGES", "-o x.png saves a drawing")
    else:
        job.write(encoders.make_upc(draw, module=MODULE if module is None else module))


@command.command("led")
@optional_images_argument
@click.option("--generate", "count", type=int, metavar="N", help="Make N labelled digits instead.")
@click.option(
    "--fault", type=float, metavar="P", help="With each LED wrong at this rate.  [default: 0]"
)
@foreground_option
@show_option
@as_job("fasta", "tsv", reads=False)
def led(
    job: Job,
    images: tuple[str, ...],
    count: int | None,
    fault: float | None,
    foreground: Foreground,
    show: str | None,
) -> None:
    """Digits of 7 x 5 dots as 35 bits.

    \b
    Examples:
      seqpat encode led data/led
      seqpat encode led --generate 1000 --fault 0.1 -o digits.fa
    """
    from seqpat.cli.pictures import MOST_SHOWN, encode, protect, write_sheet
    from seqpat.io.labels import labels_of

    if bool(images) == (count is not None) or (images and fault is not None):
        raise OptionError("give either IMAGES, or --generate N and perhaps --fault P")
    if count is None:
        encode(job, images, partial(encoders.read_led, foreground=foreground), show)
        return
    protect(job, [], show)
    digits = encoders.generate_led(count, fault=fault or 0, seed=job.seed)
    job.write(digits)
    if show:
        first = digits.select(range(min(count, MOST_SHOWN)))
        pictures = (encoders.Picture(digit.name, encoders.draw_led(digit)) for digit in first)
        captions = (encoders.Finding(f"label={label}") for label in labels_of(first))
        write_sheet(show, list(zip(pictures, captions, strict=True)), count)


@command.command("skin")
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
def skin(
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
    from seqpat.cli.pictures import encode, protect
    from seqpat.encoders.pictures import is_animation

    files = encoders.list_pictures(images)
    examples = [*encoders.list_pictures(itertools.chain(*train_pictures)).values()]
    examples += [train] if train else []
    protect(job, [*files.values(), *examples], show)
    if job.wants("png") and (len(files) > 1 or any(map(is_animation, files.values()))):
        raise OptionError("a .png holds the mask of one picture", "for several, use --masks FOLDER")
    inputs = {Path(path).resolve() for path in [*files.values(), *examples]}
    target = partial(_mask_file, Path(masks), inputs) if masks else None
    if target:
        list(map(target, files))  # so that a refusal comes before any mask is written
    if train or train_pictures:
        pairs = [pair for sources in train_pictures for pair in encoders.pair_masks(*sources)]
        tables = [encoders.table_samples(train)] if train else []
        samples = itertools.chain(tables, encoders.picture_samples(pairs))
        model = encoders.SkinModel.fit(samples, space=space, method=method)
    else:
        model = encoders.SkinModel.built_in(space=space, method=method)
    encode(job, images, partial(_measure_skin, model, target), show)


def _mask_file(folder: Path, inputs: set[Path], name: str) -> Path:
    if (path := folder / f"{name}.png").resolve() in inputs:
        raise OptionError(f"{path} is an input", "choose another folder for --masks")
    return path


def _measure_skin(model: SkinModel, target: Callable[[str], Path] | None, picture: Picture) -> Skin:
    """The mask goes to its own file on the thread that found it, since packing it takes time."""
    skin = encoders.measure_skin(picture, model)
    if target:
        (path := target(skin.name)).parent.mkdir(parents=True, exist_ok=True)
        seqpat.write(skin, path)
    return skin


@command.command("shape")
@images_argument
@click.option(
    "--invariant", is_flag=True, help="Keep the columns that ignore place, size, turn and mirror."
)
@click.option("--texture", is_flag=True, help="Add the texture inside the object.")
@click.option("--all", is_flag=True, help="Measure every object, not the largest.")
@object_options
@show_option
@as_job("tsv", reads=False)
def shape(
    job: Job,
    images: tuple[str, ...],
    invariant: bool,
    texture: bool,
    all: bool,
    foreground: Foreground,
    min_area: int,
    show: str | None,
) -> None:
    """Objects as rows of size, moments and harmonics.

    \b
    Example:
      seqpat encode shape data/shapes --invariant | seqpat distance - --nearest 2
    """
    from seqpat.cli.pictures import encode

    measure = partial(
        encoders.measure_shape,
        invariant=invariant,
        texture=texture,
        foreground=foreground,
        all=all,
        min_area=min_area,
    )
    encode(job, images, measure, show)


@command.command("texture")
@images_argument
@show_option
@as_job("tsv", reads=False)
def texture(job: Job, images: tuple[str, ...], show: str | None) -> None:
    """Textures as coarseness, contrast and directionality.

    \b
    Example:
      seqpat encode texture data/shapes
    """
    from seqpat.cli.pictures import encode

    encode(job, images, encoders.measure_texture, show)


@command.command("flow")
@images_argument
@click.option("--smoothness", default=0.5, show_default=True, help="Higher suits noisier frames.")
@click.option(
    "--min-speed", default=0.25, show_default=True, help="Pixels a frame; less is a pause."
)
@show_option
@as_job("fasta", "tsv", "flo", "png", reads=False)
def flow(
    job: Job, images: tuple[str, ...], smoothness: float, min_speed: float, show: str | None
) -> None:
    """Frames as optical flow, or as directions of motion.

    Two frames give a field of flow, as .flo or .png. Each animation and each folder of frames
    gives a sequence of directions, as do the frames that are named one by one.

    \b
    Examples:
      seqpat encode flow data/wave/1.png data/wave/2.png -o flow.flo -o flow.png
      seqpat encode flow data/wave
    """
    from seqpat.cli.pictures import protect, write_each

    protect(job, encoders.list_pictures(images).values(), show)
    if job.wants("flo", "png"):
        series = encoders.list_series(images)
        if len(series) > 1 or sum(map(len, series.values())) > 2:
            cure = "give two, or write .fasta or .tsv"
            raise OptionError("a field of flow is for two frames", cure)
    attempts = encoders.track_each(
        images, smoothness=smoothness, min_speed=min_speed, threads=job.threads
    )
    write_each(job, attempts, show)
