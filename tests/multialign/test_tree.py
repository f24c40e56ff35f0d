"""Trees against a naive reference and against peers, from every kind of input."""

import itertools
import pickle
import subprocess
from io import StringIO
from math import log

import numpy as np
import pytest
from Bio import Phylo
from hypothesis import given
from hypothesis import strategies as st

import seqpat
from benchmarks.datasets import DATA, program
from benchmarks.tree import evolved
from seqpat.core.trees import Branches
from seqpat.distance import DistanceMatrix
from seqpat.errors import DataError, LimitError, OptionError
from seqpat.io.newick import format_newick
from seqpat.multialign.trees import joining

SEEDS = st.integers(0, 2**32)


def naive_paths(matrix):
    """The distances along the tree of the textbook's neighbour joining, with no negative length."""
    d, count = np.array(matrix), len(matrix)
    clades, paths = [np.arange(count) == k for k in range(count)], np.zeros((count, count))

    def add_branch(clade, length):
        paths[clade[:, None] != clade] += max(length, 0)

    while (n := len(d)) > 2:
        sums = d.sum(axis=1)
        q = (n - 2) * d - sums - sums[:, None] + np.diag(np.full(n, np.inf))
        i, j = divmod(q.argmin(), n)
        length = d[i, j] / 2 + (sums[i] - sums[j]) / (2 * n - 4)
        add_branch(clades[i], length)
        add_branch(clades[j], d[i, j] - length)
        d[i] = d[:, i] = (d[i] + d[j] - d[i, j]) / 2
        clades[i], d[i, i] = clades[i] | clades[j], 0
        del clades[j]
        d = np.delete(np.delete(d, j, 0), j, 1)
    add_branch(clades[0], d[0, 1])
    return paths


def clades(tree):
    return np.array(tree.branches.upwards(np.eye(len(tree), dtype=bool), np.logical_or))


def paths(tree):
    inside = clades(tree)
    one_way = (inside.T * tree.lengths) @ ~inside
    return one_way + one_way.T


def supports(tree):
    """By the names on the side of each split that lacks the first name."""
    names, first = np.array(tree.names), tree.names.index(min(tree.names))
    pairs = zip(clades(tree), tree.supports, strict=True)
    return {"".join(sorted(names[c != c[first]])): s for c, s in pairs if not np.isnan(s)}


def random_matrix(rng, count, kind="noise"):
    if kind == "points":
        points = rng.normal(size=(count, 3)) * rng.exponential(size=(count, 1))
        return np.linalg.norm(points - points[:, None], axis=2)
    upper = np.triu(rng.random((count, count)) ** (1 if kind == "noise" else 4), 1)
    return upper + upper.T


@pytest.mark.kernel
@given(SEEDS, st.integers(2, 90), st.sampled_from(["noise", "skewed", "points"]))
def test_equals_naive_joining_and_is_rooted_at_the_midpoint(seed, count, kind):
    matrix = random_matrix(np.random.default_rng(seed), count, kind)
    tree = seqpat.tree(matrix)
    assert np.allclose(paths(tree), naive_paths(matrix), rtol=0, atol=1e-9)
    assert tree.lengths.min() >= 0
    assert tree.branches.depths().max() == pytest.approx(paths(tree).max() / 2)


@pytest.mark.kernel
def test_equals_naive_joining_across_steps_and_compactions(rng, monkeypatch):
    monkeypatch.setattr(joining, "_STEP", 20_000)
    matrix = random_matrix(rng, 400, "points")
    assert np.allclose(paths(seqpat.tree(matrix)), naive_paths(matrix), rtol=0, atol=1e-9)


@pytest.mark.kernel
@given(SEEDS, st.integers(3, 60))
def test_a_tree_full_of_ties_and_copies_is_recovered_in_any_order(seed, count):
    rng = np.random.default_rng(seed)
    shape = seqpat.tree(random_matrix(rng, count))
    matrix = paths(seqpat.Tree(shape.names, shape.children, rng.integers(2, size=2 * count - 1)))
    named = DistanceMatrix(matrix.astype(float), shape.names, shape.names)
    tree, order = seqpat.tree(named), rng.permutation(count)
    assert np.allclose(paths(tree), matrix)
    assert seqpat.tree(named[order][:, order]).newick == tree.newick


def splits_of(tree):
    everyone = frozenset(leaf.name for leaf in tree.get_terminals())
    sides = (frozenset(leaf.name for leaf in c.get_terminals()) for c in tree.find_clades())
    return {side if min(everyone) in side else everyone - side for side in sides}


