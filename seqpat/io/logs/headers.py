"""Where a line's header ends and its message begins.

A header is the leading fields that are of one kind in most lines: a time stamp, a level, a
number, something in brackets, a program's name. A plain word, such as a host's name, belongs to it
if such a field follows it, or if the same messages come after different words.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from enum import Flag, auto
from functools import lru_cache

from seqpat.core.templates import OUTCOME, WILDCARD

_STAMP = "<@>"
_BRACKETS = r"\[(?:[^][]|\[[^][]*\])*\]"
_FIELD = re.compile(
    rf"(?:{_BRACKETS}|(?:[^\s|,;:[(]|\([^()]*\)|{_BRACKETS})+|\S)(?: ?\||:*)[\s,;]*"
)
_LEVELS = (
    "trace|debug|info|information|notice|warn|warning|err|error|severe|crit|critical|alert|fatal"
    "|emerg|panic|fine|finer|finest|verbose|log|dbg|inf|wrn"
)
_LEVEL = re.compile(rf"\W*(?:\w+[.:])?(?:(?i:{_LEVELS})|[VDIWEF])\W*")
_NO_MESSAGE = re.compile(
    rf"(?:(?:<@>|\[[^\w\]]*\]|(?:{_LEVELS.upper()})\b|\[(?i:{_LEVELS}) *\]|-+ )[\s:,|]*)*"
)
"""What no message begins with, whatever the other lines are like."""
_LETTERS = re.compile(r"[^\W\d]")
_TWO_WORDS = re.compile(r"[\w*]\W+[\w*]")
_LATER_QUOTES = re.compile(r'^([^"]*"[^"]*"[^\w"]*)"[^"]*"(?: "[^"]*")+(.*)')
"""Quoted fields in a row, after a quoted message, describe its circumstances."""
_PAIR = re.compile(r'"?([^\s"=:,{}]+)"? ?[:=] ?("(?:[^"\\]|\\.)*"|[^\s,{}"]+)')
_HEADER_KEY = re.compile(
    r"(?i)\W*(ts?|time\w*|date\w*|level\w*|lvl|severity|host\w*|pid|tid|thread\w*|logger|caller)"
)
_MOST = 0.75  # of the lines, for a column to be of a kind
_SAMPLE = 2000  # of the commonest shapes
_MOST_FIELDS = 14
_MOST_WORDS = 3  # in a row, within a header


class _Kind(Flag):
    WORD = auto()
    VALUE = auto()
    BRACKETS = auto()
    STAMP = auto()
    LEVEL = auto()
    CELL = auto()
    TAG = auto()
    ANCHOR = STAMP | LEVEL | CELL | TAG


@lru_cache(1 << 14)
def _kind(field: str) -> _Kind:
    field = field.rstrip(" ,;")
    if _STAMP in field:
        return _Kind.STAMP
    if _LEVEL.fullmatch(field):
        return _Kind.LEVEL
    if field.endswith("|"):
        return _Kind.CELL
    if field.startswith(("[", "(")):
        return _Kind.BRACKETS
    if not _LETTERS.search(field):
        return _Kind.VALUE
    if field.endswith((":", "]")):
        return _Kind.TAG
    return _Kind.VALUE if re.search(r"\w\.\w|\d", field) and "=" not in field else _Kind.WORD


def _fields(shape: str) -> list[str]:
    """With what parts them, so that they join to the start of the shape."""
    return _FIELD.findall(shape)[:_MOST_FIELDS]


def _is_apart(rows: list[tuple[list[str], str, float]], column: int) -> bool:
    """Whether most messages come after several different words in this column."""
    words: defaultdict[str, set[str]] = defaultdict(set)
    weights: defaultdict[str, float] = defaultdict(float)
    for fields, shape, weight in rows:
        rest = shape[sum(map(len, fields[: column + 1])) :]
        words[rest].update(fields[column : column + 1])
        weights[rest] += weight
    shared = [rest for rest in words if len(words[rest]) > 1 and re.search(r"\w \w", rest)]
    return len(shared) > 2 and sum(map(weights.__getitem__, shared)) > sum(weights.values()) / 2


def columns_of(counts: Mapping[str, int]) -> list[bool]:
    """For each column of the header, whether it may hold a plain word."""
    common = Counter(counts).most_common(_SAMPLE)
    rows = [(_fields(shape), shape, math.sqrt(count)) for shape, count in common]
    shares: list[defaultdict[_Kind, float]] = [defaultdict(float) for _ in range(_MOST_FIELDS)]
    total = sum(weight for _, _, weight in rows)
    for fields, _, weight in rows:
        for share, field in zip(shares, fields[:-1], strict=False):
            share[_kind(field)] += weight / total

    def mostly(kinds: _Kind, column: int) -> bool:
        return sum(part for kind, part in shares[column].items() if kind & kinds) >= _MOST

    columns: list[bool] = []
    anchors = _Kind.ANCHOR
    if mostly(_Kind.TAG, 0) and not any(mostly(_Kind.STAMP | _Kind.LEVEL, k) for k in range(1, 5)):
        return columns  # with nothing before it, a tag may be all that tells messages apart
    for k in range(_MOST_FIELDS):
        ahead = range(k + 1, min(k + 1 + _MOST_WORDS, _MOST_FIELDS))
        is_anchored = any(mostly(anchors, later) for later in ahead)
        if not (is_anchored or mostly(~_Kind.WORD, k) or _is_apart(rows, k)):
            break
        columns.append(is_anchored or not mostly(~_Kind.WORD, k))
        if mostly(_Kind.LEVEL, k):
            anchors = _Kind.STAMP | _Kind.CELL
        elif mostly(_Kind.TAG, k) and not any(mostly(_Kind.LEVEL, j) for j in ahead[:1]):
            break
    return columns


def _of_fields(shape: str) -> str:
    """JSON or `key=value` with no message among them, as sorted pairs."""
    pairs = (pair for pair in _PAIR.findall(shape) if not _HEADER_KEY.fullmatch(pair[0]))
    bare = sorted(f"{key}={value.strip(chr(34))}" for key, value in pairs if _STAMP not in value)
    return " ".join(bare) or shape


def has_fields(shape: str) -> bool:
    return bool(re.match(r'\{ ?"|\w+=\S+ \w+=', shape))


def message_of(shape: str, columns: list[bool]) -> str:
    """The shape without its header. It keeps a word if it had one."""
    if has_fields(shape):
        return _of_fields(shape).replace(_STAMP, WILDCARD)
    start = 0
    for takes_words in columns:
        field = _FIELD.match(shape, start)
        if not field or (not takes_words and _kind(field[0]) == _Kind.WORD):
            break
        is_tag = _kind(field[0]) == _Kind.TAG  # "Failed: job 5" says more than who is speaking
        if not (_TWO_WORDS if is_tag else _LETTERS).search(shape, field.end()):
            break
        if is_tag and OUTCOME.match(field[0]):
            break
        start = field.end()
    if (more := _NO_MESSAGE.match(shape, start)) and _LETTERS.search(shape, more.end()):
        start = more.end()
    message = shape[start:].replace(_STAMP, WILDCARD)
    return _LATER_QUOTES.sub(rf'\1"{WILDCARD}"\2', message) if '" "' in message else message
