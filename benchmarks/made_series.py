"""Series with known answers. `python -m benchmarks.made_series` prints data/load.csv."""

import numpy as np
from scipy.signal import lfilter


def remembering(rng, length, memory):
    """Noise of unit variance, of which each value keeps this share of the one before."""
    noise = lfilter([np.sqrt(1 - memory**2)], [1, -memory], rng.normal(size=length + 500))
    return noise[500:]


def working_day(length, period):
    """From 0 to 1: a steep rise, a plateau and a slower fall."""
    phase = np.arange(length) / period % 1
    return np.interp(phase, [0, 0.3, 0.36, 0.7, 0.85, 1], [0, 0, 1, 0.9, 0.1, 0])


def working_week(length, period):
    return working_day(length, period) * np.where(np.arange(length) // period % 7 < 5, 1, 0.45)


def heartbeat(rng, length, period):
    """Pulses whose pace wanders."""
    phase = np.cumsum(1 + 0.08 * remembering(rng, length, 0.99)) / period % 1
    return np.exp(-(((phase - 0.3) / 0.04) ** 2)) + 0.4 * np.exp(-(((phase - 0.6) / 0.1) ** 2))


NOISES = {
    "white": lambda rng, n: rng.normal(size=n),
    "memory 0.7": lambda rng, n: remembering(rng, n, 0.7),
    "memory 0.95": lambda rng, n: remembering(rng, n, 0.95),
    "random walk": lambda rng, n: rng.normal(size=n).cumsum(),
    "walk in noise": lambda rng, n: 0.1 * rng.normal(size=n).cumsum() + rng.normal(size=n),
    "ramp": lambda rng, n: np.linspace(0, 10, n) + rng.normal(size=n),
    "growth": lambda rng, n: np.exp(np.linspace(0, 3, n)) + rng.normal(size=n),
    "Student 3": lambda rng, n: rng.standard_t(3, n),
    "lognormal": lambda rng, n: rng.lognormal(size=n),
    "counts": lambda rng, n: rng.poisson(3, n) + 0.5,
}
"""None has a cycle, a step or an anomaly."""

CYCLES = {
    "sine": lambda rng, n: 3 * np.sin(np.arange(n) * 2 * np.pi / 37.3) + rng.normal(size=n),
    "days": lambda rng, n: 10 * working_day(n, 48) + remembering(rng, n, 0.8),
    "weeks of counts": lambda rng, n: rng.poisson(20 + 300 * working_week(n, 24)) + 0.5,
    "growing days": lambda rng, n: (
        np.linspace(1, 2, n) * (10 + 10 * working_day(n, 24) + 0.5 * rng.normal(size=n))
    ),
    "heartbeat": lambda rng, n: heartbeat(rng, n, 50) + 0.02 * rng.normal(size=n),
}
"""None has a step or an anomaly."""


def city(rng, length):
    """Half-hourly demand by day and by week, with weather and seasons."""
    swings = sum(size * remembering(rng, length, m) for size, m in ((0.04, 0.9), (0.03, 0.995)))
    return (2000 + 18000 * working_week(length, 48)) * np.exp(swings + rng.normal(0, 0.02, length))


def with_holidays(rng, values, count, period=48):
    """The series with so many odd days, of four kinds by turns, and where each day starts."""
    values, weeks = values.copy(), len(values) // period // 7
    days = 7 * rng.choice(weeks, count, replace=False) + rng.integers(0, 5, count)
    for k, start in enumerate(days * period):
        day = values[start : start + period]
        late = np.roll(day, period // 8)
        day[:] = (0.65 * day, 1.5 * day, late, rng.normal(day.mean(), 200, period))[k % 4]
    return values, days * period


if __name__ == "__main__":
    load = np.random.default_rng(0).poisson(80 + 600 * working_week(hours := 8 * 7 * 24, 24))
    load[17 * 24 : 18 * 24] = load[19 * 24 : 20 * 24]  # a Thursday that goes as a Saturday
    times = np.datetime64("2025-03-03T00:00") + np.arange(hours) * np.timedelta64(1, "h")
    print("time,requests", *map("{},{}".format, times, load), sep="\n")
