"""Learn a model: from random starts, or by counting along states that are known."""

import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from seqpat.compute import Client, log, public_call
from seqpat.core import Alphabet, Array, Regions, SequenceLike, SequenceSet, Table
from seqpat.core.encoding import TEXT
from seqpat.core.options import at_least, one_of
from seqpat.errors import DataError
from seqpat.hmm.baum_welch import ITERATIONS, PSEUDOCOUNT, Schedule, optimize, require_learnable
from seqpat.hmm.contexts import Contexts, require_table
from seqpat.hmm.definition import Definition, Reading, check_state_count
from seqpat.hmm.inputs import stated, training_set
from seqpat.hmm.model import HMM, Fit, StatePath
from seqpat.hmm.observations import Observations
from seqpat.hmm.parameters import (
    Parameters,
    check_pseudocount,
    estimate,
    free_parameters,
    occupancy,
    uniform,
)
from seqpat.io import as_sets, read
from seqpat.io.regions import read_regions

TOPOLOGIES = ("full", "left-to-right", "cycle")
RESTARTS = 10  # enough for starts of both kinds, and to see whether the best is found twice
_REGION_FILES = {"bed", "gff", "gff3", "gtf", "tsv", "xlsx", "embl", "gb", "gbk"}
_UNSET = np.iinfo(np.uint16).max


def _template(states: int, topology: str, contexts: Contexts) -> Parameters:
    """Even probabilities wherever the topology allows any."""
    start, transitions, emissions = uniform(states, contexts)
    if topology != "full":
        allowed = np.eye(states) + np.roll(np.eye(states), 1, axis=1)
        if topology == "left-to-right":
            start, allowed = np.eye(states)[0], np.triu(allowed)
        transitions = allowed / allowed.sum(axis=1, keepdims=True)
    return Parameters(start, transitions, emissions)


def _commonest_first(parameters: Parameters) -> Parameters:
    order = np.argsort(-occupancy(parameters), kind="stable")
    start, transitions, emissions = parameters
    return Parameters(start[order], transitions[np.ix_(order, order)], emissions[order])


@public_call
def train(
    sequences: SequenceLike,
    *,
    states: int | Iterable[int] = 2,
    order: int = 0,
    topology: str = "full",
    alphabet: Alphabet | str | None = None,
    reading: Reading | None = None,
    method: str = "baum-welch",
    restarts: int = RESTARTS,
    iterations: int = ITERATIONS,
    tolerance: float | None = None,
    pseudocount: float = PSEUDOCOUNT,
    seed: int = 0,
    threads: int | None = None,
    client: Client | None = None,
) -> Fit:
    """Learn a model from seeded random starts. Of several numbers of states, BIC chooses.

    A restart ends after `iterations`, or when its last gain in log-likelihood and the gain still
    to come are both under `tolerance` (0.01, or 1e-7 a symbol if that is more). `pseudocount` is
    added to every count that the topology allows. `reading` holds the options of `seqpat.read`
    that cut the data into symbols: a `Path` is read with them, and the model remembers them.
    """
    schedule = Schedule(method, restarts, iterations, tolerance, pseudocount, seed, threads)
    counts = list(states) if isinstance(states, Iterable) else [states]
    at_least(1, states=min(counts, default=0))
    check_state_count(max(counts))
    one_of(TOPOLOGIES, topology=topology)
    given, reading = reading, stated(reading)
    found = training_set(sequences, alphabet, given)
    observed = Observations.to_learn_from(found, order)
    contexts, fits = observed.contexts, []
    require_learnable(_template(max(counts), topology, contexts), observed, schedule)
    for count in counts:
        template = _template(count, topology, contexts)
        observed = Observations.of(found, contexts, template)
        outcome = optimize(template, observed, schedule)
        best = outcome.best.parameters
        best = _commonest_first(best) if topology == "full" else best
        trained = Definition.learned(best, contexts, found, None, reading)
        fits.append(Fit.of(trained, outcome, free_parameters(template, contexts), observed.present))
    return replace(
        min(fits, key=lambda fit: fit.bic),
        restarts=Table.concatenate(fit.restarts for fit in fits),
        candidates=Table.concatenate(fit.candidates for fit in fits),
    )


