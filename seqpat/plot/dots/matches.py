"""Matches from any source as lines between two axes."""

import numpy as np

from seqpat.compute import log
from seqpat.core import Array, Matches
from seqpat.core.layout import Layout
from seqpat.core.previews import counted
from seqpat.errors import DataError


def layouts_of(matches: Matches) -> tuple[Layout, Layout]:
    """Axes for matches that come without sequences. Only PAF and seqpat know the true lengths."""
    if not len(matches):
        raise DataError("there are no matches to draw; give the sequences to see empty axes")
    a, b = (
        Layout.spanning(
            matches[f"{s}_name"], matches.get(f"{s}_parent_length", matches[f"{s}_end"])
        )
        for s in "ab"
    )
    return a, b


def place_matches(matches: Matches, x: Layout, y: Layout) -> tuple[Array, Array, Matches]:
    """The lines `[match, end, x or y]` in positions on the axes, which are reverse, and their rows.

    Programs disagree on which input comes first, so the sides are swapped if the names say so.
    """
    fits = {
        sides: (x.records(matches[f"{sides[0]}_name"]), y.records(matches[f"{sides[1]}_name"]))
        for sides in ("ab", "ba")
    }
    sides = max(fits, key=lambda key: np.count_nonzero(np.minimum(*fits[key]) >= 0))
    known = np.minimum(*fits[sides]) >= 0
    if len(matches) and not known.any():
        raise DataError(
            f"the matches pair {matches['a_name'][0]!r} with {matches['b_name'][0]!r}, but the "
            f"records have names like {x.names[0]!r} and {y.names[0]!r}; make the names agree"
        )
    if not known.all():
        log.info("left out %s on other records", counted(int((~known).sum()), "pair"))
    matches, (in_x, in_y) = matches[known], (records[known] for records in fits[sides])
    xs = np.column_stack([x.positions(in_x, matches[f"{sides[0]}_{k}"]) for k in ("start", "end")])
    ys = np.column_stack([y.positions(in_y, matches[f"{sides[1]}_{k}"]) for k in ("start", "end")])
    reverse = matches["strand"] == "-"
    ys[reverse] = ys[reverse, ::-1]
    return np.stack([xs, ys], -1), reverse ^ x.flipped[in_x] ^ y.flipped[in_y], matches


def shade_of(matches: Matches) -> Array:
    """What matches are shaded by: their identity in percent if they have one, or their score."""
    return np.asarray(
        np.nan_to_num(100 * matches["identity"] if "identity" in matches else matches["score"])
    )
