"""Link analysis: k-mers that occur together, follow one another, or go with a label."""

from dataclasses import dataclass, replace

import numpy as np

from seqpat.compute import log, public_call
from seqpat.core import DNA, PROTEIN, Alphabet, Array, SequenceLike, SequenceSet, Table
from seqpat.core.options import at_least, one_of, refuse, require_probability
from seqpat.errors import DataError, OptionError
from seqpat.io.inputs import LabelsLike, as_sets, as_text_labels
from seqpat.kmers import KmerTrack, kmer_length, kmer_track, longest_kmer
from seqpat.mining.circles import at_least_rotations
from seqpat.mining.composition import perplexity, require_definite
from seqpat.mining.cooccurrences import Baskets, Cooccurrences, followers
from seqpat.mining.duplicates import content_order
from seqpat.mining.relatives import families, note_relatives
from seqpat.mining.vocabulary import linked_first, neighbour_table, pair_table
from seqpat.stats.p_values import LEAST_P_VALUE, q_values

_MOST_KMERS = {"together": 4096, "follows": 4096, "label": 1 << 16}  # pairs must fit a table
_CELLS, _FEWEST_KMERS = 1 << 26, 64  # and so must records by k-mers, if that leaves so many
_TESTED_A_LISTED, _FEWEST_TESTED = 20, 50_000  # exact tails are slow, so not every pair gets one
_NEAREST = 8  # gaps that choose among too many k-mers; each is a pass over the input
_USUAL_KINDS = 8000  # so k is at most 6 for DNA and 3 for proteins
_LABEL_IDENTITY = 0.6  # a label may be a protein family, whose farther members are its evidence
_HITS_A_RECORD = 1 / 4  # a k-mer that most records hold by chance can be linked with nothing


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Associations(Table):
    """A row for each link."""

    by: str

    figure = "associations"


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
    records = at_least_rotations(records)[0]
    if by != "follows" and len(records if window is None else _in_windows(records, window)) < 2:
        raise DataError("one record is one basket", "cut it with `window`, or use `by='follows'`")
    if len(rows := _independent(records, known, threads)) < len(records):
        records, known = records.select(rows), None if known is None else known[rows]
    records = records if window is None else _in_windows(records, window)
    kmers = kmer_track(records, word or _usual_k(records, by))
    frequent = int(np.count_nonzero(kmers.counts >= min_count))
    fitting = frequent if by == "follows" else max(_CELLS // len(records), _FEWEST_KMERS)
    size = min(frequent, _MOST_KMERS[by], fitting)
    classes, numbers = (None, None) if known is None else np.unique(known, return_inverse=True)
    if size < frequent:
        tested = f"{size:,} of {frequent:,} words"
        log.info("testing %s: those with a plain link, and then the commonest", tested)
        kmers = _renumbered(records, kmers, frequent, by, within or 1, numbers)
    size = max(size, 1)
    if by == "follows":
        pairs = followers(records, kmers, size, within or 1, threads)
    elif numbers is None:
        pairs = Baskets.of(records, kmers, size, threads).together()
    else:
        pairs = Baskets.of(records, kmers, size, threads).with_labels(numbers)
    a, b, columns = _significant(pairs, min_count, fdr, top)
    seconds = kmers.spelled(b) if classes is None else classes[b]
    return Associations(
        {"a": np.array(kmers.spelled(a), object), "b": np.array(seconds, object), **columns}, by=by
    )


def _renumbered(
    records: SequenceSet, kmers: KmerTrack, kinds: int, by: str, within: int, labels: Array | None
) -> KmerTrack:
    """With those of the commonest `kinds` first that most plainly have a link."""
    if by == "follows":
        distances = range(kmers.k, kmers.k + min(within, _NEAREST))
        table = neighbour_table(kmers.numbers, kinds, distances)
    else:
        owners = np.arange(len(records)).repeat(records.lengths)
        held = pair_table(owners, kmers.numbers, (len(records), kinds)).sign()
        if labels is not None:
            rows = np.arange(len(records))
            table = held.T @ pair_table(rows, labels, (len(records), int(labels.max()) + 1))
        else:
            held = held[np.cumsum(held.sum(axis=1) ** 2) <= _CELLS]
            table = held.T @ held
            table.setdiag(0)
            table.eliminate_zeros()
    order = np.append(linked_first(table, kmers.counts[:kinds]), range(kinds, len(kmers.counts)))
    order = order.astype(np.intp)
    numbers = np.append(np.argsort(order), len(order)).astype(np.int32)[kmers.numbers]
    return replace(kmers, numbers=numbers, counts=kmers.counts[order], keys=kmers.keys[order])


def _independent(records: SequenceSet, labels: Array | None, threads: int | None) -> Array:
    """One record of each family, or one for each label in it.

    A family that holds most of two labels is what they are compared within, and is kept whole.
    """
    groups = families(records, False, threads, 0 if labels is None else _LABEL_IDENTITY)
    rows = np.unique(groups)
    if labels is not None:
        order = content_order(records).order
        _, classes, sizes = np.unique(labels, return_inverse=True, return_counts=True)
        cells = (groups * len(sizes) + classes)[order]
        _, firsts, counts = np.unique(cells, return_index=True, return_counts=True)
        rows = order[firsts]
        most = (2 * counts > sizes[classes[rows]]) & (counts > 1)
        compared = np.bincount(groups[rows[most]], minlength=len(records)) > 1
        rows = np.union1d(rows, np.flatnonzero(compared[groups]))
    note_relatives(len(records), len(rows))
    return rows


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
    pairs: Cooccurrences, min_count: int, fdr: float, top: int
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
