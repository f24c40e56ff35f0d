"""Passages for a person to read: code as the lines of a diff, and prose as two paragraphs."""

from collections.abc import Iterable, Iterator
from math import floor
from typing import NamedTuple

from seqpat.core.previews import counted, printable
from seqpat.core.traces import Trace

_WIDTH = 100


class Excerpt(NamedTuple):
    name: str
    trace: Trace
    start: int
    end: int

    @property
    def span(self) -> tuple[int, int]:
        """Its first line and its last."""
        assert self.trace.lines is not None
        return int(self.trace.lines[self.start]), int(self.trace.lines[self.end - 1])

    @property
    def place(self) -> str:
        """As editors and terminals take it: `file:10-25`."""
        return printable(self.name) + ":" + "-".join(map(str, dict.fromkeys(self.span)))

    @property
    def text(self) -> str:
        return self.trace.excerpt(self.start, self.end)

    def numbered_lines(self) -> list[tuple[int, str]]:
        """The first is shown from its start, and blank ones are left out."""
        assert self.trace.text is not None and self.trace.spans is not None
        whole, first = self.trace.text, int(self.trace.spans[self.start, 0])
        before = whole[whole.rfind("\n", 0, first) + 1 : first]
        before = before if len(before) < _WIDTH else "... "
        lines = (before + self.text).expandtabs(4).split("\n")
        return [(k, printable(s).rstrip()) for k, s in enumerate(lines, self.span[0]) if s.strip()]


def percent(identity: float) -> str:
    """Rounded down, so that only a perfect copy has 100%."""
    return f"{floor(100 * identity + 1e-6)}%"


def _diff(a: Excerpt, b: Excerpt) -> Iterator[str]:
    """Each line with its number in A and in B. Lines that differ only in spaces are shown once."""
    from difflib import SequenceMatcher

    old, new = a.numbered_lines(), b.numbered_lines()
    a_keys, b_keys = (["".join(line.split()) for _, line in lines] for lines in (old, new))
    for change, i, i_end, j, j_end in SequenceMatcher(None, a_keys, b_keys).get_opcodes():
        if change == "equal":
            both = zip(old[i:i_end], new[j:j_end], strict=True)
            yield from (f"{left:6}{right:6}    {line}" for (left, _), (right, line) in both)
        else:
            yield from (f"{number:6}{'':6}  - {line}" for number, line in old[i:i_end])
            yield from (f"{'':6}{number:6}  + {line}" for number, line in new[j:j_end])


def _paragraphs(a: Excerpt, b: Excerpt) -> Iterator[str]:
    from textwrap import wrap

    old, new = (printable(" ".join(each.text.split())) for each in (a, b))
    for mark, text in [(" ", new)] if old == new else [("-", old), ("+", new)]:
        yield from (f"  {mark} {line}" for line in wrap(text, _WIDTH - 4))


def format_passages(rows: Iterable[tuple[Excerpt, Excerpt, float]], unit: str) -> Iterator[str]:
    for a, b, identity in rows:
        size = counted(b.end - b.start, unit[:-1])
        title = f"{a.place}  {b.place}  ({size}, {percent(identity)} identical)"
        yield "\n".join([title, *(_diff if unit == "tokens" else _paragraphs)(a, b), "", ""])
