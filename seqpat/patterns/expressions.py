"""Regular expressions, run by Python's `re` on the text itself or on a character for each code."""

import re
import sys
import warnings
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cache, partial
from itertools import accumulate, takewhile
from typing import TypeAlias

import numpy as np

from seqpat.compute import tracked
from seqpat.core import Alphabet, Array, SequenceSet
from seqpat.errors import LimitError
from seqpat.patterns.haystack import HitColumns, own_origin, require_room
from seqpat.patterns.symbol_sets import CLASSES, EVERY_CLASS
from seqpat.patterns.syntax import Source, Token, is_lettered

Span: TypeAlias = tuple[int, int]

_MOST_REREAD = 2 * 10**8  # symbols in overlapping hits, past which the work is quadratic
_ANCHORS = {"^": r"\A", "$": r"\Z"}


def is_plain_text(alphabet: Alphabet) -> bool:
    """Whether an expression over this alphabet is Python's own, on the characters themselves."""
    return not alphabet.separator and not is_lettered(alphabet)


def _spelled(token: Token) -> str:
    if token.kind != "position":
        return _ANCHORS.get(token.sign, token.sign)
    if token.position == EVERY_CLASS:
        return "."
    sole = token.position >> CLASSES
    codes = [sole - 1] if sole else [c for c in range(CLASSES) if token.position >> c & 1]
    return "[" + "".join(f"\\U{code:08x}" for code in codes) + "]" if codes else r"[^\s\S]"


def compile_expression(source: Source, tokens: list[Token] | None) -> re.Pattern[str]:
    """The expression that the tokens spell, or without any the source's text as it stands."""
    if len(source.alphabet) > sys.maxunicode:
        raise LimitError(f"regular expressions take up to {sys.maxunicode:,} distinct symbols")
    parts = [source.text] if tokens is None else list(map(_spelled, tokens))
    try:
        with warnings.catch_warnings(action="ignore", category=FutureWarning):
            return re.compile("".join(parts), re.MULTILINE if tokens is None else re.DOTALL)
    except re.error as error:
        place = error.pos
        if tokens and place is not None:
            ends = list(accumulate(map(len, parts)))
            place = tokens[min(bisect_right(ends, place), len(tokens) - 1)].place
        source.fail(error.msg, place)
    except (OverflowError, RecursionError):
        source.fail("it repeats too often or nests too deep")


def _characters(codes: Array, alphabet: Alphabet) -> str:
    if is_plain_text(alphabet):
        return alphabet.decode(codes)
    if codes.dtype == np.uint8:
        return codes.tobytes().decode("latin-1")
    return codes.tobytes().decode("utf-32", "surrogatepass")


def _spans(
    expression: re.Pattern[str], text: str, length: int, overlap: bool, tails: bool, starts: range
) -> Iterator[Span]:
    """The match at each start, of at most `length`.

    Without `tails`, not one that ends where the last one did.
    """
    place, last, read = starts.start, -1, 0
    while place < starts.stop and (match := expression.search(text, place)):
        start = match.start()
        if start >= starts.stop:
            return
        if match.end() - start > length:  # more than once round
            match = expression.match(text, start, start + length)
        end = match.end() if match else start
        if end > start and (tails or end != last):
            yield start, end
        place, last = start + 1 if overlap else max(end, start + 1), end
        if (read := read + end - start) > _MOST_REREAD + 100 * length:
            raise LimitError("the hits are long and lie within one another; pass `overlap=False`")


def _on_circle(
    expression: re.Pattern[str], text: str, overlap: bool, tails: bool, origin: int
) -> list[Span]:
    """The circle is read from `origin`, with a lap before it to look behind into, and one after."""
    length = len(text)
    places = {r"\A": length, r"\Z": 2 * length}  # anchors hold at the written ends
    anchors = {sign: rf"(?<=\A(?s:.){{{place}}})" for sign, place in places.items()}
    source = re.sub(r"\\.", lambda sign: anchors.get(sign[0], sign[0]), expression.pattern)
    origin *= source == expression.pattern
    laps = (text[origin:] + text[:origin]) * 3
    scan = partial(_spans, re.compile(source, expression.flags), laps, length, overlap, tails)
    spans = list(scan(range(length, 2 * length)))
    if spans and (reach := spans[-1][1] - length) > length:
        if not overlap:  # the last hit bars the first ones; reading on from it soon falls in step
            known, again = set(spans), scan(range(reach, 2 * length))
            fresh = list(takewhile(lambda span: span not in known, again))
            resume = fresh[-1][1] if fresh else reach
            joint = next(scan(range(resume, 2 * length)), None)
            spans = fresh + (spans[spans.index(joint) :] if joint else []) or spans
        elif not tails:
            spans = [span for span in spans if span[1] != reach]
    return [((first := (start + origin) % length), first + end - start) for start, end in spans]


def with_expressions(
    expressions: dict[int, re.Pattern[str]],
    sequences: SequenceSet,
    strands: Iterable[bool],
    overlap: bool,
) -> Iterator[HitColumns]:
    alphabet, offsets = sequences.alphabet, sequences.offsets.tolist()
    own_start = cache(partial(own_origin, sequences))
    for reverse in strands:
        codes = alphabet.reverse_complement(sequences.codes) if reverse else sequences.codes
        whole, size = _characters(codes, alphabet), len(codes)
        for pattern, expression in tracked(expressions.items(), len(expressions), "searching"):
            rows, rules = [], (overlap, is_lettered(alphabet))
            for record, circular in enumerate(sequences.circular.tolist()):
                low, high = offsets[record : record + 2]
                text = whole[size - high : size - low] if reverse else whole[low:high]
                spans: Iterable[Span] = _spans(
                    expression, text, len(text), *rules, range(len(text))
                )
                if circular and text:
                    origin = 0 if overlap else own_start(record) * (-1 if reverse else 1)
                    spans = _on_circle(expression, text, *rules, origin % len(text))
                for span in spans:
                    rows.append((record, *span))
                    if not len(rows) % 100_000:
                        require_room(len(rows))
            records, starts, ends = np.array(rows, np.int64).reshape(-1, 3).T
            if reverse:
                first = -ends % sequences.lengths[records]
                starts, ends = first, first + ends - starts
            same = np.full(len(rows), pattern), np.full(len(rows), reverse)
            yield HitColumns(*same, records, starts, ends, np.zeros(len(rows), np.int64))
