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
    assert np.array_equal(metric.between(rows, columns).ravel(), metric.pairs(i, j, circular=False))
