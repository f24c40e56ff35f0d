"""Slow, plain references, and made-up inputs with known answers."""

import math
from collections import Counter
from itertools import combinations

import numpy as np

import seqpat
from seqpat import DNA, Alphabet, Sequence, SequenceSet
from seqpat.alignment import align_pairs, choose_scoring


def events(size):
    return Alphabet([f"e{k}" for k in range(size)])


def as_set(rows, alphabet=DNA):
    return SequenceSet.of(Sequence(row, alphabet, name=f"r{k}") for k, row in enumerate(rows))


def shuffled(records, rng):
    """Each record's own symbols in random order."""
    return as_set([rng.permutation(record.codes) for record in records], records.alphabet)


def mutated(codes, rate, symbols, rng):
    """With this share of differences, of which one in eight is an insertion or a deletion."""
    codes, changed = codes.copy(), rng.random(len(codes)) < rate * 7 / 8
    codes[changed] = (codes[changed] + rng.integers(1, symbols, changed.sum())) % symbols
    codes = codes[rng.random(len(codes)) >= rate / 16]
    places = np.flatnonzero(rng.random(len(codes)) < rate / 16)
    return np.insert(codes, places, rng.integers(symbols, size=len(places)))


def families(alphabet, rng, *, lengths, rate, size=5):
    """A family for each length, whose members are up to `rate` from their ancestor."""
    symbols = alphabet.definite
    ancestors = [rng.integers(symbols, size=length) for length in lengths]
    rows = [mutated(a, rng.uniform(0, rate), symbols, rng) for a in ancestors for _ in range(size)]
    return as_set(rows, alphabet)


def joinable(records, members, leaders, identity, coverage=0.8):
    """Whether full alignment lets each member join its leader, and at what identity."""
    scoring = choose_scoring(records.alphabet)
    found = align_pairs(records, records, (leaders, members), scoring, mode="overlap")
    paired = found.a_end - found.a_start + found.b_end - found.b_start - found.columns
    covered = paired / records.lengths[leaders] >= coverage
    return (found.identity >= identity) & covered, found.identity


def missed_joins(records, found, identity):
    """How many representatives could have joined an earlier one, by aligning every such pair."""
    leaders = found.representatives
    earlier, later = leaders[np.array(np.triu_indices(len(leaders), 1))]
    near = records.lengths[later] >= 0.8 * records.lengths[earlier]
    return len(set(later[near][joinable(records, later[near], earlier[near], identity)[0]]))


def planted(rng, *, count=20, length=500, width=12, changes=2, alphabet=DNA):
    """A motif, sequences that each hold it once with exactly so many changes, and where."""
    symbols = alphabet.definite
    motif, rows = rng.integers(symbols, size=width), rng.integers(symbols, size=(count, length))
    starts = rng.integers(length - width, size=count)
    for row, start in zip(rows, starts, strict=True):
        site, changed = motif.copy(), rng.choice(width, changes, replace=False)
        site[changed] = (site[changed] + rng.integers(1, symbols, changes)) % symbols
        row[start : start + width] = site
    return alphabet.decode(motif), as_set(rows, alphabet), starts


def recovered(found, starts):
    """Whether the first motif's sites are, to within two places, three in four of those planted."""
    sites = found.sites[found.sites["motif"] == "motif1"]
    return (abs(sites["start"] - starts[sites["record"]]) <= 2).sum() >= 0.75 * len(starts)


def words_of(record, length, canonical=False):
    """The word at each position, or None."""
    text, found = str(record).upper(), []
    for start in range(len(text)):
        word = text[start : start + length]
        whole = len(word) == length and not word.strip("ACGT") and set(word) <= set("ACGT")
        other = str(seqpat.sequence(word, alphabet=DNA).reverse_complement()) if canonical else word
        found.append(min(word, other) if whole else None)
    return found


def window_ratio(window, everything):
    own, usual = (Counter(filter(None, words)) for words in (window, everything))
    return sum(n * math.log(n / own.total() * usual.total() / usual[w]) for w, n in own.items())


def least_medoid_cost(matrix, count):
    return min(matrix[list(m)].min(axis=0).sum() for m in combinations(range(len(matrix)), count))


def site_probabilities(rows, counts, shares, costs, share):
    """One E step over both strands: for each row, the probability of each (start, reverse)."""
    weights = np.log((counts + 1.2 * shares) / (counts.sum(axis=1, keepdims=True) + 1.2))
    width, found = len(weights), []
    for row, cost in zip(rows, costs, strict=True):
        odds = {}
        for start in range(len(row) - width + 1):
            site = row[start : start + width]
            for reverse, letters in enumerate((site, 3 - site[::-1])):
                score = weights[range(width), letters].sum() + cost[start : start + width].sum()
                odds[start, reverse] = math.exp(score) * share / 2 / len(row)
        found.append({site: v / (1 - share + sum(odds.values())) for site, v in odds.items()})
    return found
