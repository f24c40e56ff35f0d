"""Iris codes: an eye as bits in which a tilt of the head is a circular shift."""

from seqpat.encoders.iris.circles import Circle
from seqpat.encoders.iris.codes import Iris, read_iris
from seqpat.encoders.iris.synthetic import SyntheticEye, synthetic_eye, write_eyes

__all__ = ["Circle", "Iris", "SyntheticEye", "read_iris", "synthetic_eye", "write_eyes"]
