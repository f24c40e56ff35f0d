import pickle
import sys
from dataclasses import replace
from io import StringIO

import numpy as np
import pytest

import seqpat
from benchmarks.datasets import DATA
from seqpat import CHAIN8, DNA, PROTEIN, DataError, OptionError
from seqpat.io.findings import format_clstr
from seqpat.mining import cluster, features, select
from seqpat.mining.clustering import greedy, partitions, structure
from seqpat.mining.sparse import SparseFeatures
from tests.mining import naive

pytestmark = pytest.mark.kernel


def partition(found):
    return dict(zip(found["name"], found["representative"], strict=True))


@pytest.mark.parametrize(
    ("alphabet", "identity"), [(DNA, 0.97), (DNA, 0.8), (PROTEIN, 0.9), (PROTEIN, 0.6)]
)
def test_members_are_verified_and_joins_are_not_missed(alphabet, identity, rng, monkeypatch):
    monkeypatch.setattr(greedy, "_BATCH", 32)
    lengths = [*rng.integers(30, 700, 20), *[300] * 20]
    records = naive.families(alphabet, rng, lengths=lengths, rate=1.2 * (1 - identity))
    found = cluster(records, identity=identity, strand="forward")
    good, identities = naive.joinable(records, np.arange(len(records)), found["leader"], identity)
    assert good.all()
    assert found["identity"] == pytest.approx(identities)
    assert len(found.representatives) < 150
    assert naive.missed_joins(records, found, identity) <= 1


def test_order_and_threads_change_nothing(rng):
    records = naive.families(DNA, rng, lengths=[200] * 10, rate=0.08, size=20)
    records = seqpat.SequenceSet.of([*records, replace(records[3], name="copy")])
    mixed = records.select(rng.permutation(len(records)))
    for how in ({"identity": 0.95}, {"clusters": 7}, {"clusters": 7, "method": "complete"}):
        found = partition(cluster(records, threads=1, **how))
        assert found == partition(cluster(mixed, threads=2, **how))
        assert found["copy"] == found["r3"]


def test_short_empty_and_unknown_records_are_kept_and_copies_are_together():
    texts = ["MKV", "", "MKVLAAGIW", "XXXX", "W", "MKVLSAGIW", "MKV", "XXXX", ""]
    found = cluster(texts, identity=0.8, alphabet="protein")["cluster"].tolist()
    assert found == [2, 4, 0, 1, 3, 0, 2, 1, 4]


def test_coverage_keeps_a_fragment_apart(rng):
    whole = rng.integers(20, size=900)
    records = naive.as_set([whole[300:400], whole], PROTEIN)
    assert cluster(records, identity=0.9)["cluster"].tolist() == [1, 0]
    for how in ({"fragments": True}, {"coverage": 0.1}):
        assert cluster(records, identity=90, **how)["representative"].tolist() == ["r1", "r1"]


def test_strands_runs_gaps_and_circles(rng):
    gene = rng.integers(4, size=400)
    records = naive.as_set([gene, 3 - gene[:0:-1], [0] * 300, [0] * 299])
    found = cluster(records, identity=0.97)
    assert (found["cluster"].tolist(), "".join(found["strand"])) == ([0, 0, 1, 1], "+-++")
    assert cluster(records, identity=0.97, strand="forward")["cluster"].tolist() == [0, 1, 2, 2]
    assert not cluster(["ACGT--TGCA", "ACG-T-TGCA"], identity=1)["cluster"].any()
    turned = naive.as_set([gene, np.roll(gene, 200)])
    assert not cluster(turned, identity=0.97, circular=True)["cluster"].any()


def test_clstr_layout():
    records = seqpat.sequences({"b": "ACGTTGCAAC", "a": "ACGTTGCAACG", "c": "GGGG"})
    assert "".join(format_clstr(cluster(records, identity=0.9), records)) == (
        ">Cluster 0\n0\t10nt, >b... at +/100.00%\n1\t11nt, >a... *\n>Cluster 1\n0\t4nt, >c... *\n"
    )


