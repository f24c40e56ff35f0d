"""Baum-Welch and Viterbi training of bare parameters, from several starting points at once.

On a ridge of the likelihood, plain expectation-maximisation crawls. So a long run of Baum-Welch
now and then extrapolates along its last steps, by SQUAREM (Varadhan and Roland, 2008).
"""

import math
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from seqpat.compute import log, run_tasks, tracked
from seqpat.compute.cluster import current_client
from seqpat.core import Array
from seqpat.core.arrays import offsets_of
from seqpat.core.options import at_least, one_of
from seqpat.errors import LimitError
from seqpat.hmm.contexts import require_table
from seqpat.hmm.observations import Observations
from seqpat.hmm.parameters import (
    Parameters,
    check_pseudocount,
    estimate,
    estimate_chain,
    normalized,
)

METHODS = ("baum-welch", "viterbi")
ITERATIONS = 1000  # a cap and no target: the tolerance is what should end a restart
PSEUDOCOUNT = 0.1  # keeps an unseen symbol possible, and hardly pulls against the likelihood
_TOLERANCE, _TOLERANCE_A_SYMBOL = 0.01, 1e-7
"""The default is the larger: a likelihood ratio of 1%, or a gain that a long input would drown."""
_ROUNDING = 1e-13  # the noise in a log-likelihood, as a share of it
_PLAIN_STEPS = 30  # before the first extrapolation; most restarts need no more
_STEPS_BETWEEN = 3  # one to settle after an extrapolation, and the two that the next is made from
_FIRST_STRIDE, _SHORTEST_STRIDE, _LONGEST_STRIDE = 4.0, 2.0, 1024.0
"""Bounds on SQUAREM's step length, which doubles on success and is quartered on failure."""
_MOST_SHRINKAGE = 10  # of a probability by an extrapolation, since a zero would stay for good
_SAMPLE, _PIECE = 1 << 19, 1 << 14
"""Restarts compete on so many symbols, in such pieces, so their cost does not follow the input."""
_LEAST_PRESENT = 0.1  # a sample with fewer symbols that are not missing has fallen into a run of N
_OPENING = 1e-9  # added to the sample's winner, whose zeros might forbid the rest of the data
_LASTING_SHAPE, _BRIEF_SHAPE = 16, 2
"""Of the gamma noise on a start's emissions. Brief states have nothing else to tell them apart."""
_LONGEST_DWELL, _LEAST_DWELL_POWER = 4000, 0.3
"""A lasting start's states last from this power of the longest up to that, to try every scale."""
_PRIOR_SYMBOLS = 8  # the overall composition's weight beside a stretch, which may be very short
_SYMBOLS_A_ROW = 4  # with fewer for each transition and context of a state, a model only recites
_QUICK_STEP, _CELL_COST = 1 << 29, 200
"""The multiply-adds of an iteration of half a second, and those to estimate a cell."""


@dataclass(frozen=True)
class Schedule:
    """How to train, and when to stop. `seqpat.hmm.train` explains the fields."""

    method: str
    restarts: int
    iterations: int
    tolerance: float | None
    pseudocount: float
    seed: int
    threads: int | None

    def __post_init__(self) -> None:
        one_of(METHODS, method=self.method)
        at_least(1, restarts=self.restarts, iterations=self.iterations)
        at_least(0, tolerance=self.tolerance)
        check_pseudocount(self.pseudocount)


def squarem(first: Parameters, second: Parameters, third: Parameters, limit: float) -> Parameters:
    """Where three points on EM's path are heading, with a step length of at most `limit`."""
    moves = [b - a for a, b in zip(first, second, strict=True)]
    bends = [c - b - move for b, c, move in zip(second, third, moves, strict=True)]
    moved, bent = (sum(float((part**2).sum()) for part in parts) ** 0.5 for parts in (moves, bends))
    stride = max(1.0, moved / bent) if moved < limit * bent else limit

    def extrapolated(start: Array, move: Array, bend: Array, last: Array) -> Array:
        ahead = start + 2 * stride * move + stride**2 * bend
        return normalized(np.maximum(ahead, last / _MOST_SHRINKAGE), last)

    return Parameters(*map(extrapolated, first, moves, bends, third))


