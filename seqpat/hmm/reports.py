"""Tables and tracks from a model and its sequences."""

from collections.abc import Iterable, Iterator

import numpy as np

from seqpat.compute import log
from seqpat.core import Array, Regions, SequenceLike, SequenceSet, Table
from seqpat.errors import DataError
from seqpat.hmm.inputs import as_set
from seqpat.hmm.model import HMM
from seqpat.hmm.results import Fit, runs
from seqpat.hmm.stream import cut

_STEPS = 1000


def _missing(sequences: SequenceSet) -> Array:
    """How many symbols of each record are missing observations."""
    counts = np.zeros(len(sequences) + 1, np.int64)
    for span in cut(slice(0, len(sequences.codes)), 1 << 22):
        places = np.flatnonzero(sequences.codes[span] >= sequences.alphabet.definite) + span.start
        counts += places.searchsorted(sequences.offsets)
    return np.diff(counts)


def score_table(
    model: HMM, sequences: SequenceLike, *, null: HMM | None = None, threads: int | None = None
) -> Table:
    """Each record's natural log-likelihood, and its log-odds against a null model."""
    found, null = as_set(sequences, model.alphabet), null or model.background
    if set(null.symbols) != set(model.symbols):
        raise DataError(
            "the null model emits other symbols than the model; train both on one alphabet"
        )
    scores = model.scores(found, threads=threads)
    baseline = null.scores(found, threads=threads)
    if count := int(np.isinf(scores).sum()):
        log.info(f"{count:,} of {len(found):,} records are impossible under the model: -inf")
    odds = np.subtract(scores, baseline, out=scores.copy(), where=np.isfinite(scores))
    missing = _missing(found)
    return Table(
        {
            "name": found.name_array,
            "length": found.lengths,
            "log_likelihood": scores,
            "null_log_likelihood": baseline,
            "log_odds": odds,
            "bits_per_symbol": odds / np.log(2) / np.maximum(found.lengths - missing, 1),
            "missing": missing,
        }
    )


def posterior_track(
    model: HMM, sequences: SequenceLike, states: str | Iterable[str], *, threads: int | None = None
) -> Iterator[Regions]:
    """Batches of runs whose `score` is the posterior of these states together, to 3 decimals."""
    found, chosen = as_set(sequences, model.alphabet), np.zeros(len(model.states))
    chosen[model.state_numbers(states)] = _STEPS
    steps = np.empty(len(found.codes), np.uint16)

    def keep(rows: slice, posteriors: Array) -> None:
        steps[rows] = posteriors @ chosen + 0.5

    model.scan_posteriors(found, keep, threads=threads)
    return runs(found, steps, "score", np.arange(_STEPS + 1) / _STEPS)


def history_table(fit: Fit) -> Table:
    """The log-likelihood before training and after each iteration."""
    return Table(
        {"iteration": np.arange(fit.iterations + 1), "log_likelihood": fit.log_likelihoods}
    )


def state_table(model: HMM) -> Table:
    """A row for each state: its start, share, mean length, transitions and composition."""
    with np.errstate(divide="ignore"):
        lengths = 1 / (1 - model.transitions.diagonal())
    moves = zip(model.states, model.transitions.T, strict=True)
    emitted = zip(model.symbols, model.parameters.emissions[:, 0].T, strict=True)
    return Table(
        {
            "state": list(model.states),
            "start": model.start,
            "share": model.occupancy,
            "mean_length": lengths,
            **{f"to:{state}": column for state, column in moves},
            **{f"emit:{symbol}": column for symbol, column in emitted},
        }
    )
