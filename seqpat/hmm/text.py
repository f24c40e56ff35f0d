"""Cut files into symbols as a model's own data was cut, and write samples back in that form."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from seqpat.core import SequenceSet, Table
from seqpat.core.encoding import TEXT
from seqpat.errors import OptionError
from seqpat.hmm.inputs import as_alphabet
from seqpat.hmm.model import HMM
from seqpat.io.table_writers import format_table

_CUTS = ("symbols", "column")
_FASTA = {"fa", "fasta"}


def own_reading(model: HMM) -> dict[str, Any]:
    """The options of `seqpat.read` that a model holds, or that its alphabet implies."""
    unit = model.alphabet.unit
    if model.reading or unit == "letters":
        return dict(model.reading)
    if unit == "chars" and not any(map(str.isspace, model.symbols)):
        return {}
    if unit == "values":
        return {"symbols": "lines" if any(" " in symbol for symbol in model.symbols) else "words"}
    return {"symbols": unit}


def reading_options(model: HMM, given: Mapping[str, Any], path: str) -> dict[str, Any]:
    """How to read a file for a model: as it says, unless the user cuts it or the file is FASTA."""
    options, stated = dict(given), given["alphabet"]
    if stated not in (None, TEXT) and not set(model.symbols) <= set(as_alphabet(stated).symbols):
        raise OptionError(f"the model is for {model.alphabet.name}; leave out `alphabet`")
    if not (any(given[key] for key in _CUTS) or _FASTA & set(path.lower().split(".")[1:])):
        options |= {key: value for key, value in own_reading(model).items() if not given[key]}
    if model.alphabet.unit == "letters":
        options["alphabet"] = model.alphabet
    elif not any(options[key] for key in _CUTS):
        options["alphabet"] = TEXT
    return options


def format_stream(model: HMM, sequences: SequenceSet) -> Iterator[bytes]:
    """The sequences as plain text: a table for a model of a column, or else a line for each."""
    alphabet, reading = sequences.alphabet, own_reading(model)
    if column := reading.get("column"):
        names = np.repeat(sequences.name_array, sequences.lengths)
        keys = {reading.get("group_by") or "name": names}
        table = Table(keys | {column: alphabet.tokens(sequences.codes)})
        yield from map(str.encode, format_table(table, "tsv"))
        return
    if len(sequences) > 1 and (alphabet.unit == "lines" or "\n" in alphabet.index):
        raise OptionError("plain text cannot keep these sequences apart; use `format='fasta'`")
    for record in sequences:
        text = str(record)
        yield text.encode("latin-1") if alphabet.unit == "bytes" else f"{text}\n".encode()
