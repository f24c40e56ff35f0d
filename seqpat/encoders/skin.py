"""Tell skin from the rest by colour, with a Gaussian for each of the two.

The built-in Gaussians are fitted to the Skin Segmentation table of Rajen Bhatt and Abhinav Dhall
(UCI Machine Learning Repository, CC BY 4.0).
"""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from typing import Literal, TypeAlias, get_args

import numpy as np
from PIL import Image

from seqpat.core import Array, Content, Table
from seqpat.core.options import one_of
from seqpat.encoders.batch import list_pictures
from seqpat.encoders.pictures import PictureLike, format_png, read_picture
from seqpat.encoders.results import Encoded, Finding
from seqpat.errors import DataError
from seqpat.io.features import read_features
from seqpat.io.files import PathLike, naming
from seqpat.io.labels import labels_of
from seqpat.stats.gaussian import Gaussians

Space: TypeAlias = Literal["rgb", "yiq", "hsv"]
Method: TypeAlias = Literal["naive", "gaussian"]
Samples: TypeAlias = tuple[Array, Array]
"""Rows of red, green and blue from 0 to 255, and whether each is skin."""

_CHUNK = 1 << 16  # colours converted at once: 1.5 MB as floats, whatever the picture's size
_LEAST_VARIANCE = 1e-10  # gives a class of one colour a density; far below an 8-bit step
_SHOWN_SIDE = 600  # pixels of a mask that are kept for drawing, which is about what a panel shows
_SKIN_LABELS = ("1", "1.0", "skin", "true", "yes")


def _in_space(colours: Array, space: Space) -> Array:
    from skimage import color

    if space == "rgb":
        return colours / 255
    return np.asarray((color.rgb2yiq if space == "yiq" else color.rgb2hsv)(colours / 255))


def _chunks(count: int) -> Iterator[slice]:
    return (slice(start, start + _CHUNK) for start in range(0, count, _CHUNK))


@dataclass(frozen=True, eq=False)
class SkinModel:
    """The Gaussian of the colours that are not skin, and then of those that are.

    The method `naive` leaves out the covariances between channels.
    """

    space: Space
    method: Method
    gaussians: Gaussians

    @staticmethod
    @cache
    def built_in(*, space: Space = "yiq", method: Method = "naive") -> "SkinModel":
        _check(space, method)
        stored = json.loads(files(__package__).joinpath("skin.json").read_text("utf-8"))[space]
        counts, means, covariances = map(np.array, stored.values())
        full = Gaussians(counts, means, covariances)
        return SkinModel(space, method, full.naive() if method == "naive" else full)

    @staticmethod
    def fit(
        samples: Iterable[Samples], *, space: Space = "yiq", method: Method = "naive"
    ) -> "SkinModel":
        """A model of any number of `table_samples` and `picture_samples`, in bounded memory."""
        _check(space, method)
        naive = method == "naive"
        fitted = Gaussians.fit(np.empty((0, 3)), np.empty(0, bool), 2, naive=naive)
        for colours, is_skin in samples:
            for chunk in _chunks(len(colours)):
                classes = np.asarray(is_skin[chunk]) == 1
                fitted += Gaussians.fit(_in_space(colours[chunk], space), classes, 2, naive=naive)
        if not fitted.counts.all():
            raise DataError(
                "training needs both skin and other pixels", "check the labels or masks"
            )
        return SkinModel(space, method, replace(fitted, least_variance=_LEAST_VARIANCE))

    def predict(self, colours: Array) -> Array:
        """Whether each row of red, green and blue, from 0 to 255, is skin."""
        is_skin = np.empty(len(colours), bool)
        for chunk in _chunks(len(colours)):
            other, skin = self.gaussians.scores(_in_space(colours[chunk], self.space)).T
            is_skin[chunk] = skin > other
        return is_skin


def _check(space: Space, method: Method) -> None:
    one_of(get_args(Space), space=space)
    one_of(get_args(Method), method=method)


