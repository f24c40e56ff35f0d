import json
from pathlib import Path

import pytest

import seqpat
from seqpat.errors import DataError
from seqpat.hmm import HMM, from_labels, markov_chain
from tests.hmm import naive

BY_HAND = {
    "alphabet": "123456",
    "states": ["fair", "loaded"],
    "start": [0.5, 0.5],
    "transitions": [[0.95, 0.05], [0.1, 0.9]],
    "emissions": {"fair": [0.167] * 6, "loaded": [0.1] * 5 + ["1/2"]},
}


def test_version_1_loads_for_good():
    model = HMM.load(Path(__file__).with_name("version1.json"))
    assert (model.states, model.symbols) == (("idle", "busy"), ("open", "read", "close"))
    assert model.reading == {"column": "call", "group_by": "pid"}
    assert model.start.tolist() == [1, 0]
    assert model.transitions.tolist() == [[0.75, 0.25], [0.125, 0.875]]
    assert model.contexts == ("", "open", "read", "open read")
    busy = [[0.25, 0.5, 0.25], [0, 1, 0], [0, 0.75, 0.25], [0, 0.5, 0.5]]
    assert model.emissions.tolist() == [[[0.5, 0.25, 0.25]] * 4, busy]


def test_saving_loses_nothing(rng, tmp_path):
    odd = seqpat.sequence(["a b", "a", "b", '"\t', "", "é", "a", "b", "a b"])
    models = [naive.random_model(rng, 9, order=k, zeros=0.8, tiny=0.1) for k in range(3)]
    models += [markov_chain(data, order=2) for data in (odd, "to be,\nor not", "MKVLEEF")]
    for model in (*models, HMM.load("cpg")):
        model.save(tmp_path / "model.json.gz")
        assert HMM.load(tmp_path / "model.json.gz") == model


def test_written_by_hand(file):
    text = json.dumps(BY_HAND, indent=1).replace("\n", "\r\n")
    model = HMM.load(file(text.encode("utf-16")))
    assert model.emissions[:, 5].tolist() == pytest.approx([1 / 6, 0.5])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"transitions": [[0.95, 0.05], [0.2, 0.9]]}, "transitions from 'loaded': the sum is 1.1"),
        ({"transitions": {"fair": [1, 0]}}, "transitions from 'loaded': the row is missing"),
        ({"start": {"fiar": 1}}, "start: 'fiar' is not one of 'fair', 'loaded'"),
        ({"start": [True, "x"]}, "start: true is not a number"),
        ({"emissions": [[1], [1]]}, "emissions of 'fair': expected 6 entries, not 1"),
        ({"emissions": [{"1": {"1": 0.5}}] * 2}, "emissions of 'fair' after '1': the sum is 0.5"),
        ({"emissions": [{"7": {"1": 1}}] * 2}, "'7' is not a run"),
        ({"emissions": [{"12": {"1": 1}}] * 2}, "'12' needs a row for '1'"),
        ({"version": 3}, "upgrade seqpat"),
        ({"encoder": 7}, "encoder: expected"),
        ({"alphabet": 6}, "alphabet: expected"),
        ({"alphabet": "112345"}, "each symbol once"),
        ({"states": ["a", "a"]}, "different names"),
        ({"reading": {"path": "x"}}, "reading: expected"),
        ({"emission": []}, "'emission' is not a part"),
    ],
)
def test_loading_names_what_is_wrong(change, message, file):
    with pytest.raises(DataError, match=message):
        HMM.load(file(json.dumps(BY_HAND | change)))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{\n"a" 1}', "line 2"),
        ("[]", "not a seqpat model"),
        ('{"a": 1, "a": 1}', "twice"),
        ("{}", "lacks"),
    ],
)
def test_what_is_not_a_model(text, message, file):
    with pytest.raises(DataError, match=message):
        HMM.load(file(text))


def test_version_2_loads_for_good():
    model = HMM.load(Path(__file__).with_name("version2.json"))
    assert model.encoder == "chain,steps:100,differences:false"
    assert model.emissions.tolist() == [[0.25, 0.75]]


def test_codes_of_another_encoder_are_refused(cli, file):
    ours, other = (
        file(f">x encoder=chain,steps:{steps} circular=true\n0011223344556677\n", f"{steps}.fa")
        for steps in (16, 32)
    )
    cli("hmm", "train", ours, "--iterations", 3, "-o", "ours.json")
    cli("hmm", "sample", "ours.json", "-o", "drawn.fa")
    assert "encoder=chain,steps:16" in Path("drawn.fa").read_text()
    cli("hmm", "score", "drawn.fa", "-m", "ours.json")
    codes, model = seqpat.read(ours), HMM.load("ours.json")
    plain = markov_chain(str(codes[0]), alphabet=codes.alphabet)
    plain.save("plain.json")
    assert json.loads(Path("plain.json").read_text())["version"] == 1
    assert plain.score(Path(other)) < 0
    counted = from_labels(codes, "aaaaaaaabbbbbbbb")
    for made in (model, markov_chain(codes), counted, plain.fit(codes).model):
        assert made.score(codes[0]) < 0
        for call in (made.viterbi, made.posteriors, made.score, made.fit):
            for given in (Path(other), seqpat.read(other), list(seqpat.read(other))):
                with pytest.raises(DataError, match=r"steps:16 and chain,steps:32"):
                    call(given)
