"""Values with arrays as bytes, which `assets/data.js` reads.

It is deflated as a whole: the length of some JSON, that text, and then each array that it names.
An array is stored as its lowest bytes, then its next ones and so on, which deflates far better.
"""

import json
import zlib
from typing import Any, NamedTuple

import numpy as np

from seqpat.core import Array


class Steps(NamedTuple):
    """Unsigned numbers that change little from one to the next, and are stored as those changes."""

    values: Array


def pack(value: Any, strategy: int = zlib.Z_DEFAULT_STRATEGY) -> bytes:
    """Whole numbers of eight bytes become doubles, which hold any position exactly."""
    planes: list[bytes] = []

    def stored(item: Any) -> Any:
        if isinstance(item, Steps):
            return stored(np.diff(item.values, prepend=item.values.dtype.type(0))) | {"steps": True}
        if isinstance(item, dict):
            return {key: stored(each) for key, each in item.items()}
        if isinstance(item, list) and item and isinstance(item[0], dict):
            return list(map(stored, item))
        if not isinstance(item, np.ndarray):
            return item
        kind = "f8" if item.itemsize == 8 else item.dtype.str[1:].replace("b", "u")
        array = np.ascontiguousarray(item, f"<{kind}").reshape(-1, 1)
        planes.append(array.view(np.uint8).T.tobytes())
        return {"$array": kind, "length": len(array)}

    text = json.dumps(stored(value), separators=(",", ":"), default=np.generic.item).encode()
    packer = zlib.compressobj(1, strategy=strategy)
    parts = map(packer.compress, [len(text).to_bytes(4, "little"), text, *planes])
    return b"".join([*parts, packer.flush()])
