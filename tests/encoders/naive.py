"""Slow and plain references, and pictures to test on."""

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage

FLAG = np.array([-0.5 - 0.9j, 0.9 - 0.4j, -0.25 + 0.1j, -0.25 + 0.85j, -0.5 + 0.85j])
STAR = np.exp(0.2j * np.pi * np.arange(10)) * np.resize([1, 0.45], 10)


def polygon(points, side=200):
    image, corners = Image.new("1", (side, side)), (points * 0.45 + 0.5 + 0.5j) * side
    ImageDraw.Draw(image).polygon([(p.real, p.imag) for p in corners], fill=1)
    return np.array(image)


def grain(rng, shape, sigma=2.0):
    """Smooth random texture from 0 to 1."""
    values = ndimage.gaussian_filter(rng.random(shape), sigma, mode="wrap")
    return (values - values.min()) / np.ptp(values)


def edge_pixels(mask, directions):
    """The (x, y) of the pixels that touch the backdrop outside the mask."""
    near = np.ones((3, 3)) if directions == 4 else None
    filled = ndimage.binary_fill_holes(mask, near)
    return {(x, y) for y, x in np.argwhere(filled & ~ndimage.binary_erosion(filled, near)).tolist()}


def cyclic_gain(a, b, reward):
    """The best alignment of two (angles, points) rings, over every start of b."""
    apart = np.abs((a[:, :, None].astype(int) - b[:, None, :] + 128) % 256 - 128).sum(axis=0)
    gains, count = np.maximum(reward - apart // 8, 0), a.shape[1]
    turned = np.array([np.roll(gains, -start, axis=1) for start in range(count)])
    row = np.zeros((count, count + 1), int)
    for i in range(count):
        row[:, 1:] = np.maximum.accumulate(np.maximum(row[:, 1:], row[:, :-1] + turned[:, i]), 1)
    return row[:, -1].max()


def coarseness(grey):
    padded, sizes, best = np.pad(grey * 255.0, 32, "symmetric"), (2, 4, 8, 16, 32), []
    for y, x in np.ndindex(grey.shape):
        y, x, steps = y + 32, x + 32, []
        for s in sizes:
            wide = padded[y - s // 2 : y + s // 2, x - s : x + s]
            tall = padded[y - s : y + s, x - s // 2 : x + s // 2].T
            steps.append(max(abs(w[:, :s].mean() - w[:, s:].mean()) for w in (wide, tall)))
        best.append(
            max(s for s, step in zip(sizes, steps, strict=True) if step >= 0.9 * max(steps))
        )
    return np.mean(best)


def horn_schunck_step(first, second, flow, smoothness):
    """One of the iterations of 1981, for frames that are linearised about zero flow."""
    mean, slope = (first + second) / 2, np.array([1, -8, 0, 8, -1]) / 12
    a, b = (ndimage.correlate1d(mean, slope, axis, mode="nearest") for axis in (1, 0))
    cross = np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]]) / 4
    u, v = (ndimage.correlate(part, cross, mode="nearest") for part in flow)
    error = (a * u + b * v + second - first) / (a**2 + b**2 + smoothness**2)
    return np.array([u - a * error, v - b * error])
