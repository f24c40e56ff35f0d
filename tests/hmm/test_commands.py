import pickle
import runpy
from pathlib import Path

import pytest
from numpy.testing import assert_allclose

import seqpat
from benchmarks.datasets import DATA
from seqpat.hmm import HMM
from tests.hmm import naive


def cells(result):
    return [line.split("\t") for line in result.stdout.splitlines()]


@pytest.fixture
def coin(tmp_path):
    model = HMM(
        [0.5, 0.5], [[0.9, 0.1], [0.1, 0.9]], [[0.99, 0.01], [0.01, 0.99]], "HT", states="ht"
    )
    model.save(tmp_path / "coin.json")
    return tmp_path / "coin.json"


def test_decode_in_every_format(cli, coin, file):
    tosses = file(">x\nHHHHTTT\n>y\nT\n")
    outputs = [word for form in ("bed", "gff3", "bedgraph", "png") for word in ("-o", f"x.{form}")]
    result = cli("hmm", "decode", tosses, "--model", coin, "-o", "-", *outputs)
    rows = ["name start end state", "x 1 4 h", "x 5 7 t", "y 1 1 t"]
    assert cells(result) == list(map(str.split, rows))
    assert Path("x.bed").read_text().startswith("x\t0\t4\th\t")
    assert "\t5\t7\t.\t.\t.\tstate=t" in Path("x.gff3").read_text()
    assert Path("x.bedgraph").read_text().endswith("y\t0\t1\t0.99\n")
    assert Path("x.png").read_bytes().startswith(b"\x89PNG")
    only = cli("hmm", "decode", coin, f"{tosses}:x:3-7", "--state", "h", "--method", "posterior")
    assert cells(only)[1:] == [["x", "3", "4", "h"]]


def test_score_against_a_null(cli, coin, file):
    for null in ([], ["--null", "uniform"]):
        header, row = cells(cli("hmm", "score", file(">x\nHH\n"), "-m", coin, *null))
        values = dict(zip(header, row, strict=True))
        assert float(values["null_log_likelihood"]) == pytest.approx(-1.386294)
        assert float(values["log_odds"]) == pytest.approx(
            HMM.load(coin).score("HH") + 1.386294, abs=1e-6
        )


@pytest.mark.parametrize("form", ["bed", "gff3", "tsv"])
def test_a_sample_and_its_states_give_the_model_back(form, cli, coin):
    cli("hmm", "sample", coin, "--length", 5000, "--count", 2, "-o", "x.fa", "-o", f"x.{form}")
    cli("hmm", "train", "x.fa", "--labels", f"x.{form}", "-o", "back.json")
    assert set(HMM.load("back.json").states) == {"h", "t"}
    assert_allclose(HMM.load("back.json").transitions, HMM.load(coin).transitions, atol=0.02)


def test_train_reports_and_writes(cli, coin):
    cli("hmm", "sample", coin, "-o", "x.fa")
    result = cli(
        "hmm", "train", "x.fa", "--states", "1-3", "--restarts", 2, "-o", "m.json", "-o", "m.tsv"
    )
    assert "with 2 states (chosen)" in result.stderr
    assert Path("m.tsv").read_text().startswith("iteration\tlog_likelihood\n0\t")
    assert "did not converge" in cli("hmm", "train", "x.fa", "-m", coin, "--iterations", 1).stderr


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("up up down\ndown left up\n", ["--symbols", "words", "--per-line"]),
        ("log in\nlog out\nlog in\n", ["--symbols", "lines"]),
        ("to be or\nnot to be", ["--symbols", "chars"]),
        ("pid,call\n1,open\n2,read it\n1,\n1,open\n", ["--column", "call", "--group-by", "pid"]),
    ],
)
def test_a_model_remembers_how_its_stream_was_cut(text, options, cli, file):
    data = file(text, "data.txt")
    cli("hmm", "train", data, *options, "--order", 1, "-o", "m.json")
    told = cli("hmm", "score", data, "-m", "m.json", *options)
    assert cli("hmm", "score", data, "-m", "m.json").stdout == told.stdout
    drawn = cli("hmm", "sample", "m.json", "--length", 30, "-o", "x.fa", "-o", "x.txt")
    scores = [cells(cli("hmm", "score", "m.json", name))[1][1:] for name in ("x.fa", "x.txt")]
    assert scores[0] == scores[1]
    assert not drawn.stdout


def test_labels_from_a_sequence_or_a_column(cli, file):
    cli(
        "hmm",
        "train",
        file(">x\nACGT\n"),
        "--labels",
        file(">x\nooII\n", "labels.fa"),
        "-o",
        "a.json",
    )
    assert HMM.load("a.json").states == ("I", "o")
    table = file("word,tag\nthe,article\ndog,noun\n", "tags.csv")
    cli("hmm", "train", table, "--column", "word", "--label-column", "tag", "-o", "b.json")
    assert [row[3] for row in cells(cli("hmm", "decode", "b.json", table))[1:]] == [
        "article",
        "noun",
    ]