@pytest.mark.parametrize("method", partitions.METHODS)
def test_every_method_finds_the_families_and_their_number(method, rng):
    records = naive.families(DNA, rng, lengths=[300] * 3, rate=0.1, size=4)
    found = cluster(records, method=method, labels=np.arange(12) // 4)
    assert found.agreement["adjusted_rand"] == 1
    assert (found["cluster"][found["leader"]] == found["cluster"]).all()
    assert found["silhouette"].min() > 0.25


def test_shuffled_records_make_one_cluster(rng):
    assert not cluster(naive.as_set(rng.integers(4, size=(30, 200))))["cluster"].any()


def test_medoids_are_the_best_of_all(rng):
    for count in (1, 2, 3, 4):
        points = rng.random((12, 2))
        matrix = np.linalg.norm(points[:, None] - points, axis=2)
        groups = partitions.by_medoids(matrix, 0, 1, count)
        cost = sum(matrix[np.ix_(*[groups == k] * 2)].sum(axis=1).min() for k in range(count))
        assert cost == pytest.approx(naive.least_medoid_cost(matrix, count))


def test_a_tree_reads_back_with_its_distances_and_names():
    from Bio import Phylo
    from scipy.cluster.hierarchy import cophenet, linkage
    from scipy.spatial.distance import squareform

    names = "a b", "x(1):2", "c;d", "HBA_HORSE", "e,f", "[g]", "h"
    records = replace(seqpat.read(DATA / "globins.fa"), names=names)
    found = cluster(records, clusters=2, method="average")
    tree = Phylo.read(StringIO("".join(dict(found.contents(["newick"]))["newick"])), "newick")
    leaves = {leaf.name: leaf for leaf in tree.get_terminals()}
    paths = [
        tree.distance(leaves[a], leaves[b]) for k, a in enumerate(names) for b in names[k + 1 :]
    ]
    assert paths == pytest.approx(cophenet(linkage(squareform(found.distances), "average")))


def test_circular_chain_codes_come_from_a_pipe(cli, rng):
    shapes = [rng.integers(8, size=8).repeat(5) for _ in range(3)]
    texts = [CHAIN8.decode(np.roll(shape, k)) for shape in shapes for k in (0, 9, 22)]
    fasta = "".join(f">s{k} alphabet=chain8 circular=true\n{t}\n" for k, t in enumerate(texts))
    result = cli("cluster", "-", "--clusters", 3, stdin=fasta)
    groups = [line.split("\t")[1] for line in result.stdout.splitlines()[1:]]
    assert "cyclic" in result.stderr
    assert len(set(groups)) == 3
    assert groups == np.repeat(groups[::3], 3).tolist()


def test_the_unit_of_a_column_does_not_matter(rng):
    rows = np.column_stack([np.arange(40) // 20 + rng.normal(0, 0.02, 40), rng.normal(0, 1e4, 40)])
    assert cluster(rows, clusters=2, labels=np.arange(40) // 20).agreement["purity"] == 1


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"identity": 0}, OptionError, "is a share"),
        ({"identity": 0.9, "clusters": 2}, OptionError, "does not go with"),
        ({"coverage": 0.5}, OptionError, "goes with `identity`"),
        ({"clusters": 0}, OptionError, "from 1 up"),
        ({"clusters": 3}, DataError, "there are 2"),
        ({"method": "kmeans", "metric": "edit"}, OptionError, "`metric`"),
        ({"labels": ["x"]}, DataError, "1 labels"),
    ],
)
def test_refusals(options, error, words):
    with pytest.raises(error, match=words):
        cluster(["ACGTA", "ACGTA", "GGGGC"], **options)


def test_any_rows_have_their_own_tree_distances_and_agreement():
    from scipy.cluster.hierarchy import cophenet, is_valid_linkage
    from scipy.spatial.distance import squareform

    whole = cluster(DATA / "globins.fa", clusters=3, method="average", labels=list("aabbccc"))
    rows = [5, 0, 2, 0, 1]
    part, cells = whole[rows], np.ix_(rows, rows)
    assert is_valid_linkage(part.tree)
    assert (squareform(cophenet(part.tree)) == squareform(cophenet(whole.tree))[cells]).all()
    assert (part.distances == whole.distances[cells]).all()
    assert whole.agreement["purity"] < whole[[0, 1]].agreement["purity"] == 1
    by_means = cluster(DATA / "globins.fa", clusters=3, method="kmeans")[rows]
    assert list(by_means.features.names) == by_means["name"].tolist()


def test_files_of_a_slice_hold_its_rows():
    found = cluster({"b": "ACGTTGCAAC", "c": "GGGG", "a": "ACGTTGCAACG"}, identity=0.9)
    files = dict(found[[2, 0]].contents(["fasta", "clstr"]))
    assert files["fasta"].names == ("a",)
    assert "".join(files["clstr"]) == ">Cluster 0\n0\t11nt, >a... *\n1\t10nt, >b... at +/100.00%\n"


