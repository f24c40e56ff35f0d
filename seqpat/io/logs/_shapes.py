"""One pass over a log's bytes: each line's time stamp, and its shape.

A shape is the line with `<*>` for each number, address and path, and `<@>` for its time stamp.
Millions of lines have a few thousand shapes, and only those reach Python.
"""

from typing import NamedTuple

import numpy as np

from seqpat.compute.jit import bare_kernel, piece
from seqpat.core import Array

LONGEST_SHAPE = 1024  # bytes; the rest of a line says nothing more of its kind
STAMP_WINDOW = 120  # bytes in which a plain line's time stamp begins

_LETTER, _HEX, _DIGIT, _SLASH, _JOINT, _SPACE, _IN_PATH = (1 << k for k in range(7))
_ALNUM = _LETTER | _HEX | _DIGIT
_ATOM = _ALNUM | _SLASH | _JOINT
_NEWLINE, _BLANK, _QUOTE, _BACKSLASH, _COLON, _DOT, _EQUALS = b'\n "\\:.='
_OPEN, _CLOSE, _LESS, _MORE, _STAR, _AT, _MINUS = b"{}<>*@-"
_ANY_DIGITS, _ONE_DIGIT, _ONE_LETTER, _U, _N = b"90aun"
_WIDE = 0xE0  # from here, the first bytes of characters in scripts that have no spaces
_MSG, _MESSAGE, _LOG = (int.from_bytes(key) for key in (b"msg", b"message", b"log"))
_LOWER = 0x20


def _classes() -> Array:
    classes = np.zeros(256, np.uint8)
    for kind, members in (
        (_LETTER, bytes(k for k in range(_WIDE) if k > 127 or chr(k).isalpha()) + b"_"),
        (_HEX, b"abcdefABCDEF"),
        (_DIGIT, b"0123456789"),
        (_SLASH, b"/\\"),
        (_JOINT, b".-@$+%~"),
        (_SPACE, bytes(range(33))),
        (_IN_PATH, b"?&=#*!:,;"),
    ):
        classes[list(members)] = kind
    return classes


_CLASSES = _classes()


class Lines(NamedTuple):
    """A row for each line."""

    shapes: Array
    """Its number among the shapes of this text, or -1 if it is blank."""
    indented: Array
    stamps: Array
    """Bytes, padded with zeros."""
    stamp_sizes: Array


class Shapes(NamedTuple):
    pool: Array
    """Their bytes, each from a multiple of 8 and padded with spaces."""
    pool_words: Array
    ends: Array
    hashes: Array
    slots: Array
    """A hash table of their numbers, with -1 where it is free."""


@piece
def _stamp_end(text: Array, at: int, forms: Array, form: int) -> int:
    """Of a stamp of this form, or 0. The line's end matches nothing."""
    for k in range(forms.shape[1]):
        wanted, kind = forms[form, k], _CLASSES[text[at]]
        if wanted == 0:
            break
        if wanted in (_ANY_DIGITS, _ONE_DIGIT):
            fits = kind == _DIGIT
        else:
            fits = kind & (_LETTER | _HEX) != 0 if wanted == _ONE_LETTER else text[at] == wanted
        if not fits:
            return 0
        at += 1
        while (wanted == _ANY_DIGITS and _CLASSES[text[at]] == _DIGIT) or (
            wanted == _BLANK and text[at] == _BLANK
        ):
            at += 1
    return at


@piece
def _find_stamp(text: Array, start: int, end: int, forms: Array) -> tuple[int, int]:
    for form in range(len(forms)):
        before = 0
        for at in range(start, end):
            kind = _CLASSES[text[at]]
            if kind & _ALNUM and not before & _ATOM:
                stop = _stamp_end(text, at, forms, form)
                if stop:
                    return at, stop
            before = kind
    return -1, -1


@piece
def _has_fields(text: Array, at: int) -> bool:
    """Whether a line begins as JSON does, or with `key=`."""
    if text[at] == _OPEN:
        return True
    while _CLASSES[text[at]] & _ALNUM:
        at += 1
    return bool(text[at] == _EQUALS)


@piece
def _message_field(text: Array, at: int, end: int) -> tuple[int, int]:
    """The string of the outermost key that names the message, without its quotes."""
    first, last, depth, best, key = -1, -1, 0, 1 << 30, 0
    while at < end:
        byte = text[at]
        if byte == _QUOTE:
            opened, own = at + 1, 0
            at += 1
            while at < end and text[at] != _QUOTE:
                own = own << 8 | text[at] | _LOWER
                at += 2 if text[at] == _BACKSLASH else 1
            rank = 2 * depth + (key == _LOG)
            if key in (_MSG, _MESSAGE, _LOG) and rank < best and at > opened:
                first, last, best = opened, min(at, end), rank
            key = own if at + 1 < end and text[at + 1] in (_COLON, _BLANK) else 0
        elif _CLASSES[byte] & _ALNUM:
            key = (key << 8 if _CLASSES[text[at - 1]] & _ALNUM else 0) | byte | _LOWER
        elif byte not in (_COLON, _BLANK, _EQUALS):
            depth += (byte == _OPEN) - (byte == _CLOSE)
            key = 0
        at += 1
    return first, last


@piece
def _unescape(text: Array, at: int, end: int) -> int:
    """Rewrite a string in place, up to its first line break, and give its new end."""
    out = at
    while at < end:
        byte, size = text[at], 1
        if byte == _BACKSLASH:
            byte, size = text[at + 1], 2
            if byte == _N:
                break
            if byte == _U and at + 6 <= end:
                code, size = 0, 6
                for k in range(at + 2, at + 6):
                    code = code << 4 | (text[k] & 15) + 9 * (text[k] >> 6)
                code = _BLANK if 0xD800 <= code < 0xE000 else code
                if code >= 0x800:
                    text[out], text[out + 1] = 0xE0 | code >> 12, 0x80 | code >> 6 & 63
                    out += 2
                elif code >= 0x80:
                    text[out] = 0xC0 | code >> 6
                    out += 1
                byte = code if code < 0x80 else 0x80 | code & 63
            elif _CLASSES[byte] & _ALNUM:
                byte = _BLANK
        text[out] = byte
        out, at = out + 1, at + size
    text[out] = _BLANK
    return out


