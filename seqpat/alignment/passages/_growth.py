"""Grow seeds into passages as a person compares two texts: read on, and after an edit look for the
nearest place where they agree again. An inserted statement is then one step, however it aligns.
"""

from typing import NamedTuple

from seqpat.compute.jit import bare_kernel, piece
from seqpat.compute.scalars import signed
from seqpat.compute.simd import at, put
from seqpat.core import Array

ROW = A_START, A_END, B_START, B_END, IDENTICAL, COLUMNS = range(6)
MARGIN = 128
"""Symbols at either end of a buffer, for reading past a record."""
SLOTS = 1 << 18
"""Of each table that is kept for one passage at a time."""

_SOURCES, _GLANCE = 32, 32  # tried for a seed, and symbols by which to judge them after an edit
_OPENING, _LONGEST_EDIT, _DROP = 2, 64, 48  # the last is how far the score may fall and recover
_ASTRAY = 256  # columns past the best end, where symbols so few agree that the score still rises
_CONVINCING = 12  # symbols of agreement, past which the nearer place wins
_LOOSE_END = 6  # the most tokens that are trimmed to end a passage with a line
_GRAM = 4  # symbols, by which a passage is seen to repeat itself


class Texts(NamedTuple):
    """Records in one buffer, each between two symbols that occur nowhere else."""

    codes: Array
    names: Array
    lines: Array
    borders: Array
    """The places of those symbols."""
    earlier: Array
    """For each position, the last one before it at which the same seed starts, or -1."""


class Limits(NamedTuple):
    seed: int
    agreement: int
    """Symbols in a row that end an edit."""
    length: int
    identity: float
    by_lines: bool


class Reach(NamedTuple):
    """How far a passage has grown in one direction."""

    a: int
    b: int
    same: int
    columns: int
    runs: int


@piece
def _run(codes: Array, i: int, j: int, step: int, most: int) -> int:
    size = 0
    while size < most and at(codes, i + step * size) == at(codes, j + step * size):
        size += 1
    return size


@piece
def _cost(in_a: int, in_b: int) -> int:
    """A changed symbol costs what an equal one gains, and an inserted one half of that."""
    return _OPENING + (in_a + in_b) // 2