def test_agrees_with_quicktree_on_kimura_distances_of_proteins(tmp_path):
    rows = evolved(60, 400, 8, seqpat.PROTEIN)
    lines = "".join(f"{row.name} {row}\n" for row in rows)
    (tmp_path / "x.sto").write_text(f"# STOCKHOLM 1.0\n{lines}//\n")
    words = [program("quicktree"), "-kimura", tmp_path / "x.sto"]
    theirs = Phylo.read(StringIO(subprocess.check_output(words, text=True)), "newick")
    ours = seqpat.tree(tmp_path / "x.sto").to_biopython()
    assert splits_of(ours) == splits_of(theirs)
    assert ours.total_branch_length() == pytest.approx(theirs.total_branch_length(), rel=1e-3)


DNA_PAIR = ["AAAAAAAAAACCCCCCCCCC" + "A-NR", "GGGTAAAAAACCCCCCCCCC" + "-AAA"]
PROTEIN_PAIR = ["MKVLEEFWHQ-X", "MKVLEEFYYQAA"]


@pytest.mark.parametrize(
    ("rows", "correction", "distance"),
    [
        (DNA_PAIR, None, -log(1 - 2 * 0.15 - 0.05) / 2 - log(1 - 2 * 0.05) / 4),
        (DNA_PAIR, "jukes-cantor", -0.75 * log(1 - 0.2 / 0.75)),
        (DNA_PAIR, "none", 0.2),
        (PROTEIN_PAIR, None, -log(1 - 0.2 - 0.2 * 0.2**2)),
        (PROTEIN_PAIR, "poisson", -log(0.8)),
        (["0000011111", "1000011110"], None, -0.5 * log(1 - 0.2 / 0.5)),
    ],
)
def test_corrections_leave_out_gaps_and_ambiguities(rows, correction, distance):
    assert paths(seqpat.tree(rows, correction=correction))[0, 1] == pytest.approx(distance)


def test_saturated_pairs_are_finite_and_keep_their_order():
    found = [paths(seqpat.tree(["L" * 20, "E" * k + "L" * (20 - k)]))[0, 1] for k in range(21)]
    assert (np.diff(found) > 0).all() and found[-1] < 10


def test_fragments_that_share_no_column_lie_beside_their_sources(caplog):
    whole = {row.name: str(row) for row in evolved(12, 2000, 40)}
    left, right = whole["s3"][:900] + "-" * 1100, "-" * 1100 + whole["s8"][1100:]
    tree = seqpat.tree(whole | {"left": left, "right": right})
    assert paths(tree)[-2:, :-2].argmin(axis=1).tolist() == [3, 8]
    assert "1 pair of rows shares too few columns" in caplog.text
    apart = seqpat.tree(["ACGTAC------", "ACGTAA------", "------ACGTAC", "------ACGGAC", "-" * 12])
    assert np.isfinite(apart.lengths).all()


def test_copies_are_one_shallow_clade_and_do_not_change_the_rest():
    rows = [str(row) for row in evolved(8, 300, 1)]
    tree = seqpat.tree(rows + rows[:1] * 5000)
    assert tree.branches.sums_from_root(np.ones(len(tree.lengths))).max() < 25
    assert tree.lengths.sum() == pytest.approx(seqpat.tree(rows).lengths.sum())


def blocks_of(*groups):
    """Rows a to f, in which each group shares so many columns of its own."""
    rows = {n: "".join("CA"[n not in group] * size for group, size in groups) for n in "abcdef"}
    return {name: row + "T" * 200 for name, row in rows.items()}


@pytest.mark.parametrize("root", [{}, {"unrooted": True}, *({"outgroup": n} for n in "ace")])
def test_supports_stay_on_their_branches_wherever_the_root_is(root):
    rows = blocks_of(("ab", 30), ("cd", 1), ("ef", 2), *((name, 3) for name in "abcde"), ("f", 40))
    tree = seqpat.tree(rows, bootstrap=300, correction="none", align=False, **root)
    drawn_at_least_once = {"cdef": 1, "cd": 1 - np.exp(-1), "ef": 1 - np.exp(-2)}
    assert supports(tree) == pytest.approx(drawn_at_least_once, abs=0.07)
    read = tree.to_biopython()
    labels = {c.confidence for c in read.get_nonterminals()} - {None}
    assert labels == {round(100 * share) for share in supports(tree).values()}
    assert len(read.root) == 2 + ("unrooted" in root)
    assert "outgroup" not in root or read.root[1].name == root["outgroup"]


def test_the_result_depends_on_the_seed_and_not_on_threads_or_order(rng):
    rows = evolved(40, 60, 0.7)
    newick = seqpat.tree(rows, bootstrap=20, threads=1).newick
    assert seqpat.tree(rows.select(rng.permutation(40)), bootstrap=20, threads=3).newick == newick
    assert seqpat.tree(rows, bootstrap=20, seed=1).newick != newick


