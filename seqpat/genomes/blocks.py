"""Blocks as a table with CIGARs, and as PAF."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np

from seqpat.alignment import paths
from seqpat.alignment.mapping import Blocks
from seqpat.compute import split_by_cost
from seqpat.core import Content, Matches
from seqpat.core.arrays import ragged_indices

_BATCH = 10_000_000  # pairs of bases whose paths are held at once


@dataclass(frozen=True, eq=False, repr=False)
class BlockTable(Matches):
    """`cigar` reads as that of `align` does. In PAF alone A is the target, as programs expect."""

    def contents(self, formats: Collection[str]) -> Iterator[tuple[str, Content]]:
        return ((form, self.swapped() if form == "paf" else self) for form in formats)


def _for_paf(blocks: Blocks) -> Matches:
    """There all columns count, those of long gaps too."""
    chains, (runs, offsets) = blocks.chains, blocks.paths()
    columns = (chains.ends - chains.starts).sum(axis=1) - chains.pairs
    return blocks.matches.with_aside(
        columns=columns,
        edits=columns - blocks.identical,
        paf_type=np.where(blocks.primary, "P", "S"),
        paf_cigar=np.array(paths.cigars(paths.flip(runs), offsets), object),
    )


def paf_rows(blocks: Blocks) -> Iterator[Matches]:
    """In at least one batch."""
    for batch in split_by_cost(blocks.chains.pairs, _BATCH) or [slice(0)]:
        yield _for_paf(blocks.select(np.arange(len(blocks))[batch])).swapped()


def block_table(blocks: Blocks, secondary: bool) -> BlockTable:
    runs, offsets = blocks.paths()
    rows, places = ragged_indices(np.diff(offsets))
    turned = np.where(blocks.reverse[rows], offsets[rows + 1] - 1 - places, offsets[rows] + places)
    table = _for_paf(blocks).with_columns(
        cigar=np.array(paths.cigars(runs[turned], offsets), object)
    )
    if secondary:
        table = table.with_columns(primary=blocks.primary.astype(np.int8))
    return BlockTable(table.columns, table.aside)
