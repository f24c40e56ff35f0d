"""The scoring of a search."""

from dataclasses import replace
from math import ceil

from seqpat.alignment import ScoringOptions, choose_scoring
from seqpat.alignment.scheme import scheme_of
from seqpat.core import DNA, PROTEIN, Scoring, SequenceSet
from seqpat.stats.blast_constants import USUAL_GAPS
from seqpat.stats.karlin import usual_composition

_MISMATCH_WEIGHT, _MOST_ALIKE = 4, 0.95
"""By default, unrelated streams lose this many times as much by mismatches as they gain by matches.
A stream of nearly one symbol is taken to match itself no more often than the second figure."""
_GAP_IN_MATCHES = 3  # under a matrix for other symbols, an opening costs so many of its best pairs


def search_scoring(database: SequenceSet, options: ScoringOptions) -> Scoring:
    """As for `align`, but by default mismatches and gaps cost enough to keep chance hits short."""
    other_symbols = database.alphabet not in (DNA, PROTEIN)
    if other_symbols and not options.given:
        shares = usual_composition(database)
        same = min(float(shares @ shares), _MOST_ALIKE)
        cost = ceil(_MISMATCH_WEIGHT * same / (1 - same))
        options = ScoringOptions(mismatch=-cost, gap_open=2 * cost + 1, gap_extend=cost)
    scoring = choose_scoring(database.alphabet, options)
    only_a_matrix = set(options.given) == {"matrix"} and options.matrix is not scoring
    if only_a_matrix and scoring.name in USUAL_GAPS:
        opening, extension = USUAL_GAPS[scoring.name]
        scoring = replace(scoring, gap_open=opening, gap_extend=extension)
    elif only_a_matrix and other_symbols:
        best = float(scoring.unscaled(scoring.table.max()))
        scoring = replace(scoring, gap_open=_GAP_IN_MATCHES * best, gap_extend=best)
    scheme_of(scoring, "local")  # refuses what the kernels cannot do
    return scoring
