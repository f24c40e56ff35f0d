"""Matches from other programs' files, and from seqpat's own. The query is always A."""

from seqpat.core import Matches
from seqpat.errors import DataError
from seqpat.io.files import PathLike, naming, read_text
from seqpat.io.matches import bedpe, blast, mummer, paf, sam
from seqpat.io.matches.columns import checked
from seqpat.io.regions import interval_rows, own_table

_FORMATS = "PAF, SAM, BEDPE, or a table of BLAST, MUMmer or seqpat"
_BY_ROW = {
    sam.fits: sam.refuse,
    paf.fits: paf.parse,
    paf.fits_mashmap: paf.parse_mashmap,
    mummer.fits_coords: mummer.parse_coords,
    mummer.fits_btab: mummer.parse_btab,
    blast.fits: blast.parse,
    bedpe.fits: bedpe.parse,
    blast.fits_loosely: blast.refuse,
}
"""The formats that a row gives away, the strictest first."""


def read_matches(path: PathLike) -> Matches:
    """The pairs of intervals in a file, with `identity`, from 0 to 1, where it has one.

    The content tells the format: PAF, SAM, BEDPE, the tables of BLAST, DIAMOND, MMseqs2, MashMap,
    ModDotPlot and seqpat, or what MUMmer's programs write. The query is A.
    """
    with naming(path):
        return parse_matches(read_text(path))


def parse_matches(text: str) -> Matches:
    if own := own_table(text, Matches.leading):
        return checked(*own)
    for by_header in (sam.read, mummer.read_delta, mummer.read_exact, blast.read_titled):
        if (found := by_header(text)) is not None:
            return found
    if text.lstrip().startswith(">"):
        raise DataError("it is FASTA, which holds no matches", f"give {_FORMATS}")
    sheet = interval_rows(text, lambda row: any(fits(row) for fits in _BY_ROW), _FORMATS)
    parsers = (parse for row in sheet.rows[:1] for fits, parse in _BY_ROW.items() if fits(row))
    return next(parsers, paf.parse)(sheet)
