"""What repeats in a sequence: tandem arrays, pairs of distant copies, and exact phrases.

- `tandem` proposes periods (`_periods`), fits arrays to them (`_fit`, on `_wrap`) under the
  scores of `odds`, chooses among those (`_arrays`), and describes their units (`_units`).
- `pairs` takes runs from the dot matrix (`seeds`), has them aligned (`chains`) and groups them
  (`families`).
- `phrases` reads maximal repeats (`_phrases`) off a suffix array (`_suffixes`).
"""

from seqpat.repeats.families import family_copies
from seqpat.repeats.masking import mask_repeats
from seqpat.repeats.pairs import repeat_pairs
from seqpat.repeats.phrases import Phrases, repeated_phrases
from seqpat.repeats.summary import RepeatSummary, summarize_repeats
from seqpat.repeats.tandem import tandem_repeats

__all__ = [
    "Phrases",
    "RepeatSummary",
    "family_copies",
    "mask_repeats",
    "repeat_pairs",
    "repeated_phrases",
    "summarize_repeats",
    "tandem_repeats",
]
