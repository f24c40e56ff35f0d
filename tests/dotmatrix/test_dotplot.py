"""`seqpat.dotplot`: its settings, its tables, and what it does at scale."""

import subprocess

import numpy as np
import pytest
from Bio.Seq import Seq

import seqpat
from benchmarks.datasets import DATA, dataset, packaged, program, rearranged_genomes
from seqpat.dotmatrix import plan
from seqpat.dotmatrix.lookup import Lookup
from seqpat.dotmatrix.scan import Scan
from tests.dotmatrix import naive
from tests.dotmatrix.naive import mutated, random_dna, reverse_complement

GLOBIN = DATA / "beta_globin.embl"


def dotmatcher_lines(folder, a, b, window, threshold):
    """Its lines as 1-based (a, b) of both ends. Its x is the second sequence."""
    for name, record in (("a", a), ("b", b)):
        (folder / name).write_text(f">{name}\n{record}\n")
    options = f"a b -windowsize {window} -threshold {threshold} -graph data -goutfile x -auto"
    subprocess.run(
        [program("dotmatcher"), *options.split()], cwd=folder, check=True, capture_output=True
    )
    rows = [line.split() for line in (folder / "x1.dat").read_text().splitlines()]
    lines = [
        tuple(round(float(row[k])) for k in (4, 2, 8, 6)) for row in rows if row[:1] == ["Line"]
    ]
    return {line for line in lines if min(line) >= 1}


@pytest.mark.parametrize(
    ("a", "b", "window", "threshold"),
    [
        (f"{GLOBIN}:34001-37000", f"{GLOBIN}:61901-64000", 23, 40),
        (f"{GLOBIN}:10001-12000", f"{GLOBIN}:31501-33000", 10, 32),
        (DATA / "paxillin.fa", f"{DATA}/paxillin.fa:301-591", 10, 23),
        (f"{DATA}/globins.fa:HBB_HUMAN", f"{DATA}/globins.fa:MYG_PHYCA", 15, 8),
    ],
)
def test_equal_to_dotmatcher(tmp_path, a, b, window, threshold):
    a, b = (str(seqpat.read(source)[0]) for source in (a, b))
    runs = seqpat.dotplot(a, b, window=window, threshold=threshold, strand="forward").matches
    ours = set()
    for _, i, i_end, _, j, j_end, *_ in naive.rows(runs):
        early = min(i, j) > 0  # its lines start one cell early, unless they begin their diagonal
        ours.add((i + 1 - early, j + 1 - early, i_end, j_end))
    theirs = dotmatcher_lines(tmp_path, a, b, window, threshold)

    def inner(lines):  # it skips the diagonals in the corners
        return {x for x in lines if window - len(b) + 1 < x[0] - x[1] < len(a) - window - 1}

    assert len(inner(ours)) > 10
    assert inner(ours) == inner(theirs)


