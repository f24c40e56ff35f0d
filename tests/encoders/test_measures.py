import numpy as np
import pytest
from skimage import measure

import seqpat
from seqpat import DataError, OptionError
from seqpat.core import Features
from seqpat.encoders import measure_shape, measure_texture
from tests.encoders.naive import FLAG, STAR, coarseness, grain, polygon

ETA = [f"eta{order}" for order in ("20", "11", "02", "30", "21", "12", "03")]
HU = [f"hu{k}" for k in range(1, 8)]


def values(mask, columns):
    found = measure_shape(mask)
    return np.array([found[column] for column in columns])


def test_shape_agrees_with_scikit_image():
    mask = polygon(FLAG)
    mask[50:55, 80:90] = mask[70, 100] = False
    ours, (theirs,) = measure_shape(mask), measure.regionprops(mask.T.astype(int))
    width, height = theirs.image.shape
    assert [ours[key] for key in ("area", "holes", "height_width")] == [
        theirs.area,
        2,
        height / width,
    ]
    assert (ours["x"], ours["y"]) == pytest.approx(theirs.centroid)
    assert ours["axis"] == pytest.approx(-np.degrees(theirs.orientation) % 180)
    assert [ours[key] for key in HU] == pytest.approx(theirs.moments_hu)
    raw = measure.moments(mask.T.astype(float))
    for prefix, table in (
        ("m", raw),
        ("mu", theirs.moments_central),
        ("eta", theirs.moments_normalized),
    ):
        for p, q in ((2, 0), (1, 1), (2, 1), (0, 3)):
            assert ours[f"{prefix}{p}{q}"] == pytest.approx(table[p, q])


def test_the_axis_runs_anticlockwise_from_level():
    bar = np.array([1 + 0.1j, -1 + 0.1j, -1 - 0.1j, 1 - 0.1j]) * np.exp(-1j * np.radians(30))
    assert measure_shape(polygon(bar))["axis"] == pytest.approx(30, abs=0.5)


def test_each_family_has_the_invariance_that_is_claimed():
    mask = polygon(FLAG, 500)
    central = [key.replace("eta", "mu") for key in ETA]
    assert values(np.pad(mask, (31, 0)), central) == pytest.approx(values(mask, central))
    assert values(polygon(FLAG, 900), ETA) == pytest.approx(values(mask, ETA), rel=0.05)
    assert values(np.rot90(mask), HU) == pytest.approx(values(mask, HU))
    assert values(mask[::-1], HU) == pytest.approx(values(mask, HU) * [1, 1, 1, 1, 1, 1, -1])
    base = measure_shape(mask, invariant=True).rows.values[0]
    for other in (polygon(FLAG * 0.7 * np.exp(0.6j), 900), mask.T, ~np.pad(mask, (9, 0))):
        row = measure_shape(other, invariant=True).rows.values[0]
        assert row[:7] == pytest.approx(base[:7], rel=0.1)
        assert row[7:] == pytest.approx(base[7:], abs=0.005)
    assert np.abs(measure_shape(polygon(STAR), invariant=True).rows.values[0] - base).max() > 0.1


def test_texture_follows_its_definitions(rng, monkeypatch):
    monkeypatch.setattr("seqpat.encoders.texture._TILE", 16)
    grey = grain(rng, (20, 27), 1)
    found, centred = measure_texture(grey), 255 * (grey - grey.mean())
    assert found["coarseness"] == pytest.approx(coarseness(grey))
    kurtosis = np.mean(centred**4) / centred.var() ** 2
    assert found["contrast"] == pytest.approx(centred.std() / kurtosis**0.25)


def test_texture_ranks_as_the_eye_does(rng):
    sizes = [measure_texture(grain(rng, (128, 128), sigma))["coarseness"] for sigma in (0.5, 2, 5)]
    assert sizes == sorted(sizes)
    y, x = np.mgrid[:128, :128]
    for angle in (0, 0.5, 2):
        stripes = 0.5 + 0.4 * np.sin(0.6 * (x * np.cos(angle) + y * np.sin(angle)))
        assert measure_texture(stripes)["directionality"] > 0.95
    assert measure_texture((x // 16 + y // 16) % 2)["directionality"] > 0.8
    assert measure_texture(grain(rng, (128, 128)))["directionality"] < 0.15
    with pytest.raises(DataError, match="one shade"):
        measure_texture(np.full((9, 9), 0.3))


def test_texture_has_the_invariance_that_is_claimed(rng):
    grey = 0.1 + 0.7 * grain(rng, (150, 150), (1, 3))
    base = measure_texture(grey).rows.values[0]
    for same in (1 - grey, grey + 0.1):
        assert measure_texture(same).rows.values[0] == pytest.approx(base, rel=1e-3)
    for turned in (np.rot90(grey), grey[::-1]):
        assert measure_texture(turned).rows.values[0] == pytest.approx(base, rel=0.02)
    assert measure_texture(grey / 2).rows.values[0, :2] == pytest.approx(
        base[:2] / [1, 2], rel=1e-3
    )


def test_groups_of_columns_share_their_weight():
    columns = "shape.a", "shape.b", "shape.constant", "texture.a"
    rows = Features(("x", "y"), columns, [[0, 0, 7, 0], [2, 200, 7, 0.2]])
    query = Features(("q",), columns, [[0, 0, 9, 0.2]])
    assert seqpat.distances(query, rows)[0] == pytest.approx([2**0.5, 2**0.5])
    assert seqpat.distances(query, rows, weight={"texture": 3})[0] == pytest.approx([3**0.5, 1])
    with pytest.raises(OptionError, match="only shape, texture"):
        seqpat.distances(rows, weight={"colour": 1})
