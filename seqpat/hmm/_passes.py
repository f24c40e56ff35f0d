"""The forward, backward and Viterbi passes over observations, in bounded memory and on threads.

Records are grouped, and a group is cut into spans that must be taken in turn. A pass is a
generator that yields the task for its next span and is sent the result. Several passes advance side
by side, so every task is short, and the results do not depend on the number of threads.
"""

import math
from collections.abc import Callable, Generator, Iterable, Iterator
from functools import partial
from itertools import islice
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

from seqpat.compute import default_threads, run_tasks, tracked
from seqpat.core import Array
from seqpat.hmm import _traceback
from seqpat.hmm._dense import BLOCK
from seqpat.hmm._engines import Engine, Engines, PaddedCounts, PosteriorEngine
from seqpat.hmm.contexts import Contexts
from seqpat.hmm.observations import LONGEST_SPAN, Observations, spans
from seqpat.hmm.parameters import Parameters

T = TypeVar("T")
E = TypeVar("E", bound=PosteriorEngine)
Pass: TypeAlias = Generator[Callable[[Observations], Any], Any, T]

_SPAN_CELLS = 1 << 21  # positions times states, so that the posteriors of a span take at most 16 MB
_TASK_COST = 1 << 26  # vector operations: a fraction of a second, which is how long Ctrl-C waits
_KEPT_POINTERS = 1 << 27  # bytes a group; the traceback computes the rest again
_WORTH_THREADS = 1 << 15  # fewer symbols are done in about the time that it takes to start threads
_PASSES_A_THREAD = 4  # evens out the wait of all passes for the slowest span of a round
_GROUP_OF_A_SPAN = 7 / 8  # leaves room to run on to a short record's end within one span
_GROUP_TO_TABLE = 4  # symbols of a group for each cell of the counts that it clears and adds up


class Expectation(NamedTuple):
    """The E step's answer."""

    scores: Array
    """The log-likelihood of each record."""
    counts: Parameters


def _call(observed: Observations, task: Callable[[Observations], Any]) -> Any:
    return task(observed)


def _side_by_side(
    passes: Iterable[Pass[T]], observed: Observations, threads: int | None
) -> Iterator[T]:
    """What each pass returns, in order."""
    if len(observed.codes) < _WORTH_THREADS:
        threads = 1
    waiting, count = iter(passes), max(1, threads or default_threads())
    while active := dict(enumerate(islice(waiting, 1 if count == 1 else _PASSES_A_THREAD * count))):
        values: list[Any] = [None] * len(active)
        while active:
            tasks = {}
            for k, one_pass in list(active.items()):
                try:
                    tasks[k] = one_pass.send(values[k])
                except StopIteration as finished:
                    values[k] = finished.value
                    del active[k]
            results = run_tasks(_call, observed, tasks.values(), threads=threads)
            for k, result in zip(tasks, results, strict=True):
                values[k] = result
        yield from values


