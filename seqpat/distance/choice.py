"""From the user's inputs and options to a metric."""

import re
from dataclasses import replace
from inspect import signature
from typing import Any

import numpy as np

from seqpat.compute import log
from seqpat.core import (
    BITS,
    CHAIN4,
    CHAIN8,
    DNA,
    PROTEIN,
    Alphabet,
    Features,
    SequenceLike,
    SequenceSet,
)
from seqpat.distance.metrics import METRICS, EitherStrand
from seqpat.distance.rows import Euclidean
from seqpat.distance.tiles import Metric
from seqpat.errors import DataError, OptionError
from seqpat.io import as_sets

GENOME = 50_000
"""DNA longer than this is rarely collinear, and is compared by its words."""
_LONGEST_CIRCLE = 5000
_HEADER_OPTION = re.compile(r"(?<!\S)(shifts|shift_step|min_overlap)=([0-9]{1,9})(?!\S)")


def _options_of(name: str) -> set[str]:
    return set(signature(METRICS[name]).parameters) - {"a", "b"}


def _has_gaps(sequences: SequenceSet) -> bool:
    alphabet = sequences.alphabet
    return alphabet.gap is not None and bool(sequences.counts[alphabet.index[alphabet.gap]])


def default_metric(*sets: SequenceSet) -> str:
    """The metric that suits these sequences."""
    alphabet, lengths = sets[0].alphabet, np.concatenate([s.lengths for s in sets])
    circular = any(s.circular.any() for s in sets)
    if len(set(lengths.tolist())) == 1 and (alphabet == BITS or any(map(_has_gaps, sets))):
        return "hamming"
    if alphabet == DNA and lengths.max(initial=0) > (_LONGEST_CIRCLE if circular else GENOME):
        return "mash"
    if alphabet in (CHAIN4, CHAIN8):
        return "outline" if all(s.circular.all() for s in sets) else "cost"
    return "identity" if alphabet == PROTEIN or circular else "edit"


def _metric_name(metric: str | None, sets: list[SequenceSet], options: set[str]) -> str:
    """Without a stated metric, options that the default lacks choose the first that has them."""
    if metric not in (None, *METRICS):
        raise OptionError(f"`metric` is one of {', '.join(METRICS)}, not {metric!r}")
    usual = default_metric(*sets)
    others = ["cost"] * (usual == "outline") + ["edit", "hamming", "identity", "mash"]
    names = [metric] if metric else [usual, *others]
    for name in names:
        if options <= _options_of(name):
            return name
    stray = min(options - _options_of(names[0]))
    if not (takers := [name for name in METRICS if stray in _options_of(name)]):
        raise TypeError(f"no metric has the option {stray!r}")
    flag = f"`{stray}`"
    raise OptionError(f"{flag} goes with `metric` {' or '.join(takers)}, not {names[0]}")


def _header_options(sets: list[SequenceSet]) -> dict[str, int]:
    """How an encoder says that its codes are to be compared: iris codes turn with the head."""
    header = next((d for s in sets for d in s.descriptions if "encoder=" in d), "")
    return {key: int(value) for key, value in _HEADER_OPTION.findall(header)}


def _between_rows(a: object, b: object, options: dict[str, Any]) -> Metric:
    if not (isinstance(a, Features) and isinstance(b, Features)):
        raise DataError("one input is a table of features and the other is not; give two alike")
    if stray := [key for key, value in options.items() if value is not None and key != "weight"]:
        raise OptionError(f"`{stray[0]}` is for sequences, not for a table")
    return Euclidean(a, b, weight=options.get("weight"))


def choose_metric(
    a: SequenceLike | Features,
    b: SequenceLike | Features | None = None,
    *,
    metric: str | None = None,
    alphabet: Alphabet | str | None = None,
    circular: bool | None = None,
    strand: str | None = None,
    **options: Any,
) -> Metric:
    """A metric of `a` against `b`, or against itself. An option that is None is left out."""
    if isinstance(a, Features) or isinstance(b, Features):
        stated = {"metric": metric, "alphabet": alphabet, "circular": circular, "strand": strand}
        return _between_rows(a, a if b is None else b, stated | options)
    if options.get("weight"):
        raise OptionError("`weight` is for tables of features, not for sequences")
    sets = as_sets(*([a] if b is None else [a, b]), alphabet=alphabet, many=True)
    if circular is not None:
        sets = [replace(s, circular=np.full(len(s), circular)) for s in sets]
    options = {key: value for key, value in options.items() if value is not None}
    name = _metric_name(metric, sets, set(options))
    if strand not in (None, "forward", "both"):
        raise OptionError(f"`strand` is forward or both, not {strand!r}")
    if strand == "both" and not sets[0].alphabet.complement:
        raise OptionError(f"{sets[0].alphabet.name} has no reverse strand; leave out `strand`")
    if name == "hamming":
        options = _header_options(sets) | options
    else:
        sets = [sequences.without_gaps() for sequences in sets]
    if name == "edit" and any(s.circular.any() for s in sets):
        log.warning(
            "edit distance reads circles as written; `metric='identity'` or cost turns them"
        )
    if "strand" in _options_of(name):
        options["strand"] = strand
    elif strand == "both":
        return EitherStrand(METRICS[name], sets[0], sets[-1], **options)
    return METRICS[name](sets[0], sets[-1], **options)
