"""Search with profile HMMs, for a row for each domain.

From the top: `pipeline` takes the batches that `targets` reads and keeps what is significant.
`scan` runs the profiles over one batch. `result` holds the rows, and `tables` writes HMMER's.
"""

from seqpat.searching.domains.pipeline import ProfileSearch
from seqpat.searching.domains.result import Domains
from seqpat.searching.domains.scan import Filters
from seqpat.searching.domains.targets import read_targets

__all__ = ["Domains", "Filters", "ProfileSearch", "read_targets"]
