"""The true period of an array whose units are only partly conserved, as in a CRISPR array.

Scores cannot tell it: a longer consensus has fewer voters, and so fits more of what varies. But
the words of the conserved part recur after one unit as often as after several.
"""

import math

import numpy as np

from seqpat.core import Array
from seqpat.core.arrays import offsets_of, ragged_indices
from seqpat.repeats.tandem.log_odds import LogOdds
from seqpat.repeats.tandem.workspace import MOST_PARTS, PERIOD_BITS, SIMPLE

_PARTLY = 0.93  # identity: even two copies of half-conserved units stay below it
_WORD_BITS = 16  # so that chance seldom repeats a word within a unit
_SAMPLE_UNITS, _SAMPLE = 3, 3000  # of an array, and symbols more: its cost does not grow
_JITTER = 10  # spacers vary by up to a tenth of the period
_AS_OFTEN, _FEWEST = 0.6, 12  # of the recurrences at the call's period, and in number
_LOOSE, _FOLDED, _SELDOM = 0.8, 0.75, 0.05
"""Below these identities a consensus may be off by a few symbols; or be only the conserved part,
if so small a share of the words that recur do so at its own period."""
_BEYOND = 2.6  # such periods, within which the true one lies: a spacer is not much longer
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def _recurrences(text: Array, calls: Array, lengths: Array, word: int) -> tuple[Array, ...]:
    """The row of the call, the position and the distance of each word that recurs in a sample."""
    rows, places = ragged_indices(lengths)
    positions = (calls["start"] + calls["end"] - word - lengths)[rows] // 2 + places
    keys = rows.astype(np.uint64)
    for k in range(word):
        keys = keys * _MIXER + text[positions + k]
    order = np.argsort(keys, kind="stable")
    keys, rows, positions = keys[order], rows[order], positions[order]
    firsts, found = np.arange(len(keys)), []
    for lag in range(1, MOST_PARTS + 1):
        firsts = firsts[firsts + lag < len(keys)]
        firsts = firsts[keys[firsts] == keys[firsts + lag]]
        distances = positions[firsts + lag] - positions[firsts]
        close = distances < 3 * calls["period"][rows[firsts]]
        found.append(np.stack([firsts := firsts[close], distances[close]]))
    firsts, distances = np.hstack(found)
    return rows[firsts], positions[firsts], distances


def _units(calls: Array, lengths: Array, rows: Array, distances: Array) -> Array:
    """About how long each call's true unit is."""
    periods = calls["period"]
    firsts = offsets_of(3 * periods)
    below = offsets_of(np.bincount(firsts[rows] + distances, minlength=firsts[-1]))

    def count(own: Array, distance: Array, unit: Array) -> Array:
        low, high = (np.rint(distance + side * unit / _JITTER).astype(int) for side in (-1, 1))
        return np.asarray(below[firsts[own] + high + 1] - below[firsts[own] + low])

    def rate(own: Array, distance: Array, unit: Array) -> Array:
        return np.asarray(count(own, distance, unit) / np.maximum(lengths[own] - distance, unit))

    every, units = np.arange(len(calls)), periods.astype(float)
    beyond = below[firsts[:-1] + (_BEYOND * periods).astype(int)] - below[firsts[:-1] + periods]
    folded = (count(every, units, units) < _SELDOM * beyond) & (beyond > _SELDOM * lengths)
    for row in np.flatnonzero(folded & (calls["identity"] < _FOLDED)):
        first = firsts[row] + periods[row]
        units[row] += np.diff(below[first : firsts[row] + int(_BEYOND * periods[row])]).argmax()
    for parts in range(2, MOST_PARTS + 1):
        own = every[count(every, periods / parts, periods / parts) >= _FEWEST]
        own = own[(periods[own] > parts * SIMPLE) & ~folded[own]]
        if len(own):
            unit = periods[own] / parts
            least = np.min([rate(own, k * unit, unit) for k in range(1, parts)], axis=0)
            holds = least >= _AS_OFTEN * rate(own, periods[own], unit)
            units[own[holds]] = unit[holds]
    return units


def _parted(calls: Array, records: Array) -> Array:
    """Whether a call and its neighbour look like one array that was lost at a varying part."""
    before, after = calls[:-1], calls[1:]
    parted = (after["start"] - before["end"] < after["period"]) & (np.diff(records) == 0)
    parted &= abs(after["period"] - before["period"]) <= after["period"] / _JITTER
    parted &= np.minimum(before["identity"], after["identity"]) < _LOOSE
    return np.asarray(np.append(parted, False) | np.append(False, parted))


def fundamental_proposals(
    text: Array, calls: Array, records: Array, model: LogOdds, longest: int
) -> tuple[Array, Array]:
    """The rows of the calls to fit again, and proposals of their true periods within them."""
    word = math.ceil(_WORD_BITS / model.entropy)
    spans = calls["end"] - calls["start"] - word
    doubted = np.flatnonzero(
        (calls["period"] > 2 * SIMPLE) & (calls["identity"] < _PARTLY) & (spans > 0)
    )
    if not len(doubted):
        return doubted, doubted
    calls, parted = calls[doubted], _parted(calls, records)[doubted]
    lengths = np.minimum(spans[doubted], _SAMPLE_UNITS * calls["period"] + _SAMPLE)
    rows, positions, distances = _recurrences(text, calls, lengths, word)
    units = _units(calls, lengths, rows, distances)[rows]

    near = np.flatnonzero(abs(distances - units) <= 2 * units / _JITTER)
    near = near[np.lexsort((distances[near], rows[near]))]
    rows, positions, distances = rows[near], positions[near], distances[near]
    counts = np.bincount(rows, minlength=len(calls))
    medians, periods = distances[(offsets_of(counts)[:-1] + counts // 2)[rows]], calls["period"]
    off = abs(medians - periods[rows])
    loose = (calls["identity"][rows] < _LOOSE) & (off > periods[rows] / 50) | parted[rows]
    wrong = (counts[rows] >= _FEWEST) & (loose | (off > periods[rows] / 4))
    chosen = wrong & (distances == medians) & (distances <= longest)
    return doubted[rows[chosen]], positions[chosen] << PERIOD_BITS | distances[chosen]
