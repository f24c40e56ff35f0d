"""Distances between sequences of any alphabet, or between rows of features.

What other parts of seqpat build on:

- `choose_metric(a, b, options)` takes a `MetricOptions` and gives a `Metric`, which has done its
  preparation. `matrix_of` and `nearest_of` (or `top_k`, as arrays) query it, and
  `Metric.between` compares a few chosen records. A new distance is a subclass, listed in
  `metrics.METRICS` and in `seqpat.cli.options`.
- `count_words` is `seqpat.kmers.count_kmers`, under the name that the manual gives it.
"""

from seqpat.distance.base import Metric, MetricOptions
from seqpat.distance.choice import choose_metric, default_metric
from seqpat.distance.distances import close_pairs, distances, nearest
from seqpat.distance.euclidean import Euclidean, column_scales
from seqpat.distance.matrix import DistanceMatrix
from seqpat.distance.queries import matrix_of, nearest_of, top_k
from seqpat.kmers import count_kmers as count_words

__all__ = [
    "DistanceMatrix",
    "Euclidean",
    "Metric",
    "MetricOptions",
    "choose_metric",
    "close_pairs",
    "column_scales",
    "count_words",
    "default_metric",
    "distances",
    "matrix_of",
    "nearest",
    "nearest_of",
    "top_k",
]
