import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

import seqpat
from benchmarks.datasets import packaged, program
from benchmarks.genomes import dnadiff_answers, snp_positions
from seqpat import DataError, OptionError, compare
from tests.genomes.made import bases, genome, shuffled_relative, turned, worn


def run(name, *words):
    done = subprocess.run([program(name), *map(str, words)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


def stuttering(rng, length):
    """With many short tandem repeats, in which gaps can move."""
    return np.concatenate([np.tile(bases(rng, n % 5 + 1), n % 3 + 1) for n in range(length // 6)])


def replayed(cigar, query, target):
    """Whether a CIGAR takes up both texts, and its `=` and `X` are true."""
    i = j = 0
    for length, kind in ((int(n), kind) for n, kind in re.findall(r"(\d+)(\D)", cigar)):
        pairs = zip(query[i : i + length], target[j : j + length], strict=False)
        if kind in "=X" and any((x == y != "N") != (kind == "=") for x, y in pairs):
            return False
        i, j = i + length * (kind != "D"), j + length * (kind != "I")
    return (i, j) == (len(query), len(target))


def part(records, name, start, end, strand="+"):
    piece = records[name][int(start) : int(end)]
    return str(piece.reverse_complement() if strand == "-" else piece)


@pytest.fixture
def pair(rng):
    codes = stuttering(rng, 30_000)
    return genome(codes[:9000], codes[9000:], source="a"), shuffled_relative(rng, codes, 0.04)


def test_cigars_read_as_those_of_align_and_of_paf(pair, tmp_path):
    (a, b), found = pair, compare(*pair, all=True)
    assert found.summary[0] == compare(*pair).summary[0]
    assert set(found.blocks["strand"]) == {"+", "-"}
    for row in found.blocks:
        in_a = part(a, row["a_name"], row["a_start"], row["a_end"], row["strand"])
        assert replayed(row["cigar"], in_a, part(b, row["b_name"], row["b_start"], row["b_end"]))
    seqpat.write(found, tmp_path / "x.paf")
    seqpat.write(found.blocks, tmp_path / "y.paf")
    text = (tmp_path / "x.paf").read_text()
    assert text == (tmp_path / "y.paf").read_text()
    assert "tp:A:S" in text
    for row in map(str.split, text.splitlines()):
        assert replayed(row[-1][5:], part(b, row[0], *row[2:5]), part(a, row[5], *row[7:9]))
        assert int(row[10]) == sum(map(int, re.findall(r"\d+", row[-1])))


def test_bcftools_finds_the_variants_normal_and_rebuilds_each_genome(pair, rng, cli):
    a, b = pair
    genomes = {"b": b, "c": shuffled_relative(rng, a.codes, 0.01)}
    for name, records in {"a": a, **genomes}.items():
        seqpat.write(records, f"{name}.fa")
    cli("compare", "a.fa", "b.fa", "c.fa", "-o", "x.vcf.bgz", "-o", "x.tsv", "--report", "blocks")
    assert re.search(r"\d+/0/0/0", run("bcftools", "norm", "-f", "a.fa", "x.vcf.bgz").stderr)
    run("bcftools", "index", "x.vcf.bgz")
    calls = run("bcftools", "query", "-f", "[%GT]\n", "x.vcf.bgz").stdout.split()
    assert {"10", "01", "1."} <= set(calls)
    blocks = compare(*(Path(f"{name}.fa") for name in "abc")).blocks
    for name, records in genomes.items():
        run("bcftools", "view", "-s", name, "-c", 1, "-Ob", "-o", "one.bcf", "x.vcf.bgz")
        run("bcftools", "index", "-f", "one.bcf")
        run("bcftools", "consensus", "-f", "a.fa", "-s", name, "-o", "built.fa", "one.bcf")
        built = seqpat.read("built.fa")
        for row in blocks[blocks["genome"] == name]:
            wanted = part(records, row["b_name"], row["b_start"], row["b_end"], row["strand"])
            assert wanted in str(built[row["a_name"]])


def test_the_summary_counts_what_was_done(rng):
    codes = bases(rng, 10_000)
    other = codes.copy()
    other[[1000, 2000]] ^= 1
    other[3000] = seqpat.DNA.index["N"]
    other = turned(np.delete(other, [*range(4000, 4003), *range(6000, 7000)]))
    found = compare(genome(codes, source="x"), genome(other, bases(rng, 1004), source="y"))
    assert found.summary[0] == {
        "a_name": "x",
        "b_name": "y",
        "identity": round(8994 / 8999, 6),
        "a_aligned": 0.9,
        "b_aligned": 0.8996,
        "snps": 2,
        "indels": 1,
        "blocks": 1,
    }
    assert found.variants["unknown"].tolist() == [False, False, True, False, False]


def test_n_is_neither_identical_nor_different(rng):
    codes = bases(rng, 10_000)
    masked = np.where(np.arange(10_000) % 1000 // 20 == 25, seqpat.DNA.index["N"], codes)
    for pair in ((masked, masked), (codes, turned(masked)), (masked, codes)):
        row = compare(*map(genome, pair)).summary[0]
        assert [row[key] for key in ("identity", "snps", "indels", "blocks")] == [1, 0, 0, 1]


def test_only_the_references_allele_is_called_so(rng, cli):
    text = str(genome(bases(rng, 2000))[0])
    for name, middle in zip("abcdef", ["CAT", "CCT", "CGT", "CRT", "CT", "CAGGT"], strict=True):
        Path(name).mkdir()
        Path(name, "x.fa").write_text(f">r,1\n{text[:1000]}{middle}{text[1000:]}\n")
    cli("compare", *(f"{name}/x.fa" for name in "abcdef"), "-o", "x.vcf.gz")
    run("bcftools", "index", "x.vcf.gz")
    assert run("bcftools", "query", "-l", "x.vcf.gz").stdout.split()[0] == "b/x"
    rows = run("bcftools", "query", "-f", "%REF>%ALT=[%GT] ", "x.vcf.gz").stdout.split()
    assert rows == ["CA>C=...10", "A>C=1...0", "A>G=.1..0", "A>N=..1.0", "A>AGG=00001"]


def test_regions_keep_their_parents_coordinates(rng, cli):
    codes = bases(rng, 5000)
    other = np.delete(codes, slice(3000, 3200))
    other[2000] ^= 1
    seqpat.write(genome(codes, other), "x.fa")
    cli("compare", "x.fa:r0:1001-4500", "x.fa:r1:501-4000", "-o", "x.vcf", "-o", "x.bed")
    assert "\nr0\t2001\t" in (vcf := Path("x.vcf").read_text())
    assert "length=5000" in vcf
    name, start, end, kind, *_ = Path("x.bed").read_text().split()
    assert (name, kind, int(end) - int(start)) == ("r0", "deletion", 200)
    assert 2990 < int(start) <= 3000


def test_many_genomes_and_all_pairs(rng, cli):
    codes = bases(rng, 8000)
    for k, rate in enumerate([0, 0.01, 0.03, 0.06]):
        seqpat.write(genome(worn(rng, codes, rate)), f"g{k}.fa")
    seqpat.write(genome(bases(rng, 8000)), "g4.fa")
    files = [f"g{k}.fa" for k in range(5)]
    done = cli("compare", *files, "--all-pairs")
    assert "nothing in g4 aligns with g0" in done.stderr
    assert done.stdout.split()[:7] == ["name", "g0", "g1", "g2", "g3", "g4", "g0"]
    matrix = compare(*map(Path, files), all_pairs=True).identities
    assert np.array_equal(matrix, matrix.T, equal_nan=True)
    assert matrix[0, :4] == pytest.approx([1, 0.987, 0.962, 0.926], abs=0.008)
    assert matrix[1, 2] == compare(Path("g1.fa"), Path("g2.fa")).summary["identity"][0]
    assert (
        len(cli("compare", *files, "--all-pairs", "--report", "summary").stdout.splitlines()) == 11
    )


def test_nothing_in_common_still_writes_every_file(rng, cli):
    seqpat.write(genome(bases(rng, 3000), bases(rng, 3000)), "x.fa")
    outputs = [word for end in ("paf", "vcf", "bed", "gff3", "tsv") for word in ("-o", f"x.{end}")]
    cli("compare", "x.fa:r0", "x.fa:r1", *outputs, "--report", "blocks")
    assert Path("x.paf").read_text() == Path("x.bed").read_text() == ""
    assert Path("x.vcf").read_text().endswith("FORMAT\tx:r1\n")


def test_mistakes():
    with pytest.raises(OptionError, match="at least one genome"):
        compare("GATTACA")
    with pytest.raises(DataError, match="genomes are DNA"):
        compare("GATTACA", "MVHLTPEEKSAVTALWGKV")


def test_strains_are_as_dnadiff_has_them(tmp_path):
    a, b = (seqpat.read(packaged(name)) for name in ("pylori_g27", "pylori_sjm180"))
    seqpat.write(a, tmp_path / "a.fa")
    seqpat.write(b, tmp_path / "b.fa")
    run("dnadiff", "-p", tmp_path / "out", tmp_path / "a.fa", tmp_path / "b.fa")
    found, (identity, snps) = compare(a, b), dnadiff_answers(tmp_path / "out")
    assert found.summary["identity"][0] == pytest.approx(identity, abs=0.002)
    assert len(snp_positions(found.variants) & snps) > 0.95 * len(snps)