@piece
def _is_near(codes: Array, i: int, j: int, step: int, size: int) -> bool:
    """Whether so many symbols from `i` may occur within an edit of `j`. It compiles to vectors."""
    middle, last, found = step * (size // 2), step * (size - 1), 0
    low = j - (_LONGEST_EDIT - 1) * (step < 0)
    for k in range(low, low + _LONGEST_EDIT):
        found |= (
            (at(codes, k) == at(codes, i))
            & (at(codes, k + middle) == at(codes, i + middle))
            & (at(codes, k + last) == at(codes, i + last))
        )
    return found != 0


@piece
def _edit(
    codes: Array, i: int, j: int, step: int, room_a: int, room_b: int, most: int, least: int
) -> tuple[int, int]:
    """The symbols of A and of B to pass over for the best agreement nearby; none if it has none."""
    best, found = -_DROP, (0, 0)
    for in_a in range(min(most, room_a - least) + 1):
        if in_a > 2 * (_CONVINCING - best):
            break
        if not _is_near(codes, i + step * in_a, j, step, least):
            continue
        symbol = at(codes, i + step * in_a)
        for in_b in range(min(most, room_b - least, 2 * (_CONVINCING - best) - in_a) + 1):
            if at(codes, j + step * in_b) == symbol:
                room = min(room_a - in_a, room_b - in_b, _CONVINCING)
                size = _run(codes, i + step * in_a, j + step * in_b, step, room)
                gain = size - _cost(in_a, in_b) - (in_a != in_b)
                if size >= least and gain > best:
                    best, found = gain, (in_a, in_b)
    return found


@piece
def _grow(
    codes: Array, i: int, j: int, step: int, room_a: int, room_b: int, limits: Limits,
    so_far: Reach, runs: Array,
) -> Reach:  # fmt: skip
    """From two positions on, to where the score is highest. Its exact runs are added to `runs`."""
    same, columns, count = so_far.same, so_far.columns, so_far.runs
    best, a, b, score, peak = Reach(0, 0, same, columns, count), 0, 0, 0, 0
    while score > peak - _DROP and columns < best.columns + _ASTRAY:
        size = _run(codes, i + step * a, j + step * b, step, min(room_a - a, room_b - b))
        back = (size - 1) * (step < 0)
        runs[count, 0], runs[count, 1] = i + step * a - back, j + step * b - back
        runs[count, 2] = size
        a, b, same, columns, count = a + size, b + size, same + size, columns + size, count + 1
        score += size
        if score > peak and same >= limits.identity * columns:
            best, peak = Reach(a, b, same, columns, count), score + 1
        most = min(same + limits.seed, _LONGEST_EDIT - 1) * (limits.identity < 1)
        in_a, in_b = _edit(
            codes, i + step * a, j + step * b, step, room_a - a, room_b - b, most, limits.agreement
        )
        if in_a + in_b == 0:
            break
        score -= _cost(in_a, in_b)
        if in_a == in_b:  # what lies between two changes counts
            for k in range(in_a):
                same += at(codes, i + step * (a + k)) == at(codes, j + step * (b + k))
        a, b, columns = a + in_a, b + in_b, columns + max(in_a, in_b)
    return best


@piece
def _source(texts: Texts, i: int, j: int, floor: int, seed: int) -> tuple[int, int]:
    """Of `i` and its seed's earlier places, the most like `j`, and how far those are equal."""
    best, found = 0, (0, 0)
    for _ in range(_SOURCES):
        if i < floor:
            break
        likeness = size = _run(texts.codes, i, j, 1, j - i)
        for k in range(size, size + _GLANCE):
            likeness += at(texts.codes, i + k) == at(texts.codes, j + k)
        if size >= seed and likeness >= best:
            best, found = likeness, (i, size)
        i = at(texts.earlier, i)
    return found


@piece
def _loose(lines: Array, end: int, step: int) -> int:
    """The symbols from a passage's `end` inwards, if much of their line is left out."""
    inside = outside = 0
    while inside <= _LOOSE_END and at(lines, end + step * inside) == at(lines, end):
        inside += 1
    while outside <= inside and at(lines, end - step * (outside + 1)) == at(lines, end):
        outside += 1
    return inside if inside <= min(2 * outside, _LOOSE_END) else 0


@piece
def _trim(texts: Texts, row: Array, a: int, b: int, step: int) -> None:
    """Leave out the bracket before a copy, and the keyword that begins whatever follows it."""
    i, j = row[a] - (step < 0), row[b] - (step < 0)
    size = min(_loose(texts.lines, i, step), _loose(texts.lines, j, step))
    if _run(texts.codes, i, j, step, size + 1) > size:
        row[a], row[b] = row[a] + step * size, row[b] + step * size
        row[IDENTICAL], row[COLUMNS] = row[IDENTICAL] - size, row[COLUMNS] - size


@piece
def _clashes(partners: Array, name: int, partner: int, stamp: int) -> bool:
    """Whether a name had another partner when this passage last met it."""
    last = at(partners, name % SLOTS)
    put(partners, name % SLOTS, stamp << 32 | partner)
    return bool(last >> 32 == stamp and last != stamp << 32 | partner)


@piece
def _judge(texts: Texts, runs: Array, row: Array, tables: Array, stamp: int) -> tuple[int, int]:
    """How many matched symbols say something new in the passage, and how many break a renaming."""
    novel = clashes = 0
    for run in range(len(runs)):
        shift, start = runs[run, 0] - runs[run, 1], max(runs[run, 1], row[B_START])
        for j in range(start, min(runs[run, 1] + runs[run, 2], row[B_END])):
            key = 0
            for k in range(min(_GRAM, j - start + 1)):
                key = (key * 1_000_003 + at(texts.codes, j - k) + 1) & 0xFFFFFFFFFF
            slot = (key ^ key >> 19) % SLOTS
            is_new, tables[0, slot] = tables[0, slot] != stamp, stamp
            old, new = at(texts.names, j + shift), at(texts.names, j)
            if new and _clashes(tables[1], old, new, stamp) | _clashes(tables[2], new, old, stamp):
                clashes += 1
            else:
                novel += is_new
    return novel, clashes


@piece
def _record(borders: Array, position: int) -> tuple[int, int]:
    low, high = 0, len(borders) - 1
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if at(borders, middle) < position else (low, middle)
    return at(borders, low) + 1, at(borders, high)


@piece
def _passage(
    texts: Texts, i: int, j: int, since: int, limits: Limits, runs: Array, row: Array
) -> int:
    """Fill in a seed's row, and count its runs. B starts after A's end and after `since`."""
    (a_low, a_high), (b_low, b_high) = _record(texts.borders, i), _record(texts.borders, j)
    codes, nothing = texts.codes, Reach(0, 0, 0, 0, 0)
    on = _grow(codes, i, j, 1, min(a_high, j) - i, b_high - j, limits, nothing, runs)
    room = j - max(b_low, i + on.a, since)
    back = _grow(codes, i - 1, j - 1, -1, i - a_low, room, limits, on, runs)
    row[A_START], row[A_END], row[B_START], row[B_END] = i - back.a, i + on.a, j - back.b, j + on.b
    row[IDENTICAL], row[COLUMNS] = back.same, back.columns
    if limits.by_lines and back.same > 2 * _LOOSE_END:
        _trim(texts, row, A_START, B_START, 1)
        _trim(texts, row, A_END, B_END, -1)
    return back.runs


@piece
def _is_copy(
    texts: Texts, runs: Array, limits: Limits, tables: Array, stamp: int, row: Array
) -> bool:
    """Long and alike enough, and not just because both are lists of one form."""
    if min(row[A_END] - row[A_START], row[B_END] - row[B_START]) < limits.length:
        return False
    novel, clashes = _judge(texts, runs, row, tables, stamp)
    row[IDENTICAL] -= clashes
    differences = row[COLUMNS] - row[IDENTICAL]
    is_alike = row[IDENTICAL] >= limits.identity * row[COLUMNS]
    return bool(is_alike and 2 * novel >= limits.length + 2 * (differences + clashes))


@piece
def _placed(out: Array, count: int, length: int) -> int:
    """The new number of rows. The newest takes the place of poorer ones that it nearly covers."""
    new = count
    while count:
        last, row = out[count - 1], out[new]
        if last[B_END] <= row[B_START]:
            break
        is_better = 2 * row[IDENTICAL] - row[COLUMNS] > 2 * last[IDENTICAL] - last[COLUMNS]
        if is_better and 2 * (row[B_START] - last[B_START]) < length:
            count -= 1
        elif count == new and 2 * (row[B_END] - last[B_END]) < length:
            return count
        else:
            break
    for field in range(out.shape[1]):
        out[count, field] = out[new, field]
    return count + 1


@bare_kernel
def find_passages(
    texts: Texts, seeds: Array, sources: Array, floor: int, limits: Limits, runs: Array,
    tables: Array, out: Array,
) -> int:  # fmt: skip
    """Go through the positions of `seeds` in order, and return the number of rows.

    `sources` has the last place in A of each one's seed, and A begins at `floor`.
    """
    count = onward = since = 0
    for k in range(len(seeds)):
        j = signed(at(seeds, k))
        if j < onward:
            continue
        i, size = _source(texts, signed(at(sources, k)), j, floor, limits.seed)
        if not size:
            continue
        row, onward = out[count], j + size - limits.seed + 1
        own = runs[: _passage(texts, i, j, since, limits, runs, row)]
        if _is_copy(texts, own, limits, tables, k + 1, row):
            onward = max(onward, row[B_END] - limits.seed // 2)
            count = _placed(out, count, limits.length)
        elif row[B_END] - j > 8 * limits.length:  # a table, whose every row would find it again
            onward = since = row[B_END]
    return count
