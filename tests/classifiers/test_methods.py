import inspect

import numpy as np
import pandas
import pytest
from scipy import stats
from sklearn.naive_bayes import GaussianNB

import seqpat
from seqpat import DataError, OptionError
from seqpat.classifiers import Classifier, Regressor, classify, cross_validate, regress
from seqpat.classifiers.neighbours import KmerSearch
from seqpat.classifiers.settings import METHODS, Settings
from seqpat.classifiers.vectors import Vectors
from seqpat.distance import MetricOptions
from tests.classifiers import naive

AMINO = "ARNDCQEGHILKMFPSTWYV"


@pytest.mark.kernel
@pytest.mark.parametrize(("count", "word"), [(1, 5), (7, 4), (64, 5), (90, 6)])
def test_word_distances_and_blends_match_the_reference(rng, count, word):
    texts, _ = naive.families(rng, 1, count + 3, 220, 0.15)
    queries, known = (
        [texts[0][:130], texts[1][40:60] + "N" + texts[1][70:150], texts[2][:190]],
        texts[3:],
    )
    found = KmerSearch(seqpat.sequences(known), Settings(word=word)).find(
        seqpat.sequences(queries), 5
    )
    for query, records, distances, parts in zip(queries, *found, strict=True):
        assert len(records) == min(count, 32)
        expected = naive.blend(query, known, records, word)
        assert distances == pytest.approx(expected[0], abs=2e-6)
        assert parts == pytest.approx(expected[1], abs=1e-4)
        assert distances == pytest.approx(
            np.sort(naive.blend(query, known, range(count), word)[0])[:32], abs=2e-6
        )


def test_a_large_set_is_screened_by_a_share_of_its_common_words(rng):
    root = naive.random_text(rng, 700)
    known = [naive.mutated(rng, root, 0.03) for _ in range(1100)]
    queries = [naive.mutated(rng, text, 0.01) for text in known[:40]]
    found = KmerSearch(seqpat.sequences(known), Settings()).find(seqpat.sequences(queries), 1)
    assert found.records[:, 0].tolist() == list(range(40))


@pytest.mark.parametrize("k", [1, 2, 5, 40])
def test_votes_and_ties_follow_the_stated_rule(rng, k):
    bits, labels = rng.integers(2, size=(120, 10)), rng.choice(list("xyz"), 60)
    texts = ["".join(map(str, row)) for row in bits]
    expected = [naive.vote((row != bits[:60]).sum(axis=1), labels, k) for row in bits[60:]]
    assert classify(texts[60:], texts[:60], labels, k=k)["label"].tolist() == expected
    assert Classifier(bits[:60], labels, k=k, scale=False).predict(bits[60:]).tolist() == expected


@pytest.mark.parametrize("method", [None, *METHODS])
def test_each_method_knows_either_strand_and_doubts_strangers(rng, method):
    texts, labels = naive.families(rng, 3, 12, 90, 0.05, ragged=method != "sites")
    if method == "hmm":  # three states cannot recall a gene, only a composition
        shares = [[0.7, 0.1, 0.1, 0.1], [0.1, 0.7, 0.1, 0.1], [0.45, 0.45, 0.05, 0.05]] * 12
        texts = [naive.random_text(rng, 150, p=p) for p in shares]
    queries = [*texts[:3], *map(naive.reverse_complement, texts[3:6])]
    queries += [naive.random_text(rng, len(texts[0])), "N" * len(texts[0])]
    found = classify(queries, texts[6:], labels[6:], method=method, min_confidence=0.5)
    assert found["label"].tolist() == [*labels[:6], "unclassified", "unclassified"]


@pytest.mark.parametrize("method", [None, "knn", "bayes", "gaussian", "svm"])
def test_equal_lengths_are_compared_by_position_on_either_strand(rng, method):
    texts, labels = naive.families(rng, 2, 14, 40, 0.1, ragged=False)
    model = Classifier(texts[6:], labels[6:], method=method)
    assert "position" in model.description or "Hamming" in model.description
    assert (model.predict(list(map(naive.reverse_complement, texts[:6]))) == labels[:6]).all()
    shorter = classify([text[5:] for text in texts[:6]], texts[6:], labels[6:], method=method)
    assert (shorter["label"] == labels[:6]).all()


