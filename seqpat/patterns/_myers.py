"""The edit-distance recurrence on bit vectors (Myers 1999, in Hyyrö's form).

Neighbouring cells of the table differ by at most one, so a column is two words: the rows at
which it rises and those at which it falls. A word may be an integer or a vector of them.
"""

from typing import Any

from seqpat.compute.jit import piece


@piece
def advance(equal: Any, rises: Any, falls: Any, gain_above: Any, loss_above: Any) -> Any:
    """The next column's rises and falls, and the rows that gain and lose one on the way there.

    `equal` has the rows whose symbol is the column's. The last two are 0 or 1: whether the row
    above this word gains or loses.
    """
    free = equal | loss_above
    diagonal = (((free & rises) + rises) ^ rises) | free | falls
    gains, losses = falls | ~(diagonal | rises), diagonal & rises
    gains_above, losses_above = (gains + gains) | gain_above, (losses + losses) | loss_above
    return losses_above | ~(diagonal | gains_above), diagonal & gains_above, gains, losses
