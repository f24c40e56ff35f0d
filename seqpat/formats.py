"""The names of the file formats. The command line lists them without loading the library."""

PICTURES = ("png", "svg", "pdf")

SYNONYMS = {
    **dict.fromkeys(("fa", "fna", "faa", "fas", "ffn"), "fasta"),
    **dict.fromkeys(("nwk", "nw", "tree"), "newick"),
    **dict.fromkeys(("phy", "dist"), "phylip"),
    "gff": "gff3",
    "tab": "tsv",
    "txt": "text",
    "htm": "html",
    "bg": "bedgraph",
}
"""The format that an extension stands for, where that is not its own name."""


def extensions(formats: tuple[str, ...] | list[str]) -> list[str]:
    return [".txt" if form == "text" else f".{form}" for form in formats]
