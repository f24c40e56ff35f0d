"""Files to and from core values."""

from seqpat.io.inputs import Records, as_labels, as_records, as_sets, sequence, sequences
from seqpat.io.matches import read_matches
from seqpat.io.reader import read, read_batches
from seqpat.io.regions import read_regions

__all__ = [
    "Records",
    "as_labels",
    "as_records",
    "as_sets",
    "read",
    "read_batches",
    "read_matches",
    "read_regions",
    "sequence",
    "sequences",
]
