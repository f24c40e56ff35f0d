"""One model in HMMER3's text format, to and from its header and its arrays of probabilities.

Numbers are -ln p, and `*` is 0. Inserts always score as the background, so their emissions are not
kept. An alphabet that HMMER lacks is `custom`: SYMB then holds it as JSON, and NULL its background.
"""

import json
import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from seqpat.core import DNA, PROTEIN, Alphabet, Array
from seqpat.errors import DataError
from seqpat.hmm.storage import alphabet_value, stored_alphabet

_ALPHABETS = {"amino": PROTEIN, "dna": DNA, "rna": DNA}
_NAMES = {PROTEIN: "amino", DNA: "DNA"}
_BODY = re.compile(r"^HMM[ \t].*\n.*\n", re.MULTILINE)
_MOVES = "m->m", "m->i", "m->d", "i->m", "i->i", "d->m", "d->d"
_ANNOTATIONS = {"RF": "no", "MM": "no", "CONS": "yes", "CS": "no", "MAP": "no"}


class Parsed(NamedTuple):
    header: dict[str, str]
    """By tag. The lines of a repeated tag are joined."""
    alphabet: Alphabet
    background: Array | None
    composition: Array | None
    emissions: Array
    transitions: Array


def _line(label: object, chances: Array, rest: str = "") -> str:
    with np.errstate(divide="ignore"):
        numbers = (" %8.5f" * len(chances)) % tuple(abs(np.log(chances.astype(float))).tolist())
    return f" {label:>6} {numbers.replace('inf', '  *')}{rest}\n"


def format_model(
    header: Iterable[tuple[str, str]],
    alphabet: Alphabet,
    background: Array,
    composition: Array,
    emissions: Array,
    transitions: Array,
) -> str:
    symbols, usual = alphabet.symbols[: alphabet.definite], alphabet in _NAMES
    order = np.argsort(symbols) if usual else np.arange(len(symbols))
    letters = symbols if usual else tuple(map(str, range(len(symbols))))
    fields = [(tag, line) for tag, text in header for line in text.splitlines()]
    own = [("ALPH", _NAMES.get(alphabet, "custom")), *_ANNOTATIONS.items()]
    if not usual:
        own += (
            ("SYMB", json.dumps(alphabet_value(alphabet))),
            ("NULL", _line("", background).strip()),
        )
    place = 1 + max(k for k, (tag, _) in enumerate(fields) if tag in ("LENG", "MAXL"))
    fields[place:place] = own

    lines = ["HMMER3/f [seqpat]\n", *(f"{tag:5} {text}\n" for tag, text in fields)]
    lines += "HMM     " + "".join(f"{letters[k]:>6}   " for k in order) + "\n"
    lines += " " * 7 + "".join(f"{move:>9}" for move in _MOVES) + "\n"
    inserts, strong = _line("", background[order]), 0.9 if alphabet == DNA else 0.5
    lines += _line("COMPO", composition[order]), inserts, _line("", transitions[0])
    for k, row in enumerate(emissions, 1):
        letter = letters[row.argmax()] if usual else "x"
        notes = f"      - {letter if row.max() >= strong else letter.lower()} - - -"
        lines += _line(k, row[order], notes), inserts, _line("", transitions[k])
    return "".join([*lines, "//\n"])


def _chances(lines: list[str], columns: Iterable[int]) -> Array:
    try:
        numbers = np.loadtxt(lines, usecols=list(columns), ndmin=2, comments=None)
    except ValueError:
        raise DataError("a row of its numbers is short, or holds something else") from None
    return np.asarray(np.exp(-numbers))


def parse_header(text: str) -> tuple[dict[str, str], int]:
    """The tags of a model, and where its line `HMM` begins."""
    first, *_ = text.split(None, 1)
    if not first.startswith("HMMER"):
        raise DataError("a profile HMM does not begin here", "it would with HMMER3")
    if not first.startswith("HMMER3"):
        raise DataError(f"it is in the format of {first}", "update it with hmmconvert")
    if not (body := _BODY.search(text)):
        raise DataError("a profile has no line HMM, with which its numbers begin")
    header: dict[str, str] = {}
    for line in text[: body.start()].splitlines()[1:]:
        if words := line.split(None, 1):
            tag, value = words[0], "".join(words[1:]).strip()
            header[tag] = f"{header[tag]}\n{value}" if tag in header else value
    return {tag: value for tag, value in header.items() if tag not in _ANNOTATIONS}, body.start()


def _alphabet(header: dict[str, str], letters: list[str]) -> tuple[Alphabet, Array | None]:
    """With its background, unless that is HMMER's own."""
    name = header.pop("ALPH", "").lower()
    if name in _ALPHABETS:
        return _ALPHABETS[name], None
    if "SYMB" not in header:  # HMMER's coins and dice
        return Alphabet(letters), np.full(len(letters), 1 / len(letters))
    alphabet = stored_alphabet(json.loads(header.pop("SYMB")))
    return alphabet, _chances([header.pop("NULL", "?")], range(alphabet.definite))[0]


def parse_model(text: str, header: dict[str, str]) -> Parsed:
    """From the line `HMM` on, without the closing `//`."""
    heading, _, *lines = filter(str.strip, text.replace("*", "inf").split("\n"))
    letters = heading.split()[1:]
    alphabet, background = _alphabet(header, letters)
    order = np.arange(1, len(letters) + 1)
    if background is None:
        order = order[np.argsort(alphabet.encode("".join(letters)))]
    composition = None
    if lines and lines[0].split()[0] == "COMPO":
        composition = _chances([lines.pop(0)], order)[0]
    length = header.pop("LENG", "")
    if len(lines) % 3 != 2 or len(lines) < 5 or length != str(len(lines) // 3):
        raise DataError(f"its rows are not those of a profile of length {length or 'unknown'}")
    emissions, transitions = _chances(lines[2::3], order), _chances(lines[1::3], range(len(_MOVES)))
    return Parsed(header, alphabet, background, composition, emissions, transitions)
