"""`amplicons`: what a PCR would make, from the sites of its two primers that face each other."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from seqpat.compute import log, public_call
from seqpat.core import DNA, Content, Regions, Sequence, SequenceLike, SequenceSet
from seqpat.core.arrays import ragged_indices
from seqpat.core.intervals import regions_on
from seqpat.core.options import at_least
from seqpat.core.previews import counted
from seqpat.core.tables import Table, strand_column
from seqpat.errors import DataError
from seqpat.io import as_sets
from seqpat.patterns.find import find
from seqpat.patterns.haystack import require_room
from seqpat.patterns.hits import as_records_of, matched
from seqpat.patterns.symbol_sets import accepts
from seqpat.patterns.syntax import PRIMES, Source, letter_positions

_USUAL_MISMATCHES, _BASES_PER_MISMATCH = 2, 8
_ANNEALED = 18  # bases of a primer with a tail: the fewest that are commonly designed
_FOREIGN = 3  # mismatches at least, for its start to be a tail and not a variant
_RECORD = 1 << 40


@dataclass(frozen=True, eq=False, repr=False)
class Amplicons(Regions):
    """What `seqpat.amplicons` returns."""

    sequences: SequenceSet = field(kw_only=True)

    formats = ("tsv", "bed", "gff3", "fasta")
    figure = "amplicons"

    def contents(self, formats: Collection[str]) -> Iterator[tuple[str, Content]]:
        for form in formats:
            yield form, as_records_of(self, self["sequence"]) if form == "fasta" else self


class _Primer(NamedTuple):
    name: str
    tail: str
    sites: Table
    """With `start` and `end` counted from each record's first base."""


def _bases(name: str, primer: Any) -> str:
    """As ordered from a supplier: in groups, with primes, or with inosine."""
    text = re.sub(r"[\s-]", "", PRIMES.sub("", str(getattr(primer, "seq", primer)))).upper()
    source = Source(name, text.replace("I", "N"), DNA)
    for place, letter in enumerate(source.text):
        if letter not in letter_positions(DNA):
            source.fail(f"{letter!r} is no base; a primer is written in IUPAC's codes", place)
    if not text:
        source.fail("it is empty")
    return source.text


