"""Which of two inputs a track or a mask is about."""

import re

import numpy as np

from seqpat.compute import log
from seqpat.core import Array, Regions
from seqpat.core.layout import Layout
from seqpat.core.previews import counted
from seqpat.errors import DataError


def share_out(
    regions: Regions, layouts: tuple[Layout, Layout], what: str, title: str = ""
) -> tuple[Regions, Regions]:
    """The annotations for each axis. Any that fit no record are a mistake, not an empty track."""
    found = [layout.records_of(regions) for layout in layouts]
    known = [records >= 0 for records in found]
    if len(regions) and not np.any(known):
        raise DataError(
            f"{what} is about {regions['name'][0]!r}, but the records have names like "
            f"{layouts[0].names[0]!r}",
            "make the names agree",
        )
    lengths = [layout.parent_lengths[k] for layout, k in zip(layouts, found, strict=True)]
    shared, differ = known[0] & known[1], lengths[0] != lengths[1]
    if shared.any() and (layouts[0].source != layouts[1].source or differ[shared].any()):
        name = regions["name"][shared][0]
        if (owner := _owner(regions, layouts, found, title)) is not None:
            known[1 - owner] &= ~shared
        elif differ[shared].any():
            raise DataError(
                f"both inputs have a record {name!r}, and {what} could be about either",
                "put its input's name in its file's, as in ref.fa and ref.genes.bed",
            )
        else:
            log.info(
                "both inputs have a record %r of one length, and %s is used for both", name, what
            )
    inside = [on & (regions["start"] <= size) for on, size in zip(known, lengths, strict=True)]
    if len(regions) and not np.any(inside):
        raise DataError(f"{what} lies past the end of its records", "is it for another assembly?")
    if past := np.count_nonzero((known[0] | known[1]) & ~(inside[0] | inside[1])):
        log.warning(
            "%s has %s past a record's end; is it for another assembly?",
            what,
            counted(int(past), "region"),
        )
    return regions[known[0]], regions[known[1]]


def _owner(
    regions: Regions, layouts: tuple[Layout, Layout], found: list[Array], title: str
) -> int | None:
    """Which of two inputs that share names the annotations are about, if anything tells.

    The lengths that they state come first, then their file's name, then where they all fit.
    """
    title, clues = f"{title} {regions[:1].get('source', '')[0]}".casefold(), []
    for layout, records in zip(layouts, found, strict=True):
        lengths, here = layout.parent_lengths[records], records >= 0
        stated = (regions.get("parent_length", -1) == lengths)[here]
        word = rf"(?<![^\W_]){re.escape(layout.source.casefold())}(?![^\W_])"
        fits = (
            here
            & (regions["start"] < lengths)
            & ((regions["end"] <= lengths) | layout.circular[records])
        )
        named = len(layout.source) if re.search(word, title) else 0
        clues.append((stated.any() and stated.all(), named, fits[np.maximum(*found) >= 0].all()))
    return None if clues[0] == clues[1] else int(clues[1] > clues[0])
