import subprocess
import sys

import pytest

from benchmarks.datasets import DATA
from seqpat.classifiers.settings import METHODS
from seqpat.cli.options import METHODS as LISTED_METHODS
from tests.classifiers import naive

KNOWN, UNKNOWN = DATA / "classify/known.fa", DATA / "classify/unknown.fa"
TABLE = "name,x,y,kind\n" + "".join(
    f"r{k},{k % 2 * 3 + k / 10},{k % 5},{k % 2}\n" for k in range(20)
)


def rows(result):
    return [line.split("\t") for line in result.stdout.splitlines()]


def fasta(texts, prefix="r"):
    return "".join(f">{prefix}{k}\n{text}\n" for k, text in enumerate(texts))


def test_the_default_says_what_it_chose(cli):
    result = cli("classify", UNKNOWN, "--train", KNOWN)
    assert rows(result)[0][:3] == ["name", "label", "confidence"]
    assert [row[1] for row in rows(result)[1:]] == ["phage"] * 3 + ["human"] * 3
    assert "naive Bayes" in result.stderr
    assert tuple(LISTED_METHODS) == METHODS


def test_labels_from_a_file_or_from_file_names(cli, file, rng):
    texts, labels = naive.families(rng, 2, 4, 100)
    queries = fasta(texts[:2], "q")
    table = "name\tlabel\nlost\tc0\n" + "".join(f"r{k}\t{labels[k]}\n" for k in range(5))
    result = cli(
        "classify",
        "-",
        "--train",
        file(fasta(texts[2:])),
        "--labels",
        file(table, "l.tsv"),
        stdin=queries,
    )
    assert [row[:2] for row in rows(result)[1:]] == [["q0", "c0"], ["q1", "c1"]]
    assert "match no record (1): 'lost'" in result.stderr
    assert "without a label (1): 'r5'" in result.stderr
    files = [
        word for k in (0, 1) for word in ("--train", file(fasta(texts[2 + k :: 2]), f"kind{k}.fa"))
    ]
    assert [row[1] for row in rows(cli("classify", "-", *files, stdin=queries))[1:]] == [
        "kind0",
        "kind1",
    ]


def test_tables_with_a_loss_and_a_target(cli, file):
    options = (
        file("Y;X;name\n1;0,5;p\n2;4;q\n", "q.csv"),
        "--train",
        file(TABLE, "t.csv"),
        "--label-column",
    )
    assert [row[1] for row in rows(cli("classify", *options, "kind"))[1:]] == ["0", "1"]
    loss = file("true,1,0\n1,0,1e30\n0,0,0\n", "loss.csv")
    assert [
        row[1] for row in rows(cli("classify", *options, "kind", "--loss", loss, "-k", 20))[1:]
    ] == ["1", "1"]
    assert (
        "is an input"
        in cli(
            "classify",
            *options,
            "kind",
            "--labels",
            (taken := file("r1,x\n", "l.tsv")),
            "-o",
            taken,
            code=2,
        ).stderr
    )
    found = rows(
        cli(
            "regress",
            options[0],
            "--train",
            file("x,y,z\n0,0,1\n1,0,3\n0,1,0\n1,1,2\n2,2,3\n", "z.csv"),
            "--label-column",
            "z",
        )
    )
    assert [float(row[1]) for row in found[1:]] == pytest.approx([1, 7])
    assert "no plain number" in cli("regress", UNKNOWN, "--train", KNOWN, code=1).stderr
    assert "queries are sequences" in cli("classify", UNKNOWN, *options[1:], "kind", code=1).stderr


