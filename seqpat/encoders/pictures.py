"""Real pictures as arrays: upright, on one scale of brightness, and with a backdrop if clear."""

import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from io import BytesIO
from pathlib import Path
from typing import TypeAlias

import numpy as np
from PIL import Image, ImageOps, ImageSequence, UnidentifiedImageError
from PIL.PngImagePlugin import PngInfo

from seqpat.compute import log
from seqpat.core import Array
from seqpat.errors import DataError, LimitError
from seqpat.io.files import PathLike, naming, stem

LARGEST_PICTURE = 52_000_000  # pixels; cameras sold as 50 megapixels make up to 51.9 million

_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "PPM", "TIFF", "WEBP")
_TOO_LARGE = "it has more than 50 megapixels", "scale it down or crop it"
_LUMA = np.array([0.299, 0.587, 0.114], np.float32)
"""The weights of red, green and blue in ITU-R BT.601, as in Pillow's own conversion to grey."""
_SUBFILE_TYPE, _PREVIEW = 254, 1  # TIFF's tag, and its bit for a smaller copy of another page
_TOO_LIGHT_FOR_WHITE = 0.75  # a clear picture that is brighter on average gets a black backdrop

# Pillow warns of sizes that are refused here anyway.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning, module="PIL")


@dataclass(frozen=True, eq=False)
class Picture:
    """Row 0 is the top. A point is (x, y), with whole numbers at the centres of pixels."""

    name: str
    pixels: Array
    """(height, width) or (height, width, 3): `uint8`, or `float32` from 0 to 1."""
    opacity: Array | None = None
    """From 0 to 1, if any of the picture was transparent. `pixels` then has a backdrop."""
    is_mask: bool = False
    """Whether the file says that what is light in it is the foreground."""

    @property
    def shape(self) -> tuple[int, int]:
        return self.pixels.shape[0], self.pixels.shape[1]

    @cached_property
    def grey(self) -> Array:
        """Brightness as `float32`, from 0 for black to 1 for white."""
        scale = np.float32(1 / 255 if self.pixels.dtype == np.uint8 else 1)
        if self.pixels.ndim == 2:
            return self.pixels * scale
        return np.asarray(sum(self.pixels[..., k] * (_LUMA[k] * scale) for k in range(3)))

    @cached_property
    def rgb(self) -> Array:
        """(height, width, 3) as `uint8`."""
        pixels = self.pixels
        if pixels.dtype != np.uint8:
            pixels = (pixels * 255 + 0.5).astype(np.uint8)
        return pixels if pixels.ndim == 3 else np.repeat(pixels[..., None], 3, axis=2)


PictureLike: TypeAlias = Picture | PathLike | Array | Image.Image


def _scaled(pixels: Array) -> Array:
    """Bytes as they are, and anything else over the first usual range that holds it."""
    if pixels.dtype == np.uint8:
        return pixels
    if pixels.dtype == bool:
        return pixels.astype(np.uint8) * np.uint8(255)
    low, high = min(float(pixels.min()), 0), float(pixels.max())
    if not np.isfinite([low, high]).all():
        raise DataError("some of its pixels are not numbers", "fill them in")
    tops = (65535,) if pixels.dtype.itemsize == 2 and pixels.dtype.kind == "u" else (1, 255, 65535)
    top = next((top for top in tops if high <= top and not low), high)
    return np.asarray((pixels.astype(np.float32) - low) / ((top - low) or 1))


