"""Made-up eyes, as a near-infrared camera would see them, with all the truth known.

They exercise the encoder and the matchers. They say nothing about rates on real eyes. The numbers
here only set how the drawing looks: lengths are in iris radii or pixels, and shades from 0 to 1.
"""

from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np
from PIL import Image
from scipy import ndimage

from seqpat.compute import public_call, run_tasks
from seqpat.core import Array, Table
from seqpat.core.options import at_least
from seqpat.encoders.iris.circles import Circle
from seqpat.errors import OptionError
from seqpat.io.files import PathLike
from seqpat.io.writer import Outputs, open_output

_SHAPE = 300, 400  # pixels, which hold the widest iris and its lids
_TEXTURE = 64, 512  # depths and angles


@dataclass(frozen=True, eq=False)
class SyntheticEye:
    """One capture, and the truth about it."""

    name: str
    label: str
    """The same for every capture of one eye."""
    pixels: Array
    pupil: Circle
    iris: Circle
    tilt: float
    """Degrees anticlockwise."""
    hidden: Array
    """The pixels under an eyelid, a lash or a reflection."""


def _texture(rng: np.random.Generator) -> Array:
    """Fibres that run outwards, at every scale, and a few dark crypts."""
    outward, around = np.fft.fftfreq(_TEXTURE[0], 1 / _TEXTURE[0]), np.arange(_TEXTURE[1] // 2 + 1)
    spectrum = np.fft.rfft2(rng.normal(size=_TEXTURE))
    fibres = np.fft.irfft2(spectrum / (8**2 + around**2 + (9 * outward[:, None]) ** 2) ** 0.7)
    crypts = ndimage.gaussian_filter((rng.random(_TEXTURE) < 8e-4) * 1.0, (3.5, 2.5), mode="wrap")
    return np.asarray(fibres / fibres.std() - 90 * crypts)


def _inside(distance: Array, softness: float = 0.7) -> Array:
    """1 where the distance is well below zero, and 0 where it is well above."""
    return np.asarray(0.5 - 0.5 * np.tanh(distance / softness))


def _blend(picture: Array, cover: Array, shade: Array | float) -> None:
    picture += cover * (shade - picture)


def _eyeball(
    own: np.random.Generator, rng: np.random.Generator, z: Array, radius: float
) -> tuple[Array, complex, float]:
    """The ball of the eye at points z, in iris radii; and its pupil's centre and radius."""
    texture, tone, contrast = _texture(own), own.uniform(0.33, 0.5), own.uniform(0.06, 0.11)
    centre = complex(*own.normal(0, 0.03, 2)) + complex(*rng.normal(0, 0.008, 2))
    size = rng.uniform(0.25, 0.55)
    inner, outer = abs(z - centre) - size, 1 - abs(z)
    depth = (inner / (inner + outer).clip(0.01)).clip(0, 1)
    depth += 0.8 * (size - 0.4) * depth * (1 - depth)  # the tissue does not stretch evenly
    angle = np.angle(z - centre * (1 - depth)) / (2 * np.pi)
    places = [depth * (_TEXTURE[0] - 1), angle * _TEXTURE[1]]
    ball = tone * (
        1 + contrast * ndimage.map_coordinates(texture, places, order=1, mode="grid-wrap")
    )
    _blend(ball, _inside(outer * radius, 3), tone + own.uniform(0.2, 0.35))
    _blend(ball, _inside(inner * radius), rng.uniform(0.04, 0.12))
    return ball, centre, size


def _lashes(rng: np.random.Generator, z: Array, roots: Array) -> Array:
    """How much of each point lies under a lash. Most point up, and some hang over the eye."""
    cover = np.zeros(z.shape, np.float32)
    for root in roots:
        reach = rng.uniform(0.15, 0.4) * np.exp(1j * rng.normal(np.pi / 2 - 0.4 * root.real, 0.3))
        along = (z - root) / (reach if rng.random() < 0.3 else -reach)
        near = (abs(along.real - 0.5) < 0.5) & (abs(along.imag) < 0.4)
        aside = (along.imag[near] - rng.normal(0, 0.15) * along.real[near] ** 2) * abs(reach)
        cover[near] = np.maximum(cover[near], np.exp(-((aside / 0.012) ** 2)))
    return cover


@public_call
def synthetic_eye(eye: int, capture: int, *, seed: int = 0) -> SyntheticEye:
    """One capture of one eye. Each differs in size, place, dilation, tilt, gaze, eyelids, lashes,
    glare, lighting, focus and noise."""
    at_least(0, eye=eye, capture=capture)
    own, rng = np.random.default_rng([seed, eye, 0]), np.random.default_rng([seed, eye, 1, capture])
    rows, columns = np.indices(_SHAPE, np.float32)
    middle = complex(*(np.array(_SHAPE[::-1]) / 2 + rng.uniform(-25, 25, 2)))
    radius, tilt = rng.uniform(75, 100), rng.uniform(-10, 10)
    turn = complex(radius * np.exp(-1j * np.radians(tilt)))
    z = (columns + 1j * rows - middle) / turn
    z += complex(*rng.normal(0, 0.006, 2)) * z.conj()  # a glance aside makes circles oval
    picture, centre, size = _eyeball(own, rng, z, radius)

    top, bottom = rng.uniform(0.55, 1.05), rng.uniform(0.75, 1.15)
    span, crest = own.uniform(1.7, 2.1), rng.normal(0, 0.1)
    arch = 1 - ((z.real - crest) / span) ** 2
    upper, lower = (z.imag + top * arch) * radius, (bottom * arch - z.imag) * radius
    picture *= 1 - 0.25 * _inside(upper - 3, 5)  # the upper lid's shadow
    lids = _inside(np.minimum(upper, lower), 1.2)
    pores = ndimage.gaussian_filter(rng.normal(size=_SHAPE), 2)
    _blend(picture, lids, own.uniform(0.55, 0.8) + 0.15 * pores)
    x = rng.uniform(-0.9, 0.9, 40) * span
    lashes = _lashes(rng, z, x + crest - 1j * top * (1 - (x / span) ** 2))
    _blend(picture, 0.9 * lashes, 0.1)

    picture *= rng.uniform(0.85, 1.15) * np.exp((z * complex(*rng.normal(0, 0.06, 2))).real)
    spots = [(complex(*rng.uniform(-0.5, 0.5, 2)), rng.uniform(0.04, 0.09)) for _ in range(2)]
    glare = np.max([_inside((abs(z - spot) - width) * radius, 1.2) for spot, width in spots], 0)
    _blend(picture, glare, 1.1)
    picture = ndimage.gaussian_filter(picture, rng.uniform(0.5, 1.3))
    picture += rng.normal(0, rng.uniform(0.005, 0.025), _SHAPE)

    centre = middle + centre * turn
    return SyntheticEye(
        name=f"eye{eye}_{capture}",
        label=f"eye{eye}",
        pixels=np.rint(255 * picture.clip(0, 1)).astype(np.uint8),
        pupil=Circle(centre.real, centre.imag, size * radius),
        iris=Circle(middle.real, middle.imag, radius),
        tilt=tilt,
        hidden=np.max([lids, lashes, glare], axis=0) > 0.5,
    )


def _save(job: tuple[Path, int], task: tuple[int, int]) -> tuple[str, str]:
    folder, seed = job
    made = synthetic_eye(*task, seed=seed)
    with open_output(folder / f"{made.name}.png") as file:
        Image.fromarray(made.pixels).save(file, "png", compress_level=1)
    return made.name, made.label


@public_call
def write_eyes(
    folder: PathLike, eyes: int, captures: int = 5, *, seed: int = 0, threads: int | None = None
) -> None:
    """Fill a new or empty folder with `eye1_1.png` and so on, and `labels.tsv`."""
    folder = Path(folder)
    at_least(1, eyes=eyes, captures=captures)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise OptionError(f"{folder} is in use", "name a new folder for the synthetic eyes")
    folder.mkdir(parents=True, exist_ok=True)
    tasks = list(product(range(1, eyes + 1), range(1, captures + 1)))
    rows = run_tasks(_save, (folder, seed), tasks, threads=threads, label="drawing")
    names, labels = map(list, zip(*rows, strict=True))
    with Outputs([("tsv", folder / "labels.tsv")]) as outputs:
        outputs.write(Table({"name": names, "label": labels}))
