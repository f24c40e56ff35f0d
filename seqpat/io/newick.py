"""Trees as Newick."""

import math
import re
from collections.abc import Iterator, Sequence

from seqpat.core import Array
from seqpat.core.trees import Branches

_BARE = re.compile(r"[A-Za-z0-9.|/-]+")
"""Not even an underscore, which outside quotes stands for a space."""


def format_newick(
    tree: Branches, names: Sequence[str], supports: Array | None = None, *, rooted: bool = True
) -> Iterator[str]:
    """`supports` has a share or NaN for each node, and labels the forks in whole percent.

    Unless it is `rooted`, the root's upper child, whose branch has no length, is one with the root.
    """
    children, lengths, count = tree.children.tolist(), tree.lengths.tolist(), len(names)
    labels = [n if _BARE.fullmatch(n) else "'" + n.replace("'", "''") + "'" for n in names]
    shares = [math.nan] * len(children) if supports is None else supports[count:].tolist()
    labels += [")" if math.isnan(share) else f"){100 * share:.0f}" for share in shares]
    if not rooted and count > 2:
        upper, lower = children[-1]
        children[-1] = [*children[upper - count], lower]
    stack: list[int | str] = [";\n", 2 * count - 2] if count else []
    parts = []
    while stack:
        node = stack.pop()
        if isinstance(node, str):
            parts.append(node)
        elif node < count:
            parts.append(labels[node])
        else:
            stack.append(labels[node])
            for child in reversed(children[node - count]):
                stack += [f":{lengths[child]:.8g}", child, ","]
            stack[-1] = "("
    yield "".join(parts)
