"""What `compare` returns: the blocks of each pair, from which every report follows when asked."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import combinations, count, islice
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from seqpat.alignment.chaining import Chains
from seqpat.alignment.mapping import Blocks, Mapper, with_secondary
from seqpat.compute import run_tasks
from seqpat.core import Array, Content, Result, SequenceSet, Table
from seqpat.core.previews import as_text, counted
from seqpat.genomes.blocks import BlockTable, block_table, paf_rows
from seqpat.genomes.structure import Structure, structure_of
from seqpat.genomes.variants import Variants, count_variants, variants_of

if TYPE_CHECKING:
    from seqpat.distance import DistanceMatrix

Rows = TypeVar("Rows", bound=Table)

_WHOLE_TASK = 20_000_000  # bases of a genome that is one task of many: about a second
_MANY = 4  # genomes, from which that keeps the cores busier than splitting each one


def _align(job: tuple[Mapper, int], genome: SequenceSet) -> tuple[Chains, Array]:
    """The one-to-one blocks are the same whether or not further copies are sought."""
    (mapper, copies), blocks = job, job[0].map(genome)
    blocks = blocks.select(blocks.primary)
    if copies > 1:
        blocks = with_secondary(blocks, mapper.map(genome, copies=copies))
    return blocks.chains, blocks.primary


def align_with(
    reference: SequenceSet, genomes: tuple[SequenceSet, ...], copies: int, threads: int | None
) -> list[Blocks]:
    """Many small genomes run side by side; otherwise the parts of each one do."""
    found: Iterator[tuple[Chains, Array]]
    if len(genomes) < _MANY or max(len(genome.codes) for genome in genomes) > _WHOLE_TASK:
        found = map(partial(_align, (Mapper(reference, threads), copies)), genomes)
    else:
        job = Mapper(reference, 1), copies
        found = run_tasks(_align, job, genomes, threads=threads, label="genomes", portable=True)
    return [Blocks(reference, b, *each) for b, each in zip(genomes, found, strict=True)]


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Result):
    """Genomes aligned with a reference. In every table A is the reference.

    `blocks`, `variants` and `structure` name each row's `genome` if there are several.
    """

    genomes: tuple[SequenceSet, ...]
    """The reference first."""
    names: tuple[str, ...]
    alignments: tuple[Blocks, ...]
    """Of each of `pairs`."""
    all: bool = False
    all_pairs: bool = False
    threads: int | None = None

    formats = ("tsv", "paf", "bed", "gff3", "vcf")
    figure = "comparison"

    def __repr__(self) -> str:
        return as_text(f"Comparison of {counted(len(self.names), 'genome')}", self.summary.columns)

    @property
    def pairs(self) -> list[tuple[int, int]]:
        """The numbers of A and B. Those with the reference come first."""
        return list(islice(combinations(range(len(self.names)), 2), len(self.alignments)))

    def between(self, a: int, b: int) -> Blocks:
        """The blocks of a genome with a later one, which are aligned now if they were not."""
        if (a, b) in self.pairs:
            return self.alignments[self.pairs.index((a, b))]
        return align_with(self.genomes[a], self.genomes[b : b + 1], 1, self.threads)[0]

    @cached_property
    def _one_to_one(self) -> list[Blocks]:
        return [each.select(each.primary) if self.all else each for each in self.alignments]

    @cached_property
    def summary(self) -> Table:
        """A row for each pair: identity, the aligned share of each, and counts of variants."""
        names, found = np.array(self.names, object)[np.array(self.pairs)], self._one_to_one
        same, columns = (np.array([getattr(f, k).sum() for f in found]) for k in _COUNTS)
        identity = same / np.where(columns, columns, np.nan)
        shares = np.array([aligned_shares(blocks) for blocks in found]).round(6)
        snps, indels = np.array([count_variants(blocks) for blocks in found]).T
        return Table(
            {"a_name": names[:, 0], "b_name": names[:, 1], "identity": identity.round(6)}
            | {"a_aligned": shares[:, 0], "b_aligned": shares[:, 1], "snps": snps, "indels": indels}
            | {"blocks": [len(blocks) for blocks in found]}
        )

    @cached_property
    def identities(self) -> "DistanceMatrix":
        """The identity of each two genomes; NaN if they were not compared, or nothing aligned."""
        from seqpat.distance import DistanceMatrix

        matrix = np.where(np.eye(len(self.names)), 1, np.nan)
        a, b = np.array(self.pairs).T
        matrix[a, b] = matrix[b, a] = self.summary["identity"]
        return DistanceMatrix(matrix, self.names, self.names, "identity")

    def _with_name(self, table: Rows, k: int) -> Rows:
        """In BED, which has no other room for it, it follows the label."""
        if len(self.names) == 2:
            return table
        if "label" in table:
            table = table.with_aside(label=table["label"] + f":{self.names[k]}")
        return table.with_columns(genome=np.full(len(table), self.names[k], object))

    def _named(self, tables: Iterable[Rows]) -> Rows:
        parts = list(map(self._with_name, islice(tables, len(self.names) - 1), count(1)))
        return parts[0].concatenate(parts)

    @cached_property
    def blocks(self) -> BlockTable:
        """The alignments with the reference, with their CIGARs."""
        return self._named(block_table(each, self.all) for each in self.alignments)

    @cached_property
    def variants(self) -> Variants:
        """Each difference within a one-to-one block, left-aligned, with alleles as in VCF."""
        samples = dict(zip(self.names[1:], self._one_to_one, strict=False))
        return self._named(variants_of(samples, name) for name in samples)

    @cached_property
    def structure(self) -> Structure:
        """Deletions, insertions, duplications, inversions and translocations, on the reference."""
        mapper = Mapper(self.genomes[0], self.threads)
        return self._named(structure_of(blocks, mapper) for blocks in self._one_to_one)

    def contents(self, formats: Collection[str]) -> Iterator[tuple[str, Content]]:
        for form in formats:
            if form == "paf":
                for k in range(1, len(self.names)):
                    for rows in paf_rows(self.alignments[k - 1]):
                        yield form, self._with_name(rows, k)
            elif form == "tsv":
                yield from (self.identities if self.all_pairs else self.summary).contents([form])
            else:
                yield from (self.variants if form == "vcf" else self.structure).contents([form])


_COUNTS = "identical", "columns"


def aligned_shares(blocks: Blocks) -> list[float]:
    """Of the bases that are not N, which could align with nothing."""
    parts = blocks.split()
    return [
        _known(genome, *spans) / max(_known(genome, genome.offsets[:-1], genome.offsets[1:]), 1)
        for genome, spans in ((parts.a, parts.in_a), (parts.b, parts.in_b))
    ]


def _known(genome: SequenceSet, starts: Array, ends: Array) -> int:
    return int((ends - starts - genome.unknown_in(starts, ends)).sum())