def _span_length(engine: PosteriorEngine) -> int:
    """An odd number of blocks, or the eighths of a span would fight over cache lines."""
    longest = min(LONGEST_SPAN, _SPAN_CELLS // engine.width, _TASK_COST // engine.cost)
    return (longest // BLOCK | 1) * BLOCK


def _groups(engines: Engines, observed: Observations) -> list[slice]:
    table = len(observed.contexts) * observed.contexts.symbols
    size = int(_GROUP_OF_A_SPAN * _span_length(engines.quickest))
    return list(observed.groups(max(size, _GROUP_TO_TABLE * table)))


def _new_scores(observed: Observations, span: slice) -> Array:
    records = observed.ending(span)
    return np.empty(records.stop - records.start)


def _by_record(observed: Observations, parts: Iterable[Array]) -> Array:
    scores = np.zeros(len(observed.offsets) - 1)
    scores[observed.filled] = np.concatenate([np.empty(0), *parts])
    return scores


def _less(observed: Observations, scores: Array, margins: Array) -> Array:
    """The scores without those of the circles' margins, unless they are impossible."""
    if observed.laps:
        scores[observed.laps.records] -= np.nan_to_num(margins, neginf=0)
    return scores


def _forward_span(
    engine: PosteriorEngine, span: slice, state: Array, observed: Observations
) -> tuple[Array | None, Array]:
    scores = _new_scores(observed, span)
    return engine.forward(observed.rows(span), state, scores), scores


def _backward_span(
    engine: PosteriorEngine,
    span: slice,
    checkpoints: Array,
    state: Array,
    out: Array,
    counts: PaddedCounts,
    observed: Observations,
) -> None:
    engine.backward(observed.rows(span), checkpoints, state, out, counts)


def _forward(
    engines: Iterator[E], group: slice
) -> Pass[tuple[E, list[tuple[slice, Array]], Array]]:
    """The first engine that can do the group, each span with its checkpoints, and the scores."""
    engine = next(engines)
    state, kept_spans, scores = engine.first_forward(), [], []
    for span in spans(group, _span_length(engine), engine.unit):
        checkpoints, found = yield partial(_forward_span, engine, span, state)
        if checkpoints is None:
            return (yield from _forward(engines, group))
        kept_spans.append((span, checkpoints))
        scores.append(found)
    return engine, kept_spans, np.concatenate(scores)


def score(engines: Engines, observed: Observations, threads: int | None) -> Array:
    """The log-likelihood of each record."""
    passes = [_forward(engines.in_turn(), group) for group in _groups(engines, observed)]
    results = tracked(_side_by_side(passes, observed, threads), len(passes), "scoring")
    scores = _by_record(observed, (scores for _, _, scores in results))
    if observed.margins:
        return _less(observed, scores, score(engines, observed.margins, threads))
    return scores


def forward_backward(
    engines: Engines,
    observed: Observations,
    threads: int | None,
    target: Array | Callable[[slice, Array], None],
) -> Array:
    """Fill an array with the posteriors, or hand them span by span to a function, in any order.

    Returns a score for each record. Those of lines sum to the log-likelihood; an impossible
    record's is -inf, and then the posteriors mean nothing.
    """
    visit = target if callable(target) else target.__setitem__
    direct = None if callable(target) or observed.laps else target

    def one_pass(group: slice) -> Pass[Array]:
        candidates = engines.for_posteriors(group.stop - group.start)
        engine, kept_spans, scores = yield from _forward(candidates, group)
        state = engine.first_backward()
        for span, checkpoints in reversed(kept_spans) if np.isfinite(scores).all() else ():
            shape = span.stop - span.start, engine.states
            out = np.empty(shape) if direct is None else direct[span]
            yield partial(_backward_span, engine, span, checkpoints, state, out, PaddedCounts())
            for part, home in observed.places(span) if direct is None else ():
                visit(home, out[part])
        return scores

    passes = [one_pass(group) for group in _groups(engines, observed)]
    return _by_record(
        observed, tracked(_side_by_side(passes, observed, threads), len(passes), "posteriors")
    )


def likeliest(
    engines: Engines, observed: Observations, threads: int | None, path: Array
) -> tuple[Array, float]:
    """Fill in the likeliest states. Returns the scores, and the sum of those states' posteriors."""
    sums: list[float] = []

    def choose(span: slice, posteriors: Array) -> None:
        sums.append(_traceback.likeliest(posteriors, path[span]))

    return forward_backward(engines, observed, threads, choose), math.fsum(sums)


def _expect(engines: Engines, group: slice) -> Pass[Expectation]:
    engine, kept_spans, scores = yield from _forward(engines.in_turn(), group)
    state, out, counts = engine.first_backward(), np.empty((0, engine.states)), engine.new_counts()
    for span, checkpoints in reversed(kept_spans) if np.isfinite(scores).all() else ():
        yield partial(_backward_span, engine, span, checkpoints, state, out, counts)
    with np.errstate(under="ignore"):
        return Expectation(scores, engine.as_parameters(counts, state))


def _viterbi_span(
    engine: Engine, span: slice, state: Array, observed: Observations
) -> tuple[Array, Array]:
    scores = _new_scores(observed, span)
    pointers: Array = np.empty((span.stop - span.start, engine.width), engine.pointer)
    engine.viterbi(observed.rows(span), state, pointers, scores)
    return pointers, scores


def _viterbi(engine: Engine, group: slice, path: Array) -> Pass[Array]:
    """Fill in the group's best path, which `path` holds from its own first position."""
    state, done, scores = engine.first_viterbi(), [], []
    kept = group.stop - _KEPT_POINTERS // (engine.width * np.dtype(engine.pointer).itemsize)
    for span in spans(group, _span_length(engine)):
        entry = state.copy()
        pointers, found = yield partial(_viterbi_span, engine, span, state)
        done.append((span, entry, pointers if span.stop > kept else None))
        scores.append(found)
    following = 0
    for span, entry, pointers in reversed(done):
        if pointers is None:
            pointers, _ = yield partial(_viterbi_span, engine, span, entry)
        part = path[span.start - group.start : span.stop - group.start]
        _traceback.traceback(pointers, following, part)
        following = int(part[0])
    return np.concatenate(scores)


def viterbi(engines: Engines, observed: Observations, threads: int | None, path: Array) -> Array:
    """Fill in the best path, and return its log-probability in each record."""
    padded = np.empty(len(observed.codes), path.dtype) if observed.margins else path
    passes = [
        _viterbi(engines.quickest, group, padded[group]) for group in _groups(engines, observed)
    ]
    scores = _by_record(
        observed, tracked(_side_by_side(passes, observed, threads), len(passes), "decoding")
    )
    if margins := observed.margins:
        for part, home in observed.places(observed.whole):
            path[home] = padded[part]
        unused = padded[: len(margins.codes)]
        return _less(observed, scores, viterbi(engines, margins, threads, unused))
    return scores


def count_path(observed: Observations, group: slice, path: Array, states: int) -> Parameters:
    """How often each start, transition and emission is used by the path of a group."""
    contexts, symbols = len(observed.contexts), observed.contexts.symbols
    start, transitions = np.zeros(states), np.zeros((states, states))
    emitted = np.zeros((contexts * (symbols + 1), states))
    start[path[:1]] = 1
    for span in spans(group):
        part = path[span.start - group.start : span.stop - group.start + 1].astype(np.uint16)
        _traceback.count_path(observed.rows(span), part, start, transitions, emitted)
    emissions = emitted.reshape(contexts, -1, states)[:, :symbols].transpose(2, 0, 1)
    return Parameters(start, transitions, emissions)


def count_labels(observed: Observations, path: Array, states: int) -> Parameters:
    """The same for a path through the whole set."""
    if not (observed.laps and (margins := observed.margins)):
        return count_path(observed, observed.whole, path, states)
    padded, joints = observed.laps.lines(path, 0)
    counts = count_path(observed, observed.whole, padded, states)
    return counts.less(count_path(margins, margins.whole, joints, states))


def _count_best(observed: Observations, engines: Engines, group: slice) -> Pass[Expectation]:
    engine = engines.quickest
    path: Array = np.empty(group.stop - group.start, engine.pointer)
    scores = yield from _viterbi(engine, group, path)
    if np.isinf(scores).any():
        return Expectation(scores, engines.parameters.zeros())
    return Expectation(scores, count_path(observed, group, path, engine.states))


def _only_score(engines: Engines, group: slice) -> Pass[Expectation]:
    _, _, scores = yield from _forward(engines.in_turn(), group)
    return Expectation(scores, engines.parameters.zeros())


def expect(
    models: list[Parameters],
    observed: Observations,
    threads: int | None,
    *,
    best_path: bool = False,
    counting: bool = True,
) -> Iterator[Expectation]:
    """For each model, the records' scores and the counts over all paths, or along the best."""
    one_pass = partial(_count_best, observed) if best_path else _expect if counting else _only_score
    first = Engines(models[0])
    groups = _groups(first, observed)
    engines = (Engines(model) if k else first for k, model in enumerate(models))
    results = _side_by_side(
        (one_pass(each, group) for each in engines for group in groups), observed, threads
    )
    for model in models:
        scores, counts = [], model.zeros()
        for found, more in islice(results, len(groups)):
            scores.append(found)
            counts = counts.plus(more)
        whole = Expectation(_by_record(observed, scores), counts)
        if observed.margins:
            (extra,) = expect(
                [model], observed.margins, threads, best_path=best_path, counting=counting
            )
            whole = Expectation(
                _less(observed, whole.scores, extra.scores), counts.less(extra.counts)
            )
        yield whole


def _running_sums(rows: Array) -> Array:
    """They end at exactly 1, so that nothing impossible is ever drawn."""
    sums = np.ascontiguousarray(rows.cumsum(axis=-1))
    return sums / sums[..., -1:]  # type: ignore[no-any-return]


def sample(
    parameters: Parameters,
    contexts: Contexts,
    length: int,
    chances: Callable[[tuple[int, int]], Array],
    path: Array,
    codes: Array,
) -> None:
    """Fill the path and the codes with records of this length, from uniform `chances`."""
    transitions = _running_sums(np.vstack([parameters.transitions, parameters.start]))
    tables = transitions, _running_sums(parameters.emissions), contexts.successors
    cursor = np.array([length, 0, 0])
    for span in spans(slice(0, len(path))):
        drawn = chances((span.stop - span.start, 2))
        _traceback.sample(*tables, drawn, length, cursor, path[span], codes[span])