def _region_labels(regions: Regions) -> list[str]:
    """A column that names states comes first. A GFF feature's type is a class; its name is not."""
    labels = regions.get("state", "").astype(object)
    types = regions.get("type", "").astype(object)
    for other in (np.where(types == "region", "", types), regions.get("label", ""), "region"):
        labels = np.where(labels == "", other, labels)
    return list(map(str, labels))


def _path_of_regions(
    sequences: SequenceSet, regions: Regions, background: str
) -> tuple[Array, list[str]]:
    """The state of each position, and the states' names."""
    labels, uses = _region_labels(regions), Counter(sequences.names)
    records = {name: k for k, name in enumerate(sequences.names)}
    rows = [k for k, name in enumerate(regions["name"]) if name in records]
    if not rows:
        named = f"they name {regions['name'][0]!r}" if len(regions) else "there are none"
        raise DataError(f"no label lies on a record such as {sequences.names[0]!r}; {named}")
    if len(rows) < len(regions):
        log.info(f"{len(regions) - len(rows):,} labels are on other records, and are left out")
    states = {label: k for k, label in enumerate(dict.fromkeys(labels[k] for k in rows))}
    check_state_count(len(states))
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


def _path_of_labels(sequences: SequenceSet, labels: SequenceLike) -> tuple[Array, list[str]]:
    """Labels are matched to records by name if they have the same names, or else in order."""
    count = len(labels) if isinstance(labels, list | tuple) else None
    one_a_record = count == len(sequences) != len(sequences.codes)
    (found,) = as_sets(labels, alphabet=TEXT, many=one_a_record)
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
    check_state_count(len(used))
    numbers = (np.cumsum(found.counts > 0) - 1).astype(np.uint16)
    return numbers[found.codes], found.alphabet.tokens(used)


def _read_labels(path: os.PathLike[str], reading: Reading) -> Regions | SequenceSet:
    if _REGION_FILES.intersection(os.fspath(path).lower().replace(":", ".").split(".")[1:]):
        return read_regions(path)
    return read(path, alphabet=TEXT, **reading)


@public_call
def from_labels(
    sequences: SequenceLike,
    labels: Regions | StatePath | SequenceLike,
    *,
    order: int = 0,
    pseudocount: float = 1.0,
    background: str = "background",
    alphabet: Alphabet | str | None = None,
    reading: Reading | None = None,
    threads: int | None = None,
) -> HMM:
    """The model whose states are the labels: regions, or a sequence with one for each symbol.

    Positions outside every region are in the `background` state. A `Path` of labels holds regions
    if its extension says so, and is otherwise read as the data is. `reading` is as in `train`.
    Counting is one pass, on one thread.

    >>> from_labels("HHTHTTTT", "FFFFLLLL", pseudocount=0).emissions.tolist()
    [[0.75, 0.25], [0.0, 1.0]]
    """
    from seqpat.hmm._passes import count_labels

    check_pseudocount(pseudocount)
    given, reading = reading, stated(reading)
    found = training_set(sequences, alphabet, given)
    observed = Observations.to_learn_from(found, order)
    if isinstance(labels, os.PathLike):
        labels = _read_labels(labels, reading)
    elif isinstance(labels, StatePath):
        labels = labels.segments
    if isinstance(labels, Regions):
        path, states = _path_of_regions(found, labels, background)
    else:
        path, states = _path_of_labels(found, labels)
    contexts = observed.contexts
    require_table(len(contexts), contexts.symbols, len(states))
    counts = count_labels(observed, path, len(states))
    parameters = estimate(counts, uniform(len(states), contexts), contexts, pseudocount)
    return HMM.of(Definition.learned(parameters, contexts, found, states, reading))