@dataclass
class Restart:
    """One run, and its likeliest parameters so far.

    A step may lose likelihood, since the pseudocounts pull against it: most often just after an
    extrapolation, which knows nothing of them. The run goes on until it settles.
    """

    parameters: Parameters
    scores: list[float] = field(default_factory=list)
    """The log-likelihood of each step."""
    converged: bool = False
    _before: Parameters | None = None
    _skipped: Parameters | None = None
    """The plain step in whose place an extrapolation is being tried."""
    _wait: int = _PLAIN_STEPS
    _stride: float = _FIRST_STRIDE

    @property
    def history(self) -> Array:
        """The log-likelihood of `parameters` after each step."""
        return np.maximum.accumulate(self.scores)

    def accelerate(self, current: Parameters, step: Parameters) -> Parameters:
        """What to try next: this plain step, or now and then an extrapolation."""
        before, self._before, self._wait = self._before, current, self._wait - 1
        if self._wait >= 0 or before is None:
            return step
        self._skipped, self._wait = step, _STEPS_BETWEEN
        return squarem(before, current, step, self._stride)

    def fall_back(self, score: float) -> Parameters | None:
        """The plain step to take after all, if this score is of an extrapolation that failed."""
        skipped, self._skipped = self._skipped, None
        if skipped is None:
            return None
        if score - self.scores[-1] > _ROUNDING * abs(score):
            self._stride = min(self._stride * 2, _LONGEST_STRIDE)
            return None
        self._stride = max(self._stride / 4, _SHORTEST_STRIDE)
        self.scores.append(self.scores[-1])
        return skipped

    def accept(self, proposal: Parameters, score: float, tolerance: float, first: bool) -> bool:
        """Take a step. True if the run should go on."""
        scores = self.scores
        if first and score < scores[0]:  # the start lacked the pseudocounts that were asked for
            scores.clear()
        if score >= max(scores, default=score):
            self.parameters = proposal
        gain = score - scores[-1] if scores else math.inf
        earlier = scores[-1] - scores[-2] if len(scores) > 1 else math.inf
        scores.append(score)
        if abs(gain) <= _ROUNDING * abs(score):
            self.converged = True
        elif gain < 0:
            self.converged = earlier < 0 and gain > -tolerance
        elif len(scores) > _PLAIN_STEPS:  # extrapolations make the gains uneven
            self.converged = score - min(scores[-_PLAIN_STEPS:]) < tolerance
        elif len(scores) > 2 and gain < min(tolerance, earlier):
            # Gains shrink geometrically near a maximum, and are also small on a plateau.
            self.converged = gain**2 < tolerance * (earlier - gain)
        return not self.converged


class Outcome(NamedTuple):
    best: Restart
    """Trained on all the data, even if the restarts competed on a sample."""
    restarts: list[Restart]


def _iterate(starts: list[Parameters], observed: Observations, schedule: Schedule) -> list[Restart]:
    """A run from each start, in step. One that cannot emit the data ends at once, at -inf."""
    from seqpat.hmm import _passes

    tolerance = schedule.tolerance
    if tolerance is None:
        tolerance = max(_TOLERANCE, _TOLERANCE_A_SYMBOL * len(observed.codes))
    restarts = [Restart(start) for start in starts]
    active = [(run, run.parameters) for run in restarts]
    best_path = schedule.method == "viterbi"
    for step in tracked(range(schedule.iterations + 1), schedule.iterations + 1, "training"):
        proposals, last = [proposal for _, proposal in active], step == schedule.iterations
        expectations = _passes.expect(
            proposals, observed, schedule.threads, best_path=best_path, counting=not last
        )
        going = []
        for (run, proposal), (scores, counts) in zip(active, expectations, strict=True):
            score = float(scores.sum())
            if (plain := run.fall_back(score)) is not None:
                going.append((run, plain))
            elif not np.isfinite(score):
                run.scores = run.scores or [score]
            elif run.accept(proposal, score, tolerance, step == 1) and not last:
                plain = estimate(counts, proposal, observed.contexts, schedule.pseudocount)
                going.append((run, plain if best_path else run.accelerate(proposal, plain)))
        if not (active := going):
            break
    return restarts


def _iterate_alone(shared: tuple[Observations, Schedule], start: Parameters) -> Restart:
    return _iterate([start], *shared)[0]


def _compete(starts: list[Parameters], observed: Observations, schedule: Schedule) -> list[Restart]:
    if current_client.get() is None or len(starts) < 2:
        return _iterate(starts, observed, schedule)
    # A step is too short to send to a worker, so each gets whole restarts.
    shared = observed, replace(schedule, threads=1)
    return list(run_tasks(_iterate_alone, shared, starts, label="training", portable=True))


