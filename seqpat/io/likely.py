"""How a file that holds no sequences is probably meant to be read, for the message that says so."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from seqpat.io.files import PathLike
from seqpat.io.languages import is_code
from seqpat.io.logs.stamps import forms_of
from seqpat.io.numbers import is_number
from seqpat.io.sheets import cut_row

_SAMPLE = 200  # lines
_LETTERS = re.compile(r"[A-Z]{25}|[ACGTUacgtu]{10}|[A-Z]{10} [A-Z]{10} ")
_LOGGED = re.compile(r'\{ ?".*\}$|.{0,60}\b(?:DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|FATAL)\b')
_CODE = re.compile(
    r".*[;{}]$|\s*(?:(?:def|class|if|for|else)\b.*:$|(?:import|return|#include)\b|//|[\w.]+ = )"
)


def _share(test: Callable[[str], object], items: list[str]) -> float:
    return sum(map(bool, map(test, items))) / max(len(items), 1)


def _measured_column(lines: list[str]) -> str | None:
    """The title of the last column of numbers, if the lines are a table with no long text."""
    for delimiter in "\t,;":
        header, *rows = (cut_row(line, delimiter) for line in lines)
        if rows and {len(row) for row in rows} == {len(header)} and not any(map(is_number, header)):
            columns = list(map(list, zip(*rows, strict=True)))
            if all(_share(lambda cell: cell.count(" ") > 1, each) < 0.5 for each in columns):
                titled = zip(header, columns, strict=True)
                titles = [title for title, cells in titled if _share(is_number, cells) > 0.9]
                if titles:
                    return titles[-1]
    return None


def likely_reading(head: str, path: PathLike) -> tuple[str, str] | None:
    """What a file that begins so looks like, and the options that read it."""
    lines = [line[:2000].rstrip() for line in head.split("\n", _SAMPLE)[:_SAMPLE] if line.strip()]
    if not lines or _share(_LETTERS.search, lines) > 0.05:
        return None
    if title := _measured_column(lines):
        return "a table", f"`column={title!r}`, or another of its columns"
    words = " ".join(lines).split()
    if _share(is_number, words[:_SAMPLE]) > 0.95:
        cut = " and `per_line`" * (len(words) > 2 * len(lines) > 2)
        return "rows of numbers", f"`symbols='words'`{cut}"
    flush = [line for line in lines if not line[0].isspace()]
    if _share(lambda line: _LOGGED.match(line) or forms_of([line[:150].encode()]), flush) > 0.4:
        return "a log", "`symbols='events'`"
    if _share(_CODE.match, lines) > (0.02 if is_code(os.fspath(path)) else 0.25):
        return "source code", "`symbols='code'`"
    if ".log" in Path(path).suffixes:
        return "a log", "`symbols='events'`"
    if _share(re.compile(r"\W*[^\W\d][^\W\dA-Z]*\W*$").match, words) > 0.6 and words[5:]:
        return "prose", "`symbols='prose'`"
    return None