def test_an_outgroup_of_several(caplog):
    rows = blocks_of(("ab", 5), ("cd", 5), ("ef", 5), *((name, 3) for name in "abcdef"))
    for pair in "ab", "cd", "ef":
        tree = seqpat.tree(rows, outgroup=list(pair))
        assert {tree.names[k] for k in tree.order[-2:]} == set(pair)
        assert np.allclose(paths(tree), paths(seqpat.tree(rows)))
    seqpat.tree(rows, outgroup=["a", "c"])
    assert "no branch parts the outgroup" in caplog.text


def test_names_survive_biopython(rng):
    names = "a b", "it's", "x,y", "p:q", "u_v", "(w);", "[z]", '"q"', "12", "é$"
    tree = seqpat.tree(DistanceMatrix(random_matrix(rng, 10), names, names))
    assert [leaf.name for leaf in tree.to_biopython().get_terminals()] == [
        names[k] for k in tree.order
    ]
    assert pickle.loads(pickle.dumps(tree)).newick == tree.newick


def test_a_deep_caterpillar_is_written_and_drawn():
    count = 10_000
    children = np.array([[0, 1], *([count + k, k + 2] for k in range(count - 2))])
    tree = seqpat.Tree(tuple(map(str, range(count))), children, np.ones(2 * count - 1))
    assert tree.newick.startswith("(" * (count - 1) + "0:1,1:1):1,2:1)")
    assert "10,000 leaves; one in" in seqpat.plot.tree(tree).texts[0].get_text()


def test_a_linkage_has_its_heights():
    tree = Branches.of_linkage(np.array([[0, 1, 2.0, 2], [2, 3, 4.0, 3]]))
    text = "".join(format_newick(tree, ["a_b", "it's", "NC1.2"]))
    assert text == "(NC1.2:2,('a_b':1,'it''s':1):1);\n"


ADDITIVE = [[0, 3, 9, 10], [3, 0, 10, 11], [9, 10, 0, 7], [10, 11, 7, 0]]
FILES = {
    "square": "  4\na 0 3 9 10\nb 3 0 10 11\nc 9 10 0 7\nd 10 11 7 0\n",
    "wrapped": "Yes\r\n4\r\na 0 3\r\n 9 10\r\nb 3 0\r\n 10 11\r\nc 9 10\r\n 0 7\r\nd 10 11\r\n 7 0",
    "lower": "4\na\nb\t3\nc\t9\t10\n\nd\t10\t11\t7\n",
    "diagonal": "4\na 0\nb 3 0\nc 9 10 0\nd 10 11 7 0\n",
    "upper": "4\na 3 9 10\nb 10 11\nc 7\nd\n",
    "strict": "4\na 1\nb 2       3\nc long one9 10\nd         10 11 7\n",
    "tsv": "name\ta\tb\tc\td\na\t0\t3\t9\t10\nb\t3\t0\t10\t11\nc\t9\t10\t0\t7\nd\t10\t11\t7\t0\n",
    "r": "a\tb\tc\td\na\t0\t3\t9\t10\nb\t3\t0\t10\t11\nc\t9\t10\t0\t7\nd\t10\t11\t7\t0\n",
    "sheet": "Title;;;;\n;d;a;b;c\na;;0;;\nb;;3,0;0;\n;;;;\nc;;9,0;10;0\nd;0;10;11;7\n",
    "pairs": "a_name,b_name,distance\na,b,3\na,c,9\na,d,10\nb,c,10\nd,b,11\nc,d,7\n",
}


@pytest.mark.parametrize("form", FILES)
def test_files_of_distances(form, file):
    tree = seqpat.tree(file(FILES[form], "distances"))
    assert [name[0] for name in tree.names] == list("abcd")
    assert np.allclose(paths(tree), ADDITIVE)


def test_distances_as_values_and_as_seqpat_writes_them(cli):
    records = seqpat.read(DATA / "globins.fa")
    matrix = seqpat.distances(records)
    expected, frame = naive_paths(np.asarray(matrix)), matrix.to_pandas()
    values = matrix, frame, frame.reset_index(), seqpat.close_pairs(records, cutoff=9)
    for value in values:
        tree = seqpat.tree(value)
        assert tree.names == records.names and np.allclose(paths(tree), expected)
    assert np.allclose(paths(seqpat.tree(ADDITIVE)), ADDITIVE)
    for form in "tsv", "phylip":
        text = cli("distance", DATA / "globins.fa", "--format", form).stdout
        read = Phylo.read(StringIO(cli("tree", "-", stdin=text).stdout), "newick")
        assert splits_of(read) == splits_of(tree.to_biopython())


