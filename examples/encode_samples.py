"""Draw the sample pictures that data/ holds: shapes/, led/, wave/ and hand.png."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from seqpat.encoders import draw_led, generate_led

TURN = np.linspace(0, 2 * np.pi, 200, endpoint=False)
HEART = 13 * np.cos(TURN) - 5 * np.cos(2 * TURN) - 2 * np.cos(3 * TURN) - np.cos(4 * TURN)
SHAPES = {
    "arrow": np.array(
        [1, 0.2 + 0.7j, 0.2 + 0.3j, -0.9 + 0.3j, -0.9 - 0.3j, 0.2 - 0.3j, 0.2 - 0.7j]
    ),
    "flag": np.array([-0.5 - 0.9j, 0.9 - 0.4j, -0.25 + 0.1j, -0.25 + 0.85j, -0.5 + 0.85j]),
    "heart": np.sin(TURN) ** 3 * 0.9 - 1j * HEART / 18,
    "star": np.exp(1j * TURN[::20]) * np.resize([1, 0.45], 10),
}


def save(pixels, path):
    Path(path).parent.mkdir(exist_ok=True)
    Image.fromarray(pixels).save(path, optimize=True)


def shape(points, fill, side=160):
    """A polygon on white, filled with stripes, checks or one shade."""
    image, corners = Image.new("1", (side, side)), (points * 0.47 + 0.5 + 0.5j) * side
    ImageDraw.Draw(image).polygon([(p.real, p.imag) for p in corners], fill=1)
    y, x = np.mgrid[:side, :side]
    pattern = {"plain": 0 * x, "striped": x // 3 % 2, "checked": (x // 8 + y // 8) % 2}[fill]
    return np.where(image, 20 + 60 * pattern, 255).astype(np.uint8)


def hand(x=0, y=0):
    """A flat drawing of a hand before a striped wall."""
    rows, columns = np.mgrid[:150, :200]
    wall = np.array([(70, 110, 150), (90, 135, 165)], np.uint8)[(rows // 25 + columns // 25) % 2]
    image, skin = Image.fromarray(wall), (224, 168, 136)
    pen = ImageDraw.Draw(image)
    pen.ellipse((x + 80, y + 68, x + 122, y + 116), skin)
    for tip_x, tip_y in ((66, 76), (82, 46), (99, 38), (114, 43), (129, 58)):
        pen.line((x + 101, y + 100, x + tip_x, y + tip_y), skin, 9)
        pen.circle((x + tip_x, y + tip_y), 4, skin)
    return np.asarray(image)


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    for name, points in SHAPES.items():
        for k, fill in enumerate(("plain", "striped", "checked")):
            moved = points * rng.uniform(0.65, 0.95) * np.exp(2j * np.pi * rng.random())
            save(shape(moved.conj() if k == 1 else moved, fill), f"shapes/{name}-{fill}.png")
    for digit, record in enumerate(generate_led(10)):
        if digit in (1, 4, 7):
            save(draw_led(record, pitch=16), f"led/{digit}.png")
    for k, (x, y) in enumerate([(0, 0), (5, 0), (10, 0), (14, -4), (14, -9), (9, -9), (4, -9)], 1):
        save(hand(x, y), f"wave/{k}.png")
    save(hand(), "hand.png")
