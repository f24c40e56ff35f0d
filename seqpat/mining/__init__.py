"""From a pile of sequences to findings: select, reduce, cluster, and find what stands out."""

from seqpat.mining.changes import Segments, segment
from seqpat.mining.clusters import Clustering, cluster
from seqpat.mining.islands import Deviations, deviations
from seqpat.mining.links import Associations, associate
from seqpat.mining.motifs import Discovery, discover
from seqpat.mining.reduction import Components, features
from seqpat.mining.selection import select
from seqpat.mining.strangers import outliers

__all__ = [
    "Associations",
    "Clustering",
    "Components",
    "Deviations",
    "Discovery",
    "Segments",
    "associate",
    "cluster",
    "deviations",
    "discover",
    "features",
    "outliers",
    "segment",
    "select",
]