def test_mistakes_are_named(cli, coin):
    globins = DATA / "globins.fa"
    assert "--model" in cli("hmm", "decode", globins, code=2).stderr
    assert "is for dna alone" in cli("hmm", "decode", globins, "-m", "cpg", code=1).stderr
    assert "no state" in cli("hmm", "decode", globins, "-m", "cpg", "--state", "x", code=2).stderr
    assert "is an input" in cli("hmm", "show", coin, "-o", coin, code=2).stderr
    assert "--states" in cli("hmm", "train", globins, "-m", coin, "--states", 3, code=2).stderr
    assert "2-8" in cli("hmm", "train", globins, "--states", "8-2", code=2).stderr


@pytest.mark.parametrize(("states", "order"), [(1, 2), (3, 0), (17, 1)])
def test_figures_name_the_states(states, order, rng, tmp_path):
    model = naive.random_model(rng, states, order=order).replace(
        states=[f"$s{k}$" for k in range(states)]
    )
    for axes in (seqpat.plot.hmm(model), seqpat.plot.decoding(model.sample(30, count=2))):
        seqpat.plot.save(axes[0], tmp_path / "x.svg")
        assert "$s0$" in (tmp_path / "x.svg").read_text()


@pytest.mark.parametrize("name", ["casino", "cpg_islands", "lambda_segments"])
def test_examples_run(name, cli):
    runpy.run_path(DATA.parent / "examples" / f"hmm_{name}.py")
    assert list(Path().glob("*.png"))


def test_segments_of_a_stream_name_their_lines(cli, file):
    log = file("ok ok\n" * 30 + "\n" + "bad bad\n" * 20, "x.log")
    cli("hmm", "train", log, "--symbols", "words", "-o", "m.json")
    rows = [
        row.split("\t") for row in cli("hmm", "decode", log, "-m", "m.json").stdout.splitlines()
    ]
    assert [row[4:] for row in rows] == [["first_line", "last_line"], ["1", "30"], ["32", "51"]]


@pytest.mark.parametrize("labelled", [False, True])
def test_python_trains_the_commands_model_of_a_stream(labelled, cli, file):
    log, tags = file("ok ok bad\nbad bad ok\n" * 9, "x.log"), file("a a b\nb b a\n" * 9, "x.tags")
    words = ["--symbols", "words", "--per-line", *["--labels", tags] * labelled]
    cli("hmm", "train", log, *words, "-o", "theirs.json")
    reading = {"symbols": "words", "per_line": True}
    if labelled:
        result = seqpat.hmm.from_labels(Path(log), Path(tags), reading=reading)
    else:
        result = seqpat.hmm.train(Path(log), reading=reading)
    seqpat.write(result, "ours.json")
    assert Path("ours.json").read_text() == Path("theirs.json").read_text()
    model = HMM.load("ours.json")
    assert len(model.scores(Path(log))) == 18
    assert model.fit(Path(log)).model.reading == model.reading == reading


@pytest.mark.parametrize("form", ["tsv", "bed", "gff3", "bedgraph"])
def test_python_writes_the_commands_decoding_of_one_state(form, cli, file):
    log = file("ok ok\n" * 30 + "bad bad\n" * 20, "x.log")
    cli("hmm", "train", log, "--symbols", "words", "-o", "m.json")
    cli("hmm", "decode", log, "-m", "m.json", "--state", "state1", "-o", f"theirs.{form}")
    decoded = pickle.loads(pickle.dumps(HMM.load("m.json").viterbi(Path(log)).only("state1")))
    seqpat.write(decoded, f"ours.{form}")
    assert Path(f"ours.{form}").read_text() == Path(f"theirs.{form}").read_text()
    assert [(row["first_line"], row["last_line"]) for row in decoded.segments] == [(31, 50)]


@pytest.mark.parametrize("form", ["fa", "txt", "tsv", "bed", "gff3"])
def test_python_writes_the_commands_sample(form, cli, coin):
    cli("hmm", "sample", coin, "-l", 50, "-n", 2, "--seed", 3, "-o", f"theirs.{form}")
    drawn = pickle.loads(pickle.dumps(HMM.load(coin).sample(50, count=2, seed=3)))
    seqpat.write(drawn, f"ours.{form}")
    assert Path(f"ours.{form}").read_text() == Path(f"theirs.{form}").read_text() != ""


def test_each_file_is_cut_by_its_own_kind(cli, file):
    log = file("ok ok bad\n" * 9, "x.log")
    cli("hmm", "train", log, "--symbols", "words", "-o", "m.json")
    cli("hmm", "sample", "m.json", "-l", 5, "-o", "x.fa")
    rows = cells(cli("hmm", "score", "m.json", "x.fa", log))[1:]
    assert [(row[1], row[-1]) for row in rows] == [("5", "0"), ("27", "0")]
