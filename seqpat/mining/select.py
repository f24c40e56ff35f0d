"""Pick records and clean them, keeping account of each one that is dropped."""

import re
from collections.abc import Iterable
from fnmatch import translate

import numpy as np

from seqpat.compute import log
from seqpat.core import Alphabet, Array, SequenceLike, SequenceSet, Table
from seqpat.core.options import at_least
from seqpat.errors import DataError, OptionError
from seqpat.io import as_sets
from seqpat.io.labels import some


def select(
    sequences: SequenceLike,
    *,
    names: Iterable[str] | None = None,
    header: str | None = None,
    min_length: int | None = None,
    max_length: int | None = None,
    max_unknown: float | None = None,
    unique: bool = False,
    sample: int | None = None,
    alphabet: Alphabet | str | None = None,
    seed: int = 0,
) -> tuple[SequenceSet, Table]:
    """The records that are kept, in input order, and the `name` and `reason` of the others.

    The options act in the order above. Names may hold the wildcards `*` and `?`; `header` is a
    regular expression that is sought in the whole header.

    >>> kept, dropped = select({"x": "ACGT", "y": "acgt", "z": "AC"}, min_length=3, unique=True)
    >>> kept.names, dropped["reason"].tolist()
    (('x',), ['duplicate', 'too short'])
    """
    at_least(0, min_length=min_length, sample=sample)
    at_least(min_length or 0, max_length=max_length)
    if max_unknown is not None and not 0 <= max_unknown <= 1:
        raise OptionError(f"`max_unknown` is a share from 0 to 1, not {max_unknown}")
    (records,) = as_sets(sequences, alphabet=alphabet, many=True)
    plain, reasons = records.without_gaps(), np.full(len(records), "", object)
    kept, originals = np.ones(len(records), bool), np.full(len(records), "", object)

    def drop(reason: str, which: Array) -> None:
        reasons[kept & which], kept[which] = reason, False

    if names is not None:
        drop("name", ~_named(records, [names] if isinstance(names, str) else list(names)))
    if header is not None:
        drop("header", ~_matching(records, header))
    drop("too short", plain.lengths < (min_length or 0))
    drop("too long", plain.lengths > (np.inf if max_length is None else max_length))
    if max_unknown is not None:
        drop(
            "unknowns",
            (plain.lengths - plain.definite_lengths) / plain.lengths.clip(1) > max_unknown,
        )
    if unique:
        rows, seen, firsts = plain.content_keys(), dict[bytes, int](), np.arange(len(records))
        firsts[kept] = [seen.setdefault(rows[k], k) for k in np.flatnonzero(kept).tolist()]
        drop("duplicate", copies := firsts != np.arange(len(records)))
        originals[copies] = records.name_array[firsts[copies]]
    if sample is not None:
        left_out = np.random.default_rng(seed).permutation(np.flatnonzero(kept))[sample:]
        drop("not sampled", np.isin(np.arange(len(records)), left_out))
    dropped = Table({"name": records.name_array, "reason": reasons, "duplicate_of": originals})
    return records if kept.all() else records.select(np.flatnonzero(kept)), dropped[~kept]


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
