"""Give letters and tokens an alphabet, and bring several sets to the same one."""

import re
from collections.abc import Mapping
from collections.abc import Sequence as Rows
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from seqpat.core.alphabet import BITS, DNA, NAMED, PROTEIN, Alphabet, SymbolError, Unit
from seqpat.core.arrays import Array, count_codes, frozen, offsets_of
from seqpat.core.gaps import WITH_GAPS, with_gap
from seqpat.core.levels import are_levels, common_levels, relevelled
from seqpat.core.mixtures import refuse_dna, refuse_protein
from seqpat.core.sets import SequenceSet, tags_of
from seqpat.core.spelling import Spelling
from seqpat.errors import DataError, OptionError

TEXT = "text"
"""The name for an alphabet of whatever characters the input holds."""

_CLASSES = ("ACGTUN", "-.?", "X", "RYSWKMBDHV", "EFIJLOPQZ*", "01")
"""Bases; marks that tell nothing; the mask; ambiguity codes; what only proteins have; bits."""
_FOREIGN = len(_CLASSES)
_CLASS_OF = {ord(c): k for k, members in enumerate(_CLASSES) for c in members + members.lower()}
_CLASS_OF_BYTE = bytes(_CLASS_OF.get(byte, _FOREIGN) for byte in range(256))
_PIECE = 1 << 16  # letters that stay in the cache between passes
_SURELY_DNA = 50  # fewer letters could be a peptide that happens to read as DNA
_BASES_PER_STRAY = 9  # the least in long DNA, for each other letter; no protein comes near it
_BASES_PER_AMBIGUOUS = 1.5  # the least in short DNA, such as a degenerate primer

_ONLY_PROTEIN, _NOT_PLAIN = 254, 255
_AS_BASES = bytes(
    DNA.index[c] if c in "ACGTUNacgtun" else _NOT_PLAIN if c in DNA.index else _ONLY_PROTEIN
    for c in map(chr, range(256))
)
_AS_PROTEIN = bytes(  # gaps are dropped, and a dot may be that of a file's name
    _NOT_PLAIN if c in ".-" else PROTEIN.index.get(c, _NOT_PLAIN) for c in map(chr, range(256))
)


def named_alphabet(alphabet: Alphabet | str) -> Alphabet:
    """An alphabet from its name (`dna`, `protein`, `bits`, ...) or from its letters (`HT`)."""
    if isinstance(alphabet, Alphabet):
        return alphabet
    if alphabet.endswith(WITH_GAPS):
        return with_gap(named_alphabet(alphabet.removesuffix(WITH_GAPS)))
    if alphabet.lower() in NAMED:
        return NAMED[alphabet.lower()]
    if (
        alphabet.isalpha()
        and alphabet[1:].islower()
        and alphabet[3:]
        and list(alphabet) != sorted(alphabet)
    ):
        raise OptionError(
            f"`alphabet` is one of {', '.join(NAMED)}, {TEXT} or sorted letters, not {alphabet!r}"
        )
    return Alphabet(alphabet)


def fits(letters: bytes, alphabet: Alphabet) -> bool:
    """Whether every letter is a symbol of the alphabet."""
    return not letters.translate(None, "".join(s for s in alphabet.index if len(s) == 1).encode())


def _upper(piece: bytes) -> Array:
    return np.frombuffer(piece, np.uint8) & ~np.uint8(ord("a") ^ ord("A"))


def _are_bases(piece: bytes) -> bool:
    """Up to five vector comparisons are quicker than looking each letter up."""
    upper = _upper(piece)
    totals = accumulate(np.count_nonzero(upper == base) for base in b"ACGTN")
    return any(total == len(piece) for total in totals)


def _are_letters(piece: bytes) -> bool:
    upper = _upper(piece)
    return bool(upper.min() >= ord("A") and upper.max() <= ord("Z"))


