"""A log of any size, a few megabytes at a time, as the shapes and times of its lines."""

import re
from collections.abc import Iterator
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from seqpat.compute import run_tasks
from seqpat.core import Array
from seqpat.io import files
from seqpat.io.logs import stamps
from seqpat.io.logs._shapes import LONGEST_SHAPE, STAMP_WINDOW, Lines, Shapes, shape_lines

_CHUNK = 1 << 22
_SAMPLE = 24  # lines in which the forms of stamps are looked for, each time
_TRACE = re.compile(
    rb"(?:[\w$]+\.)*[A-Z][\w$]*(?:Error|Exception)(?::|$)|(?:[\w$]+\.)+\w+: |Exception:"
    rb"|Traceback \(|Caused by:|During handling of|The above exception|Stack ?trace:"
)
"""How the lines of a stack trace begin that are not indented."""


class Chunk(NamedTuple):
    """`numbers`, `follows` and `times` have a row for each line."""

    shapes: list[bytes]
    numbers: Array
    """Among those shapes, or -1 if the line is blank."""
    follows: Array
    """Whether the line belongs to the one before it."""
    times: Array
    text: bytes


def _texts(path: files.PathLike) -> Iterator[bytes]:
    """Whole lines, cut only before one that is not indented where there is such a one."""
    held, size = list[bytes](), 0
    for block in files.line_blocks(path):
        if size >= _CHUNK and (cut := re.search(rb"\n(?=\S)", block) or re.search(b"\n", block)):
            yield b"".join([*held, block[: cut.end()]])
            held, size, block = [], 0, block[cut.end() :]
        held.append(block)
        size += len(block)
    last = b"".join(held)
    yield last if last.endswith(b"\n") else last + b"\n"


def _plain(text: bytes) -> bytes:
    """Without NULs, no-break spaces and a terminal's colours."""
    text = text.replace(b"\0", b"")
    text = text.replace("\xa0".encode(), b" ") if b"\xa0" in text else text
    return re.sub(rb"\x1b\[[\d;]*[A-Za-z]", b"", text) if b"\x1b" in text else text


def _shaped(text: bytes, breaks: Array, forms: set[tuple[int, bytes]]) -> tuple[Lines, list[bytes]]:
    count = len(breaks) - 1
    lines = Lines(
        np.empty(count, np.int32),
        np.empty(count, bool),
        np.zeros((count, stamps.WIDEST), np.uint8),
        np.empty(count, np.uint8),
    )
    # A shape is at most thrice its line. Pages that are never written take no memory.
    words = np.empty((3 * len(text) + 2 * LONGEST_SHAPE) // 8 + count, np.uint64)
    slots = np.full(2 << count.bit_length(), -1, np.int32)
    ends = np.zeros(count + 1, np.int64)
    shapes = Shapes(words.view(np.uint8), words, ends, np.empty(count, np.uint64), slots)
    padded = np.frombuffer(bytearray(text + b"\n\n"), np.uint8)
    found = shape_lines(padded, breaks, stamps.as_rows(forms), lines, shapes)
    pool = shapes.pool[: ends[found]].tobytes()
    return lines, [pool[a:b].rstrip() for a, b in pairwise(ends[: found + 1].tolist())]


def _breaks(text: bytes) -> Array:
    return np.append(-1, np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n")))


def _forms(text: bytes, breaks: Array, among: Array) -> set[tuple[int, bytes]]:
    chosen = among[:: len(among) // _SAMPLE + 1]
    lines = (text[a + 1 : b] for a, b in zip(breaks[chosen], breaks[chosen + 1], strict=True))
    return stamps.forms_of(
        line[: 2000 if line[:1] == b"{" else STAMP_WINDOW + stamps.WIDEST] for line in lines
    )


def _follows(lines: Lines, shapes: list[bytes]) -> Array:
    """Indented lines, and those without a stamp that look like a part of a stack trace."""
    filled, bare = lines.shapes >= 0, lines.stamp_sizes == 0
    indented = lines.indented & filled
    if not (filled & ~indented).any() and bare.all():
        return np.zeros(len(filled), bool)
    is_trace = np.array([*map(bool, map(_TRACE.match, shapes)), False])[lines.shapes]
    if (~bare).sum() > (bare & filled & ~indented).sum() / 10:
        is_trace[:-1] |= indented[1:]
    return np.asarray(indented | (bare & is_trace))


def _scan(forms: set[tuple[int, bytes]], text: bytes) -> Chunk:
    breaks = _breaks(text)
    lines, shapes = _shaped(text, breaks, forms)
    lacking = np.flatnonzero((lines.stamp_sizes == 0) & ~lines.indented & (lines.shapes >= 0))
    if more := _forms(text, breaks, lacking) - forms:
        lines, shapes = _shaped(text, breaks, forms | more)
    width = max(int(lines.stamp_sizes.max()), 1)
    times = np.ascontiguousarray(lines.stamps[:, :width]).view(f"S{width}")[:, 0]
    return Chunk(shapes, lines.shapes, _follows(lines, shapes), times, text)


def scan(path: files.PathLike, threads: int | None) -> Iterator[Chunk]:
    head = next(rest := map(_plain, _texts(path)))
    breaks = _breaks(head)
    forms = _forms(head, breaks, np.arange(len(breaks) - 1))
    return run_tasks(_scan, forms, chain([head], rest), threads=threads)
