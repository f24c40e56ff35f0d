import numpy as np
import pytest

import seqpat
from benchmarks.datasets import DATA
from seqpat import DNA, PROTEIN
from seqpat.mining import discover
from seqpat.mining.discovery.dataset import SCALE, lay_out
from seqpat.mining.discovery.genetic import MotifSearch, Population
from tests.mining import naive

pytestmark = pytest.mark.kernel


@pytest.mark.parametrize("width", [3, 8, 21])
def test_an_em_step_is_the_naive_one(width, rng):
    _, records, starts = naive.planted(rng, count=6, length=75, width=width, changes=width // 5)
    data, rows = lay_out(records, True), [record.codes.astype(int) for record in records]
    counts = np.zeros((width, 4))
    for row, start in zip(rows, starts, strict=True):
        counts[range(width), row[start : start + width]] += 1
    costs = [np.diff(data.costs[start : end + 1]) / SCALE for start, end in data.pieces]
    expected = naive.site_probabilities(rows, counts, data.shares, costs, 0.7)
    given = Population(
        2 * (data.starts[None, :-1] + starts), *np.array([[width]]), *np.array([[0.7], [0]])
    )
    fitted, _, beliefs = MotifSearch(data, (2, 30)).fit(given, 1)
    for site, belief, origin, own in zip(
        fitted.sites[0], beliefs, data.starts, expected, strict=False
    ):
        assert own[site // 2 - origin, site & 1] > 0.9 * max(own.values())
        assert belief == pytest.approx(max(own.values()), rel=0.15)


def test_a_planted_motif_is_recovered_and_shuffled_input_has_none(rng):
    motif, records, starts = naive.planted(rng)
    found = discover(records, motifs=1)
    assert motif in found["consensus"][0]
    assert naive.recovered(found, starts)
    assert found["p_value"][0] < 1e-5
    assert not len(discover(naive.shuffled(records, rng), effort=0.3))


def test_sites_on_both_strands_and_in_copies(rng):
    motif, records, starts = naive.planted(rng, count=12, length=60, changes=0)
    rows = [3 - r.codes[::-1] if k < 4 else r.codes for k, r in enumerate(records)]
    found = discover(naive.as_set([*rows, rows[-1]]), width=12, effort=0.2)
    assert found["consensus"].tolist() == [motif]
    assert "".join(found.sites["strand"]) == "-" * 4 + "+" * 9
    assert found.sites["start"].tolist() == [*(48 - starts[:4]), *starts[4:], starts[-1]]


@pytest.mark.parametrize("alphabet", [PROTEIN, naive.events(20), naive.events(70)])
def test_other_alphabets(alphabet, rng):
    motif, records, _ = naive.planted(rng, length=70, width=6, changes=1, alphabet=alphabet)
    found = discover(records, effort=0.1)
    assert found["consensus"].tolist() == [motif]
    if alphabet.definite == 20:  # `find` takes no matrix over many more symbols
        hits = seqpat.find(found, records)
        assert len(set(hits["name"])) > len(records) / 2


def test_composition_and_copies_are_no_motif(rng):
    rows = [rng.choice(4, 150, p=[a, 0.5 - a, 0.5 - a, a]) for a in rng.uniform(0.1, 0.4, 100)]
    assert not len(discover(naive.as_set(rows + rows[:1] * 20, DNA), effort=0.2))


def test_the_background_does_not_learn_a_motif_that_fills_short_records(rng):
    rows = rng.integers(4, size=(1500, 20))
    rows[:500, 7:13] = DNA.encode("AGGAGG")
    assert "AGGAGG" in discover(naive.as_set(rows), motifs=1, effort=0.05)["consensus"][0]


def test_threads_and_order_change_nothing(rng):
    records = naive.planted(rng, length=60, changes=1)[1]
    one = discover(records, effort=0.1, threads=1)
    other = discover(records.select(range(19, -1, -1)), effort=0.1, threads=2)
    np.testing.assert_array_equal(one.counts, other.counts)
    assert len(one) == 1


def test_matrices_sites_and_files_follow_the_rows(tmp_path):
    records = seqpat.read(DATA / "globins.fa")
    whole = discover(records, effort=0.1, significance=0.5)
    part = whole[[2, 0]]
    assert [motif.name for motif in part.motifs] == ["motif3", "motif1"]
    assert [counts.tolist() for counts in part.counts] == [whole.counts[k].tolist() for k in (2, 0)]
    assert part.sites["motif"].tolist() == part["motif"].repeat(part["sites"]).tolist()
    seqpat.write(part, path := tmp_path / "part.meme")
    assert [line.split()[1:] for line in path.read_text().splitlines() if "MOTIF" in line] == [
        [row["motif"], row["consensus"]] for row in part
    ]
    hits = seqpat.find(part, records)
    places = set(zip(hits["name"], hits["start"], strict=True))
    assert places >= set(zip(part.sites["name"], part.sites["start"], strict=True))


def test_a_motif_of_rare_words_is_found_in_a_large_vocabulary(rng):
    rows = rng.integers(5, 400, (40, 300))
    assert not len(discover(naive.as_set(rows, naive.events(400)), effort=0.05))
    rows[:12, 100:105] = range(5)
    found = discover(naive.as_set(rows, naive.events(400)), motifs=1, effort=0.05)
    assert "e0 e1 e2 e3 e4" in found["consensus"][0]
    assert found["sites"][0] == 12
