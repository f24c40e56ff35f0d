"""Search with profiles: against HMMER's programs, and on what they do not take."""

import subprocess
from dataclasses import replace

import numpy as np
import pytest
from Bio import SearchIO

import seqpat
from benchmarks.datasets import DATA, packaged, program
from benchmarks.profiles import agreement, table_rows
from seqpat import DataError, OptionError, search
from seqpat.hmm import build

GLOBINS = DATA / "globins.fa"
PLACES = "a_name", "a_start", "a_end", "b_name", "b_start", "b_end", "strand"


def rows(hits, keys=(*PLACES, "bits")):
    return sorted(zip(*(hits[key].tolist() for key in keys), strict=True))


def hmmer(name, *words, folder):
    subprocess.run([program(name), *map(str, words)], cwd=folder, check=True, capture_output=True)


@pytest.fixture(scope="module")
def tutorial():
    return packaged("hmmer_tutorial")


@pytest.fixture(scope="module")
def folder(tutorial, tmp_path_factory):
    folder = tmp_path_factory.mktemp("domains")
    texts = ((tutorial / name).read_text() for name in ("fn3.hmm", "Pkinase.hmm"))
    (folder / "two.hmm").write_text("".join(texts))
    seqpat.write(seqpat.read(packaged("dolphin"))[:2500], folder / "proteins.fa")
    return folder


@pytest.fixture(scope="module")
def globin(tutorial):
    return seqpat.read_profiles(tutorial / "globins4.hmm")[0]


@pytest.mark.parametrize("cut", [[], ["--gathering"]])
def test_the_tables_are_those_of_hmmsearch(folder, cli, tmp_path, cut):
    inputs = folder / "two.hmm", folder / "proteins.fa"
    cli("search", *inputs, *cut, "--tblout", "ours", "-o", "ours.domtbl")
    limits = ["--cut_ga"] if cut else ["-E", 0.05, "--domE", 0.05]
    hmmer("hmmsearch", *limits, "--tblout", "t", "--domtblout", "d", *inputs, folder=tmp_path)
    count, missed, extra, distance = agreement(tmp_path / "ours", tmp_path / "t")
    assert count > 70
    assert (missed, extra) == (0, 0)
    assert distance <= 0.1

    exact = {(row[0], row[2]) for row in table_rows(tmp_path / "t") if row[12] == "0"}
    ours, theirs = (
        {(*row[:6], *row[15:21]): row for row in table_rows(tmp_path / name)}
        for name in ("ours.domtbl", "d")
    )
    sure = [key for key, row in theirs.items() if key[::3][:2] in exact and float(row[12]) < 1e-3]
    assert len(sure) > 100
    for key in sure:
        for column, slack in ((7, 0.11), (13, 0.11), (14, 0.11), (21, 0.011)):
            assert abs(float(ours[key][column]) - float(theirs[key][column])) < slack
        assert float(ours[key][12]) == pytest.approx(float(theirs[key][12]), rel=0.11, abs=0)
    for name, form in (("ours", "hmmer3-tab"), ("ours.domtbl", "hmmsearch3-domtab")):
        assert [each.id for each in SearchIO.parse(tmp_path / name, form)] == ["fn3", "Pkinase"]


def test_proteins_against_profiles_are_as_for_hmmscan(folder, tutorial, cli, tmp_path):
    hmmer("hmmpress", "-f", "two.hmm", folder=folder)
    inputs = folder / "two.hmm", tutorial / "7LESS_DROME"
    hmmer("hmmscan", "--domE", 0.05, "--domtblout", "d", *inputs, folder=tmp_path)
    cli("search", *inputs[::-1], "--domtblout", "ours", "-o", "x.png")
    for ours, theirs in zip(table_rows(tmp_path / "ours"), table_rows(tmp_path / "d"), strict=True):
        assert float(ours.pop(7)) == pytest.approx(float(theirs.pop(7)), abs=0.11)
        assert ours[:4] + ours[5:] == theirs[:4] + theirs[5:]  # a record's accession is not kept


def test_dna_is_as_for_nhmmer(tutorial, cli, tmp_path):
    inputs = tutorial / "MADE1.hmm", tutorial / "dna_target.fa"
    hmmer("nhmmer", "-E", 0.05, "--tblout", "t", *inputs, folder=tmp_path)
    cli("search", *inputs, "--tblout", "ours")
    assert len(table_rows(tmp_path / "t")) == 4
    assert table_rows(tmp_path / "ours") == table_rows(tmp_path / "t")


def test_batches_and_threads_change_nothing(folder):
    models, proteins = folder / "two.hmm", seqpat.read(folder / "proteins.fa")
    whole = search(models, proteins, evalue=1e-3, threads=1)
    parts = search(models, iter([proteins[:700], proteins[700:]]), evalue=1e-3, threads=2)
    assert list(whole) == list(parts)
    assert np.array_equal(whole["b_record"], parts["b_record"])
    assert list(map(str, whole.alignments)) == list(map(str, parts.alignments))


def test_a_small_search_finds_what_hmmers_filters_stop(globin):
    weak = seqpat.read(GLOBINS)["LGB2_LUPLU"][60:110]
    assert 1e-5 < search(globin, weak)["sequence_evalue"][0] < 0.05