def test_knn_and_bayes_do_without_scikit_learn():
    script = f"""
import sys
from seqpat.cli import main
for options in (["knn"], ["bayes"], ["bayes", "--positions"]):
    words = ["classify", r"{UNKNOWN}", "--train", r"{KNOWN}", "--method", *options]
    main(words, standalone_mode=False)
assert "sklearn" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)


def test_classifiers_side_by_side(cli, file, tmp_path):
    words = (
        "evaluate",
        file(TABLE),
        "--label-column",
        "kind",
        "--method",
        "knn,bayes",
        "-k",
        1,
        "--weight",
        "y=0",
    )
    result = cli(*words, "--leave-one-out", "-o", "-", "-o", "figure.svg")
    assert [row[:4] for row in rows(result)[1:]] == [[m, "20", "0", "1"] for m in ("knn", "bayes")]
    assert "100.0%, 0 of 20 wrong" in (tmp_path / "figure.svg").read_text()
    assert rows(cli(*words, "--report", "confusion"))[1] == ["knn", "0", "0", "10"]
    assert rows(cli(*words, "--report", "records"))[2] == ["knn", "r1", "1", "1"]


def test_predictions_at_a_prevalence(cli, file):
    truth = file("".join(f"r{k},{'ill' if k < 10 else 'well'}\n" for k in range(20)), "truth.csv")
    answers = file("".join(f"r{k},{'ill' if 0 < k < 11 else 'well'}\n" for k in range(20)), "a.csv")
    found = rows(cli("evaluate", "predictions", answers, "--labels", truth, "--prevalence", 0.1))
    assert found[1][:7] == ["a", "ill", "10", "0.9", "0.9", "0.1", "0.5"]


def test_masked_shifted_codes_directly_and_through_score_tables(cli, file, rng, tmp_path):
    codes, labels = naive.families(rng, 10, 3, 256, 0.2, "01", ragged=False)
    codes = [naive.mutated(rng, c[k % 3 :] + c[: k % 3], 0.1, "?") for k, c in enumerate(codes)]
    source, names = (
        file(fasta(codes)),
        file("".join(f"r{k},{c}\n" for k, c in enumerate(labels)), "l.csv"),
    )
    found = dict(
        rows(
            cli(
                "evaluate",
                "matcher",
                source,
                "--labels",
                names,
                "--shifts",
                2,
                "-o",
                "-",
                "-o",
                "m.svg",
            )
        )
    )
    assert [found[key] for key in ("genuine_pairs", "impostor_pairs", "auc", "rank_1")] == [
        "30",
        "405",
        "1",
        "1",
    ]
    mean, deviation = float(found["impostor_mean"]), float(found["impostor_deviation"])
    assert float(found["degrees_of_freedom"]) == pytest.approx(
        mean * (1 - mean) / deviation**2, 1e-4
    )
    assert "100.0% at rank 1" in (tmp_path / "m.svg").read_text()
    for listing in ([], ["--cutoff", 1]):
        cli("distance", source, "--shifts", 2, *listing, "-o", "scores.tsv")
        again = dict(rows(cli("evaluate", "scores", "scores.tsv", "--labels", names, "--hamming")))
        assert again.items() <= found.items()


def test_a_list_of_scores(cli, file, tmp_path):
    table = file("Trial 3\nScore;Label\n0,9;Genuine\n0,4;genuine\n0,5;impostor\n0,1;impostor\n")
    result = cli("evaluate", "scores", table, "-o", "-", "-o", "s.png")
    assert dict(rows(result))["auc"] == "0.75"
    assert "score higher" in result.stderr
    assert dict(rows(cli("evaluate", "scores", table, "--distance")))["auc"] == "0.25"
    assert "ranks need" in cli("evaluate", "scores", table, "--report", "cmc", code=1).stderr
    named = (
        file("name,score\na,3\nb,1\nc,2\n"),
        "--labels",
        file("a,odd\nb,usual\nc,usual\n", "l.csv"),
    )
    assert "--genuine" in cli("evaluate", "scores", *named, code=1).stderr
    assert dict(rows(cli("evaluate", "scores", *named, "--genuine", "odd")))["auc"] == "1"


def test_many_classes_are_drawn_by_their_errors(cli, file, tmp_path):
    truth = file("".join(f"r{k},c{k}\n" for k in range(100)), "truth.csv")
    answers = file("".join(f"r{k},c{99 - k}\n" for k in range(100)), "answers.csv")
    cli("evaluate", "predictions", answers, "--labels", truth, "-o", "many.svg")
    drawn = (tmp_path / "many.svg").read_text()
    assert "the 20 of 100 classes" in drawn
    assert "(others)" in drawn
