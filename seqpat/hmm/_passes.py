"""Run the kernels over a stream, in bounded memory and on threads.

Records are grouped, and a group is cut into spans that must be taken in turn. A plan is a
generator that yields the task for its next span and is sent the result. Several plans advance side
by side, so every task is short, and the results do not depend on the number of threads.
"""

import math
from collections.abc import Callable, Generator, Iterable, Iterator
from functools import partial
from itertools import islice
from typing import Any, TypeAlias, TypeVar

import numpy as np

from seqpat.compute import default_threads, run_tasks, tracked
from seqpat.core import Array
from seqpat.hmm import _walks
from seqpat.hmm._engines import Engine, Engines, Tally
from seqpat.hmm.parameters import Parameters
from seqpat.hmm.stream import BLOCK, Stream, cut

T = TypeVar("T")
Plan: TypeAlias = Generator[Callable[[Stream], Any], Any, T]
Expected: TypeAlias = tuple[Array, Parameters]
"""The scores of records, and counts."""

_LONGEST_SPAN = 1 << 18
_SPAN_CELLS = 1 << 21
_TASK_COST = 1 << 26
_KEPT_POINTERS = 1 << 27  # bytes a group; the rest are computed again when tracing back
_WORTH_THREADS = 1 << 15


def _call(stream: Stream, task: Callable[[Stream], Any]) -> Any:
    return task(stream)


def _run(plans: Iterable[Plan[T]], stream: Stream, threads: int | None) -> Iterator[T]:
    """What each plan returns, in order."""
    if len(stream.codes) < _WORTH_THREADS:
        threads = min(1, 1 if threads is None else threads)
    waiting, count = iter(plans), max(1, threads or default_threads())
    while active := dict(enumerate(islice(waiting, 1 if count == 1 else 4 * count))):
        values: list[Any] = [None] * len(active)
        while active:
            tasks = {}
            for k, plan in list(active.items()):
                try:
                    tasks[k] = plan.send(values[k])
                except StopIteration as finished:
                    values[k] = finished.value
                    del active[k]
            results = run_tasks(_call, stream, tasks.values(), threads=threads)
            for k, result in zip(tasks, results, strict=True):
                values[k] = result
        yield from values