def test_weights_choose_the_columns_that_decide(rng):
    halves = np.column_stack([np.arange(40) // 20, np.arange(40) % 2])
    rows = halves + rng.normal(0, 0.02, halves.shape)
    for method, (kept, muted) in zip(("kmeans", "average"), [(0, "x2"), (1, "x1")], strict=True):
        found = cluster(rows, clusters=2, method=method, weight={muted: 0}, labels=halves[:, kept])
        assert found.agreement["purity"] == 1


def amplicons(rng):
    """A true read, and six with errors that are 2% from it and longer, so 4% from each other."""
    true = rng.integers(4, size=250)
    places = (np.arange(5) * 45 + 10 + 6 * k for k in range(6))
    return true, [np.insert(true, spots, (true[spots] + 1) % 4) for spots in places]


@pytest.mark.parametrize("fragments", [False, True])
@pytest.mark.parametrize("copies", [2, 30])
def test_copies_on_either_strand_lead_their_longer_errors(copies, fragments, rng):
    true, errors = amplicons(rng)
    records = naive.as_set([*errors, *[true, 3 - true[::-1]] * (copies // 2)])
    found = cluster(records, identity=0.97, fragments=fragments)
    assert found.sizes.tolist() == [6 + copies]
    assert found["leader"][0] >= 6
    assert found["strand"][6] != found["strand"][7]
    mixed = records.select(rng.permutation(len(records)))
    assert partition(cluster(mixed, identity=0.97, fragments=fragments)) == partition(found)
    assert len(cluster(records[:7], identity=0.97).representatives) == 6


@pytest.mark.parametrize("header", ["t;size={}", "t;size={};", "t soil;size={};x=1"])
def test_stated_sizes_lead_and_are_summed(header, rng, cli, file):
    true, errors = amplicons(rng)
    headers = ["e;size=4", *"fghij", header.format(40)]
    texts = map(DNA.decode, [*errors, true])
    path = file("".join(f">{h}\n{t}\n" for h, t in zip(headers, texts, strict=True)))
    kept = cli("cluster", path, "--identity", 97, "--format", "fasta").stdout
    assert [line for line in kept.splitlines() if ">" in line] == [">" + header.format(49)]
    twice = select([*seqpat.read(path), *seqpat.read(path)], unique=True)[0]
    assert twice.names[:2] == ("e;size=8", "f;size=2")


@pytest.mark.parametrize("method", ["kmedoids", "kmeans", "average"])
def test_a_stated_size_is_as_good_as_copies(method, rng):
    records = naive.families(DNA, rng, lengths=[300] * 2, rate=0.1, size=4)
    sizes = [1, 1, 9, 1, 1, 1, 2, 20]
    stated = replace(records, names=tuple(f"r{k};size={n}" for k, n in enumerate(sizes)))
    found = cluster(stated, clusters=2, method=method)
    copied = cluster(records.select(np.arange(8).repeat(sizes)), clusters=2, method=method)
    assert found.representatives.tolist() == [7, 2]
    assert found["silhouette"].repeat(sizes) == pytest.approx(copied["silhouette"], abs=2e-4)


@pytest.mark.parametrize("fragments", [False, True])
def test_a_repeated_fragment_does_not_lead_its_whole(fragments, rng):
    whole = rng.integers(20, size=400)
    records = naive.as_set([*[whole[:350]] * 4, *[whole[60:]] * 2, whole], PROTEIN)
    assert set(cluster(records, identity=0.9, fragments=fragments)["leader"]) == {6}


def test_two_copies_of_a_read_lead_much_longer_errors(rng):
    true, errors = amplicons(rng)
    records = naive.as_set([*(np.append(e, rng.integers(4, size=30)) for e in errors), true, true])
    assert set(cluster(records, identity=0.97)["leader"]) == {6}


def test_no_join_is_missed_when_abundance_mixes_the_lengths(rng, monkeypatch):
    monkeypatch.setattr(greedy, "_BATCH", 16)
    records = naive.families(PROTEIN, rng, lengths=[*rng.integers(40, 600, 12), 128, 256], rate=0.1)
    sizes = rng.integers(1, 40, len(records))
    records = replace(records, names=tuple(f"r{k};size={n}" for k, n in enumerate(sizes)))
    found = cluster(records, identity=0.75)
    assert found["cluster"].tolist() == found["cluster"][::5].repeat(5).tolist()
    assert sizes[found.representatives].min() >= 10


def test_a_member_joins_its_nearest_representative(rng):
    member = rng.integers(4, size=600)
    bunched, spread = member.copy(), member.copy()
    bunched[100:132:2] ^= 1  # more differences, which break fewer words
    spread[20::48] ^= 1
    records = naive.as_set([np.append(bunched, [0, 0]), np.append(spread, 0), member])
    assert cluster(records, identity=0.97)["leader"].tolist() == [0, 1, 1]


@pytest.mark.parametrize(("alphabet", "identity"), [(DNA, 0.65), (PROTEIN, 0.35)])
def test_a_small_input_misses_no_distant_join(alphabet, identity, rng):
    records = naive.families(alphabet, rng, lengths=[150] * 12, rate=0.9 * (1 - identity))
    assert not naive.missed_joins(records, cluster(records, identity=identity), identity)


def test_circles_have_no_seam_and_leave_lines_alone(rng):
    ring, gene = rng.integers(4, size=(2, 500))
    near = naive.mutated(ring, 0.01, 4, rng)
    answers = []
    for turn in (0, 1, 250, 499):
        longer, shorter = np.roll(ring, 77)[np.arange(530) % 500], np.roll(near, 200)[:450]
        circles = np.roll(ring, turn), 3 - np.roll(near, -turn)[::-1], np.roll(ring, 2 * turn)
        records = naive.as_set([*circles, shorter, gene, gene[40:], *[longer] * 3])
        records = replace(records, circular=np.arange(9) < 3)
        answers.append([list(cluster(part, identity=0.97)) for part in (records, records[:6])])
    assert answers == answers[:1] * 4
    leaders = ["".join(row["representative"] for row in rows) for rows in answers[0]]
    assert leaders == ["r6r6r6r3r4r4r6r6r6", "r0r0r0r0r4r4"]  # r3 and r6 are lines, cut apart


@pytest.mark.parametrize("kind", ["random", "standard_normal", "lognormal", "scale"])
def test_one_cloud_is_one_cluster(kind, rng):
    rows = rng.integers(5, size=(200, 2)) if kind == "scale" else getattr(rng, kind)(size=(200, 2))
    assert not cluster(rows.astype(float), method="ward")["cluster"].any()


def test_groups_that_stand_apart_are_found(rng):
    corners = np.array([(0, 0), (0, 6), (6, 0), (6, 6)]).repeat(30, axis=0)
    assert len(cluster(corners + rng.normal(size=(120, 2))).representatives) == 4
    few = np.array([(1.0, 1), (1, 2), (2, 1), (8, 8), (8, 9), (9, 8)])
    assert cluster(few).sizes.tolist() == [3, 3]


def test_silhouettes_are_scikit_learns_or_near_them_from_a_sample(rng, monkeypatch):
    from sklearn.metrics import silhouette_samples

    groups = np.append(rng.integers(2, size=2500), [2, 2, 3])
    rows = rng.normal(size=(len(groups), 2)) + 4 * groups[:, None]
    for exact, error in ((10_000, 1e-6), (100, 0.05)):
        monkeypatch.setattr(structure, "_EXACT", exact)
        found = structure.silhouettes(rows, groups, np.ones(len(rows)), precomputed=False)
        assert found == pytest.approx(silhouette_samples(rows, groups), abs=error)


@pytest.mark.parametrize("counts", [False, True])
def test_a_sparse_table_gives_what_a_dense_one_does(counts, rng, monkeypatch, tmp_path):
    monkeypatch.setattr(partitions, "_MOST_CLUSTERS", 4)
    lines = [np.append([k % 3] * 3, rng.integers(3, 400, rng.integers(1, 5))) for k in range(60)]
    records = naive.as_set(lines, naive.events(400))
    dense, means = (
        features(records, counts=counts, labels=range(60)),
        cluster(records, method="kmeans"),
    )
    monkeypatch.setattr(sys.modules[features.__module__], "_FEW_CELLS", 0)
    sparse = pickle.loads(pickle.dumps(features(records, counts=counts, labels=range(60))))
    assert isinstance(sparse, SparseFeatures)
    for table, name in ((dense, "dense.tsv"), (sparse, "sparse.tsv")):
        seqpat.write(table[3:], tmp_path / name)
    assert (tmp_path / "dense.tsv").read_text() == (tmp_path / "sparse.tsv").read_text()
    ours, theirs = features(sparse, pca=2), features(dense, pca=2)
    assert ours.explained == pytest.approx(theirs.explained)
    assert abs(ours.values) == pytest.approx(abs(theirs.values), abs=1e-7)
    found = cluster(records, method="kmeans")
    assert found["cluster"].tolist() == means["cluster"].tolist()
    assert found["silhouette"] == pytest.approx(means["silhouette"], abs=2e-4)
    assert len(cluster(sparse, clusters=3, method="average").representatives) == 3
    assert "values" not in vars(sparse)
    assert (sparse.values == dense.values).all()
