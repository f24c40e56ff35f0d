"""Every place where a shape fits with at most k mismatches.

Three filters can propose the places, and the quickest is chosen. All lead to the same hits.
"""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from typing import NamedTuple, TypeAlias

import numpy as np

from seqpat.compute import run_tasks
from seqpat.core import DNA, Alphabet, Array, SequenceSet
from seqpat.core.arrays import ragged_indices
from seqpat.patterns.haystack import Haystack, HitColumns, scan_spans, spans
from seqpat.patterns.kmer_filter import KmerFilter, plan_seeds
from seqpat.patterns.shapes import Shapes
from seqpat.patterns.symbol_sets import accepts, anything, classes

Proposer: TypeAlias = Callable[[Array, range], tuple[Array, Array]]
"""From the codes and a span of them to shapes and starts that may be hits."""

# Nanoseconds: for a shape at one start, and for loading Numba.
_PER_SCAN, _PER_CHECK, _LOADING = 0.04, 100, 1.5e8
_LEAST_PER_SYMBOL, _PLANNING = 3, 3e6
"""The nanoseconds that any k-mer filter takes, so none is planned if a scan is quicker."""
_CANDIDATES_A_TASK, _CHECKS_A_PASS = 1 << 17, 1 << 16  # their arrays stay in the cache
_searches = count()


class _MismatchSearch(NamedTuple):
    text: Haystack
    shapes: Shapes
    most: int
    propose: Proposer


def _everywhere(shapes: int, codes: Array, span: range) -> tuple[Array, Array]:
    which, starts = np.divmod(np.arange(shapes * len(span)), len(span))
    return which, span.start + starts


def _scanned(chosen: Array, scan: Proposer, codes: Array, span: range) -> tuple[Array, Array]:
    which, starts = scan(codes, span)
    return chosen[which], starts


def _scanner(shapes: Shapes, chosen: Array, most: int, alphabet: Alphabet) -> Proposer:
    """If the mismatches would overflow a byte, it scans for pieces, each with its share."""
    from seqpat.patterns._costs import LARGEST_BUDGET, scan, steps_of

    rows, steps_in = ragged_indices(shapes.lengths[chosen])
    places = shapes.starts[chosen][rows] + steps_in
    places = places[shapes.positions[places] != anything(alphabet)]
    counts = np.diff(np.searchsorted(places, shapes.starts[chosen]), append=len(places))
    shifts = places - np.repeat(shapes.starts[chosen], counts)
    pieces = most // (LARGEST_BUDGET + 1) + 1
    sizes = (counts[:, None] + np.arange(pieces)) // pieces
    costs = 1 - classes(shapes.positions[places])
    steps = steps_of(costs, shifts, sizes.ravel(), most // pieces, alphabet.definite)
    return partial(_scanned, np.repeat(chosen, pieces), partial(scan, steps))


def _loading() -> float:
    """A process's first search may be its only one, and over before Numba would have loaded.

    Size alone cannot tell: on one genome the scan is far quicker once loaded, and slower if not.
    """
    return _LOADING * ("numba" not in sys.modules and not next(_searches))


def _filters(
    shapes: Shapes, most: int, alphabet: Alphabet, size: int
) -> Iterator[tuple[Proposer, list[range]]]:
    """Filters that cover the shapes between them, each with the spans that are its tasks."""
    loading = _loading()
    rest, each = np.arange(len(shapes)), _PER_SCAN * size + loading / len(shapes)
    if _PER_CHECK * size * len(shapes) < loading / 10:
        yield partial(_everywhere, len(shapes)), [range(size)]
        return
    if alphabet == DNA and each * len(shapes) > _LEAST_PER_SYMBOL * size + _PLANNING:
        time, width, chosen = plan_seeds(shapes, most, size, each)
        if time < each * len(shapes):
            seeds = KmerFilter.of(shapes, chosen, width, most)
            yield seeds, spans(size, int(_CANDIDATES_A_TASK / max(1, seeds.density)))
            rest = np.delete(rest, chosen)
    if len(rest):
        yield _scanner(shapes, rest, most, alphabet), scan_spans(size, len(rest))


def _check(job: _MismatchSearch, span: range) -> HitColumns:
    text, shapes = job.text, job.shapes
    which, starts = job.propose(text.codes, span)
    inside = (starts >= 0) & (starts + shapes.lengths[which] <= len(text.codes))
    which, starts = which[inside], starts[inside]
    wrong, done = np.zeros(len(starts), np.int64), 0
    while done < shapes.lengths[which].max(initial=0):
        steps = np.arange(done, done + max(4, min(32 + done, _CHECKS_A_PASS // len(starts))))[
            :, None
        ]
        positions = shapes.positions.take(shapes.starts[which] + steps, mode="clip")
        fits = accepts(positions, text.codes.take(starts + steps, mode="clip"))
        wrong += (~fits & (steps < shapes.lengths[which])).sum(axis=0)
        kept, done = wrong <= job.most, done + len(steps)
        which, starts, wrong = which[kept], starts[kept], wrong[kept]
    ends = starts + shapes.lengths[which]
    hits, own = text.placed(shapes.patterns[which], shapes.reverse[which], starts, ends, wrong)
    own &= ~shapes.at_start[which] | (hits.start == 0)
    return hits.take(own & (~shapes.at_end[which] | (hits.end == text.lengths[hits.record])))


def with_mismatches(
    shapes: Shapes, sequences: SequenceSet, most: int, threads: int | None
) -> Iterator[HitColumns]:
    text = Haystack.of(sequences, int(shapes.lengths.max()))
    for propose, tasks in _filters(shapes, most, sequences.alphabet, len(text.codes)):
        job = _MismatchSearch(text, shapes, most, propose)
        yield from run_tasks(_check, job, tasks, threads=threads, label="searching")
