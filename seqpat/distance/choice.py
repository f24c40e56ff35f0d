"""From the user's inputs and options to a metric."""

import os
from dataclasses import replace
from typing import Any

import numpy as np

from seqpat.alignment.circles import require_rotations
from seqpat.core import BITS, CHAIN4, CHAIN8, DNA, PROTEIN, Alphabet, Features, SequenceSet
from seqpat.core.options import one_of
from seqpat.core.sets import tags_of
from seqpat.distance.base import DEFAULTS, Metric, MetricOptions
from seqpat.distance.euclidean import Euclidean
from seqpat.distance.metrics import METRICS, EitherStrand
from seqpat.errors import DataError, OptionError
from seqpat.io import as_records, as_sets
from seqpat.io.inputs import RecordsLike

_OF_EVERY_METRIC = {"metric", "circular", "strand"}
_ROTATING = "edit", "hamming", "identity", "cost"
_HEADER_OPTIONS = "shifts", "shift_step", "min_overlap"


def _has_gaps(sequences: SequenceSet) -> bool:
    alphabet = sequences.alphabet
    return alphabet.gap is not None and bool(sequences.counts[alphabet.index[alphabet.gap]])


def default_metric(*sets: SequenceSet) -> str:
    """The metric that suits these sequences."""
    alphabet, lengths = sets[0].alphabet, np.concatenate([s.lengths for s in sets])
    if len(set(lengths.tolist())) == 1 and (alphabet == BITS or any(map(_has_gaps, sets))):
        return "hamming"
    if alphabet in (CHAIN4, CHAIN8):
        return "outline" if all(s.circular.all() for s in sets) else "cost"
    return {DNA: "divergence", PROTEIN: "identity"}.get(alphabet, "edit")


def _metric_name(sets: list[SequenceSet], options: MetricOptions) -> str:
    """Without a stated metric, options that the default lacks choose the first that has them."""
    one_of(METRICS, metric=options.metric)
    if options.weight:
        raise OptionError("`weight` is for tables of features, not for sequences")
    usual, given = default_metric(*sets), set(options.given) - _OF_EVERY_METRIC - {"weight"}
    others = ["cost"] * (usual == "outline") + ["edit", "hamming", "identity", "mash"]
    names = [options.metric] if options.metric else [usual, *others]
    for name in names:
        if given.issubset(METRICS[name].takes):
            return name
    stray = min(given.difference(METRICS[names[0]].takes))
    takers = " or ".join(name for name, kind in METRICS.items() if stray in kind.takes)
    raise OptionError(f"`{stray}` goes with `metric` {takers}, not {names[0]}")


def _with_header(sets: list[SequenceSet], options: MetricOptions) -> MetricOptions:
    """How an encoder says that its codes are to be compared: iris codes turn with the head."""
    header = next((d for s in sets for d in s.descriptions if "encoder=" in d), "")
    tags = tags_of(header)
    stated: dict[str, Any] = {
        k: int(tags[k]) for k in _HEADER_OPTIONS if tags.get(k, "").isdecimal()
    }
    return MetricOptions(**stated | options.given)


def _between_rows(a: object, b: object, options: MetricOptions, alphabet: object) -> Metric:
    if not (isinstance(a, Features) and isinstance(b, Features)):
        raise DataError("one input is a table of features and the other is not", "give two alike")
    given = [*options.given, *["alphabet"] * (alphabet is not None)]
    if stray := [key for key in given if key not in Euclidean.takes]:
        raise OptionError(f"`{stray[0]}` is for sequences, not for a table")
    return Euclidean.standardised(a, b, options.weight)


def _refuse_large_circles(a: SequenceSet, b: SequenceSet) -> None:
    """Now, and not after all the shorter pairs."""
    for ours, theirs in ((a, b), (b, a)):
        if ours.circular.any():
            k = (ours.lengths * ours.circular).argmax()
            others = np.delete(theirs.lengths, k) if a is b else theirs.lengths
            require_rotations(ours.lengths[k], others)


def _between_sequences(sets: list[SequenceSet], options: MetricOptions) -> Metric:
    if options.circular is not None:
        sets = [replace(s, circular=np.full(len(s), options.circular)) for s in sets]
    name = _metric_name(sets, options)
    if name == "hamming":
        options = _with_header(sets, options)
    else:
        sets = [sequences.without_gaps() for sequences in sets]
    kind, a, b = METRICS[name], sets[0], sets[-1]
    if name in _ROTATING and options.chosen_mode == "global" and options.shifts is None:
        _refuse_large_circles(a, b)
    strand = options.strand or ("forward" if options.metric or options.preset else "both")
    if "strand" not in kind.takes and a.alphabet.uses_both_strands(strand):
        return EitherStrand(kind, a, b, options)
    return kind(a, b, options)


def _may_be_table(value: object) -> bool:
    """A file or a DataFrame may hold either kind of record. Bare rows of numbers are streams."""
    return isinstance(value, os.PathLike) or hasattr(value, "iloc")


def choose_metric(
    a: RecordsLike,
    b: RecordsLike | None = None,
    options: MetricOptions = DEFAULTS,
    alphabet: Alphabet | str | None = None,
) -> Metric:
    """A metric of `a` against `b`, or against itself."""
    given = [a] if b is None else [a, b]
    inputs = [as_records(value, alphabet) if _may_be_table(value) else value for value in given]
    if any(isinstance(value, Features) for value in inputs):
        return _between_rows(inputs[0], inputs[-1], options, alphabet)
    return _between_sequences(as_sets(*inputs, alphabet=alphabet, many=True), options)
