"""`hmm build`: from an alignment, a family or one sequence to a calibrated profile."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

import seqpat
from seqpat.compute import log, public_call
from seqpat.core import Alphabet, Array, MultipleAlignment, SequenceLike, SequenceSet
from seqpat.core.encoding import recode, share_alphabet
from seqpat.core.gaps import without_gap
from seqpat.core.options import as_share
from seqpat.core.previews import counted
from seqpat.errors import DataError, OptionError
from seqpat.hmm.profiles.calibration import calibrated
from seqpat.hmm.profiles.collection import Profiles
from seqpat.hmm.profiles.estimation import OCCUPANCY, Rows, estimated, with_match_columns
from seqpat.hmm.profiles.profile import BACKGROUNDS, Profile
from seqpat.io import as_sets
from seqpat.io.alignments import AlignmentLike, aligned_or_none, alignment_of, is_named_a3m
from seqpat.io.families import Family, read_families
from seqpat.stats.karlin import usual_composition

_LONGEST_SITE = 40
"""Rows of one length without a gap are aligned sites or peptides up to this. Longer ones may well
have been cut to that length."""


def _cut_offs(text: str | None) -> tuple[float, float] | None:
    """For a sequence and for a domain. Rfam and Dfam give one for both."""
    try:
        values = [float(word) for word in (text or "").replace(";", " ").split()]
    except ValueError:
        return None
    return (values[0], values[:2][-1]) if values else None


def _annotated(profile: Profile, markup: Mapping[str, str]) -> Profile:
    others = {tag: _cut_offs(markup.get(tag)) for tag in ("TC", "NC")}
    notes = {tag: "{:.2f} {:.2f}".format(*values) for tag, values in others.items() if values}
    return replace(
        profile,
        accession=markup.get("AC", ""),
        description=markup.get("DE", ""),
        gathering=_cut_offs(markup.get("GA")),
        notes={**profile.notes, **notes},
    )


def _plain(records: SequenceSet) -> SequenceSet:
    return recode(records.without_gaps(), without_gap(records.alphabet))


@dataclass(frozen=True)
class _Builder:
    keep: bool
    occupancy: float | None
    background: SequenceSet | None
    seed: int
    threads: int | None

    def _alignment(self, family: Family, *, a3m: bool) -> MultipleAlignment:
        rows = family.rows
        if self.keep or a3m or len(rows) == 1 or family.markup is not None:
            return alignment_of(family, a3m=a3m)
        found = aligned_or_none(rows)
        if found is not None and (found.width <= _LONGEST_SITE or found.occupancy.min() < 1):
            return found
        log.info("aligning %s first", counted(len(rows), "record"))
        # `multialign` is a floor up, so it is reached by its public name, which loads on use.
        return seqpat.msa(rows, confidence=False, seed=self.seed, threads=self.threads)

    def _composition(self, records: SequenceSet) -> tuple[SequenceSet, Array]:
        """The records, over an alphabet that has the background's symbols too; and its shares."""
        if self.background is None:
            return records, BACKGROUNDS.get(records.alphabet, usual_composition(records))
        if records.alphabet in BACKGROUNDS:
            problem = f"`background` is for other symbols than {records.alphabet.name}"
            raise OptionError(problem, "leave it out, as profile files fix that of DNA and protein")
        records, others = share_alphabet([records, self.background])
        return records, usual_composition(others)

    def profile(self, source: Family | MultipleAlignment, name: str, *, a3m: bool) -> Profile:
        if not len(
            source.rows.without_gaps().codes if isinstance(source, Family) else source.columns
        ):
            raise DataError("there are no letters to build a profile from", record=name)
        found = self._alignment(source, a3m=a3m) if isinstance(source, Family) else source
        records, background = self._composition(found.sequences)
        is_marked = self.occupancy is None and found.is_match is not None and found.is_match.any()
        marks: Any = found.is_match if is_marked else np.ones(found.width, bool)
        rows = Rows(records.codes, records.offsets, found.columns, records.alphabet, marks)
        if not is_marked:
            rows = with_match_columns(rows, OCCUPANCY if self.occupancy is None else self.occupancy)
        profile = calibrated(estimated(rows, background, "_".join(name.split())), seed=self.seed)
        log.info("%s: %s from %s", name, counted(len(profile), "column"), counted(len(rows), "row"))
        return _annotated(profile, source.markup or {}) if isinstance(source, Family) else profile


def _name(source: Family | MultipleAlignment) -> str:
    rows, markup = source if isinstance(source, Family) else (source.sequences, None)
    lone = rows.names[0] if len(rows) == 1 else ""
    return (markup or {}).get("ID") or lone or rows.source or "profile"


def _families(
    value: AlignmentLike | Family, alphabet: Alphabet | str | None, reading: Mapping[str, Any]
) -> Iterator[Family | MultipleAlignment]:
    if isinstance(value, Family):
        yield value
    elif isinstance(value, os.PathLike):
        yield from read_families(value, alphabet=alphabet, **reading)
    elif isinstance(value, MultipleAlignment):
        yield replace(value, sequences=share_alphabet([value.sequences], alphabet)[0])
    else:
        yield Family(as_sets(value, alphabet=alphabet, many=True)[0])


def _named_apart(profiles: Iterable[Profile]) -> Iterator[Profile]:
    """A number follows a name that is taken, as hits and indexes tell profiles by name."""
    taken: set[str] = set()
    for number, profile in enumerate(profiles, 1):
        name = profile.name
        while name in taken:
            name = f"{name}-{number}"
        taken.add(name)
        yield profile if name == profile.name else replace(profile, name=name)


@public_call
def build_all(
    *families: AlignmentLike | Family,
    name: str | None = None,
    keep: bool = False,
    occupancy: float | None = None,
    background: SequenceLike | None = None,
    alphabet: Alphabet | str | None = None,
    reading: Mapping[str, Any] | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> Profiles:
    """As `build`, with a profile for each input, and for each alignment of a Stockholm file.

    `reading` holds options of `seqpat.read` for the inputs that are paths.
    """
    if not families:
        raise DataError("there is no family to build a profile from")
    if name is not None and not name.strip():
        raise OptionError("`name` is empty")
    least = None if occupancy is None else as_share(occupancy=occupancy)
    others = None if background is None else _plain(*as_sets(background, many=True))
    builder = _Builder(keep, least, others, seed, threads)
    profiles = (
        builder.profile(source, name or _name(source), a3m=is_named_a3m(value))
        for value in families
        for source in _families(value, alphabet, reading or {})
    )
    return Profiles.of(list(_named_apart(profiles)))


@public_call
def build(
    family: AlignmentLike,
    *,
    name: str | None = None,
    keep: bool = False,
    occupancy: float | None = None,
    background: SequenceLike | None = None,
    alphabet: Alphabet | str | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> Profile:
    """The profile of an alignment, of records that are first aligned, or of one sequence.

    With `keep`, rows without gaps are an alignment too. The match columns are those that the
    alignment marks, or else that half of its rows fill; `occupancy` sets that share, and overrides
    marks. For other symbols than DNA and protein, `background` is a sample of the data to search.

    >>> build(["MKVLAAGIWHEC", "MKVLGIWHEC", "MRVLGLWHDC"], name="x")
    Profile('x', protein, length 10)
    """
    first, *others = build_all(
        family,
        name=name,
        keep=keep,
        occupancy=occupancy,
        background=background,
        alphabet=alphabet,
        seed=seed,
        threads=threads,
    )
    if others:
        cure = "pick one by its ID, as FILE:NAME, or use hmm.build_all"
        raise DataError(f"there are {len(others) + 1:,} alignments", cure)
    return first
