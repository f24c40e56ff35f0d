import numpy as np
import pytest
from scipy.optimize import brentq

from seqpat import PROTEIN, SequenceSet
from seqpat.alignment import choose_scoring
from seqpat.stats.karlin import pair_scores, ungapped_lambda, usual_composition

pytestmark = pytest.mark.kernel


def test_lambda_is_the_root(rng):
    for _ in range(30):
        scores, chances = np.append(rng.integers(-9, -3, 7), 2), rng.dirichlet(np.full(8, 9))
        root = brentq(lambda x, s=scores, p=chances: p @ np.exp(x * s) - 1, 1e-3, 20)
        assert ungapped_lambda(scores, chances) == pytest.approx(root)
    assert ungapped_lambda(np.array([2, -1]), np.array([0.5, 0.5])) == 0
    assert ungapped_lambda(np.array([0, -1]), np.array([0.5, 0.5])) == np.inf


def test_blosum62_has_blasts_ungapped_lambda():
    shares = usual_composition(SequenceSet.of([], PROTEIN))
    assert ungapped_lambda(*pair_scores(choose_scoring(PROTEIN), shares)) == pytest.approx(
        0.3176, abs=1e-4
    )
