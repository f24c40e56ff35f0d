"""How the members of a family differ: the odds of each pair of symbols, and the weights of gaps."""

from dataclasses import dataclass, field
from functools import cache, cached_property

import numpy as np

from seqpat.alignment.options import choose_scoring
from seqpat.core import CHAIN4, CHAIN8, DNA, PROTEIN, Array, SequenceSet
from seqpat.core.arrays import frozen
from seqpat.io.matrices import named_scoring
from seqpat.stats.karlin import usual_composition

_MOST_KINDS = 127  # of symbols. Rarer ones share the upper half of these, and count as alike
T = dict(b62=.5, gon=.5, b45=0, joh=0, sharp=1., shift=0., opening=.03, ext=.45, lext=.9, lshare=.06, over=.02, local=1e-4, loose=0., 
         did=.7, dopen=.03, dext=.5, rounds=2, mult=.02, refine=16, wpow=4, self=1., least=.01, keep=.005, link="average", core=24, occ=.4, pseudo=6., gprior=6., pover=.02, psharp=1.,
         gap=3.5, gext=.15, hint=2., pshift=.2, end=.2, bal=.5, stages=(150,), radius=3, mix=.5, lq=.4, pw=1., post=1.,nexp=.5)
_LOOSE = dict(zip("GPDNSEKQRTAHYMCWLFVI", np.linspace(1, -1, 20), strict=True))


@dataclass(frozen=True, eq=False)
class Evolution:
    """Over kinds of symbol, of which the last is the unknown one."""

    kinds: Array
    """The kind of each code of the alphabet."""
    background: Array
    odds: Array
    """How much likelier a pair is in a column than by chance."""
    opening: float
    extension: float
    long_extension: float
    long_share: float
    overhang: float
    local: float
    loose: Array | None = field(default=None)
    """For each kind, how much it favours a gap nearby."""

    def looseness(self, codes: Array) -> Array:
        """A factor for the gaps at each border of a sequence."""
        if self.loose is None:
            return np.ones(len(codes) - 1)
        near = np.convolve(self.loose[codes], np.array([1, 2, 3, 3, 2, 1]) / 12)
        return np.exp(T["loose"] * near[3:-3])

    @cached_property
    def scores(self) -> Array:
        return np.log(self.odds)


def _normalised(odds: Array, background: Array) -> Array:
    return np.pad(odds / (background @ odds @ background), (0, 1), constant_values=1)


@cache
def _nats(name):
    return named_scoring(name, PROTEIN).matrix[:20, :20]


def evolution_of(records: SequenceSet) -> Evolution:
    alphabet, background = records.alphabet, usual_composition(records)
    count, loose = alphabet.definite, None
    kinds = np.minimum(np.arange(len(alphabet)), count)
    opening, extension = T["dopen"], T["dext"]
    if alphabet == PROTEIN:
        nats = T["b62"] * .3466 * _nats("BLOSUM62") + T["gon"] * .2303 * _nats("GONNET1992") + T["b45"] * .231 * _nats("BLOSUM45") + T["joh"] * .2303 * _nats("JOHNSON")
        odds = _normalised(np.exp(nats * T["sharp"]), background) * np.exp(T["shift"])
        opening, extension = T["opening"], T["ext"]
        loose = np.array([*(_LOOSE[s] for s in alphabet.symbols[:20]), 0])
    elif alphabet in (CHAIN4, CHAIN8):
        odds = _normalised(np.exp(choose_scoring(alphabet).table), background)
    else:
        if count > _MOST_KINDS:
            ranks, half = np.argsort(np.argsort(-background, kind="stable")), _MOST_KINDS // 2
            ranks = np.where(ranks < half, ranks, half + ranks % (_MOST_KINDS - half))
            kinds = np.append(ranks, np.full(len(alphabet) - count, _MOST_KINDS))
            background = np.bincount(ranks, background)
        changed = np.ones((len(background),) * 2)
        if alphabet == DNA:
            changed += 0.7 * np.roll(np.eye(4), 2, axis=1)
        same = (T["did"] - .25) / .75
        odds = _normalised((1 - same) * changed + same * np.diag(1 / background), background)
    gaps = opening, extension, T["lext"], T["lshare"], T["over"], T["local"]
    return Evolution(frozen(kinds.astype(np.uint8)), background, odds, *gaps, loose)