def count_classes(letters: bytes) -> list[int]:
    """How many letters are of each class, as far as that matters to `likely_alphabet`.

    Once the whole can no longer be DNA, further pieces of plain letters are not counted.
    """
    counts, is_long = [0] * (_FOREIGN + 1), len(letters) > _PIECE
    for start in range(0, len(letters), _PIECE):
        piece = letters[start : start + _PIECE]
        bases, _, masked, ambiguous, amino_acids, _, _ = counts
        strays = masked + ambiguous + amino_acids
        if amino_acids and _BASES_PER_STRAY * strays > len(letters) and _are_letters(piece):
            continue
        if is_long and bases >= _BASES_PER_STRAY * strays and _are_bases(piece):
            counts[0] += len(piece)
        else:
            classes = np.frombuffer(piece.translate(_CLASS_OF_BYTE), np.uint8)
            counts = (count_codes(classes, len(counts)) + counts).tolist()
    return counts


def likely_alphabet(
    classes: Rows[int], *, or_text: bool = False, exact: bool = False
) -> Alphabet | None:
    """DNA, protein or bits, for letters of these classes; None for any other text.

    Long, nearly pure DNA with a few foreign letters is still called DNA, so that encoding it
    points at them instead of quietly reading a genome as a protein. With `or_text`,
    anything but a letter makes it text; with `exact`, any foreign letter does.
    """
    bases, _, masked, ambiguous, amino_acids, digits, foreign = classes
    never_dna = amino_acids + digits + foreign
    if bases >= _SURELY_DNA and bases >= _BASES_PER_STRAY * (masked + ambiguous + never_dna):
        return None if (exact and never_dna) or (or_text and digits + foreign) else DNA
    if not never_dna and bases >= _BASES_PER_AMBIGUOUS * ambiguous and (bases or not masked):
        return DNA
    if digits:
        return None if bases + masked + ambiguous + amino_acids + foreign else BITS
    return None if foreign else PROTEIN


def infer_alphabet(
    letters: bytes, *, or_text: bool = False, exact: bool = False
) -> Alphabet | None:
    """The `likely_alphabet`, judged by all of the letters."""
    found = likely_alphabet(count_classes(letters), or_text=or_text, exact=exact)
    return None if found is BITS and not fits(letters, BITS) else found


def encode_plain_pair(a: str, b: str) -> tuple[bytes, bytes, Alphabet] | None:
    """The codes of two strings within a microsecond, if both are plainly DNA or plainly protein.

    Where there is an answer, it is the one that `infer_alphabet` gives.
    """
    if not (a.isascii() and b.isascii()):
        return None
    first, second = a.encode(), b.encode()
    x, y, alphabet = first.translate(_AS_BASES), second.translate(_AS_BASES), DNA
    share = _BASES_PER_STRAY + 1
    if share * x.count(_ONLY_PROTEIN) > len(x) and share * y.count(_ONLY_PROTEIN) > len(y):
        x, y, alphabet = first.translate(_AS_PROTEIN), second.translate(_AS_PROTEIN), PROTEIN
    if _NOT_PLAIN in x or _NOT_PLAIN in y or _ONLY_PROTEIN in x or _ONLY_PROTEIN in y:
        return None
    return x, y, alphabet


def only_passes_for_dna(sequences: SequenceSet) -> bool:
    """Whether letters that were inferred to be DNA, such as the tosses HTTT, are better as text.

    They lack a base, and too many are ambiguity codes. That matters to a model, which emits none.
    """
    if sequences.alphabet != DNA:
        return False
    counts = count_codes(sequences.codes[:_PIECE], len(DNA))
    ambiguous = counts[DNA.definite : DNA.known].sum()
    is_strayed = counts.sum() - ambiguous < _BASES_PER_STRAY * ambiguous
    return bool(is_strayed and not counts[: DNA.definite].all())


def _encode(
    symbols: bytes | str | list[str], offsets: Array, alphabet: Alphabet, names: Rows[str]
) -> Array:
    try:
        return alphabet.encode(symbols)
    except SymbolError as error:
        position = error.position or 0
        record = int(np.searchsorted(offsets, position, side="right")) - 1
        error.record, error.position = names[record], position - int(offsets[record])
        raise


def cut(text: str, unit: Unit) -> str | list[str]:
    """The symbols of a text. Blank lines and the spaces that end a line are none."""
    if unit == "events":
        return [each for each in map(str.strip, re.split("[\n→]", text)) if each]
    if unit == "lines":
        return [line for line in map(str.rstrip, text.split("\n")) if line]
    return text.split() if unit in ("words", "values", "tokens") else text


def _offsets(rows: Rows[Any]) -> Array:
    return offsets_of(np.fromiter(map(len, rows), np.int64, len(rows)))


