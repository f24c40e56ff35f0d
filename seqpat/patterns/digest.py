"""From the sites of restriction enzymes to their cuts, and the fragments between those."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from seqpat.core import DNA, Array, Content, Regions, SequenceSet
from seqpat.core.arrays import offsets_of, ragged_indices
from seqpat.core.intervals import regions_on
from seqpat.patterns.enzymes import Enzyme
from seqpat.patterns.hits import PatternHits, as_records_of, matched

_FEWER = "digest less at a time"


@dataclass(frozen=True, eq=False, repr=False)
class Fragments(Regions):
    """What a complete digest leaves, measured on the forward strand."""

    sequences: SequenceSet = field(kw_only=True)

    formats = ("tsv", "bed", "gff3", "fasta")

    def contents(self, formats: Collection[str]) -> Iterator[tuple[str, Content]]:
        for form in formats:
            yield form, self._records() if form == "fasta" else self

    def _records(self) -> SequenceSet:
        origins = self.sequences.starts[self["record"]]
        where = self["record"], self["start"] - origins, self["end"] - origins
        letters = matched(self.sequences, where, np.zeros(len(self), bool), _FEWER)
        return as_records_of(self, letters)


@dataclass(frozen=True, eq=False, repr=False)
class Digest(PatternHits):
    """What `seqpat.find` returns for enzymes: a row for each cut."""

    sequences: SequenceSet = field(kw_only=True)

    formats = Fragments.formats
    figure = "restriction_map"

    def contents(self, formats: Collection[str]) -> Iterator[tuple[str, Content]]:
        for form in formats:
            yield from self.fragments.contents([form]) if form == "fasta" else [(form, self)]

    @property
    def fragments(self) -> Fragments:
        """Between the cuts of these rows. A record that they do not cut is one fragment."""
        text, records = self.sequences, self["record"]
        whole = ~text.circular | (np.bincount(records, minlength=len(text)) == 0)
        ends = np.flatnonzero(whole)
        record = np.concatenate([ends, records])
        start = np.concatenate([0 * ends, self["cut"] - text.starts[records]])
        start %= text.lengths[record].clip(1)
        keys, which = np.unique(record << 40 | start, return_inverse=True)
        left = _joined(np.append(np.full(len(ends), "", object), self["pattern"]), which)
        record, start = keys >> 40, keys & (1 << 40) - 1

        is_last, first = np.diff(record, append=-1) != 0, record.searchsorted(record)
        following = np.where(is_last, first, np.arange(len(keys)) + 1)
        end = start[following] + is_last * text.lengths[record]
        found = regions_on(
            text, (record, start, end), length=end - start, left=left, right=left[following]
        ).with_aside(type=np.full(len(keys), "restriction_fragment", object))
        return Fragments(found.columns, found.aside, sequences=text)


def _joined(names: Array, groups: Array) -> Array:
    """For each group, its names: several enzymes may cut at one place."""
    joined = np.empty(groups.max(initial=-1) + 1, object)
    joined[groups] = names
    shared: dict[int, set[str]] = {}
    for row in np.flatnonzero(joined[groups] != names).tolist():
        shared.setdefault(groups[row], {joined[groups[row]]}).add(names[row])
    for group, own in shared.items():
        joined[group] = ",".join(sorted(own))
    return joined


def digest(sites: PatternHits, enzymes: list[Enzyme], text: SequenceSet) -> Digest:
    """A cut counts if it parts both strands, so not at or beyond the end of a linear record."""
    counts, numbers = np.array([len(enzyme.cuts) for enzyme in enzymes]), sites["pattern_number"]
    rows, nth = ragged_indices(counts[numbers])
    reaches = np.concatenate([enzyme.cuts for enzyme in enzymes])
    own, other = reaches[offsets_of(counts)[numbers[rows]] + nth].T
    sites = sites[rows]
    record, forward = sites["record"], sites["strand"] == "+"
    origin, length, circular = text.starts[record], text.lengths[record], text.circular[record]
    top = np.where(forward, sites["start"] + own, sites["end"] - other) - origin
    bottom = np.where(forward, sites["start"] + other, sites["end"] - own) - origin
    low, high = np.minimum(top, bottom), np.maximum(top, bottom)
    kept = circular | ((low > 0) & (high < length))

    where = record[kept], low[kept], high[kept]
    columns = {key: values for key, values in sites.columns.items() if key != "mismatches"}
    sites = replace(sites, columns=columns).with_columns(
        cut=origin + (top - 1) % length + 1,
        ends=np.array(["blunt", "5'", "3'"], object)[np.sign(bottom - top)],
    )[kept]
    sites = sites.with_columns(overhang=matched(text, where, np.zeros(len(sites), bool), _FEWER))
    sites = sites.with_aside(
        type=np.full(len(sites), "restriction_enzyme_recognition_site", object)
    )
    return Digest(sites.columns, sites.aside, alphabet=DNA, patterns=sites.patterns, sequences=text)
