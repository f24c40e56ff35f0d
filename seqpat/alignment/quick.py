"""The way round all bookkeeping for one short pair, which takes only microseconds to align.

Whatever is not plainly such a pair is declined, and takes the general way to the same result.
"""

import os
from functools import lru_cache
from types import ModuleType
from typing import Any, NamedTuple

from seqpat.alignment.options import Mode, ScoringOptions, choose_scoring
from seqpat.alignment.ranges import SHORT
from seqpat.alignment.scheme import scheme_of
from seqpat.core import Alphabet, Scoring, Sequence
from seqpat.core.encoding import encode_plain_pair, named_alphabet

_LONGEST = int(SHORT**0.5) - 256
"""Two sequences of this length make no more than `SHORT` cells."""


class Prepared(NamedTuple):
    scoring: Scoring
    mode: Mode
    scheme: tuple[Any, ...]
    """As a plain tuple, which Numba recognises in a third of the time."""
    kernels: ModuleType


@lru_cache(maxsize=64)
def _prepared(kind: Alphabet | str, keywords: tuple[Any, ...]) -> Prepared | None:
    from seqpat.alignment import _pairs

    alphabet, options = named_alphabet(kind), ScoringOptions(*keywords)
    if isinstance(matrix := options.matrix, Scoring):
        settled = matrix.alphabet == alphabet
    else:  # a file may change, and a name cannot
        settled = matrix is None or (isinstance(matrix, str) and not os.path.exists(matrix))  # noqa: PTH110 (never raises)
    if not settled or any(options.strands(alphabet)):
        return None
    scoring, mode = choose_scoring(alphabet, options), options.chosen_mode
    return Prepared(scoring, mode, tuple(scheme_of(scoring, mode)), _pairs)


def short_pair(
    a: object, b: object, keywords: tuple[Any, ...]
) -> tuple[bytes, bytes, Prepared] | None:
    """The codes of both sides, and what the fields of a `ScoringOptions` come to.

    They are only the key to a cache here: to build and hash that value takes as long as to align.
    """
    kind: Alphabet | str
    if type(a) is str and type(b) is str:
        if not (plain := encode_plain_pair(a, b)):
            return None
        x, y, alphabet = plain
        kind = alphabet.name  # quicker to hash
    elif type(a) is Sequence and type(b) is Sequence and a.alphabet is b.alphabet:
        if b.circular or b.codes.itemsize > 1:
            return None
        x, y, kind = a.codes.tobytes(), b.codes.tobytes(), a.alphabet
    else:
        return None
    if len(x) > _LONGEST or len(y) > _LONGEST:
        return None
    try:
        prepared = _prepared(kind, keywords)
    except TypeError:  # a matrix given as an array has no hash
        return None
    return prepared and (x, y, prepared)
