"""Where `mining` and `classifiers.vectors` take `column_scales` from."""

from seqpat.distance.euclidean import column_scales

__all__ = ["column_scales"]