def _from_array(pixels: Array, name: str) -> Picture:
    channels = pixels.shape[2] if pixels.ndim == 3 else pixels.ndim == 2
    if not 1 <= channels <= 4 or not pixels.size or pixels.dtype.kind not in "buif":
        raise DataError("a picture is an array of numbers, (height, width) or (height, width, 3)")
    if pixels.shape[0] * pixels.shape[1] > LARGEST_PICTURE:
        raise LimitError(*_TOO_LARGE)
    pixels = np.atleast_3d(_scaled(pixels))
    plain = Picture(name, np.ascontiguousarray(pixels[..., :3] if channels > 2 else pixels[..., 0]))
    if channels % 2 or (opacity := Picture(name, pixels[..., -1]).grey).min() == 1:
        return plain
    backdrop = np.float32((plain.grey * opacity).sum() <= _TOO_LIGHT_FOR_WHITE * opacity.sum())
    colour = plain.grey if channels == 2 else plain.rgb / np.float32(255)
    cover = opacity if channels == 2 else opacity[..., None]
    return Picture(name, colour * cover + backdrop * (1 - cover), opacity)


@contextmanager
def _decoding() -> Iterator[None]:
    try:
        yield
    except (DataError, LimitError, MemoryError):
        raise
    except Image.DecompressionBombError:
        raise LimitError(*_TOO_LARGE) from None
    except UnidentifiedImageError:
        kinds = "PNG, JPEG, TIFF, GIF, BMP, PNM or WebP"
        raise DataError(f"it is not a {kinds} picture", "save it as one of these") from None
    except Exception as error:  # each decoder has error types of its own
        raise DataError(f"it is cut short or damaged ({error})", "copy it again") from None


def _from_pillow(image: Image.Image, name: str) -> Picture:
    if image.width * image.height > LARGEST_PICTURE:
        raise LimitError(*_TOO_LARGE)
    image = ImageOps.exif_transpose(image)
    if not image.mode.startswith(("I", "F")):  # converting these would clip them to 8 bits
        mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
        mode += "A" * image.has_transparency_data
        image = image if image.mode == mode else image.convert(mode)
    is_mask = image.info.get("foreground") == "light"
    return replace(_from_array(np.asarray(image), name), is_mask=is_mask)


@contextmanager
def _opened(path: PathLike) -> Iterator[Image.Image]:
    with (
        BytesIO(sys.stdin.buffer.read()) if path == "-" else Path(path).open("rb") as file,
        naming(path),
        _decoding(),
        closing(Image.open(file, formats=_FORMATS)) as image,
    ):
        yield image


def _is_series(image: Image.Image) -> bool:
    """A camera's JPEG may hold previews and depth maps, which are no frames."""
    return image.format != "MPO" and getattr(image, "is_animated", False)


def read_picture(source: PictureLike, *, name: str | None = None) -> Picture:
    """A file, an array or a Pillow image as a picture. A file names it by its stem."""
    if isinstance(source, Picture):
        return source if name is None else replace(source, name=name)
    if isinstance(source, Image.Image):
        return _from_pillow(source, name or "picture")
    if not isinstance(source, str | os.PathLike):
        return _from_array(np.asarray(source), name or "picture")
    with _opened(source) as image:
        if _is_series(image):
            log.warning("%s: this is its first frame; encode_each() takes all", os.fspath(source))
        return _from_pillow(image, name or stem(source))


def read_frames(path: PathLike) -> Iterator[Picture]:
    """Each frame of an animation or page of a TIFF, or the one picture of any other file."""
    with _opened(path) as image:
        frames = ImageSequence.Iterator(image) if _is_series(image) else [image]
        for k, frame in enumerate(frames):
            if not (k and getattr(frame, "tag_v2", {}).get(_SUBFILE_TYPE, 0) & _PREVIEW):
                yield _from_pillow(frame, stem(path))


def is_animation(path: PathLike) -> bool:
    """Whether a file can be opened and has several frames. Standard input is left unread."""
    if path == "-":
        return False
    with suppress(DataError, LimitError, OSError), _opened(path) as image:
        return _is_series(image)
    return False


def format_png(image: Image.Image, *, is_mask: bool = False) -> bytes:
    """A PNG at the image's resolution. That of a mask says that white is the foreground."""
    file, notes = BytesIO(), PngInfo()
    if is_mask:
        notes.add_text("foreground", "light")
    image.save(file, "png", pnginfo=notes, dpi=image.info.get("dpi"))
    return file.getvalue()
