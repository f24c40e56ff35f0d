"""`find`: hand each pattern to its engine, and make one table of the hits."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any, Literal

import numpy as np

from seqpat.alignment.passages import are_texts
from seqpat.compute import public_call
from seqpat.core import DNA, Alphabet, Array, SequenceLike, SequenceSet
from seqpat.core.intervals import line_columns, regions_on
from seqpat.core.options import at_least, one_of, refuse, require_probability
from seqpat.core.tables import strand_column
from seqpat.errors import OptionError
from seqpat.io import as_sets
from seqpat.io.reader import cut_like
from seqpat.patterns.digest import digest
from seqpat.patterns.expressions import with_expressions
from seqpat.patterns.haystack import HitColumns, collected, from_a_gap
from seqpat.patterns.hits import PatternHits, matched
from seqpat.patterns.mismatches import with_mismatches
from seqpat.patterns.prepare import ParsedPatterns, PatternLike, Syntax, prepare
from seqpat.patterns.shapes import Shapes
from seqpat.patterns.weights import PER_BIT, Weights, warn_of_weak, weigh, with_weights

_USUAL_PVALUE = 1e-4  # as in FIMO


@public_call
def find(
    pattern: PatternLike,
    sequences: SequenceLike,
    *,
    mismatches: int = 0,
    edits: int = 0,
    strand: Literal["forward", "reverse", "both"] | None = None,
    circular: bool | None = None,
    overlap: bool = True,
    syntax: Syntax | None = None,
    pvalue: float | None = None,
    background: Literal["uniform", "input"] | None = None,
    alphabet: Alphabet | str | None = None,
    threads: int | None = None,
) -> PatternHits:
    """Every site of a pattern, or of each in a list or a dict, in the order of the sequences.

    In DNA and protein a pattern may mix IUPAC codes, PROSITE and regular expressions; in other
    streams it is literal unless `syntax="regex"`. A `Motif` is cut off at `pvalue`, by default
    0.0001, as is each motif that `discover` found. A `Path` is a file of patterns.
    Restriction enzymes, by name or as `G^AATTC`, give a `Digest`.
    DNA is searched on both strands. docs/find.md has the rules.

    >>> hits = find("GANTC", "ttGAATCaGACTG", mismatches=1)
    >>> hits["start"].tolist(), hits["match"].tolist()
    ([2, 8], ['GAATC', 'GACTG'])
    """
    (text,) = as_sets(
        sequences, alphabet=alphabet, many=not _is_stream(sequences, pattern), any_size=True
    )
    if circular is not None:
        text = replace(text, circular=np.full(len(text), circular))
    strands = text.alphabet.strands(strand)
    at_least(0, mismatches=mismatches, edits=edits)
    if mismatches and edits:
        raise OptionError("give `mismatches` or `edits`, not both")
    fold = partial(cut_like, text) if are_texts(text) else None
    patterns = prepare(pattern, text.alphabet, syntax, mismatches or edits, fold)
    matrices = _matrices(patterns, text, pvalue, background, any(strands), mismatches or edits)
    parts: list[Iterator[HitColumns]] = []
    if patterns.forms and len(text.codes):
        shapes = Shapes.of(patterns.forms, strands, text.alphabet)
        if edits:
            from seqpat.patterns.edits import with_edits

            parts.append(with_edits(shapes, text, edits, threads))
        else:
            parts.append(with_mismatches(shapes, text, mismatches, threads))
    if patterns.expressions:
        parts.append(with_expressions(patterns.expressions, text, strands, overlap))
    if matrices:
        parts.append(with_weights(matrices, text, strands, threads))
    hits = _each_once(collected(chain(*parts)), text)
    if not overlap:
        hits = hits.take(_apart(hits, text))

    names = np.array([source.name for source in patterns.sources], object)
    columns = {"strand": strand_column(hits.reverse), "pattern": names[hits.pattern]}
    if len(patterns.motifs) == len(names):
        columns |= {"score": -hits.cost / PER_BIT, "pvalue": _pvalues(hits, matrices)}
    else:
        columns["edits" if edits else "mismatches"] = hits.cost
    letters = matched(text, hits[2:5], hits.reverse, "pass `overlap=False`")
    found = regions_on(text, hits[2:5], **columns, match=letters)
    found = found.with_columns(**line_columns(text, found)).with_aside(
        pattern_number=hits.pattern, type=np.full(len(found), "sequence_motif", object)
    )
    sites = PatternHits(found.columns, found.aside, alphabet=text.alphabet, patterns=tuple(names))
    is_every_site = overlap and len(strands) == 2 and not (mismatches or edits)
    if is_every_site and 0 < len(patterns.enzymes) == len(names):
        return digest(sites, list(patterns.enzymes.values()), text)
    return sites


def _is_stream(sequences: Any, pattern: Any) -> bool:
    """Whether a list of strings is one sequence of tokens, and not a sequence for each string."""
    if not isinstance(sequences, list | tuple) or not all(isinstance(s, str) for s in sequences):
        return False
    if max(map(len, sequences), default=0) <= 1:
        return True
    words = pattern.split() if isinstance(pattern, str) else pattern
    shared = isinstance(words, list | tuple) and not set(map(str, words)).isdisjoint(sequences)
    return shared and as_sets(sequences, many=True, any_size=True)[0].alphabet != DNA


def _matrices(
    patterns: ParsedPatterns,
    text: SequenceSet,
    pvalue: float | None,
    background: str | None,
    paired: bool,
    errors: int,
) -> dict[int, Weights]:
    """The weights of each motif that can reach the p-value."""
    if patterns.sources and not patterns.motifs:
        refuse("goes with weight matrices", pvalue=pvalue, background=background)
    if patterns.motifs and (errors or len(patterns.motifs) < len(patterns.sources)):
        raise OptionError(
            "weight matrices take `pvalue`, and no mismatches, edits or other patterns"
        )
    require_probability(pvalue=pvalue)
    one_of(("uniform", "input"), background=background)
    found = {
        k: weigh(m, text, pvalue or _USUAL_PVALUE, background, paired)
        for k, m in patterns.motifs.items()
    }
    warn_of_weak(
        [patterns.sources[k].name for k, weights in found.items() if not len(weights.tail)]
    )
    return {k: weights for k, weights in found.items() if len(weights.tail)}


def _each_once(hits: HitColumns, text: SequenceSet) -> HitColumns:
    """In order, with only the best hit of a pattern at one span; the forward one of equals."""
    place, length = text.offsets[hits.record] + hits.start, hits.end - hits.start
    span = length << 31 | hits.pattern
    order = np.lexsort((2 * hits.cost + hits.reverse, span, place))
    new = np.diff(place[order], prepend=-1) | np.diff(span[order], prepend=-1)
    return hits.take(order[new != 0])


def _apart(hits: HitColumns, text: SequenceSet) -> Array:
    """Which hits remain if the best, then first, then longest bar those that they overlap."""
    groups = hits.pattern << 32 | hits.record
    order = np.lexsort((-hits.end, from_a_gap(hits, groups, text), hits.cost, groups))
    kept, group, taken = np.zeros(len(order), bool), None, bytearray()
    pattern, _, record, start, end, _ = (column.tolist() for column in hits)
    lengths = text.lengths.tolist()
    for k in order.tolist():
        if group != (group := (pattern[k], record[k])):
            taken = bytearray(lengths[record[k]])
        spans = (start[k], min(end[k], len(taken))), (0, max(0, end[k] - len(taken)))
        if all(taken.find(1, *span) < 0 for span in spans):
            kept[k] = True
            for low, high in spans:
                taken[low:high] = b"\1" * (high - low)
    return kept


def _pvalues(hits: HitColumns, matrices: dict[int, Weights]) -> Array:
    zeros, size = np.zeros(max(matrices, default=0) + 1, np.int64), 0
    for pattern, weights in matrices.items():
        zeros[pattern], size = size - weights.threshold, size + len(weights.tail)
    tails = np.concatenate([[], *(weights.tail for weights in matrices.values())])
    return np.asarray(tails[zeros[hits.pattern] - hits.cost])
