from dataclasses import replace

import numpy as np
import pytest

import seqpat
from benchmarks.datasets import DATA, dataset, packaged
from benchmarks.repeats import as_dna, crispr, mutated, own_bases, planted, recall, trf_bases
from seqpat import tandem_repeats
from seqpat.repeats import mask_repeats
from seqpat.repeats.tandem.log_odds import backgrounds, log_odds
from seqpat.repeats.tandem.workspace import SCORE, Arm, Workspace
from tests.repeats import naive

pytestmark = pytest.mark.kernel


def letters(rng, length):
    return "".join(rng.choice(list("ACGT"), length))


def between_flanks(rng, array):
    return as_dna(np.concatenate([rng.integers(0, 4, 500), array, rng.integers(0, 4, 500)]))


def rows(table, *keys):
    return list(zip(*(table[key].tolist() for key in keys), strict=True))


@pytest.mark.parametrize("step", [1, -1])
def test_wraparound_score_is_optimal(rng, step):
    from seqpat.repeats.tandem._wraparound import extend

    for _ in range(25):
        unit = rng.integers(0, 4, rng.integers(1, 40)).astype(np.uint8)
        sequences = as_dna(mutated(rng, np.resize(unit, 90), 0.93)[::step])
        model, _ = log_odds(seqpat.DNA, next(backgrounds(sequences))[1], None)
        text, work = sequences.codes, Workspace.empty(len(unit), 4, np.uint8)
        work.sums[:] = 0
        arm, anchor = Arm(len(unit), 1, step, False, -1), len(text) * (step < 0)
        taken, _ = extend(text, model, None, work, unit[::step].copy(), arm, anchor, len(text))

        def score(x, y, model=model):
            return int(model.gains[1, x]) * (x == y) - int(model.penalties[1])

        costs = int(model.gap_opens[1]), model.gap_extend
        aligned = text[::step][:taken].tolist()
        assert taken > 70
        assert work.sums[SCORE] == naive.wraparound_score(aligned, unit.tolist(), score, *costs)


