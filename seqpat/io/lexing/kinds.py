"""The few kinds of token that matter to a copy, and Pygments' own way to them."""

from collections.abc import Iterable
from functools import cache
from typing import Any
from unicodedata import category

import numpy as np
from pygments.lexer import Lexer, RegexLexer
from pygments.token import Comment, Name, String

from seqpat.core import Array

IGNORED, STRING, NAME, OTHER = range(4)

_ONLY_RULES = ("RegexLexer", "CFamilyLexer", "LuaLexer", "PhpLexer", "SwiftLexer")
"""All that the others add to the rules is to tell a library's names from the user's."""


@cache
def kind_of(token: Any) -> int:
    if token in Comment.Preproc or token in Comment.PreprocFile or token in Name.Tag:
        return OTHER
    if token in Comment or token in String.Doc:
        return IGNORED
    return STRING if token in String else NAME if token in Name else OTHER


def follows_rules(lexer: Lexer) -> bool:
    """Whether a lexer is no more than its table of regular expressions."""
    return type(lexer).get_tokens_unprocessed.__qualname__.partition(".")[0] in _ONLY_RULES


def _stand_in(character: str) -> str:
    if character.isalnum() or category(character)[0] == "M":
        return "É" if character.isupper() else "é"
    return " " if character.isspace() else "§"


def narrowed(text: str) -> bytes:
    """A byte for each character. One outside ASCII becomes a letter, a space or a sign."""
    if text.isascii():
        return text.encode()
    points = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    narrow, wide = points.astype(np.uint8), np.flatnonzero(points > 127)
    different, which = np.unique(points[wide], return_inverse=True)
    narrow[wide] = np.array([ord(_stand_in(chr(point))) for point in different.tolist()])[which]
    return narrow.tobytes()


def painted(tokens: Iterable[tuple[int, Any, str]], start: int, end: int) -> bytearray:
    """The kind of each character from `start` to `end`."""
    kinds = bytearray([OTHER]) * (end - start)
    for place, token, value in tokens:
        if (kind := kind_of(token)) != OTHER and start <= place <= end - len(value):
            kinds[place - start : place - start + len(value)] = bytes([kind]) * len(value)
    return kinds


def kinds_by_pygments(lexer: Lexer, text: bytes) -> Array:
    own = RegexLexer if follows_rules(lexer) else type(lexer)
    tokens = own.get_tokens_unprocessed(lexer, text.decode("latin-1"))
    return np.frombuffer(painted(tokens, 0, len(text)), np.uint8)
