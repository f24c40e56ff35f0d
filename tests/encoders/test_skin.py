import numpy as np
import pytest
from skimage.color import rgb2hsv

from benchmarks.datasets import dataset
from seqpat import DataError
from seqpat.encoders import SkinModel, find_skin, picture_samples, table_samples


@pytest.fixture
def samples(rng):
    is_skin = rng.random(4000) < 0.3
    skin = rng.normal((190, 140, 120), 12, (4000, 3)) + rng.normal(0, 20, (4000, 1))
    return np.where(is_skin[:, None], skin, rng.uniform(0, 255, (4000, 3))).clip(0, 255), is_skin


def test_both_methods_agree_with_scikit_learn(samples):
    from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
    from sklearn.naive_bayes import GaussianNB

    colours, is_skin = samples
    hsv, halves = rgb2hsv(colours / 255), [(colours[k::2], is_skin[k::2]) for k in range(2)]
    for method, peer in (("naive", GaussianNB()), ("gaussian", QuadraticDiscriminantAnalysis())):
        ours = SkinModel.fit(halves, space="hsv", method=method).predict(colours)
        assert (ours != peer.fit(hsv, is_skin).predict(hsv)).sum() <= 1


def test_the_full_gaussian_is_the_same_in_rgb_and_yiq(samples):
    rgb, yiq = (SkinModel.built_in(space=space, method="gaussian") for space in ("rgb", "yiq"))
    assert rgb.predict(samples[0]).any()
    assert np.array_equal(rgb.predict(samples[0]), yiq.predict(samples[0]))


@pytest.mark.dataset
def test_the_built_in_models_are_those_of_the_uci_table():
    table = table_samples(dataset("uci/skin.csv.gz"))
    for space in ("rgb", "yiq", "hsv"):
        fitted = SkinModel.fit([table], space=space, method="gaussian").gaussians
        stored = SkinModel.built_in(space=space, method="gaussian").gaussians
        for key in ("counts", "means", "covariances"):
            assert np.allclose(getattr(fitted, key), getattr(stored, key), rtol=0, atol=1e-9)


def test_a_mask_is_the_prediction_for_each_pixel(samples):
    picture = samples[0].astype(np.uint8).reshape(50, 80, 3)
    expected = SkinModel.built_in().predict(picture.reshape(-1, 3))
    assert np.array_equal(find_skin(picture).ravel(), expected)
    with pytest.raises(DataError, match="no colour"):
        find_skin(picture[..., 0])


def test_flat_colours_can_be_learnt_from_a_mask():
    mask = np.eye(9, dtype=bool)
    picture = np.where(mask[..., None], (0, 200, 0), (220, 170, 140)).astype(np.uint8)
    model = SkinModel.fit(picture_samples([(picture, mask.astype(np.uint8))]), method="gaussian")
    assert np.array_equal(find_skin(picture, model), mask)
    with pytest.raises(DataError, match="both skin and other"):
        SkinModel.fit(picture_samples([(picture, 0 * mask)]))


def test_tables_are_read_by_their_headers(file):
    colours, is_skin = table_samples(file("Blue;Green;Red;Class\r\n1;2;3;Skin\r\n4;5;6;wall\r\n"))
    assert (colours.tolist(), is_skin.tolist()) == ([[3, 2, 1], [6, 5, 4]], [True, False])
    with pytest.raises(DataError, match="columns r, g, b"):
        table_samples(file("x,y,z,label\n1,2,3,1\n"))
