from dataclasses import replace
from functools import reduce

import numpy as np
import pytest
from numpy.testing import assert_allclose

import seqpat
from seqpat import hmm
from seqpat.core.circles import rotated
from seqpat.errors import DataError
from seqpat.hmm import HMM, _passes, model
from tests.hmm import naive

HALVES = HMM([1, 0], [[0.99, 0.01], [0.01, 0.99]], [[0.9, 0.1, 0, 0], [0, 0.1, 0, 0.9]], "dna")


def circles(rows, circular=True):
    found = seqpat.sequences(rows, alphabet="dna")
    return replace(found, circular=np.broadcast_to(circular, len(found)))


def round_trips(chosen, codes):
    """The posteriors and the likelihood over all paths that end where they began."""
    emitted = np.exp(naive.logs(chosen, np.tile(codes, 2))[2][len(codes) :])
    steps = [row[:, None] * chosen.transitions for row in emitted]
    loops = [reduce(np.matmul, steps[t:] + steps[:t]).diagonal() for t in range(len(codes))]
    return loops / loops[0].sum(), np.log(loops[0].sum())


@pytest.mark.kernel
@pytest.mark.parametrize(("states", "order"), [(1, 3), (2, 0), (2, 2)])
def test_circles_among_lines_score_as_closed_paths(states, order, rng, monkeypatch):
    monkeypatch.setattr(_passes, "LONGEST_SPAN", 512)
    chosen = naive.random_model(rng, states, order=order)
    rows = [str(chosen.sample(n, seed=n).sequences[0]) for n in (30, 150, 0, 60, 700, 45)]
    data = circles(rows, [False, True, True, True, False, True])
    scores, posteriors = chosen.scores(data), chosen.posteriors(data)
    for k in (0, 1, 3, 4, 5):
        if data.circular[k]:
            shares, score = round_trips(chosen, data[k].codes)
        else:
            score, shares, _ = naive.forward_backward(chosen, data[k].codes)
        assert scores[k] == pytest.approx(score)
        assert_allclose(posteriors[slice(*data.offsets[k : k + 2])], shares, atol=1e-6)
    if states == 1:
        assert_allclose(data.sums(hmm.surprises(chosen, data)), -scores)


@pytest.mark.parametrize("method", ["baum-welch", "viterbi"])
def test_training_does_not_depend_on_the_cut(method):
    data = circles(HALVES.sample(600, count=2).sequences)
    one, two = (
        hmm.train(rotated(data, np.array(cuts)), order=1, restarts=2, method=method)
        for cuts in ([0, 0], [77, 599])
    )
    assert one.model == two.model
    assert one.converged
    if method == "baum-welch":
        assert one.log_likelihood == pytest.approx(one.model.score(data))


def test_contexts_and_labels_wrap():
    assert hmm.markov_chain(circles(["ACG"]), order=5, pseudocount=0).score(circles(["GAC"])) == 0
    counted = hmm.from_labels(circles(["AAAACC"]), "xxxxyy", pseudocount=0)
    assert counted.transitions.tolist() == [[3 / 4, 1 / 4], [1 / 2, 1 / 2]]
    assert_allclose(counted.start, [2 / 3, 1 / 3])


@pytest.mark.parametrize("cut", [0, 3, 40, 55, 99])
def test_a_segment_across_the_origin_is_one_row(cut, monkeypatch):
    monkeypatch.setattr(model, "_BATCH", 16)
    data = rotated(circles(["T" * 40 + "A" * 60, "TTT"]), np.array([cut, 1]))
    starts = sorted([(-cut % 100, 40, "state2"), ((40 - cut) % 100, 60, "state1")])
    for path in (HALVES.viterbi(data), HALVES.posterior_path(data)):
        found = [(row["start"], row["end"] - row["start"], row["state"]) for row in path.segments]
        assert found == [*starts, (0, 3, "state2")]
    expected = np.log([0.9, 0.99, 0.01]) @ [100, 98, 2]
    assert HALVES.viterbi(data).log_probabilities[0] == pytest.approx(expected)


def test_impossible_circles_and_models_with_a_beginning():
    assert HALVES.scores(circles(["AAGA"])).tolist() == [-np.inf]
    with pytest.raises(DataError, match="'G' at position 3"):
        HALVES.viterbi(circles(["AAGA"]))
    onward = HMM([1, 0], [[0.9, 0.1], [0, 1]], HALVES.emissions, "dna")
    assert onward.score(circles(["AAATT"])) == onward.score("AAATT")
