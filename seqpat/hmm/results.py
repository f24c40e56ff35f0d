"""What decoding, sampling and training return."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from seqpat.core import Array, Regions, Result, SequenceSet, Table
from seqpat.core.arrays import frozen
from seqpat.core.intervals import regions_on
from seqpat.hmm.stream import cut

if TYPE_CHECKING:
    from seqpat.hmm.model import HMM

_BATCH = 1 << 20


def runs(sequences: SequenceSet, values: Array, column: str, cells: Array) -> Iterator[Regions]:
    """The runs of equal values within records, in batches, with `cells[value]` as a column."""
    offsets, opened = sequences.offsets, 0
    for span in cut(slice(0, len(values)), _BATCH) or [slice(0, 0)]:
        ahead = values[span.start : span.stop + 1]
        closing = np.zeros(span.stop - span.start + 1, bool)
        closing[1 : len(ahead)] = ahead[1:] != ahead[:-1]
        low, high = offsets.searchsorted((span.start, span.stop), side="right")
        closing[offsets[low:high] - span.start] = True
        borders = np.append(opened, np.flatnonzero(closing) + span.start)
        starts, ends, opened = borders[:-1], borders[1:], borders[-1]
        records = offsets.searchsorted(starts, side="right") - 1
        where = records, starts - offsets[records], ends - offsets[records]
        yield regions_on(sequences, where, **{column: cells[values[starts]]})


@dataclass(frozen=True, eq=False, repr=False)
class StatePath(Result):
    """A state for every position of some sequences."""

    model: "HMM"
    sequences: SequenceSet
    path: Array
    """The number of the state at each position, with the records end to end."""
    log_probabilities: Array | None = None
    """From Viterbi: for each record, the natural logarithm of P(symbols, path)."""

    figure = "decoding"

    def __post_init__(self) -> None:
        vars(self)["path"] = frozen(self.path)

    def __repr__(self) -> str:
        return f"StatePath({len(self.path):,} positions, {len(self.model.states)} states)"

    @property
    def log_probability(self) -> float | None:
        """The sum of `log_probabilities`."""
        return None if self.log_probabilities is None else float(self.log_probabilities.sum())

    def segment_batches(self, states: str | Iterable[str] = ()) -> Iterator[Regions]:
        """The segments, or those of some states, in batches: a path may have too many to hold."""
        names = np.array(self.model.states, object)
        wanted = names[self.model.state_numbers(states)]
        for batch in runs(self.sequences, self.path, "state", names):
            yield batch[np.isin(batch["state"], wanted)] if len(wanted) else batch

    @cached_property
    def segments(self) -> Regions:
        """A row for each run of one state: name, start, end, state."""
        return Regions.concatenate(self.segment_batches())


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """A trained model and how its training went."""

    model: "HMM"
    log_likelihoods: Array
    """Before the first iteration and after each; the last is the model's own."""
    converged: bool
    """Whether the likelihood stopped rising, and training was not just cut off."""
    bic: float
    restarts: Table
    """A row for each restart: states, restart, iterations, log_likelihood, converged."""
    candidates: Table
    """A row for each number of states tried: states, log_likelihood, parameters, bic, converged."""

    def __repr__(self) -> str:
        return f"Fit({self})"

    def __str__(self) -> str:
        outcome = "converged" if self.converged else "did not converge"
        text = (
            f"log-likelihood {self.log_likelihood:,.2f}, {outcome} in {self.iterations} iterations"
        )
        if len(finals := self._finals) > 1:
            near = int((finals >= finals.max() - 1).sum())
            text += f"; {near} of {len(finals)} restarts within 1 of the best"
            text += f", spread {self.spread:,.2f}"
        return f"{self.model.summary}: {text}"

    @property
    def log_likelihood(self) -> float:
        return float(self.log_likelihoods[-1])

    @property
    def iterations(self) -> int:
        return len(self.log_likelihoods) - 1

    @property
    def _finals(self) -> Array:
        own: Array = self.restarts["states"] == len(self.model.states)
        return self.restarts[own]["log_likelihood"]

    @property
    def spread(self) -> float:
        """The log-likelihood of the best restart less that of the worst."""
        return float(np.ptp(self._finals))
