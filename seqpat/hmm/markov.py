"""Markov chains, a model for each class of a labelled set, and scores that compare models."""

from collections.abc import Iterable
from typing import Any, Literal

import numpy as np

from seqpat.compute import Client, log, public_call
from seqpat.core import Alphabet, Array, SequenceLike, SequenceSet, Table
from seqpat.core.encoding import same_encoder
from seqpat.core.options import one_of
from seqpat.errors import DataError
from seqpat.hmm.baum_welch import ITERATIONS, PSEUDOCOUNT
from seqpat.hmm.contexts import ROW
from seqpat.hmm.definition import Definition, Reading
from seqpat.hmm.inputs import stated, training_set
from seqpat.hmm.model import HMM
from seqpat.hmm.observations import Observations, spans
from seqpat.hmm.parameters import check_pseudocount, estimate_chain
from seqpat.hmm.training import RESTARTS, train
from seqpat.io.inputs import LabelsLike, as_labels, has_label


def markov_chain(
    sequences: SequenceLike,
    *,
    order: int = 1,
    pseudocount: float = 1.0,
    alphabet: Alphabet | str | None = None,
    reading: Reading | None = None,
) -> HMM:
    """A model of one state, by counting. Rare contexts lean on shorter ones.

    Every symbol of the alphabet gets some probability, so encode the training data and what is
    to be scored together: a symbol that only the latter holds is then a surprise, not a blank.

    >>> markov_chain("ACACACAC", pseudocount=0).score("ACAC")  # doctest: +ELLIPSIS
    -0.693...
    """
    check_pseudocount(pseudocount)
    reading = stated(reading)
    found = training_set(sequences, alphabet, reading)
    observed = Observations.to_learn_from(found, order)
    parameters = estimate_chain(observed.count_symbols(), observed.contexts, pseudocount)
    return HMM.of(Definition.learned(parameters, observed.contexts, found, ["chain"], reading))


def surprises(chain: HMM, sequences: SequenceLike) -> Array:
    """-ln P(symbol | those before it) at each position, with the records end to end.

    It is 0 for a missing symbol, and a record's sum is minus its score.
    """
    if len(chain.states) > 1:
        raise DataError("surprises need a Markov chain, which is a model of one state")
    found = chain.encode(sequences)
    observed = Observations.of(found, chain.context_table)
    with np.errstate(divide="ignore"):
        table = np.pad(-np.log(chain.parameters.emissions[0]), ((0, 0), (0, 1))).ravel()
    values = np.empty(len(found.codes))
    for span in spans(observed.whole):
        rows = observed.rows(span) & ROW
        for part, home in observed.places(span):
            values[home] = table[rows[part]]
    return values


@public_call
def class_models(
    sequences: SequenceLike,
    labels: LabelsLike,
    *,
    states: int | Iterable[int] = 1,
    order: int = 0,
    topology: str = "full",
    alphabet: Alphabet | str | None = None,
    reading: Reading | None = None,
    method: str = "baum-welch",
    restarts: int = RESTARTS,
    iterations: int = ITERATIONS,
    tolerance: float | None = None,
    pseudocount: float | None = None,
    seed: int = 0,
    threads: int | None = None,
    client: Client | None = None,
) -> dict[Any, HMM]:
    """A model for each label, in order of first use, all over the one alphabet of the set.

    One state is counted by `markov_chain`. More are learned by `train`, whose options these are.
    A string holds a label for each record, as in "aabb"; a file of labels is a `Path`.
    """
    found = training_set(sequences, alphabet, stated(reading))
    sizes = list(states) if isinstance(states, Iterable) else states
    members: dict[Any, list[int]] = {}
    known = as_labels(list(labels) if isinstance(labels, str) else labels, found)
    for k in np.flatnonzero(has_label(known)).tolist():
        members.setdefault(known.item(k), []).append(k)

    def model(part: SequenceSet) -> HMM:
        if sizes == 1:
            added = 1.0 if pseudocount is None else pseudocount
            return markov_chain(
                part, order=order, pseudocount=added, alphabet=found.alphabet, reading=reading
            )
        return train(
            part,
            states=sizes,
            order=order,
            topology=topology,
            alphabet=found.alphabet,
            reading=reading,
            method=method,
            restarts=restarts,
            iterations=iterations,
            tolerance=tolerance,
            pseudocount=PSEUDOCOUNT if pseudocount is None else pseudocount,
            seed=seed,
            threads=threads,
        ).model

    return {label: model(found.select(chosen)) for label, chosen in members.items()}


@public_call
def class_scores(
    models: Iterable[HMM], sequences: SequenceLike, *, threads: int | None = None
) -> Array:
    """Log-likelihoods by record and model, for models over one alphabet."""
    models = list(models)
    found = models[0].encode(sequences)
    return np.column_stack([model.scores(found, threads=threads) for model in models])


def _null_model(model: HMM, null: HMM | str | None) -> HMM:
    if null is None:
        return model.background
    if not isinstance(null, HMM):
        one_of(["uniform"], null=null)
        count = len(model.symbols)
        return HMM([1], [[1]], [[1 / count] * count], model.alphabet)
    if set(null.symbols) != set(model.symbols):
        raise DataError(
            "the null model emits other symbols than the model", "train both on one alphabet"
        )
    same_encoder(model.encoder, null.encoder)
    return null


@public_call
def score_table(
    model: HMM,
    sequences: SequenceLike,
    *,
    null: HMM | Literal["uniform"] | None = None,
    threads: int | None = None,
) -> Table:
    """Each record's natural log-likelihood, and its log-odds against a null model.

    The default null is `model.background`.
    """
    null_model, found = _null_model(model, null), model.encode(sequences)
    scores = model.scores(found, threads=threads)
    baseline = null_model.scores(found, threads=threads)
    if count := int(np.isinf(scores).sum()):
        log.info(f"{count:,} of {len(found):,} records are impossible under the model: -inf")
    odds = np.subtract(scores, baseline, out=scores.copy(), where=np.isfinite(scores))
    return Table(
        {
            "name": found.name_array,
            "length": found.lengths,
            "log_likelihood": scores,
            "null_log_likelihood": baseline,
            "log_odds": odds,
            "bits_per_symbol": odds / np.log(2) / np.maximum(found.definite_lengths, 1),
            "missing": found.lengths - found.definite_lengths,
        }
    )
