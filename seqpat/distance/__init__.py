"""Distances between sequences of any alphabet.

What other parts of seqpat build on:

- `choose_metric(a, b, metric=, **options)` gives a `Metric`, which has done its preparation.
  `matrix_of`, `nearest_of` and `pairs_of` query it, and `Metric.between` compares a few chosen
  records. A new distance is a subclass, listed in `metrics.METRICS`.
- `count_words` is `seqpat.kmers.count_kmers`, under the name that the manual gives it.
"""

from seqpat.distance.choice import choose_metric, default_metric
from seqpat.distance.matrix import DistanceMatrix
from seqpat.distance.queries import (
    close_pairs,
    distances,
    matrix_of,
    nearest,
    nearest_of,
    pairs_of,
)
from seqpat.distance.tiles import Metric
from seqpat.kmers import count_kmers as count_words

__all__ = [
    "DistanceMatrix",
    "Metric",
    "choose_metric",
    "close_pairs",
    "count_words",
    "default_metric",
    "distances",
    "matrix_of",
    "nearest",
    "nearest_of",
    "pairs_of",
]
