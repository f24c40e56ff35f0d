"""Windows that a weight matrix scores higher than chance would, at a p-value.

Scores are log-odds in whole hundredths of a bit, so the chance of each is found exactly, by
convolving the columns' distributions.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from seqpat.compute import log, run_tasks
from seqpat.core import Alphabet, Array, Motif, SequenceSet
from seqpat.core.arrays import ragged_indices
from seqpat.errors import DataError, OptionError
from seqpat.patterns.haystack import Haystack, HitColumns, scan_spans
from seqpat.patterns.symbol_sets import CLASSES
from seqpat.stats.distribution import Distribution

PER_BIT = 100
WIDEST_MATRIX = 500
"""The chance of one site of a wider DNA matrix would be too small for a float."""
_PSEUDOCOUNT = 0.1  # as in FIMO
_NEVER = -1 << 40  # the score of an ambiguous symbol, which no others make up for


class Weights(NamedTuple):
    scores: Array
    """A row for each position and a column for each definite symbol."""
    threshold: int
    tail: Array
    """The chance of each score or a higher one, from the threshold up."""


def _columns(motif: Motif, alphabet: Alphabet) -> list[int]:
    """The matrix's column for each definite symbol."""
    codes = [alphabet.index.get(letter, -1) for letter in motif.letters]
    if sorted(codes) != list(range(alphabet.definite)) or len(alphabet) > CLASSES:
        raise DataError(
            f"matrix {motif.name!r} is over {motif.letters}, but the sequences are "
            f"{alphabet.name}; see `alphabet`"
        )
    return [codes.index(code) for code in range(alphabet.definite)]


def _background(motif: Motif, sequences: SequenceSet, kind: str | None, paired: bool) -> Array:
    alphabet = sequences.alphabet
    if kind == "input":
        shares = sequences.counts[: alphabet.definite] + 1.0
    elif kind is None and motif.background is not None:
        shares = motif.background[_columns(motif, alphabet)].clip(1e-6)
    else:
        shares = np.ones(alphabet.definite)
    if paired:
        shares = shares + shares[alphabet.complement_codes[: alphabet.definite]]
    return np.asarray(shares / shares.sum())


def weigh(
    motif: Motif, sequences: SequenceSet, pvalue: float, background: str | None, paired: bool
) -> Weights:
    """A motif's scores and cut-off. `paired` gives both strands one background."""
    if len(motif.counts) > WIDEST_MATRIX:
        raise OptionError(f"matrix {motif.name!r} is wider than {WIDEST_MATRIX} positions")
    counts = motif.counts[:, _columns(motif, sequences.alphabet)]
    shares = _background(motif, sequences, background, paired)
    odds = (counts / shares + _PSEUDOCOUNT) / (counts.sum(axis=1, keepdims=True) + _PSEUDOCOUNT)
    scores = np.rint(PER_BIT * np.log2(odds)).astype(np.int64)
    chance = Distribution.of_sum(scores, shares)
    tail = chance.tail
    failing = int(np.count_nonzero(tail > pvalue * (1 + 1e-9)))
    return Weights(scores, chance.lowest + failing, tail[failing:].copy())


def warn_of_weak(names: list[str]) -> None:
    if names:
        which = repr(names[0]) + (f" and {len(names) - 1:,} more" if names[1:] else "")
        log.warning("even a perfect site of %s is likelier than the cut-off; raise `pvalue`", which)


class _MatrixSearch(NamedTuple):
    text: Haystack
    scan: Callable[[Array, range], tuple[Array, Array]]
    scores: Array
    """The rows of every matrix on every strand, then a row of zeros."""
    starts: Array
    lengths: Array
    thresholds: Array
    patterns: Array
    reverse: Array


def _check(job: _MatrixSearch, span: range) -> HitColumns:
    which, starts = job.scan(job.text.codes, span)
    total, lengths, firsts = np.zeros(len(which), np.int64), job.lengths[which], job.starts[which]
    for step in range(lengths.max(initial=0)):
        rows = np.where(step < lengths, firsts + step, -1)
        total += job.scores[rows, job.text.codes.take(starts + step, mode="clip")]
    hits, own = job.text.placed(
        job.patterns[which], job.reverse[which], starts, starts + lengths, -total
    )
    return hits.take(own & (total >= job.thresholds[which]))


def with_weights(
    matrices: dict[int, Weights],
    sequences: SequenceSet,
    strands: Iterable[bool],
    threads: int | None,
) -> Iterator[HitColumns]:
    from seqpat.patterns._costs import LARGEST_BUDGET, scan, steps_of

    alphabet, rows = sequences.alphabet, []
    for pattern, (forward, threshold, _) in matrices.items():
        for reverse in strands:
            scores = np.full((len(forward), CLASSES), _NEVER)
            pairs = alphabet.complement_codes[: alphabet.definite]
            scores[:, : alphabet.definite] = forward[::-1, pairs] if reverse else forward
            # Deficits are rounded down to fit bytes, which can only let more through.
            deficits = scores.max(axis=1, keepdims=True) - scores
            spare = max(1, scores.max(axis=1).sum() - threshold)
            costs = np.minimum(deficits * LARGEST_BUDGET // spare, 255).astype(np.uint8)
            rows.append((scores, costs, len(scores), threshold, pattern, reverse))
    tables, all_costs, *rest = zip(*rows, strict=True)
    lengths, *columns = map(np.array, rest)
    costs, firsts = np.vstack(all_costs), np.cumsum(lengths) - lengths
    _, shifts = ragged_indices(lengths)
    steps = steps_of(costs, shifts, lengths, LARGEST_BUDGET, alphabet.definite)
    text, table = (
        Haystack.of(sequences, lengths.max()),
        np.vstack([*tables, np.zeros(CLASSES, int)]),
    )
    job = _MatrixSearch(text, partial(scan, steps), table, firsts, lengths, *columns)
    tasks = scan_spans(len(text.codes), len(rows))
    return run_tasks(_check, job, tasks, threads=threads, label="searching")
