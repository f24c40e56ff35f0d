from dataclasses import replace

import numpy as np
import pytest

import seqpat
from seqpat.classifiers.classify import Classifier
from seqpat.classifiers.neighbours import AlignmentScore


@pytest.mark.parametrize("digits", [1, 9])
@pytest.mark.parametrize("k", [1, 4, 40])
def test_bare_labels_from_a_tree_are_those_of_the_table(k, digits):
    rng = np.random.default_rng(0)
    known, asked = (rng.normal(size=(count, 3)).round(digits) for count in (5100, 300))
    model = Classifier(known, rng.integers(0, 3, len(known)), method="knn", k=k, calibrate=False)
    assert model.predict(asked).tolist() == model.table(asked)["label"].tolist()


def test_scores_in_lanes_equal_those_pair_by_pair():
    rng = np.random.default_rng(0)
    letters = list("ACDEFGHIKLMNPQRSTVWYX")
    texts = ["".join(rng.choice(letters, size)) for size in (0, 900, *rng.integers(1, 150, 70))]
    records = seqpat.sequences(texts, alphabet="protein")
    metric, rows, columns = (
        AlignmentScore(records, records),
        np.arange(8),
        rng.permutation(len(records)),
    )
    i, j = np.repeat(rows, len(columns)), np.tile(columns, len(rows))
    assert np.array_equal(metric.between(rows, columns).ravel(), metric.pairs(i, j))


@pytest.mark.parametrize("k", [1, 40])
def test_of_rows_as_near_the_earlier_wins_in_a_long_table(rng, k):
    known, asked = (rng.integers(0, 30, (count, 3)) for count in (7000, 120))
    known[rng.random(len(known)) < 0.05], asked[0], labels = 7, 7, np.arange(len(known)) % 2
    found = Classifier(known, labels, k=k, scale=False, calibrate=False).table(asked)
    nearest = np.argsort(((asked[:, None] - known) ** 2).sum(axis=2), kind="stable")[:, :k] + 1
    assert found["neighbours"].tolist() == [",".join(map(str, row)) for row in nearest]


def test_copies_of_a_row_speak_for_all_their_classes():
    known = np.repeat([0.0, *range(1, 41)], [400, *[1] * 40])[:, None]
    labels = ["rare"] * 40 + ["usual"] * 400
    assert Classifier(known, labels, method="knn", calibrate=False).predict([[0.0]]) == "usual"


def random_dna(rng, count, length):
    return ["".join(row) for row in rng.choice(list("ACGT"), (count, length))]


def mutated(rng, text, rate):
    return "".join(rng.choice(list("ACGT")) if rng.random() < rate else c for c in text)


def test_near_duplicates_flatter_neither_accuracy_nor_interval(rng):
    labels = np.repeat(np.arange(40) % 2, 3)
    texts = [mutated(rng, text, 0.015) for text in random_dna(rng, 40, 200) for _ in range(3)]
    rows = rng.normal(size=(40, 4)).repeat(3, axis=0) + rng.normal(0, 0.01, (120, 4))
    for records in (texts, rows):
        row = seqpat.cross_validate(records, labels, k=1, folds=4).summary()[0]
        assert row["low"] < 0.5 < row["high"] > row["low"] + 0.25


def test_a_class_of_close_relatives_is_not_one_copy(rng):
    texts = [mutated(rng, text, 0.015) for text in random_dna(rng, 2, 200) for _ in range(12)]
    found = seqpat.cross_validate(texts, np.arange(24) // 12, k=1, folds=4)
    assert found.summary()["errors"] == 0


@pytest.mark.parametrize("method", [None, "bayes", "markov"])
def test_circles_have_no_seam(rng, method):
    texts = [mutated(rng, text, 0.3) for text in random_dna(rng, 2, 90) for _ in range(14)]
    texts[1] = texts[0]

    def answers():
        turned = [
            text[k:] + text[:k] for text, k in zip(texts, rng.integers(90, size=28), strict=True)
        ]
        records = replace(seqpat.sequences(turned), circular=np.ones(28, bool))
        known = records.select(range(26))
        return list(seqpat.classify(records, known, np.arange(26) // 14, method=method))

    assert answers() == answers()


@pytest.mark.parametrize("length", [20, 29, 30, 200])
def test_either_strand_is_recognised_at_any_length(rng, length):
    texts = [mutated(rng, text, 0.03) for text in random_dna(rng, 4, length) for _ in range(3)]
    known, labels = seqpat.sequences(texts), np.arange(12) // 3
    assert seqpat.classify(known.reverse_complement(), known, labels)["label"].tolist() == [*labels]


def test_a_long_query_does_not_change_the_metric_of_the_others(rng):
    known, long = [text[: 15 + k] for k, text in enumerate(random_dna(rng, 4, 20))], "AC" * 30_000
    alone, beside = (seqpat.classify(q, known, [*"aabb"])[0] for q in (known[:1], [known[0], long]))
    assert alone == beside
