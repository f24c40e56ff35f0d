"""What is copied within code or prose, and a few lines about it for a person."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from seqpat.alignment.passages import Passages, Rule, copied_passages
from seqpat.alignment.passages.report import percent
from seqpat.core import Content, Result, SequenceSet
from seqpat.core.intervals import covered, in_buffer
from seqpat.core.previews import counted, printable
from seqpat.repeats.families import both_copies, number_families
from seqpat.repeats.phrases.index import PhraseIndex
from seqpat.repeats.phrases.ranking import Phrases, best_phrases

_SHOWN, _PLACES, _LINES, _WIDTH = 10, 4, 2, 92  # families; places, lines and characters of each
_SHORTEST_PHRASE = 4  # words


def passages_in(texts: SequenceSet, rule: Rule, threads: int | None) -> Passages:
    """Each copy with its source, numbered by `family`."""
    found = copied_passages(texts, rule, threads)
    starts, ends = both_copies(texts, found).reshape(2, 2, -1).transpose(0, 2, 1).copy()
    families = number_families(texts, starts, ends) if len(found) else found["score"]
    columns = dict(found.columns)
    text = columns.pop("text")  # it stays the last
    return Passages(columns | {"family": families, "text": text}, found.aside, a=texts, b=texts)


@dataclass(frozen=True, eq=False, repr=False)
class CopySummary(Result):
    """What `summarize_repeats` returns for code and prose. It prints as the report."""

    sequences: SequenceSet
    pairs: Passages
    phrases: Phrases | None
    """For prose: the most telling ones that are too short to be passages."""
    rule: str

    formats = ("text",)
    figure = "repeats"

    def contents(self, formats: Collection[str]) -> Iterator[tuple[str, Content]]:
        return ((form, [str(self)]) for form in formats)

    @property
    def share(self) -> float:
        """How much of the input lies in a copy or its source."""
        return covered(*both_copies(self.sequences, self.pairs)) / len(self.sequences.codes)

    def __repr__(self) -> str:
        texts, unit = self.sequences, self.sequences.alphabet.unit[:-1]
        spare = covered(*in_buffer(texts, self.pairs, "b_")) / len(texts.codes)
        lines = [
            f"{texts.source}: {counted(len(texts), 'text')}, {counted(len(texts.codes), unit)}",
            f"{self.share:.1%} of it is repetitive, and {spare:.1%} repeats an earlier passage.",
            "",
            f"Copied passages: {len(self.pairs):,} ({self.rule})",
        ]
        count = int(self.pairs["family"].max(initial=0))
        for family in range(1, min(count, _SHOWN) + 1):
            lines += ["", *self._family_lines(self.pairs[self.pairs["family"] == family])]
        if count > _SHOWN:
            lines += ["", f"  and {count - _SHOWN:,} smaller sets of copies, in 'repeats pairs'"]
        return "\n".join([*lines, *self._phrase_lines()]) + "\n"

    def _family_lines(self, rows: Passages) -> Iterator[str]:
        """Its longest pair and then its other copies, with the start of their text."""
        source, copies = next(rows.excerpts("a")), list(islice(rows.excerpts("b"), _PLACES - 1))
        size = counted(source.end - source.start, self.sequences.alphabet.unit[:-1])
        times = f", {len(rows):,} times in whole or in part" * (len(rows) > 1)
        yield f"  {size}, {percent(rows['identity'][0])} identical{times}"
        places = [each.place for each in (source, *copies)] + ["..."] * (len(rows) >= _PLACES)
        yield "    " + "  ".join(places)
        lines = [line.strip() for _, line in source.numbered_lines()]
        if self.phrases is not None:
            from textwrap import wrap

            lines = wrap(printable(" ".join(source.text[: 4 * _WIDTH].split())), _WIDTH)
        yield from (f"    | {line[:_WIDTH]}" for line in lines[:_LINES])

    def _phrase_lines(self) -> Iterator[str]:
        if self.phrases is not None and len(self.phrases):
            yield from ("", "Shorter phrases that recur:")
            top = self.phrases[: _SHOWN // 2]
            for row in top[np.argsort(-top["count"], kind="stable")]:
                first = printable(row["lines"].partition(",")[0])
                at = f"line {first}" if first.isdecimal() else first
                yield f"  {row['count']:5,} times  {printable(row['text'])}  (first at {at})"


def summarize_copies(texts: SequenceSet, threads: int | None) -> CopySummary:
    rule, phrases = Rule.of(texts), None
    if rule.unit == "words":
        phrases, _ = best_phrases(PhraseIndex.of(texts), _SHORTEST_PHRASE, 2, 10 * _SHOWN)
        phrases = phrases[(phrases["score"] > 0) & (phrases["length"] < rule.length)]
    return CopySummary(texts, passages_in(texts, rule, threads), phrases, str(rule))
