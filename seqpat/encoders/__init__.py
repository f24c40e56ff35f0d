"""Pictures as sequences and feature rows, for the same matchers as any other input.

Each name is imported on first use, so that one encoder does not pay for another's libraries.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from seqpat.encoders.chains import decode_chain as decode_chain
    from seqpat.encoders.chains import first_differences as first_differences
    from seqpat.encoders.chains import shape_number as shape_number
    from seqpat.encoders.chains import trace_chains as trace_chains
    from seqpat.encoders.pictures import Picture as Picture
    from seqpat.encoders.pictures import read_frames as read_frames
    from seqpat.encoders.pictures import read_picture as read_picture

_NAMES = {
    "chains": "trace_chains decode_chain first_differences shape_number",
    "pictures": "Picture read_picture read_frames",
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names.split()}

if not TYPE_CHECKING:
    __all__ = sorted(_HOMES)

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module 'seqpat.encoders' has no attribute {name!r}")
        return getattr(import_module(f"seqpat.encoders.{_HOMES[name]}"), name)
