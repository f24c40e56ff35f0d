"""A bounded pattern as every fixed-length form that it can take: `A-x(0,1)-C` is AC and AxC."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from seqpat.core import Alphabet, Array
from seqpat.patterns.symbol_sets import complement
from seqpat.patterns.syntax import LONGEST_PATTERN, Source, Token

MOST_FORMS = 20_000
_MOST_POSITIONS = 30_000_000
"""Past these, expanding a pattern takes too much time and memory."""


class Form(NamedTuple):
    positions: tuple[int, ...]
    at_start: bool = False
    at_end: bool = False


def is_bounded(tokens: list[Token]) -> bool:
    """Whether there is no open or lazy repeat, look-around or back-reference."""
    kinds = "".join(token.kind[0] for token in tokens)
    plain = ("(", "(?:", ")", "|", "^", "$")
    return "rr" not in kinds and all(
        token.sign in plain if token.kind == "sign" else token.counts[1] is not None
        for token in tokens
    )


class _Expansion:
    """A recursive descent over tokens that the regular expression parser has already passed."""

    def __init__(self, source: Source, tokens: list[Token]) -> None:
        self.source, self.ahead = source, tokens[::-1]
        self.place = 0

    def _check(self, count: int, longest: int) -> None:
        if longest > LONGEST_PATTERN:
            self.source.fail(f"it is longer than {LONGEST_PATTERN:,} symbols", self.place)
        if count > MOST_FORMS or count * longest > _MOST_POSITIONS:
            cure = "narrow its ranges, or pass `syntax='regex'` for one exact hit at each start"
            self.source.fail(f"it takes too many forms; {cure}", self.place)

    def _joined(self, heads: list[Form], tails: list[Form]) -> list[Form]:
        longest = sum(max((len(f.positions) for f in side), default=0) for side in (heads, tails))
        self._check(len(heads) * len(tails), longest)
        forms = (
            Form(a.positions + b.positions, a.at_start or b.at_start, a.at_end or b.at_end)
            for a in heads
            for b in tails
            if not ((a.at_end and b.positions) or (a.positions and b.at_start))
        )
        found = list(dict.fromkeys(forms))
        if not found:
            self.source.fail("nothing can lie beyond the start or the end; remove this", self.place)
        return found

    def _power(self, forms: list[Form], count: int) -> list[Form]:
        if count < 2:
            return forms if count else [Form(())]
        half = self._power(forms, count // 2)
        return self._joined(self._joined(half, half), self._power(forms, count % 2))

    def _item(self) -> list[Form]:
        token = self.ahead.pop()
        if token.kind == "position":
            forms = [Form((token.position,))]
        elif token.sign in "^$":
            forms = [Form((), token.sign == "^", token.sign == "$")]
        else:
            forms = self.choices()
            self.ahead.pop()
        self.place = token.place
        if not self.ahead or self.ahead[-1].kind != "repeat":
            return forms
        least, most = self.ahead.pop().counts
        found = last = self._power(forms, least)
        for _ in range(least, most or 0):
            last = self._joined(last, forms)
            found = found + last
            self._check(len(found), len(last[0].positions))
        return list(dict.fromkeys(found))

    def choices(self) -> list[Form]:
        found: list[Form] = []
        row = [Form(())]
        while self.ahead and self.ahead[-1].sign != ")":
            if self.ahead[-1].sign == "|":
                self.ahead.pop()
                found, row = found + row, [Form(())]
                self._check(len(found), 0)
            else:
                row = self._joined(row, self._item())
        return list(dict.fromkeys(found + row))


def expand(source: Source, tokens: list[Token]) -> list[Form]:
    """The forms of a bounded pattern, without the empty one."""
    return [form for form in _Expansion(source, tokens).choices() if form.positions]


@dataclass(frozen=True)
class Shapes:
    """The forms of many patterns on the strands searched, as they read on the forward strand."""

    positions: Array
    starts: Array
    lengths: Array
    patterns: Array
    reverse: Array
    at_start: Array
    at_end: Array

    @classmethod
    def of(
        cls, forms: dict[int, list[Form]], strands: Iterable[bool], alphabet: Alphabet
    ) -> "Shapes":
        """A form that the forward strand already has is not searched for again on the other."""
        paired = cache(partial(complement, alphabet=alphabet))
        rows: dict[tuple[int, Form], bool] = {}
        for pattern, own in forms.items():
            for reverse in strands:
                for form in own:
                    if reverse:
                        positions = tuple(map(paired, form.positions[::-1]))
                        form = Form(positions, form.at_end, form.at_start)
                    rows.setdefault((pattern, form), reverse)
        patterns, kept = zip(*rows, strict=True)
        each, at_start, at_end = zip(*kept, strict=True)
        lengths = np.array(list(map(len, each)))
        return cls(
            np.fromiter(chain.from_iterable(each), np.int64),
            np.cumsum(lengths) - lengths,
            lengths,
            *map(np.array, (patterns, list(rows.values()), at_start, at_end)),
        )

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, shape: int) -> Array:
        return self.positions[self.starts[shape] :][: self.lengths[shape]]
