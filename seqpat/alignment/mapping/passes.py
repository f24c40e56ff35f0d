"""One pass of seeding, chaining and extending, over some stretches of B.

A task copies its stretches and their other strands into a set of its own, so nothing that it
calls knows about strands, and memory does not grow with the genome.
"""

from typing import NamedTuple

import numpy as np

from seqpat.alignment.chaining import Chains, chain_anchors
from seqpat.alignment.extension import Extension, follow_chains
from seqpat.alignment.mapping.scorings import Costs
from seqpat.compute import run_tasks, split_by_cost
from seqpat.core import DNA, Array, SequenceSet
from seqpat.core.arrays import frozen, offsets_of, ragged_indices
from seqpat.kmers import SampledIndex, Seed, kmer_length

REACH = 200_000
"""Between two anchors of a chain, or two of its alignments."""
NO_CHAINS = Chains.of(np.empty((0, 3), np.int64))

_TASK = 1 << 19  # bases of B: their anchors and alignments stay in the second-level cache
_STRONG = 200  # a chain of a dozen rare seeds
_HITS_A_BASE = 1 / 40  # by chance, in a gap: extending one costs as much as seeding 40 bases
_MOST_IN_GAP = 16  # copies of a k-mer; a tandem array has more, and the band crosses those
_GAP_CHANCES = 1e-4  # of an alignment by chance in one gap; a genome has thousands


class Pass(NamedTuple):
    """Which hits start alignments, and which of those are kept."""

    seeds: SampledIndex
    extension: Extension
    least: float
    """The score to keep one."""
    copies: int
    """Alignments for each place in B."""
    most: int
    """Copies of a seed in the reference."""
    alike: int = 0
    """What the flanks of a hit must reach."""


def gathered(codes: Array, spans: Array) -> SequenceSet:
    """A record for each row `(start, end)`."""
    parts = np.concatenate([codes[:0], *(codes[start:end] for start, end in spans.tolist())])
    offsets = offsets_of(spans[:, 1] - spans[:, 0])
    return SequenceSet(frozen(parts), offsets, DNA, ("",) * len(spans))


def _short_of_rivals(chains: Chains, bounds: Array, size: int) -> Array:
    """Bounds in b that stop each chain where the next strong one begins, on either strand.

    In a satellite it could otherwise run on through the wrong copies, and take that one's place.
    """
    starts, ends = chains.starts[:, 1], chains.ends[:, 1]
    strong = chains.scores >= _STRONG
    firsts = np.sort(np.concatenate([starts[strong], size - ends[strong], [size]]))
    lows, highs = (
        size - firsts[firsts.searchsorted(size - starts)],
        firsts[firsts.searchsorted(ends)],
    )
    return np.column_stack([np.maximum(bounds[:, 0], lows), np.minimum(bounds[:, 1], highs)])


def _align(job: Pass, b: SequenceSet, labels: Array | None = None) -> Chains:
    """Alignments with both strands of b."""
    a, k, b = job.seeds.sequences, job.seeds.seed.span, b.with_other_strands()
    hits = job.seeds.hits(b, most=job.most, alike=job.alike, labels=labels)
    groups = a.records_at(hits[:, 0]) * len(b) + b.records_at(hits[:, 1])
    # Two changes of diagonal cost more than an anchor brings, so no chain goes round by one.
    chains = chain_anchors(hits, max_gap=REACH, max_indel=REACH, opening=k // 2 + 1, groups=groups)
    i, j = a.records_at(chains.starts[:, 0]), b.records_at(chains.starts[:, 1])
    bounds = np.column_stack([a.offsets[i], a.offsets[i + 1], b.offsets[j], b.offsets[j + 1]])
    if job.copies == 1:
        bounds[:, 2:] = _short_of_rivals(chains, bounds[:, 2:], len(b.codes))
    limits = {"least": job.least, "copies": job.copies, "two_strands": True}
    return follow_chains(a.codes, b.codes, chains, bounds, job.extension, **limits)[0]  # type: ignore[arg-type]


def _shifts(places: Array, spans: Array, size: int) -> Array:
    """From places in gathered spans, or in their other strands, to the axis of the whole."""
    starts = np.concatenate([spans[:, 0], 2 * size - spans[::-1, 1]])
    lengths = spans[:, 1] - spans[:, 0]
    offsets = offsets_of(np.concatenate([lengths, lengths[::-1]]))
    records = offsets.searchsorted(places, "right") - 1
    return np.asarray(starts[records] - offsets[records])


def put_back(found: Chains, in_a: Array, in_b: Array, size: int) -> Chains:
    """Alignments of gathered spans, on the axes of the wholes. `size` is that of B."""
    a, b = found.starts.T
    return found.shifted(np.column_stack([_shifts(a, in_a, 0), _shifts(b, in_b, size)]))


def _against_all(job: Pass, task: tuple[SequenceSet, Array, int]) -> Chains:
    b, spans, size = task
    found = _align(job, b)
    shifts = _shifts(found.starts[:, 1], spans, size)
    return found.shifted(np.column_stack([0 * shifts, shifts]))


def against_all(job: Pass, b: Array, spans: Array, threads: int | None) -> Chains:
    """Align these stretches of B with all the reference."""
    sizes = spans[:, 1] - spans[:, 0]
    counts = -(-sizes // _TASK)
    rows, places = ragged_indices(counts)
    cuts = (places[:, None] + [0, 1]) * sizes[rows, None] // counts[rows, None]
    spans = spans[rows, :1] + cuts
    batches = [spans[cut] for cut in split_by_cost(spans[:, 1] - spans[:, 0], _TASK // 2)]
    tasks = ((gathered(b, batch), batch, len(b)) for batch in batches)
    found = run_tasks(
        _against_all,
        job,
        tasks,
        total=len(batches),
        threads=threads,
        label="aligning",
        portable=True,
    )
    return Chains.joined([NO_CHAINS, *found])


def _within(shared: tuple[Array, Array, Costs, float], gaps: Array) -> Chains:
    (a, b, costs, collision), in_a, in_b = shared, gaps[:, :2], gaps[:, 2:]
    sides, labels = (gathered(a, in_a), gathered(b, in_b)), np.arange(len(gaps))
    cells = 2.0 * (sides[0].lengths * sides[1].lengths).max()
    seed = Seed.of("#" * kmer_length(cells**0.5, collision, _HITS_A_BASE))
    index = SampledIndex.of(sides[0], seed, labels=labels, threads=1)
    least = costs.least_score(cells, _GAP_CHANCES)
    job = Pass(index, costs.extension(collision), least, copies=1, most=_MOST_IN_GAP)
    found = _align(job, sides[1], np.append(labels, labels[::-1]))
    return put_back(found, in_a, in_b, len(b))


def within(
    a: Array, b: Array, gaps: Array, costs: Costs, collision: float, threads: int | None
) -> Chains:
    """Align the two stretches of each row `(a_start, a_end, b_start, b_end)`, on both strands."""
    sizes = np.diff(gaps.reshape(-1, 2, 2))[..., 0]
    # Gaps of one task share a k, so they are within a factor of 256 in cells.
    classes, tasks = np.log2(sizes.prod(axis=1)) // 8, []
    for rows in (classes == kind for kind in sorted(set(classes.tolist()))):
        tasks += [gaps[rows][cut] for cut in split_by_cost(sizes[rows].sum(axis=1), _TASK // 2)]
    found = run_tasks(
        _within, (a, b, costs, collision), tasks, threads=threads, label="filling gaps"
    )
    return Chains.joined([NO_CHAINS, *found])
