import numpy as np
import pytest

import seqpat
from benchmarks.datasets import dataset, packaged
from seqpat import DNA, DataError
from seqpat.kmers import kmer_track
from seqpat.mining import deviations, segment
from seqpat.mining.windows import scan
from tests.mining import naive, nulls

pytestmark = pytest.mark.kernel

AT_RICH = [0.32, 0.18, 0.18, 0.32]


def zipf(rng, length, symbols):
    shares = np.arange(1, symbols + 1) ** -1.3
    return rng.choice(symbols, length, p=shares / shares.sum())


@pytest.mark.parametrize(("length", "canonical"), [(1, False), (3, False), (3, True), (13, True)])
def test_words_and_window_ratios_are_the_naive_ones(length, canonical, rng):
    rows = [rng.choice([0, 1, 2, 3, 14], n, p=[0.3, 0.2, 0.2, 0.29, 0.01]) for n in (2, 90, 0, 77)]
    records = naive.as_set(rows)
    expected = [word for record in records for word in naive.words_of(record, length, canonical)]
    words = kmer_track(records, length, canonical=canonical)
    texts = [*words.spelled(np.arange(len(words.counts))), None]
    assert [texts[k] for k in words.numbers] == expected
    windows = scan(words, records.offsets, 40, 1)
    ratios = [naive.window_ratio(expected[k : k + 40], expected) for k in windows.starts]
    assert windows.ratios == pytest.approx(ratios)


def test_an_island_is_placed_in_its_records_own_coordinates(rng):
    codes = rng.integers(4, size=300_000)
    codes[100_000:112_000], codes[200_000:220_000] = rng.choice(4, 12_000, p=AT_RICH), 14
    chromosome = seqpat.Sequence(codes, DNA, name="chr")[5000:]
    found = deviations([seqpat.Sequence(rng.integers(4, size=9000), DNA), chromosome])
    assert found["name"].tolist() == ["chr"]
    assert (found["start"][0], found["end"][0]) == pytest.approx((100_000, 112_000), abs=200)
    track = found.track[found.track["name"] == "chr"]
    assert (track["start"][0], track["end"][-1]) == (5000, 300_000)
    assert (track["start"][1:] >= track["end"][:-1]).all()
    assert 100_000 < track["start"][track["score"].argmax()] < 112_000


def test_a_burst_in_a_log(rng):
    codes = zipf(rng, 30_000, 50)
    codes[20_000:20_080:2] = 20
    log = naive.as_set([codes], naive.events(50))
    found = deviations(log)
    assert [*found["start"], *found["end"]] == pytest.approx([20_000, 20_080], abs=15)
    assert found["words"][0].startswith("e20")
    assert segment(log)["start"] == pytest.approx([0, 20_000, 20_080], abs=15)


def test_uniform_input_yields_nothing(rng):
    runs = rng.integers(10, size=20_000)[np.cumsum(rng.random(20_000) < 0.3)]
    inputs = [
        *(naive.as_set([rng.integers(4, size=n)]) for n in (400, 5000, 400_000)),
        *(naive.as_set([zipf(rng, 20_000, size)], naive.events(size)) for size in (2, 40, 900)),
        *(naive.as_set([runs], naive.events(10)), "ACG" * 900, "A" * 900),
    ]
    for records in inputs:
        assert (len(deviations(records)), len(segment(records))) == (0, 1)


def test_drift_is_no_deviation_but_an_island_in_it_is(rng):
    for amplitude, reach in ((0.02, 3000), (0.05, 8000), (0.03, 50_000)):
        assert not len(deviations(nulls.drifting_dna(rng, 200_000, amplitude, reach)))
    assert not len(deviations(nulls.drifting_stream(rng, 20_000, 6, 500)))
    gc = 0.45 + 0.02 * nulls.drift(rng, 200_000, 3000)[0]
    for end in (60_000, 80_000):
        gc[50_000:end] = 0.7
        found = deviations(naive.as_set([nulls.dna(rng, gc)]))
        assert [*found["start"], *found["end"]] == pytest.approx([50_000, end], abs=200)


def test_a_markov_chains_excursions_are_no_segments(rng):
    assert [len(segment(nulls.markov_stream(rng, 10_000, 8, 0.1))) for _ in range(12)] == [1] * 12


def test_segments_are_counted_and_placed(rng):
    sizes = [30_000, 700, 20_000, 5000, 2000]
    codes = np.concatenate(
        [rng.choice(4, n, p=AT_RICH if k % 2 else None) for k, n in enumerate(sizes)]
    )
    records = naive.as_set([codes, [], codes[:900]])
    found = segment(records)
    assert found["end"] == pytest.approx([*np.cumsum(sizes), 900], abs=120)
    assert found["start"].tolist() == [0, *found["end"][:4], 0]
    assert found["gc"][3] == pytest.approx(0.36, abs=0.02)
    assert segment(records, segments=4)["end"] == pytest.approx(
        [50_700, 55_700, 57_700, 900], abs=120
    )
    longer = segment(records[0], min_length=3000)
    assert (longer["end"] - longer["start"]).min() >= 3000


def test_too_little_input_is_refused():
    with pytest.raises(DataError, match="lower `window`"):
        deviations("ACGTTGCA")
    with pytest.raises(DataError, match="nothing to mine"):
        segment("NNNNNN", alphabet="dna")
    with pytest.raises(DataError, match="not 9"):
        segment("ACGT", segments=9)
    assert len(segment("A")) == 1


@pytest.mark.dataset
def test_the_prophages_of_e_coli_are_among_its_regions():
    found = deviations(seqpat.read(packaged("mg1655")))
    known = seqpat.read_regions(dataset("mg1655_prophages.bed"))
    touched = (found["start"] < known["end"][:, None]) & (found["end"] > known["start"][:, None])
    assert touched.any(axis=1).sum() >= 8
    assert (found["end"] - found["start"]).sum() < 300_000
