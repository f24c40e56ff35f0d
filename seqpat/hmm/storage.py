"""Models as JSON that people can read and write. docs/hmm.md describes the format."""

import json
from collections.abc import Iterator, Mapping
from fractions import Fraction
from pathlib import Path
from typing import Any, get_args

import numpy as np

from seqpat.core import Alphabet, Array
from seqpat.core.alphabet import NAMED, Unit
from seqpat.errors import DataError, OptionError
from seqpat.hmm.definition import Definition, as_alphabet, define
from seqpat.io.files import PathLike, naming, read_text

FORMAT, VERSION = "seqpat-hmm", 2
"""Version 2 adds `encoder` and events. Other models are written as version 1, for any seqpat."""
READY = {path.stem: path for path in Path(__file__).with_name("models").glob("*.json")}

_NEEDED = ("alphabet", "states", "start", "transitions", "emissions")
_KEYS = ("format", "version", "description", "reading", "encoder", *_NEEDED)
_BY_NAME = 0.25  # a row with less than this share above zero is shorter, and clearer, by name
_NAMES_SHOWN = 8  # enough for a message to show what the names look like


def _text(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _object(entries: Mapping[str, str], depth: int) -> str:
    lines = ",\n".join(f"{'  ' * depth}{_text(key)}: {value}" for key, value in entries.items())
    return f"{{\n{lines}\n{'  ' * (depth - 1)}}}"


def _row_text(row: Array, names: tuple[str, ...]) -> str:
    """A list, or the entries by name where most are zero."""
    (used,) = np.nonzero(row)
    if len(used) < _BY_NAME * len(row):
        return _text({names[k]: float(row[k]) for k in used})
    return _text(row.tolist())


def alphabet_value(alphabet: Alphabet) -> object:
    if NAMED.get(alphabet.name) == alphabet:
        return alphabet.name
    return {key: value for key, value in alphabet.__getstate__().items() if value not in (None, {})}


def format_model(model: Definition) -> Iterator[str]:
    """The JSON, with a line for each row."""

    def emitted(rows: Array) -> str:
        texts = [_row_text(row, model.symbols) for row in rows]
        return (
            _object(dict(zip(model.contexts, texts, strict=True)), 3) if model.order else texts[0]
        )

    heading = {
        "format": FORMAT,
        "version": VERSION if model.encoder or model.alphabet.unit == "events" else 1,
        "description": model.description,
        "alphabet": alphabet_value(model.alphabet),
        "reading": dict(model.reading),
        "encoder": model.encoder,
        "states": model.states,
    }
    moves = (_row_text(row, model.states) for row in model.transitions)
    emissions = map(emitted, model.parameters.emissions)
    entries = {key: _text(value) for key, value in heading.items() if value} | {
        "start": _row_text(model.start, model.states),
        "transitions": _object(dict(zip(model.states, moves, strict=True)), 2),
        "emissions": _object(dict(zip(model.states, emissions, strict=True)), 2),
    }
    yield _object(entries, 1) + "\n"


def _number(value: object, place: str) -> float:
    try:
        if isinstance(value, str):
            return float(Fraction(value.replace(" ", "")) if "/" in value else value)
        if isinstance(value, int | float) and not isinstance(value, bool):
            return float(value)
    except (ValueError, ArithmeticError):
        pass
    raise DataError(f"{place}: {_text(value)} is not a number")


def _entries(value: object, index: Mapping[str, int], count: int, place: str) -> list[Any]:
    """A list in order, or an object by name with None for what it leaves out."""
    if isinstance(value, dict):
        entries: list[Any] = [None] * count
        for name, entry in value.items():
            if index.get(name, count) >= count:
                known = ", ".join(map(repr, list(index)[: min(count, _NAMES_SHOWN)]))
                more = ", ..." * (count > _NAMES_SHOWN)
                raise DataError(f"{place}: {name!r} is not one of {known}{more}")
            entries[index[name]] = entry
        return entries
    if value is None:
        raise DataError(f"{place}: the row is missing")
    if not isinstance(value, list) or len(value) != count:
        found = len(value) if isinstance(value, list) else _text(value)
        raise DataError(f"{place}: expected {count} entries, not {found}")
    return value


def _row(value: object, index: Mapping[str, int], count: int, place: str) -> list[float]:
    entries = _entries(value, index, count, place)
    return [e if type(e) is float else 0.0 if e is None else _number(e, place) for e in entries]


def stored_alphabet(value: Any) -> Alphabet:
    try:
        if not isinstance(value, dict):
            return as_alphabet(value)
        if value.get("unit", "letters") not in get_args(Unit):
            raise OptionError(f"the unit is one of {', '.join(get_args(Unit))}")
        alphabet = Alphabet(map(str, value.pop("symbols")), **value)
        _ = alphabet.complement_codes  # every alias and complement must be a symbol
    except OptionError as error:
        raise DataError(f"alphabet: {error}") from None
    except (TypeError, KeyError, ValueError):
        forms = 'a name such as "dna", a list of symbols, or an object with "symbols"'
        raise DataError(f"alphabet: expected {forms}") from None
    return alphabet


def _emissions(
    value: object, states: dict[str, int], alphabet: Alphabet
) -> tuple[list[list[list[float]]], list[str]]:
    """The rows by state and context, and the contexts."""
    tables = [
        entry
        if isinstance(entry, dict) and any(isinstance(row, list | dict) for row in entry.values())
        else {"": entry}
        for entry in _entries(value, states, len(states), "emissions")
    ]
    varying = [table for table in tables if table.keys() != {""}]
    contexts = list(dict.fromkeys(context for table in varying for context in table)) or [""]

    def row(state: str, table: dict[str, Any], context: str) -> list[float]:
        place = f"emissions of {state!r}" + f" after {context!r}" * bool(context)
        # A state with a single row emits it in every context.
        given = table[""] if table.keys() == {""} else table.get(context)
        return _row(given, alphabet.index, alphabet.definite, place)

    pairs = zip(states, tables, strict=True)
    rows = [[row(state, table, context) for context in contexts] for state, table in pairs]
    return rows, contexts


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise DataError(f"{key!r} is given twice in one object; remove one")
        found[key] = value
    return found


def _fields(text: str) -> dict[str, Any]:
    try:
        fields = json.loads(text, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        problem = f"it is not a model in JSON ({error.msg}: column {error.colno})"
        raise DataError(problem, line=error.lineno) from None
    except RecursionError:
        fields = None
    if not isinstance(fields, dict) or fields.get("format", FORMAT) != FORMAT:
        raise DataError("it is not a seqpat model", "give the JSON that training writes")
    if (version := fields.get("version", 1)) not in (1, "1", VERSION, str(VERSION)):
        problem = f"its format is version {version!r}, and this seqpat reads up to {VERSION}"
        raise DataError(problem, "upgrade seqpat")
    for key in fields.keys() - _KEYS:
        raise DataError(f"{key!r} is not a part of a model; those are {', '.join(_KEYS)}")
    if missing := [key for key in _NEEDED if key not in fields]:
        raise DataError(f"the model lacks {', '.join(map(repr, missing))}")
    return fields


def parse_model(text: str) -> Definition:
    fields = _fields(text)
    names = fields["states"]
    if not isinstance(names, list) or len(set(map(str, names))) != len(names) or not names:
        raise DataError("states: expected a list of different names")
    states, alphabet = (
        {str(name): k for k, name in enumerate(names)},
        stored_alphabet(fields["alphabet"]),
    )
    count, encoder = len(states), fields.get("encoder", "")
    if not isinstance(encoder, str) or any(map(str.isspace, encoder)):
        raise DataError("encoder: expected the word that follows encoder= in a header")
    moves = zip(states, _entries(fields["transitions"], states, count, "transitions"), strict=True)
    emissions, contexts = _emissions(fields["emissions"], states, alphabet)
    return define(
        _row(fields["start"], states, count, "start"),
        [_row(row, states, count, f"transitions from {state!r}") for state, row in moves],
        emissions,
        alphabet,
        states=states,
        contexts=contexts,
        description=str(fields.get("description", "")),
        reading=fields.get("reading", {}),
        encoder=encoder,
    )


def read_model(path: PathLike) -> Definition:
    """An existing file wins over the name of a ready model."""
    if not Path(path).is_file():
        path = READY.get(str(path).lower(), path)
    with naming(path):
        return parse_model(read_text(path))
