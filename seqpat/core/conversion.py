"""Turn the values that a Python caller holds into sequence sets over one alphabet."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from seqpat.core import foreign
from seqpat.core.alignments import MultipleAlignment
from seqpat.core.alphabet import DNA, PROTEIN, Alphabet
from seqpat.core.arrays import Array
from seqpat.core.encoding import TEXT, from_letters, from_tokens, named_alphabet, share_alphabet
from seqpat.core.foreign import is_a
from seqpat.core.levels import are_levels, from_measurements, look_like_codes
from seqpat.core.results import Result
from seqpat.core.sets import Sequence, SequenceSet
from seqpat.core.traces import Trace
from seqpat.errors import DataError

SequenceLike: TypeAlias = Sequence | SequenceSet | str | bytes | os.PathLike[str] | Iterable[Any]
"""Also Biopython's `Seq` and `SeqRecord`; a list, a dict or a Series of any of these; or a
DataFrame with a column of them."""

_PASTED_DNA = re.compile(r"[ACGTUNacgtun]{8,}")
_PASTED_PROTEIN = re.compile(r"(?:[A-Z]{10,} )+[A-Z*]+|[A-Z*]{10,}")
_PASTED_FASTA = re.compile(r"\s*>.*\n\s*[A-Za-z*-]+\s*$", re.MULTILINE)
SEQUENCE_FILE = re.compile(
    r".*[^.\s]\.(?:f(?:a|na|aa|fn|as|asta|q|astq|sa)|gb|gbk|gbff|genbank|embl|seq|pep|dna|gff3?|gfa"
    r"|aln|sto|phy|nex|msf|2bit|ab1|[bs]am|txt|[ct]sv|xlsx|b?gz|bz2|xz|zst|FA|FASTA|TXT)(?::.+)?"
)
_LONGEST_PATH = 260  # as on Windows; a genome is not worth asking the file system about
_UNSTATED = ("<unknown id>", "<unknown description>")  # Biopython's defaults


def _text(value: object) -> str:
    return value.decode("latin-1") if isinstance(value, bytes | bytearray) else str(value)


def is_biological(alphabet: Alphabet | str | None) -> bool:
    return alphabet in (None, "dna", "protein", DNA, PROTEIN)


def _may_be_path(text: str) -> bool:
    return len(text) < _LONGEST_PATH and ("." in text or "/" in text or "\\" in text)


def _refuse_file_name(text: str, alphabet: Alphabet | str | None) -> None:
    """With its dot for a gap, `a.fa` would pass for a peptide."""
    if not (_may_be_path(text) and is_biological(alphabet)):
        return
    is_prose = " " in text and alphabet is None
    if os.path.isfile(text) or (not is_prose and SEQUENCE_FILE.fullmatch(text)):  # noqa: PTH113 (never raises)
        raise DataError(
            f"{text!r} is a file's name, not a sequence",
            f"pass Path({text!r}) or seqpat.read({text!r}), or state `alphabet='text'`",
        )


def _from_string(text: str, name: str, alphabet: Alphabet | str | None) -> SequenceSet:
    """A pasted DNA or protein loses its spaces and line ends."""
    _refuse_file_name(text, alphabet)
    if _PASTED_FASTA.match(text) and is_biological(alphabet):
        cure = "pass the letters alone, or the Path of a file, or state `alphabet='text'`"
        raise DataError("the text is FASTA, with a header", cure)
    if (" " in text or "\n" in text) and is_biological(alphabet):
        words = text.split()
        if (
            alphabet
            or _PASTED_DNA.fullmatch("".join(words))
            or _PASTED_PROTEIN.fullmatch(" ".join(words))
        ):
            text = "".join(words)
    return from_letters([text], [name], alphabet)


def _from_whole_numbers(numbers: Array, name: str, alphabet: Alphabet | str | None) -> Sequence:
    """They are symbols by their digits, or codes if the alphabet has no such symbols."""
    if alphabet is not None and alphabet != TEXT:
        alphabet = named_alphabet(alphabet)
        if not any(symbol.isdecimal() for symbol in alphabet.symbols):
            return Sequence(numbers, alphabet, name=name)
    if numbers.min(initial=0) >= 0 and numbers.max(initial=0) < 1 << 16:  # counting spares a sort
        values = np.flatnonzero(present := np.bincount(numbers.astype(np.intp, copy=False)) > 0)
        codes = (present.cumsum() - 1).astype(np.uint16)[numbers]
    else:
        values, codes = np.unique(numbers, return_inverse=True)
    return Sequence(codes, Alphabet(map(str, values.tolist()), unit="values"), name=name)


def _measured(value: Any, alphabet: Alphabet | str | None) -> Trace | None:
    """A row of floats, or a Series of any numbers by time, unless they look like codes."""
    if alphabet is not None and not (isinstance(alphabet, Alphabet) and are_levels(alphabet)):
        return None
    index = value.index if is_a(value, "pandas", "Series") else None
    is_timed = is_a(index, "pandas", "DatetimeIndex", "PeriodIndex")
    if isinstance(value, list | tuple):
        kinds = set(map(type, value)) if value and isinstance(value[0], int | float) else set()
        if not set() < kinds - {int} <= {float, np.float64}:
            return None
    elif getattr(value, "ndim", 0) != 1 or value.dtype.kind not in ("fiu" if is_timed else "f"):
        return None
    values = np.array(value if index is None else value.astype(float), float)
    if not (known := np.isfinite(values)).any():
        return None
    if alphabet is None and look_like_codes(values[known]):
        return None
    times = np.array(value.index.astype(str), object) if is_timed else None
    return Trace(None, times, np.where(known, values, np.nan))


def from_seq_records(
    records: list[Any], names: list[str], alphabet: Alphabet | str | None, *, or_text: bool = True
) -> SequenceSet:
    """`names` are for the records that have no id."""
    names = [name if r.id in _UNSTATED else r.id for r, name in zip(records, names, strict=True)]
    headers = (record.description.removeprefix(record.id).strip() for record in records)
    annotated = any(record.features for record in records)
    return from_letters(
        [str(record.seq) for record in records],
        names,
        alphabet,
        or_text=or_text,
        descriptions=tuple("" if text in _UNSTATED else text for text in headers),
        circular=[record.annotations.get("topology") == "circular" for record in records],
        features=foreign.features_of(records, names) if annotated else None,
    )


def renamed(sequences: SequenceSet, key: str) -> SequenceSet:
    """A lone record takes the key as its name, and several take it before theirs."""
    new = {old: key if len(sequences) == 1 else f"{key}/{old}" for old in sequences.names}
    if (features := sequences.features_on(new)) is not None:
        features = features.with_columns(name=[new[old] for old in features["name"].tolist()])
    names = tuple(new[old] for old in sequences.names)
    traces = sequences.traces and {new[old]: sequences.traces[old] for old in new}
    return replace(sequences, names=names, features=features, traces=traces)


def _are_strings(items: list[Any]) -> bool:
    return all(issubclass(kind, str | bytes) for kind in set(map(type, items)))


def _holds_whole(items: list[Any]) -> bool:
    """Whether some item can only be a sequence, and not a token."""
    kinds = (kind for kind in set(map(type, items)) if not issubclass(kind, str | bytes))
    return any(issubclass(kind, Iterable | Result | os.PathLike) for kind in kinds)


def _collection(
    items: list[Any], names: list[str], alphabet: Alphabet | str | None, *, rename: bool
) -> SequenceSet:
    """A sequence for each item. Without `rename`, those that have a name of their own keep it."""
    if _are_strings(items):
        rows = list(map(_text, items))
        paths = list(filter(_may_be_path, rows))
        if paths and all(row.isupper() or _may_be_path(row) for row in rows):  # not among words
            _refuse_file_name(paths[0], alphabet)
        return from_letters(rows, names, alphabet)
    if not rename and len(set(map(type, items))) == 1 and is_a(items[0], "Bio", "SeqRecord"):
        return from_seq_records(items, names, alphabet)
    sets = [as_set(item, name, alphabet) for item, name in zip(items, names, strict=True)]
    if rename:
        sets = [s if s.names == (n,) else renamed(s, n) for s, n in zip(sets, names, strict=True)]
    return SequenceSet.concatenate(share_alphabet(sets, alphabet))


def _from_pandas(table: Any, name: str, alphabet: Alphabet | str | None, many: bool) -> SequenceSet:
    """A sequence for each row, unless the cells are the tokens or the numbers of one stream."""
    is_frame = table.ndim == 2
    column = foreign.sequence_column(table) if is_frame else table
    foreign.require_values(column)
    cells = list(column)
    if _are_strings(cells):
        are_no_symbols = bool(alphabet) and is_biological(alphabet) and any(c[1:] for c in cells)
        is_stream = not (many or table.shape[1:] > (1,) or are_no_symbols)
    else:
        is_stream = True
    if is_stream and not foreign.holds_sequences(cells):
        return as_set(cells, name, alphabet)
    found = _collection(cells, foreign.row_names(table), alphabet, rename=True)
    if is_frame and (about := foreign.titled(table, ["description"])) is not None:
        return replace(found, descriptions=tuple(c if isinstance(c, str) else "" for c in about))
    return found


def _refuse_rows(items: list[Any]) -> None:
    """Sequences beside their names or a missing value would pass for the tokens of a stream."""
    kinds = set(map(type, items))
    if kinds <= {tuple, list, np.ndarray} and set(map(len, items)) == {2}:
        first, second = (foreign.holds_sequences([row[k] for row in items]) for k in (0, 1))
        if first != second and isinstance(items[0][int(second)], str):
            raise DataError("these are pairs of a name and a sequence", "pass a dict of them")
    elif str in kinds and kinds & {type(None), float}:
        missing = [k for k, item in enumerate(items) if item is None or item != item]
        texts = [item for item in items if isinstance(item, str)]
        if missing and (foreign.holds_sequences(texts) or _PASTED_DNA.fullmatch("".join(texts))):
            raise DataError("it has no value", "fill it in, or drop it", record=missing[0] + 1)


def as_set(
    value: Any, name: str, alphabet: Alphabet | str | None, many: bool = False
) -> SequenceSet:
    """One input as a set, over its own alphabet if it has one. `name` is for a nameless one."""
    if isinstance(value, SequenceSet):
        return value
    if isinstance(value, MultipleAlignment):
        return value.gapped()
    if (trace := _measured(value, alphabet)) is not None:
        return from_measurements({name: trace})
    if isinstance(value, np.ndarray) and value.ndim == 1 and value.dtype.kind in "iu":
        value = _from_whole_numbers(value, name, alphabet)
    if isinstance(value, Sequence):
        return SequenceSet.of([value])
    if isinstance(value, str | bytes | bytearray):
        return _from_string(_text(value), name, alphabet)
    if is_a(value, "Bio", "Seq", "MutableSeq"):
        return from_letters([str(value)], [name], alphabet)
    if is_a(value, "Bio", "SeqRecord"):
        return from_seq_records([value], [name], alphabet)
    if is_a(value, "pandas", "Series", "DataFrame"):
        return _from_pandas(value, name, alphabet, many)
    if isinstance(value, Result):
        raise DataError(f"sequences are needed, not {type(value).__name__}")
    if isinstance(value, Mapping):
        if "sequence" in value and any(key in value for key in foreign.NAME_COLUMNS):
            raise DataError("the dict's keys are a table's titles", "pass a pandas.DataFrame")
        return _collection(list(value.values()), list(map(str, value)), alphabet, rename=True)
    if isinstance(value, os.PathLike) or not isinstance(value, Iterable):
        raise TypeError(f"{value!r} is not a sequence; seqpat.read() reads one from a file")
    _refuse_rows(items := list(value))
    if _holds_whole(items) or (many and _are_strings(items)):
        names = [f"{name}{k + 1}" for k in range(len(items))]
        return _collection(items, names, alphabet, rename=False)
    return from_tokens([list(map(_text, items))], [name], "values", alphabet)


def gather(
    *inputs: SequenceLike, alphabet: Alphabet | str | None = None, many: bool = False
) -> list[SequenceSet]:
    """The inputs of one call as sets that share an alphabet. Nameless ones become a, b, ...

    A list of strings is one sequence of tokens, or with `many` a sequence for each string.
    """
    sets = [as_set(value, chr(ord("a") + k), alphabet, many) for k, value in enumerate(inputs)]
    return share_alphabet(sets, alphabet)
