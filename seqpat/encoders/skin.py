"""Tell skin from the rest by colour, with a Gaussian for each of the two.

The built-in Gaussians are fitted to the Skin Segmentation table of Rajen Bhatt and Abhinav Dhall
(UCI Machine Learning Repository, CC BY 4.0).
"""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Literal, TypeAlias, get_args

import numpy as np

from seqpat.core import Array
from seqpat.encoders.pictures import PictureLike, read_picture
from seqpat.errors import DataError, OptionError
from seqpat.io.features import read_features
from seqpat.io.files import PathLike, naming
from seqpat.io.labels import labels_of

Space: TypeAlias = Literal["rgb", "yiq", "hsv"]
Method: TypeAlias = Literal["naive", "gaussian"]
Samples: TypeAlias = tuple[Array, Array]
"""Rows of red, green and blue from 0 to 255, and whether each is skin."""

_PIECE = 1 << 16
_LEAST_VARIANCE = 1e-10  # so that a class of one colour still has a density
_SKIN_LABELS = ("1", "1.0", "skin", "true", "yes")


def _in_space(colours: Array, space: Space) -> Array:
    from skimage import color

    if space == "rgb":
        return colours / 255
    return np.asarray((color.rgb2yiq if space == "yiq" else color.rgb2hsv)(colours / 255))


def _check(space: Space, method: Method) -> None:
    if space not in get_args(Space) or method not in get_args(Method):
        raise OptionError("`space` is rgb, yiq or hsv, and `method` is naive or gaussian")


@dataclass(frozen=True, eq=False)
class SkinModel:
    """The count, mean and covariance of the colours that are not skin, and then of those that are.

    The method `naive` leaves out the covariances between channels.
    """

    space: Space
    method: Method
    counts: Array
    means: Array
    covariances: Array

    @staticmethod
    @cache
    def built_in(*, space: Space = "yiq", method: Method = "naive") -> "SkinModel":
        _check(space, method)
        stored = json.loads(files(__package__).joinpath("skin.json").read_text("utf-8"))[space]
        return SkinModel(space, method, **{key: np.array(value) for key, value in stored.items()})

    @staticmethod
    def fit(
        samples: Iterable[Samples], *, space: Space = "yiq", method: Method = "naive"
    ) -> "SkinModel":
        """A model of any number of `table_samples` and `picture_samples`, in bounded memory."""
        _check(space, method)
        sums = np.zeros((2, 4, 4))
        for colours, is_skin in samples:
            for k in range(0, len(colours), _PIECE):
                rows = np.insert(_in_space(colours[k : k + _PIECE], space), 3, 1, axis=1)
                for kind in range(2):
                    chosen = rows[is_skin[k : k + _PIECE] == kind]
                    sums[kind] += chosen.T @ chosen
        if not (counts := sums[:, 3, 3]).all():
            raise DataError("training needs both skin and other pixels; check the labels or masks")
        moments = sums / counts[:, None, None]
        means = moments[:, 3, :3]
        covariances = moments[:, :3, :3] - means[:, None] * means[..., None]
        return SkinModel(space, method, counts, means, covariances)

    def _likelier_skin(self, points: Array) -> Array:
        kept = np.eye(3) if self.method == "naive" else 1
        variances, axes = np.linalg.eigh(self.covariances * kept)
        variances = np.maximum(variances, _LEAST_VARIANCE)
        whitened = (points - self.means[:, None]) @ (axes / np.sqrt(variances)[:, None])
        fixed = np.log(variances).sum(axis=1) - 2 * np.log(self.counts)
        other, skin = np.einsum("kpc,kpc->kp", whitened, whitened) + fixed[:, None]
        return np.asarray(skin < other)

    def predict(self, colours: Array) -> Array:
        """Whether each row of red, green and blue, from 0 to 255, is skin."""
        pieces = (
            _in_space(colours[k : k + _PIECE], self.space) for k in range(0, len(colours), _PIECE)
        )
        return np.concatenate([np.empty(0, bool), *map(self._likelier_skin, pieces)])


def table_samples(path: PathLike) -> Samples:
    """From the columns `r`, `g`, `b` and `label`, in which skin is 1, `skin`, `true` or `yes`."""
    table = read_features(path)
    with naming(path):
        keys = [column.casefold() for column in table.columns]
        spellings = (["r", "g", "b"], ["red", "green", "blue"])
        if not (names := next((s for s in spellings if set(s) <= set(keys)), None)):
            raise DataError("it needs the columns r, g, b and label; name them in its header")
        colours = table.values[:, list(map(keys.index, names))]
        if colours.min() < 0 or colours.max() > 255:
            raise DataError("its colours are not all from 0 to 255; scale them")
        labels = np.array([label.casefold() for label in labels_of(table)])
    colours = colours * (255 if colours.max() <= 1 else 1)
    return colours[labels != ""], np.isin(labels[labels != ""], _SKIN_LABELS)


def picture_samples(pairs: Iterable[tuple[PictureLike, PictureLike]]) -> Iterator[Samples]:
    """From pictures, each with a mask that is light where there is skin."""
    for pair in pairs:
        picture, mask = map(read_picture, pair)
        if picture.shape != mask.shape:
            raise DataError(f"{picture.name} and its mask differ in size; scale the mask to fit")
        visible = np.ones(mask.shape, bool) if picture.opacity is None else picture.opacity > 0.5
        yield picture.rgb[visible], (mask.grey > mask.grey.max() / 2)[visible]


def find_skin(picture: PictureLike, model: SkinModel | None = None) -> Array:
    """A mask that is set where there is skin. Each distinct colour is classified once."""
    picture = read_picture(picture)
    if (picture.rgb[..., :2] == picture.rgb[..., 1:]).all():
        raise DataError("it has no colour, by which skin is told; give a colour picture")
    packed = np.zeros((*picture.shape, 4), np.uint8)
    packed[..., :3] = picture.rgb
    keys, is_skin = packed.view("<u4")[..., 0], np.zeros(1 << 24, bool)
    is_skin[keys] = True
    present = np.flatnonzero(is_skin).astype("<u4")
    colours = present.view(np.uint8).reshape(-1, 4)[:, :3]
    is_skin[present] = (model or SkinModel.built_in()).predict(colours)
    mask: Array = is_skin[keys]
    return mask if picture.opacity is None else mask & (picture.opacity > 0.5)
