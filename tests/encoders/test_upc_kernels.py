from itertools import product

import numpy as np
import pytest
from scipy import ndimage

from seqpat.encoders.upc import _kernels, placement

pytestmark = pytest.mark.kernel


def test_gradients_are_scharrs(rng):
    grey, sums = rng.random((20, 27), np.float32), np.zeros((3, 4, 5), np.float32)
    _kernels.sum_gradients(grey, 6, sums)
    weights = np.outer([0.3, 1, 0.3], [-1, 0, 1])
    dx, dy = (ndimage.correlate(grey, w)[1:-1, 1:-1] for w in (weights, weights.T))
    terms = np.pad([dx**2 - dy**2, 2 * dx * dy, dx**2 + dy**2], ((0, 0), (1, 5), (1, 4)))
    assert sums == pytest.approx(terms.reshape(3, 4, 6, 5, 6).sum(axis=(2, 4)), abs=1e-4)


def test_patches_are_the_connected_cells_of_one_direction(rng):
    kinds = np.pad(rng.integers(0, 3, (12, 14)), 1)
    labels, directions = np.where(kinds, 0, -1).ravel(), np.where(kinds == 1, 1, 1j).ravel()
    seeds, queue = rng.permutation(np.flatnonzero(kinds)), np.empty_like(labels)
    _kernels.grow_patches(seeds, directions.astype(np.complex64), 16, 0.7, labels, queue)
    expected = (ndimage.label(kinds == 1)[0] - ndimage.label(kinds == 2)[0]).ravel()
    assert len(set(zip(labels, expected, strict=True))) == len(set(labels)) == len(set(expected))


def test_a_template_costs_its_least_squares(rng):
    signal, templates = rng.normal(0, 0.6, 192).astype("f4"), placement._templates(0.5)
    costs = np.full((5, len(templates.shapes), 128), np.inf, np.float32)
    _kernels.match_templates(signal, *templates, costs)
    for w, start in rng.integers(0, costs.shape[1:], (25, 2)):
        expected = np.full(5, np.inf)
        rows = (part[w] if part.ndim > 1 else part for part in templates)
        for template, kind, length, mean, energy in zip(*rows, strict=True):
            window, template = signal[start : start + length], template[:length]
            centred, pull = window - window.mean(), _kernels._GAIN_PENALTY * energy
            gain = max((centred @ template + pull) / (energy + pull), 0)
            cost = (((centred - gain * template) ** 2).sum() + pull * (gain - 1) ** 2) / length
            cost += _kernels._OFFSET_PENALTY * (window.mean() - mean) ** 2
            cost -= _kernels._REWARD * min(centred @ centred, length / 4)
            expected[kind] = min(expected[kind], cost)
        assert costs[:, w, start] == pytest.approx(expected, abs=1e-4)


def test_the_chain_is_the_cheapest_of_all(rng):
    costs, kinds = rng.random((2, 4, 64), np.float32), np.array([0, 1, 1, 0])
    lengths, bends = rng.integers(1, 12, (2, 4)), rng.random((4, 4))
    totals, origins = np.full((2, 4, 4, 128), np.inf, np.float32)
    _kernels.chain_segments(costs, kinds, lengths, bends, totals, origins)
    costs = np.pad(costs, ((0, 0), (0, 0), (0, 64)), constant_values=np.inf)

    def price(start, widths):
        places = start + np.cumsum(np.r_[0, lengths[kinds, widths][:-1]])
        return costs[kinds, widths, places].sum() + bends[widths[:-1], widths[1:]].sum()

    for w, start in product(range(4), (0, 17, 31, 50)):
        least, chain = min((price(start, (w, *r)), r) for r in product(range(4), repeat=3))
        assert totals[0, w, start] == pytest.approx(least, rel=1e-5)
        assert least == np.inf or origins[0, w, start] == chain[0]
