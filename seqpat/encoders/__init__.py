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
    from seqpat.encoders.flow import optical_flow as optical_flow
    from seqpat.encoders.flow_files import flow_colours as flow_colours
    from seqpat.encoders.flow_files import read_flo as read_flo
    from seqpat.encoders.flow_files import write_flo as write_flo
    from seqpat.encoders.led import draw_led as draw_led
    from seqpat.encoders.led import generate_led as generate_led
    from seqpat.encoders.led import read_led as read_led
    from seqpat.encoders.motion import track_motion as track_motion
    from seqpat.encoders.pictures import Picture as Picture
    from seqpat.encoders.pictures import read_frames as read_frames
    from seqpat.encoders.pictures import read_picture as read_picture
    from seqpat.encoders.shapes import measure_shape as measure_shape
    from seqpat.encoders.skin import SkinModel as SkinModel
    from seqpat.encoders.skin import find_skin as find_skin
    from seqpat.encoders.skin import picture_samples as picture_samples
    from seqpat.encoders.skin import table_samples as table_samples
    from seqpat.encoders.textures import measure_texture as measure_texture

_NAMES = {
    "chains": "trace_chains decode_chain first_differences shape_number",
    "pictures": "Picture read_picture read_frames",
    "flow": "optical_flow",
    "flow_files": "read_flo write_flo flow_colours",
    "led": "read_led generate_led draw_led",
    "motion": "track_motion",
    "shapes": "measure_shape",
    "skin": "SkinModel find_skin table_samples picture_samples",
    "textures": "measure_texture",
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names.split()}

if not TYPE_CHECKING:
    __all__ = sorted(_HOMES)

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module 'seqpat.encoders' has no attribute {name!r}")
        return getattr(import_module(f"seqpat.encoders.{_HOMES[name]}"), name)