@pytest.mark.parametrize("translated", [False, True])
def test_strands_circles_and_either_order_give_the_same_domains(tutorial, globin, translated):
    model, dna = globin, seqpat.read(DATA / "beta_globin.embl")[0][61_000:64_500]
    if not translated:
        model, dna = (
            tutorial / "MADE1.hmm",
            seqpat.read(tutorial / "dna_target.fa")[0][301_000:304_000],
        )
    text, size = str(dna), len(dna)
    hits = search(model, text, evalue=1e-6)
    assert len(hits) >= 2

    def spans(found, side="b", shift=0, mirrored=False):
        starts, ends = found[f"{side}_start"], found[f"{side}_end"]
        places = (size - ends if mirrored else starts) + shift, ends - starts
        return sorted(
            zip(places[0] % size, places[1], (found["strand"] == "-") ^ mirrored, strict=True)
        )

    other = str(dna.reverse_complement())
    turned, queried = search(model, other, evalue=1e-6), search(other, model, evalue=1e-6)
    assert spans(turned, mirrored=True) == spans(hits)
    assert spans(queried, "a") == spans(turned)
    assert sorted(a.identical for a in queried.alignments) == sorted(hits["identical"])
    for one in (*queried.alignments, *turned.alignments):
        assert sum(x == y for x, y in zip(*map(str.upper, one.rows), strict=True)) == one.identical
    assert (turned["envelope_start"] <= turned["b_start"]).all()
    assert rows(turned, ("envelope_start",)) == sorted((size - e,) for e in hits["envelope_end"])

    cut = int(hits["b_start"][0]) + 31
    circle = seqpat.sequence(text[cut:] + text[:cut], circular=True)
    around = search(model, circle, evalue=1e-6)
    assert spans(around, shift=cut) == spans(hits)
    assert around["b_end"].max() > size
    backwards = search(circle.reverse_complement(), model, evalue=1e-6)
    assert spans(backwards, "a", cut, mirrored=True) == spans(hits)


def test_copies_in_a_long_record_are_each_found_once(rng):
    unit = "".join(rng.choice(list("ACGT"), 300))
    parts = ["".join(rng.choice(list("ACGT"), n)) for n in (32_600, 0, 0, 31_900, 500)]
    hits = search(build([unit]), unit.join(parts))
    assert np.abs(np.sort(hits["b_start"]) - [32_600, 32_900, 33_200, 65_400]).max() < 5
    assert len(search(build([unit]), unit.join(parts), max_per_record=2)) == 2


def test_best_keeps_the_strongest_of_rivals_and_a_domain_within_another(globin, tutorial):
    globins, (fn3,) = seqpat.read(GLOBINS), seqpat.read_profiles(tutorial / "fn3.hmm")
    own, rival = str(globin.consensus), build(globins[-1:], name="rival")
    protein = f"{own[:75]}{fn3.consensus}{own[75:]}GGSGG{globins[-1]}"
    models = [globin, rival, fn3]
    assert len(search(models, protein)) > 3
    for hits, side in (
        (search(models, protein, best=True), "a"),
        (search(protein, models, best=True), "b"),
    ):
        names = hits[f"{side}_name"][hits[f"{'b' if side == 'a' else 'a'}_end"].argsort()]
        assert names.tolist()[-3:] == ["fn3", "globins4", "rival"]


def test_best_also_sets_sequences_against_each_other():
    globins = seqpat.read(GLOBINS)
    assert rows(search(globins, globins, best=True), ("a_name", "b_name")) == sorted(
        (name, name) for name in globins.names
    )


def test_a_profile_of_words_finds_its_lines(cli, file):
    lines = ["open the file then read its header and check each row before you close it"] * 3
    lines[1:] = lines[1].replace("each", "every"), lines[2].replace("then ", "")
    filler = "\n".join(" ".join(f"w{k * j % 97}" for j in range(9)) for k in range(80))
    family, text = file("\n".join(lines), "family.txt"), f"{filler}\nnow {lines[0]} again\n{filler}"
    cli("hmm", "build", family, "--symbols", "words", "--per-line", "-o", "x.hmm")
    (hit,) = search(family.with_name("x.hmm"), file(text.replace("header", "title"), "long.txt"))
    assert (hit["b_first_line"], hit["b_last_line"]) == (81, 81)
    assert "read its title and check" in hit["match"]


def test_what_cannot_be_done_is_refused(globin, tutorial, cli):
    with pytest.raises(DataError, match="no GA cut-off"):
        search(globin, GLOBINS, gathering=True)
    with pytest.raises(DataError, match="cannot search proteins"):
        search(tutorial / "MADE1.hmm", GLOBINS)
    for inputs, options in (
        ((globin, globin), {}),
        ((globin, GLOBINS), {"matrix": "PAM30"}),
        ((globin, GLOBINS), {"alphabet": "bits"}),
        ((GLOBINS, GLOBINS), {"gathering": True}),
    ):
        with pytest.raises(OptionError):
            search(*inputs, **options)
    assert "for profile HMMs" in cli("search", GLOBINS, GLOBINS, "--tblout", "x", code=2).stderr


@pytest.mark.parametrize(
    "records", [{"a": "", "b": "M", "c": "***", "d": "X" * 90}, {"a": "N" * 99}]
)
def test_no_hits_are_still_tables(globin, tmp_path, records):
    for hits in (search(globin, records, best=True), search(records, globin, best=True)):
        for name in ("x.tblout", "x.domtblout"):
            seqpat.write(hits, tmp_path / name)
            assert table_rows(tmp_path / name) == []


def test_a_profile_without_constants_is_calibrated(globin):
    own, theirs = (search(each, GLOBINS) for each in (replace(globin, calibration=None), globin))
    assert np.abs(np.log10(own["evalue"] / theirs["evalue"])).max() < 0.5
