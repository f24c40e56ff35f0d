import pickle

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

import seqpat
from seqpat import DataError, OptionError
from seqpat.evaluation import (
    Confusion,
    Matching,
    agreement,
    auc,
    folds,
    predictive_values,
    read_scores,
    roc,
)


@pytest.mark.parametrize("decimals", [0, 1, 6])
def test_roc_and_auc_agree_with_scikit_learn(rng, decimals):
    truth = rng.random(300) < 0.3
    scores = (rng.normal(size=300) + truth).round(decimals)
    assert auc(scores, truth) == pytest.approx(metrics.roc_auc_score(truth, scores))
    accept, hit, thresholds = metrics.roc_curve(truth, scores, drop_intermediate=False)
    theirs, curve = (
        dict(zip(thresholds, zip(accept, 1 - hit, strict=True), strict=True)),
        roc(scores, truth),
    )
    for threshold, *rates in zip(*curve.columns.values(), strict=True):
        assert rates == pytest.approx(theirs[threshold])
    area = np.trapezoid(1 - curve["false_reject"], curve["false_accept"])
    assert area == pytest.approx(auc(scores, truth))


@pytest.mark.parametrize("sign", [1, -1])
def test_two_gaussians_give_their_closed_forms(sign):
    unit = stats.norm.ppf((np.arange(100_000) + 0.5) / 100_000)
    found = Matching(sign * (unit + 7), sign * (unit + 10), similarity=sign < 0)
    assert found.d_prime == pytest.approx(3, 1e-3)
    assert found.equal_error_rate == pytest.approx(stats.norm.cdf(-1.5), 1e-3)
    assert found.auc == pytest.approx(stats.norm.cdf(3 / 2**0.5), 1e-4)
    assert found.degrees_of_freedom == pytest.approx(100, 1e-3)
    for level, source in ((0.01, "data"), (1e-5, "fitted tail")):
        criterion = found.criterion(level)
        assert criterion.source == source
        assert criterion.threshold == pytest.approx(sign * stats.norm.ppf(level, 10), 1e-3)
        assert criterion.false_accept <= level


def test_no_level_is_claimed_that_the_impostors_cannot_show(rng, caplog):
    found = Matching([-9.0], rng.normal(size=(999, 15)).min(axis=1))  # the best of 15 shifts
    assert found.summary(1e-9)["level"] == 0.001
    assert found.criterion(1e-9) == found.criterion(0.001)
    assert "999 impostors cannot show a level of 1e-09" in caplog.text


def test_scores_are_judged_by_the_right_column_and_side(file):
    labels = file("a,odd\nb,odd\nc,usual\nd,usual\n", "labels.csv")
    rows = "a,9,0,0,True,.8\nb,1,0,0,False,.9\nc,2,0,0,False,.1\nd,3,0,0,False,.2\n"
    path = file("name,score,p_value,q_value,outlier,distance\n" + rows)
    assert read_scores(path, labels=labels, genuine="odd").auc == 0.5
    assert read_scores(path, labels=labels, genuine="odd", score_column="distance").auc == 1
    triangle = file(",a,b,c,d\na,1\nb,.9,1\nc,.1,.2,1\nd,.3,.1,.8,1\n")
    summary = read_scores(triangle, labels=labels).summary(0.5)
    assert (summary["auc"], summary["impostor_pairs"], summary["undecided_pairs"]) == (1, 4, 0)


def test_a_criterion_never_accepts_more_than_its_level():
    heavy_tail = Matching([0, 0.1], [0.05, *[1.0] * 500])
    assert heavy_tail.criterion(1e-4) == (0.025, "data", 0, 0.5)
    assert Matching([3, 3], [3] * 50).criterion(0.5).false_accept == 0
    with pytest.raises(OptionError):
        heavy_tail.criterion(5)