def from_tokens(
    rows: Rows[str | list[str]],
    names: Rows[str],
    unit: Unit,
    alphabet: Alphabet | str | None = None,
    **fields: Any,
) -> SequenceSet:
    """A set from rows of tokens, or of characters. An empty token is a missing value."""
    tokens: str | list[str]
    if all(isinstance(row, str) for row in rows):
        tokens = "".join(map(str, rows))
    else:
        tokens = list(rows[0]) if len(rows) == 1 else [token for row in rows for token in row]
    if alphabet is None or alphabet == TEXT:
        alphabet = _open_alphabet(set(tokens), unit)
    alphabet, offsets = named_alphabet(alphabet), _offsets(rows)
    codes = _encode(tokens, offsets, alphabet, names)
    return SequenceSet(codes, offsets, alphabet, tuple(names), **fields)


def _open_alphabet(symbols: set[str], unit: Unit) -> Alphabet:
    return Alphabet(sorted(symbols), unit=unit, unknown="" if "" in symbols else None)


def _stated_letters(stated: Alphabet | str) -> Alphabet | None:
    """The stated alphabet, unless it is one of text or tokens."""
    if stated == TEXT or (alphabet := named_alphabet(stated)).unit != "letters":
        return None
    return alphabet


def fitting_alphabet(letters: bytes, stated: Alphabet | str | None) -> Alphabet | None:
    """The stated or the inferred alphabet, if it is one of letters and holds all of these."""
    if stated is None:
        return infer_alphabet(letters, exact=True)
    alphabet = _stated_letters(stated)
    return alphabet if alphabet is not None and fits(letters, alphabet) else None


def from_spelling(
    letters: bytes, offsets: Array, names: Rows[str], alphabet: Alphabet, **fields: Any
) -> SequenceSet:
    """A set from ASCII letters end to end."""
    codes = _encode(letters, offsets, alphabet, names)
    spelling = Spelling.of(letters, alphabet)
    return SequenceSet(codes, offsets, alphabet, tuple(names), spelling=spelling, **fields)


def from_letters(
    rows: Rows[str],
    names: Rows[str],
    alphabet: Alphabet | str | None = None,
    *,
    or_text: bool = True,
    **fields: Any,
) -> SequenceSet:
    """`from_text`, for a string for each record."""
    letters = "".join(rows).encode(errors="surrogatepass")
    return from_text(letters, _offsets(rows), names, alphabet, or_text=or_text, **fields)


def from_text(
    letters: bytes,
    offsets: Array,
    names: Rows[str],
    alphabet: Alphabet | str | None,
    *,
    or_text: bool,
    **fields: Any,
) -> SequenceSet:
    """A set from UTF-8 end to end, in the stated alphabet or the one that it suggests.

    What is neither DNA, protein nor bits is text. Without `or_text`, only digits and signs
    are: letters among them are taken for a damaged sequence, and the error points at the damage.
    """
    if letters.isascii():
        found = (
            infer_alphabet(letters, or_text=or_text)
            if alphabet is None
            else _stated_letters(alphabet)
        )
        if found is not None:
            if alphabet is None and found == PROTEIN:
                refuse_dna(letters, offsets, names)
            try:
                return from_spelling(letters, offsets, names, found, **fields)
            except SymbolError:
                if alphabet is None:
                    refuse_protein(letters, offsets, names)
                raise
    text = letters.decode(errors="surrogatepass")
    if alphabet is None and not or_text and any(map(str.isalpha, text)):
        undamaged = re.sub("[^A-Za-z]", "", text[:_PIECE])
        alphabet = infer_alphabet(undamaged.encode())
    unit = alphabet.unit if isinstance(alphabet, Alphabet) else "chars"
    rows = [cut(text[a:b], unit) for a, b in pairwise(offsets.tolist())]
    return from_tokens(rows, names, "chars", alphabet, **fields)


