"""The edit-distance recurrence on bit vectors (Myers 1999).

Neighbouring cells of the table differ by at most one, so a column is two words: the rows at
which it rises and those at which it falls. A word may be an integer or a vector of them.
"""

from typing import Any

from seqpat.compute.jit import piece


@piece
def advance(equal: Any, rises: Any, falls: Any, hold_above: Any, loss_above: Any) -> Any:
    """The next column's rises and falls, then the rows that hold and those that lose one.

    A row holds if it does not gain one on the way to the next column; that form saves a
    negation. `equal` has the rows whose symbol is the column's. The last two arguments are 0 or
    1, for the row above this word.
    """
    free = equal | loss_above
    across, down = (((free & rises) + rises) ^ rises) | free, equal | falls
    holds, losses = (across | rises) & ~falls, across & rises
    holds_above, losses_above = (holds + holds) | hold_above, (losses + losses) | loss_above
    return losses_above | (holds_above & ~down), down & ~holds_above, holds, losses