def test_repeated_bits_have_the_freedom_of_the_distinct_ones(rng):
    codes = rng.integers(2, size=(200, 249), dtype=np.uint8).repeat(8, axis=1).repeat(2, axis=0)
    matrix = seqpat.distances([seqpat.Sequence(row, seqpat.BITS) for row in codes])
    found = Matching.of_matrix(matrix, np.arange(400) // 2, hamming=True)
    assert found.degrees_of_freedom == pytest.approx(249, 0.03)
    assert (len(found.genuine), len(found.impostor)) == (200, 400 * 398 // 2)


def test_pairs_without_a_score_are_never_accepted():
    found = Matching([0.1, np.nan], [0.5, 0.6, np.nan, 0.7])
    assert found.rates(np.inf) == (0.75, 0.5)
    assert found.summary()["undecided_pairs"] == 2
    assert found.summary()["genuine_mean"] == 0.1


@pytest.mark.parametrize("within", [True, False])
def test_ranks_and_bullseye_agree_with_sorting(rng, within):
    labels = np.arange(40) % 8
    matrix = rng.random((40, 40)) - 0.2 * (labels[:, None] == labels)
    found = Matching.of_matrix(matrix, labels, None if within else labels)
    if within:
        np.fill_diagonal(matrix, -1)
    met = labels[matrix.argsort(axis=1)]
    ranks = [list(dict.fromkeys(r[within:])).index(k) + 1 for r, k in zip(met, labels, strict=True)]
    assert found.ranks.tolist() == ranks
    assert found.bullseye == pytest.approx((met[:, :10] == labels[:, None]).sum() / 200)
    assert found.cumulative_match["identified"][1] == np.mean(np.array(ranks) <= 2)


def test_confusion_agrees_with_scikit_learn_and_scipy(rng):
    truth = rng.choice(list("abc"), 200)
    answers = np.where(rng.random(200) < 0.6, truth, rng.choice(list("abc"), 200))
    found = Confusion.of(truth, answers)
    assert (found.matrix == metrics.confusion_matrix(truth, answers)).all()
    assert found.balanced_accuracy == pytest.approx(metrics.balanced_accuracy_score(truth, answers))
    interval = stats.binomtest(200 - found.errors, 200).proportion_ci(method="wilson")
    assert found.interval() == pytest.approx(tuple(interval))
    precision, recall, *_ = metrics.precision_recall_fscore_support(truth, answers, average=None)
    classes = found.by_class()
    assert classes["positive_predictive"] == pytest.approx(precision)
    assert classes["sensitivity"] == pytest.approx(recall)
    assert classes["specificity"][0] == pytest.approx((answers[truth != "a"] != "a").mean())
    assert Confusion.of(["x", "y"], ["x", "none"]).labels.tolist() == ["x", "y", "none"]


def test_a_rare_class_makes_a_good_test_mostly_wrong():
    positive, negative = predictive_values(0.9, 0.95, 0.001)
    assert positive == pytest.approx(0.0009 / (0.0009 + 0.04995))
    assert negative == pytest.approx(0.94905 / (0.94905 + 0.0001))


@pytest.mark.parametrize("counts", [(1, 1), (1, 4), (5, 3), (60, 60)])
def test_agreement_is_scikit_learns(rng, counts):
    a, b = (rng.integers(count, size=50) for count in counts)
    found = agreement(a, b)
    assert found["adjusted_rand"] == pytest.approx(metrics.adjusted_rand_score(a, b))
    assert found["mutual_information"] == pytest.approx(metrics.normalized_mutual_info_score(a, b))
    assert found["purity"] == metrics.cluster.contingency_matrix(a, b).max(axis=1).sum() / 50


def test_folds_are_stratified_and_keep_groups_whole():
    labels, groups = np.repeat(["a", "b"], [80, 20]), np.arange(100) // 2
    found = folds(labels, 5, groups=groups)
    assert (found[::2] == found[1::2]).all()
    assert np.bincount(found[:80]).tolist() == [16] * 5
    assert np.bincount(found[80:]).tolist() == [4] * 5
    assert (folds(labels, None, groups=groups) == groups).all()
    assert (found != folds(labels, 5, groups=groups, seed=1)).any()


def test_one_sided_data_is_refused():
    for call in (
        lambda: auc([1, 2], [True, True]),
        lambda: Matching.of_matrix(np.eye(2), ["a", "b"]),
        lambda: Matching.of_matrix(np.eye(2), ["a", "a"]),
        lambda: Confusion.of([], []),
    ):
        with pytest.raises(DataError):
            call()


def test_results_pickle_print_and_write_their_tables(tmp_path):
    scores = [[9, 8, 1, np.nan], [8, 9, 2, 3], [1, 2, 9, 2.5], [np.nan, 3, 2.5, 9]]
    matching = Matching.of_matrix(scores, list("aabb"), similarity=True)
    for result, line in ((matching, "rank_1\t0.75"), (Confusion.of([0, 1], [1, 1]), "0\t1\t1")):
        copy = pickle.loads(pickle.dumps(result))
        seqpat.write(copy, path := tmp_path / "table.tsv")
        assert line in path.read_text().splitlines()
        assert line.split() in [row.split() for row in repr(copy).splitlines()]
        assert list(copy.table()) == list(result.table())


def test_predictions_are_matched_by_name():
    answers = seqpat.Table({"name": ["a", "b", "c", "d"], "label": [0, 1, 1, 0]})
    found = seqpat.evaluate_predictions(answers, {"c": 0, "b": 1, "a": 0})
    assert found.confusions["answers"].matrix.tolist() == [[1, 1], [0, 1]]
    assert list(found.by_class(10)) == list(found.by_class(0.1))
