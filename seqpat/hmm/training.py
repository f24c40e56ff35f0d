"""Train a model without labels: starting points, restarts, and the number of states."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from seqpat.compute import Client, log, public_call
from seqpat.core import Alphabet, Array, SequenceLike, SequenceSet, Table
from seqpat.errors import OptionError
from seqpat.hmm import checks
from seqpat.hmm.climbing import Climb, Schedule, climb
from seqpat.hmm.contexts import Contexts, require_table
from seqpat.hmm.counting import count_symbols, counted_stream
from seqpat.hmm.inputs import observed, stream_of, training_set
from seqpat.hmm.model import HMM
from seqpat.hmm.parameters import Parameters, estimate, normalized, uniform
from seqpat.hmm.results import Fit
from seqpat.hmm.stream import Stream

TOPOLOGIES = ("full", "left-to-right", "cycle")
RESTARTS = 10
_SAMPLE = 1 << 19  # symbols that restarts compete on, when there are over twice as many
_PIECE = 1 << 14


def _template(states: int, topology: str, stream: Stream) -> Parameters:
    """Even probabilities wherever the topology allows any."""
    start, transitions, emissions = uniform(states, stream.contexts)
    if topology != "full":
        allowed = np.eye(states) + np.roll(np.eye(states), 1, axis=1)
        if topology == "left-to-right":
            start, allowed = np.eye(states)[0], np.triu(allowed)
        transitions = allowed / allowed.sum(axis=1, keepdims=True)
    return Parameters(start, transitions, emissions)


def _guess(
    template: Parameters, stream: Stream, overall: Array, rng: np.random.Generator, lasting: bool
) -> Parameters:
    """A random start. Lasting states each take the composition of some stretch of the data.

    Brief ones find structure such as codons or vowels, which lasting ones never would.
    """
    states = len(template.start)
    moves = normalized(rng.gamma(1, size=(states, states)), template.transitions)
    emissions = overall * rng.gamma(16 if lasting else 2, size=template.emissions.shape)
    emissions /= emissions.sum(axis=-1, keepdims=True)
    if lasting:
        typical = len(stream.codes) / len(stream.ends)
        longest = np.clip(typical / states, 2, 4000)
        in_order = not np.tril(template.transitions, -1).any()
        dwell = max(2, typical / states) if in_order else longest ** rng.uniform(0.3, 1)
        moves = normalized(np.eye(states) + moves / dwell, template.transitions)
        starts = np.sort(rng.integers(len(stream.codes), size=states))
        if in_order:
            record = rng.choice(stream.filled)
            starts = np.linspace(stream.offsets[record], stream.offsets[record + 1], states + 1)[
                :-1
            ]
        for state, start in enumerate(starts.astype(int).tolist()):
            stretch = slice(start, min(start + min(int(dwell), _SAMPLE), len(stream.codes)))
            emissions[state] = count_symbols(stream, stretch) + 8 * emissions[state]
    return Parameters(template.start, moves, normalized(emissions, template.emissions))


def _sample(stream: Stream, template: Parameters, rng: np.random.Generator) -> Stream:
    """Random pieces of a large input, unless its records are long and cannot be cut."""
    if len(stream.codes) <= 2 * _SAMPLE:
        return stream
    borders = np.append(0, stream.ends)
    if np.diff(borders).max() > _PIECE:
        if not (template.start.all() and template.transitions.all()):
            return stream
        borders = np.union1d(borders, np.arange(0, len(stream.codes), _PIECE))
    order, lengths = rng.permutation(len(borders) - 1), np.diff(borders)
    chosen = np.sort(order[: lengths[order].cumsum().searchsorted(_SAMPLE) + 1])
    codes = np.concatenate([stream.codes[borders[k] : borders[k + 1]] for k in chosen])
    if (codes < stream.contexts.symbols).mean() < 0.1:
        return stream
    return Stream(codes, np.append(0, lengths[chosen].cumsum()), stream.contexts)


def _search(
    template: Parameters, given: bool, stream: Stream, schedule: Schedule, restarts: int, seed: int
) -> tuple[Climb, list[Climb]]:
    """The best climb on all the data, and every restart. A `given` template is the first start."""
    if restarts < 1:
        raise OptionError(f"`restarts` is at least 1, not {restarts}")
    states, contexts = len(template.start), stream.contexts
    restarts = 1 if states == 1 else restarts
    require_table(len(contexts), contexts.symbols, states, restarts)
    rng, starts = np.random.default_rng([seed, states]), [template] * given
    part = _sample(stream, template, rng) if restarts > 1 else stream
    if len(starts) < restarts:
        one = uniform(1, contexts)
        counts = one._replace(emissions=count_symbols(part)[None])
        overall = estimate(counts, one, contexts, 1).emissions
        guesses = range(restarts - len(starts))
        starts += [_guess(template, part, overall, rng, lasting=k % 3 < 2) for k in guesses]
    climbs = climb(starts, part, schedule)
    best = max(climbs, key=lambda each: each.history[-1])
    if part is not stream:
        log.info(f"restarts compete on a sample of {len(part.codes):,} symbols")
        # Zeros that only the sample earned would make the rest impossible.
        pairs = zip(best.parameters, template, strict=True)
        opened = Parameters(*(normalized(found + 1e-9, allowed) for found, allowed in pairs))
        (best,) = climb([opened], stream, schedule)
    return best, climbs


def _free(template: Parameters, contexts: Contexts) -> int:
    """How many numbers training chooses. Contexts shorter than the order follow from the rest."""
    levels = contexts.levels
    tables = *template[:2], template.emissions[:, levels[-1]] if levels else template.emissions
    return sum(np.count_nonzero(table) - table.size // table.shape[-1] for table in tables)


def _report(
    model: HMM, template: Parameters, best: Climb, climbs: list[Climb], sequences: SequenceSet
) -> Fit:
    states, score = len(model.states), best.history[-1]
    free = _free(template, model.context_table)
    bic = float(free * np.log(observed(sequences)) - 2 * score)
    restarts = {
        "states": [states] * len(climbs),
        "restart": np.arange(1, len(climbs) + 1),
        "iterations": [len(each.history) - 1 for each in climbs],
        "log_likelihood": [each.history[-1] for each in climbs],
        "converged": [each.converged for each in climbs],
    }
    row = {"states": states, "log_likelihood": score, "parameters": free, "bic": bic}
    candidate = {key: [value] for key, value in (row | {"converged": best.converged}).items()}
    if best.stalled:
        log.info("%s: the pseudocounts outweigh the data; try a lower `pseudocount`", model.summary)
    history = np.array(best.history)
    return Fit(model, history, best.converged, bic, Table(restarts), Table(candidate))


def refit(model: HMM, sequences: SequenceSet, schedule: Schedule, restarts: int, seed: int) -> Fit:
    """What `HMM.fit` does."""
    observed(sequences)
    stream = stream_of(sequences, model.context_table)
    best, climbs = _search(model.parameters, True, stream, schedule, restarts, seed)
    if np.isinf(best.history[-1]):
        model.require_possible(sequences, model.scores(sequences))
    trained = model.replace(parameters=best.parameters, description="")
    return _report(trained, model.parameters, best, climbs, sequences)


def _commonest_first(model: HMM) -> HMM:
    order = np.argsort(-model.occupancy, kind="stable")
    start, transitions, emissions = model.parameters
    moved = Parameters(start[order], transitions[np.ix_(order, order)], emissions[order])
    return model.replace(parameters=moved)


@public_call
def train(
    sequences: SequenceLike,
    *,
    states: int | Iterable[int] = 2,
    order: int = 0,
    topology: str = "full",
    alphabet: Alphabet | str | None = None,
    method: str = "baum-welch",
    restarts: int = RESTARTS,
    iterations: int | None = None,
    tolerance: float | None = None,
    pseudocount: float | None = None,
    seed: int = 0,
    threads: int | None = None,
    client: Client | None = None,
) -> Fit:
    """Learn a model from seeded random starts. Of several numbers of states, BIC chooses.

    A restart ends after `iterations` (1,000), or when its last gain in log-likelihood and the
    gain still to come are both under `tolerance` (0.01, or 1e-7 a symbol if that is more).
    `pseudocount` (0.1) is added to every count that the topology allows.
    """
    schedule = Schedule.of(method, iterations, tolerance, pseudocount, threads)
    counts = list(states) if isinstance(states, Iterable) else [states]
    if not counts or min(counts) < 1:
        raise OptionError("`states` is at least 1")
    checks.state_names(None, max(counts))
    if topology not in TOPOLOGIES:
        raise OptionError(f"`topology` is one of {', '.join(TOPOLOGIES)}, not {topology!r}")
    found = training_set(sequences, alphabet)
    stream, fits = counted_stream(found, order), []
    for count in counts:
        template = _template(count, topology, stream)
        best, climbs = _search(template, False, stream, schedule, restarts, seed)
        model = HMM.of(best.parameters, stream.contexts, found.alphabet)
        model = _commonest_first(model) if topology == "full" else model
        fits.append(_report(model, template, best, climbs, found))
    return replace(
        min(fits, key=lambda fit: fit.bic),
        restarts=Table.concatenate(fit.restarts for fit in fits),
        candidates=Table.concatenate(fit.candidates for fit in fits),
    )
