"""What lies along runs: their letters, and the score of each window."""

import numpy as np

from seqpat.compute import split_by_cost
from seqpat.core import Array, Matches
from seqpat.core.arrays import offsets_of, ragged_indices
from seqpat.core.intervals import in_buffer
from seqpat.core.translation import amino_acids
from seqpat.dotmatrix.cells import Cells
from seqpat.dotmatrix.filters import Filter

_BATCH = 1 << 17  # cells, whose indices stay in the cache


def goes_back(runs: Matches, side: int) -> Array:
    """Whether each run reads A, or B, down its other strand."""
    back = runs.get("a_frame", 1) < 0
    return np.asarray(back ^ (runs["strand"] == "-") if side else back)


def letters_at(cells: Cells, runs: Matches, side: int, rows: Array, depths: Array) -> Array:
    """Where in the buffer these runs are, so many letters along. They may go round a circle."""
    sequences, prefix = cells.sets[side], f"{'ab'[side]}_"
    (starts, ends), back = in_buffer(sequences, runs, prefix), goes_back(runs, side)
    places = np.where(back, ends - 1, starts)[rows] + (1 - 2 * back)[rows] * depths
    if not sequences.circular.any():
        return np.asarray(places)
    firsts, lengths = (
        of[runs[f"{prefix}record"]][rows] for of in (sequences.offsets, sequences.lengths)
    )
    return np.asarray(firsts + (places - firsts) % lengths)


def cell_codes(cells: Cells, side: int, places: list[Array], back: Array | bool) -> Array:
    """The symbols that are compared, from where their one or three letters lie in the buffer."""
    sequences = cells.sets[side]
    letters = [sequences.codes[each] for each in places]
    if np.any(back):
        letters = [np.where(back, sequences.alphabet.complement_codes[x], x) for x in letters]
    return amino_acids(cells.genetic_code)[tuple(letters)] if letters[1:] else letters[0]


def window_counts(cells: Cells, window: int, runs: Matches) -> Array:
    sizes = (runs["a_end"] - runs["a_start"]) // cells.steps[0]
    return np.asarray(sizes - (window - 1) * ~runs["closed"])


def window_scores(cells: Cells, rule: Filter, runs: Matches) -> Array:
    """Those of each run in turn, in the kernels' whole numbers."""
    counts, window = window_counts(cells, rule.window, runs), rule.window
    owners, pieces = ragged_indices(-(-counts // _BATCH))
    firsts = pieces * _BATCH - (runs["closed"] * ((window - 1) // 2))[owners]
    counts = np.minimum(counts[owners] - pieces * _BATCH, _BATCH)
    scores = [np.empty(0, np.int32)]
    for batch in split_by_cost(counts + window - 1, _BATCH):
        own, sizes = runs[owners[batch]], counts[batch] + window - 1
        rows, places = ragged_indices(sizes)
        along, symbols = places + firsts[batch][rows], []
        for side, step in enumerate(cells.steps):
            at = [letters_at(cells, own, side, rows, along * step + k) for k in range(step)]
            symbols.append(cell_codes(cells, side, at, goes_back(own, side)[rows]))
        sums = offsets_of(rule.scoring.pairs(*symbols))
        scores.append(
            (sums[window:] - sums[:-window])[places[window - 1 :] >= window - 1].astype(np.int32)
        )
    return np.concatenate(scores)
