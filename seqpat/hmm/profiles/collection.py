"""Many profiles end to end in a few arrays, as a search takes them."""

import json
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, overload

import numpy as np

from seqpat.core import Alphabet, Array, Content, Result, SequenceSet
from seqpat.core.arrays import frozen, offsets_of
from seqpat.core.previews import as_html, as_text, counted
from seqpat.core.sets import position_of
from seqpat.errors import DataError
from seqpat.hmm.profiles.panels import lane_counts, lanes_of, meanings, panels_of
from seqpat.hmm.profiles.profile import Calibration, Profile


@dataclass(frozen=True, eq=False, repr=False)
class Profiles(Result):
    """Profiles over one alphabet. A position, a name or a loop gives each `Profile`."""

    alphabet: Alphabet
    names: tuple[str, ...]
    accessions: tuple[str, ...]
    descriptions: tuple[str, ...]
    notes: tuple[str, ...]
    """As JSON, which is quicker to load than so many dicts."""
    offsets: Array
    """Where each one's match states begin. Its transitions begin later by its own position."""
    emissions: Array
    transitions: Array
    consensus: Array
    backgrounds: Array
    compositions: Array
    calibrations: Array
    gathering: Array
    """NaN where there is none, as for calibrations."""
    max_lengths: Array
    """0 where there is none."""
    panels: Array

    formats: ClassVar[tuple[str, ...]] = ("hmm",)
    figure = "profile"

    @classmethod
    def of(cls, profiles: Iterable[Profile]) -> "Profiles":
        if not (rows := list(profiles)):
            raise DataError("there are no profiles")
        alphabet = rows[0].alphabet
        if other := next((row for row in rows if row.alphabet != alphabet), None):
            first = f"{rows[0].name!r} is a profile of {alphabet.name}"
            raise DataError(f"{first}, and {other.name!r} of other symbols", "keep them apart")
        meant, emissions = meanings(alphabet), np.concatenate([row.emissions for row in rows])
        return cls(
            alphabet,
            tuple(row.name for row in rows),
            tuple(row.accession for row in rows),
            tuple(row.description for row in rows),
            tuple(json.dumps(dict(row.notes)) for row in rows),
            offsets_of(list(map(len, rows))),
            emissions,
            np.concatenate([row.transitions for row in rows]),
            emissions.argmax(axis=1).astype(alphabet.dtype),
            np.array([row.background for row in rows]),
            np.array([row.composition for row in rows]),
            np.array([row.calibration or (np.nan,) * 4 for row in rows], float),
            np.array([row.gathering or (np.nan,) * 2 for row in rows], float),
            np.array([row.max_length or 0 for row in rows]),
            panels_of([lanes_of(row.emissions, row.background, meant) for row in rows]),
        )

    def __len__(self) -> int:
        return len(self.names)

    def __iter__(self) -> Iterator[Profile]:
        return (self[k] for k in range(len(self)))

    @overload
    def __getitem__(self, key: int | str) -> Profile: ...
    @overload
    def __getitem__(self, key: slice) -> "Profiles": ...
    def __getitem__(self, key: int | str | slice) -> "Profile | Profiles":
        if isinstance(key, slice):
            return Profiles.of(self[k] for k in range(len(self))[key])
        k = position_of(key, self.names) if isinstance(key, str) else range(len(self))[key]
        calibration, gathering = self.calibrations[k], self.gathering[k]
        return Profile(
            self.names[k],
            self.alphabet,
            *self.probabilities(k),
            background=self.backgrounds[k],
            composition=self.compositions[k],
            accession=self.accessions[k],
            description=self.descriptions[k],
            calibration=None if np.isnan(calibration[0]) else Calibration(*calibration.tolist()),
            gathering=None if np.isnan(gathering[0]) else tuple(gathering.tolist()),
            max_length=int(self.max_lengths[k]) or None,
            notes=json.loads(self.notes[k]),
        )

    def probabilities(self, k: int) -> tuple[Array, Array]:
        """The emissions and the transitions of one."""
        start, end = self.offsets[k : k + 2].tolist()
        return self.emissions[start:end], self.transitions[start + k : end + k + 1]

    @cached_property
    def lengths(self) -> Array:
        return frozen(np.diff(self.offsets))

    @cached_property
    def lanes(self) -> Array:
        """Where each one begins in the panels."""
        return offsets_of(lane_counts(self.lengths))

    @cached_property
    def meant(self) -> Array:
        return meanings(self.alphabet)

    @cached_property
    def consensuses(self) -> SequenceSet:
        """The likeliest symbol of each match state, as a record for each profile."""
        return SequenceSet(
            self.consensus, self.offsets, self.alphabet, self.names, descriptions=self.descriptions
        )

    def _preview(self) -> tuple[str, dict[str, Array]]:
        texts = {"name": self.names, "accession": self.accessions, "description": self.descriptions}
        name, accession, description = (np.array(values, object) for values in texts.values())
        columns = {"name": name, "accession": accession, "length": self.lengths}
        caption = f"{counted(len(self), 'profile')} of {self.alphabet.name}"
        return caption, {**columns, "description": description}

    def __repr__(self) -> str:
        return as_text(*self._preview())

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, Any]:
        return {"text/html": as_html(*self._preview())}

    def contents(self, formats: Collection[str]) -> Iterator[tuple[str, Content]]:
        return (content for profile in self for content in profile.contents(formats))
