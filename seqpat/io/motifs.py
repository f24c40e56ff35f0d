"""Weight matrices, from JASPAR, MEME, HOMER and TRANSFAC files.

Biopython's readers are not used. That of MEME's minimal format takes no proteins and rounds
probabilities to whole counts; the other two drop rows or a last matrix without a word.
"""

import re
from collections.abc import Iterator
from itertools import takewhile

import numpy as np

from seqpat.core.motifs import ASSUMED_SITES, ROUNDING, Motif
from seqpat.errors import DataError
from seqpat.io.files import line_at
from seqpat.io.reader import FORMAT_WINDOW

_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_ROW = re.compile(rf"([A-Za-z](?![A-Za-z]))?[\s:|\[,;]*((?:{_NUMBER}(?:[\s,;]+|(?=]|$)))+)]?")
_MEME_MATRIX = re.compile(r"^[^\S\n]*letter-probability matrix(.*)", re.MULTILINE | re.IGNORECASE)
_MEME_MOTIF = re.compile(r"^[^\S\n]*MOTIF[^\S\n]+(\S+)[^\S\n]*(\S*)", re.MULTILINE)
_MEME_ALPHABET = re.compile(r"^\s*ALPHABET\s*=\s*(\S+)", re.MULTILINE)
_MEME_BACKGROUND = re.compile(rf"Background letter frequencies.*((?:\s+\S\s+{_NUMBER})+)")
_HOMER = re.compile(
    rf'^"?>([A-Za-z]+)"?[\t,; ]+(.*?)[\t,; ]+"?{_NUMBER}"?(?:[\t,; ]|$)', re.MULTILINE
)
_TRANSFAC = re.compile(r"^[^\S\n]*(?:P[O0]|Pos)((?:[^\S\n]+[A-Z])+)[^\S\n]*$", re.MULTILINE)
_TRANSFAC_ROW = re.compile(rf"(\d+)((?:\s+{_NUMBER})+)(?:\s+[A-Za-z])?")
_AFTER_ROWS = re.compile(r"^[^\S\n]*[^\d\s]", re.MULTILINE)
_LETTERS = {4: "ACGT", 20: "ACDEFGHIKLMNPQRSTVWY"}


def _row(line: str) -> tuple[str, list[float]] | None:
    """The letter, if any, and the numbers of a line that holds nothing else."""
    if not (match := _ROW.fullmatch(line.strip())):
        return None
    return (match[1] or "").upper(), list(map(float, re.findall(_NUMBER, match[2])))


def is_meme(text: str) -> bool:
    return bool(_MEME_MATRIX.search(text)) or text.lstrip().startswith("MEME version")


def has_blocks(text: str) -> bool:
    """Whether four rows of several numbers follow one another near the top."""
    rows = (_row(line) for line in text[:FORMAT_WINDOW].split("\n") if line.strip())
    return "1111" in "".join("1" if row and len(row[1]) > 1 else "0" for row in rows)


def is_transfac(text: str) -> bool:
    return bool(_TRANSFAC.search(text))


def parse_transfac(text: str, name: str) -> Iterator[Motif]:
    """A numbered row for each position under `P0 A C G T`, as CIS-BP has under `Pos`."""
    place = 0
    for head in _TRANSFAC.finditer(text):
        above = dict(
            re.findall(r"^(AC|ID|DE|Motif)[^\S\n]+(\S+)", text[place : head.start()], re.MULTILINE)
        )
        words = dict.fromkeys(above[key] for key in ("AC", "ID", "Motif") if key in above)
        title, letters = " ".join(words) or above.get("DE", name), "".join(head[1].split())
        place = found.start() if (found := _AFTER_ROWS.search(text, head.end())) else len(text)
        matches = map(
            _TRANSFAC_ROW.fullmatch,
            filter(None, map(str.strip, text[head.end() : place].split("\n"))),
        )
        rows = [[float(cell) for cell in (m[1], *m[2].split())] if m else [] for m in matches]
        whole = rows and all(len(row) == 1 + len(letters) for row in rows)
        unclosed = not found and above.keys() & {"AC", "ID"}
        if not whole or unclosed or (np.diff(np.array(rows)[:, 0]) != 1).any():
            raise DataError(
                f"matrix {title!r} is cut short or damaged",
                "each numbered row has a count for each letter, and XX or // follows",
                line=line_at(text, head.start()),
            )
        yield Motif(np.array(rows)[:, 1:], letters, name=title)


