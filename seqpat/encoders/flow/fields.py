"""A field of flow as a Middlebury `.flo` file, or as colours."""

import struct

import numpy as np
from PIL import Image

from seqpat.core import Array
from seqpat.errors import DataError
from seqpat.io.files import PathLike, naming, read_bytes
from seqpat.io.writer import open_output

_HEADER, _MAGIC = struct.Struct("<4sii"), b"PIEH"
_UNKNOWN = 1e9
"""The format takes anything larger for unknown."""
_FULL_COLOUR, _LEAST_SPEED = 99.5, 0.5
"""The percentile of speed that gets full colour, so that a few wild pixels do not bleach the rest;
and the least such speed in pixels, so that noise stays pale."""


def format_flo(flow: Array) -> bytes:
    values = np.where(np.isnan(flow), 10 * _UNKNOWN, flow).astype("<f4")
    return _HEADER.pack(_MAGIC, flow.shape[1], flow.shape[0]) + values.tobytes()


def write_flo(flow: Array, path: PathLike) -> None:
    """Write a (height, width, 2) field."""
    with open_output(path) as file:
        file.write(format_flo(flow))


def read_flo(path: PathLike) -> Array:
    """A (height, width, 2) field, with NaN where the flow is unknown."""
    with naming(path):
        data = read_bytes(path)
        magic, width, height = _HEADER.unpack(data[: _HEADER.size].ljust(_HEADER.size))
        if (
            magic != _MAGIC
            or min(width, height) < 1
            or len(data) != _HEADER.size + 8 * width * height
        ):
            raise DataError("it is not a whole .flo file", "copy it again")
    flow = np.frombuffer(data, "<f4", offset=_HEADER.size).reshape(height, width, 2)
    return np.where(np.abs(flow) > _UNKNOWN, np.float32("nan"), flow)


def flow_colours(flow: Array) -> Array:
    """Hue for direction (red is right, then yellow-green down) and white for standing still."""
    dx, dy = np.moveaxis(np.nan_to_num(flow), -1, 0)
    speed = np.hypot(dx, dy)
    strength = np.minimum(speed / max(np.percentile(speed, _FULL_COLOUR), _LEAST_SPEED), 1)
    planes = np.arctan2(dy, dx) / (2 * np.pi) % 1, strength, np.ones_like(speed)
    bands = [Image.fromarray((255 * plane + 0.5).astype(np.uint8)) for plane in planes]
    return np.asarray(Image.merge("HSV", bands).convert("RGB"))
