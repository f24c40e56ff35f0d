"""The definition of a dot and a run, cell by cell."""

import numpy as np


def window_scores(a, b, scoring, window):
    """`[i, j]` scores the windows that start at a[i] and b[j]."""
    pairs = scoring.pairs(a[:, None], b[None, :]).astype(np.int64)
    rows, columns = max(0, len(a) - window + 1), max(0, len(b) - window + 1)
    return sum(pairs[k : k + rows, k : k + columns] for k in range(window))


def _record_pairs(plot):
    for x in plot.a:
        for y in plot.b:
            if min(len(x), len(y)) >= plot.window:
                for strand in plot.strands:
                    other = y.reverse_complement() if strand == "-" else y
                    scores = window_scores(x.codes, other.codes, plot.filter.scoring, plot.window)
                    yield x, y, strand, scores / plot.filter.scoring.scale


def runs(plot):
    """The rows that the plot's table must hold, sorted."""
    found = []
    for x, y, strand, scores in _record_pairs(plot):
        passing = np.pad(scores >= plot.threshold, 1)
        for i, j in np.argwhere(passing[1:-1, 1:-1] & ~passing[:-2, :-2]).tolist():
            count = int(passing[i + 1 :, j + 1 :].diagonal().argmin())
            best, length = scores[i:, j:].diagonal()[:count].max(), count + plot.window - 1
            i, j = i + x.offset, y.offset + (len(y) - j - length if strand == "-" else j)
            found.append((x.name, i, i + length, y.name, j, j + length, strand, best))
    return sorted(found)


def dots(plot):
    """`[strand, y, x]`: the score of the passing window centred on each cell, or NaN."""
    canvas = np.full((2, len(plot.b.codes), len(plot.a.codes)), np.nan)
    half = (plot.window - 1) // 2
    for x, y, strand, scores in _record_pairs(plot):
        i, j = np.nonzero(scores >= plot.threshold)
        rows = len(y) - 1 - (j + half) if strand == "-" else j + half
        left, bottom = plot.a.offsets[plot.a.index(x.name)], plot.b.offsets[plot.b.index(y.name)]
        canvas[int(strand == "-"), bottom + rows, left + i + half] = scores[i, j]
    return canvas


def rows(matches):
    return list(zip(*(matches[key].tolist() for key in matches.leading), strict=True))


def random_dna(rng, length):
    return np.frombuffer(b"ACGT", np.uint8)[rng.integers(0, 4, length)].tobytes().decode()


def mutated(rng, text, identity):
    """Substitutions that leave this share of the letters as they were."""
    codes = np.frombuffer(text.encode().translate(bytes.maketrans(b"ACGT", bytes(range(4)))), "u1")
    changes = (rng.random(len(text)) >= identity) * rng.integers(1, 4, len(text))
    return np.frombuffer(b"ACGT", np.uint8)[(codes + changes) % 4].tobytes().decode()


def reverse_complement(text):
    return text[::-1].translate(str.maketrans("ACGTacgt", "TGCAtgca"))
