"""Distances as PHYLIP, clusters in CD-HIT's layout, and motifs as MEME."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from seqpat.compute import log
from seqpat.core import DNA, PROTEIN, Alphabet, Array, SequenceSet, Table
from seqpat.core.previews import counted
from seqpat.errors import DataError
from seqpat.io.table_writers import one_word
from seqpat.io.tsv import matrix_lines

_MEME_SYMBOL = re.compile(r"[A-Za-z0-9.*-]")
_PHYLIP_NAME = 10  # bytes: PHYLIP's programs take the next one for the first distance
_TREE_SIGNS = str.maketrans(dict.fromkeys("():;,[]'", "_"))


def _phylip_labels(names: Sequence[str]) -> list[str]:
    """Names are never cut: that would lose them for the programs that take long ones."""
    labels = ["_".join(name.translate(_TREE_SIGNS).split()) or "_" for name in names]
    if repeated := [label for label, count in Counter(labels).items() if count > 1]:
        raise DataError(f"PHYLIP needs distinct names, but {repeated[0]!r} repeats", "rename them")
    spare = [_PHYLIP_NAME - len(label.encode()) for label in labels]
    if long := [name for name, room in zip(names, spare, strict=True) if room < 0]:
        log.warning(
            "PHYLIP's own programs cannot read this matrix, as they take names of ten characters "
            "and it has %s, such as %r; shorten them, or use a program that reads relaxed PHYLIP",
            *(counted(len(long), "longer name"), long[0]),
        )
    return [label + " " * room for label, room in zip(labels, spare, strict=True)]


def format_phylip(matrix: Array, names: Sequence[str]) -> Iterator[str]:
    """The square layout. Spaces, and the signs that would break a tree's text, become `_`."""
    if not np.isfinite(matrix.sum()):
        pair = " and ".join(repr(names[k]) for k in np.argwhere(~np.isfinite(matrix))[0])
        raise DataError(f"PHYLIP needs every distance, but {pair} have none; leave one out")
    yield f"{len(names):5}\n"
    yield from matrix_lines(_phylip_labels(names), matrix, " ", "%.8f")


def format_clstr(clusters: Table, records: SequenceSet) -> Iterator[str]:
    """As CD-HIT writes with `-d 0`: whole names, and members in the order of the rows."""
    unit, sign = ("nt", "+/") if records.alphabet == DNA else ("aa", "")
    strands = (
        [f"{s}/" for s in clusters["strand"]] if "strand" in clusters else [sign] * len(clusters)
    )
    rows, lengths = np.argsort(clusters["cluster"], kind="stable"), records.without_gaps().lengths
    leads = clusters["record"] == clusters["leader"]
    facts = clusters["name"], clusters["cluster"], leads, clusters["identity"]
    columns = rows, *(column[rows] for column in (*facts, lengths[clusters["record"]]))
    lines, last, place = [], -1, 0
    for row, name, number, leader, identity, length in zip(
        *(c.tolist() for c in columns), strict=True
    ):
        if number != last:
            lines.append(f">Cluster {number}\n")
            last, place = number, 0
        mark = "*" if leader else f"at {strands[row]}{100 * identity:.2f}%"
        lines.append(f"{place}\t{length}{unit}, >{one_word(name)}... {mark}\n")
        place += 1
    yield "".join(lines)


def check_meme_alphabet(alphabet: Alphabet) -> None:
    if alphabet.unit != "letters":
        raise DataError(f"MEME's format holds letters, not {alphabet.unit}; write .tsv or .bed")
    for symbol in alphabet.symbols[: alphabet.definite]:
        if not _MEME_SYMBOL.fullmatch(symbol):
            raise DataError(f"MEME's format cannot hold the symbol {symbol!r}; write .tsv or .bed")


def format_meme(
    motifs: Table, matrices: list[Array], background: Array, alphabet: Alphabet, both_strands: bool
) -> Iterator[str]:
    """`matrices` and `background` have a column for each definite symbol."""
    check_meme_alphabet(alphabet)
    order = np.argsort(alphabet.symbols[: alphabet.definite])
    letters = alphabet.tokens(order)
    yield "MEME version 5\n\n"
    if alphabet in (DNA, PROTEIN):
        yield f"ALPHABET= {''.join(letters)}\n\n"
    else:  # the short form is for MEME's own alphabets alone
        yield "\n".join(['ALPHABET "custom"', *letters, "END ALPHABET\n\n"])
    if alphabet == DNA:
        yield f"strands: {'+ -' if both_strands else '+'}\n\n"
    shares = zip(letters, background[order].tolist(), strict=True)
    yield "Background letter frequencies\n" + " ".join(f"{s} {f:.6f}" for s, f in shares) + "\n"
    for k, counts in enumerate(matrices):
        name, consensus, sites, chance = (
            motifs[key][k] for key in ("motif", "consensus", "sites", "p_value")
        )
        yield f"\nMOTIF {name} {consensus}\n"
        size = f"alength= {len(order)} w= {len(counts)} nsites= {sites}"
        yield f"letter-probability matrix: {size} E= {chance:.1e}\n"
        for row in (counts / counts.sum(axis=1, keepdims=True))[:, order].tolist():
            yield "".join(f" {share:.6f}" for share in row) + "\n"
