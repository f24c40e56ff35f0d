from collections import Counter

import numpy as np
import pytest
from numpy.testing import assert_allclose

import seqpat
from benchmarks.datasets import DATA
from seqpat import hmm
from seqpat.errors import DataError, LimitError, OptionError
from seqpat.hmm import HMM, baum_welch
from tests.hmm import naive

CASINO = HMM([0.5, 0.5], [[0.95, 0.05], [0.1, 0.9]], [[1 / 6] * 6, [0.1] * 5 + [0.5]], "123456")


def test_the_casino_is_recovered_and_bic_counts_its_dice():
    fit = hmm.train(CASINO.sample(20_000).sequences, states=range(1, 4), restarts=3, iterations=200)
    assert fit.converged
    assert fit.candidates["parameters"].tolist() == [5, 13, 23]
    assert_allclose(fit.model.transitions, CASINO.transitions, atol=0.02)
    assert_allclose(fit.model.emissions, CASINO.emissions, atol=0.03)


def test_lambda_has_its_known_halves():
    genome = seqpat.read(DATA / "lambda.fa")
    fit = hmm.train(genome)
    assert fit.log_likelihood == pytest.approx(fit.model.score(genome))
    assert abs(fit.model.viterbi(genome).segments["end"] - 22_000).min() < 1000
    assert fit.spread < 1
    assert hmm.train(genome, iterations=20).spread > 100  # some restarts are still on a plateau


@pytest.mark.parametrize("method", ["baum-welch", "viterbi"])
@pytest.mark.parametrize("pseudocount", [0, 0.1, 5])
def test_the_likelihood_never_falls_and_zeros_stay(method, pseudocount, rng):
    for order in (0, 1, 2):
        model = naive.random_model(rng, 3, order=order, zeros=0.3)
        data = model.sample(200, count=3).sequences
        fit = model.fit(data, method=method, pseudocount=pseudocount, restarts=2, iterations=30)
        assert (np.diff(fit.log_likelihoods) >= 0).all()
        for old, new in zip(model.parameters, fit.model.parameters, strict=True):
            assert not new[old == 0].any()
            assert_allclose(new.sum(axis=-1), 1)


def test_the_cap_and_a_plateau_are_not_convergence():
    rolls = CASINO.sample(5000).sequences
    assert not hmm.train(rolls, iterations=3).converged
    mean = np.bincount(rolls.codes) / 5000
    nudge = np.array([-1, -1, -1, -1, -1, 5]) * 1e-4
    fit = HMM([0.5, 0.5], [[0.9, 0.1], [0.1, 0.9]], [mean + nudge, mean - nudge], "123456").fit(
        rolls
    )
    assert np.diff(fit.log_likelihoods)[0] < 0.01
    assert fit.converged
    assert fit.log_likelihood > CASINO.score(rolls)


def test_unseen_symbols_and_unused_states_leave_proper_rows():
    model = HMM([1, 0], [[1, 0], [0.5, 0.5]], [[0.25] * 4] * 2, "dna")
    bare = model.fit("AAAC", pseudocount=0).model
    assert bare.emissions.tolist() == [[0.75, 0.25, 0, 0], [0.25] * 4]
    assert bare.transitions.tolist() == model.transitions.tolist()
    assert np.isfinite(hmm.train("AAAAAAAC").model.score("GT"))
    assert np.isfinite(hmm.train("A", states=3, order=2).log_likelihood)
    with pytest.raises(DataError, match="nothing to learn"):
        hmm.train("NNNN")


def test_threads_change_nothing_and_large_inputs_are_sampled(monkeypatch):
    monkeypatch.setattr(baum_welch, "_SAMPLE", 40_000)
    rolls = CASINO.sample(300_000, count=2).sequences
    one, two = (hmm.train(rolls, restarts=2, iterations=5, threads=n) for n in (1, 2))
    assert one.model == two.model
    assert one.log_likelihood == pytest.approx(one.model.score(rolls))


def test_left_to_right_finds_the_parts_in_order():
    data = ["A" * n + "C" * 30 + "G" * (50 - n) for n in range(10, 40)]
    model = hmm.train(data, states=3, topology="left-to-right").model
    assert model.emissions.argmax(axis=1).tolist() == [0, 1, 2]
    assert not np.tril(model.transitions, -1).any()


@pytest.mark.parametrize(
    "options",
    [{"states": 0}, {"order": -1}, {"restarts": 0}, {"pseudocount": np.nan}, {"method": "x"}],
)
def test_bad_options(options):
    with pytest.raises(OptionError):
        hmm.train("ACGT", **options)


def test_tosses_are_not_taken_for_ambiguous_dna():
    assert hmm.markov_chain("HHTHTTTT", order=0, pseudocount=0).emissions.tolist() == [
        [3 / 8, 5 / 8]
    ]
    assert hmm.train("HHTHTTTT", alphabet="dna").model.alphabet == seqpat.DNA


def test_any_characters_can_be_stated_as_the_alphabet():
    assert hmm.markov_chain("ACAC", alphabet="text").symbols == ("A", "C")


