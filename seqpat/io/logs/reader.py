"""A log's lines as events, in one sequence or in one for each session."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import count
from typing import NamedTuple

import numpy as np

from seqpat.core import Alphabet, Array, SequenceSet
from seqpat.core.arrays import frozen
from seqpat.core.encoding import TEXT
from seqpat.core.templates import Message, Templates
from seqpat.core.traces import Trace
from seqpat.errors import DataError, OptionError
from seqpat.io import files
from seqpat.io.logs.headers import columns_of, has_fields, message_of
from seqpat.io.logs.learn import learn
from seqpat.io.logs.scan import scan
from seqpat.io.sessions import Sessions

_SAMPLE = 300  # of the commonest shapes, on which a header's widths are tried


class Log(NamedTuple):
    events: SequenceSet
    followers: Array
    """The lines that belong to an earlier one, as those of a stack trace do."""


def _decoded(shape: bytes) -> str:
    """One program's stray bytes must not cost the whole log, so each shape is judged alone."""
    try:
        return shape.decode().replace("→", "->")  # that sign stands between events
    except UnicodeDecodeError:
        return shape.decode("cp1252", "replace")


def _header_for(known: Templates, counts: Counter[str], own: list[bool]) -> list[bool]:
    """A short log may show more or less of its header than the one that gave the templates."""
    common = counts.most_common(_SAMPLE)

    def fitting(columns: list[bool]) -> int:
        messages = ((Message.of(message_of(shape, columns)), n) for shape, n in common)
        return sum(n for message, n in messages if known.match(message) is not None)

    widths = range(len(own) + 4)
    others = ([*own, *[word] * 3][:width] for width in widths for word in (False, True))
    return own if 2 * fitting(own) > counts.total() else max([own, *others], key=fitting)


def _templates(shapes: list[str], counts: Array, known: Iterable[str]) -> list[str]:
    """That of each shape, which is one of the known ones if any fits."""
    used = {shape: n for shape, n in zip(shapes, counts.tolist(), strict=True) if n}
    plain = Counter({shape: n for shape, n in used.items() if not has_fields(shape)})
    columns, matcher = columns_of(plain), Templates(known)
    columns = _header_for(matcher, plain, columns) if matcher.exact else columns
    texts = {shape: message_of(shape, columns) for shape in used}
    messages = {text: Message.of(text) for text in set(texts.values())}
    found = {text: matcher.match(each) for text, each in messages.items() if matcher.exact}
    learned = learn(message for text, message in messages.items() if not found.get(text))
    named = {text: found.get(text) or learned(message) for text, message in messages.items()}
    return [named[texts[shape]] if shape in used else "" for shape in shapes]


def _drained(parts: list[Array]) -> Iterator[tuple[slice, Array]]:
    """Each part with its place among them all. It is let go, so that no column is held twice."""
    start = 0
    parts.reverse()
    while parts:
        part = parts.pop()
        yield slice(start, start := start + len(part)), part


def _joined(parts: list[Array], places: Array | None) -> Array:
    whole = np.empty(sum(map(len, parts)), np.result_type(*{part.dtype for part in parts}))
    for span, part in _drained(parts):
        whole[span if places is None else places[span]] = part
    return frozen(whole)


def read_log(
    path: files.PathLike,
    *,
    group_by: str | None = None,
    known: Iterable[str] = (),
    threads: int | None = None,
) -> Log:
    """The alphabet is of templates. Lines that fit one of the `known` get that one."""
    numbers: defaultdict[bytes, int] = defaultdict(count().__next__)
    sessions = None if group_by is None else Sessions(group_by)
    shapes, lines, times, followers = (list[Array]() for _ in range(4))
    before, counts = 0, np.zeros(0, np.int64)
    for chunk in scan(path, threads):
        filled = chunk.numbers >= 0
        if not len(counts):
            chunk.follows[filled.argmax()] = False
        rows = np.flatnonzero(filled & ~chunk.follows)
        own = np.fromiter(map(numbers.__getitem__, chunk.shapes), np.uint32, len(chunk.shapes))
        counts = np.pad(counts, (0, len(numbers) - len(counts)))
        counts[own] += np.bincount(chunk.numbers[rows], minlength=len(own))
        if sessions is not None:
            rows = sessions.add(chunk.text.decode(errors="replace"), rows)
        shapes.append(own[chunk.numbers[rows]])
        lines.append((rows + before + 1).astype(np.uint32))
        times.append(chunk.times[rows])
        followers.append((np.flatnonzero(chunk.follows) + before + 1).astype(np.uint32))
        before += len(filled)
    if not numbers:
        raise DataError("it is empty", "check the step that made it")
    templates = _templates(list(map(_decoded, numbers)), counts, known)
    names: tuple[str, ...]
    if sessions is None:
        names, places, offsets = (files.stem(path),), None, np.array([0, counts.sum()])
    else:
        names, places, offsets = sessions.layout()
    present = np.zeros(len(templates), bool)
    for part in shapes:
        present[part] = True
    alphabet = Alphabet(sorted(set(np.array(templates, object)[present])), unit="events")
    codes = np.array([alphabet.index.get(each, 0) for each in templates], alphabet.dtype)
    is_timed = any(part.itemsize > 1 for part in times)
    whole = Trace(_joined(lines, places), _joined(times, places) if is_timed else None)
    events = frozen(codes[_joined(shapes, places)])
    found = SequenceSet(events, offsets, alphabet, names, traces=whole.split(names, offsets))
    return Log(found, np.concatenate(followers))


def read_events(
    path: files.PathLike, group_by: str | None, alphabet: Alphabet | str | None, threads: int | None
) -> SequenceSet:
    """Another log's alphabet gives its templates to the lines that fit them."""
    known: Iterable[str] = ()
    if isinstance(alphabet, Alphabet) and alphabet.unit == "events":
        known = alphabet.symbols[: alphabet.definite]
    elif alphabet not in (None, TEXT):
        raise OptionError("a log's alphabet is its templates", "leave out `alphabet`")
    return read_log(path, group_by=group_by or None, known=known, threads=threads).events