def recode(sequences: SequenceSet, alphabet: Alphabet) -> SequenceSet:
    """The same symbols under another alphabet, which must hold them all."""
    old = sequences.alphabet
    if old is alphabet or old == alphabet:
        return sequences
    if are_levels(old) and are_levels(alphabet):
        return relevelled(sequences, alphabet)
    spelling = None
    if old.unit == "letters":
        letters = sequences.letters()
        codes = _encode(letters, sequences.offsets, alphabet, sequences.names)
        spelling = Spelling.of(letters, alphabet) if alphabet.unit == "letters" else None
    elif all(symbol in alphabet.index for symbol in old.symbols):
        codes = frozen(alphabet.encode(old.symbols)[sequences.codes])
    else:
        codes = _encode(old.tokens(sequences.codes), sequences.offsets, alphabet, sequences.names)
    return replace(sequences, codes=codes, alphabet=alphabet, spelling=spelling)


def _symbols_of(sequences: SequenceSet) -> set[str]:
    if sequences.alphabet.unit != "letters":
        return set(sequences.alphabet.symbols)
    return set(sequences.letters().decode())


def _text_alphabet(sets: Rows[SequenceSet]) -> Alphabet:
    """Of whatever symbols the sets hold, in the unit of the first stream among them."""
    units = [s.alphabet.unit for s in sets if s.alphabet.unit != "letters"]
    return _open_alphabet(set().union(*map(_symbols_of, sets)), units[0] if units else "chars")


def _common_alphabet(sets: Rows[SequenceSet]) -> Alphabet:
    sets = [s for s in sets if len(s.codes)] or sets[:1]
    alphabets = list(dict.fromkeys(s.alphabet for s in sets))
    if len(alphabets) == 1:
        return alphabets[0]
    if all(map(are_levels, alphabets)):
        return common_levels(sets)
    if any(alphabet.unit != "letters" for alphabet in alphabets):
        return _text_alphabet(sets)
    if sum(len(s.codes) for s in sets if s.alphabet == DNA) >= _SURELY_DNA:
        alphabets = [DNA]
    for alphabet in sorted(alphabets, key=len, reverse=True):
        if all(
            fits(p, alphabet) for s in sets if s.alphabet != alphabet for p in s.letter_pieces()
        ):
            return alphabet
    kinds = ", ".join(dict.fromkeys(f"{s.source or s.names[0]} is {s.alphabet.name}" for s in sets))
    raise DataError(
        f"the inputs have different alphabets ({kinds})", "see `alphabet`, or translate DNA"
    )


def encoders_of(*sets: SequenceSet) -> list[str]:
    """The `encoder=` tags in the headers."""
    encoded = (text for sequences in sets for text in sequences.descriptions if "encoder=" in text)
    return [tags_of(text).get("encoder", "") for text in encoded]


def same_encoder(*encoders: str) -> str:
    """Codes of pictures mean the same only if one encoder made them with the same settings."""
    tags = list(dict.fromkeys(filter(None, encoders)))
    if len(tags) > 1:
        raise DataError(
            f"the codes were made with different settings ({tags[0]} and {tags[1]})",
            "encode all the pictures again with the same ones",
        )
    return "".join(tags)


def relabelled(sequences: SequenceSet, names: Mapping[str, str]) -> SequenceSet:
    """With other names for some of a stream's symbols. Those that get one name become one."""
    old = sequences.alphabet
    symbols = [names.get(symbol, symbol) for symbol in old.symbols]
    if tuple(symbols) == old.symbols:
        return sequences
    new = _open_alphabet(set(symbols), old.unit)
    return replace(sequences, codes=frozen(new.encode(symbols)[sequences.codes]), alphabet=new)


def _with_common_templates(logs: Rows[SequenceSet]) -> Rows[SequenceSet]:
    """One log may hold a value fixed that changes in another."""
    alphabets = dict.fromkeys(log.alphabet for log in logs)
    if len(alphabets) == 1:
        return logs
    from seqpat.core.templates import common_templates

    names = common_templates(*(alphabet.symbols for alphabet in alphabets))
    return [relabelled(log, names) for log in logs]


def share_alphabet(
    sets: Rows[SequenceSet], alphabet: Alphabet | str | None = None
) -> list[SequenceSet]:
    """The sets over one alphabet: the stated one, or the one that suits them all."""
    same_encoder(*encoders_of(*sets))
    if alphabet in (None, TEXT) and {s.alphabet.unit for s in sets} == {"events"}:
        sets = _with_common_templates(sets)
    if alphabet is None:
        common = _common_alphabet(sets)
    elif alphabet == TEXT:
        common = _text_alphabet(sets)
    else:
        common = named_alphabet(alphabet)
    return [recode(sequences, common) for sequences in sets]
