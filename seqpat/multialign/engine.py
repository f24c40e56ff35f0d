"""From records to the column of each letter, by the method that their number and length allow.

A small family is aligned consistently. In a larger one, a small core gives a profile, a sample
improves it, and it places every member for a progressive alignment. Long sequences are placed by
anchors first.
"""

import numpy as np

from seqpat.core import DNA, PROTEIN, Alphabet, Array, SequenceSet
from seqpat.multialign._progressive import merge
from seqpat.multialign.consistency import align_consistently
from seqpat.multialign.evolution import Evolution, evolution_of
from seqpat.multialign.family import Family
from seqpat.multialign.groups import group_of, pin
from seqpat.multialign.models import Model
from seqpat.multialign.profiles import member_weights, profile_of
from seqpat.multialign.progressive import align_progressively, rules_for
from seqpat.multialign.scaffolds import (
    Placement,
    Reference,
    near_on_profile,
    on_profile,
    on_reference,
)

_SMALL, _FEWEST, _CORE, _SAMPLE = 50, 3, 16, 250  # members
_GROUPS, _GROUPS_OF_MANY, _MANY = 32, 48, 3000
_LETTERS, _BASES = 40_000, 8000
"""Of members that are aligned all with all. DNA is mostly too close to gain much by it."""
_LONG, _LONG_DNA, _MOST_CELLS = 4000, 2000, 5e7
"""A usual length, and its product with the longest, past which members are anchored."""
_MOST_SAMPLED = 2_000_000  # letters
_SURE = 0.8  # the chance of a pair
_WHOLE = 1.5  # a member within this factor of the usual length may speak for the family


def _usual_length(family: Family) -> float:
    """Above the median, which fragments may decide."""
    return float(np.quantile(family.lengths, 0.75, method="higher"))


def _starts_on(longest: Array, probes: Family) -> list[int]:
    """Where each would begin on it, of those that clearly have one place."""
    if len(longest) > _LONG:
        reference = Reference(longest, probes.evolution)
        chains = (reference.anchors(probes[k]) for k in range(len(probes)))
        return [own[0, 1] - own[0, 0] for own in chains if len(own)]
    model = Model.of_sequence(longest, probes.evolution)
    found = ((model.posteriors(probes.codes, span[None], _SURE), span) for span in probes.spans)
    return [
        own.columns[0] - own.letters[0] + start
        for own, (start, end) in found
        if len(own.letters) > (end - start) / 2
    ]


def _are_pieces(family: Family, members: Array, usual: float) -> bool:
    """Whether these members come from different parts of the longest, as reads or genes do."""
    if family.lengths.max() <= _WHOLE**2 * usual:
        return False
    starts = _starts_on(family[int(family.lengths.argmax())], family.select(members))
    return len(starts) > len(members) / 2 and bool(np.ptp(starts) > usual)


def _is_long(usual: float, family: Family, alphabet: Alphabet) -> bool:
    most = _LONG_DNA if alphabet == DNA else _LONG
    return bool(usual > most or usual * family.lengths.max() > _MOST_CELLS)


def _anchored(family: Family, whole: Array) -> Array:
    """Anchors are few among distant members, so these are placed again, by a profile."""
    placement = on_reference(family, Reference.central(family, whole))
    columns = align_progressively(placement)[0]
    if placement.is_close:
        return columns
    sample = whole[: max(_FEWEST, int(_MOST_SAMPLED / _usual_length(family)))]
    model, kept = profile_of(family.select(sample), columns[family.letters_of(sample)])
    placement = near_on_profile(family, model, kept[:-1].searchsorted(columns))
    return align_progressively(placement)[0]


def _aligned(family: Family, alphabet: Alphabet) -> Array:
    count, usual = len(family), _usual_length(family)
    whole = np.argsort(abs(np.log(family.lengths / usual)) > np.log(_WHOLE), kind="stable")
    if in_pieces := _are_pieces(family, whole[:_CORE], usual):
        usual = float(family.lengths.max())
        whole = np.flatnonzero(family.lengths * _WHOLE >= usual)
    if _is_long(usual, family, alphabet):
        return _anchored(family, whole)
    letters = _BASES if alphabet == DNA else _LETTERS
    if count <= _SMALL and len(family.codes) <= letters and not in_pieces:
        return align_consistently(family, thorough=alphabet == PROTEIN)

    most = max(int(letters / usual), _FEWEST)
    core = family.select(whole[: min(_CORE, most)])
    model = profile_of(core, align_consistently(core))[0]
    if count > _SAMPLE:
        sample = family.select(whole[:_SAMPLE])
        model = profile_of(sample, align_progressively(on_profile(sample, model))[0])[0]
    groups = 0 if in_pieces else min(_GROUPS_OF_MANY if count > _MANY else _GROUPS, most)
    return align_progressively(on_profile(family, model), groups)[0]


def _distinct(
    records: SequenceSet, evolution: Evolution, seed: int, threads: int | None
) -> tuple[Family, Array]:
    """Each content once, in an order of their own; and which each record with letters has."""
    family = Family.of(records, evolution, threads)
    members, copies = family.shuffled(seed)
    return family.select(members), copies


def align_family(records: SequenceSet, *, seed: int, threads: int | None) -> Array:
    """The column of each letter."""
    if not len(records.codes):
        return np.empty(0, np.int32)
    family, copies = _distinct(records, evolution_of(records), seed, threads)
    return np.asarray(_aligned(family, records.alphabet)[family.letters_of(copies)])


def add_to(
    given: SequenceSet,
    columns: Array,
    width: int,
    new: SequenceSet,
    *,
    seed: int,
    threads: int | None,
) -> tuple[Array, Array]:
    """Where each column of an alignment goes, and the column of each new letter."""
    if not (len(given.codes) and len(new.codes)):
        return np.arange(width, dtype=np.int32), align_family(new, seed=seed, threads=threads)
    evolution = evolution_of(given)
    old = Family.of(given, evolution, threads).select(np.flatnonzero(given.lengths))
    family, copies = _distinct(new, evolution, seed, threads)
    group = group_of(old, columns, width, member_weights(old, columns)[0])
    model, kept = profile_of(old, columns)
    pin(group, kept, np.arange(len(kept)))
    consensus = group[kept, : len(evolution.odds)].argmax(axis=1).astype(np.uint8)
    if family.lengths.min() * _WHOLE < len(kept):
        family = family.followed_by(consensus)  # which holds apart fragments that do not overlap

    def joined(placement: Placement) -> tuple[Array, Array]:
        own, added = align_progressively(placement)
        _, moved, places = merge(group, added, 1.0, rules_for(placement))
        return moved, places[own]

    if _is_long(len(kept), family, given.alphabet):
        moved, places = joined(placement := on_reference(family, Reference(consensus, evolution)))
        if not placement.is_close:
            roughly = moved[kept[:-1]].searchsorted(places)
            moved, places = joined(near_on_profile(family, model, roughly))
    else:
        moved, places = joined(on_profile(family, model))
    places = places[family.letters_of(copies)]
    renumbered = (np.bincount(np.append(moved, places)) > 0).cumsum(dtype=np.int32) - 1
    return renumbered[moved], renumbered[places]