def table_samples(path: PathLike) -> Samples:
    """From the columns `r`, `g`, `b` and `label`, in which skin is 1, `skin`, `true` or `yes`."""
    table = read_features(path)
    with naming(path):
        keys = [column.casefold() for column in table.columns]
        spellings = (["r", "g", "b"], ["red", "green", "blue"])
        if not (names := next((s for s in spellings if set(s) <= set(keys)), None)):
            raise DataError("it needs the columns r, g, b and label", "name them in its header")
        colours = table.values[:, list(map(keys.index, names))]
        if colours.min() < 0 or colours.max() > 255:
            raise DataError("its colours are not all from 0 to 255", "scale them")
        labels = np.array([label.casefold() for label in labels_of(table)])
    colours = colours * (255 if colours.max() <= 1 else 1)
    return colours[labels != ""], np.isin(labels[labels != ""], _SKIN_LABELS)


def pair_masks(pictures: PathLike, masks: PathLike) -> list[tuple[PathLike, PathLike]]:
    """For `picture_samples`: two files, or the files of the same name in two folders."""
    left, right = list_pictures(pictures), list_pictures(masks)
    if not left:
        raise DataError("the folder holds no pictures", file=str(pictures))
    if len(left) == len(right) == 1:
        return list(zip(left.values(), right.values(), strict=True))
    if lacking := [name for name in left if name not in right]:
        raise DataError(f"{masks} has no mask for {lacking[0]}", "name each mask as its picture")
    return [(path, right[name]) for name, path in left.items()]


def picture_samples(pairs: Iterable[tuple[PictureLike, PictureLike]]) -> Iterator[Samples]:
    """From pictures, each with a mask that is light where there is skin."""
    for pair in pairs:
        picture, mask = map(read_picture, pair)
        if picture.shape != mask.shape:
            raise DataError(f"{picture.name} and its mask differ in size", "scale the mask to fit")
        visible = np.ones(mask.shape, bool) if picture.opacity is None else picture.opacity > 0.5
        yield picture.rgb[visible], (mask.grey > mask.grey.max() / 2)[visible]


def find_skin(picture: PictureLike, model: SkinModel | None = None) -> Array:
    """A mask that is set where there is skin. Each distinct colour is classified once."""
    picture = read_picture(picture)
    if (picture.rgb[..., :2] == picture.rgb[..., 1:]).all():
        raise DataError("it has no colour, by which skin is told", "give a colour picture")
    packed = np.zeros((*picture.shape, 4), np.uint8)
    packed[..., :3] = picture.rgb
    keys, is_skin = packed.view("<u4")[..., 0], np.zeros(1 << 24, bool)
    is_skin[keys] = True
    present = np.flatnonzero(is_skin).astype("<u4")
    colours = present.view(np.uint8).reshape(-1, 4)[:, :3]
    is_skin[present] = (model or SkinModel.built_in()).predict(colours)
    mask: Array = is_skin[keys]
    return mask if picture.opacity is None else mask & (picture.opacity > 0.5)


@dataclass(frozen=True, eq=False, repr=False)
class Skin(Encoded):
    """The skin in one picture."""

    name: str
    mask: Array
    share: float
    """Of the picture's pixels."""

    formats = ("tsv", "png")

    @property
    def table(self) -> Table:
        return Table({"name": [self.name], "skin": [round(self.share, 6)]})

    def content(self, form: str) -> Content:
        return format_png(Image.fromarray(self.mask), is_mask=True)

    @property
    def finding(self) -> Finding:
        step = max(self.mask.shape) // _SHOWN_SIDE + 1
        return Finding(f"{self.share:.1%} skin", mask=self.mask[::step, ::step])


def measure_skin(picture: PictureLike, model: SkinModel | None = None) -> Skin:
    """The mask of `find_skin` with the picture's name, to be written or drawn."""
    picture = read_picture(picture)
    mask = find_skin(picture, model)
    return Skin(picture.name, mask, np.count_nonzero(mask) / mask.size)
