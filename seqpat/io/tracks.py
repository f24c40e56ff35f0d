"""What may stand beside an axis: regions, or the hits of a search."""

import numpy as np

from seqpat.core import Matches, Regions
from seqpat.core.layout import Layout
from seqpat.errors import DataError
from seqpat.io.files import PathLike, naming, read_text
from seqpat.io.matches import blast, paf, parse_matches
from seqpat.io.regions import parse_regions
from seqpat.io.sheets import DELIMITERS, SPACES, cut_row, find_header, top_lines


def _is_match(cells: list[str]) -> bool:
    titled = set(Matches.leading) <= set(cells)
    return titled or blast.fits(cells) or (paf.fits(cells) and cells[4] in ("+", "-"))


def read_track(path: PathLike) -> Regions | Matches:
    """Matches if it is seqpat's table of them, BLAST's or PAF, and otherwise regions."""
    with naming(path):
        text = read_text(path)
        rows = (cut_row(line, mark) for line in top_lines(text) for mark in DELIMITERS + SPACES)
        if find_header(text, Matches.leading) is not None or any(map(_is_match, rows)):
            return parse_matches(text)
        return parse_regions(text, path)


def _side(matches: Matches, side: str, other: str) -> Regions:
    columns = {key: matches[f"{side}_{key}"] for key in Regions.leading}
    columns |= {"strand": matches["strand"], "label": matches[f"{other}_name"]}
    return Regions(columns, {"parent_length": matches.get(f"{side}_parent_length", 0)})


def _share_on(layout: Layout, regions: Regions) -> float:
    records, stated = layout.records_of(regions), regions["parent_length"]
    return float(
        np.mean((records >= 0) & ((stated == 0) | (stated == layout.parent_lengths[records])))
    )


def sides_on(matches: Matches, layouts: tuple[Layout, Layout], what: str) -> list[Regions]:
    """For each axis, the side of the matches that lies on it, labelled by the other side.

    If both do, it is B, the record; but two inputs that nothing tells apart are A and B in turn.
    """
    a, b = _side(matches, "a", "b"), _side(matches, "b", "a")
    if not len(matches):
        return [a, b]
    shares = np.array([[_share_on(layout, side) for side in (a, b)] for layout in layouts])
    if not shares.any():
        raise DataError(
            f"{what} pairs {a['name'][0]!r} with {b['name'][0]!r}, but the records have other "
            f"names or lengths, like {layouts[0].names[0]!r}",
            "make the names agree",
        )
    sides = [a if on_a > on_b else b if on_b else b[:0] for on_a, on_b in shares.tolist()]
    if not np.ptp(shares) and layouts[0].source != layouts[1].source:
        sides = [a, b]
    return [side[on.records_of(side) >= 0] for side, on in zip(sides, layouts, strict=True)]
