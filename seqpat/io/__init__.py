"""Files to and from core values.

The readers of tables are imported where they are used: they would add a twentieth to a short run.
"""

from seqpat.io.inputs import Records, as_labels, as_records, as_sets, sequence, sequences
from seqpat.io.reader import read, read_batches

__all__ = [
    "Records",
    "as_labels",
    "as_records",
    "as_sets",
    "read",
    "read_batches",
    "sequence",
    "sequences",
]
