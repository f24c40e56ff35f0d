"""Restriction enzymes: by their names in Biopython's copy of REBASE, or by how they cut."""

import re
from difflib import get_close_matches
from functools import cache
from typing import Any, NamedTuple

from seqpat.errors import OptionError
from seqpat.patterns.syntax import PRIMES

_BASES = "ACGTURYSWKMBDHVN"
_MARKED = re.compile(rf"(?=[^^]*\^[^^]*$)(?=[^_]*_?[^_]*$)(?!\^[^_]*$)[{_BASES}^_]+")
"""`G^AATTC` or `G^AATT_C`. A caret that comes first and alone is a pattern's anchor."""
_REACH = r"(?:\((-?\d{1,3})/(-?\d{1,3})\))"
_COUNTED = re.compile(rf"{_REACH}?([{_BASES}]+){_REACH}")
_NAME = re.compile(rf"(?i:(?=.*[^{_BASES}X -])[A-Z][\w -]{{3,15}})|[A-Z][a-z]{{2}}[VX]")
"""What has a letter that no pattern has; and DrdV and AccX."""
_TRADE_NAME = re.compile(r"-?hf(v\d)?$")
_NUMERALS = {"1": "i", "2": "ii", "3": "iii", "4": "iv", "5": "v"}
_BETWEEN = re.compile("[,;+]")


class Enzyme(NamedTuple):
    name: str
    site: str
    cuts: tuple[tuple[int, int], ...]
    """Where the site's own strand and the other are cut, in bases from the site's start."""


@cache
def _catalogue() -> dict[str, Any]:
    from Bio.Restriction import AllEnzymes

    return {str(enzyme).lower(): enzyme for enzyme in AllEnzymes}


def _by_name(text: str) -> Enzyme | None:
    if not _NAME.fullmatch(text):
        return None
    key = _TRADE_NAME.sub("", text.lower().replace(" ", ""))
    known = _catalogue().get(key) or _catalogue().get(key[:-1] + _NUMERALS.get(key[-1:], "?"))
    if known is None:
        if re.fullmatch("[A-Z][a-z]{2}.*[IVX]", text):
            near = [str(_catalogue()[k]) for k in get_close_matches(key, _catalogue())]
            cure = f"try {' or '.join(near)}, or " * bool(near) + "give its site, as in G^AATTC"
            raise OptionError(f"no enzyme is named {text!r}", cure)
        return None
    if known.fst5 is None:
        raise OptionError(f"where {known} cuts is not known", f"look for its site, {known.site}")
    pairs = (known.fst5, known.fst3), (known.scd5, known.scd3)
    cuts = tuple((own, known.size + other) for own, other in pairs if own is not None)
    return Enzyme(str(known), known.site, cuts)


def _by_cuts(text: str, name: str) -> Enzyme | None:
    text = re.sub(r"\s|^-|-$", "", PRIMES.sub("", text)).upper()
    if counted := _COUNTED.fullmatch(text):
        site, size = counted[3], len(counted[3])
        before = ((-int(counted[1]), -int(counted[2])),) if counted[1] else ()
        return Enzyme(name, site, (*before, (size + int(counted[4]), size + int(counted[5]))))
    if not _MARKED.fullmatch(text) or not (bases := re.sub("[_^]", "", text)).strip("N"):
        return None
    own = text.replace("_", "").index("^")
    other = text.replace("^", "").index("_") if "_" in text else len(bases) - own
    if "_" not in text and _mirrored(bases) != bases.replace("U", "T"):
        cure = "mark that with _, or count as in GGTCTC(1/5)"
        raise OptionError(f"{name} is no palindrome, so the other strand's cut is unknown", cure)
    spacer = len(bases) - len(bases.lstrip("N"))
    return Enzyme(name, bases.strip("N"), ((own - spacer, other - spacer),))


def _mirrored(bases: str) -> str:
    from Bio.Seq import reverse_complement

    return str(reverse_complement(bases))


def enzymes_in(text: str, name: str | None = None) -> list[Enzyme]:
    """Those of a list such as `EcoRI, G^GATCC`; none if it is some other pattern."""
    if not re.search(r"[^ACGTacgt]", text):  # as most of a thousand primers are
        return []
    parts = [part.strip() for part in _BETWEEN.split(text) if part.strip()]
    found = [_by_cuts(part, part) or _by_name(part) for part in parts]
    if not any(found):
        return []
    if not all(found):
        raise OptionError(f"{parts[found.index(None)]!r} is no enzyme, as the rest of {text!r} is")
    enzymes = [enzyme for enzyme in found if enzyme]
    if name in (None, text) or len(enzymes) > 1:
        return enzymes
    assert name is not None
    if _by_name(text) and _catalogue().get(name.lower()):  # a list's line of two, not a label
        return [*enzymes_in(name), *enzymes]
    return [enzymes[0]._replace(name=name)]