@pytest.mark.parametrize("window", [255, 256, 257, 1000, 10_000])
def test_long_windows(rng, window):
    a = random_dna(rng, window + 3000)
    b = mutated(rng, a, 0.8)
    sums = np.convolve(np.array(list(a)) == np.array(list(b)), np.ones(window, int), "valid")
    stringency = int(np.median(sums))
    edges = np.flatnonzero(np.diff(sums >= stringency, prepend=False, append=False)).reshape(-1, 2)
    expected = [(start, end + window - 1, sums[start:end].max()) for start, end in edges]
    by_matrix = {"threshold": 9 * stringency - 4 * window, "matrix": "EDNAFULL"}
    for options, scaled in (
        ({"stringency": stringency}, lambda s: s),
        (by_matrix, lambda s: (s + 4 * window) // 9),
    ):
        runs = seqpat.dotplot(a, b, window=window, **options).matches
        assert (
            list(zip(runs["a_start"], runs["a_end"], scaled(runs["score"]), strict=True))
            == expected
        )


def test_a_fractional_matrix(rng):
    matrix = rng.integers(-800, 800, (16, 16)) / 4
    plot = seqpat.dotplot(
        random_dna(rng, 90), random_dna(rng, 70), window=7, threshold=300.3, matrix=matrix
    )
    assert sorted(naive.rows(plot.matches)) == naive.runs(plot) != []


def test_one_input_is_itself_twice_and_threads_change_nothing():
    a = seqpat.read(GLOBIN)
    once, twice = seqpat.dotplot(a, threads=1), seqpat.dotplot(a, seqpat.read(GLOBIN), threads=3)
    assert naive.rows(once.matches) == naive.rows(twice.matches)
    assert (np.diff(once.matches["a_start"]) >= 0).all()


def test_beta_globin_shows_its_duplication_and_its_inverted_repeat():
    runs = seqpat.dotplot(seqpat.read(GLOBIN)).matches

    def covered(strand, a, b):
        inside = (runs["a_start"] > a[0]) & (runs["a_end"] < a[1]) & (runs["strand"] == strand)
        inside &= (
            (runs["b_start"] > b[0]) & (runs["b_end"] < b[1]) & (runs["a_start"] != runs["b_start"])
        )
        return (runs["a_end"] - runs["a_start"])[inside].sum()

    assert covered("+", (32_000, 38_500), (37_500, 43_500)) > 4000
    assert covered("-", (22_500, 30_000), (68_000, 73_309)) > 4000


@pytest.mark.parametrize(
    ("symbols", "options"),
    [
        ("AAAATTTCG", {"window": 40}),
        ("ACGT" + "N" * 4, {"window": 9}),
        ("LLAGSVEKRDTIPFWC", {"window": 20}),
    ],
)
def test_chance_prints_about_what_is_expected(rng, symbols, options):
    a, b = ("".join(rng.choice(list(symbols), 6000)) for _ in "ab")
    if "N" in symbols:
        a, b = ("".join(sorted(text, key=lambda letter: letter == "N")) for text in (a, b))
    plot = seqpat.dotplot(a, b, expect=3000, **options)
    runs = plot.matches
    dots = (runs["a_end"] - runs["a_start"] - plot.window + 1).sum()
    assert 200 < plot.chance_dots() <= 3000
    assert 0.6 < dots / plot.chance_dots() < 1.7


def test_records_of_unlike_composition_print_little_by_chance(rng):
    a, b = (
        {
            name: "".join(rng.choice(list(letters), 10_000))
            for name, letters in (("at", "AAAATTTTCG"), ("gc", "CCCCGGGGAT"))
        }
        for _ in "ab"
    )
    assert len(seqpat.dotplot(a, b).matches) < 30


def test_settings_follow_the_alphabet():
    assert str(seqpat.dotplot(seqpat.read(DATA / "paxillin.fa")).filter).endswith("BLOSUM62")
    assert seqpat.dotplot("MKVLAAGIW", window=3, stringency=2).filter.by_identity
    assert seqpat.dotplot(list("abcabd")).strands == ["+"]


def test_short_and_empty_records_do_not_stop_the_rest(rng, caplog):
    plot = seqpat.dotplot({"long": random_dna(rng, 3000), "empty": "", "tiny": "ACGTAC"})
    assert ("long", 0, 3000, "long", 0, 3000, "+", plot.window) in naive.rows(plot.matches)
    assert "2 records shorter than the window: empty, tiny" in caplog.text
    assert len(seqpat.dotplot("A").matches) == 1
    assert len(seqpat.dotplot("ACGT", window=10, stringency=8).matches) == 0


def test_a_primer_finds_its_site():
    genome = seqpat.read(DATA / "lambda.fa")
    runs = seqpat.dotplot(genome, str(genome[0][1000:1020].reverse_complement())).matches
    best = runs[np.argsort(runs["a_start"] - runs["a_end"])[:1]]
    assert naive.rows(best)[0][1:7] == (1000, 1020, "b", 0, 20, "-")


@pytest.mark.parametrize("options", [{}, {"fast": True}, {"window": 30, "threshold": 20}])
def test_n_prints_nothing(options):
    assert len(seqpat.dotplot("N" * 20_000, **options).matches) == 0


def test_sub_regions_keep_their_coordinates():
    a, b = (seqpat.read(f"{GLOBIN}:{span}") for span in ("34501-34900", "39401-39700"))
    plot = seqpat.dotplot(a, b, window=12, stringency=10)
    assert sorted(naive.rows(plot.matches)) == naive.runs(plot)
    assert plot.matches["b_start"].min() >= 39_400


def test_a_table_too_large_for_one_batch_comes_in_order(rng, monkeypatch):
    a = random_dna(rng, 700)
    whole = naive.rows(seqpat.dotplot(a, window=2, stringency=2).matches)
    monkeypatch.setattr(plan, "_MOST_RUNS", 300)
    batches = list(seqpat.dotplot(a, window=2, stringency=2).batches())
    assert max(map(len, batches)) < 1000
    assert [row for batch in batches for row in naive.rows(batch)] == whole


def test_both_exact_engines_agree_on_real_genomes(monkeypatch):
    a, b = (seqpat.read(packaged(key))[0][:250_000] for key in ("pylori_g27", "pylori_sjm180"))
    seeded = seqpat.dotplot(a, b, window=60, stringency=54)
    monkeypatch.setattr(plan, "lossless_seeds", lambda pair: None)
    scanned = seqpat.dotplot(a, b, window=60, stringency=54)
    for plot, kind in ((seeded, Lookup), (scanned, Scan)):
        assert {
            type(plot.plan.engines[k]) for strip in plot.plan.strips for k in strip.engines
        } == {kind}
    assert len(seeded.matches) > 500
    assert naive.rows(seeded.matches) == naive.rows(scanned.matches)


def test_genomes_at_80_percent_show_their_synteny():
    a, b, blocks = rearranged_genomes(2_000_000, 0.8, seed=5)
    plot = seqpat.dotplot(a, b)
    assert plot.sampled
    assert "sampled" in plot.describe()
    assert plot.matches["sampled"].all()
    runs = plot.matches
    for in_a, in_b, length, reverse in blocks:
        inside = (runs["a_start"] >= in_a) & (runs["a_end"] <= in_a + length)
        inside &= (runs["b_start"] >= in_b) & (runs["b_end"] <= in_b + length)
        inside &= runs["strand"] == "+-"[reverse]
        assert (runs["a_end"] - runs["a_start"])[inside].sum() > 0.7 * length
    assert naive.rows(runs) == naive.rows(seqpat.dotplot(a, b, threads=1).matches)
    assert not seqpat.dotplot(a, b, exact=True).sampled
    assert not seqpat.dotplot(a, b, window=100, stringency=60).sampled


def test_sampled_proteins_are_true_and_mostly_found():
    a = seqpat.read(packaged("swissprot"))
    exact, sampled = (
        set(naive.rows(seqpat.dotplot(a, window=30, threshold=70, fast=f).matches))
        for f in (False, True)
    )
    assert sampled <= exact
    assert len(sampled) > 0.7 * len(exact)


def test_poly_a_fills_its_square_in_bounded_work(rng):
    pixels = seqpat.dotplot(random_dna(rng, 300_000) + "A" * 300_000).pixels(200, 200)[0]
    assert not np.isnan(pixels[102:, 102:]).any()
    assert np.isnan(pixels[:98, 102:]).all()


@pytest.mark.dataset
def test_a_centromere_gets_a_filter_that_shows_its_structure():
    plot = seqpat.dotplot(seqpat.read(dataset("chr8_centromere.fa.gz")))
    pixels = plot.pixels(318, 318)[0]
    core, layers = pixels[165:185, 165:185], pixels[165:185, 61:67]
    assert plot.window == 1000
    assert np.nanmedian(core) > np.nanmedian(layers) + 10


def test_short_related_records_keep_a_window_that_fits(rng):
    gene = random_dna(rng, 450)
    plot = seqpat.dotplot({f"r{k}": mutated(rng, gene, 0.9) for k in range(400)}, fast=True)
    assert plot.window <= 150


def test_a_flipped_region_lies_on_the_other_strand_of_its_parent(rng):
    reference = random_dna(rng, 200)
    contig = seqpat.sequence("N" * 100 + reverse_complement(reference) + "N" * 700, name="c")
    mask = seqpat.Regions({"name": ["c"], "start": [100], "end": [150]})
    plot = seqpat.dotplot(
        reference, contig[50:400], window=30, stringency=30, order=True, mask=mask
    )
    assert naive.rows(plot.matches) == [("a", 0, 150, "c", 700, 850, "+", 30)]


def test_a_hopeless_filter_is_refused_at_once(rng):
    a = seqpat.Sequence(rng.integers(0, 4, 60_000_000, np.uint8), seqpat.DNA)
    with pytest.raises(seqpat.LimitError, match="`fast=True`"):
        seqpat.dotplot(a, window=100, stringency=60)


def test_masks(rng):
    unit, spacer = random_dna(rng, 100), random_dna(rng, 200)
    text = unit + spacer + unit.lower() + spacer[::-1]
    regions = seqpat.Regions({"name": ["a"], "start": [300], "end": [400]})
    assert len(seqpat.dotplot(text, window=30, stringency=27).matches) == 3
    for mask in ("lower", regions):
        runs = seqpat.dotplot(text, window=30, stringency=27, mask=mask).matches
        assert [row[1:3] for row in naive.rows(runs)] == [(0, 300), (400, 600)]
    with pytest.raises(seqpat.DataError, match="names agree"):
        seqpat.dotplot({"x": text}, mask=regions)


def translation(record, start, end, frame):
    piece = Seq(str(record)[start:end])
    return str(
        piece if not frame else (piece.reverse_complement() if frame < 0 else piece).translate()
    )


@pytest.mark.parametrize("against", ["dna", "protein"])
def test_translation_equals_six_plain_plots(rng, against):
    a = seqpat.sequences({"x": random_dna(rng, 100), "y": random_dna(rng, 62)})
    b = seqpat.sequences(
        {"z": str(a[0])[7:] if against == "dna" else translation(a[1], 1, 61, -1) + "MEF"}
    )

    def readings(sequences):
        if sequences.alphabet == seqpat.PROTEIN:
            return {f"{r.name} 0": str(r) for r in sequences}
        return {
            f"{r.name} {sign * (k + 1)}": str(Seq(text[k : k + (len(r) - k) // 3 * 3]).translate())
            for r in sequences
            for sign, text in ((1, str(r)), (-1, reverse_complement(str(r))))
            for k in range(3)
        }

    options = {"window": 4, "threshold": 11}
    x, y = readings(a), readings(b)
    plain = naive.rows(seqpat.dotplot(x, y, alphabet="protein", **options).matches)
    expected = [(p, x[p][i:k], q, y[q][j:m], score) for p, i, k, q, j, m, _, score in plain]
    runs = seqpat.dotplot(a, b, translate=True, **options).matches
    frames = zip(runs["a_frame"], runs.get("b_frame", 0), naive.rows(runs), strict=True)
    found = [
        (f"{p} {f}", translation(a[p], i, k, f), f"{q} {g}", translation(b[q], j, m, g), score)
        for f, g, (p, i, k, q, j, m, _, score) in frames
    ]
    assert len(found) >= 5
    assert sorted(found) == sorted(expected)
    assert ((runs["strand"] == "-") == (runs["a_frame"] * runs.get("b_frame", 1) < 0)).all()


def test_order_restores_a_shuffled_draft(rng):
    repeat = random_dna(rng, 300)
    pieces = [random_dna(rng, rng.integers(300, 900)) + repeat * (k % 7 == 0) for k in range(200)]
    flips = rng.random(200) < 0.5
    draft = {
        f"c{k}": reverse_complement(pieces[k]) if flips[k] else pieces[k]
        for k in rng.permutation(200)
    }
    reference = {"one": "".join(pieces[:120]), "two": "".join(pieces[120:])}
    plot = seqpat.dotplot(
        reference, {"stray": random_dna(rng, 60)} | draft, order=True, window=80, stringency=70
    )
    assert plot.b.names == (*(f"c{k}" for k in range(200)), "stray")
    assert [str(record) for record in plot.b][:-1] == pieces
    assert plot.flipped.tolist() == [*flips, False]
    assert set(plot.matches["strand"]) == {"+"}
    assert seqpat.dotplot(reference, draft).b.names == tuple(draft)


@pytest.mark.parametrize(
    "options",
    [
        {"window": 0},
        {"window": 10_001},
        {"window": 5, "stringency": 6},
        {"window": 5, "stringency": 0},
        {"stringency": 3},
        {"window": 5, "stringency": 3, "matrix": "EDNAFULL"},
        {"window": 5, "threshold": float("nan")},
        {"matrix": "BLOSUM63"},
        {"strand": "plus"},
        {"expect": 0},
        {"exact": True, "fast": True},
        {"order": True},
        {"threads": 0},
        {"translate": True, "genetic_code": 0},
    ],
)
def test_bad_options(options):
    with pytest.raises(seqpat.OptionError):
        seqpat.dotplot("GATTACAGATTACA", **options)


@pytest.mark.parametrize("unit", ["A", "AT", None])
def test_no_chosen_plot_is_planned_to_cost_much_more_than_a_larger_one(rng, unit):
    """The estimates are constants. Those of a repeat must see its dots, which chance does not."""
    for length in (30_000, 100_000, 200_000, 300_000, 500_000):
        text = unit * (length // len(unit)) if unit else random_dna(rng, length)
        plot = seqpat.dotplot(text)
        assert plot.plan.cost <= 0.5
        assert plot.sampled == (length >= (100_000 if unit else 300_000))


def test_a_small_sample_is_thorough(rng):
    a = random_dna(rng, 20_000)
    pair, options = (a, mutated(rng, a, 0.62)), {"window": 80, "stringency": 50}
    exact, fast = (seqpat.dotplot(*pair, fast=fast, **options).matches for fast in (False, True))
    assert len(fast) > 0.95 * len(exact) > 100
