"""Markov chains, and a chain or an HMM for each class of a labelled set."""

from collections.abc import Hashable, Iterable
from typing import Any, TypeVar

import numpy as np

from seqpat.core import Alphabet, Array, SequenceLike, SequenceSet
from seqpat.core.arrays import frozen
from seqpat.errors import DataError
from seqpat.hmm.counting import count_symbols, counted_stream
from seqpat.hmm.inputs import as_set, stream_of, training_set
from seqpat.hmm.model import HMM
from seqpat.hmm.parameters import check_pseudocount, estimate, uniform
from seqpat.hmm.stream import ROW, cut
from seqpat.hmm.training import train

Label = TypeVar("Label", bound=Hashable)


def markov_chain(
    sequences: SequenceLike,
    *,
    order: int = 1,
    pseudocount: float = 1.0,
    alphabet: Alphabet | str | None = None,
) -> HMM:
    """A model of one state, by counting. Rare contexts lean on shorter ones.

    Every symbol of the alphabet gets some probability, so encode the training data and what is
    to be scored together: a symbol that only the latter holds is then a surprise, not a blank.

    >>> markov_chain("ACACACAC", pseudocount=0).score("ACAC")  # doctest: +ELLIPSIS
    -0.693...
    """
    check_pseudocount(pseudocount)
    found = training_set(sequences, alphabet)
    stream = counted_stream(found, order)
    even = uniform(1, stream.contexts)
    counts = even._replace(emissions=count_symbols(stream)[None])
    parameters = estimate(counts, even, stream.contexts, pseudocount)
    return HMM.of(parameters, stream.contexts, found.alphabet, ["chain"])


def surprises(chain: HMM, sequences: SequenceLike) -> Array:
    """-ln P(symbol | those before it) at each position, with the records end to end.

    It is 0 for a missing symbol, and a record's sum is minus its score.
    """
    if len(chain.states) > 1:
        raise DataError("surprises need a Markov chain, which is a model of one state")
    stream = stream_of(as_set(sequences, chain.alphabet), chain.context_table)
    with np.errstate(divide="ignore"):
        table = np.pad(-np.log(chain.parameters.emissions[0]), ((0, 0), (0, 1))).ravel()
    values = np.empty(len(stream.codes))
    for span in cut(slice(0, len(values)), 1 << 18):
        values[span] = table[stream.rows(span) & ROW]
    return values


def _records(sequences: SequenceSet, chosen: list[int]) -> SequenceSet:
    spans = (sequences.codes[sequences.offsets[k] : sequences.offsets[k + 1]] for k in chosen)
    offsets = np.append(0, sequences.lengths[chosen].cumsum())
    names = tuple(sequences.name_array[chosen])
    return SequenceSet(frozen(np.concatenate(list(spans))), offsets, sequences.alphabet, names)


def class_models(
    sequences: SequenceLike,
    labels: Iterable[Label],
    *,
    states: int | Iterable[int] = 1,
    order: int = 0,
    **options: Any,
) -> dict[Label, HMM]:
    """A model for each label, in order of first use, all over the one alphabet of the set.

    The options are those of `markov_chain` for one state, and of `train` for more.
    """
    found = training_set(sequences, options.get("alphabet"))
    options["alphabet"], members = found.alphabet, dict[Label, list[int]]()
    for k, label in enumerate(labels):
        members.setdefault(label, []).append(k)
    if (count := sum(map(len, members.values()))) != len(found):
        raise DataError(f"there are {len(found):,} records and {count:,} labels")

    def model(part: SequenceSet) -> HMM:
        if states == 1:
            return markov_chain(part, order=order, **options)
        return train(part, states=states, order=order, **options).model

    return {label: model(_records(found, chosen)) for label, chosen in members.items()}


def class_scores(
    models: Iterable[HMM], sequences: SequenceLike, *, threads: int | None = None
) -> Array:
    """Log-likelihoods by record and model, for models over one alphabet."""
    models = list(models)
    found = as_set(sequences, models[0].alphabet)
    return np.column_stack([model.scores(found, threads=threads) for model in models])
