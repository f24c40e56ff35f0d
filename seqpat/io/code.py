"""Source code as tokens, without its layout and its comments.

A lexer says what is a comment, a string or a name. Each string and each name is one token, and the
rest is cut into words and single signs, so that the spaces between them never matter.
"""

import re
from collections.abc import Iterator, Mapping
from typing import TypeAlias

import numpy as np
from pygments.lexer import Lexer

from seqpat.compute import run_tasks, split_by_cost
from seqpat.core import Array, SequenceSet
from seqpat.io import files
from seqpat.io.languages import lexer_for, named_lexer
from seqpat.io.lexing.kinds import IGNORED, NAME, OTHER, STRING, kinds_by_pygments, narrowed
from seqpat.io.texts import Cut, gathered

_WORTH_A_KERNEL = 200_000  # characters, which Pygments reads in the time that Numba takes to load
_TASK = 1 << 20  # characters
_SIGN = OTHER + 1
_ASCII = list(map(chr, range(128)))
_SPACE, _LETTER = (
    np.array([bool(re.match(members, chr(byte))) for byte in range(256)])
    for members in (r"\s", r"\w")
)
_CLASSES = np.array(
    [
        np.full(256, IGNORED),
        np.full(256, STRING),
        np.where(_SPACE, IGNORED, NAME),
        np.where(_SPACE, IGNORED, np.where(_LETTER, OTHER, _SIGN)),
    ],
    np.uint8,
)
"""By a character's kind and its byte. A run of one class is a token, unless they are signs."""

_Source: TypeAlias = tuple[str, Lexer]


def _kinds(lexer: Lexer, text: bytes, quickly: bool) -> Array:
    if quickly:
        from seqpat.io.lexing.programs import translated

        if (kinds := translated(lexer)) is not None:
            return kinds(text)
    return kinds_by_pygments(lexer, text)


def _tokens(source: _Source, quickly: bool) -> tuple[Array, ...]:
    """The span of each token, its place among the pieces of a `Cut`, and whether it is a name.

    Most tokens are one ASCII character, and those need not be cut out of the text.
    """
    text, lexer = source
    narrow = narrowed(text) + b"\n"  # as lexers expect
    if lexer.name == "PHP" and b"<?" not in narrow:  # a snippet, and no page
        kinds = _kinds(lexer, b"<?php " + narrow, quickly)[-len(narrow) :]
    else:
        kinds = _kinds(lexer, narrow, quickly)
    places = kinds[:-1].astype(np.uint16) << 8 | np.frombuffer(narrow, np.uint8)[:-1]
    classes = np.zeros(len(narrow) + 1, np.uint8)
    classes[1:-1] = _CLASSES.take(places)
    if b"\\\n" in narrow:  # a line that is continued is layout
        marks = [found.start() + 1 for found in re.finditer(rb"\\\n", narrow)]
        classes[marks] *= classes[marks] == STRING
    edges = np.flatnonzero((classes[1:] != classes[:-1]) | (classes[1:] == _SIGN))
    kept = np.flatnonzero(own := classes[1:].take(edges))
    starts, ends = edges.take(kept), edges.take(kept + 1)
    firsts = np.frombuffer(narrow, np.uint8).take(starts)
    is_cut = (ends - starts > 1) | (firsts >= len(_ASCII))
    which = np.where(is_cut, is_cut.cumsum() + len(_ASCII) - 1, firsts)
    spans = np.stack([starts, ends], 1, dtype=np.int64 if len(text) >> 31 else np.int32)
    return spans, which, own.take(kept) == NAME


def _batch(quickly: bool, sources: list[_Source]) -> list[tuple[Array, ...]]:
    return [_tokens(source, quickly) for source in sources]


def _folded(token: str) -> str:
    """Formatters change a string's quotes, and the indentation within a long one."""
    return "\N{OPEN BOX}".join(token.replace("'", '"').split()) or "\N{OPEN BOX}"


def _sources(texts: Mapping[str, str], language: str | None) -> Iterator[_Source]:
    for path, text in texts.items():
        with files.naming(path):
            yield text, named_lexer(language) if language else lexer_for(path, text)


def parse_code(
    texts: Mapping[str, str], language: str | None, rename: bool, threads: int | None
) -> SequenceSet:
    """A record for each text, by its file's name."""
    sources, sizes = list(_sources(texts, language)), list(map(len, texts.values()))
    tasks = [sources[part] for part in split_by_cost(sizes, _TASK)]
    quickly = sum(sizes) > _WORTH_A_KERNEL
    batches = run_tasks(_batch, quickly, tasks, threads=threads, label="reading code")

    def cuts() -> Iterator[Cut]:
        found = (tokens for batch in batches for tokens in batch)
        for text, (spans, which, are_names) in zip(texts.values(), found, strict=True):
            words = zip(*spans[which >= len(_ASCII)].T.tolist(), strict=True)
            pieces = _ASCII + [text[start:end] for start, end in words]
            yield Cut(text, spans, pieces, which, are_names if rename else None)

    return gathered(zip(texts, cuts(), strict=True), _folded, "tokens")
