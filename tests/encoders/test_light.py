import numpy as np
import pytest
from PIL import Image, ImageDraw
from scipy.ndimage import binary_fill_holes, gaussian_filter
from scipy.special import expit

from seqpat.encoders.led import DIGITS, read_led
from seqpat.encoders.pictures import read_picture
from seqpat.encoders.silhouettes import silhouette

Y, X = np.mgrid[-0.5:0.5:200j, -0.5:0.5:240j]
LIGHTS = {
    "gradient": 0.7 + 0.55 * X,
    "vignette": 1 - 1.4 * (X**2 + Y**2),
    "soft shadow": 1 - 0.5 * expit(30 * (X + Y / 2)),
    "hard shadow": 1 - 0.45 * expit(250 * (X + Y / 2)),
    "blot": 1 - 0.5 * np.exp(-((X - 0.1) ** 2 + Y**2) / 0.04),
}


def photo(ink, colour, paper, light, rng):
    cover = gaussian_filter(ink * 1.0, 0.7)[..., None]
    pixels = (cover * colour + (1 - cover) * paper) * light[..., None]
    return read_picture((pixels + rng.normal(0, 2, cover.shape)).clip(0, 255).astype(np.uint8))


def overlap(a, b):
    return (a & b).sum() / (a | b).sum()


@pytest.mark.parametrize("light", LIGHTS)
@pytest.mark.parametrize(
    ("solid", "colour", "paper"),
    [
        (False, (20, 20, 100), (240, 235, 220)),
        (False, (140, 140, 140), (235, 235, 235)),
        (False, (230, 230, 230), (50, 70, 55)),
        (True, (230, 200, 60), (235, 235, 235)),
    ],
)
def test_the_object_is_found_in_any_light(light, solid, colour, paper, rng):
    ImageDraw.Draw(image := Image.new("1", (240, 200))).polygon(
        [(50, 60), (190, 50), (125, 170)], int(solid), 1, 3
    )
    ink = np.array(image, bool)
    found = silhouette(photo(ink, colour, paper, LIGHTS[light], rng))
    assert overlap(binary_fill_holes(found), binary_fill_holes(ink)) > 0.93
    assert overlap(found, ink) > 0.6


def test_a_blurred_or_a_cropped_object_is_no_shadow(rng):
    even, grey, white = np.ones(X.shape), (120, 120, 120), (240, 240, 240)
    blurred = np.exp(-(X**2 + Y**2) / 0.05)
    assert overlap(silhouette(photo(blurred, grey, white, even, rng)), blurred > 0.4) > 0.7
    cropped, mark = np.hypot(X, Y - 0.35) < 0.45, np.hypot(X, Y - 0.1) < 0.08
    assert overlap(silhouette(photo(cropped, grey, white, even - 0.9 * mark, rng)), cropped) > 0.97


@pytest.mark.parametrize("light", ["gradient", "vignette", "soft shadow"])
def test_pencilled_dots_are_read_in_any_light(light, rng):
    steps = np.arange(24) - 11.5
    dots = np.kron(DIGITS[8].reshape(7, 5), np.hypot(steps[:, None], steps) < 9)
    picture = photo(np.pad(dots, ((16,), (60,))), (145,) * 3, (235,) * 3, LIGHTS[light], rng)
    assert (read_led(picture).record.codes == DIGITS[8]).all()


def test_every_page_is_encoded(cli):
    first, *rest = (Image.fromarray(np.hypot(X, Y) < radius) for radius in (0.1, 0, 0.3))
    first.save("scan.tif", save_all=True, append_images=rest)
    result = cli("encode", "shape", "scan.tif", code=1)
    assert [line.split()[0] for line in result.stdout.splitlines()[1:]] == ["scan", "scan@3"]
    assert "scan.tif, frame 2: nothing stands out" in result.stderr
    assert "--masks" in cli("encode", "skin", "scan.tif", "-o", "mask.png", code=2).stderr
