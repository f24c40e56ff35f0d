"""Bring sequences to a model's alphabet, and cut files into symbols as its own data was cut."""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from seqpat.compute import log
from seqpat.core import Alphabet, Sequence, SequenceLike, SequenceSet
from seqpat.core.alphabet import SymbolError, Unit
from seqpat.core.arrays import frozen
from seqpat.core.encoding import (
    TEXT,
    cut,
    encoders_of,
    from_tokens,
    only_passes_for_dna,
    relabelled,
    same_encoder,
    share_alphabet,
)
from seqpat.core.levels import are_levels, relevelled
from seqpat.errors import DataError, OptionError
from seqpat.hmm.definition import Definition, Reading, as_alphabet, checked_reading
from seqpat.io import as_sets, read
from seqpat.io.files import PathLike

_FASTA = {"fa", "fasta"}


@contextmanager
def _fixed_by_model(alphabet: Alphabet) -> Iterator[None]:
    """Once a model has fixed the alphabet, no other is the cure for a foreign letter."""
    try:
        yield
    except SymbolError as error:
        error.cure = f"the model is for {alphabet.name} alone"
        raise


def _is_row_of_characters(value: Any) -> bool:
    is_row = isinstance(value, list | tuple) or getattr(value, "ndim", None) == 1
    return is_row and all(isinstance(item, str) and len(item) == 1 for item in value)


def _as_tokens(value: SequenceLike, unit: Unit) -> SequenceSet:
    """The input as words or lines, whether it holds them one by one or as text."""
    (found,) = as_sets(cut(value, unit) if isinstance(value, str) else value, alphabet=TEXT)
    if found.alphabet.unit != "chars" or isinstance(value, Sequence | SequenceSet):
        return found
    return from_tokens([cut(str(record), unit) for record in found], found.names, unit)


def as_set(
    value: SequenceLike, alphabet: Alphabet | str | None = None, encoder: str = ""
) -> SequenceSet:
    """The input as a set. Symbols that an open alphabet, such as words, lacks become unknown.

    A list of strings is a sequence for each, unless they are single characters or the alphabet
    is one of words. A column of whole numbers, as hmmlearn takes them, is one sequence.
    Codes whose headers name another `encoder` are refused.
    """
    if encoder:
        found = value if isinstance(value, SequenceSet) else as_set(value, alphabet)
        same_encoder(encoder, *encoders_of(found))
        value = found
    if isinstance(value, np.ndarray) and value.dtype.kind in "iu" and value.shape[1:] in ((), (1,)):
        value = value.ravel()
        if isinstance(alphabet, Alphabet) and not any(map(str.isdecimal, alphabet.symbols)):
            return as_sets(value, alphabet=alphabet)[0]  # they can only be its codes
    value = list(value) if isinstance(value, Iterator) else value
    many = not _is_row_of_characters(value)
    if not isinstance(alphabet, Alphabet):
        return as_sets(value, alphabet=alphabet, many=many)[0]
    if alphabet.unit == "letters":
        with _fixed_by_model(alphabet):
            return as_sets(value, alphabet=alphabet, many=many)[0]
    if isinstance(value, SequenceSet) and value.alphabet.unit != "letters":
        return _recoded(value, alphabet)
    if alphabet.separator:
        return _recoded(_as_tokens(value, alphabet.unit), alphabet)
    return _recoded(as_sets(value, alphabet=TEXT, many=many)[0], alphabet)


def _announce_new_symbols(found: SequenceSet, alphabet: Alphabet) -> None:
    own = found.alphabet.symbols[: found.alphabet.definite]
    counts = found.counts[: len(own)]
    new = counts * [symbol not in alphabet.index for symbol in own]
    if count := int(new.sum()):
        example = own[int(new.argmax())]
        if count == counts.sum():
            raise DataError(
                f"the model knows none of these symbols, such as {example!r}",
                f"its own are {alphabet.unit} such as {alphabet.symbols[0]!r}",
            )
        log.info(
            f"{count:,} symbols, such as %r, are new to the model and count as missing", example
        )


