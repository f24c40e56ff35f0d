"""From whatever a caller passes as patterns to the forms, expressions and matrices to seek."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from seqpat.core import Alphabet, Motif, Sequence, SequenceSet
from seqpat.core.encoding import cut
from seqpat.errors import OptionError
from seqpat.patterns.expressions import compile_expression, is_plain_text
from seqpat.patterns.positions import only
from seqpat.patterns.shapes import Form, expand, is_bounded
from seqpat.patterns.syntax import (
    LONGEST_PATTERN,
    Source,
    is_lettered,
    letter_positions,
    letter_tokens,
    word_tokens,
)

Syntax: TypeAlias = Literal["literal", "regex"]
PatternLike: TypeAlias = str | bytes | Motif | Sequence | Iterable[Any]
"""Also Biopython's motifs, records and `Seq`, a list of any of these, or a dict of them by name."""

_Named: TypeAlias = tuple[str | None, str | list[str] | Motif]


def _single(value: Any, alphabet: Alphabet) -> _Named | None:
    """One pattern's name and content, or None if the value holds several."""
    if isinstance(value, str) and alphabet.unit == "bytes":
        value = value.encode(errors="surrogateescape")
    if isinstance(value, str | bytes):
        return None, value if isinstance(value, str) else value.decode("latin-1")
    if isinstance(value, Motif):
        return value.name, value
    if isinstance(value, Sequence):
        return value.name, value.alphabet.tokens(value.codes) if alphabet.separator else str(value)
    if type(value).__module__.startswith("Bio.motifs") and hasattr(value, "counts"):
        return _single(Motif.of_biopython(value), alphabet)
    if type(value).__module__ in ("Bio.Seq", "Bio.SeqRecord"):
        return getattr(value, "id", None), str(getattr(value, "seq", value))
    if not isinstance(value, Iterable):
        raise TypeError(f"{value!r} is not a pattern; seqpat.read_patterns() reads a file of them")
    tokens = alphabet.separator and not isinstance(value, Mapping | SequenceSet)
    if tokens and all(isinstance(v, str) or not isinstance(v, Iterable | Sequence) for v in value):
        return None, list(map(str, value))
    return None


def _named(patterns: Any, alphabet: Alphabet) -> list[_Named]:
    if isinstance(patterns, Iterator):
        patterns = list(patterns)
    if single := _single(patterns, alphabet):
        return [single]
    if isinstance(patterns, Mapping):
        return [(str(k), v) for k, item in patterns.items() for _, v in _named(item, alphabet)]
    return [named for item in patterns for named in _named(item, alphabet)]


@dataclass
class Queries:
    """Patterns by their numbers, each in the one table that suits its kind."""

    sources: list[Source] = field(default_factory=list)
    forms: dict[int, list[Form]] = field(default_factory=dict)
    expressions: dict[int, re.Pattern[str]] = field(default_factory=dict)
    motifs: dict[int, Motif] = field(default_factory=dict)


def _literal(source: Source, symbols: str | list[str]) -> list[Form]:
    alphabet = source.alphabet
    if alphabet.unit == "letters":
        for place, letter in enumerate(symbols):
            if letter not in alphabet.index:
                source.fail(f"{letter!r} is not in the {alphabet.name} alphabet", place)
    return [Form(tuple(only(symbol, alphabet) for symbol in symbols))]


def _parse(source: Source, syntax: Syntax | None, exact: bool) -> list[Form] | re.Pattern[str]:
    text, alphabet = source.text, source.alphabet
    if syntax == "literal" or (syntax is None and not is_lettered(alphabet)):
        return _literal(source, cut(text, alphabet.unit))
    if is_plain_text(alphabet):
        if not exact:
            source.fail("a regular expression on characters is matched exactly; leave out `regex`")
        return compile_expression(source, None)
    if syntax is None and (letters := letter_positions(alphabet)).keys() >= set(text):
        return [Form(tuple(map(letters.__getitem__, text)))]
    tokens = list((letter_tokens if is_lettered(alphabet) else word_tokens)(source))
    if not any(token.kind == "position" for token in tokens):
        source.fail("it has no symbol to match")
    expression = compile_expression(source, tokens)
    if is_bounded(tokens) and not (syntax == "regex" and exact):
        return expand(source, tokens)
    if not exact:
        source.fail("mismatches and edits need a bounded pattern; give each repeat as {least,most}")
    return expression


def prepare(
    patterns: PatternLike, alphabet: Alphabet, syntax: Syntax | None, errors: int
) -> Queries:
    """Parse the patterns, and check that each can be sought with so many errors."""
    if syntax not in (None, "literal", "regex"):
        raise OptionError(f"syntax is 'literal', 'regex' or None, not {syntax!r}")
    queries = Queries()
    for number, (name, content) in enumerate(_named(patterns, alphabet)):
        if isinstance(content, Motif):
            queries.sources.append(Source(name or content.name, "", alphabet))
            queries.motifs[number] = content
            continue
        text = content if isinstance(content, str) else alphabet.separator.join(content)
        queries.sources.append(source := Source(name or text, text, alphabet))
        parsed = (
            _parse(source, syntax, not errors) if content is text else _literal(source, content)
        )
        if not isinstance(parsed, list):
            queries.expressions[number] = parsed
            continue
        lengths = [len(form.positions) for form in parsed] or [0]
        if not min(lengths):
            source.fail("it is empty")
        if max(lengths) > LONGEST_PATTERN:
            source.fail(f"it is longer than {LONGEST_PATTERN:,} symbols; use seqpat align")
        if errors >= min(lengths):
            source.fail(f"with {errors} of {min(lengths)} symbols free to differ it fits anywhere")
        queries.forms[number] = parsed
    if not queries.sources:
        raise OptionError("there is no pattern to find")
    return queries
