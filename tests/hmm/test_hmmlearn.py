import inspect
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from seqpat.hmm import HMM
from tests.hmm import naive

peer = pytest.importorskip("hmmlearn.hmm")
with np.errstate():  # importing these tests would make NumPy warn of underflow everywhere
    own_tests = pytest.importorskip("hmmlearn.tests.test_categorical_hmm")
from seqpat.hmm.hmmlearn import CategoricalHMM  # noqa: E402

TABLES = ("startprob_", "transmat_", "emissionprob_")


@pytest.fixture
def swapped(monkeypatch):
    monkeypatch.setattr(own_tests, "hmm", type("hmm", (), {"CategoricalHMM": CategoricalHMM}))
    np.random.seed(0)


@pytest.mark.usefixtures("swapped")
class TestWikipedia(own_tests.TestCategoricalAgainstWikipedia):
    pass


@pytest.mark.usefixtures("swapped")
class TestCategorical(own_tests.TestCategoricalHMM):
    pass


def theirs_from(model, **options):
    theirs = peer.CategoricalHMM(
        len(model.states), init_params="", implementation="scaling", **options
    )
    for name, table in zip(TABLES, (model.start, model.transitions, model.emissions), strict=True):
        setattr(theirs, name, table.copy())
    return theirs


@pytest.mark.parametrize(("states", "length"), [(2, 300_000), (8, 40_000), (27, 2000), (64, 3000)])
def test_native_results_equal_hmmlearns_iteration_by_iteration(states, length, rng):
    found = naive.random_model(rng, states).sample(length, count=2).sequences
    model, data = naive.random_model(rng, states), (found.codes[:, None].astype(int), found.lengths)
    theirs = theirs_from(model, n_iter=4, tol=0)
    assert_allclose(model.posteriors(found), theirs.predict_proba(*data), rtol=1e-8)
    score, path = theirs.decode(*data)
    assert_array_equal(model.viterbi(found).path, path)
    assert model.viterbi(found).log_probability == pytest.approx(score, rel=1e-12)
    fit = model.fit(found, iterations=4, tolerance=0, pseudocount=0)
    theirs.fit(*data)
    assert_allclose(
        fit.log_likelihoods, [*theirs.monitor_.history, theirs.score(*data)], rtol=1e-10
    )
    for ours, other in zip(fit.model.parameters, HMM.from_hmmlearn(theirs).parameters, strict=True):
        assert_allclose(ours, other, rtol=1e-8)


@pytest.mark.parametrize(
    "options", [{}, {"params": "te", "transmat_prior": 3.0}, {"algorithm": "map"}]
)
def test_a_script_gets_the_same_answers(options, rng):
    column, lengths = rng.integers(0, 5, (3000, 1)), [1, 999, 2000]
    ours, theirs = (
        kind(3, random_state=1, **options).fit(column, lengths)
        for kind in (CategoricalHMM, peer.CategoricalHMM)
    )
    ours = pickle.loads(pickle.dumps(ours))
    for name in TABLES:
        assert_allclose(getattr(ours, name), getattr(theirs, name), rtol=1e-8, atol=1e-12)
        setattr(ours, name, getattr(theirs, name))
    assert_allclose(ours.monitor_.history, theirs.monitor_.history, rtol=1e-10)
    for method in ("decode", "score_samples"):
        results = (getattr(model, method)(column, lengths) for model in (ours, theirs))
        for mine, other in zip(*results, strict=True):
            assert_allclose(mine, other, rtol=1e-8, atol=1e-12)
    assert ours.bic(column) == pytest.approx(theirs.bic(column))
    for mine, other in zip(ours.sample(200, 5), theirs.sample(200, 5), strict=True):
        assert_array_equal(mine, other, strict=True)
    assert inspect.signature(CategoricalHMM) == inspect.signature(peer.CategoricalHMM)


def test_ties_break_as_in_hmmlearn():
    model = HMM([1 / 3] * 3, [[1 / 3] * 3] * 3, [[0.5, 0.5]] * 3, "01")
    column = np.zeros((9, 1), int)
    assert_array_equal(model.to_hmmlearn().predict(column), theirs_from(model).predict(column))


def test_bad_input_fails_as_in_hmmlearn(rng):
    model = naive.random_model(rng, 2).to_hmmlearn()
    with pytest.raises(IndexError):
        model.score([[7]])
    with pytest.raises(ValueError, match="lengths"):
        model.score([[1], [2]], [1])
    with pytest.raises(ValueError, match="not fitted"):
        CategoricalHMM().score([[0]])
    assert HMM([1], [[1]], [[1, 0]], "01").to_hmmlearn().score([[1]]) == -np.inf


def test_a_subclass_keeps_its_own_emissions(rng):
    class Deaf(CategoricalHMM):
        def _compute_likelihood(self, column):
            return np.ones((len(column), 2))

    model = Deaf(2)
    vars(model).update(vars(naive.random_model(rng, 2).to_hmmlearn()))
    assert model.score([[0], [1]]) == pytest.approx(0)


def test_conversion_both_ways(rng):
    model = naive.random_model(rng, 3)
    assert HMM.from_hmmlearn(model.to_hmmlearn(), "dna") == model
    column = rng.integers(0, 4, (50, 1))
    for each in (model, HMM.from_hmmlearn(model.to_hmmlearn())):
        assert each.score(column) == pytest.approx(theirs_from(model).score(column))
