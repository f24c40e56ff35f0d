import numpy as np
import pandas
import pytest

import seqpat
from benchmarks.datasets import DATA
from benchmarks.made_series import CYCLES, NOISES, city, heartbeat, with_holidays, working_day
from benchmarks.series import TAXI_ANOMALIES, days_among, numenta, strongest
from seqpat.stats.series.smoothing import autocorrelation, medians, running_median, slow_course
from seqpat.stats.series.steps import best_split


def periods(series):
    return seqpat.tandem_repeats(series)["period"].tolist()


def test_the_helpers_equal_their_definitions(rng):
    values, rows = rng.normal(size=61), rng.normal(size=(40, 6))
    rows[:, 1:][rng.random((40, 5)) < 0.4] = np.nan
    assert medians(rows) == pytest.approx(np.nanmedian(rows, axis=1))
    assert running_median(values, 5)[2:-2].tolist() == [
        np.median(values[k : k + 5]) for k in range(57)
    ]
    products = np.correlate(values, values, "full")[60:]
    assert autocorrelation(values) == pytest.approx(products / products[0])
    left = [values[:k].var() * k + values[k:].var() * (61 - k) for k in range(1, 61)]
    assert best_split(values) == pytest.approx((61 * values.var() - min(left), np.argmin(left) + 1))
    assert slow_course(np.arange(500.0), 100) == pytest.approx(np.arange(500), abs=0.5)


@pytest.mark.parametrize("name", NOISES)
def test_noise_and_drift_have_nothing_to_find(name, rng):
    series = seqpat.sequences([NOISES[name](rng, 1000)])
    assert not periods(series)
    assert (len(seqpat.segment(series)), len(seqpat.deviations(series))) == (1, 0)


@pytest.mark.parametrize(
    ("name", "true"),
    [("sine", [37.3]), ("days", [48]), ("weeks of counts", [24, 168]), ("growing days", [24])],
)
def test_a_cycle_is_found_and_is_neither_steps_nor_anomalies(name, true, rng):
    series = seqpat.sequences([CYCLES[name](rng, 700)])
    assert periods(series) == pytest.approx(true, abs=0.1)
    assert (len(seqpat.segment(series)), len(seqpat.deviations(series))) == (1, 0)


def test_a_missed_beat_shows_though_the_pace_wanders(rng):
    beats = heartbeat(rng, 3000, 50)
    beats[1500:1560] = 0
    found = strongest(seqpat.deviations([beats + rng.normal(0, 0.02, 3000)]), 1)
    assert found["start"][0] < 1560 and found["end"][0] > 1500


def test_steps_in_level_and_in_spread(rng):
    values = np.repeat([20, 23, 23, 19], 300) + np.repeat([1, 1, 4, 1], 300) * rng.normal(size=1200)
    found = seqpat.segment([values])
    assert found["start"] == pytest.approx([0, 300, 600, 900], abs=6)
    assert found["mean"] == pytest.approx([20, 23, 23, 19], abs=0.6)
    assert len(seqpat.segment([values], segments=2)) == 2


def test_days_that_are_low_high_late_or_flat_all_count(rng):
    values, starts = with_holidays(rng, city(rng, 20 * 7 * 48), 4)
    found = seqpat.deviations([values])
    by_day = dict(zip((found["start"] + found["end"]) // 96, found["kind"], strict=True))
    assert set(by_day) == set(starts // 48)
    assert [by_day[start // 48] for start in starts[[0, 1, 3]]] == ["low", "high", "flat"]
    assert seqpat.deviations([-values])["start"] == pytest.approx(found["start"], abs=4)


def test_missing_rows_shift_no_cycle(tmp_path, rng):
    times = pandas.date_range("2024-01-01", periods=1000, freq="h")
    table = pandas.DataFrame(
        {"when": times, "v": 9 * working_day(1000, 24) + rng.normal(size=1000)}
    )
    table.drop([*range(300, 311), 500, 700]).to_csv(tmp_path / "a.csv", index=False)
    series = seqpat.read(tmp_path / "a.csv", column="v")
    assert seqpat.tandem_repeats(series)["duration"].tolist() == ["1 day"]
    assert not len(seqpat.deviations(series))


@pytest.mark.parametrize(
    "values",
    [[0.5] * 50, [0.5] * 49 + [1.5], np.arange(50) / 2, [0.5, np.nan] * 25, [0.5, 1e12] * 25],
)
def test_degenerate_series_are_covered_and_drawn(values):
    series = seqpat.sequences([np.array(values)])
    found = seqpat.segment(series)
    assert (found["start"][0], found["end"][-1]) == (0, 50)
    for result in (found, seqpat.deviations(series), seqpat.summarize_repeats(series)):
        assert seqpat.plot.draw(result) is not None


def test_the_sample_has_its_day_its_week_and_its_holiday():
    series = seqpat.read(DATA / "load.csv", column="requests")
    assert seqpat.tandem_repeats(series)["duration"].tolist() == ["1 day", "1 week"]
    (holiday,) = seqpat.deviations(series)
    assert (holiday["first_time"][:10], holiday["kind"]) == ("2025-03-20", "low")


def test_a_recurrence_plot_has_a_line_at_each_period(rng):
    runs = seqpat.dotplot([np.sin(np.arange(600) * np.pi / 25) + rng.normal(0, 0.02, 600)]).matches
    assert np.abs((runs["a_start"] - runs["b_start"] + 25) % 50 - 25).mean() < 8


@pytest.mark.dataset
def test_numentas_series():
    quiet, jumping, taxi = map(numenta, ("art_daily_small_noise", "art_daily_jumpsup", "nyc_taxi"))
    assert (periods(jumping), periods(taxi)) == ([288], [48, 336])
    assert not len(seqpat.deviations(quiet))
    assert [row["first_time"][:10] for row in seqpat.deviations(jumping)] == ["2014-04-11"]
    assert days_among(strongest(seqpat.deviations(taxi), 10), TAXI_ANOMALIES) == 5
