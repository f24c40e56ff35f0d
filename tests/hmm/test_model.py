import pickle
import tracemalloc

import numpy as np
import pandas
import pytest
from numpy.testing import assert_allclose

import seqpat
from benchmarks.datasets import packaged
from seqpat.errors import DataError
from seqpat.hmm import HMM, posterior_track, score_table
from tests.hmm import naive

COIN = HMM([0.5, 0.5], [[0.9, 0.1], [0.1, 0.9]], [[0.5, 0.5], [0.9, 0.1]], "HT", states="FL")
WEATHER = HMM([1], [[1]], [[0.1, 0.4, 0.5]], ["walk", "shop", "clean"])


def test_is_immutable_and_pickles():
    with pytest.raises(AttributeError):
        COIN.states = ("a", "b")
    with pytest.raises(ValueError, match="read-only"):
        COIN.transitions[0, 0] = 1
    model = COIN.replace(description="two coins", reading={"symbols": "chars"})
    copy = pickle.loads(pickle.dumps(model))
    assert (copy, copy.description, copy.reading) == (COIN, "two coins", {"symbols": "chars"})
    assert not copy.transitions.flags.writeable
    assert copy.score("HT") == COIN.score("HT")


def test_results_print_their_first_rows():
    assert repr(COIN).splitlines()[2].split()[:4] == ["F", "0.5", "0.5", "10"]
    assert repr(COIN.viterbi("TTHTTHHHHHHHHHHH")).splitlines()[-1].split() == ["a", "5", "16", "L"]
    assert repr(COIN.viterbi("")) == "StatePath(0 positions, 2 states)"


def test_a_reading_that_could_not_be_loaded_is_refused():
    with pytest.raises(DataError, match="reading: expected"):
        COIN.replace(reading={"symbol": "words"})


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        (([0.5, 0.6], np.eye(2), np.eye(2)), "start: the sum is 1.1"),
        (([1, 0], [[1, 0], [0.999, 0.01]], np.eye(2)), "transitions from 'state2'"),
        (([1, 0], np.eye(2), [[1, 0], [-1, 2]]), "emissions of 'state2': -1 is not"),
        (([1, 0], np.eye(2), [[1, 0], [np.nan, 1]]), "nan is not"),
        (([1, 0], np.eye(3), np.eye(2)), "transitions: expected the shape"),
        (([1, 0], np.eye(2), [[1, 0], [1]]), "rows of one length"),
        (([1, 0], np.eye(2), np.eye(3)), "2 states and 2 symbols"),
    ],
)
def test_a_wrong_row_is_named(tables, message):
    with pytest.raises(DataError, match=message):
        HMM(*tables, "HT")


def test_every_form_of_input():
    score = COIN.score("HHT")
    for form in (
        b"HHT",
        list("HHT"),
        pandas.Series(list("HHT")),
        ["HHT"],
        {"x": "HHT"},
        seqpat.sequence("HHT"),
        np.array([0, 0, 1]),
    ):
        assert COIN.score(form) == score
    assert COIN.scores(["HHT", "", "HHT"]).tolist() == [score, 0, score]
    for form in ("walk clean", ["walk", "clean"], [["walk"], ["clean"]], np.array([0, 2])):
        assert WEATHER.score(form) == pytest.approx(np.log(0.05))
    with pytest.raises(DataError, match="position 2"):
        COIN.score("HXT")


def test_new_symbols_are_announced_once(caplog):
    with caplog.at_level("INFO", "seqpat"):
        score_table(WEATHER, ["walk", "swim", ""])
    assert sum("'swim'" in message or "missing" in message for message in caplog.messages) == 1


