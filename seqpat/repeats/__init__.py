"""What repeats in a sequence: tandem arrays, pairs of distant copies, and exact phrases.

Each has its folder. `families` groups the pairs, and `summary` tells a person of all three. In
code and prose, `copies` does the work of both.
"""

from seqpat.alignment.passages import Passages
from seqpat.repeats.copies import CopySummary
from seqpat.repeats.families import family_copies
from seqpat.repeats.pairs.listing import PairBatches, pair_batches, repeat_pairs
from seqpat.repeats.phrases.ranking import Phrases, repeated_phrases
from seqpat.repeats.summary import RepeatSummary, summarize_repeats
from seqpat.repeats.tandem.search import TandemRepeats, mask_repeats, tandem_repeats

__all__ = [
    "CopySummary",
    "PairBatches",
    "Passages",
    "Phrases",
    "RepeatSummary",
    "TandemRepeats",
    "family_copies",
    "mask_repeats",
    "pair_batches",
    "repeat_pairs",
    "repeated_phrases",
    "summarize_repeats",
    "tandem_repeats",
]