def _sites(
    bases: str, text: SequenceSet, mismatches: int | None, firm: int, threads: int | None
) -> Table:
    if mismatches is None:
        mismatches = min(_USUAL_MISMATCHES, len(bases) // _BASES_PER_MISMATCH)
    hits = Table.concatenate(  # each strand alone, since a palindrome primes both ways
        find(bases, text, mismatches=mismatches, strand=strand, threads=threads)
        for strand in ("forward", "reverse")
    )
    if firm := min(firm, len(bases)):
        positions = np.array([letter_positions(DNA)[letter] for letter in bases[-firm:]])
        ends = DNA.encode("".join(match[-firm:] for match in hits["match"]))
        hits = hits[np.asarray(accepts(positions, ends.reshape(-1, firm)).all(axis=1))]
    origins = text.starts[hits["record"]]
    columns = {key: hits[key] for key in ("record", "strand", "mismatches")}
    return Table(columns | {key: hits[key] - origins for key in ("start", "end")})


def _primer(
    name: str, bases: str, text: SequenceSet, mismatches: int | None, firm: int, threads: int | None
) -> _Primer:
    sites, tail = _sites(bases, text, mismatches, firm, threads), bases[:-_ANNEALED]
    if len(sites) or len(tail) < _FOREIGN or len(_sites(bases, text, _FOREIGN - 1, 0, threads)):
        return _Primer(name, "", sites)
    if len(sites := _sites(bases[-_ANNEALED:], text, mismatches, firm, threads)):
        log.info("%s binds only by its last %d bases; the rest is a tail", name, _ANNEALED)
    return _Primer(name, tail, sites)


def _facing(left: Table, right: Table, text: SequenceSet, longest: int) -> tuple[Table, Table]:
    """Each pair of sites that point at each other. On a circle the right one may be a lap on."""
    left, right = left[left["strand"] == "+"], right[right["strand"] == "-"]
    lengths = text.lengths[right["record"]]
    rows, laps = ragged_indices(1 + 2 * text.circular[right["record"]])
    right, shifts = right[rows], laps * lengths[rows]
    right = right.with_columns(start=right["start"] + shifts, end=right["end"] + shifts)
    right = right[np.lexsort((right["start"], right["record"]))]

    size = (right["end"] - right["start"]).max(initial=0)
    lap = left["end"] + text.lengths[left["record"]] - 1
    keys, base = right["record"] * _RECORD + right["start"], left["record"] * _RECORD
    first = keys.searchsorted(base + left["end"])
    stop = keys.searchsorted(base + np.minimum(left["start"] + longest - size, lap), "right")
    require_room(int((counts := (stop - first).clip(0)).sum()))
    rows, nth = ragged_indices(counts)
    return left[rows], right[first[rows] + nth]


def _products(a: _Primer, b: _Primer, text: SequenceSet, longest: int, reverse: bool) -> Regions:
    """Those that are read from primer A to primer B, on one strand."""
    tails = len(a.tail) + len(b.tail)
    first, last = (b, a) if reverse else (a, b)
    left, right = _facing(first.sites, last.sites, text, longest - tails)
    where, count = (left["record"], left["start"], right["end"]), len(left)
    letters = matched(text, where, np.full(count, reverse), "lower `max_length` or `mismatches`")
    closing = str(Sequence(DNA.encode(b.tail), DNA).reverse_complement())
    return regions_on(
        text,
        where,
        strand=strand_column(np.full(count, reverse)),
        length=right["end"] - left["start"] + tails,
        primers=np.full(count, f"{a.name}+{b.name}", object),
        first_mismatches=(right if reverse else left)["mismatches"],
        second_mismatches=(left if reverse else right)["mismatches"],
        sequence=a.tail + letters + closing,
    )


def _explain_none(primers: list[_Primer], longest: int) -> None:
    told = " and ".join(f"{p.name} has {counted(len(p.sites), 'site')}" for p in primers)
    if not all(len(p.sites) for p in primers):
        log.info("%s; more `mismatches` may find some", told)
    elif len({strand for p in primers for strand in p.sites["strand"].tolist()}) < len(primers):
        log.info("%s, all on one strand; write each primer from 5' to 3', as ordered", told)
    else:
        log.info("%s, but no two face each other within %s bases", told, f"{longest:,}")


@public_call
def amplicons(
    forward: str | Sequence,
    reverse: str | Sequence,
    sequences: SequenceLike,
    *,
    mismatches: int | None = None,
    firm: int = 3,
    max_length: int = 20_000,
    circular: bool | None = None,
    threads: int | None = None,
) -> Amplicons:
    """Every product of two primers, each written from 5' to 3', and of either with itself.

    A primer binds with up to 2 `mismatches`, or fewer if it is short, but none in its last `firm`
    bases. docs/find.md has the rules.

    >>> amplicons("GATTACA", "CCATGGT", "ttGATTACAggggACCATGGtt")["sequence"].tolist()
    ['GATTACAggggACCATGG']
    """
    at_least(0, mismatches=mismatches, firm=firm)
    at_least(1, max_length=max_length)
    given = {_bases("R", reverse): "R", _bases("F", forward): "F"}
    (text,) = as_sets(sequences, many=True, any_size=True)
    if text.alphabet != DNA:
        raise DataError(f"primers bind DNA, and this is {text.alphabet.name}")
    if circular is not None:
        text = replace(text, circular=np.full(len(text), circular))
    primers = [_primer(given[b], b, text, mismatches, firm, threads) for b in reversed(given)]
    pairs = [(p, p, False) for p in primers]
    if len(primers) > 1:
        pairs += [(primers[0], primers[1], strand) for strand in (False, True)]
    longest = min(max_length, _RECORD // 2)
    found = Regions.concatenate(_products(a, b, text, longest, strand) for a, b, strand in pairs)
    if not len(found):
        _explain_none(primers, max_length)
    found = found.with_aside(type=np.full(len(found), "PCR_product", object))
    found = found[np.lexsort((found["end"], found["start"], found["record"]))]
    return Amplicons(found.columns, found.aside, sequences=text)
