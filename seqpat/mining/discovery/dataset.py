"""Sequences laid out for the motif search, with what each symbol costs under the background."""

import math
from typing import NamedTuple

import numpy as np

from seqpat.core import Array, SequenceSet
from seqpat.core.arrays import ragged_indices
from seqpat.core.circles import unrolled
from seqpat.hmm import markov_chain, surprises
from seqpat.mining.vocabulary import linked_first, neighbour_table

SCALE = 32
"""Steps of a score to a nat: fine enough for EM, while a site's sum fits 16 bits."""
SMALL_TABLE = 32
"""A row of up to so many weights is looked up in registers."""
WIDEST = 40
LONGEST_PIECE = 1000
"""A longer record is cut, so that it may hold several sites."""
MARGIN = 128
"""Blanks at both ends: room for a register's overhang, and for sites that a mutation has moved."""
_MOST_SYMBOLS = 255  # with the blank, they fit a byte
_SHORT_RECORD = 150  # below this, a motif is so much of a record that order 2 would learn it
_SYMBOLS_A_PARAMETER = 20  # a chain with less to learn from is not tried


class Dataset(NamedTuple):
    """The records as the search takes them, in one buffer."""

    codes: Array
    """They number the symbols that are kept, and `len(shares)` is a blank."""
    costs: Array
    """The running sum of scaled surprises. It wraps, which differences over a site do not see."""
    pieces: Array
    """Rows of (start, end): each record, or equal parts of a long one."""
    starts: Array
    """Where each record starts. A circle goes on into its beginning, and a blank follows each."""
    symbols: Array
    """The alphabet's code for each of the codes."""
    shares: Array
    complement: Array
    stride: int
    """Of a row of counts or weights."""
    strands: int


def _background(records: SequenceSet, scored: SequenceSet) -> Array:
    """Surprises of `scored`, under the records' chain of the order from 0 to 2 that BIC picks."""
    size, kinds = max(len(records.codes), 2), np.count_nonzero(records.counts)
    fits = []
    for order in range(3 if size >= _SHORT_RECORD * len(records) else 2):
        parameters = kinds**order * (kinds - 1)
        if not order or _SYMBOLS_A_PARAMETER * parameters < size:
            values = surprises(markov_chain(records, order=order), scored)
            cost = values[: scored.offsets[len(records)]].sum()
            fits.append((cost + parameters * math.log(size) / 2, order, values))
    return min(fits)[2]


def _local_bias(codes: Array, pieces: Array, shares: Array) -> Array:
    """How much commoner, as a log, each position's symbol is in its own piece.

    A piece's composition is shrunk towards the whole by as much as the pieces' agreement allows.
    Without this, a set whose records differ in composition would seem to hold motifs.
    """
    kinds = len(shares)
    owners = (pieces[:, 0].searchsorted(np.arange(len(codes)), "right") - 1).clip(0)
    cells = owners * (kinds + 1) + codes
    counts = np.bincount(cells, minlength=len(pieces) * (kinds + 1)).reshape(-1, kinds + 1)[:, :-1]
    sizes = counts.sum(axis=1, keepdims=True)
    expected = sizes.clip(1) * shares
    excess = ((counts - sizes * shares) ** 2 / expected).sum() / max(kinds - 1, 1) - len(pieces)
    prior = max((sizes - 1).clip(0).sum() / max(excess, 1e-9) - 1, 1)
    own = np.log((counts + prior * shares) / (sizes + prior) / shares)
    return np.asarray(np.pad(own, ((0, 0), (0, 1))).ravel()[cells])


def lay_out(given: SequenceSet, both_strands: bool, counted: int | None = None) -> Dataset:
    """The background is that of the first `counted` records."""
    records, evidence = unrolled(given, WIDEST - 1), given if counted is None else given[:counted]
    alphabet, counts = records.alphabet, evidence.counts[: records.alphabet.definite]
    symbols = np.argsort(-counts, kind="stable")
    if np.count_nonzero(counts) > _MOST_SYMBOLS:
        symbols = linked_first(neighbour_table(evidence.codes, len(counts), range(1, 2)), counts)
    symbols = np.sort(symbols[:_MOST_SYMBOLS])
    shares = (counts[symbols] + 0.5) / (counts[symbols] + 0.5).sum()
    table = np.full(len(alphabet), len(symbols), np.uint8)
    table[symbols] = np.arange(len(symbols))
    starts = records.offsets + np.arange(len(records) + 1) + MARGIN
    places = np.arange(len(records.codes)) + (starts - records.offsets)[:-1].repeat(records.lengths)
    codes = np.full(starts[-1] + MARGIN, len(symbols), np.uint8)
    costs = np.zeros(len(codes))
    codes[places], costs[places] = table[records.codes], _background(evidence, records)
    parts = -(-given.lengths // LONGEST_PIECE) * (given.definite_lengths > 0)
    owners, numbers = ragged_indices(parts)
    pieces = (numbers[:, None] + [0, 1]) * given.lengths[owners, None] // parts[owners, None]
    pieces += starts[owners, None]
    costs -= _local_bias(codes, pieces, shares)
    sums = np.rint(np.append(0, costs.cumsum()) * SCALE).astype(np.int64).astype(np.int16)
    complement = table[np.append(alphabet.complement_codes[symbols], 0)].astype(np.int64)
    complement[-1] = len(symbols)
    stride = max(SMALL_TABLE, len(symbols) + 1)
    return Dataset(
        codes, sums, pieces, starts, symbols, shares, complement, stride, 1 + both_strands
    )


def mask(data: Dataset, records: SequenceSet, places: Array) -> None:
    """Blank these places, in both copies of a circle's beginning."""
    data.codes[places] = len(data.symbols)
    for k in np.flatnonzero(records.circular).tolist():
        codes, length = data.codes[data.starts[k] : data.starts[k + 1] - 1], records.lengths[k]
        head, again = codes[: len(codes) - length], codes[length:]
        head[:] = again[:] = np.maximum(head, again)
