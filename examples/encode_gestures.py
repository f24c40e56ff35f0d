"""Recognise gestures in synthetic films: frames to flow, flow to directions, one HMM a class."""

import numpy as np
from scipy.ndimage import gaussian_filter

import seqpat
from seqpat.encoders import track_motion
from seqpat.hmm import train

# The corners of each path, as x + iy with y upwards. The two circles differ only in the order of
# their directions, so counting directions could not tell them apart.
CIRCLE = np.exp(2j * np.pi * np.linspace(0, 1, 17))
GESTURES = {
    "clockwise": CIRCLE.conj(),
    "anticlockwise": CIRCLE,
    "wave": np.array([-1, 1, -1, 1]),
    "zigzag": np.array([-1 + 1j, 1 + 1j, -1 - 1j, 1 - 1j]),
    "tick": np.array([-1, -0.4 - 1j, 1 + 1j]),
}
SIDE, TRAINING, TEST = 64, 8, 8
rng = np.random.default_rng(0)


def film(corners):
    """A blob follows the path over a textured wall: tilted, scaled, shaky and unevenly fast."""
    along = np.append(0, np.abs(np.diff(corners)).cumsum())
    times = rng.uniform(0.5, 1.5, rng.integers(16, 26)).cumsum()
    path = np.interp((times - times[0]) / np.ptp(times) * along[-1], along, corners)
    path = path * rng.uniform(11, 18) * np.exp(1j * rng.normal(0, 0.2))
    path = path + rng.normal(0, 0.5, (len(path), 2)) @ [1, 1j]
    y, x = np.mgrid[:SIDE, :SIDE] - SIDE / 2
    wall = 0.3 + 0.4 * gaussian_filter(rng.normal(size=x.shape), 2)
    for place in path:
        cover = np.clip(8 - np.abs(x - 1j * y - place), 0, 1)
        yield np.clip(wall * (1 - cover) + 0.85 * cover + rng.normal(0, 0.01, x.shape), 0, 1)


def perform(name):
    return track_motion(film(GESTURES[name]), name=name, threads=1)


models = {
    name: train([perform(name).record for _ in range(TRAINING)], states=5, topology="left-to-right")
    for name in GESTURES
}
motions = [perform(name) for name in GESTURES for _ in range(TEST)]
tests = seqpat.sequences([motion.record for motion in motions])
scores = np.array([fit.model.scores(tests) for fit in models.values()])
right = np.array(list(models))[scores.argmax(axis=0)] == tests.names
for k, name in enumerate(GESTURES):
    print(f"{name:14} {right[k * TEST :][:TEST].sum()} of {TEST}, such as {tests[k * TEST]}")
print(f"{right.sum()} of {len(right)} new films are recognised")

seqpat.plot.save(seqpat.plot.sheet([(m.first, m.finding) for m in motions[::TEST]]), "gestures.png")
