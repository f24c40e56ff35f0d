"""Cut a pattern's text into tokens.

IUPAC, PROSITE and regular expressions hardly clash, so one grammar takes them all, even mixed.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Literal, NamedTuple, NoReturn

from seqpat.core import DNA, PROTEIN, Alphabet
from seqpat.errors import OptionError
from seqpat.patterns.symbol_sets import CLASSES, anything, meanings, one_of, only

LONGEST_PATTERN = 100_000  # longer than any gene; more is a slip in a count

_BRACES = r"\{\s*(?P<count>\d+|\d*\s*,\s*\d*)\s*\}"
_SIGNS = r"(?P<sign>\(\?(?::|<?[=!])|\\[1-9]|[()|*+?^$])"
_LETTERS = re.compile(
    rf"{_BRACES}|\[(?P<negated>\^?)(?P<listed>[^][]*)\]|\{{(?P<barred>[^{{}}\d]*)\}}|{_SIGNS}"
    r"|(?P<escape>\\?)(?P<letter>\S)"
)
_PROSITE_COUNT = re.compile(r"\(\s*(?P<count>\d+(?:\s*,\s*\d+)?)\s*\)")
_WORDS = re.compile(
    rf"""{_BRACES}|{_SIGNS}|"(?P<quoted>(?:[^"]|"")*)"|(?P<word>[^\s()|*+?^${{}}"\\]+)|\S"""
)
PRIMES = re.compile("^\\s*5['\u2019\u2032]|3['\u2019\u2032]\\s*$")
_COUNTS = {"?": (0, 1), "*": (0, None), "+": (1, None)}


class Token(NamedTuple):
    place: int
    """Where it starts in the pattern's text."""
    kind: Literal["position", "repeat", "sign"]
    position: int = 0
    counts: tuple[int, int | None] = (1, 1)
    sign: str = ""
    """The token as a regular expression spells it, unless it is a position."""


@dataclass(frozen=True)
class Source:
    """A pattern as the user gave it."""

    name: str
    text: str
    alphabet: Alphabet

    def fail(self, problem: str, place: int | None = None) -> NoReturn:
        """Raise an error that shows the pattern and points at a place in it."""
        title = "the pattern" if self.name == self.text else f"pattern {self.name!r}"
        if place is None:
            raise OptionError(f"{title}: {problem}")
        first = max(0, place - 50)
        shown = re.sub(r"\s", " ", self.text[first : place + 25])
        pointer = f"\n  {shown}\n  {'^':>{place - first + 1}}"
        raise OptionError(f"{title}, character {place + 1}: {problem}{pointer}")


def is_lettered(alphabet: Alphabet) -> bool:
    """Whether patterns over this alphabet may have classes, wildcards and repeats unasked."""
    return alphabet.unit == "letters" and len(alphabet) <= CLASSES


@cache
def letter_positions(alphabet: Alphabet) -> dict[str, int]:
    """What each letter stands for in a pattern."""
    known = meanings(alphabet)
    letters = [letter for letter, code in alphabet.index.items() if alphabet.symbols[code] in known]
    if alphabet in (DNA, PROTEIN):
        letters = list(filter(str.isalpha, letters))
    return {letter: one_of(letter, alphabet) for letter in letters}


def _repeat(source: Source, place: int, count: str) -> Token:
    least, comma, most = map(str.strip, count.partition(","))
    if max(len(least), len(most)) > 9 or max(int(least or 0), int(most or 0)) > LONGEST_PATTERN:
        source.fail(f"a count is at most {LONGEST_PATTERN:,}", place)
    low = int(least or 0)
    high = (int(most) if most else None) if comma else low
    if high is not None and high < low:
        source.fail("a range of counts gives the smaller first", place)
    return Token(place, "repeat", counts=(low, high), sign=f"{{{low}{comma}{most}}}")