@pytest.mark.parametrize(
    "options", [{"metric": "edit"}, {"metric": "edit", "screen": 4}, {"metric": "mash"}]
)
def test_any_metric_names_its_neighbours(rng, options):
    texts, labels = naive.families(rng, 4, 4, 120)
    queries = [naive.reverse_complement(texts[6]), texts[9]]
    found = classify(
        queries, dict(zip("abcdefghijklmnop", texts, strict=True)), labels, k=1, **options
    )
    assert (found["neighbours"].tolist(), found["distances"].tolist()) == (["g", "j"], ["0", "0"])


def test_proteins_that_share_few_words_are_aligned(rng):
    texts, labels = naive.families(rng, 5, 4, 120, 0.4, AMINO)
    model = Classifier(texts[5:], labels[5:])
    assert model.description == "knn by local alignment score"
    assert (model.predict(texts[:5]) == labels[:5]).all()


def test_one_long_record_a_class_is_enough_for_composition(rng):
    shares = [0.3, 0.2, 0.2, 0.3], [0.2, 0.3, 0.3, 0.2]
    genomes = [naive.random_text(rng, 20_000, p=p) for p in shares]
    found = classify([naive.random_text(rng, 400, p=p) for p in shares * 10], genomes, ["at", "gc"])
    assert found["label"].tolist() == ["at", "gc"] * 10
    assert np.median(found["confidence"]) > 0.9


def test_a_gallery_of_one_code_each_identifies_and_refuses(rng):
    codes = [naive.random_text(rng, 512, "01") for _ in range(21)]
    seen = [
        naive.mutated(rng, naive.mutated(rng, c[4:] + c[:4], 0.4, "01"), 0.2, "?") for c in codes
    ]
    found = classify(seen, codes[:20], list(range(20)), shifts=4, shift_step=2, min_confidence=0.9)
    assert found["label"].tolist() == [*range(20), "unclassified"]


def _blobs(rng, count):
    labels = (rng.random(count) < 0.3).astype(int)
    noise = rng.normal(size=(count, 2))
    return np.where(labels[:, None], noise @ [[1, 0.8], [0, 0.6]] + [1.5, 0], noise), labels


def test_gaussians_follow_their_discriminants(rng):
    (known, labels), (queries, _), priors = _blobs(rng, 300), _blobs(rng, 50), [0.1, 0.9]
    plain = Classifier(known, labels, method="bayes", priors=priors, calibrate=False)
    theirs = GaussianNB(priors=priors).fit(known, labels).predict_proba(queries)
    assert plain.probabilities(queries) == pytest.approx(theirs, abs=1e-6)
    fits = [
        stats.multivariate_normal(p.mean(0), np.cov(p.T, ddof=0))
        for p in (known[labels == k] for k in (0, 1))
    ]
    joint = np.column_stack([fit.pdf(queries) for fit in fits]) * priors
    options = {"method": "gaussian", "priors": "0=1,1=9"}
    full = Classifier(known, labels, calibrate=False, **options)
    assert full.probabilities(queries) == pytest.approx(joint / joint.sum(axis=1, keepdims=True))
    assert (classify(queries, known, labels, **options)["label"] == joint.argmax(axis=1)).all()
    loss = [[0, 20], [1, 0]]
    wary = Classifier(known, labels, calibrate=False, loss=loss, **options)
    assert (wary.predict(queries) == (joint @ loss).argmin(axis=1)).all()
    by_name = {"priors": pandas.Series(priors)[::-1], "loss": pandas.DataFrame(loss)[::-1]}
    same = Classifier(known, labels, method="gaussian", calibrate=False, **by_name)
    assert (same.predict(queries) == wary.predict(queries)).all()


@pytest.mark.parametrize("method", ["knn", "bayes", "tree", "perceptron"])
def test_confidence_is_calibrated_where_the_model_is_not(rng, method):
    (known, labels), (queries, truth) = _blobs(rng, 1000), _blobs(rng, 3000)
    found = classify(queries.repeat(4, axis=1), known.repeat(4, axis=1), labels, method=method)
    right, confidence = found["label"] == truth, found["confidence"]
    assert (
        np.abs(np.bincount((confidence * 4.99).astype(int), right - confidence)).sum() < 0.06 * 3000
    )