@piece
def _atom(text: Array, start: int, end: int) -> tuple[int, bool]:
    """Where a word or a value ends, and whether it is a value."""
    at, seen, digits, slashes, allowed = start, 0, 0, 0, _ATOM
    while at < end:
        kind = _CLASSES[text[at]]
        if not kind & allowed or (text[at] == _DOT == text[at + 1] and not slashes):
            break
        seen |= kind
        digits += kind == _DIGIT
        if kind == _SLASH:
            slashes += 1 + (at == start)
            allowed |= _IN_PATH if slashes > 1 else 0
        at += 1
    while at > start + 1 and _CLASSES[text[at - 1]] & (_JOINT | _IN_PATH):
        at -= 1
    size = at - start
    if text[at] == _COLON and _CLASSES[text[at + 1]] == _CLASSES[text[at + 2]] == _SLASH:
        return at, True  # the scheme of an address
    if digits:  # ssh2 and eth0 may be words
        is_name = digits == 1 and size > 3 and seen & _LETTER != 0 and not seen & (_JOINT | _SLASH)
        return at, not is_name or _CLASSES[text[start]] == _DIGIT
    if seen & _ALNUM == _HEX:  # no word is so long, and a pair between colons is of an address
        by_colon = _COLON in (text[start - 1], text[at]) and _CLASSES[text[at + 1]] != _SPACE
        return at, size > 7 or (size in (2, 4) and by_colon) or slashes > 1
    return at, slashes > 1 and (size > 1 or _CLASSES[text[start - 1]] == _SPACE)


@piece
def _put_mark(pool: Array, out: int, mark: int) -> int:
    pool[out], pool[out + 1], pool[out + 2] = _LESS, mark, _MORE
    return out + 3


@piece
def _mask(text: Array, at: int, end: int, stamp: tuple[int, int], pool: Array, out: int) -> int:
    """Write a line's shape, and give its end."""
    first = out
    while at < end and out < first + LONGEST_SHAPE:
        byte, stop, mark = text[at], at + 1, 0
        kind = _CLASSES[byte]
        if kind == _SPACE:
            if out > first and pool[out - 1] != _BLANK:
                pool[out] = _BLANK
                out += 1
            at = stop
            continue
        if at == stamp[0]:
            stop, mark = stamp[1], _AT
        elif kind & (_ALNUM | _SLASH) or (byte == _MINUS and _CLASSES[text[at + 1]] == _DIGIT):
            stop, is_value = _atom(text, at, end)
            mark = _STAR if is_value or stop - at > LONGEST_SHAPE // 8 else 0
        elif byte >= _WIDE:
            while stop < min(end, at + 4) and text[stop] >> 6 == 2:
                stop += 1
        if mark:
            out = _put_mark(pool, out, mark)
        else:
            for k in range(at, stop):
                pool[out] = text[k]
                out += 1
        at = stop
    return out - (out > first and pool[out - 1] == _BLANK)


@piece
def _number_of(shapes: Shapes, count: int, end: int) -> int:
    """That of the shape which was just written after the `count` known ones."""
    while end % 8:
        shapes.pool[end] = _BLANK
        end += 1
    code = np.uint64(0)
    for k in range(shapes.ends[count] // 8, end // 8):
        code = (code ^ shapes.pool_words[k]) * np.uint64(0x9E3779B97F4A7C15)
        code ^= code >> np.uint64(29)
    slot = np.int64(code >> np.uint64(32)) & (len(shapes.slots) - 1)
    while shapes.slots[slot] >= 0 and shapes.hashes[shapes.slots[slot]] != code:
        slot = (slot + 1) & (len(shapes.slots) - 1)
    if shapes.slots[slot] < 0:
        shapes.slots[slot], shapes.hashes[count], shapes.ends[count + 1] = count, code, end
    return int(shapes.slots[slot])


@bare_kernel
def shape_lines(text: Array, breaks: Array, forms: Array, lines: Lines, shapes: Shapes) -> int:
    """Fill in the lines between these breaks, and count their shapes. The text is spoiled."""
    count = 0
    for line in range(len(breaks) - 1):
        start, end = breaks[line] + 1, breaks[line + 1]
        while start < end and text[start] <= _BLANK:
            start += 1
        has_fields = _has_fields(text, start)
        reach = end if has_fields else min(end, start + STAMP_WINDOW)
        stamp = _find_stamp(text, start, reach, forms)
        size = min(stamp[1] - stamp[0], lines.stamps.shape[1])
        for k in range(size):
            lines.stamps[line, k] = text[stamp[0] + k]
        lines.stamp_sizes[line] = size
        lines.indented[line] = start > breaks[line] + 1 and not 0 <= stamp[0] - start < 2
        if has_fields:
            first, last = _message_field(text, start, end)
            if first >= 0:
                start, end, stamp = first, _unescape(text, first, last), (-1, -1)
        out = _mask(text, start, end, stamp, shapes.pool, shapes.ends[count])
        if has_fields and out == shapes.ends[count]:  # a blank message is no blank line
            out = _put_mark(shapes.pool, out, _STAR)
        number = _number_of(shapes, count, out) if out > shapes.ends[count] else -1
        lines.shapes[line] = number
        count += number == count
    return count
