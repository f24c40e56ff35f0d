"""The differences within blocks, as a table and as VCF 4.2.

Every gap is listed, however long, so that the variants of a block turn its stretch of the
reference into that of the genome.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from seqpat.alignment.formats import reference_names
from seqpat.alignment.mapping import Blocks
from seqpat.alignment.scheme import DIFFERENT, ONLY_A
from seqpat.core import DNA, Array, Content, Regions
from seqpat.core.arrays import offsets_of, ragged_indices
from seqpat.core.intervals import merged, on_records, regions_on
from seqpat.io.table_writers import one_word
from seqpat.io.tsv import format_rows

_LETTERS = np.array(DNA.symbols, object)
_AMBIGUOUS = re.compile("[^ACGTN]")
_HEADER = """\
##FILTER=<ID=unknown,Description="An allele has a base that is not A, C, G or T">
##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype, or . if it is neither allele">
#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT"""


@dataclass(frozen=True, eq=False, repr=False)
class Variants(Regions):
    """`reference` and `alternative` are VCF's alleles: an indel's begin with the base before."""

    samples: Mapping[str, Blocks] = field(default_factory=dict)
    """Each genome's blocks, which tell VCF where it is aligned."""

    formats = ("tsv", "bed", "vcf")

    def contents(self, formats: Collection[str]) -> Iterator[tuple[str, Content]]:
        return ((form, _vcf(self) if form == "vcf" else self) for form in formats)


def _substitutions(blocks: Blocks) -> tuple[Array, Array, Array]:
    """The place in A of each pair of different symbols, and the two."""
    runs, _ = blocks.paths()
    runs = runs[runs & 3 < ONLY_A]
    different = runs & 3 == DIFFERENT
    rows, places = ragged_indices(runs[different] >> 2)
    pairs, before = offsets_of(runs >> 2)[:-1][different][rows] + places, blocks.chains.pairs_before
    segments = before.searchsorted(pairs, "right") - 1
    i, j = (blocks.chains.anchors[segments, side] + pairs - before[segments] for side in (0, 1))
    x, y = blocks.a.codes[i], blocks.b_codes(j, j + 1)
    return i[x != y], x[x != y], y[x != y]


def count_variants(blocks: Blocks) -> tuple[int, int]:
    """The SNPs between definite bases, and the indels shorter than a long gap."""
    snps = int(blocks.mismatches.sum())
    if any(genome.counts[DNA.definite : DNA.known].any() for genome in (blocks.a, blocks.b)):
        snps = int(np.count_nonzero(np.maximum(*_substitutions(blocks)[1:]) < DNA.definite))
    return snps, int(np.count_nonzero(blocks.short_gaps))


def _alleles(codes: Array, sizes: Array) -> tuple[Array, Array]:
    """Each as text, and whether it has a base that is not definite."""
    text, offsets = DNA.decode(codes), offsets_of(sizes)
    alleles = np.array([text[start:end] for start, end in pairwise(offsets.tolist())], object)
    return alleles, np.diff(offsets_of(codes >= DNA.definite)[offsets]) > 0


def variants_of(samples: Mapping[str, Blocks], name: str) -> Variants:
    blocks = samples[name]
    places, x, y = _substitutions(blocks)
    gaps = blocks.chains.skipped()
    rows = np.flatnonzero(gaps.any(axis=1))
    (i, j), (in_a, in_b) = blocks.chains.anchors[rows, :2].T, gaps[rows].T
    padded = np.minimum(in_a, in_b) == 0
    starts = i - in_a - padded
    owners, steps = ragged_indices(in_a + padded)
    old, unknown = _alleles(blocks.a.codes[starts[owners] + steps], in_a + padded)
    codes = np.insert(
        blocks.b_codes(j - in_b, j), offsets_of(in_b)[:-1][padded], blocks.a.codes[starts[padded]]
    )
    new, unsure = _alleles(codes, in_b + padded)
    # A SNP goes before an indel that is padded with its base, which is how bcftools applies both.
    order = np.argsort(np.append(places, starts), kind="stable")
    spans = np.append(places, starts)[order], np.append(places + 1, i)[order]
    table = regions_on(
        blocks.a,
        on_records(blocks.a, *spans),
        reference=np.append(_LETTERS[x], old)[order],
        alternative=np.append(_LETTERS[y], new)[order],
    ).with_aside(
        place=spans[0],
        padded=np.append(np.zeros(len(places), bool), padded)[order],
        unknown=np.append(np.maximum(x, y) >= DNA.definite, unknown | unsure)[order],
    )
    return Variants(table.columns, table.aside, samples)


def _reaches(table: Variants) -> tuple[Array, Array]:
    """What each variant changes, on an axis that has base p at 2p and the border after it next."""
    starts, padded = 2 * table["place"], table["padded"]
    return starts + padded, starts + np.maximum(2 * (table["end"] - table["start"]) - 1, 2 * padded)


def _genotypes(table: Variants) -> tuple[Variants, list[Array | str]]:
    """Each variant once and in order, and a column for each genome.

    A genome has the reference's allele only if it is aligned there and has no variant of its own.
    """
    if len(table.samples) == 1:
        return table[np.argsort(table["place"], kind="stable")], ["1"]
    numbers: dict[tuple[str, str], int] = {}
    alleles = zip(table["reference"].tolist(), table["alternative"].tolist(), strict=True)
    kinds = np.array([numbers.setdefault(pair, len(numbers)) for pair in alleles], np.int64)
    keys = (2 * table["place"] + table["padded"]) * len(numbers) + kinds
    _, firsts, sites = np.unique(keys, return_index=True, return_inverse=True)
    reaches = np.array(_reaches(table))
    (starts, ends), columns = reaches[:, firsts], list[Array | str]()
    for name, blocks in table.samples.items():
        own = table["genome"] == name
        outside = np.append(0, 2 * blocks.in_a[1] - 1), np.append(2 * blocks.in_a[0], 1 << 62)
        lows, highs = merged(*np.hstack([outside, reaches[:, own]]))
        calls = np.where(lows.searchsorted(ends) == highs.searchsorted(starts, "right"), "0", ".")
        calls[sites[own]] = "1"
        columns.append(calls)
    return table[firsts], columns


def _in_five_letters(table: Variants) -> Variants:
    """VCF has no ambiguity codes. A genome's become N, and a row with the reference's goes."""
    rows, alleles = np.flatnonzero(table["unknown"]), table["alternative"].copy()
    alleles[rows] = [_AMBIGUOUS.sub("N", allele) for allele in alleles[rows]]
    odd = [k for k in rows if _AMBIGUOUS.search(old := table["reference"][k]) or old == alleles[k]]
    return table.with_columns(alternative=alleles)[np.delete(np.arange(len(table)), odd)]


def _vcf(table: Variants) -> Iterator[str]:
    reference = next(iter(table.samples.values())).a
    names = [re.sub("^#", "%23", name) for name in reference_names(reference, "VCF")]
    yield "##fileformat=VCFv4.2\n##source=seqpat\n"
    for name, length in zip(names, reference.parent_lengths, strict=True):
        yield f"##contig=<ID={name},length={length}>\n"
    yield "\t".join([_HEADER, *map(one_word, table.samples)]) + "\n"
    table, calls = _genotypes(_in_five_letters(table))
    place = np.array(names, object)[table["record"]], table["start"] + 1, "."
    passed = np.array(["PASS", "unknown"], object)[table["unknown"].astype(np.intp)]
    alleles = table["reference"], table["alternative"]
    yield from format_rows([*place, *alleles, ".", passed, ".", "GT", *calls], str)