def _span_length(engine: Engine) -> int:
    """An odd number of blocks, or the eighths of a span would fight over cache lines."""
    longest = min(_LONGEST_SPAN, _SPAN_CELLS // engine.width, _TASK_COST // engine.cost)
    return (longest // BLOCK | 1) * BLOCK


def _groups(engines: Engines, stream: Stream) -> list[slice]:
    """A group has its own table of counts, so it is kept large beside that table."""
    table = len(stream.contexts) * stream.contexts.symbols
    return list(stream.groups(max(_span_length(engines.quickest) * 7 // 8, 4 * table)))


def _new_scores(stream: Stream, span: slice) -> Array:
    records = stream.ending(span)
    return np.empty(records.stop - records.start)


def _by_record(stream: Stream, parts: Iterable[Array]) -> Array:
    scores = np.zeros(len(stream.offsets) - 1)
    scores[stream.filled] = np.concatenate([np.empty(0), *parts])
    return scores


def _forward_span(engine: Engine, span: slice, state: Array, stream: Stream) -> Any:
    scores = _new_scores(stream, span)
    return engine.forward(stream.rows(span), state, scores), state, scores


def _backward_span(
    engine: Engine,
    span: slice,
    marks: Array,
    state: Array,
    out: Array,
    tally: Tally,
    stream: Stream,
) -> Any:
    engine.backward(stream.rows(span), marks, state, out, tally)
    return state, out, tally


def _forward(
    engines: Iterator[Engine], group: slice
) -> Plan[tuple[Engine, list[tuple[slice, Array]], Array]]:
    """The first engine that can do the group, each span with its marks, and the scores."""
    engine = next(engines)
    state, marked, scores = engine.first_forward(), [], []
    for span in cut(group, _span_length(engine), engine.unit):
        marks, state, found = yield partial(_forward_span, engine, span, state)
        if marks is None:
            return (yield from _forward(engines, group))
        marked.append((span, marks))
        scores.append(found)
    return engine, marked, np.concatenate(scores)


def score(engines: Engines, stream: Stream, threads: int | None) -> Array:
    """The log-likelihood of each record."""
    plans = [_forward(engines.fitting(), group) for group in _groups(engines, stream)]
    results = tracked(_run(plans, stream, threads), len(plans), "scoring")
    return _by_record(stream, (scores for _, _, scores in results))


def smooth(
    engines: Engines,
    stream: Stream,
    threads: int | None,
    target: Array | Callable[[slice, Array], None],
) -> Array:
    """Fill an array with the posteriors, or hand them span by span to a function, in any order.

    Returns a score for each record. They sum to the log-likelihood; an impossible record's is
    -inf, and then the posteriors mean nothing.
    """

    def plan(group: slice) -> Plan[Array]:
        fitting = engines.fitting(group.stop - group.start)
        engine, marked, scores = yield from _forward(fitting, group)
        state = engine.first_backward()
        for span, marks in reversed(marked) if np.isfinite(scores).all() else ():
            shape = span.stop - span.start, engine.states
            out = np.empty(shape) if callable(target) else target[span]
            state, out, _ = yield partial(_backward_span, engine, span, marks, state, out, Tally())
            if callable(target):
                target(span, out)
            else:
                target[span] = out  # free, unless the task ran in another process
        return scores

    plans = [plan(group) for group in _groups(engines, stream)]
    return _by_record(stream, tracked(_run(plans, stream, threads), len(plans), "posteriors"))


def likeliest(
    engines: Engines, stream: Stream, threads: int | None, path: Array
) -> tuple[Array, float]:
    """Fill in the likeliest states. Returns the scores, and the sum of those states' posteriors."""
    sums: list[float] = []

    def choose(span: slice, posteriors: Array) -> None:
        sums.append(_walks.likeliest(posteriors, path[span]))

    return smooth(engines, stream, threads, choose), math.fsum(sums)


def _expect(engines: Engines, group: slice) -> Plan[Expected]:
    engine, marked, scores = yield from _forward(engines.fitting(), group)
    state, out, tally = engine.first_backward(), np.empty((0, engine.states)), engine.new_tally()
    for span, marks in reversed(marked) if np.isfinite(scores).all() else ():
        state, _, tally = yield partial(_backward_span, engine, span, marks, state, out, tally)
    with np.errstate(under="ignore"):
        return scores, engine.counts(tally, state)


def _viterbi_span(engine: Engine, span: slice, state: Array, stream: Stream) -> Any:
    scores = _new_scores(stream, span)
    pointers: Array = np.empty((span.stop - span.start, engine.width), engine.pointer)
    engine.viterbi(stream.rows(span), state, pointers, scores)
    return state, pointers, scores


def _viterbi(engine: Engine, group: slice, path: Array) -> Plan[Array]:
    """Fill in the group's best path, which `path` holds from its own first position."""
    state, done, scores = engine.first_viterbi(), [], []
    kept = group.stop - _KEPT_POINTERS // (engine.width * np.dtype(engine.pointer).itemsize)
    for span in cut(group, _span_length(engine)):
        entry = state.copy()
        state, pointers, found = yield partial(_viterbi_span, engine, span, state)
        done.append((span, entry, pointers if span.stop > kept else None))
        scores.append(found)
    following = 0
    for span, entry, pointers in reversed(done):
        if pointers is None:
            _, pointers, _ = yield partial(_viterbi_span, engine, span, entry)
        part = path[span.start - group.start : span.stop - group.start]
        _walks.trace(pointers, following, part)
        following = int(part[0])
    return np.concatenate(scores)


def viterbi(engines: Engines, stream: Stream, threads: int | None, path: Array) -> Array:
    """Fill in the best path, and return its log-probability in each record."""
    plans = [_viterbi(engines.quickest, group, path[group]) for group in _groups(engines, stream)]
    return _by_record(stream, tracked(_run(plans, stream, threads), len(plans), "decoding"))


def count_path(stream: Stream, group: slice, path: Array, states: int) -> Parameters:
    """How often each start, transition and emission is used by the path of a group."""
    contexts, symbols = len(stream.contexts), stream.contexts.symbols
    start, transitions = np.zeros(states), np.zeros((states, states))
    emitted = np.zeros((contexts * (symbols + 1), states))
    start[path[:1]] = 1
    for span in cut(group, _LONGEST_SPAN):
        part = path[span.start - group.start : span.stop - group.start + 1].astype(np.uint16)
        _walks.count_path(stream.rows(span), part, start, transitions, emitted)
    emissions = emitted.reshape(contexts, -1, states)[:, :symbols].transpose(2, 0, 1)
    return Parameters(start, transitions, emissions)


def _count_best(stream: Stream, engines: Engines, group: slice) -> Plan[Expected]:
    engine = engines.quickest
    path: Array = np.empty(group.stop - group.start, engine.pointer)
    scores = yield from _viterbi(engine, group, path)
    if np.isinf(scores).any():
        return scores, engines.parameters.zeros()
    return scores, count_path(stream, group, path, engine.states)


def _only_score(engines: Engines, group: slice) -> Plan[Expected]:
    _, _, scores = yield from _forward(engines.fitting(), group)
    return scores, engines.parameters.zeros()


def expect(
    models: list[Parameters],
    stream: Stream,
    threads: int | None,
    *,
    best_path: bool = False,
    counting: bool = True,
) -> Iterator[Expected]:
    """For each model, the records' scores and the counts over all paths, or along the best."""
    plan = partial(_count_best, stream) if best_path else _expect if counting else _only_score
    first = Engines(models[0])
    groups = _groups(first, stream)
    engines = (Engines(model) if k else first for k, model in enumerate(models))
    results = _run((plan(each, group) for each in engines for group in groups), stream, threads)
    for model in models:
        scores, counts = [], model.zeros()
        for found, more in islice(results, len(groups)):
            scores.append(found)
            counts = counts.plus(more)
        yield _by_record(stream, scores), counts
