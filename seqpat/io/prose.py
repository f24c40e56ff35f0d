"""Prose as words, whatever their case, their Unicode form and the punctuation round them."""

import re
from collections.abc import Mapping
from functools import lru_cache
from unicodedata import category, normalize

import numpy as np

from seqpat.core import SequenceSet
from seqpat.io.texts import Cut, gathered

_APOSTROPHES = "'`\u00b4\u2018\u2019\u02bc\uff07"
_UNSEEN = "\u00ad\u200c\u200d\u2060"  # the soft hyphen, and joiners
_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9d"
    "\U00020000-\U0003ffff]"
)
"""Thai, Lao, Burmese, Khmer, kana and Han, which have no spaces: each character is a word."""
_DROPPED = re.compile(f"[\u0300-\u036f{_APOSTROPHES}{_UNSEEN}\\s\u2010-]")
"""Accents, and whatever held a word's parts together."""


def _class(characters: set[str]) -> str:
    return f"[{re.escape(''.join(sorted(characters)))}]" if characters else "(?!)"


@lru_cache(64)
def _words(others: frozenset[str]) -> re.Pattern[str]:
    """The pattern for a text that has these characters besides ASCII."""
    marks = {c for c in others if category(c)[0] == "M" or c in "\uff9e\uff9f"}
    letters = {c for c in others - marks if c.isalnum() and c not in _APOSTROPHES}
    alone = set(filter(_UNSPACED.match, letters))
    first = letters - alone | {c for c in map(chr, range(128)) if c.isalnum()}
    part = f"{_class(first)}{_class(first | marks)}*+"
    broken = "[-\u2010\u00ad](?<![0-9].)[ \t]*\n[ \t]*(?![0-9])"  # by the end of a line
    return re.compile(
        f"({part}(?:(?:[{_APOSTROPHES}{_UNSEEN}]|{broken}){part})*+"
        f"|{_class(alone)}(?:{_class(marks)})*+)"
    )


def _folded(word: str) -> str:
    if word.isascii() and word.isalnum():
        return word.lower()
    plain = _DROPPED.sub("", normalize("NFKD", normalize("NFKD", word).casefold()))
    return normalize("NFC", plain) or word


def _cut(text: str) -> Cut:
    others = frozenset(() if text.isascii() else (c for c in set(text) if not c.isascii()))
    parts = _words(others).split(text)
    ends = np.fromiter(map(len, parts), np.int64, len(parts)).cumsum()
    return Cut(text, ends[:-1].reshape(-1, 2), parts[1::2])


def parse_prose(texts: Mapping[str, str]) -> SequenceSet:
    """A record for each text, by its file's name."""
    return gathered(zip(texts, map(_cut, texts.values()), strict=True), _folded, "words")