def _random_start(
    template: Parameters,
    observed: Observations,
    overall: Array,
    rng: np.random.Generator,
    lasting: bool,
) -> Parameters:
    """Lasting states each take the composition of some stretch of the data.

    Brief ones find structure such as codons or vowels, which lasting ones never would.
    """
    states, length = len(template.start), len(observed.codes)
    moves = normalized(rng.gamma(1, size=(states, states)), template.transitions)
    shape = _LASTING_SHAPE if lasting else _BRIEF_SHAPE
    emissions = overall * rng.gamma(shape, size=template.emissions.shape)
    emissions /= emissions.sum(axis=-1, keepdims=True)
    if lasting:
        even_share = max(2, length / len(observed.ends) / states)  # of a typical record
        in_order = not np.tril(template.transitions, -1).any()
        dwell = even_share
        if not in_order:
            dwell = min(even_share, _LONGEST_DWELL) ** rng.uniform(_LEAST_DWELL_POWER, 1)
        moves = normalized(np.eye(states) + moves / dwell, template.transitions)
        starts = np.sort(rng.integers(length, size=states))
        if in_order:
            record = rng.choice(observed.filled)
            first, end = observed.offsets[record : record + 2]
            starts = np.linspace(first, end, states, endpoint=False)
        for state, start in enumerate(starts.astype(int).tolist()):
            stretch = slice(start, min(start + min(int(dwell), _SAMPLE), length))
            emissions[state] = observed.count_symbols(stretch) + _PRIOR_SYMBOLS * emissions[state]
    return Parameters(template.start, moves, normalized(emissions, template.emissions))


def _sample(observed: Observations, template: Parameters, rng: np.random.Generator) -> Observations:
    """Random pieces of a large input, unless its records are long and cannot be cut."""
    if len(observed.codes) <= 2 * _SAMPLE:
        return observed
    borders = np.append(0, observed.ends)
    if np.diff(borders).max() > _PIECE:
        if not (template.start.all() and template.transitions.all()):
            return observed
        borders = np.union1d(borders, np.arange(0, len(observed.codes), _PIECE))
    order, lengths = rng.permutation(len(borders) - 1), np.diff(borders)
    chosen = np.sort(order[: lengths[order].cumsum().searchsorted(_SAMPLE) + 1])
    codes = np.concatenate([observed.codes[borders[k] : borders[k + 1]] for k in chosen])
    part = Observations(codes, offsets_of(lengths[chosen]), observed.contexts)
    return observed if part.present < _LEAST_PRESENT * len(codes) else part


def require_learnable(template: Parameters, observed: Observations, schedule: Schedule) -> None:
    """Refuse a model that would be slow to train and is too large for its data."""
    states, contexts = len(template.start), observed.contexts
    moves = np.count_nonzero(template.transitions)
    step = observed.present * moves + _CELL_COST * template.emissions.size
    too_large = _SYMBOLS_A_ROW * (moves + states * len(contexts)) > observed.present
    if states > 1 and too_large and schedule.restarts * step > _QUICK_STEP:
        size = f"{states:,} states" + f" of order {contexts.order}" * bool(contexts.order)
        raise LimitError(
            f"{size} have too many probabilities to learn from {observed.present:,} symbols",
            "lower `states`" + " or `order`" * bool(contexts.order),
        )


def optimize(
    template: Parameters, observed: Observations, schedule: Schedule, *, start_there: bool = False
) -> Outcome:
    """Train from random starts with the template's zeros, or first from the template itself."""
    states, contexts = len(template.start), observed.contexts
    count = 1 if states == 1 else schedule.restarts
    require_table(len(contexts), contexts.symbols, states, count)
    rng, starts = np.random.default_rng([schedule.seed, states]), [template] * start_there
    part = _sample(observed, template, rng) if count > 1 else observed
    if len(starts) < count:
        overall = estimate_chain(part.count_symbols(), contexts, 1).emissions
        for k in range(count - len(starts)):  # two lasting starts for each brief one
            starts.append(_random_start(template, part, overall, rng, lasting=k % 3 < 2))
    restarts = _compete(starts, part, schedule)
    best = max(restarts, key=lambda run: run.history[-1])
    if part is not observed:
        log.info(f"restarts compete on a sample of {len(part.codes):,} symbols")
        pairs = zip(best.parameters, template, strict=True)
        opened = Parameters(*(normalized(found + _OPENING, allowed) for found, allowed in pairs))
        (best,) = _iterate([opened], observed, schedule)
    return Outcome(best, restarts)
