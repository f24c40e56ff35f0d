import re

import pytest
from Bio import motifs
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord
from hypothesis import assume, given
from hypothesis import strategies as st

import seqpat
from seqpat import LimitError, OptionError, find
from seqpat.patterns import expressions
from tests.patterns.naive import rows


def spans(*args, **options):
    return rows(find(*args, **options), "start", "end")


def test_overlapping_and_nested_hits_come_once_each():
    assert spans("ACA", "ACACACA") == [(0, 3), (2, 5), (4, 7)]
    assert spans("ACA", "ACACACA", overlap=False) == [(0, 3), (4, 7)]
    assert spans("GN{0,1}N{0,1}C", "GCCC", strand="forward") == [(0, 2), (0, 3), (0, 4)]
    assert spans("AAAC", "AAAAC", mismatches=1, overlap=False) == [(1, 5)]


@pytest.mark.parametrize("pattern", ["GAATTC", "GAATTN", "GA+T+C"])
def test_a_palindromic_site_comes_once(pattern):
    assert rows(find(pattern, "CCGAATTCAA"), "start", "end", "strand") == [(2, 8, "+")]
    assert rows(find(pattern, "CCGAATTCAA", strand="reverse"), "start", "strand") == [(2, "-")]


@pytest.mark.parametrize("pattern", ["GATTAC", "GAT+AC"])
def test_a_site_across_the_origin_comes_once(pattern):
    keys = "start", "end", "strand", "match"
    assert rows(find(pattern, "TACCCCGAT", circular=True), *keys) == [(6, 12, "+", "GATTAC")]
    assert rows(find(pattern, "ATCGGGGTA", circular=True), *keys) == [(6, 12, "-", "GATTAC")]
    assert spans(pattern, "TACCCCGAT") == []


def test_no_hit_goes_more_than_once_round():
    assert spans("ACAC", "AC", circular=True) == []
    assert spans("A+", "AA", circular=True) == [(0, 2), (1, 3)]


@pytest.mark.parametrize(
    "pattern",
    ["GRN{0,2}TTYC", "g-r-x(0,2)-u-u-y-c.", "G[AG].?.?T{2}{AG}C", "5'-GR N{,2} (T)(2) [^R]C-3'"],
)
def test_degenerate_bases_ranges_mismatches_and_rna_work_together(pattern):
    found = find(pattern, "ccGAcUUAccccgaaaucc", mismatches=1)
    assert rows(found, "start", "strand", "mismatches", "match") == [
        (2, "+", 1, "GAcUUAc"),
        (2, "+", 1, "GAcUUAcc"),
        (11, "-", 1, "gauuucg"),
        (11, "-", 1, "ggauuucg"),
        (12, "-", 0, "gauuuc"),
        (12, "-", 0, "ggauuuc"),
    ]


def test_an_ambiguous_symbol_matches_only_what_covers_it():
    text = "GAC GRC GNC G-C".replace(" ", "TT")
    starts = [
        find(p, text, strand="forward")["start"].tolist() for p in ("GAC", "GDC", "GNC", "G{T}C")
    ]
    assert starts == [[0], [0, 5], [0, 5, 10], [0, 5]]
    assert spans("N", text, syntax="literal") == [(11, 12)]
    assert spans("N-{P}-S", "NXSNBSNPSN*S", alphabet="protein") == [(3, 6), (9, 12)]


def test_prosite_ends():
    assert rows(find("L-[G>]", ["MLGEL", "MLEE"]), "record", "match") == [(0, "LG"), (0, "L")]
    assert spans(r"E\*", "MLE*") == spans("E[*]>", "MLE*") == [(2, 4)]
    assert rows(find("<TTG", "GGGCAA"), "start", "strand") == [(3, "-")]


_ATOMS = st.sampled_from(["A", "C", "[AC]", "[^A]", "."])
_EXPRESSIONS = st.recursive(
    _ATOMS,
    lambda inner: st.one_of(
        st.tuples(inner, inner).map("".join),
        st.tuples(inner, inner).map("({0[0]}|{0[1]})".format),
        st.tuples(inner, st.sampled_from(["?", "{2}", "{0,2}", "{1,3}"])).map(
            "({0[0]}){0[1]}".format
        ),
    ),
    max_leaves=4,
).filter(lambda pattern: pattern.count("{") < 3)


@given(_EXPRESSIONS, st.text("ACG", min_size=1, max_size=12))
def test_bounded_patterns_mean_what_python_takes_them_to(pattern, text):
    compiled, places = re.compile(pattern), range(len(text) + 1)
    every = [(i, j) for i in places for j in places[i + 1 :] if compiled.fullmatch(text, i, j)]
    assert spans(pattern, text, strand="forward") == every
    first = [m.span() for i in places if (m := compiled.match(text, i)) and m[0]]
    assert spans(pattern, text, strand="forward", syntax="regex") == first


