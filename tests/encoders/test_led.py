import numpy as np
import pytest
from PIL import Image, ImageFilter

from seqpat import DataError
from seqpat.encoders import draw_led, generate_led, read_led
from seqpat.encoders.led import DIGITS
from tests.encoders.naive import STAR, polygon


def photographed(bits):
    image = Image.fromarray(draw_led(bits, pitch=40)).resize((260, 320))
    image = image.rotate(9, Image.Resampling.BILINEAR, expand=True, fillcolor=(200, 200, 190))
    pixels = np.asarray(image.filter(ImageFilter.GaussianBlur(2)))
    return (pixels + np.random.default_rng(0).normal(0, 4, pixels.shape)).clip(0, 255) / 255


def blocks(bits, size):
    return np.kron(bits.reshape(7, 5), np.ones((size, size))) > 0


def ruled(bits):
    inked = np.pad(blocks(bits, 20), (0, 1))
    inked[::20] = inked[:, ::20] = True
    return ~np.pad(inked, 15)


LOOKS = {
    "squared paper": ruled,
    "milky dots": lambda bits: np.where(draw_led(bits)[..., :1] == 58, 120, draw_led(bits)),
    "panel": draw_led,
    "inverted": lambda bits: 255 - draw_led(bits, pitch=9),
    "lit dots only": lambda bits: draw_led(bits)[..., 0] > 128,
    "photographed": photographed,
    "a pixel each": lambda bits: blocks(bits, 1),
    "dark blocks": lambda bits: ~blocks(bits, 50),
    "blocks with a margin": lambda bits: np.pad(blocks(bits, 11), ((20, 9), (30, 14))),
}


@pytest.mark.parametrize("look", LOOKS)
def test_every_digit_is_read(look):
    for bits in DIGITS:
        assert read_led(LOOKS[look](bits)).record.codes.tolist() == bits.tolist()


@pytest.mark.parametrize("look", ["panel", "lit dots only", "a pixel each"])
def test_faults_are_read_and_not_mended(look):
    for record in generate_led(10, fault=0.12):
        assert str(read_led(LOOKS[look](record.codes)).record) == str(record)


def test_other_pictures_are_refused(rng):
    for pixels in (polygon(STAR), np.zeros((70, 50)), rng.random((70, 50)), draw_led(np.zeros(35))):
        with pytest.raises(DataError):
            read_led(pixels)


def test_generated_digits_fail_at_the_stated_rate():
    digits = generate_led(2000, fault=0.2, seed=3)
    labels = [int(text.partition("label=")[2]) for text in digits.descriptions]
    assert (digits.codes.reshape(-1, 35) != DIGITS[labels]).mean() == pytest.approx(0.2, abs=0.005)
    assert np.array_equal(digits.codes, generate_led(2000, fault=0.2, seed=3).codes)
    assert not np.array_equal(digits.codes, generate_led(2000, fault=0.2, seed=4).codes)
