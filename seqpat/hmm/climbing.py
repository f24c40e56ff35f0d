"""Expectation-maximisation from several starting points at once."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from seqpat.compute import run_tasks, tracked
from seqpat.compute.cluster import current_client
from seqpat.errors import OptionError
from seqpat.hmm.parameters import Parameters, check_pseudocount, estimate, extrapolated
from seqpat.hmm.stream import Stream

METHODS = ("baum-welch", "viterbi")
_ROUNDING = 1e-13
_PLAIN_STEPS = 30  # before the first leap; most climbs need no more
_BETWEEN_LEAPS = 3


@dataclass(frozen=True)
class Schedule:
    """How to train, and when to stop."""

    method: str = METHODS[0]
    iterations: int = 1000
    tolerance: float | None = None
    pseudocount: float = 0.1
    threads: int | None = None

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise OptionError(f"`method` is {' or '.join(METHODS)}, not {self.method!r}")
        if self.iterations < 1:
            raise OptionError(f"`iterations` is at least 1, not {self.iterations}")
        if self.tolerance is not None and not self.tolerance >= 0:
            raise OptionError(f"`tolerance` is at least 0, not {self.tolerance}")
        check_pseudocount(self.pseudocount)

    @classmethod
    def of(cls, *values: object) -> "Schedule":
        """From the fields in their order, with None for a default."""
        given = zip(cls.__annotations__, values, strict=True)
        return cls(**{key: value for key, value in given if value is not None})  # type: ignore[arg-type]


@dataclass
class Climb:
    """One run: its best parameters so far, and the log-likelihood of each step up to them."""

    parameters: Parameters
    history: list[float] = field(default_factory=list)
    converged: bool = False
    stalled: bool = False
    """Whether it stopped because the pseudocounts were pulling the likelihood down."""
    _before: Parameters | None = None
    _skipped: Parameters | None = None
    """The plain step in whose place a leap is being tried."""
    _wait: int = _PLAIN_STEPS
    _reach: float = 4

    def hasten(self, step: Parameters) -> Parameters:
        """This step, or now and then a leap along the last ones: on a ridge, EM alone crawls."""
        before, self._before, self._wait = self._before, self.parameters, self._wait - 1
        if self._wait >= 0 or before is None:
            return step
        self._skipped, self._wait = step, _BETWEEN_LEAPS
        return extrapolated(before, self.parameters, step, self._reach)

    def recover(self, score: float) -> Parameters | None:
        """The plain step to take after all, if this is the score of a leap that did not rise."""
        skipped, self._skipped = self._skipped, None
        if skipped is None:
            return None
        rose = score - self.history[-1] > _ROUNDING * abs(score)
        self._reach = min(self._reach * 2, 1024) if rose else max(self._reach / 4, 2)
        return None if rose else skipped

    def accept(self, proposal: Parameters, score: float, tolerance: float, first: bool) -> bool:
        """Take a step unless it leads down. True if the climb should go on."""
        gain = score - self.history[-1] if self.history else math.inf
        if gain < 0 and first:  # the starting point lacked the pseudocounts that were asked for
            self.history, gain = [], math.inf
        if gain >= 0:
            self.parameters = proposal
            self.history.append(score)
        noise = _ROUNDING * abs(score)
        if gain <= noise:
            self.stalled = gain < -max(tolerance, 1000 * noise)
            self.converged = not self.stalled
        elif len(self.history) > _PLAIN_STEPS:  # leaps make the gains uneven
            self.converged = score - self.history[-_PLAIN_STEPS] < tolerance
        elif len(self.history) > 2 and gain < tolerance:
            # Gains shrink geometrically near a summit, and are also small on a plateau.
            ratio = gain / (self.history[-2] - self.history[-3])
            self.converged = gain * ratio < tolerance * (1 - ratio)
        return not (self.converged or self.stalled)


def _climb_alone(shared: tuple[Stream, Schedule], start: Parameters) -> Climb:
    return _side_by_side([start], *shared)[0]


def climb(starts: list[Parameters], stream: Stream, schedule: Schedule) -> list[Climb]:
    """A climb from each start. One that cannot emit the data ends at once, at -inf."""
    if current_client.get() is None or len(starts) < 2:
        return _side_by_side(starts, stream, schedule)
    # A step is too short to send to a worker, so each gets whole climbs.
    shared = stream, replace(schedule, threads=1)
    return list(run_tasks(_climb_alone, shared, starts, label="training", portable=True))


def _side_by_side(starts: list[Parameters], stream: Stream, schedule: Schedule) -> list[Climb]:
    from seqpat.hmm import _passes

    tolerance = schedule.tolerance
    tolerance = max(0.01, 1e-7 * len(stream.codes)) if tolerance is None else tolerance
    climbs = [Climb(start) for start in starts]
    active = [(each, each.parameters) for each in climbs]
    best_path = schedule.method == "viterbi"
    for step in tracked(range(schedule.iterations + 1), schedule.iterations + 1, "training"):
        proposals, last = [proposal for _, proposal in active], step == schedule.iterations
        results = _passes.expect(
            proposals, stream, schedule.threads, best_path=best_path, counting=not last
        )
        going = []
        for (each, proposal), (scores, counts) in zip(active, results, strict=True):
            if (plain := each.recover(score := float(scores.sum()))) is not None:
                going.append((each, plain))
            elif not np.isfinite(score):
                each.history = each.history or [score]
            elif each.accept(proposal, score, tolerance, step == 1) and not last:
                plain = estimate(counts, proposal, stream.contexts, schedule.pseudocount)
                going.append((each, plain if best_path else each.hasten(plain)))
        if not (active := going):
            break
    return climbs