def test_fragments_are_calibrated_as_fragments(rng):
    root = naive.random_text(rng, 800)
    roots = [naive.mutated(rng, root, 0.02) for _ in range(10)]
    texts = [naive.mutated(rng, text, 0.03)[k % 7 :] for k, text in enumerate(roots * 45)]
    labels, starts = np.arange(450) % 10, rng.integers(740, size=400)
    queries = [text[start : start + 50] for text, start in zip(texts[50:], starts, strict=True)]
    found = classify(queries, texts[:50], labels[:50])
    accuracy = (found["label"] == labels[50:]).mean()
    assert accuracy < 0.75
    assert found["confidence"].mean() == pytest.approx(accuracy, abs=0.08)


def test_answers_depend_on_neither_threads_nor_other_queries(rng):
    texts, labels = naive.families(rng, 12, 7, 300, 0.3)
    queries = [*texts[:5], texts[5][:70]]
    whole = classify(queries, texts[12:], labels[12:], threads=2)
    for k, query in enumerate(queries):
        alone = classify([query], texts[12:], labels[12:], threads=1)
        assert all(alone[key][0] == whole[key][k] for key in ("label", "confidence", "distances"))


@pytest.mark.parametrize("method", [None, *METHODS])
@pytest.mark.parametrize(
    ("known", "labels"),
    [(["ACGTACGT"] * 3, "aab"), (["ACGTTGCA", "CCCCGGGT"], "aa"), (["ACGTACGT"], "a")],
)
def test_degenerate_training_sets_give_an_answer(method, known, labels):
    found = classify(["ACGTACGT"], known, list(labels), method=method)
    assert found["label"][0] in ("a", "b")
    assert 0 <= found["confidence"][0] <= 1


def test_duplicates_cannot_vouch_for_each_other(rng):
    texts, labels = (
        [naive.random_text(rng, 50 + k % 3) for k in range(60)],
        rng.choice(["x", "y"], 60),
    )
    both = [*texts, *map(naive.reverse_complement, texts)]
    found = cross_validate(both, [*labels, *labels], methods=["knn", "bayes"], k=1, folds=4)
    assert (found.summary()["accuracy"] < 0.7).all()


def test_components_are_fitted_without_the_held_out_records(rng, monkeypatch):
    sizes, build = [], Vectors.__init__
    monkeypatch.setattr(Vectors, "__init__", lambda v, r, s: sizes.append(len(r)) or build(v, r, s))
    cross_validate(*_blobs(rng, 40), methods="bayes", pca=1, folds=4)
    assert sizes == [30] * 4


def test_leave_one_out_is_the_nearest_other_record(rng):
    texts = list({naive.random_text(rng, 35, "01"): 0 for _ in range(40)})
    labels, matrix = rng.choice(list("xyz"), 40), seqpat.distances(texts, shifts=1) + 9 * np.eye(40)
    found = cross_validate(texts, labels, folds=None, k=1, shifts=1)
    assert (found.answers["auto"] == labels[matrix.argmin(axis=1)]).all()


def test_regression_is_least_squares_or_a_mean_of_neighbours(rng):
    known, queries = rng.normal(size=(300, 3)), rng.normal(size=(500, 3))
    targets, truth = (x @ [1, -2, 0.5] + 4 + rng.normal(size=len(x)) / 5 for x in (known, queries))
    found = regress(queries, known, targets)
    *slopes, offset = np.linalg.lstsq(np.column_stack([known, np.ones(300)]), targets)[0]
    assert found["value"] == pytest.approx(queries @ slopes + offset)
    assert ((found["low"] < truth) & (truth < found["high"])).mean() == pytest.approx(0.9, abs=0.05)
    nearest = ((queries[:, None] - known) ** 2).sum(axis=2).argsort(axis=1)[:, :3]
    assert regress(queries, known, targets, k=3, scale=False)["value"] == pytest.approx(
        targets[nearest].mean(axis=1)
    )


