"""Distances by their definitions, on strings or lists."""

import math
from collections import Counter

_COMPLEMENT = str.maketrans("ACGT", "TGCA")


def reverse_complement(text):
    return text[::-1].translate(_COMPLEMENT)


def edit(a, b, unknown=None):
    row = list(range(len(b) + 1))
    for i, x in enumerate(a, 1):
        corner, row[0] = row[0], i
        for j, y in enumerate(b, 1):
            differ = x != y or x == unknown
            corner, row[j] = row[j], min(corner + differ, row[j] + 1, row[j - 1] + 1)
    return row[-1]


def hamming(a, b, unknown, shifts=(0,), least=1):
    found = []
    for shift in shifts:
        turned = a[shift % len(a) :] + a[: shift % len(a)]
        pairs = [
            (x, y) for x, y in zip(turned, b, strict=True) if x not in unknown and y not in unknown
        ]
        if len(pairs) >= least:
            found.append(sum(x != y for x, y in pairs) / len(pairs))
    return min(found, default=math.nan)


def words(text, k, canonical=False, circular=False):
    text += text[: k - 1] if circular and len(text) >= k else ""
    found = [text[i : i + k] for i in range(len(text) - k + 1)]
    found = [word for word in found if set(word) <= set("ACGT")]
    return Counter(min(w, reverse_complement(w)) if canonical else w for w in found)


def by_words(metric, a, b, k):
    if not a or not b:
        return math.nan
    jaccard = len(a.keys() & b.keys()) / len(a.keys() | b.keys())
    if metric == "jaccard":
        return 1 - jaccard
    return 1 - sum(a[w] * b[w] for w in a) / math.hypot(*a.values()) / math.hypot(*b.values())


def random_text(rng, length, letters="ACGT"):
    return "".join(rng.choice(list(letters), length))


def mutated(rng, text, edits, letters="ACGT"):
    """A copy in which short stretches were replaced, put in or taken out."""
    for _ in range(edits):
        at = rng.integers(len(text) + 1)
        text = text[:at] + random_text(rng, rng.integers(3), letters) + text[at + rng.integers(3) :]
    return text
