"""An alphabet turns symbols into the small integers that every kernel works on."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from types import MappingProxyType
from typing import Any, Literal, TypeAlias, get_args

import numpy as np

from seqpat.core.arrays import Array, frozen
from seqpat.core.options import one_of
from seqpat.errors import DataError, OptionError

Unit: TypeAlias = Literal[
    "letters", "chars", "bytes", "words", "lines", "values", "events", "tokens"
]
"""How a stream was cut into symbols. `letters` are the one-character symbols of a FASTA file."""

Strand: TypeAlias = Literal["both", "forward", "reverse"]

_SEPARATORS = {"words": " ", "values": " ", "tokens": " ", "lines": "\n", "events": " → "}
_FOREIGN = 255


class SymbolError(DataError):
    """A symbol outside the alphabet. Where a model fixes the alphabet, set another `cure`."""

    def __init__(self, symbol: str, position: int, alphabet: "Alphabet") -> None:
        if alphabet == DNA and symbol.isalpha() and symbol.isascii():
            problem, cure = "is not DNA", "pass `alphabet='protein'` if these are proteins"
        else:
            problem = f"is not in the {alphabet.name} alphabet"
            cure = "remove it, or pass `alphabet='text'` to take any character"
        super().__init__(f"{symbol!r} {problem}", cure, position=position)
        self.symbol = symbol


@dataclass(frozen=True, repr=False)
class Alphabet:
    """Ordered symbols, of which the code is the position.

    The definite symbols come first; ambiguity codes, the unknown symbol and the gap follow.

    >>> Alphabet("HT").encode("HTTH").tolist()
    [0, 1, 1, 0]
    """

    symbols: tuple[str, ...]
    name: str = field(compare=False)
    unit: Unit
    unknown: str | None
    gap: str | None
    ambiguity: Mapping[str, str] = field(hash=False)
    """The definite symbols that each ambiguity code stands for."""
    complement: Mapping[str, str] = field(hash=False)
    aliases: Mapping[str, str] = field(hash=False)
    """Other spellings of a symbol: lower case, U for T."""

    def __init__(
        self,
        symbols: Iterable[str],
        *,
        name: str | None = None,
        unit: Unit | None = None,
        unknown: str | None = None,
        gap: str | None = None,
        ambiguity: Mapping[str, str] | None = None,
        complement: Mapping[str, str] | None = None,
        aliases: Mapping[str, str] | None = None,
    ) -> None:
        given = tuple(symbols)
        if len(set(given)) < len(given):
            raise OptionError("an alphabet lists each symbol once")
        special = [s for s in (*(ambiguity or ()), unknown, gap) if s is not None]
        ordered = (*(s for s in given if s not in special), *special)
        letters = all(len(s) == 1 and "!" <= s <= "~" and s not in ">;" for s in ordered)
        if unit == "letters" and not letters:
            raise OptionError("letters are single printable ASCII characters, other than > and ;")
        unit = unit or ("letters" if letters else "values")
        vars(self).update(
            symbols=ordered,
            name=name or ("".join(ordered) if unit == "letters" else unit),
            unit=unit,
            unknown=unknown,
            gap=gap,
            ambiguity=MappingProxyType(dict(ambiguity or {})),
            complement=MappingProxyType(dict(complement or {})),
            aliases=MappingProxyType(dict(aliases or {})),
        )

    def __len__(self) -> int:
        return len(self.symbols)

    def __repr__(self) -> str:
        return f"Alphabet({self.name!r}, {len(self):,} symbols)"

    def __getstate__(self) -> dict[str, Any]:
        options = {key: getattr(self, key) for key in ("name", "unit", "unknown", "gap")}
        maps = {key: dict(getattr(self, key)) for key in ("ambiguity", "complement", "aliases")}
        return {"symbols": self.symbols, **options, **maps}

    def __setstate__(self, state: dict[str, Any]) -> None:
        Alphabet.__init__(self, **state)

    @property
    def dtype(self) -> type[np.uint8] | type[np.uint32]:
        return np.uint8 if len(self) <= 256 else np.uint32

    @property
    def definite(self) -> int:
        """How many symbols stand for themselves alone: codes below this number."""
        return self.known - len(self.ambiguity)

    @property
    def known(self) -> int:
        """Codes from this number on (the unknown symbol, the gap) are identical to nothing."""
        return len(self) - (self.unknown is not None) - (self.gap is not None)

    @property
    def separator(self) -> str:
        """What stands between two symbols when they are shown as text."""
        return _SEPARATORS.get(self.unit, "")

    @cached_property
    def index(self) -> Mapping[str, int]:
        """The code of each symbol and alias."""
        codes = {symbol: code for code, symbol in enumerate(self.symbols)}
        return MappingProxyType(codes | {alias: codes[s] for alias, s in self.aliases.items()})

    @cached_property
    def complement_codes(self) -> Array:
        """The code of each code's complement; a symbol without one keeps its own."""
        codes = [self.index[self.complement.get(s, s)] for s in self.symbols]
        return frozen(np.array(codes, self.dtype))

    @cached_property
    def _letter_codes(self) -> bytes:
        return bytes(self.index.get(chr(byte), _FOREIGN) for byte in range(256))

    def encode(self, symbols: Iterable[str] | bytes) -> Array:
        """Read-only codes for the symbols. A `str` is taken character by character."""
        if self.unit == "letters" and isinstance(symbols, str) and symbols.isascii():
            symbols = symbols.encode()
        if isinstance(symbols, bytes):
            if self.unit == "letters":
                codes = symbols.translate(self._letter_codes)
                if (position := codes.find(_FOREIGN)) >= 0:
                    raise SymbolError(chr(symbols[position]), position, self)
                return np.frombuffer(codes, np.uint8)
            symbols = symbols.decode("latin-1")
        tokens = symbols if isinstance(symbols, str | list) else list(symbols)
        try:
            return frozen(np.fromiter(map(self.index.__getitem__, tokens), self.dtype, len(tokens)))
        except KeyError as error:
            raise SymbolError(error.args[0], tokens.index(error.args[0]), self) from None

    def tokens(self, codes: Array) -> list[str]:
        """The symbol of each code."""
        return list(map(self.symbols.__getitem__, codes.tolist()))

    def decode(self, codes: Array) -> str:
        """The codes as text."""
        if self.unit == "letters":
            table = "".join(self.symbols).encode().ljust(256)
            return codes.astype(np.uint8, copy=False).tobytes().translate(table).decode()
        return self.separator.join(self.tokens(codes))

    def strands(self, strand: str | None) -> tuple[bool, ...]:
        """For each strand to try, whether it is the reverse one. `both` is all that there are."""
        one_of(get_args(Strand), strand=strand)
        if strand == "reverse" and not self.complement:
            raise OptionError(f"{self.name} has no reverse strand; leave out `strand`")
        if strand == "forward" or not self.complement:
            return (False,)
        return (True,) if strand == "reverse" else (False, True)

    def uses_both_strands(self, strand: str | None) -> bool:
        """`strands`, for a method to which the reverse strand alone would mean nothing new."""
        one_of(("forward", "both"), strand=strand)
        return len(self.strands(strand)) == 2

    def reverse_complement(self, codes: Array) -> Array:
        """The other strand, read in its own direction."""
        if not self.complement:
            raise DataError(f"{self.name} has no reverse strand")
        if codes.dtype != np.uint8:
            return frozen(self.complement_codes[codes[::-1]])
        table = self.complement_codes.tobytes().ljust(256)
        return np.frombuffer(codes[::-1].tobytes().translate(table), np.uint8)


