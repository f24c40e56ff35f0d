"""Pick records and clean them, keeping account of each one that is dropped."""

import os
import re
from collections import Counter
from collections.abc import Iterable
from fnmatch import translate
from itertools import compress

import numpy as np

from seqpat.compute import log, public_call
from seqpat.core import Alphabet, Array, SequenceLike, SequenceSet, Table
from seqpat.core.options import as_share, at_least
from seqpat.core.previews import counted
from seqpat.errors import DataError, OptionError
from seqpat.io import as_sets
from seqpat.io.files import read_text
from seqpat.io.labels import some
from seqpat.io.tsv import unguarded
from seqpat.mining.duplicates import first_copies, stated_sizes, with_sizes


@public_call
def select(
    sequences: SequenceLike,
    *,
    names: Iterable[str | os.PathLike[str]] | os.PathLike[str] | None = None,
    header: str | None = None,
    min_length: int | None = None,
    max_length: int | None = None,
    max_unknown: float | None = None,
    unique: bool = False,
    sample: int | None = None,
    alphabet: Alphabet | str | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> tuple[SequenceSet, Table]:
    """The records that are kept, in input order, and the `name` and `reason` of the others.

    The options act in the order above. Names may hold the wildcards `*` and `?`, and a `Path`
    lists them, one a line. `header` is a regular expression that is sought in the whole header.
    Selection is one pass, so `threads` changes nothing.

    >>> kept, dropped = select({"x": "ACGT", "y": "acgt", "z": "AC"}, min_length=3, unique=True)
    >>> kept.names, dropped["reason"].tolist()
    (('x',), ['duplicate', 'too short'])
    """
    at_least(0, min_length=min_length, sample=sample)
    at_least(min_length or 0, max_length=max_length)
    most_unknown = None if max_unknown is None else as_share(max_unknown=max_unknown)
    (records,) = as_sets(sequences, alphabet=alphabet, many=True, any_size=True)
    plain, reasons = records.without_gaps(), np.full(len(records), "", object)
    kept, originals = np.ones(len(records), bool), np.full(len(records), "", object)

    def drop(reason: str, which: Array) -> None:
        reasons[kept & which], kept[which] = reason, False

    if names is not None:
        given = [names] if isinstance(names, str | os.PathLike) else names
        drop("name", ~_named(records, _listed(given)))
    if header is not None:
        drop("header", ~_matching(records, header))
    drop("too short", plain.lengths < (min_length or 0))
    drop("too long", plain.lengths > (np.inf if max_length is None else max_length))
    if most_unknown is not None:
        unknown = (plain.lengths - plain.definite_lengths) / plain.lengths.clip(1)
        drop("unknowns", unknown > most_unknown)
    if unique:
        keys, rows, firsts = plain.content_keys(), np.flatnonzero(kept), np.arange(len(records))
        firsts[rows] = rows[first_copies(list(compress(keys, kept.tolist())))]
        drop("duplicate", copies := firsts != np.arange(len(records)))
        if (stated := stated_sizes(records)) is not None:
            sums = np.bincount(firsts, stated, len(records)).astype(np.int64)
            records = with_sizes(records, np.where(copies, stated, sums))
        originals[copies] = records.name_array[firsts[copies]]
    if sample is not None:
        left_out = np.random.default_rng(seed).permutation(np.flatnonzero(kept))[sample:]
        drop("not sampled", np.isin(np.arange(len(records)), left_out))
    tally = ", ".join(f"{count:,} {why}" for why, count in Counter(reasons[~kept]).items())
    sizes = f"{kept.sum():,}", counted(len(records), "record")
    log.info("kept %s of %s%s", *sizes, tally and f"; dropped: {tally}")
    dropped = Table({"name": records.name_array, "reason": reasons, "duplicate_of": originals})
    return records if kept.all() else records.select(np.flatnonzero(kept)), dropped[~kept]


def _listed(names: Iterable[str | os.PathLike[str]]) -> list[str]:
    listed: list[str] = []
    for name in names:
        if isinstance(name, os.PathLike):
            listed += map(unguarded, filter(None, map(str.strip, read_text(name).split("\n"))))
        else:
            listed.append(name)
    return listed


def _named(records: SequenceSet, wanted: list[str]) -> Array:
    """A name that a record has is taken as it stands, whatever signs it holds."""
    present, missing = set(records.names), []
    chosen = present & set(wanted)
    for name in dict.fromkeys(name for name in wanted if name not in present):
        first = "".join(name.removeprefix(">").split()[:1])  # of a pasted header
        found = {first} & present
        if not found and re.search(r"[*?]", name):
            found = set(filter(re.compile(translate(name.replace("[", "[[]"))).match, present))
        chosen |= found
        missing += [] if found else [name]
    if missing and not chosen:
        raise DataError(f"no record is named {some(missing)}; there is {some(records.names)}")
    if missing:
        log.warning("names that match no record (%s): %s", f"{len(missing):,}", some(missing))
    return np.array([name in chosen for name in records.names], bool)


def _matching(records: SequenceSet, pattern: str) -> Array:
    try:
        search = re.compile(pattern).search
    except re.error as error:
        raise OptionError(f"`header` is no regular expression: {error}") from None
    headers = zip(records.names, records.descriptions, strict=True)
    return np.array([bool(search(" ".join(header).strip())) for header in headers], bool)
