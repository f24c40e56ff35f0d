"""The mapped reads of a SAM file with its header."""

import re
from collections import Counter
from typing import Any, NoReturn
from urllib.parse import unquote

import numpy as np

from seqpat.core import Matches
from seqpat.errors import DataError
from seqpat.io.matches.columns import has

_REFERENCE = re.compile(r"^@SQ(?=.*\tSN:([^\t\n]+))(?=.*\tLN:(\d+))", re.MULTILINE)
_OPERATION = re.compile(r"(\d+)([MIDNSHP=X])")
_CLIPPED = re.compile(r"(?:(\d+)H)?(?:(\d+)S)?")
_UNMAPPED, _REVERSE = 4, 16  # SAM's flags
_ASIDE = ("a_parent_length", "b_parent_length", "identical", "columns")


def fits(cells: list[str]) -> bool:
    return has(cells, 11, (1, 3, 4)) and bool(re.fullmatch(rf"({_OPERATION.pattern})+", cells[5]))


def refuse(_: object = None) -> NoReturn:
    raise DataError("it is SAM without its @SQ lines", "keep them, as samtools view -h does")


def _row(cells: list[str], reference_length: int) -> tuple[Any, ...]:
    name, flag, reference, position, _, cigar = cells[:6]
    sums, tags = Counter[str](), {tag[:2]: tag[5:] for tag in cells[11:]}
    for length, kind in _OPERATION.findall(cigar):
        sums[kind] += int(length)
    paired, gaps = sums["M"] + sums["="] + sums["X"], sums["I"] + sums["D"]
    size, reverse = paired + sums["I"], int(flag) & _REVERSE
    whole, before = (
        size + sums["S"] + sums["H"],
        sum(map(int, next(_CLIPPED.finditer(cigar)).groups(0))),
    )
    start, in_b = whole - before - size if reverse else before, int(position) - 1
    identical = paired + gaps - int(tags["NM"]) if "NM" in tags else sums["="]
    identity = identical / max(paired + gaps, 1) if "NM" in tags or not sums["M"] else np.nan
    return (
        *(unquote(name), start, start + size),
        *(unquote(reference), in_b, in_b + paired + sums["D"] + sums["N"]),
        *("-" if reverse else "+", float(tags.get("AS", "nan")), identity),
        *(whole, reference_length, identical, paired + gaps),
    )


def read(text: str) -> Matches | None:
    """An alignment may end past its reference: SAM allows that on a circle."""
    if not text.lstrip().startswith("@") or not (lengths := dict(_REFERENCE.findall(text))):
        return refuse() if text.startswith(("@HD\t", "@PG\t")) else None
    rows = []
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip() and not (cells := line.strip().split("\t"))[0].startswith("@"):
            try:
                if not has(cells, 11, (1, 3)):
                    raise ValueError(line)
                if not int(cells[1]) & _UNMAPPED and cells[5] != "*":
                    rows.append(_row(cells, int(lengths[cells[2]])))
            except (ValueError, KeyError):
                problem = f"{line[:60]!r} is not an alignment with a reference of the header"
                raise DataError(problem, "check the file", line=number) from None
    keys = (*Matches.leading, "identity", *_ASIDE)
    columns = {key: [row[k] for row in rows] for k, key in enumerate(keys)}
    return Matches({key: columns.pop(key) for key in keys[: -len(_ASIDE)]}, columns)
