"""Cycles, steps and anomalies of measurements. The constants were chosen on the generators of
`made_series` with other seeds. Numenta's three series were in view, and so are not held out."""

import numpy as np
import pandas

import seqpat
from benchmarks.datasets import dataset
from benchmarks.harness import SCRATCH, SEQPAT, command, compare
from benchmarks.made_series import CYCLES, NOISES, city, with_holidays

TAXI_ANOMALIES = "2014-11-02", "2014-11-27", "2014-12-25", "2015-01-01", "2015-01-27"
SEED = 5000


def numenta(name):
    return seqpat.read(dataset(f"series/{name}.csv.gz"), column="value")


def days_among(regions, days):
    spans = list(zip(regions["first_time"], regions["last_time"], strict=True))
    return sum(any(first[:10] <= day <= last[:10] for first, last in spans) for day in days)


def strongest(regions, count):
    return regions[np.argsort(-regions["score"], kind="stable")[:count]]


def matrix_profile(series, window, count):
    """STUMPY's discords, given the period as their length."""
    import stumpy

    (trace,) = series.traces.values()
    distances, starts = stumpy.stump(trace.values, window).P_, []
    for _ in range(count):
        starts.append(start := int(distances.argmax()))
        distances[max(start - window, 0) : start + window] = 0
    starts = np.array(starts)
    return {"first_time": trace.times[starts], "last_time": trace.times[starts + window - 1]}


def bench_numenta():
    for name in ("art_daily_small_noise", "art_daily_jumpsup", "nyc_taxi"):
        found = seqpat.deviations(series := numenta(name))
        periods = seqpat.tandem_repeats(series)["period"].tolist()
        print(f"{name}: periods {periods}, {len(found)} deviations")
    ours, theirs = strongest(found, 10), matrix_profile(series, 48, 10)
    counts = (days_among(each, TAXI_ANOMALIES) for each in (ours, theirs))
    print("of its five anomalies, in the top ten: seqpat {}, STUMPY {}".format(*counts))
    peers = {"STUMPY": lambda: matrix_profile(series, 48, 10)}
    compare("deviations of the taxi series", lambda: seqpat.deviations(series), peers)


def bench_chance(runs=20):
    """Series with nothing to find, of 600 and 3,000 values. One false run in 100 is allowed."""
    totals = np.zeros((2, 3), int)
    for name, make in (NOISES | CYCLES).items():
        false = np.zeros(3, int)
        for k in range(runs):
            series = seqpat.sequences([make(np.random.default_rng(SEED + k), (600, 3000)[k % 2])])
            cycles = name in NOISES and len(seqpat.tandem_repeats(series)) > 0
            false += cycles, len(seqpat.segment(series)) > 1, len(seqpat.deviations(series)) > 0
        totals += false, (runs * (name in NOISES), runs, runs)
        print("{}: cycles {}, steps {}, anomalies {}".format(name, *false), flush=True)
    print("in all: cycles {} of {}, steps {} of {}, anomalies {} of {}".format(*totals.T.ravel()))


def bench_holidays(runs=20):
    """Eight odd days in 30 weeks of a made-up city: too low, too high, late and flat."""
    found, false = np.zeros(4, int), 0
    for k in range(runs):
        rng = np.random.default_rng(SEED + k)
        values, starts = with_holidays(rng, city(rng, 30 * 7 * 48), 8)
        rows = seqpat.deviations([values])
        touch = (rows["start"][:, None] < starts + 48) & (rows["end"][:, None] > starts)
        found += touch.any(axis=0).reshape(-1, 4).sum(axis=0)
        false += np.count_nonzero(~touch.any(axis=1))
    print("low {}, high {}, late {}, flat {}".format(*found), f"of {2 * runs} each; {false} false")


def bench_speed():
    for length in (10_000, 1_000_000):
        values = city(np.random.default_rng(SEED), length).round(1)
        times = pandas.date_range("1970-01-01", periods=length, freq="30min")
        pandas.DataFrame({"time": times, "load": values}).to_csv(SCRATCH / "load.csv", index=False)
        for job in (["repeats"], ["segment"], ["deviations"], ["dotplot", "-o", "load.png"]):
            compare(
                f"{job[0]}, {length:,} rows", command(SEQPAT, *job, "load.csv", "--column", "load")
            )