def test_open_expressions(monkeypatch):
    assert spans("ATG(...)*?(TAA|TRG)", "ATGATGCCCTAGTAA") == [(0, 12), (3, 12)]
    assert spans(r"(NN)\1\1", "GCACACAT", strand="forward") == [(1, 7)]
    monkeypatch.setattr(expressions, "_MOST_REREAD", 0)
    with pytest.raises(LimitError, match="`overlap=False`"):
        find("A+", "A" * 1000)
    assert spans("A+", "A" * 1000, overlap=False) == [(0, 1000)]


def test_text_is_literal_unless_asked():
    text = "a.c abc 120 né"
    assert spans("a.c", text) == [(0, 3)]
    assert spans("a.c", text, syntax="regex") == [(0, 3), (4, 7)]
    assert find(r"\d+", text, syntax="regex")["match"].tolist() == ["120"]
    assert find("nê", text, mismatches=1)["match"].tolist() == ["né"]
    assert spans("zz", text) == []
    assert spans("1.1", "0101110") == [(1, 4), (3, 6)]


def test_tokens():
    clicks = ["view", "cart", "view", "view", "pay (card)", "view"]
    assert spans(["view", "cart"], clicks) == spans("view cart", clicks) == [(0, 2)]
    assert spans('cart view+ "pay (card)"', clicks, syntax="regex") == [(1, 5)]
    assert spans("cart . view quit", clicks, syntax="regex", mismatches=1) == [(1, 5)]
    assert spans([2, 3], [1, 2, 3, 2, 3]) == [(1, 3), (3, 5)]
    many = [f"w{k}" for k in range(300)]
    assert find("w297 .+", many, syntax="regex")["match"].tolist() == ["w297 w298 w299"]


def test_kinds_of_python_input():
    texts = ["CCGATTACA", "GATTACA"]
    for pattern in (b"GATT", Seq("GATT"), seqpat.sequence("GATT"), iter(["GATT"])):
        assert spans(pattern, texts) == [(2, 6), (0, 4)]
    named = [SeqRecord(Seq("CCG"), id="x"), {"y": "ACA>"}]
    assert find(named, texts)["pattern"].tolist() == ["x", "y", "y"]
    motif = motifs.create([Seq("GATTACA"), Seq("GATTACA"), Seq("GATCACA")])
    assert spans(motif, texts) == [(2, 9), (0, 7)]
    region = seqpat.sequence("CCCCGATTACA")[3:]
    assert spans("GATT", region) == [(4, 8)]


@pytest.mark.parametrize("options", [{}, {"edits": 1}, {"syntax": "regex"}, {"circular": True}])
@pytest.mark.parametrize("text", ["", "A", "NNNNNNNN"])
def test_nothing_to_find(text, options):
    assert len(find("GATC", text, **options)) == 0


@pytest.mark.parametrize(
    ("pattern", "place", "problem"),
    [
        ("GAJTC", 3, "not in the dna alphabet"),
        ("GA[CT", 3, "not closed"),
        ("GA[CE]", 5, "not in the dna alphabet"),
        ("GA[]C", 3, "no letter"),
        ("GAC]", 4, "closes nothing"),
        ("G-N(3,1)-C", 4, "smaller first"),
        ("GAN{2", 4, "not closed"),
        ("GA(CT", 3, "missing )"),
        ("GAC)T", 4, "unbalanced"),
        ("*GA", 1, "nothing to repeat"),
        ("G^AA.TC", 2, "beyond the start"),
        ("AN{999999999999}", 3, "at most"),
        ("AN{0,200}CN{0,200}G", 11, "too many forms"),
    ],
)
def test_a_malformed_pattern_is_pointed_at(pattern, place, problem):
    with pytest.raises(OptionError, match=f"character {place}: .*{re.escape(problem)}") as error:
        find(pattern, "ACGT")
    shown, pointer = str(error.value).splitlines()[1:]
    assert shown[pointer.index("^")] == pattern[place - 1]


@given(st.text("AN.[]{}()<>^$|*+?,-012\\ x", max_size=8))
def test_any_pattern_is_searched_or_refused(pattern):
    try:
        found = find(pattern, "AACGTNA")
    except OptionError:
        assume(False)
    assert (found["start"] < found["end"]).all()


@pytest.mark.parametrize(
    ("pattern", "options", "message"),
    [
        ("", {}, "empty"),
        ([], {}, "no pattern"),
        ("ACG", {"mismatches": 3}, "fits anywhere"),
        ("ACG", {"mismatches": 1, "edits": 1}, "not both"),
        ("AC+G", {"edits": 1}, "bounded"),
        ("ACG", {"pvalue": 0.1}, "weight matrices"),
    ],
)
def test_refusals(pattern, options, message):
    with pytest.raises(OptionError, match=message):
        find(pattern, "ACGT", **options)


def test_proteins_have_one_strand():
    with pytest.raises(OptionError, match="no reverse strand"):
        find("MK", "MKLE", strand="reverse")
