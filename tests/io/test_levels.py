import numpy as np
import pandas
import pytest

import seqpat
from seqpat.core.levels import are_levels, choose_levels, level_ranges, look_like_codes
from seqpat.errors import DataError
from seqpat.io.times import to_clock


def table(path, values, times=None, header="when,value"):
    if times is None:
        times = pandas.date_range("2024-03-01", periods=len(values), freq="h")
    path.write_text("\n".join([header, *(f"{t},{v}" for t, v in zip(times, values, strict=True))]))
    return path


@pytest.mark.parametrize("scale", [1e-9, 1, 1e17])
@pytest.mark.parametrize("kind", ["normal", "lognormal", "standard_cauchy"])
def test_each_value_lies_in_the_range_that_spells_its_level(rng, kind, scale):
    values = scale * getattr(rng, kind)(size=2000)
    found = seqpat.sequences([values])
    ranges = level_ranges(found.alphabet)
    assert len(ranges) == 12
    assert found.counts.min() > 10
    assert (values >= ranges[found.codes, 0])[found.codes > 0].all()
    assert (values < ranges[found.codes, 1])[found.codes < 11].all()


def test_few_values_have_a_level_each():
    assert len(choose_levels(np.array([0.5, 0.5]))) == 1
    assert seqpat.sequence([0.5, 100.0, 0.6, 0.5]).codes.tolist() == [0, 2, 1, 0]


def test_codes_are_told_from_counts(rng):
    shares = rng.dirichlet(np.full(60, 0.3))
    for codes in (
        rng.choice([200, 201, 204, 301, 302, 304, 400, 401, 403, 404, 500, 503], 3000),
        rng.choice(rng.choice(340, 60, replace=False), 3000, p=shares),
        rng.integers(1, 21, 3000),
        rng.integers(0, 4, 3000),
    ):
        assert look_like_codes(codes.astype(float))
    for counts in (
        rng.poisson(6, 3000),
        10 * rng.poisson(40, 100),
        rng.integers(0, 30_000, 3000),
        rng.geometric(0.2, 3000) * (rng.random(3000) < 0.3),
        (1.8 * (15 + 10 * np.sin(np.arange(3000) / 20)).round() + 32).round(),
    ):
        assert not look_like_codes(counts.astype(float))


def test_a_column_is_cut_as_asked_and_says_so(cli, tmp_path, rng):
    path = table(tmp_path / "a.csv", [*rng.normal(size=99).round(3), "NA"])
    assert "12 ordered levels (--levels 0" in cli("info", path, "--column", "value").stderr
    found = seqpat.read(path, column="value", levels=5)
    assert (found.alphabet.known, found.codes[-1]) == (5, 5)
    assert found.traces["a"].times[1] == "2024-03-01 01:00:00"
    assert "NA" in seqpat.read(path, column="value", levels=0).alphabet.symbols
    assert "from 2 to 200" in cli("info", path, "--column", "value", "--levels", 1, code=2).stderr


def test_a_slip_among_measurements_is_named_and_a_title_keeps_codes(tmp_path, rng):
    values = rng.poisson(50, 60).tolist()
    with pytest.raises(DataError, match=r"line 62.*'ERR'"):
        seqpat.read(table(tmp_path / "a.csv", [*values, "ERR"]), column="value")
    path = table(tmp_path / "b.csv", values, header="t,event_id")
    assert not are_levels(seqpat.read(path, column="event_id").alphabet)


def test_two_series_share_their_levels_and_near_ones_align(rng):
    wave = np.sin(np.arange(200) / 9)
    found = seqpat.align(wave, wave + rng.normal(0.05, 0.05, 200))
    assert str(found.scoring) == "scores by nearness"
    assert found.score > 250


def test_a_model_cuts_new_measurements_at_its_own_borders(cli, tmp_path, rng):
    first = table(tmp_path / "a.csv", np.repeat([0, 10], 100) + rng.normal(size=200))
    second = table(tmp_path / "b.csv", 10 + rng.normal(size=50))
    cli("hmm", "train", first, "--column", "value", "--levels", 6, "--states", 2, "-o", "m.json")
    model = seqpat.hmm.HMM.load(tmp_path / "m.json")
    assert len(model.symbols) == 6
    assert model.read(second).codes.min() >= 3


@pytest.mark.parametrize(
    "form", ["%Y-%m-%dT%H:%M:%S+02:00", "%d/%m/%Y %H:%M", "%m/%d/%Y %I:%M %p", "%b %d %Y %H:%M"]
)
def test_stamps_come_to_the_same_seconds(form, tmp_path, rng):
    times = pandas.date_range("2024-03-01", periods=60, freq="h").strftime(form)
    path = table(tmp_path / "a.csv", rng.normal(size=60), times)
    clock, are_seconds = to_clock(seqpat.read(path, column="value").traces["a"].times)
    assert are_seconds
    assert clock.tolist() == [1709251200 + 3600 * k for k in range(60)]


def test_a_clock_of_numbers_is_no_feature(tmp_path, rng):
    path = table(tmp_path / "a.csv", rng.normal(size=30), np.arange(30) / 4, "t,value")
    assert seqpat.read_features(path).columns == ("value",)


def test_axes_count_the_lines_of_a_log_and_the_times_of_a_table(tmp_path, rng):
    (log := tmp_path / "a.log").write_text("a\n\n" * 250 + "b\n\n" * 250)
    ax = seqpat.plot.draw(seqpat.segment(seqpat.read(log, symbols="lines")))
    ticks = dict(zip((t.get_text() for t in ax.get_xticklabels()), ax.get_xticks(), strict=True))
    assert (ax.get_xlabel(), ticks["800"]) == ("a (line)", 400.5)
    path = table(tmp_path / "b.csv", rng.choice(["on", "off"], 120))
    ax = seqpat.plot.draw(seqpat.segment(seqpat.read(path, column="value")))
    ticks = dict(zip((t.get_text() for t in ax.get_xticklabels()), ax.get_xticks(), strict=True))
    assert ticks["Mar 03"] == pytest.approx(48.5)


def test_totals_and_units_are_no_measurements(tmp_path, rng):
    path = table(tmp_path / "a.csv", rng.normal(size=30))
    header, *rows = path.read_text().split("\n")
    clean = seqpat.read(path, column="value").traces["a"].values
    path.write_text("\n".join([header, "UTC,m3/s", *rows, f"Total,{clean.sum()}"]))
    assert seqpat.read(path, column="value").traces["a"].values.tolist() == clean.tolist()
