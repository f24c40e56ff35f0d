import numpy as np
import pytest
from scipy.special import softmax

from seqpat.stats.gaussian import Gaussians

both_methods = pytest.mark.parametrize("naive", [True, False])


@pytest.fixture
def rows(rng):
    classes = rng.integers(0, 3, 300)
    return rng.normal(size=(300, 4)) @ rng.normal(size=(4, 4)) + classes[:, None], classes


@both_methods
def test_posteriors_are_those_of_the_normal_density(rows, naive):
    from scipy.stats import multivariate_normal

    values, classes = rows
    expected = []
    for part in (values[classes == k] for k in range(3)):
        covariance = part.var(axis=0) if naive else np.cov(part.T, bias=True)
        expected.append(len(part) * multivariate_normal(part.mean(axis=0), covariance).pdf(values))
    found = softmax(Gaussians.fit(values, classes, 3, naive=naive).scores(values), axis=1)
    assert np.allclose(found.T, expected / np.sum(expected, axis=0))


@both_methods
def test_batches_add_up_even_where_they_lack_a_class(rows, naive):
    values, classes = (part[rows[1].argsort()] for part in rows)
    values += 1e6  # sums of squares would lose the variance here
    whole, first, second, third = (
        Gaussians.fit(values[part], classes[part], 3, naive=naive)
        for part in (np.s_[:], np.s_[:0], np.s_[:130], np.s_[130:])
    )
    added = first + second + third
    assert added.counts.tolist() == whole.counts.tolist()
    assert added.means == pytest.approx(whole.means, abs=1e-7)
    assert added.covariances == pytest.approx(whole.covariances, abs=1e-7)


@both_methods
def test_only_a_tiny_class_borrows_from_the_others(rows, naive):
    values, classes = rows
    classes[0] = 3
    fitted = Gaussians.fit(values, classes, 4, naive=naive)
    shrunk, pooled = fitted.shrunk(), np.average(fitted.covariances, 0, fitted.counts)
    assert np.array_equal(shrunk.covariances[:3], fitted.covariances[:3])
    assert shrunk.covariances[3] == pytest.approx(pooled * (1 / 2 if naive else 5 / 6))
    assert np.isfinite(shrunk.scores(values)).all()
