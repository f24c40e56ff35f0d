import numpy as np
import pytest
from sklearn.decomposition import PCA

from seqpat.stats.components import are_components, principal_components


@pytest.mark.parametrize("shape", [(40, 6), (6, 40), (520, 510)])
def test_components_are_those_of_scikit_learn(shape):
    rows = np.random.default_rng(0).normal(size=shape) * 0.8 ** np.arange(shape[1]) + 3
    found, peer = principal_components(rows, 3), PCA(3, svd_solver="full")
    assert found.project(rows) == pytest.approx(peer.fit_transform(rows), abs=1e-8)
    assert found.explained == pytest.approx(peer.explained_variance_ratio_)


def test_equal_rows_have_no_variance_to_explain():
    found = principal_components(np.ones((4, 3)), 2)
    assert not found.explained.any()
    assert not found.project(np.ones((4, 3))).any()


def test_components_are_known_by_their_names_in_either_case():
    assert are_components(["PC1", "pc2"])
    assert not are_components(["PC1", "length"])
