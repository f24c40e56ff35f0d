"""Copied passages of code and prose, across small edits.

Language is too far from random for a score to be judged by chance, and a few idioms would pair
each file with every other. So a passage must be long and varied, and each stretch of B is paired
with only its best source in A. `finder` has the seeds, `_growth` grows them, and `result` tells of
them by file and lines.
"""

from seqpat.alignment.passages.finder import Rule, copied_passages, shared_passages
from seqpat.alignment.passages.result import Passages, are_texts, with_texts

__all__ = ["Passages", "Rule", "are_texts", "copied_passages", "shared_passages", "with_texts"]
