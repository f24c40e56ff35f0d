"""Build a model by counting along states that are known."""

from collections import Counter

import numpy as np

from seqpat.compute import log
from seqpat.core import Alphabet, Array, Regions, SequenceLike, SequenceSet
from seqpat.core.encoding import TEXT
from seqpat.errors import DataError
from seqpat.hmm import checks
from seqpat.hmm.contexts import require_table
from seqpat.hmm.counting import counted_stream
from seqpat.hmm.inputs import training_set
from seqpat.hmm.model import HMM
from seqpat.hmm.parameters import check_pseudocount, estimate, uniform
from seqpat.hmm.results import StatePath
from seqpat.io import as_sets

_UNSET = np.iinfo(np.uint16).max


def _region_labels(regions: Regions) -> list[str]:
    """A column that names states comes first. A GFF feature's type is a class; its name is not."""
    labels = regions.get("state", "").astype(object)
    types = regions.get("type", "").astype(object)
    for other in (np.where(types == "region", "", types), regions.get("label", ""), "region"):
        labels = np.where(labels == "", other, labels)
    return list(map(str, labels))


def _paint(sequences: SequenceSet, regions: Regions, background: str) -> tuple[Array, list[str]]:
    labels, uses = _region_labels(regions), Counter(sequences.names)
    records = {name: k for k, name in enumerate(sequences.names)}
    rows = [k for k, name in enumerate(regions["name"]) if name in records]
    if not rows:
        named = f"they name {regions['name'][0]!r}" if len(regions) else "there are none"
        raise DataError(f"no label lies on a record such as {sequences.names[0]!r}; {named}")
    if len(rows) < len(regions):
        log.info(f"{len(regions) - len(rows):,} labels are on other records, and are left out")
    states = {label: k for k, label in enumerate(dict.fromkeys(labels[k] for k in rows))}
    checks.state_names(None, len(states))
    path = np.full(len(sequences.codes), _UNSET, np.uint16)
    for k in rows:
        name, start, end = (regions[key][k] for key in Regions.leading)
        record = records[name] if uses[name] == 1 else sequences.index(name)
        place = f"the label {labels[k]!r} at {name}:{start + 1}-{end}"
        if end > (length := sequences.parent_lengths[record]) and not sequences.circular[record]:
            raise DataError(f"{place} ends past the record's {length:,} symbols")
        own, origin = path[slice(*sequences.offsets[record : record + 2])], sequences.starts[record]
        for shift in (origin, origin + length):
            part = own[max(start - shift, 0) : max(end - shift, 0)]
            for other in part[(part != _UNSET) & (part != states[labels[k]])][:1]:
                raise DataError(
                    f"{place} overlaps {list(states)[other]!r}; a position has one state"
                )
            part[:] = states[labels[k]]
    if (rest := path == _UNSET).any():
        if background not in states:  # first, so that the last state is one that was labelled
            path += ~rest
            states = {background: 0} | states
        path[rest] = states[background]
    return path, list(states)


def _spell(sequences: SequenceSet, labels: SequenceLike) -> tuple[Array, list[str]]:
    """Labels are matched to records by name if they have the same names, or else in order."""
    listed = isinstance(labels, list | tuple) and len(labels) == len(sequences) != len(
        sequences.codes
    )
    (found,) = as_sets(labels, alphabet=TEXT, many=listed)
    if len(found) != len(sequences):
        raise DataError(f"there are {len(sequences):,} records and {len(found):,} rows of labels")
    records = {name: k for k, name in enumerate(found.names)}
    if found.names != sequences.names and set(sequences.names) == set(records):
        if len(records) < len(found):
            raise DataError("names are repeated; put the labels in the order of the records")
        found = found.select(records[name] for name in sequences.names)
    for k in np.flatnonzero(found.lengths != sequences.lengths)[:1]:
        sizes = f"{sequences.lengths[k]:,} symbols and {found.lengths[k]:,} labels"
        raise DataError(f"record {sequences.names[k]!r} has {sizes}")
    if found.counts[found.alphabet.definite :].any():
        raise DataError("a label is empty; give every position a state")
    used = np.flatnonzero(found.counts)
    checks.state_names(None, len(used))
    numbers = (np.cumsum(found.counts > 0) - 1).astype(np.uint16)
    return numbers[found.codes], found.alphabet.tokens(used)


def from_labels(
    sequences: SequenceLike,
    labels: Regions | StatePath | SequenceLike,
    *,
    order: int = 0,
    pseudocount: float = 1.0,
    background: str = "background",
    alphabet: Alphabet | str | None = None,
) -> HMM:
    """The model whose states are the labels: regions, or a sequence with one for each symbol.

    Positions outside every region are in the `background` state.

    >>> from_labels("HHTHTTTT", "FFFFLLLL", pseudocount=0).emissions.tolist()
    [[0.75, 0.25], [0.0, 1.0]]
    """
    from seqpat.hmm._passes import count_path

    check_pseudocount(pseudocount)
    found = training_set(sequences, alphabet)
    stream = counted_stream(found, order)
    labels = labels.segments if isinstance(labels, StatePath) else labels
    if isinstance(labels, Regions):
        path, states = _paint(found, labels, background)
    else:
        path, states = _spell(found, labels)
    require_table(len(stream.contexts), stream.contexts.symbols, len(states))
    counts = count_path(stream, slice(0, len(path)), path, len(states))
    parameters = estimate(
        counts, uniform(len(states), stream.contexts), stream.contexts, pseudocount
    )
    return HMM.of(parameters, stream.contexts, found.alphabet, states)
