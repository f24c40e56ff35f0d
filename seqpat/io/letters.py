"""Tell lines of letters from the titles, notes and numbers that people put among them."""

import re
from itertools import pairwise

from seqpat.core.previews import shorten
from seqpat.errors import DataError
from seqpat.io.files import notice

USUAL_WIDTHS = (50, 60, 70, 80)
"""Those at which programs wrap letters."""

_POSITION = re.compile(r"^\s*\d+\s*(?=[A-Za-z])|(?<=[A-Za-z*])\s+\d+\s*$")
_SURELY_LETTERS = re.compile(
    r"[ACGTUNacgtun]{8,}|[A-Z][A-Z*-]{14,}|[a-z][a-z*-]{19,}|[A-Za-z]{30,}"
)
_NO_BASE = re.compile(r"[^ACGTUNacgtun\s*.-]")
_WORD = r"[A-Z][a-z]{2,20}|[a-z][A-Z]{2,9}"
_WORD_LINE = re.compile(rf"\n({_WORD})$", re.MULTILINE)
_CLOSING = r"(?i:(?:the )?end(?: of [a-z ]+)?|eof|stop)[.!*]?"
_WRAPPED = 50  # letters; a shorter line ends its record
_BLOCK = 10  # letters between spaces, as GenBank, EMBL and Swiss-Prot print them
_LONGEST_WORD = 19  # of prose; printed sequences have longer lines, or blocks of ten


def words_of(line: str) -> list[str]:
    """A line's groups of letters, without comments, positions and a spreadsheet's padding."""
    line = line.strip().rstrip(",;\t").strip('"')
    if line.startswith((";", "#")) or line in ("ORIGIN", "//"):
        return []
    return _POSITION.sub("", line).replace("\u200b", "").split()


def in_blocks(words: list[str]) -> bool:
    """Whether the groups are as even as a program prints them."""
    widths = set(map(len, words[:-1]))
    return widths <= {_BLOCK} or (len(widths) == 1 and len(words) > 3 and len(words[0]) >= 3)


def is_printed(words: list[str]) -> bool:
    """Whether groups of letters are the blocks or the lines of a protein, and not prose."""
    return all(len(word) == _BLOCK or len(word) > _LONGEST_WORD for word in words[:-1])


def may_hold_words(text: str) -> bool:
    """A quick look for lines such as `Mouse`, which would pass for letters."""
    return any(_NO_BASE.search(line[1]) for line in _WORD_LINE.finditer(text))


def may_hold_closings(text: str) -> bool:
    """A quick look for lines such as `END`."""
    return re.search(rf"\n{_CLOSING}$", text, re.MULTILINE) is not None


def _drop_closing(rows: list[list[str]], first: int) -> None:
    """A last line `END` is three residues only where a wrapped protein could end so."""
    filled = [k for k, words in enumerate(rows) if words]
    if len(filled) < 2 or not re.fullmatch(_CLOSING, shown := " ".join(rows[last := filled[-1]])):
        return
    *above, line = ("".join(words) for words in rows[filled[0] : last])
    is_full = len(line) in USUAL_WIDTHS if not above else {len(line)} == set(map(len, above))
    if not (is_full and shown.isalpha() and line.isalpha() and _NO_BASE.search(line)):
        notice("line %d: %r is not read as letters, nor is any line like it", first + last, shown)
        rows[last] = []


def letters_of(lines: list[str], first: int) -> str:
    """The letters of a record's lines, of which `first` is the first one's number."""
    rows = list(map(words_of, lines))
    _drop_closing(rows, first)
    letters = "".join(word for words in rows for word in words)
    for number, (before, words) in enumerate(pairwise([[], *rows]), first):
        line = "".join(words)
        if ">" in line:
            cure = "put a line break before it (were two files joined with cat?)"
            raise DataError("a '>' stands inside a sequence", cure, line=number)
        if line.isupper() or not _NO_BASE.search(line) or not any(map(str.isalpha, line)):
            continue
        # The end of a soft-masked protein can look like a word, but it follows a full line.
        is_word = re.fullmatch(_WORD, line) and line != letters and sum(map(len, before)) < _WRAPPED
        if is_word or not in_blocks(words):
            shown, cure = " ".join(words)[:40], "remove it, or begin it with '>' if it is a name"
            raise DataError(f"{shown!r} is not sequence", cure, line=number)
    return letters


def check_outside(text: str, first: int, where: str) -> None:
    """Anything may stand outside the records, except letters that would then be lost."""
    for number, line in enumerate(text.split("\n"), first):
        words = words_of(line.partition(">")[0])
        if in_blocks(words) and _SURELY_LETTERS.fullmatch("".join(words)):
            raise DataError(
                f"letters stand {where}", "remove them or give them a header", line=number
            )
        if any(map(str.isalnum, "".join(words))):
            notice(f"line %d: text {where} is passed over: %r", number, shorten(line.strip(), 40))
