"""Repeats by their definitions, on plain strings. N is identical to nothing."""

from collections import defaultdict
from itertools import product

_COMPLEMENT = str.maketrans("ACGT", "TGCA")


def reverse_complement(text):
    return text[::-1].translate(_COMPLEMENT)


def exact_pairs(records, least):
    """Each maximal pair once: (record, start, end) twice, and the strand."""
    found = set()
    for (r, a), (s, forward), strand in product(enumerate(records), enumerate(records), "+-"):
        b = forward if strand == "+" else reverse_complement(forward)
        for i, j in product(range(len(a)), range(len(b))):
            if i and j and a[i - 1] == b[j - 1] != "N":
                continue
            n = 0
            while i + n < len(a) and j + n < len(b) and a[i + n] == b[j + n] != "N":
                n += 1
            start = j if strand == "+" else len(b) - j - n
            sides = sorted([(r, i, i + n), (s, start, start + n)])
            if n >= least and (strand == "-" or sides[0] != sides[1]):
                found.add((*sides, strand))
    return found


def _at(text, circular, i):
    return text[i % len(text)] if circular or 0 <= i < len(text) else "N"


def pairs_on_circles(records, circular, least, strands="+-"):
    """As `exact_pairs`, or None if one goes all the way round a circle."""
    found = set()
    for (r, a), (s, forward), strand in product(enumerate(records), enumerate(records), strands):
        b = forward if strand == "+" else reverse_complement(forward)
        lap = min([len(records[k]) for k in (r, s) if circular[k]], default=None)
        for i, j in product(range(len(a)), range(len(b))):
            if (r, i, "+") == (s, j, strand):
                continue
            n = 0
            while _at(a, circular[r], i + n) == _at(b, circular[s], j + n) != "N":
                if (n := n + 1) == lap:
                    return None
            if n >= least and not _at(a, circular[r], i - 1) == _at(b, circular[s], j - 1) != "N":
                start = j if strand == "+" else (len(b) - j - n) % len(b)
                found.add((*sorted([(r, i, i + n), (s, start, start + n)]), strand))
    return found


def maximal_repeats(records, least, circular=(False,) * 9):
    """Each repeat whose occurrences differ on both sides, with its (record, start) places."""
    places = defaultdict(list)
    for r, text in enumerate(records):
        for i, n in product(range(len(text)), range(least, len(text) + 1)):
            if "N" not in (phrase := (text * 2 if circular[r] else text + "N")[i : i + n]):
                places[phrase].append((r, i))

    def varied(neighbours):
        return len(neighbours) > 1 or neighbours == {"N"}

    return {
        phrase: own
        for phrase, own in places.items()
        if len(own) > 1
        and varied({_at(records[r], circular[r], i - 1) for r, i in own})
        and varied({_at(records[r], circular[r], i + len(phrase)) for r, i in own})
    }


def canonical(unit):
    both = unit, reverse_complement(unit)
    return min(text[k:] + text[:k] for text in both for k in range(len(unit)))


def wraparound_score(text, unit, score, gap_open, gap_extend):
    """The best score of a prefix of the text against a prefix of the unit repeated, unbanded."""
    ring, lost = unit * (2 * len(text) // len(unit) + 2), -(10**9)
    above = [0, *(-gap_open - gap_extend * j for j in range(len(ring)))]
    inserting, best = [lost] * len(above), 0
    for symbol in text:
        row, deleting = [], lost
        for j in range(len(above)):
            inserting[j] = max(inserting[j] - gap_extend, above[j] - gap_open)
            paired = above[j - 1] + score(symbol, ring[j - 1]) if j else lost
            row.append(max(paired, inserting[j], deleting))
            deleting = max(deleting - gap_extend, row[j] - gap_open)
        above, best = row, max(best, *row)
    return best
