"""The forms that a log's time stamps take, learned from a few of its lines.

In a form, `0` is a digit, `9` any run of digits, `a` a letter, and a space any run of spaces.
"""

import re
from collections.abc import Iterable

import numpy as np

from seqpat.core import Array

_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_DAY = r"(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? )?"
_ISO = r"\d{4}[-/.]\d\d?[-/.]\d\d?"
_DATE = (
    rf"{_ISO}|\d\d?[-/.]\d\d?(?:[-/.]\d{{2,4}})?|{_DAY}\d\d?[-/ ]{_MONTH}[-/ ]\d{{2,4}}"
    rf"|{_DAY}{_MONTH} +\d\d?,?(?: \d{{4}})?|[A-Z]?(?:\d\d){{2,4}}"
)
_REST = r"(?:[.,:]\d+)?(?: [AP]M\b)?(?:Z| ?[-+]\d\d:?\d\d\b)?"
_CLOCK = rf"\d\d?:\d\d?:\d\d?{_REST}"
_STAMPS = [
    re.compile(rf"(?<![\w./\\@$+%~-])(?:{pattern})".encode())
    for pattern in (
        rf"{_DAY}{_MONTH} +\d\d? {_CLOCK}(?: [A-Z]{{3,4}})? (?:19|20)\d\d\b"
        rf"|(?:{_DATE})[ T:_,|-]{{1,3}}{_CLOCK}|{_ISO}[ T_-]\d\d[-.]\d\d[-.]\d\d{_REST}",
        rf"{_CLOCK}(?![:\w])|(?:{_ISO})[ T]\d\d?:\d\d|(?:\d\d){{3,4}}[ T_-][0-2]\d[0-5]\d[0-5]\d\b",
        rf"1\d{{9}}(?:\d{{3}})*(?:\.\d+)?\b|\d+\.\d{{6}}(?=\])|{_ISO}\b",
    )
]
"""From the surest to the least sure."""
_MOST_FORMS = 8
WIDEST = 48  # bytes of a stamp, and of a form


def _form(stamp: bytes) -> bytes:
    def digits(run: re.Match[bytes]) -> bytes:
        is_fraction = run.start() > 0 and stamp[run.start() - 1] in b".,:"
        return b"9" if len(run[0]) < 4 or is_fraction else b"0" * (len(run[0]) - 1) + b"9"

    return re.sub(rb" +", b" ", re.sub(rb"[A-Za-z]", b"a", re.sub(rb"\d+", digits, stamp)))


def forms_of(lines: Iterable[bytes]) -> set[tuple[int, bytes]]:
    """Each with its rank among the kinds of stamp."""
    forms = set()
    for line in lines:
        found = ((rank, stamp.search(line)) for rank, stamp in enumerate(_STAMPS))
        if first := next(((rank, match) for rank, match in found if match), None):
            forms.add((first[0], _form(first[1][0])))
    return forms


def as_rows(forms: set[tuple[int, bytes]]) -> Array:
    """In the order in which to try them: one with a fraction goes before the same without."""
    ranked = sorted(forms, key=lambda form: (form[0], -len(form[1]), form[1]))[:_MOST_FORMS]
    return np.array([form for _, form in ranked], f"S{WIDEST}").view(np.uint8).reshape(-1, WIDEST)