def _spellings(letters: str, **others: str) -> dict[str, str]:
    upper = dict(zip(letters, letters, strict=True)) | others
    return others | {alias.lower(): symbol for alias, symbol in upper.items()} | {".": "-"}


DNA = Alphabet(
    "ACGT",
    name="dna",
    unknown="N",
    gap="-",
    ambiguity={
        "R": "AG",
        "Y": "CT",
        "S": "CG",
        "W": "AT",
        "K": "GT",
        "M": "AC",
        "B": "CGT",
        "D": "AGT",
        "H": "ACT",
        "V": "ACG",
    },
    complement=dict(zip("ACGTRYSWKMBDHV", "TGCAYRSWMKVHDB", strict=True)),
    aliases=_spellings("ACGTRYSWKMBDHVN", U="T", X="N", **{"?": "N"}),
)
PROTEIN = Alphabet(
    "ARNDCQEGHILKMFPSTWYV",
    name="protein",
    unknown="X",
    gap="-",
    # U, O and the stop are rare rather than ambiguous, but no model has a place for them either.
    ambiguity={"B": "DN", "Z": "EQ", "J": "IL", "U": "", "O": "", "*": ""},
    aliases=_spellings("ARNDCQEGHILKMFPSTWYVBZJUOX", **{"?": "X"}),
)
BITS = Alphabet("01", name="bits", unknown="?")
CHAIN4 = Alphabet("0123", name="chain4")
CHAIN8 = Alphabet("01234567", name="chain8")

NAMED = {alphabet.name: alphabet for alphabet in (DNA, PROTEIN, BITS, CHAIN4, CHAIN8)} | {
    "rna": DNA
}