def test_classes_can_be_given_by_name():
    models = hmm.class_models({"x": "AAAA", "y": "CCCC", "z": "GGGG"}, {"y": 2, "x": 1})
    assert {label: model.emissions.argmax() for label, model in models.items()} == {1: 0, 2: 1}


def test_too_many_states():
    with pytest.raises(LimitError):
        hmm.train("ACGT", states=5000)


def regions(*rows):
    return seqpat.Regions(
        dict(zip(("name", "start", "end", "label"), zip(*rows, strict=True), strict=True))
    )


def test_regions_and_label_sequences_count_alike():
    data = {"x": "AAACGCGAAT", "y": "CGAA"}
    painted = hmm.from_labels(
        data, regions(("x", 3, 7, "i"), ("y", 0, 2, "i")), background="b", pseudocount=0
    )
    assert painted == hmm.from_labels(data, {"y": "iibb", "x": "bbbiiiibbb"}, pseudocount=0)
    assert_allclose(painted.transitions, [[5 / 6, 1 / 6], [2 / 6, 4 / 6]])
    assert_allclose(painted.emissions, [[7 / 8, 0, 0, 1 / 8], [0, 0.5, 0.5, 0]])
    assert painted.start.tolist() == [0.5, 0.5]


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (regions(("x", 0, 3, "a"), ("x", 2, 4, "b")), "overlaps 'a'"),
        (regions(("x", 0, 9, "a")), "ends past"),
        (regions(("chrX", 0, 2, "a")), "they name 'chrX'"),
        ("aab", "4 symbols and 3 labels"),
    ],
)
def test_bad_labels(labels, message):
    with pytest.raises(DataError, match=message):
        hmm.from_labels({"x": "ACGT"}, labels)


def test_a_chain_is_its_counts(rng):
    text = "".join(rng.choice(list("ACGT"), 3000))
    chain = hmm.markov_chain([text, "NNN"], order=3, pseudocount=0)
    words = Counter(text[k : k + 4] for k in range(len(text) - 3))
    wanted = np.array([words["GAT" + base] for base in "ACGT"])
    assert_allclose(chain.emissions[0, chain.contexts.index("GAT")], wanted / wanted.sum())


def test_a_chain_over_hundreds_of_calls_lists_only_the_contexts_seen(rng):
    calls = rng.integers(0, 300, 400).astype(str).tolist()
    known, strange = seqpat.core.gather(
        [calls * 3], [calls[:50], [*calls[:49], "new"], calls[49::-1]]
    )
    chain = hmm.markov_chain(known, order=4)
    assert len(chain.contexts) < 1600
    usual, odd, backwards = scores = chain.scores(strange)
    assert usual > odd > backwards > -np.inf
    assert_allclose(-hmm.surprises(chain, strange).reshape(3, 50).sum(axis=1), scores)
    assert scores[2] == pytest.approx(naive.forward_backward(chain, strange[2].codes)[0])


@pytest.mark.parametrize("states", [1, 2])
def test_a_model_for_each_class(states, rng):
    sources = [naive.random_model(rng, 1, order=1) for _ in range(3)]
    data = [record for source in sources for record in source.sample(300, count=6).sequences]
    models = hmm.class_models(data[::2], "aaabbbccc", states=states, order=1)
    assert list(models) == ["a", "b", "c"]
    best = hmm.class_scores(models.values(), data[1::2]).argmax(axis=1)
    assert best.tolist() == [0, 0, 0, 1, 1, 1, 2, 2, 2]


def test_squarem_reaches_the_top_of_a_ridge_in_fewer_steps(monkeypatch):
    emissions = [[0.5, 0.25, 0.2, 0.05], [0.05, 0.2, 0.25, 0.5]]
    truth = HMM([0.5, 0.5], [[0.7, 0.3], [0.35, 0.65]], emissions, "abcd")
    data = truth.sample(20_000).sequences
    start = HMM([0.5, 0.5], [[0.9, 0.1], [0.1, 0.9]], np.add(emissions, 1) / 5, "abcd")
    fast = start.fit(data, tolerance=1e-4)
    monkeypatch.setattr(baum_welch.Restart, "accelerate", lambda _, current, step: step)
    plain = start.fit(data, tolerance=0, iterations=2 * fast.iterations)
    assert fast.converged
    assert (np.diff(fast.log_likelihoods) >= 0).all()
    assert fast.log_likelihood == pytest.approx(fast.model.score(data))
    assert fast.log_likelihood > plain.log_likelihood


@pytest.mark.parametrize("seed", range(3))
def test_a_step_that_the_pseudocounts_pull_down_ends_nothing(seed):
    data = CASINO.sample(2000, seed=seed).sequences
    fit = hmm.train(data, pseudocount=3, restarts=4)
    assert fit.restarts["converged"].all()
    assert fit.log_likelihood == pytest.approx(fit.model.score(data))


@pytest.mark.parametrize(
    "options",
    [{"states": 1, "order": 32}, {"order": 9}, {"states": 500}, {"states": range(2, 400)}],
)
def test_models_too_large_for_their_data_are_refused(options):
    with pytest.raises(LimitError, match="48,502 symbols"):
        hmm.train(DATA / "lambda.fa", **options)
