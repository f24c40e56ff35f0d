"""Link analysis: k-mers that occur together, follow one another, or go with a label."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from seqpat.compute import log, public_call, run_tasks, split_by_cost
from seqpat.core import DNA, PROTEIN, Alphabet, Array, SequenceLike, SequenceSet, Table
from seqpat.core.options import at_least, one_of, refuse, require_probability
from seqpat.errors import DataError, OptionError
from seqpat.io.inputs import LabelsLike, as_sets, as_text_labels
from seqpat.kmers import KmerTrack, kmer_length, kmer_track, longest_kmer
from seqpat.mining.composition import perplexity, require_definite
from seqpat.stats.p_values import LEAST_P_VALUE, q_values

_MOST_KMERS = {"together": 4096, "follows": 4096, "label": 1 << 16}  # pairs must fit a table
_CELLS, _FEWEST_KMERS = 1 << 26, 64  # and so must records by k-mers, if that leaves so many
_TESTED_A_LISTED, _FEWEST_TESTED = 20, 50_000  # exact tails are slow, so not every pair gets one
_USUAL_KINDS = 8000  # so k is at most 6 for DNA and 3 for proteins
_HITS_A_RECORD = 1 / 4  # a k-mer that most records hold by chance can be linked with nothing
_FARTHEST = 1000  # each gap costs a pass over the input
_FITS = 12  # the most steps of Newton's method
_BLOCK = 1 << 17  # cells that stay in the cache


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Associations(Table):
    """A row for each link."""

    by: str

    figure = "associations"


class _Cooccurrences(NamedTuple):
    """Tables with a row for each a and a column for each b."""

    count: Array  # type: ignore[assignment]
    followed: Array
    """How many of the occurrences of a come with at least one b."""
    expected: Array
    tested: Array
    a_counts: Array
    b_counts: Array
    total: float
    """What the counts are shares of."""
    chance: Callable[[Array, Array], Array]
    """The p-values of chosen pairs."""


@public_call
def associate(
    sequences: SequenceLike,
    *,
    by: str | None = None,
    labels: LabelsLike | None = None,
    word: int | None = None,
    within: int | None = None,
    window: int | None = None,
    min_count: int = 3,
    fdr: float = 0.05,
    top: int = 1000,
    alphabet: Alphabet | str | None = None,
    threads: int | None = None,
) -> Associations:
    """The significant links, strongest first: `a`, `b`, `count`, `expected`, `support`,
    `confidence`, `lift`, `p_value` and `q_value`. With labels, `b` is the label.

    `by` is together, follows or label. It is label if there are labels, follows for a lone
    sequence without a `window`, and otherwise together.
    """
    require_probability(fdr=fdr)
    at_least(1, within=within, window=window, min_count=min_count, top=top)
    records = as_sets(sequences, alphabet=alphabet, many=True)[0].without_gaps()
    require_definite(records)
    in_order = within is not None or (len(records) == 1 and window is None)
    by = by or ("label" if labels is not None else "follows" if in_order else "together")
    one_of(_MOST_KMERS, by=by)
    if (by == "label") != (labels is not None):
        raise OptionError("`labels` and `by='label'` go together")
    refuse("goes with `by='follows'`", within=None if by == "follows" else within)
    refuse("goes with `by='together'`", window=None if by == "together" else window)
    known = None if labels is None else as_text_labels(labels, records)
    if known is not None:
        records, known = records.select(np.flatnonzero(known != "")), known[known != ""]
    records = records if window is None else _in_windows(records, window)
    if by != "follows" and len(records) < 2:
        raise DataError("one record is one basket", "cut it with `window`, or use `by='follows'`")
    kmers = kmer_track(records, word or _usual_k(records, by))
    frequent = int(np.count_nonzero(kmers.counts >= min_count))
    fitting = frequent if by == "follows" else max(_CELLS // len(records), _FEWEST_KMERS)
    size = min(frequent, _MOST_KMERS[by], fitting)
    if size < frequent:
        log.warning("only the commonest %s of %s words were tested", f"{size:,}", f"{frequent:,}")
    classes, size = None, max(size, 1)
    if by == "follows":
        pairs = _followers(records, kmers, size, within or 1, threads)
    elif known is None:
        pairs = _Baskets.of(records, kmers, size, threads).together()
    else:
        classes, numbers = np.unique(known, return_inverse=True)
        pairs = _Baskets.of(records, kmers, size, threads).with_labels(numbers)
    a, b, columns = _significant(pairs, min_count, fdr, top)
    seconds = kmers.spelled(b) if classes is None else classes[b]
    return Associations(
        {"a": np.array(kmers.spelled(a), object), "b": np.array(seconds, object), **columns}, by=by
    )


def _usual_k(records: SequenceSet, by: str) -> int:
    """Single symbols, unless there are so few kinds that every record has them all."""
    is_molecule = records.alphabet in (DNA, PROTEIN)
    if not is_molecule and (by == "follows" or records.alphabet.unit != "letters"):
        return 1
    longest = longest_kmer(records.alphabet, _USUAL_KINDS, most=_USUAL_KINDS.bit_length())
    typical = max(float(np.median(records.lengths)), 1)
    rare = kmer_length(typical, 1 / perplexity(records), _HITS_A_RECORD)
    return max(1, longest // 2) if by == "follows" else min(rare, longest)


def _in_windows(records: SequenceSet, window: int) -> SequenceSet:
    """Each record as pieces of this length, and what is left over."""
    spans = zip(records.offsets[:-1].tolist(), records.offsets[1:].tolist(), strict=True)
    starts = np.concatenate([np.arange(*span, window) for span in spans])
    offsets = np.append(starts, len(records.codes))
    return SequenceSet(records.codes, offsets, records.alphabet, ("",) * len(starts))


def _significant(
    pairs: _Cooccurrences, min_count: int, fdr: float, top: int
) -> tuple[Array, Array, dict[str, Array]]:
    """The a, b and columns of the links, of which only those in the largest excess are tested."""
    a, b = np.nonzero(pairs.tested & (pairs.count >= min_count) & (pairs.count > pairs.expected))
    count = pairs.count[a, b].astype(float)
    expected = pairs.expected[a, b].astype(float).clip(1e-12)
    excess = count * np.log(count / expected) - count + expected
    best = np.argsort(-excess, kind="stable")[: max(_TESTED_A_LISTED * top, _FEWEST_TESTED)]
    p_values = pairs.chance(a[best], b[best]).clip(LEAST_P_VALUE, 1)
    q = q_values(p_values, int(pairs.tested.sum()))
    rows = np.argsort(p_values, kind="stable")[: np.count_nonzero(q <= fdr)]
    if len(rows) > top:
        log.info("more links are significant than the %s listed; see `top`", f"{top:,}")
    rows = rows[:top]
    a, b, count = a[best[rows]], b[best[rows]], count[best[rows]]
    columns = {
        "count": count.astype(np.int64),
        "expected": expected[best[rows]].round(3),
        "support": (count / pairs.total).round(6),
        "confidence": (pairs.followed[a, b] / pairs.a_counts[a]).round(4),
        "lift": (count * pairs.total / pairs.a_counts[a] / pairs.b_counts[b]).round(3),
    }
    return a, b, columns | {"p_value": p_values[rows], "q_value": q[rows]}


def _occurrences(records: SequenceSet, kmers: KmerTrack, size: int) -> tuple[Array, Array, Array]:
    """The position, the record and the number of each of the `size` commonest k-mers."""
    places = np.flatnonzero(kmers.numbers < size)
    owners = np.arange(len(records)).repeat(records.lengths)[places]
    return places, owners, kmers.numbers[places].astype(np.int64)


def _followers(
    records: SequenceSet, kmers: KmerTrack, size: int, within: int, threads: int | None
) -> _Cooccurrences:
    """How often b starts in the `within` positions after the end of a.

    Chance is each record's k-mers in random order. A run of one letter would count at every gap, so
    with several gaps a k-mer that overlaps its own last occurrence is not counted again.
    """
    from scipy.sparse import csr_array
    from scipy.special import betainc

    if within > _FARTHEST:
        raise OptionError(f"`within` is at most {_FARTHEST:,}", "for longer reaches see `window`")
    places, owners, numbers = _occurrences(records, kmers, size)
    order, earlier = np.argsort(numbers, kind="stable"), np.full(len(places), -(1 << 40))
    repeats = np.flatnonzero(np.diff(numbers[order]) == 0)
    earlier[order[repeats + 1]] = places[order[repeats]]
    held = csr_array((np.ones(len(places)), (owners, numbers)), (len(records), size))
    fresh = (places - earlier >= kmers.k) | (within == 1)
    places, owners, numbers, earlier = (v[fresh] for v in (places, owners, numbers, earlier))
    index = np.full(len(records.codes) + within + kmers.k, -1)
    index[places] = np.arange(len(places))

    def cells_at(_: None, gap: int) -> tuple[Array, Array]:
        """The pairs at this gap, and those in which b is the first of its kind after a."""
        later = index[places + kmers.k + gap]
        firsts = np.flatnonzero((later >= 0) & (owners[later] == owners))
        cells = numbers[firsts] * size + numbers[later[firsts]]
        return cells, cells[earlier[later[firsts]] < places[firsts] + kmers.k]

    count, followed = np.zeros((2, size * size), np.int64)
    for cells, new in run_tasks(cells_at, None, range(within), threads=threads, label="counting"):
        np.add.at(count, cells, 1)
        np.add.at(followed, new, 1)
    room = (records.lengths - 2 * kmers.k + 1).clip(1)
    gaps = np.minimum(room, within)
    rates = gaps * (2 * room - gaps + 1) / (2 * room * (room + 1.0))
    expected = (held.T @ held.multiply(rates[:, None])).toarray()
    expected[np.diag_indices(size)] -= held.T @ rates
    totals, count = kmers.counts[:size], count.reshape(size, size)

    def chance(a: Array, b: Array) -> Array:
        """A binomial over the neighbours of the rarer k-mer."""
        trials, hits = within * np.minimum(totals[a], totals[b]), count[a, b]
        return np.asarray(betainc(hits, trials - hits + 1, (expected[a, b] / trials).clip(0, 1)))

    tables = count, followed.reshape(size, size), expected, np.ones((size, size), bool)
    return _Cooccurrences(*tables, totals, totals * within, float(kmers.counts.sum()), chance)


@dataclass(frozen=True)
class _Baskets:
    """Which records hold which k-mers, and which would by their length and composition alone.

    Long records hold every k-mer, and GC-rich ones every GC-rich k-mer, so plain independence would
    link k-mers that have nothing to do with each other. Here each record has its own chance of
    holding each k-mer. A pair is then tested by Fisher's exact test among as many records as would
    give the overlap that these chances predict. Where records are alike, that is the ordinary test.
    """

    kmers: KmerTrack
    held: Array
    """1 where a record (a row) holds a k-mer."""
    chances: Array
    """The probability of that. Each column sums to the same as in `held`."""
    shares: Array
    """Of each definite symbol."""

    @classmethod
    def of(
        cls, records: SequenceSet, kmers: KmerTrack, size: int, threads: int | None
    ) -> "_Baskets":
        held, chances = np.zeros((2, size, len(records)), np.float32)
        _, owners, numbers = _occurrences(records, kmers, size)
        held[numbers, owners] = 1
        letters = kmers.letters(np.arange(size))
        used, letters = np.unique(letters, return_inverse=True)
        symbols = _symbol_counts(records, used) if kmers.k > 1 else None

        def fit(letters: Array, rows: slice) -> Array:
            exposure = _exposure(records.lengths, symbols, letters[rows])
            return _fitted(exposure, held[rows].sum(axis=1, keepdims=True))

        blocks = split_by_cost(np.ones(size), max(1, _BLOCK // len(records)))
        fits = run_tasks(fit, letters.reshape(size, -1), blocks, threads=threads)
        for rows, fitted in zip(blocks, fits, strict=True):
            chances[rows] = fitted
        return cls(kmers, held.T, chances.T, records.counts / len(records.codes))

    def together(self) -> _Cooccurrences:
        """Each pair once. K-mers that overlap by more than half are one longer one, and no pair."""
        count, totals = self.held.T @ self.held, self.held.sum(axis=0, dtype=float)
        plain = np.outer(totals, totals / len(self.held)).astype(np.float32)
        expected = np.maximum(self.chances.T @ self.chances, plain)
        tested = np.ones(count.shape, bool)
        letters, keys = self.kmers.letters(np.arange(len(totals))), self.kmers.keys[: len(totals)]
        base, length = self.kmers.alphabet.definite, self.kmers.k
        for overlap in range(1, length):
            a, b = np.nonzero(keys[:, None] % base**overlap == keys // base ** (length - overlap))
            if 2 * overlap > length:
                tested[a, b] = tested[b, a] = False
            else:  # an a brings a b with it, if the few symbols that b still lacks come next
                rest = self.shares[letters[b, overlap:]].prod(axis=1)
                lacking = (1 - totals[[a, b]] / len(self.held)).prod(axis=0)
                extra = self.kmers.counts[a] * rest * lacking
                expected[a, b] += extra
                expected[b, a] += extra
        # The rarer k-mer is a, so that confidence is that of the stronger rule.
        ranks = np.argsort(np.argsort(totals, kind="stable"))
        return self._pairs(count, expected, tested & (ranks[:, None] < ranks), totals)

    def with_labels(self, labels: Array) -> _Cooccurrences:
        """For labels that are numbered from 0."""
        from scipy.sparse import csr_array

        members = csr_array((np.ones(len(labels), np.float32), (labels, np.arange(len(labels)))))
        count, sizes = (members @ self.held).T, np.bincount(labels).astype(float)
        plain = np.outer(count.sum(axis=1), sizes / len(labels))
        expected = np.maximum((members @ self.chances).T, plain)
        return self._pairs(count, expected, np.ones(count.shape, bool), sizes)

    def _pairs(
        self, count: Array, expected: Array, tested: Array, b_counts: Array
    ) -> _Cooccurrences:
        totals = self.held.sum(axis=0, dtype=float), b_counts
        chance = partial(_fisher, count, expected, totals)
        return _Cooccurrences(count, count, expected, tested, *totals, len(self.held), chance)


def _fisher(
    count: Array, expected: Array, totals: tuple[Array, Array], a: Array, b: Array
) -> Array:
    from scipy.stats import hypergeom

    first, second = totals[0][a], totals[1][b]
    records = np.maximum(np.rint(first * second / expected[a, b]), np.maximum(first, second))
    return np.asarray(hypergeom.sf(count[a, b] - 1.0, records, first, second))


def _symbol_counts(records: SequenceSet, used: Array) -> Array:
    """A row for each of these symbols, and a column for each record."""
    rows = np.full(len(records.alphabet), len(used))
    rows[used] = np.arange(len(used))
    cells = rows[records.codes] * len(records) + np.arange(len(records)).repeat(records.lengths)
    counts = np.bincount(cells, minlength=(len(used) + 1) * len(records))
    return counts.reshape(-1, len(records))[:-1].astype(np.float32)


def _exposure(lengths: Array, symbols: Array | None, letters: Array) -> Array:
    """How often each k-mer (a row) would occur in each record if that were shuffled."""
    count, length = letters.shape
    exposure = np.tile((lengths - length + 1).clip(0).astype(np.float32), (count, 1))
    if symbols is not None:
        for k in range(length):
            taken = (letters[:, :k] == letters[:, k, None]).sum(axis=1, dtype=np.float32)
            left = (lengths - k).clip(1).astype(np.float32)
            exposure *= (symbols[letters[:, k]] - taken[:, None]).clip(0) / left
    return exposure


def _fitted(exposure: Array, totals: Array) -> Array:
    """1 - exp(-rate * exposure), with the rate of each row found by Newton's method."""
    rates = totals / exposure.sum(axis=1, keepdims=True).clip(1e-30)
    for _ in range(_FITS):
        absent = np.exp(np.maximum(-rates * exposure, -30))
        shortfall = totals - (1 - absent).sum(axis=1, keepdims=True)
        if (shortfall < 1e-3 * totals).all():
            break
        rates += shortfall / (absent * exposure).sum(axis=1, keepdims=True).clip(1e-30)
    return np.asarray(1 - absent)
