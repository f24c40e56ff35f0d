"""Optimal alignment with affine gaps, for any alphabet.

What other parts of seqpat build on:

- `ScoringOptions` holds the keywords of `align`, and `choose_scoring(alphabet, options)` turns
  them into a `Scoring`. `seqpat.cli.options.scoring_options` adds them to a command.
- `score_pairs(a, b, (i, j), scoring, mode=, circular=, threads=)` scores record `i[k]` of one set
  against record `j[k]` of another. The two broadcast, so `(3, np.arange(len(b)))` is one query
  against all. `align_pairs` takes the same and gives `Aligned`: columns of scores, spans, and
  identical and total columns, with paths if `paths=True`. Both rotate the records that are circles.
- `score_ranges` and `align_ranges(a_codes, b_codes, ranges, scoring, mode=)` do the same for rows
  of `(a_start, a_end, b_start, b_end)` in two code buffers. `paths` reads their runs.

All four cut their work into short tasks. Pass `threads=1` from inside a task of your own.
"""

from seqpat.alignment.align import align, align_all, align_batches, align_score
from seqpat.alignment.batches import AlignmentBatches
from seqpat.alignment.options import Mode, ScoringOptions, choose_scoring
from seqpat.alignment.ranges import Aligned, align_ranges, score_ranges
from seqpat.alignment.records import align_pairs, score_pairs
from seqpat.alignment.results import Alignment, Alignments

__all__ = [
    "Aligned",
    "Alignment",
    "AlignmentBatches",
    "Alignments",
    "Mode",
    "ScoringOptions",
    "align",
    "align_all",
    "align_batches",
    "align_pairs",
    "align_ranges",
    "align_score",
    "choose_scoring",
    "score_pairs",
    "score_ranges",
]
