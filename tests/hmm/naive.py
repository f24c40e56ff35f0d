"""Every path written out, and the textbook recursions on logarithms."""

from itertools import product

import numpy as np

from seqpat.hmm import HMM


def random_model(rng, states, symbols="dna", *, order=0, zeros=0.0, tiny=0.0):
    """`zeros` and `tiny` are the shares of entries that are 0 and 1e-300."""
    count = 4 if symbols == "dna" else len(symbols)

    def rows(*shape):
        table = rng.random(shape) + 0.01
        chance = rng.random(shape)
        lesser = table < table.max(axis=-1, keepdims=True)
        table[lesser & (chance < zeros)] = 0
        table[lesser & (chance > 1 - tiny)] = 1e-300
        return table / table.sum(axis=-1, keepdims=True)

    return HMM(rows(states), rows(states, states), rows(states, *[count] * (order + 1)), symbols)


def contexts_of(model, codes):
    """The number of the longest listed context before each position."""
    index, codes = model.context_table.index, list(map(int, codes))
    runs = (
        (tuple(codes[s:t]) for s in range(max(0, t - model.order), t + 1))
        for t in range(len(codes))
    )
    return [next(index[run] for run in candidates if run in index) for candidates in runs]


def logs(model, codes):
    """Start, transitions, and the emissions by position and state."""
    emitted = np.ones((len(codes), len(model.states)))
    for t, context in enumerate(contexts_of(model, codes)):
        if codes[t] < len(model.symbols):
            emitted[t] = model.parameters.emissions[:, context, codes[t]]
    with np.errstate(divide="ignore"):
        return np.log(model.start), np.log(model.transitions), np.log(emitted)


def path_score(model, codes, path):
    start, moves, emitted = logs(model, codes)
    path = np.asarray(path, int)
    return start[path[0]] + moves[path[:-1], path[1:]].sum() + emitted[range(len(path)), path].sum()


def all_paths(model, codes):
    paths = np.array(list(product(range(len(model.states)), repeat=len(codes))))
    return paths, np.array([path_score(model, codes, path) for path in paths])


def forward_backward(model, codes):
    """The log-likelihood, the posteriors and the expected transition counts."""
    start, moves, emitted = logs(model, codes)
    forward, backward = np.zeros_like(emitted), np.zeros_like(emitted)
    forward[0] = start + emitted[0]
    for t in range(1, len(codes)):
        forward[t] = np.logaddexp.reduce(forward[t - 1, :, None] + moves) + emitted[t]
        backward[-t - 1] = np.logaddexp.reduce(moves + emitted[-t] + backward[-t], axis=1)
    score = np.logaddexp.reduce(forward[-1])
    if np.isinf(score):
        return score, None, None
    pairs = forward[:-1, :, None] + moves + (emitted + backward)[1:, None]
    return score, np.exp(forward + backward - score), np.exp(pairs - score).sum(axis=0)


def best_score(model, codes):
    start, moves, emitted = logs(model, codes)
    best = start + emitted[0]
    for row in emitted[1:]:
        best = (best[:, None] + moves).max(axis=0) + row
    return best.max()
