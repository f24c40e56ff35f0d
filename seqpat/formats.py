"""The names of the file formats. The command line lists them without loading the library."""

import os
from collections.abc import Iterable

PICTURES = ("png", "svg", "pdf")
ALIGNMENTS = ("fasta", "clustal", "stockholm", "phylip", "nexus", "a3m")

SYNONYMS = {
    **dict.fromkeys(("fa", "fna", "faa", "fas", "ffn", "afa", "mfa"), "fasta"),
    **dict.fromkeys(("aln", "clw"), "clustal"),
    **dict.fromkeys(("sto", "stk", "sth"), "stockholm"),
    **dict.fromkeys(("nex", "nxs"), "nexus"),
    **dict.fromkeys(("nwk", "nw", "tree"), "newick"),
    **dict.fromkeys(("phy", "dist"), "phylip"),
    "tbl": "tblout",
    "domtbl": "domtblout",
    "gff": "gff3",
    "tab": "tsv",
    "txt": "text",
    "htm": "html",
    "bg": "bedgraph",
}
"""The format that an extension stands for, where that is not its own name."""


def is_folder(path: str | os.PathLike[str]) -> bool:
    """Whether it is one, or is written as one."""
    return os.fspath(path).endswith(("/", os.sep)) or os.path.isdir(path)  # noqa: PTH112


def with_workbook(formats: Iterable[str]) -> list[str]:
    """These formats, and `xlsx` after `tsv`: a workbook holds whatever a TSV does."""
    return [each for form in formats for each in ((form, "xlsx") if form == "tsv" else (form,))]


def extensions(formats: tuple[str, ...] | list[str]) -> list[str]:
    return [".txt" if form == "text" else f".{form}" for form in formats]
