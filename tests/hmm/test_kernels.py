import numpy as np
import pytest
from numpy.testing import assert_allclose

import seqpat
from seqpat.core import DNA, SequenceSet
from seqpat.hmm import HMM, _engines, _passes
from seqpat.hmm.observations import Observations
from tests.hmm import naive

pytestmark = pytest.mark.kernel


@pytest.fixture(params=["dense", "sparse"])
def engine(request, monkeypatch):
    if request.param == "sparse":
        monkeypatch.setattr(_engines, "_DENSE_STATES", 0)


@pytest.fixture
def small_spans(monkeypatch):
    monkeypatch.setattr(_passes, "LONGEST_SPAN", 1024)
    monkeypatch.setattr(_passes, "_KEPT_POINTERS", 2048)
    monkeypatch.setattr(_passes, "_WORTH_THREADS", 0)


def emitted_by(model, lengths, rng):
    """Records that the model can emit, with some symbols missing where that keeps them so."""
    rows = [model.sample(n, seed=rng.integers(1 << 30)).sequences.codes for n in lengths]
    codes = np.concatenate(rows)
    if model.parameters.emissions.all() or not model.order:
        codes[rng.random(len(codes)) < 0.03] = DNA.index["N"]
    return SequenceSet(codes, np.cumsum([0, *lengths]), DNA, tuple(map(str, range(len(lengths)))))


def check(model, found, threads=1):
    scores, posteriors = model.scores(found), model.posteriors(found, threads=threads)
    decoded, expected = model.viterbi(found, threads=threads), model.parameters.zeros()
    assert not scores[found.lengths == 0].any()
    for k in np.flatnonzero(found.lengths):
        span = slice(*found.offsets[k : k + 2])
        codes = found.codes[span]
        score, wanted, pairs = naive.forward_backward(model, codes)
        assert scores[k] == pytest.approx(score, rel=1e-11, abs=1e-11)
        assert_allclose(posteriors[span], wanted, atol=1e-8)
        best = pytest.approx(naive.best_score(model, codes), rel=1e-11)
        assert decoded.log_probabilities[k] == best
        assert naive.path_score(model, codes, decoded.path[span]) == best
        expected.start[:] += wanted[0]
        expected.transitions[:] += pairs
        for t, context in enumerate(naive.contexts_of(model, codes)):
            if codes[t] < 4:
                expected.emissions[:, context, codes[t]] += wanted[t]
    ((_, counts),) = _passes.expect(
        [model.parameters], Observations.of(found, model.context_table), threads
    )
    for ours, theirs in zip(counts, expected, strict=True):
        assert_allclose(ours, theirs, rtol=1e-7, atol=1e-8)
    chosen = posteriors[range(len(posteriors)), model.posterior_path(found).path]
    assert_allclose(chosen, posteriors.max(axis=1), atol=1e-12)


@pytest.mark.parametrize("states", [1, 2, 3])
def test_equal_to_every_path_written_out(states, engine, rng):
    for trial in range(12):
        model = naive.random_model(rng, states, order=trial % 3, zeros=0.3 * (trial % 2))
        found = emitted_by(model, [1 + trial % 5], rng)
        paths, scores = naive.all_paths(model, found.codes)
        total = np.logaddexp.reduce(scores)
        assert model.score(found) == pytest.approx(total, abs=1e-12)
        assert model.viterbi(found).log_probability == pytest.approx(scores.max(), abs=1e-12)
        wanted = np.einsum("p,pts->ts", np.exp(scores - total), np.eye(states)[paths])
        assert_allclose(model.posteriors(found), wanted, atol=1e-12)


@pytest.mark.parametrize("states", [2, 3, 5, 8, 9, 17])
def test_equal_to_the_recursions_across_blocks_and_spans(states, engine, small_spans, rng):
    model = naive.random_model(rng, states, order=states % 3)
    check(model, emitted_by(model, [0, 1, 511, 512, 2, 0, 2100, 1, 1, 40, 0], rng), threads=2)


@pytest.mark.parametrize(("zeros", "tiny"), [(0.6, 0), (0, 0.4), (0.4, 0.4)])
@pytest.mark.parametrize("states", [2, 3, 9])
def test_zeros_and_tiny_probabilities(states, zeros, tiny, small_spans, monkeypatch, rng):
    monkeypatch.setattr(_engines, "_SPECULATIVE_SYMBOLS", 1)
    for _ in range(3):
        model = naive.random_model(rng, states, zeros=zeros, tiny=tiny)
        check(model, emitted_by(model, [1100, 7], rng))
        noise = seqpat.sequences(["".join(rng.choice(list("ACGT"), 60))])
        if np.isinf(naive.forward_backward(model, noise.codes)[0]):
            assert model.score(noise) == -np.inf
        else:
            check(model, noise)


@pytest.mark.parametrize(("states", "stay"), [(2, 0), (2, 1e9), (3, 100), (5, 0), (7, 1e3)])
def test_speculation_agrees_however_slowly_the_model_forgets(states, stay, monkeypatch, rng):
    monkeypatch.setattr(_engines, "_SPECULATIVE_SYMBOLS", 1)
    monkeypatch.setattr(_passes, "LONGEST_SPAN", 1536)
    like = naive.random_model(rng, states, order=states % 3)
    moves = like.transitions + stay * np.eye(states)
    emissions = 0.24 + 0.04 * like.parameters.emissions
    tables = like.start, moves / moves.sum(axis=1, keepdims=True), emissions
    model = HMM(*tables, "dna", contexts=like.contexts)
    for lengths in ([3700], [1, 63, 1, 1, 700, 2, 1280], [5]):
        found = emitted_by(model, lengths, rng)
        check(model, found)
        observed, out = (
            Observations.of(found, model.context_table),
            np.empty((sum(lengths), states)),
        )
        total = _passes.forward_backward(model._engines, observed, 1, out).sum()
        assert total == pytest.approx(model.score(found), rel=1e-12)


def test_a_state_left_far_behind_comes_back():
    model = HMM(
        [1, 0], [[0.999, 0.001], [0, 1]], [[0.7, 0.1, 0.1, 0.1], [0.1, 0.7, 0.1, 0.1]], "dna"
    )
    found = seqpat.sequences(["A" * 5 + "C" * 1000 + "A" * 2000])
    check(model, found)
    assert model.posteriors(found)[500, 0] == pytest.approx(1)


def test_a_state_never_reached_does_not_overflow():
    model = HMM([1, 0], np.eye(2), [[0.01, 0.33, 0.33, 0.33], [0.97, 0.01, 0.01, 0.01]], "dna")
    check(model, seqpat.sequences(["A" * 1500]))


def test_a_sparse_model_of_many_states(rng):
    moves = np.eye(300) + np.eye(300, k=1) + (rng.random((300, 300)) < 0.005)
    full = naive.random_model(rng, 300)
    model = HMM(full.start, moves / moves.sum(axis=1, keepdims=True), full.emissions, "dna")
    assert isinstance(model._engines.quickest, _engines.Sparse)
    check(model, emitted_by(model, [30, 3], rng))