def _recoded(found: SequenceSet, alphabet: Alphabet) -> SequenceSet:
    """The set under an open alphabet, which gains an unknown symbol if it needs one."""
    if alphabet.unit == "events":
        from seqpat.core.templates import Templates

        known = Templates(alphabet.symbols[: alphabet.definite])
        found = relabelled(found, known.matches(found.alphabet.symbols[: found.alphabet.definite]))
    own = found.alphabet.symbols
    if own[: found.alphabet.definite] == alphabet.symbols[: alphabet.definite]:
        return found
    if are_levels(found.alphabet) and are_levels(alphabet):
        return relevelled(found, alphabet)
    _announce_new_symbols(found, alphabet)
    if alphabet.unknown is None and not alphabet.index.keys() >= set(own):
        unknown = "?" * (1 + max(map(len, alphabet.symbols)))
        alphabet = replace(alphabet, unknown=unknown)
    table = np.array([alphabet.index.get(s, alphabet.known) for s in own], alphabet.dtype)
    return replace(found, codes=frozen(table[found.codes]), alphabet=alphabet, spelling=None)


def stated(reading: Reading | None) -> dict[str, Any]:
    """The options that are set, but for `levels`, which a model's own symbols state."""
    given = (reading or {}).items()
    return checked_reading({key: value for key, value in given if value and key != "levels"})


def _names_a_cut(reading: Reading) -> bool:
    return "symbols" in reading or "column" in reading


def implied_reading(alphabet: Alphabet) -> dict[str, Any]:
    """The options of `seqpat.read` that give such symbols."""
    unit, symbols = alphabet.unit, alphabet.symbols[: alphabet.definite]
    if unit == "letters" or (unit == "chars" and not any(map(str.isspace, symbols))):
        return {}
    if unit == "values":
        return {"symbols": "lines" if any(" " in symbol for symbol in symbols) else "words"}
    return {"symbols": "code" if unit == "tokens" else unit}


def own_reading(model: Definition) -> dict[str, Any]:
    """The options of `seqpat.read` that a model holds, or that its alphabet implies."""
    return dict(model.reading or implied_reading(model.alphabet))


def reading_for(model: Definition, given: Reading) -> dict[str, Any]:
    """The model's own options under those given, unless these name another cut."""
    return dict(given) if _names_a_cut(given) else {**own_reading(model), **given}


def read_like(
    own: Alphabet, usual: Reading, path: PathLike, alphabet: Alphabet | str | None, given: Reading
) -> SequenceSet:
    """A file for a model that has its own alphabet and its usual options of `seqpat.read`."""
    is_fasta = _FASTA.intersection(os.fspath(path).lower().split(".")[1:])
    options = given if is_fasta or _names_a_cut(given) else {**usual, **given}
    if "column" in options and own.unit != "letters":  # the model's symbols say how to cut it
        return read(path, alphabet=own if are_levels(own) else TEXT, **options)
    if own.unit == "events" and options.get("symbols") == "events":
        return read(path, alphabet=own, **options)
    if own.unit != "letters":
        return read(path, alphabet=alphabet if _names_a_cut(options) else TEXT, **options)
    with _fixed_by_model(own):
        return read(path, alphabet=own, **options)


def read_for(
    model: Definition, paths: Collection[PathLike], alphabet: Alphabet | str | None, given: Reading
) -> SequenceSet:
    """What `HMM.read` does."""
    if alphabet not in (None, TEXT) and set(model.symbols) - set(as_alphabet(alphabet).symbols):
        raise OptionError(f"the model is for {model.alphabet.name}", "leave out `alphabet`")

    own, once = (model.alphabet, own_reading(model)), dict.fromkeys(paths)  # as a pipe must be
    sets = {path: read_like(*own, path, alphabet, given) for path in once}
    joined = SequenceSet.concatenate(share_alphabet([sets[path] for path in paths]))
    return as_set(joined, model.alphabet, model.encoder)


def training_set(
    value: SequenceLike, alphabet: Alphabet | str | None, reading: Reading | None
) -> SequenceSet:
    """Data to learn from, in the stated alphabet or its own.

    Tosses such as HTTT can pass for DNA, of which H is an ambiguity code that nothing emits.
    """
    alphabet = alphabet if alphabet in (None, TEXT) else as_alphabet(alphabet)
    if isinstance(value, os.PathLike):
        value = read(value, alphabet=alphabet, **(reading or {}))
    found = as_set(value, alphabet)
    if alphabet is None and only_passes_for_dna(found):
        log.info("taking the letters as text, since too many are not bases")
        return as_sets(found, alphabet=TEXT)[0]
    return found