def parse_meme(text: str) -> Iterator[Motif]:
    """The minimal format, and the text that MEME and STREME themselves write."""
    stated, listed = _MEME_ALPHABET.search(text), _MEME_BACKGROUND.search(text)
    if "Background letter" in text and not listed:
        raise DataError("its background is damaged", "give a frequency after each letter")
    words = listed[1].split() if listed else []
    shares = dict(zip(words[::2], map(float, words[1::2]), strict=True))
    titles = list(_MEME_MOTIF.finditer(text))
    if not titles:
        raise DataError("it is a MEME file with no MOTIF line")
    for title, end in zip(titles, [*(t.start() for t in titles[1:]), len(text)], strict=True):
        name = title[1] if title[2] in ("", "width") else f"{title[1]} {title[2]}"
        if not (head := _MEME_MATRIX.search(text, title.end(), end)):
            line = line_at(text, title.start())
            raise DataError(f"motif {name!r} has no letter-probability matrix", line=line)
        settings = {k: float(v) for k, v in re.findall(rf"(\w+)\s*=\s*({_NUMBER})", head[1])}
        lines = filter(str.strip, text[head.end() : end].split("\n"))
        rows = [row[1] for row in takewhile(bool, map(_row, lines)) if row]
        size = len(rows[0]) if rows else 0
        letters = stated[1] if stated else "".join(shares) or _LETTERS.get(size, "")
        whole = all(len(row) == len(letters) and abs(sum(row) - 1) < ROUNDING for row in rows)
        if not (rows and whole and len(rows) == settings.get("w", len(rows))):
            raise DataError(
                f"matrix {name!r} is cut short or damaged",
                "each of its w rows has a probability for each letter",
                line=line_at(text, head.start()),
            )
        background = np.array([shares.get(letter, 0) for letter in letters]) if shares else None
        sites = settings.get("nsites") or ASSUMED_SITES
        yield Motif(np.array(rows), letters, name=name, sites=sites, background=background)


def _block_motif(title: str, line: int, rows: list[tuple[str, list[float]]]) -> Motif:
    """Unlettered rows of four numbers are positions, unless they may as well be letters.

    Then HOMER's header tells, or else the way in which they add up evenly.
    """
    letters, numbers = "".join(letter for letter, _ in rows), [row for _, row in rows]
    homer, widths = _HOMER.match(f">{title}"), {len(row) for row in numbers}
    name = " ".join(title.split())
    if not letters and widths == {4}:
        counts = np.array(numbers)
        by_position, by_letter = (np.ptp(counts.sum(axis=axis)) for axis in (1, 0))
        if homer and len(homer[1]) != len(rows) and by_position < ROUNDING:
            raise DataError(
                f"matrix {homer[2]!r} needs a row for each letter of {homer[1]}", line=line
            )
        if len(rows) not in _LETTERS or homer or by_position < by_letter:
            return Motif(counts, name=homer[2].strip('"') if homer else name)
    letters = letters or _LETTERS.get(len(rows), "")
    if len(rows) < 4 or len(set(letters)) != len(rows) or len(widths) > 1:
        shape = "one row for each letter, all of one length, or four numbers for each position"
        raise DataError(f"matrix {name!r} needs {shape}", line=line)
    return Motif(np.transpose(numbers), letters, name=name)


def parse_blocks(text: str, name: str) -> Iterator[Motif]:
    """Rows of numbers under `>name`: JASPAR's for each letter, or HOMER's for each position."""
    blocks: list[tuple[str, int, list[tuple[str, list[float]]]]] = [(name, 1, [])]
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if line.startswith(">"):
            blocks.append((line[1:].strip() or name, number, []))
        elif row := _row(line):
            blocks[-1][2].append(row)
        elif line.strip(",;") and not line.startswith("#") and (blocks[1:] or blocks[0][2]):
            raise DataError(f"{line[:40]!r} is not a row of counts", line=number)
    return (_block_motif(*block) for block in blocks[not blocks[0][2] :])
