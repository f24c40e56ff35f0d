"""Slow, plain references, and made-up families of records."""

import math
from collections import Counter

import numpy as np


def random_text(rng, length, letters="ACGT", p=None):
    return "".join(rng.choice(list(letters), length, p=p))


def mutated(rng, text, rate, letters="ACGT"):
    return "".join(
        np.where(rng.random(len(text)) < rate, rng.choice(list(letters), len(text)), list(text))
    )


def families(rng, classes, size, length, rate=0.1, letters="ACGT", ragged=True):
    """Records and labels, with the classes in turn."""
    roots = [random_text(rng, length, letters) for _ in range(classes)]
    texts = [mutated(rng, root, rate, letters) for _ in range(size) for root in roots]
    texts = [text[rng.integers(length // 10) :] if ragged else text for text in texts]
    return texts, np.array([f"c{k}" for k in range(classes)] * size)


def reverse_complement(text):
    return text[::-1].translate(str.maketrans("ACGT", "TGCA"))


def words(text, length):
    found = (text[k : k + length] for k in range(len(text) - length + 1))
    return {min(word, reverse_complement(word)) for word in found if "N" not in word}


def blend(query, records, chosen, length):
    """The word distance to each chosen record, and its part in the blend."""
    sets, own = [words(text, length) for text in records], sorted(words(query, length))
    holders = Counter(word for found in sets for word in found)
    weights = np.array([math.log((len(sets) + 1) / max(holders[word], 1)) for word in own])
    lacks = np.array([[word not in sets[k] for word in own] for k in chosen])
    together = (lacks * weights) @ lacks.T / weights.sum()
    parts = np.linalg.solve(together + 0.06 * np.eye(len(chosen)), np.ones(len(chosen)))
    return -np.log(1 - together.diagonal()) / length, parts / parts.sum()


def vote(distances, labels, k):
    """The commonest label of the k nearest; ties go to the nearer, then the earlier, record."""
    return Counter(labels[np.argsort(distances, kind="stable")[:k]]).most_common(1)[0][0]
