"""Families that evolved along a random tree, with their true alignments."""

import numpy as np


def evolve(rng, count, length, distance, indels=0.08):
    """DNA, and each letter's true column as a number that only homologous letters share.

    `distance` is the substitutions a site from the root to a leaf, and `indels` their share of
    those. Rates vary among sites, transitions are four times as common as each transversion, and
    an indel's length follows Zipf's law up to 100.
    """
    fresh = iter(range(length, 1 << 62, 100))

    def changed(letters, sites, rates, time):
        hit = rng.random(len(letters)) < 1 - np.exp(-time * rates)
        letters = (letters + hit * rng.choice([2, 2, 2, 2, 1, 3], len(letters))) % 4
        for _ in range(rng.poisson(time * indels * len(letters))):
            at, size = rng.integers(len(letters)), min(rng.zipf(1.7), 100, len(letters) // 4)
            parts, end = (
                (rng.integers(4, size=size), next(fresh) + np.arange(size), np.ones(size)),
                at,
            )
            if rng.random() < 0.5:
                parts, end = [part[:0] for part in parts], at + size
            old = letters, sites, rates
            letters, sites, rates = (
                np.r_[a[:at], b, a[end:]] for a, b in zip(old, parts, strict=True)
            )
        return letters, sites, rates

    def leaves(ancestor, count, time):
        step = time if count == 1 else time * rng.beta(1, np.log2(count) + 1)
        own = changed(*ancestor, step * rng.lognormal(0, 0.3))
        if count == 1:
            return [own]
        left = rng.integers(1, count)
        return leaves(own, left, time - step) + leaves(own, count - left, time - step)

    root = rng.integers(4, size=length), np.arange(length), rng.gamma(2, 1 / 2, length)
    found = leaves(root, count // 2, distance) + leaves(root, count - count // 2, distance)
    texts = [np.frombuffer(b"ACGT", np.uint8)[own[0]].tobytes().decode() for own in found]
    return texts, np.concatenate([own[1] for own in found])


def accuracy(columns, truth):
    """The shares of true pairs, and of true columns, that these columns keep."""
    truth = np.unique(truth, return_inverse=True)[1]
    cells, counts = np.unique(truth << 32 | columns, return_counts=True)
    sizes, parts = np.bincount(truth), np.bincount(cells >> 32)
    pairs = (counts * (counts - 1)).sum() / (sizes * (sizes - 1)).sum()
    return float(pairs), float((parts == 1)[sizes > 1].mean())
