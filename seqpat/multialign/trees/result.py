"""What `tree` returns."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from io import StringIO
from typing import Any

from seqpat.core import Array, Content, Result
from seqpat.core.arrays import frozen
from seqpat.core.previews import shorten
from seqpat.core.trees import Branches
from seqpat.io.newick import format_newick

_SHOWN = 300  # characters of Newick that are taken in at a glance


@dataclass(frozen=True, eq=False, repr=False)
class Tree(Result):
    """Nodes are numbered as in SciPy's linkage: the leaves, then each fork after its children."""

    names: tuple[str, ...]
    """Of the leaves, in the input's order."""
    children: Array
    """A row for each fork, the upper child first. The last fork is the root."""
    lengths: Array
    """Of the branch above each node."""
    supports: Array | None = None
    """For each node, the share of the replicates that have its branch. It is NaN for a branch
    that parts one leaf from the rest, and for one that has no length."""
    rooted: bool = True
    method: str = ""
    """Which distances were joined, in words."""
    unit: str = ""
    """Of the lengths, if it is known."""

    formats = ("newick",)
    figure = "tree"

    def __len__(self) -> int:
        return len(self.names)

    def __repr__(self) -> str:
        leaves = f"{len(self):,} {'leaf' if len(self) == 1 else 'leaves'}"
        return f"Tree of {leaves}: {self.method}\n{shorten(self.newick, _SHOWN)}"

    @property
    def branches(self) -> Branches:
        return Branches(self.children, self.lengths)

    @cached_property
    def order(self) -> Array:
        """The numbers of the leaves from top to bottom."""
        return frozen(self.branches.order())

    @cached_property
    def newick(self) -> str:
        text = format_newick(self.branches, self.names, self.supports, rooted=self.rooted)
        return "".join(text).rstrip()

    def to_biopython(self) -> Any:
        """As a tree of `Bio.Phylo`, with the supports in percent."""
        from Bio import Phylo

        return Phylo.read(StringIO(self.newick), "newick", rooted=self.rooted)

    def contents(self, formats: Collection[str]) -> Iterator[tuple[str, Content]]:
        return ((form, [self.newick, "\n"]) for form in formats)
