"""From whatever a caller passes as patterns to the forms, expressions and matrices to seek."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from seqpat.core import DNA, Alphabet, Motif, Result, Sequence, SequenceSet
from seqpat.core.encoding import cut
from seqpat.core.foreign import NAME_COLUMNS, is_a, require_values, text_columns, titled
from seqpat.core.options import one_of
from seqpat.errors import DataError, OptionError
from seqpat.patterns.enzymes import Enzyme, enzymes_in
from seqpat.patterns.expressions import compile_expression, is_plain_text
from seqpat.patterns.shapes import Form, expand, is_bounded
from seqpat.patterns.symbol_sets import only
from seqpat.patterns.syntax import (
    LONGEST_PATTERN,
    Source,
    is_lettered,
    letter_positions,
    letter_tokens,
    word_tokens,
)

Syntax: TypeAlias = Literal["literal", "regex"]
PatternLike: TypeAlias = str | bytes | Motif | Sequence | Result | os.PathLike[str] | Iterable[Any]
"""Also Biopython's motifs, enzymes, records and `Seq`, pandas' tables, or several of these."""

_PATTERN_TITLES = ("pattern", "sequence", "seq", "motif", "primer", "site")

_Named: TypeAlias = tuple[str | None, str | list[str] | Motif | Enzyme]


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
    if isinstance(value, type) and type(value).__module__.startswith("Bio.Restriction"):
        return None, str(value)
    if type(value).__module__ in ("Bio.Seq", "Bio.SeqRecord"):
        return getattr(value, "id", None), str(getattr(value, "seq", value))
    if not isinstance(value, Iterable):
        raise TypeError(f"{value!r} is not a pattern")
    tokens = alphabet.separator and not isinstance(value, Mapping | SequenceSet)
    if tokens and all(isinstance(v, str) or not isinstance(v, Iterable | Sequence) for v in value):
        return None, list(map(str, value))
    return None


def _holds_motifs(value: object) -> bool:
    return isinstance(value, Result) and hasattr(type(value), "motifs")


def _from_pandas(table: Any, alphabet: Alphabet) -> list[_Named]:
    """A Series or a frame's column, named by a column or by an index that is not just a count."""
    names = None if is_a(table.index, "pandas", "RangeIndex") else table.index
    if table.ndim == 2:
        frame, table = table, titled(table, _PATTERN_TITLES)
        if table is None:
            raise DataError("no column of the DataFrame is named 'pattern'", "name one so")
        others = [column for column in text_columns(frame) if column.name != table.name]
        if (column := titled(frame, NAME_COLUMNS)) is not None:
            names = column
        elif len(others) == 1:
            names = others[0]
    require_values(table)
    if names is None:
        return [named for item in table for named in _named(item, alphabet)]
    return _renamed(zip(names, table, strict=True), alphabet)


def _renamed(items: Iterable[tuple[Any, Any]], alphabet: Alphabet) -> list[_Named]:
    return [(str(name), v) for name, item in items for _, v in _named(item, alphabet)]


def _named(patterns: Any, alphabet: Alphabet) -> list[_Named]:
    if _holds_motifs(patterns):
        return [(motif.name, motif) for motif in patterns.motifs]
    if is_a(patterns, "pandas", "Series", "DataFrame"):
        return _from_pandas(patterns, alphabet)
    if isinstance(patterns, os.PathLike):
        from seqpat.io.patterns import read_patterns

        patterns = read_patterns(patterns, lines=alphabet.unit != "letters")
    if isinstance(patterns, set):  # such as Biopython's batch, whose order varies from run to run
        patterns = sorted(patterns, key=str)
    if isinstance(patterns, Iterator):
        patterns = list(patterns)
    if single := _single(patterns, alphabet):
        return [single]
    if isinstance(patterns, Mapping):
        return _renamed(patterns.items(), alphabet)
    return [named for item in patterns for named in _named(item, alphabet)]


def _with_enzymes(patterns: list[_Named]) -> Iterator[_Named]:
    """The same, but for texts that name enzymes. Each enzyme comes once."""
    seen = set()
    for name, content in patterns:
        if not isinstance(content, str) or not (enzymes := enzymes_in(content, name)):
            yield name, content
            continue
        yield from (
            (enzyme.name, enzyme) for enzyme in dict.fromkeys(enzymes) if enzyme not in seen
        )
        seen.update(enzymes)


@dataclass
class ParsedPatterns:
    """Patterns by their numbers, each in the one table that suits its kind."""

    sources: list[Source] = field(default_factory=list)
    forms: dict[int, list[Form]] = field(default_factory=dict)
    expressions: dict[int, re.Pattern[str]] = field(default_factory=dict)
    motifs: dict[int, Motif] = field(default_factory=dict)
    enzymes: dict[int, Enzyme] = field(default_factory=dict)
    """Their sites are among the forms."""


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
            source.fail(
                "a regular expression on characters is matched exactly; leave out `syntax='regex'`"
            )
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
    given: PatternLike,
    alphabet: Alphabet,
    syntax: Syntax | None,
    errors: int,
    fold: Callable[[str], list[str]] | None = None,
) -> ParsedPatterns:
    """Parse the patterns, and check that each can be sought with so many errors.

    `fold` cuts a literal one as the code or prose was cut.
    """
    one_of(("literal", "regex"), syntax=syntax)
    patterns, named = ParsedPatterns(), _named(given, alphabet)
    if alphabet == DNA and syntax is None:
        named = list(_with_enzymes(named))
    for number, (name, content) in enumerate(named):
        if isinstance(content, Enzyme):
            patterns.enzymes[number], content = content, content.site
        if isinstance(content, Motif):
            patterns.sources.append(Source(name or content.name, "", alphabet))
            patterns.motifs[number] = content
            continue
        text = content if isinstance(content, str) else alphabet.separator.join(content)
        patterns.sources.append(source := Source(name or text, text, alphabet))
        if fold and content is text and syntax != "regex":
            content = fold(text)
        parsed = (
            _parse(source, syntax, not errors) if content is text else _literal(source, content)
        )
        if not isinstance(parsed, list):
            patterns.expressions[number] = parsed
            continue
        lengths = [len(form.positions) for form in parsed] or [0]
        if not min(lengths):
            source.fail("it is empty")
        if max(lengths) > LONGEST_PATTERN:
            source.fail(f"it is longer than {LONGEST_PATTERN:,} symbols; align it instead")
        if errors >= min(lengths):
            source.fail(f"with {errors} of {min(lengths)} symbols free to differ it fits anywhere")
        patterns.forms[number] = parsed
    if not patterns.sources and not _holds_motifs(given):
        raise OptionError("there is no pattern to find")
    return patterns
