"""Made-up inputs that are uneven, as real ones are, and hold nothing to find."""

from bisect import bisect

import numpy as np

from tests.mining import naive

_STEP = 50  # positions over which a drift is constant


def _clusters(rng, shape):
    which = rng.choice(4, shape[0], p=[0.4, 0.3, 0.15, 0.15])
    spreads = np.array([1, 0.5, 2, 1])[which, None]
    return 5 * rng.normal(size=(4, shape[1]))[which] + spreads * rng.normal(size=shape)


TABLES = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "lognormal": lambda rng, shape: rng.lognormal(size=shape),
    "exponential": lambda rng, shape: rng.exponential(size=shape),
    "Student's t": lambda rng, shape: rng.standard_t(3, shape),
    "counts": lambda rng, shape: rng.negative_binomial(1, 0.3, shape).astype(float),
    "rare counts": lambda rng, shape: rng.poisson(0.05, shape).astype(float),
    "clusters": _clusters,
}


def drift(rng, length, reach, count=1):
    """Rows of a standard normal process that forgets itself over `reach` positions."""
    from scipy.signal import lfilter

    kept = np.exp(-_STEP / reach)
    steps = rng.normal(size=(count, length // _STEP + 1))
    steps[:, 1:] *= np.sqrt(1 - kept**2)
    return lfilter([1], [1, -kept], steps).repeat(_STEP, axis=1)[:, :length]


def dna(rng, gc, skew=0):
    """Codes with this GC content, and this excess of G over C, at each position."""
    strong = rng.random(len(gc)) < gc
    later = rng.random(len(gc)) < (1 + skew * strong) / 2
    return np.where(strong, 1 + later, 3 * later)


def drifting_dna(rng, length, amplitude, reach):
    return naive.as_set([dna(rng, 0.45 + amplitude * drift(rng, length, reach)[0])])


def drifting_stream(rng, length, symbols, reach):
    weights = np.exp(0.3 * drift(rng, length, reach, symbols)) / np.arange(1, symbols + 1)[:, None]
    codes = (weights.cumsum(axis=0) < rng.random(length) * weights.sum(axis=0)).sum(axis=0)
    return naive.as_set([codes], naive.events(symbols))


def markov_stream(rng, length, symbols, evenness):
    """From a random chain. With a low `evenness`, it stays long among rare symbols."""
    rows = 0.999 * rng.dirichlet(np.full(symbols, evenness), symbols) + 0.001 / symbols
    limits, codes = rows.cumsum(axis=1)[:, :-1].tolist(), [0]
    for draw in rng.random(length).tolist():
        codes.append(bisect(limits[codes[-1]], draw))
    return naive.as_set([codes[1:]], naive.events(symbols))


def contigs(rng, count):
    """Of many lengths, whose GC contents have heavy tails."""
    shares = (0.45 + 0.02 * rng.standard_t(4, count)).clip(0.1, 0.9)
    return naive.as_set(dna(rng, np.full(int(np.exp(rng.uniform(5.5, 8))), gc)) for gc in shares)


def with_a_family(rng, alphabet, rate, size=15, others=30, length=200):
    """Relatives that are `rate` from their ancestor, and then unrelated records."""
    ancestor, *rest = rng.integers(alphabet.definite, size=(others + 1, length))
    family = [naive.mutated(ancestor, rate, alphabet.definite, rng) for _ in range(size)]
    return naive.as_set(family + rest, alphabet)
