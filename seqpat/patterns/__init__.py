"""Find where patterns occur: literal, IUPAC, PROSITE, regular expressions and weight matrices.

A pattern's text is cut into tokens (`syntax`), which become either a few fixed-length `shapes`
or a regular expression (`expressions`). Shapes are searched for with `mismatches` or `edits`,
and matrices by `weights`. Each of those three screens the text with a filter that loses no
hit, and then checks what passed.
"""

from seqpat.patterns.find import PatternHits, find

__all__ = ["PatternHits", "find"]