def test_regression_finds_a_position_that_matters(rng):
    texts = [naive.random_text(rng, 40) for _ in range(260)]
    targets = np.array([3.0 * (text[7] == "G") - (text[30] == "A") for text in texts])
    assert regress(texts[:10], texts[10:], targets[10:])["value"] == pytest.approx(
        targets[:10], abs=0.05
    )


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"method": "bayes", "k": 3}, OptionError, "`k` goes with `method` knn"),
        ({"method": "markov", "pca": 1}, OptionError, "`pca` goes with"),
        ({"min_confidence": 101}, OptionError, "`min_confidence` is a share"),
        ({"pca": 9}, OptionError, "at most 2"),
        ({"priors": "x=1"}, OptionError, "lacks 'y'"),
        ({"priors": "x=1,y=-1"}, OptionError, "zero or more"),
        ({"priors": "x=1,z=1"}, OptionError, "names 'z'"),
        ({"metric": "words", "shifts": 1}, OptionError, "`shifts` does not go"),
        ({"method": "sites"}, DataError, "one length"),
    ],
)
def test_what_cannot_work_is_refused(options, error, message):
    with pytest.raises(error, match=message):
        classify(["ACGTAC"], ["ACGTACG", "GGGTTT"], ["x", "y"], **options)


def test_a_huge_alphabet_gets_a_chain_without_context(rng):
    texts = [[f"w{k}" for k in rng.integers(c * 1000, c * 1000 + 2000, 200)] for c in (0, 1) * 9]
    model = Classifier(texts[2:], [0, 1] * 8, method="markov")
    assert "order 0" in model.description
    assert model.predict(texts[:2]).tolist() == [0, 1]


def test_unknown_symbols_teach_nothing_and_get_no_label():
    with pytest.raises(DataError, match="nothing to learn"):
        classify(["ACGT"], ["", "NNN"], ["x", "y"])
    assert classify(["NNNN"], ["ACGT", "ACCCC"], ["x", "y"])["label"][0] == "unclassified"


def test_each_of_several_methods_takes_the_options_that_it_has():
    settings = Settings(k=3, word=4, order=2, comparing=MetricOptions(word_sample=2))
    found = settings.for_each(["auto", "knn", "markov"])
    assert [(s.method, s.k, s.word, s.order, s.comparing.word_sample) for s in found] == [
        (None, None, 4, None, None),
        ("knn", 3, 4, None, 2),
        ("markov", None, None, 2, None),
    ]
    with pytest.raises(OptionError, match="`order` goes with"):
        list(settings.for_each(["knn", "bayes"]))


@pytest.mark.parametrize("call", [classify, regress, Classifier, Regressor, cross_validate])
def test_every_keyword_reaches_the_settings(call, monkeypatch):
    def stop(settings, *_):
        raise LookupError(vars(settings) | settings.comparing.given)

    monkeypatch.setattr(Settings, "checked", stop)
    monkeypatch.setattr(MetricOptions, "__post_init__", lambda _: None)
    keys = [k for k, p in inspect.signature(call).parameters.items() if p.kind == p.KEYWORD_ONLY]
    others = "method", "methods", "folds", "classes", "alphabet", "client"
    given = {key: number for number, key in enumerate(keys, 2) if key not in others}
    inputs = [["ACGT"]] * (2 if call in (classify, regress) else 1)
    with pytest.raises(LookupError) as stopped:
        call(*inputs, [1], **given)
    assert given.items() <= stopped.value.args[0].items()


def test_tables_and_labels_as_python_users_hold_them(rng, tmp_path):
    values, labels = _blobs(rng, 60)
    frame = pandas.DataFrame(values, [f"r{k}" for k in range(60)], ["x", "y"])
    by_name = pandas.Series(labels.astype(str), frame.index)[::-1]
    frame[["y", "x"]].to_csv(queries := tmp_path / "queries.csv", index_label="name")
    by_name.to_csv(path := tmp_path / "labels.csv", index_label="name", header=["label"])
    expected = classify(values, values, labels.astype(str), min_confidence=0.8)["label"].tolist()
    assert "unclassified" in expected
    for given in (by_name, by_name.to_dict(), path):
        assert classify(queries, frame, given, min_confidence=80)["label"].tolist() == expected


def test_both_strands_of_a_protein_are_the_one_that_it_has(rng):
    texts, labels = naive.families(rng, 2, 3, 60, 0.1, AMINO)
    found = classify(texts[:2], texts[2:], labels[2:], strand="both", method="bayes")
    assert found["label"].tolist() == ["c0", "c1"]
