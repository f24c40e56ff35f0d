"""HMMER's tables, which pipelines split at white space. Positions are 1-based and inclusive."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from seqpat.core import Array, Matches, Table
from seqpat.core.tables import ranks_within
from seqpat.io.table_writers import one_word

_SCORES = "evalue", "bits", "bias"
_COUNTS = "regions", "parted", "overlaps", "envelopes"
FACTS = (
    *(whose + key for whose in ("", "sequence_", "top_") for key in _SCORES),
    *(*_COUNTS, "expected", "conditional_evalue", "accuracy", "query", "unit", "sure", "accession"),
    *(whose + key for whose in ("profile_", "record_") for key in ("name", "description")),
)
_Column = tuple[str, str, Any]
"""A heading, a format and the values."""


def _table(title: str, columns: Sequence[_Column], descriptions: Array) -> Iterator[str]:
    """The title stands over the first column of E-values."""
    headings, forms, values = zip(*columns, strict=True)
    words = [
        [form % one for one in each.tolist()] for form, each in zip(forms, values, strict=True)
    ]
    headings = ("# " + headings[0], *headings[1:])
    widths = [
        max(len(word) for word in (h, *each)) for h, each in zip(headings, words, strict=True)
    ]
    sides = ("-" if form == "%s" else "" for form in forms)
    line = "".join(f"%{side}{width}s " for side, width in zip(sides, widths, strict=True)) + "%s\n"
    margin = sum(width + 1 for width in widths[: headings.index("E-value")])
    yield f"{'#':{margin}}{title}\n" * bool(title)
    yield line % (*headings, "description of target")
    yield "#" + (line % (*("-" * width for width in widths), "-" * 21))[1:]
    for *row, description in zip(*words, descriptions, strict=True):
        yield line % (*row, " ".join(description.split()) or "-")
    yield "#\n# Program:         seqpat\n# [ok]\n"


def _word(name: str) -> str:
    """A row that began with # would be taken for a comment."""
    return "%23" + one_word(name)[1:] if name.startswith("#") else one_word(name or "-")


def _names(facts: Table, side: str) -> tuple[list[_Column], list[_Column], Array]:
    """The target's two columns, the query's, and the target's descriptions."""

    def named(role: str, whose: str) -> list[_Column]:
        accessions = facts["accession"] if whose == "profile" else np.full(len(facts), "")
        texts = ((f"{role} name", facts[f"{whose}_name"]), ("accession", accessions))
        return [(heading, "%s", np.frompyfunc(_word, 1, 1)(values)) for heading, values in texts]

    target, query = ("record", "profile")[:: 1 if side == "b" else -1]
    return named("target", target), named("query", query), facts[f"{target}_description"]


def _scores(facts: Table, whose: str, first: str = "E-value") -> list[_Column]:
    kinds = zip((first, "score", "bias"), ("%.2g", "%.1f", "%.1f"), _SCORES, strict=True)
    return [(heading, form, facts[whose + key]) for heading, form, key in kinds]


def _spans(places: Matches, side: str, headings: Sequence[str]) -> list[_Column]:
    """In the profile, and of the alignment and the envelope, which fall on the reverse strand."""
    other, lap = "b" if side == "a" else "a", places[f"{side}_parent_length"]
    spans = [places[f"{other}_start"] + 1, places[f"{other}_end"]]
    for key in (side, "envelope"):
        span = places[f"{key}_start"] % lap + 1, (places[f"{key}_end"] - 1) % lap + 1
        spans += [*np.where(places["strand"] == "-", span[::-1], span)]
    return [(heading, "%d", values) for heading, values in zip(headings, spans, strict=True)]


def format_domtblout(places: Matches, facts: Table, side: str) -> Iterator[str]:
    """A row for each domain."""
    target, query, descriptions = _names(facts, side)
    columns = [
        *(*target, ("tlen", "%d", places["b_parent_length"])),
        *(*query, ("qlen", "%d", places["a_parent_length"])),
        *_scores(facts, "sequence_"),
        ("#", "%d", ranks_within(facts["unit"]) + 1),
        ("of", "%d", np.bincount(facts["unit"])[facts["unit"]]),
        ("c-Evalue", "%.2g", facts["conditional_evalue"]),
        *_scores(facts, "", "i-Evalue"),
        *_spans(places, side, ("from", "to") * 3),
        ("acc", "%.2f", facts["accuracy"]),
    ]
    title = "--- full sequence --- this domain --- hmm coord, ali coord, env coord ---"
    return _table(title, columns, descriptions)


def _nhmmer_table(places: Matches, facts: Table, side: str) -> Iterator[str]:
    target, query, descriptions = _names(facts, side)
    columns = [
        *(*target, *query),
        *_spans(places, side, ("hmmfrom", "hmm to", "alifrom", "ali to", "envfrom", "env to")),
        ("sq len" if side == "b" else "modlen", "%d", places["b_parent_length"]),
        ("strand", "%s", places["strand"]),
        *_scores(facts, ""),
    ]
    return _table("", columns, descriptions)


def format_tblout(places: Matches, facts: Table, bare: Table, side: str) -> Iterator[str]:
    """A row for each profile and protein; or on DNA, as nhmmer has it, for each hit."""
    if "expected" not in facts:
        return _nhmmer_table(places, facts, side)
    _, firsts, units = np.unique(facts["unit"], return_index=True, return_inverse=True)
    counts = {"reported": np.bincount(units), "sure": np.bincount(units, facts["sure"])}
    none = dict.fromkeys(counts, np.zeros(len(bare)))
    rows = Table.concatenate([facts[firsts].with_columns(**counts), bare.with_columns(**none)])
    rows = rows[np.lexsort((-rows["sequence_bits"], rows["sequence_evalue"], rows["query"]))]
    target, query, descriptions = _names(rows, side)
    headings = "reg", "clu", "ov", "env", "dom", "rep", "inc"
    numbers = zip(headings, (*_COUNTS, "envelopes", *counts), strict=True)
    columns = [
        *(*target, *query, *_scores(rows, "sequence_"), *_scores(rows, "top_")),
        ("exp", "%.1f", rows["expected"]),
        *((heading, "%d", rows[key]) for heading, key in numbers),
    ]
    title = "--- full sequence --- best 1 domain --- domain number estimation ---"
    return _table(title, columns, descriptions)
