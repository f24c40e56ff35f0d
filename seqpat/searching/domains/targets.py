"""Bring profiles and the sequences to search together."""

import os
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from seqpat.compute import log
from seqpat.core import DNA, PROTEIN, Alphabet, SequenceSet
from seqpat.core.encoding import TEXT, named_alphabet, recode
from seqpat.core.previews import counted
from seqpat.errors import DataError, OptionError
from seqpat.hmm.inputs import implied_reading, read_like, stated
from seqpat.hmm.profiles import Profile, Profiles, calibrated, holds_profiles, read_profiles
from seqpat.io.files import PathLike
from seqpat.searching.inputs import Inputs, batches_of, read_inputs


def as_profiles(value: Any, seed: int) -> Profiles | None:
    """With the constants of their E-values; or None if the input is sequences."""
    if isinstance(value, os.PathLike) and holds_profiles(value):
        value = read_profiles(value)
    elif isinstance(value, Profile):
        value = Profiles.of([value])
    elif isinstance(value, list | tuple) and value and isinstance(value[0], Profile):
        value = Profiles.of(value)
    if not isinstance(value, Profiles):
        return None
    if missing := int(np.isnan(value.calibrations[:, 0]).sum()):
        log.info("calibrating %s", counted(missing, "profile"))
        return Profiles.of(each if each.calibration else calibrated(each, seed) for each in value)
    return value


def targets_in(path: PathLike, profiles: Profiles, **given: Any) -> Iterator[SequenceSet]:
    """A file, cut into symbols as the profiles were unless options of `seqpat.read` say how."""
    own, alphabet = profiles.alphabet, given.pop("alphabet", None)
    if own.unit == "letters" and not any(given.values()):
        return batches_of(path, alphabet or own)
    return iter([read_like(own, implied_reading(own), path, alphabet, stated(given))])


def read_targets(profiles: Profiles, sequences: Any, alphabet: Alphabet | str | None) -> Inputs:
    """With the consensuses as the queries."""
    own = profiles.alphabet
    if isinstance(alphabet, str) and alphabet != TEXT:
        alphabet = named_alphabet(alphabet)
    if own.unit == "letters" and alphabet not in (None, own, DNA if own == PROTEIN else own):
        raise OptionError(f"the profiles are of {own.name}", "leave out `alphabet`")
    if isinstance(sequences, os.PathLike):
        sequences = targets_in(sequences, profiles, alphabet=alphabet)
    inputs = read_inputs(profiles.consensuses, sequences, own if own.unit == "letters" else TEXT)
    if inputs.translated == "a":
        raise DataError("profiles of DNA cannot search proteins", "use profiles of proteins")
    return inputs._replace(first=recode(inputs.first, DNA)) if alphabet == DNA else inputs


def scanned(lines: SequenceSet, profiles: Profiles) -> SequenceSet:
    """In the profiles' own codes. A symbol that they lack scores as their average one."""
    own = profiles.alphabet
    if lines.alphabet == own:
        return lines
    table = np.array([own.index.get(symbol, own.known) for symbol in lines.alphabet.symbols])
    if (table >= own.definite)[lines.codes].all() and len(lines.codes):
        problem = f"the profiles know none of these symbols, such as {lines.alphabet.symbols[0]!r}"
        raise DataError(problem, f"their own are {own.unit} such as {own.symbols[0]!r}")
    return replace(lines, codes=table.astype(lines.codes.dtype)[lines.codes])