def test_unknown_and_new_symbols_are_missing(rng):
    model = naive.random_model(rng, 3)
    summed = np.logaddexp.reduce(model.scores([f"AC{base}G" for base in "ACGT"]))
    assert model.score("acNg") == pytest.approx(summed)
    assert model.score("NNNN") == pytest.approx(0, abs=1e-12)
    for form in (
        ["walk", "swim"],
        "walk swim",
        {"x": "walk swim"},
        seqpat.sequence(["swim", "walk"]),
    ):
        assert WEATHER.score(form) == pytest.approx(np.log(0.1))
    assert score_table(WEATHER, ["walk", "swim"])["missing"].tolist() == [1]
    with pytest.raises(DataError, match="knows none"):
        WEATHER.score(["swim"])


def test_an_impossible_sequence_is_said_to_be_so():
    model = HMM([1, 0], [[0.5, 0.5], [0, 1]], np.eye(2), "HT")
    data = {"fine": "HHTT", "bad": "HHTHT"}
    assert np.isinf(model.scores(data)).tolist() == [False, True]
    assert score_table(model, data)["log_odds"][1] == -np.inf
    for call in (model.viterbi, model.posteriors, model.posterior_path, model.fit):
        with pytest.raises(DataError, match=r"'bad' is impossible.*'H' at position 4"):
            call(data)


def test_segments_keep_records_and_coordinates(monkeypatch):
    monkeypatch.setattr("seqpat.hmm.model._BATCH", 4)
    model = HMM([0.5, 0.5], [[0.5, 0.5]] * 2, np.eye(2), "HT", states="ht")
    part = seqpat.sequence("HHTTTTTTTTTH", name="b", alphabet="HT")[2:]
    rows = model.viterbi({"a": "HHHT", "none": "", "b": part}).segments.columns.values()
    wanted = [("a", 0, 3, "h"), ("a", 3, 4, "t"), ("b", 2, 11, "t"), ("b", 11, 12, "h")]
    assert list(zip(*rows, strict=True)) == wanted
    assert len(model.viterbi("").segments) == 0


def test_the_track_is_the_rounded_posterior():
    data = COIN.sample(500, count=2).sequences
    track = seqpat.Regions.concatenate(posterior_track(COIN, data, "L"))
    values = np.repeat(track["score"], track["end"] - track["start"])
    assert_allclose(values, COIN.posteriors(data)[:, 1], atol=0.00051)


def test_samples_follow_the_model_and_the_seed(rng):
    model = naive.random_model(rng, 2, order=1, zeros=0.3)
    drawn = model.sample(100, count=3000)
    counted = seqpat.hmm.from_labels(drawn.sequences, drawn, order=1, pseudocount=0)
    order = [counted.states.index(name) for name in model.states]
    assert_allclose(counted.transitions[np.ix_(order, order)], model.transitions, atol=0.01)
    assert np.isfinite(model.score(drawn.sequences))
    texts = [str(model.sample(50, seed=seed).sequences[0]) for seed in (1, 1, 2)]
    assert texts[0] == texts[1] != texts[2]


def test_a_long_sequence_neither_underflows_nor_fills_memory():
    """With equal emissions in all states, the likelihood has a closed form."""
    length, emissions = 20_000_000, [[0.1, 0.2, 0.3, 0.4]] * 8
    model = HMM([1 / 8] * 8, np.eye(8) * 0.92 + 0.01, emissions, "dna")
    data = seqpat.sequence(b"ACGT" * (length // 4))
    model.fit("ACGT")
    tracemalloc.start()
    fit = model.fit(data, iterations=1, pseudocount=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert_allclose(fit.log_likelihoods, length * np.log([0.0024, 0.25**4]) / 4, rtol=1e-12)
    assert peak < 2 * length


def test_the_cpg_model_is_what_its_method_gives_and_agrees_with_emboss():
    from benchmarks.hmm import cpg_agreement, fit_cpg

    for ours, theirs in zip(HMM.load("cpg").parameters, fit_cpg().parameters, strict=True):
        assert_allclose(ours, theirs, rtol=1e-12)
    agreement = cpg_agreement(seqpat.read(packaged("human_embl"))["BA000025"])
    assert agreement["their long ones that we touch"] > 0.9
    assert agreement["ours that they touch"] > 0.7