@pytest.mark.parametrize("period", [1, 2, 3, 7, 12, 13, 31, 33, 171, 256, 257, 2500, 10_000])
def test_perfect_array(rng, period):
    unit = "AC"[:period] if period < 3 else "ACG" + letters(rng, period - 3)
    copies = max(3, 90 // period)
    found = tandem_repeats("N" + unit * copies + "N" + letters(rng, 300))
    assert rows(found, "start", "end", "period", "copies", "identity", "higher_order") == [
        (1, 1 + period * copies, period, copies, 1, 0)
    ]
    assert rows(found, "consensus", "motif") == [(unit, naive.canonical(unit))]


@pytest.mark.parametrize("period", [5, 40, 300, 3000])
def test_consensus_outvotes_substitutions_and_indels(rng, period):
    unit = rng.integers(0, 4, period)
    found = tandem_repeats(between_flanks(rng, mutated(rng, np.tile(unit, 40), 0.88)))
    assert found["motif"].tolist() == [naive.canonical(str(as_dna(unit)[0]))]
    assert found["copies"][0] == pytest.approx(40, abs=3)
    assert found["identity"][0] == pytest.approx(0.88, abs=0.04)


def test_a_repeat_moved_by_one_base_is_the_same_call(rng):
    text = str(between_flanks(rng, mutated(rng, np.tile(rng.integers(0, 4, 23), 8), 0.9))[0])
    keys = "period", "copies", "identity", "consensus"
    first = tandem_repeats(text)
    assert len(first) == 1
    for shift in range(1, 20):
        moved = tandem_repeats(text[shift:] + text[:shift])
        assert rows(moved, *keys) == rows(first, *keys)
        assert moved["start"][0] == first["start"][0] - shift


def test_unknown_symbols_are_no_repeat(rng):
    assert not len(tandem_repeats(letters(rng, 500) + "N" * 5000 + letters(rng, 500)))
    assert not len(tandem_repeats("MKV" + "X" * 500 + "LEF"))


@pytest.mark.parametrize("text", ["", "A", "NNNN", "AC"])
def test_next_to_nothing(text):
    assert list(tandem_repeats(text).columns)[:5] == ["name", "start", "end", "period", "copies"]
    assert not len(tandem_repeats(text))


def test_a_plain_input_is_not_its_own_background(rng):
    assert rows(tandem_repeats("A" * 500), "period", "copies") == [(1, 500)]
    found = tandem_repeats(between_flanks(rng, np.zeros(500_000, int)))
    assert found["period"].tolist() == [1]


def test_arrays_stay_in_their_records_and_keep_parent_coordinates():
    found = tandem_repeats({"x": "CAG" * 20, "empty": "", "y": "CAG" * 15})
    assert rows(found, "name", "start", "end") == [("x", 0, 60), ("y", 0, 45)]
    assert rows(tandem_repeats(seqpat.sequence("CAG" * 30)[9:]), "start", "end") == [(9, 90)]


@pytest.mark.parametrize("alphabet", [seqpat.DNA, seqpat.PROTEIN])
def test_a_record_has_the_same_calls_alone_and_among_others(rng, alphabet):
    def record(length):
        shares = rng.dirichlet([5] * alphabet.definite)
        codes = rng.choice(alphabet.definite, length, p=shares)
        ends = np.resize(codes[: rng.integers(1, 4)], 9)
        return seqpat.Sequence(np.concatenate([ends, codes, codes[-300:], ends]), alphabet)

    records = [record(length) for length in rng.integers(3, 400, 25)]
    keys = "start", "end", "score", "consensus"
    together = tandem_repeats(records, min_score=8)
    for k, own in enumerate(records):
        alone = tandem_repeats(own, min_score=8)
        assert rows(together[together["record"] == k], *keys) == rows(alone, *keys) != []


def test_runs_at_the_same_place_in_two_records():
    found = tandem_repeats({"a": "CAAAAAAG", "b": "TCAAAAAAG"}, min_score=1)
    assert rows(found, "name", "start", "end") == [("a", 1, 7), ("b", 2, 8)]


def test_the_calls_of_a_long_record_do_not_depend_on_its_place(rng):
    long = as_dna(rng.integers(0, 4, 600_000))[0]
    alone, behind = (tandem_repeats(s, min_score=14) for s in (long, [long[:77_777], long]))
    keys = "start", "end", "score"
    assert rows(behind[behind["record"] == 1], *keys) == rows(alone, *keys) != []


@pytest.mark.parametrize("copies", [4, 7, 15, 40])
def test_a_crispr_array_has_the_period_of_one_repeat_and_spacer(rng, copies):
    for repeat, spacer in ((29, 32), (36, 30), (32, 35)):
        found = tandem_repeats(between_flanks(rng, crispr(rng, repeat, spacer, copies)))
        assert found["period"] == pytest.approx([repeat + spacer], abs=2)


def test_a_unit_with_an_inner_duplicate_keeps_its_period(rng):
    twice, rest = rng.integers(0, 4, (2, 40))
    unit = np.concatenate([twice, twice, rest])
    found = tandem_repeats(between_flanks(rng, mutated(rng, np.tile(unit, 12), 0.88)))
    assert found["period"].tolist() == [120]


@pytest.mark.parametrize(("period", "indel"), [(30, 50), (171, 40), (171, -60), (600, -250)])
def test_a_long_indel_does_not_split_an_array(rng, period, indel):
    array = mutated(rng, np.tile(rng.integers(0, 4, period), 16), 0.95)
    at = len(array) // 2
    parts = array[:at], rng.integers(0, 4, max(indel, 0)), array[at + max(-indel, 0) :]
    found = tandem_repeats(between_flanks(rng, np.concatenate(parts)))
    assert found["end"] - found["start"] == pytest.approx([len(array) + indel], abs=20)
    assert found["period"].tolist() == [period]


def test_higher_order_is_noted_on_the_monomer(rng):
    monomer = rng.integers(0, 4, 100)
    unit = np.concatenate([mutated(rng, monomer, 0.85) for _ in range(6)])
    found = tandem_repeats(between_flanks(rng, mutated(rng, np.tile(unit, 20), 0.995)))
    assert rows(found, "period", "higher_order") == [(100, len(unit))]


@pytest.mark.parametrize("unit", ["AAAAT", "ACACACAT", "AAAAAAAAG"])
def test_a_short_motif_is_not_split(rng, unit):
    found = tandem_repeats(letters(rng, 300) + unit * 20 + letters(rng, 300))
    assert found["motif"].tolist() == [naive.canonical(unit)]


def test_an_array_of_megabases_is_one_call_on_any_threads(rng):
    sequences = between_flanks(rng, mutated(rng, np.tile(rng.integers(0, 4, 68), 30_000), 0.9))
    one, two = (tandem_repeats(sequences, threads=threads) for threads in (1, 2))
    assert one["period"].tolist() == [68]
    assert one["copies"][0] == pytest.approx(30_000, rel=0.001)
    assert rows(one, *one.columns) == rows(two, *two.columns)


@pytest.mark.parametrize(
    "shares", [[0.25] * 4, [0.4, 0.1, 0.1, 0.4], [0.5, 0.5], [0.9, 0.1], 1 / np.arange(1, 200)]
)
def test_shuffled_input_gives_next_to_nothing(rng, shares):
    alphabet = seqpat.DNA if len(shares) == 4 else seqpat.Alphabet(map(str, range(len(shares))))
    codes = rng.choice(len(shares), 300_000, p=np.divide(shares, np.sum(shares)))
    assert len(tandem_repeats(seqpat.Sequence(codes, alphabet))) <= 1


def test_the_lim_repeats_of_paxillin(rng):
    paxillin = seqpat.read(DATA / "paxillin.fa")
    found = tandem_repeats(paxillin, min_period=10)
    assert rows(found, "period", "copies") == [(59, pytest.approx(4, abs=0.2))]
    assert found["start"][0] == pytest.approx(357, abs=5)
    shuffled = replace(paxillin, codes=rng.permutation(paxillin.codes), spelling=None)
    assert not len(tandem_repeats(shuffled))


def test_the_domains_of_titin():
    titin = seqpat.read(packaged("titin"))
    found = tandem_repeats(titin, min_period=85)
    assert 90 <= found["period"][np.argmax(found["score"])] <= 105
    assert (found["end"] - found["start"]).sum() > 0.7 * len(titin.codes)


def test_a_retry_loop_among_many_symbols():
    loop = ["connect", "time out", "back off"]
    events = [*(f"step {k}" for k in range(400)), *loop * 4, "give up"]
    found = tandem_repeats(events)
    assert rows(found, "start", "period", "copies", "consensus") == [(400, 3, 4, " ".join(loop))]


def test_filters(rng):
    text = letters(rng, 99) + "CA" * 30 + "N" + letters(rng, 50) * 3
    assert tandem_repeats(text)["period"].tolist() == [2, 50]
    assert tandem_repeats(text, max_period=49)["period"].tolist() == [2]
    assert tandem_repeats(text, min_period=3)["period"].tolist() == [50]
    assert tandem_repeats(text, min_copies=4)["period"].tolist() == [2]
    assert tandem_repeats(text, min_identity=90)["period"].tolist() == [2, 50]
    assert tandem_repeats(text, min_score=150)["period"].tolist() == [50]


@pytest.mark.parametrize(
    "options", [{"min_period": 0}, {"max_period": 10**7}, {"min_identity": 180}, {"min_score": -1}]
)
def test_bad_options(options):
    with pytest.raises(seqpat.SeqpatError, match="`m"):
        tandem_repeats("ACGT", **options)


def test_masking_keeps_the_other_letters():
    sequences = seqpat.sequences(["gUN" + "CA" * 20 + "NGu"])
    found = tandem_repeats(sequences)
    assert str(mask_repeats(sequences, found)[0]) == "gUN" + "ca" * 20 + "NGu"
    assert str(mask_repeats(sequences, found, hard=True)[0]) == "gU" + "N" * 42 + "Gu"


def test_any_rows_write_the_fasta_with_only_their_arrays_masked(tmp_path):
    text = "GN" + "CA" * 20 + "N" + "GAT" * 15
    seqpat.write(tandem_repeats({"x": text})[1:], tmp_path / "a.fa")
    assert str(seqpat.read(tmp_path / "a.fa")[0]) == text.replace("GAT", "gat")


def test_masking_takes_any_input_but_only_its_own_repeats():
    found = tandem_repeats(text := "GN" + "CA" * 20)
    assert str(mask_repeats(text, found)[0]) == "GN" + "ca" * 20
    with pytest.raises(seqpat.DataError, match="not found in these"):
        mask_repeats("GATTACA" * 20, found)


@pytest.mark.parametrize("identity", [0.7, 0.85, 1])
def test_recall_beside_trf(rng, identity):
    sequences, arrays = planted(rng, identity, 60)
    own = recall(own_bases(sequences), arrays)
    assert own >= max(recall(trf_bases(sequences), arrays), 0.95 if identity > 0.8 else 0.3)


@pytest.mark.parametrize("source", [("mg1655", ""), ("human_embl", ":BA000025")])
def test_covers_what_trf_calls(source):
    sequences = seqpat.read(f"{packaged(source[0])}{source[1]}")
    assert own_bases(sequences)[trf_bases(sequences)].mean() >= 0.95


def test_the_crispr_arrays_of_e_coli():
    found = tandem_repeats(seqpat.read(packaged("mg1655")))
    for place in (2_876_000, 2_902_200):
        assert found["period"][(found["start"] < place) & (found["end"] > place)].tolist() == [61]


@pytest.mark.dataset
def test_the_centromere_has_its_monomer_and_a_higher_order():
    found = tandem_repeats(seqpat.read(dataset("chr8_centromere.fa.gz")))
    main = found[found["end"] - found["start"] > 100_000]
    assert set(main["period"].tolist()) <= {170, 171}
    assert (main["end"] - main["start"]).sum() > 2_000_000
    assert 11 in (main["higher_order"] / 171).round()
