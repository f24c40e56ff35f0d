from collections import Counter
from itertools import product

import numpy as np
from scipy.stats import binom

from seqpat.stats.distribution import Distribution


def test_a_sum_of_coins_is_binomial_far_into_its_tail():
    sums = Distribution.bernoulli(0.3) * 1000
    np.testing.assert_allclose(
        sums.at_least(np.array([300, 400, 450])), binom.sf([299, 399, 449], 1000, 0.3)
    )


def test_a_sum_of_rows_counts_every_draw(rng):
    scores, shares, expected = rng.integers(-40, 9, (5, 3)), np.array([0.5, 0.2, 0.3]), Counter()
    for draw in map(list, product(range(3), repeat=5)):
        expected[scores[range(5), draw].sum()] += shares[draw].prod()
    sums = Distribution.of_sum(scores, shares)
    assert (sums.scores[0], sums.scores[-1]) == (min(expected), max(expected))
    np.testing.assert_allclose(sums.pmf, [expected[score] for score in sums.scores])


def test_the_best_score_of_many_rows_keeps_its_tiny_chance():
    sums = Distribution.of_sum(np.tile([0, 0, 0, 7], (200, 1)), np.full(4, 0.25))
    assert sums.at_least(1400) == 0.25**200