@pytest.mark.parametrize(
    ("text", "words", "message"),
    [
        (FILES["square"][:-6], [], "line 5: the rows do not make a PHYLIP matrix"),
        (FILES["tsv"].replace("\t3\t", "\t-3\t"), [], "'a' and 'b' are -3 apart"),
        (FILES["tsv"].replace("\t0\t", "\t5\t"), [], "0 on its diagonal"),
        (FILES["pairs"][:-6], [], "'c' and 'd' have no row"),
        ("name,x,y\na,1.5,2\nb,2,3\nc,4,5\n", [], "same names on both sides"),
        (FILES["tsv"], ["--bootstrap", 5], "--bootstrap needs the columns"),
        (FILES["tsv"], ["--correction", "poisson"], "taken as they are given"),
        (FILES["tsv"], ["--outgroup", "e"], "no record is named 'e'"),
        ("", [], "empty"),
    ],
)
def test_refusals(text, words, message, cli, file):
    assert message in cli("tree", file(text), *words, code=(1, 2)).stderr


def test_what_cannot_fit_is_refused_at_once(monkeypatch):
    rows = evolved(3000, 100, 5)
    monkeypatch.setattr("seqpat.compute.machine.memory_limit", lambda: 20_000_000)
    with pytest.raises(LimitError, match="distinct leaves needs about"):
        seqpat.tree(rows)


def test_one_leaf_or_none():
    assert seqpat.tree({"a": "ACGT"}, bootstrap=3).newick == "a;"
    assert seqpat.tree({"a": "ACGT", "b": "ACGT"}, unrooted=True).newick == "(a:0,b:0);"
    with pytest.raises(DataError):
        seqpat.tree([])
    with pytest.raises(OptionError, match="leave some leaves out"):
        seqpat.tree({"a": "ACGT"}, outgroup="a")


def test_unaligned_records_are_aligned_unless_told_otherwise():
    for align, method in (None, "a new alignment"), (False, "no multiple alignment"):
        tree = seqpat.tree(DATA / "globins.fa", align=align)
        assert method in tree.method
        for chain in "HBA", "HBB":
            assert [name.startswith(chain) for name in tree.names] in clades(tree).tolist()


def test_reads_that_were_cut_to_one_length_are_no_alignment():
    gene = str(evolved(1, 400, 0)[0])
    tree = seqpat.tree([gene[:300], gene[:50] + gene[52:302], gene[:90] + gene[91:301]])
    assert "a new alignment" in tree.method and tree.lengths.sum() < 0.02


def test_genomes_by_every_route(cli, tmp_path):
    genomes = evolved(4, 20_000, 150)
    files = [tmp_path / f"{genome.name}.fa" for genome in genomes]
    for genome, path in zip(genomes, files, strict=True):
        contigs = {"one": str(genome)[:9000], "two": str(genome)[9000:]}
        seqpat.write(seqpat.sequences(contigs), path)
    truth, found = paths(seqpat.tree(genomes)), seqpat.compare(*files, all_pairs=True)
    cli("compare", *files, "--all-pairs", "-o", "identities.tsv")
    seqpat.write(found.summary, tmp_path / "summary.tsv")
    tables = tmp_path / "identities.tsv", tmp_path / "summary.tsv"
    for value in found, seqpat.compare(*files), *tables:
        assert np.allclose(paths(seqpat.tree(value)), truth, rtol=0.02)
    assert np.allclose(paths(seqpat.tree(*files, align=False)), truth, rtol=0.15)
    assert cli("tree", *files).stdout == cli("tree", *files[::-1]).stdout
    with pytest.raises(DataError, match="all_pairs"):
        seqpat.tree(seqpat.compare(*files).summary)


def test_files_of_one_record_each_are_records(file):
    files = [file(f">x\n{row}\n", f"{row.name}.fa") for row in evolved(4, 300, 9)]
    assert seqpat.tree(*files, bootstrap=5).names == ("s0", "s1", "s2", "s3")
    with pytest.raises(DataError, match="put them all in one file"):
        seqpat.tree(DATA / "globins.fa", DATA / "paxillin.fa")


@pytest.mark.parametrize(("count", "size"), [(1, None), (30, None), (30, (3, 2)), (400, (4, 3))])
def test_names_stay_on_the_page_and_apart(count, size):
    rows = {
        f"${row.name}$ " + "W" * (k % 80): str(row) for k, row in enumerate(evolved(count, 200, 4))
    }
    ax = seqpat.plot.tree(seqpat.tree(rows, bootstrap=2), size=size)
    boxes = [text.get_window_extent() for text in ax.texts]
    names = [box for box, text in zip(boxes, ax.texts, strict=True) if "$" in text.get_text()]
    assert names and not any(a.overlaps(b) for a, b in itertools.pairwise(names))
    assert all(box.x0 >= 0 and box.x1 <= ax.figure.bbox.x1 for box in boxes)
