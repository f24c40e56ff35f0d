"""Find where patterns occur: literal, IUPAC, PROSITE, regular expressions and weight matrices.

A pattern's text is cut into tokens (`syntax`), which become either a few fixed-length `shapes`
or a regular expression (`expressions`). Shapes are searched for with `mismatches` or `edits`,
and matrices by `weights`. Each of those three screens the text with a filter that loses no
hit, and then checks what passed. On `find` stand the `digest` by `enzymes`, and `primers`.
"""

from seqpat.patterns.digest import Digest, Fragments
from seqpat.patterns.find import find
from seqpat.patterns.hits import PatternHits
from seqpat.patterns.primers import Amplicons, amplicons

__all__ = ["Amplicons", "Digest", "Fragments", "PatternHits", "amplicons", "find"]
