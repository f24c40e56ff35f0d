"""K-mers as tuples of codes, and the inputs that try each rule."""

import numpy as np

from seqpat import DNA, PROTEIN, Alphabet, SequenceSet

ALPHABETS = [
    DNA,
    PROTEIN,
    Alphabet("A"),
    Alphabet("01", unknown="?"),
    Alphabet("ABCDEF", complement=dict(zip("ABCDEF", "BADCFE", strict=True))),
    Alphabet(map(str, range(256)), unit="words"),
    Alphabet(map(str, range(1000)), unit="words", unknown="999"),
]


def random_set(rng, alphabet, longest=90):
    """Lines and circles, some empty or short, that repeat pieces of one text on both strands."""
    text = rng.integers(alphabet.definite, size=longest)
    odd = rng.random(longest) < rng.choice([0, 0.01, 0.1])
    text[odd] = rng.integers(len(alphabet), size=odd.sum())
    texts = text, alphabet.complement_codes[text[::-1]]
    sizes = rng.choice([0, 1, 3, longest // 2, longest], rng.integers(1, 6))
    codes = np.concatenate([texts[rng.integers(2)][:size] for size in sizes])
    offsets, circular = np.append(0, sizes.cumsum()), rng.random(len(sizes)) < 0.5
    return SequenceSet(codes, offsets, alphabet, ("",) * len(sizes), circular=circular)


def occurrences(records, k, canonical=False, ambiguous=False, circles=True):
    """(record, position, k-mer) of each. A canonical k-mer is the lesser of its two strands."""
    alphabet = records.alphabet
    symbols = alphabet.known if ambiguous else alphabet.definite
    for number, record in enumerate(records):
        codes = record.codes.tolist()
        if circles and record.circular and len(codes) >= k:
            codes += codes[: k - 1]
        for start in range(len(codes) - k + 1):
            if max(kmer := tuple(codes[start : start + k])) < symbols:
                if canonical and alphabet.complement:
                    kmer = min(kmer, tuple(alphabet.complement_codes[list(kmer[::-1])].tolist()))
                yield number, int(records.offsets[number]) + start, kmer


def key(kmer, base):
    return sum(code * base**place for place, code in enumerate(kmer[::-1])) % 2**64
