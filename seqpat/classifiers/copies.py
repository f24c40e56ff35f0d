"""Records that are copies of one another, and so must be held out together."""

import numpy as np

from seqpat.core import Array, Features
from seqpat.distance import Euclidean, Metric, MetricOptions, choose_metric, column_scales, top_k
from seqpat.io import Records
from seqpat.kmers import distinctive_length
from seqpat.kmers.circles import seamless

_MOST_COPIES = 32  # near ones of a record, all of which must be listed to see the gap past them
_GAP = 5  # times as far as a record's near copies is the rest of its class
_FARTHEST = 0.05  # in changes a symbol; sequences that differ more are relatives, not copies
_CHANCE = 1 / 200  # that a row of a table has such a gap, which is ever likelier in fewer columns
_TRIED = 1000  # records of a class; if they have no near copies, too few have any to matter
_FEWEST_FAMILIES = 5  # in a class; fewer tight ones are its shape, which is there to be learned


def duplicates(records: Records) -> Array:
    """A number for each record, shared by those that are the same on either strand or turned."""
    if isinstance(records, Features):
        rows = np.ascontiguousarray(records.values + 0.0)
        keys = rows.view(f"V{rows[0].nbytes}").ravel().tolist()
    elif (both := records.alphabet.uses_both_strands("both")) and records.circular.any():
        strands = records, records.reverse_complement()
        keys = list(map(min, *(seamless(strand).content_keys() for strand in strands)))
    else:
        keys = seamless(records).content_keys(both_strands=both)
    numbers: dict[bytes, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.intp)


def _near_pairs(records: Records, rows: Array, scales: Array | float, threads: int | None) -> Array:
    """These rows, over the records that a wide gap parts from the rest of their class."""
    metric: Metric
    if isinstance(records, Features):
        metric, farthest = Euclidean(records.select(rows), records, scales), np.inf
        gap, by_chance = (
            max(_GAP, _CHANCE ** (-1 / len(records.columns))),
            2 + 4 * _CHANCE * len(rows),
        )
    else:
        word = distinctive_length(records.alphabet, records.lengths.mean())
        metric = choose_metric(
            records.select(rows), records, MetricOptions(metric="mash", word=word)
        )
        gap, by_chance, farthest = _GAP, 0, _FARTHEST
    # Each finds itself first.
    distances, others = (
        part[:, 1:] for part in top_k(metric, False, _MOST_COPIES + 2, None, threads)
    )
    near, beyond = distances[:, :-1], distances[:, 1:]
    at_gap = (beyond / gap > near) & (near <= farthest)
    at_gap &= at_gap.any(axis=1).sum() > by_chance
    found, ranks = np.nonzero(np.logical_or.accumulate(at_gap[:, ::-1], axis=1)[:, ::-1])
    return np.array([rows[found], others[found, ranks]])


def _components(pairs: Array, count: int) -> Array:
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    graph = coo_array((np.ones(pairs.shape[1]), tuple(pairs)), (count, count))
    return np.asarray(connected_components(graph, directed=False)[1], np.intp)


def near_duplicates(records: Records, classes: Array, threads: int | None) -> Array:
    """As `duplicates`, but also shared by records far more alike than the rest of their class."""
    groups, links = duplicates(records), []
    scales = column_scales(records) if isinstance(records, Features) else 1.0
    firsts = np.unique(classes * len(groups) + groups, return_index=True)[1]
    for rows in np.split(firsts, np.flatnonzero(np.diff(classes[firsts])) + 1):
        if len(rows) > _FEWEST_FAMILIES:
            own, every = records.select(rows.tolist()), np.arange(len(rows))
            pairs = _near_pairs(own, tried := every[:: 1 + len(rows) // _TRIED], scales, threads)
            if pairs.size and len(tried) < len(rows):
                pairs = _near_pairs(own, every, scales, threads)
            if pairs.size and _components(pairs, len(rows)).max() + 1 >= _FEWEST_FAMILIES:
                links.append(groups[rows[pairs]])
    return _components(np.hstack(links), groups.max() + 1)[groups] if links else groups