def _sign(place: int, sign: str) -> Token:
    if sign in _COUNTS:
        return Token(place, "repeat", counts=_COUNTS[sign], sign=sign)
    return Token(place, "sign", sign=sign)


def _check_letter(source: Source, letter: str, place: int) -> None:
    alphabet = source.alphabet
    if letter in alphabet.index and alphabet.symbols[alphabet.index[letter]] != alphabet.gap:
        return
    if letter in "[{":
        source.fail(f"this {letter!r} is not closed, or holds neither letters nor a count", place)
    if letter in "]}":
        source.fail(f"this {letter!r} closes nothing", place)
    cure = "; pass `alphabet='protein'` if the sequences are proteins"
    cure *= alphabet == DNA and letter.isalpha() and letter.isascii()
    source.fail(f"{letter!r} is not in the {alphabet.name} alphabet{cure}", place)


def _class(source: Source, match: re.Match[str], group: str, excluded: bool) -> Iterator[Token]:
    """`[AC]`, `[^AC]`, `[A-D]` or `{AC}`. PROSITE's `[G>]` is G or the end of the sequence."""
    letters, edges = "", []
    for item in re.finditer(r"(\w)-(\w)|([<>])|[^\s,\\]", match[group]):
        if item[3]:
            edges.append("^" if item[3] == "<" else "$")
        elif item[1]:
            span = map(chr, range(ord(item[1]), ord(item[2]) + 1))
            letters += "".join(filter(letter_positions(source.alphabet).__contains__, span))
        else:
            _check_letter(source, item[0], match.start(group) + item.start())
            letters += item[0]
    place = match.start()
    if not letters:
        source.fail("these brackets hold no letter", place)
    token = Token(place, "position", one_of(letters, source.alphabet, excluded=excluded))
    if edges:
        others = (_sign(place, sign) for edge in edges for sign in ("|", edge))
        yield from (_sign(place, "(?:"), token, *others, _sign(place, ")"))
    else:
        yield token


def letter_tokens(source: Source) -> Iterator[Token]:
    """The tokens of a pattern whose symbols are single letters."""
    alphabet = source.alphabet
    prosite = alphabet in (DNA, PROTEIN)
    text = PRIMES.sub(lambda prime: " " * len(prime[0]), source.text) if prosite else source.text
    if prosite and "-" in re.sub(r"\[.*?]", "", text):
        text = text.rstrip().removesuffix(".")  # PROSITE's full stop
    place = 0
    while match := _LETTERS.search(text, place):
        start = match.start()
        match = (prosite and _PROSITE_COUNT.match(text, start)) or match
        place = match.end()
        if match["count"] is not None:
            yield _repeat(source, start, match["count"])
        elif match["sign"]:
            yield _sign(start, match["sign"])
        elif match["listed"] is not None:
            yield from _class(source, match, "listed", bool(match["negated"]))
        elif match["barred"] is not None:
            yield from _class(source, match, "barred", True)
        elif match[0] == ".":
            yield Token(start, "position", anything(alphabet))
        elif prosite and match[0] in "<>":
            yield _sign(start, "^" if match[0] == "<" else "$")
        elif not (prosite and match[0] == "-"):
            _check_letter(source, match["letter"], start)
            yield Token(start, "position", one_of(match["letter"], alphabet))


def word_tokens(source: Source) -> Iterator[Token]:
    """The tokens of a regular expression whose symbols are words, or anything in double quotes."""
    for match in _WORDS.finditer(source.text):
        place = match.start()
        if match["count"] is not None:
            yield _repeat(source, place, match["count"])
        elif match["sign"]:
            yield _sign(place, match["sign"])
        elif match[0] == ".":
            yield Token(place, "position", anything(source.alphabet))
        elif match["word"] or match["quoted"] is not None:
            symbol = match["word"] or match["quoted"].replace('""', '"')
            yield Token(place, "position", only(symbol, source.alphabet))
        else:
            source.fail(f"a stray {match[0]!r}; put a symbol with such signs in quotes", place)
