"""Optical flow: two frames as a field, and a series of them as directions of motion."""

from seqpat.encoders.flow.fields import flow_colours, read_flo, write_flo
from seqpat.encoders.flow.horn_schunck import optical_flow
from seqpat.encoders.flow.motion import Motion, track_each, track_motion

__all__ = [
    "Motion",
    "flow_colours",
    "optical_flow",
    "read_flo",
    "track_each",
    "track_motion",
    "write_flo",
]
