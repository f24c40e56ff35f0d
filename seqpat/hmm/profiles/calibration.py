"""The constants of a profile's E-values, from random sequences (Eddy 2008, 2011)."""

from bisect import bisect_left
from dataclasses import replace
from functools import lru_cache

import numpy as np

from seqpat.core import Array
from seqpat.core.arrays import frozen
from seqpat.hmm.profiles.collection import Profiles
from seqpat.hmm.profiles.panels import PER_NAT
from seqpat.hmm.profiles.profile import II, IM, MI, Calibration, Profile
from seqpat.hmm.profiles.scores import (
    Limits,
    best_segments,
    entry_cost,
    envelopes,
    length_cost,
    null_score,
)

_TRIALS, _UNGAPPED_LENGTH, _FORWARD_LENGTH = 600, 200, 100
_EDGE_EFFECT = 1.44  # raises the slope above ln 2, over the profile's information in bits
_TAIL = 0.04  # the share of Forward scores from which they fall exponentially
_VITERBI_BELOW = 0.75
"""Only HMMER's own filter needs the place of Viterbi scores. In Pfam's profiles it is so many bits
below the ungapped one, give or take 0.3."""
_RARE = 1e-7  # the share of copies that are longer than the greatest length
_NEWTON_STEPS, _SETTLED = 20, 1e-5


@lru_cache(maxsize=4)
def _random_codes(background: bytes, dtype: str, seed: int) -> Array:
    shares = np.frombuffer(background)
    rng, count = np.random.default_rng(seed), _TRIALS * _UNGAPPED_LENGTH
    return frozen(rng.choice(len(shares), count, p=shares / shares.sum()).astype(dtype))


def _spans(length: int, trials: int) -> Array:
    return np.asarray((np.arange(trials)[:, None] + np.arange(2)) * length)


def _place(scores: Array, slope: float) -> float:
    """That of the likeliest Gumbel distribution of this slope."""
    return float(scores.min() - np.log(np.exp(-slope * (scores - scores.min())).mean()) / slope)


def _slope(scores: Array) -> float:
    """That of the likeliest Gumbel distribution."""
    above, slope = scores - scores.min(), np.pi / np.sqrt(6 * scores.var() + 1e-9)
    for _ in range(_NEWTON_STEPS):
        weights = np.exp(-slope * above)
        mean = weights @ above / weights.sum()
        spread = weights @ (above - mean) ** 2 / weights.sum()
        step = (1 / slope - above.mean() + mean) / (spread + slope**-2)
        slope = max(slope / 2, slope + step)
        if abs(step) < _SETTLED:
            break
    return float(slope)


def _max_length(profile: Profile) -> int:
    """Its states, the inserts that are expected, and the longest of which there is any chance."""
    moves = profile.transitions[1:-1].astype(float).clip(_RARE, 1 - 1e-3)
    lengths = range(1, 1 << 12, 4)
    rare = bisect_left(lengths, True, key=lambda n: moves[:, MI] @ moves[:, II] ** (n - 1) < _RARE)
    longest = lengths[min(rare, len(lengths) - 1)]
    return int(len(profile) + (moves[:, MI] / moves[:, IM]).sum() + longest)


def calibrated(profile: Profile, seed: int = 0, trials: int = _TRIALS) -> Profile:
    """The profile with the constants of its E-values, and its greatest length."""
    alone, chances = Profiles.of([profile]), np.maximum(profile.emissions, 1e-30)
    bits = float((chances * np.log2(chances / profile.background)).sum())
    slope = np.log(2) + _EDGE_EFFECT / max(bits, 1)
    codes = _random_codes(profile.background.tobytes(), alone.consensus.dtype.str, seed)

    stretches = np.pad(_spans(_UNGAPPED_LENGTH, trials), ((0, 0), (0, 2)))
    best = best_segments(alone, slice(0, 1), np.zeros(1), codes, stretches)[:, 0]
    thirds = best - entry_cost(len(profile)) - length_cost(_UNGAPPED_LENGTH)
    ungapped = _place(thirds / PER_NAT / np.log(2), slope)

    never = Limits(0, 0, np.inf, _FORWARD_LENGTH)
    scored, _ = envelopes(
        alone, np.zeros(trials, int), codes, _spans(_FORWARD_LENGTH, trials), never
    )
    scores = (scored.nats - null_score(_FORWARD_LENGTH)) / np.log(2)
    steepness = _slope(scores)
    tail = _place(scores, steepness) - np.log(-np.log1p(-_TAIL)) / steepness
    places = ungapped, ungapped - _VITERBI_BELOW, tail + np.log(_TAIL) / slope
    calibration = Calibration._make([*np.round(places, 4).tolist(), round(float(slope), 5)])
    return replace(
        profile, calibration=calibration, max_length=profile.max_length or _max_length(profile)
    )
