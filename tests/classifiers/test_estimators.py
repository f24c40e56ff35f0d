import pickle

import numpy as np
import pandas
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import seqpat
from seqpat.classifiers import SequenceClassifier, SequenceFeatures, SequenceRegressor
from tests.classifiers import naive


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "estimator", [SequenceClassifier("bayes"), SequenceRegressor("linear"), SequenceFeatures()]
)
def test_scikit_learns_own_checks_pass(estimator):
    results = check_estimator(estimator, on_fail=None)
    assert not [(r["check_name"], r["exception"]) for r in results if r["status"] == "failed"]


@pytest.mark.parametrize(
    "form", [list, np.array, seqpat.sequences, lambda x: pandas.DataFrame({"sequence": x})]
)
def test_sequences_go_through_searches_and_pipelines(rng, form):
    texts, labels = naive.families(rng, 3, 6, 80)
    search = GridSearchCV(SequenceClassifier("knn"), {"k": [12, 1]}, cv=3).fit(form(texts), labels)
    assert search.best_score_ == 1
    restored = pickle.loads(pickle.dumps(search.best_estimator_))
    assert (restored.classes_[restored.predict_proba(texts).argmax(axis=1)] == labels).all()
    pipeline = make_pipeline(SequenceFeatures(word=4, pca=3), LogisticRegression())
    assert cross_val_score(pipeline, form(texts), labels, cv=3).min() == 1


def test_a_symbol_that_training_lacks_is_no_error():
    known = [["open", "read", "close"] * 12, ["send", "wait", "send"] * 12]
    for method in ("knn", "bayes", "markov", "svm"):
        model = SequenceClassifier(method).fit(known, ["file", "net"])
        assert model.predict([["new", *known[1][:20]]]).tolist() == ["net"]


def test_features_are_named():
    found = SequenceFeatures(positions=True).fit(["AC", "GN"])
    assert found.get_feature_names_out()[found.transform(["TC"])[0] > 0].tolist() == ["1:T", "2:C"]
