"""All the kinds of repeat that suit an alphabet, and a few lines about them for a person."""

from base64 import b64encode
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from html import escape
from typing import Any

import numpy as np

from seqpat.alignment.passages import are_texts
from seqpat.compute import Client, public_call
from seqpat.core import (
    DNA,
    PROTEIN,
    Alphabet,
    Array,
    Content,
    Matches,
    Regions,
    Result,
    SequenceLike,
    SequenceSet,
)
from seqpat.core.intervals import covered, in_buffer, line_columns
from seqpat.core.levels import are_levels
from seqpat.core.previews import counted, printable
from seqpat.core.sets import describe
from seqpat.io import as_sets
from seqpat.kmers import kmer_length
from seqpat.repeats.circles import cut_at_origins
from seqpat.repeats.copies import CopySummary, summarize_copies
from seqpat.repeats.families import both_copies, family_copies
from seqpat.repeats.pairs.listing import PairBatches, pair_search
from seqpat.repeats.phrases.index import PhraseIndex
from seqpat.repeats.phrases.ranking import Phrases, best_phrases
from seqpat.repeats.tandem.search import TandemRepeats, tandem_repeats

_SHOWN, _PLACES, _WIDTH = 5, 3, 60  # rows, places and characters: the report fits one screen


@dataclass(frozen=True, eq=False, repr=False)
class RepeatSummary(Result):
    """What `summarize_repeats` returns. It prints as the report."""

    sequences: SequenceSet
    tandem: TandemRepeats
    pairs: Matches | None
    """For DNA and protein."""
    phrases: Phrases | None
    """For any other alphabet: the most telling ones."""
    elsewhere: Array
    """The starts and the ends of the intervals of the set's buffer that recur somewhere else."""
    rule: str
    """What it takes to recur."""

    formats = ("text",)
    figure = "repeats"

    def contents(self, formats: Collection[str]) -> Iterator[tuple[str, Content]]:
        return ((form, [str(self)]) for form in formats)

    @property
    def share(self) -> float:
        """How much of the input lies in any repeat."""
        return self._share(*np.hstack([in_buffer(self.sequences, self.tandem), self.elsewhere]))

    @cached_property
    def copies(self) -> Regions | None:
        """The copies of each family of pairs."""
        return None if self.pairs is None else family_copies(self.sequences, self.pairs)

    def __repr__(self) -> str:
        title = self.sequences.source or self.sequences.names[0]
        lines = [f"{title}: {describe(self.sequences)}", f"{self.share:.1%} of it is repetitive."]
        lines += ["", *self._tandem_lines(), "", *self._family_lines(), *self._phrase_lines()]
        return "\n".join(lines) + "\n"

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, Any]:
        """The report above its figure. A notebook shows only one kind of content."""
        picture = b64encode(super()._repr_mimebundle_()["image/png"]).decode()
        image = f'<img alt="The repeats along the dot plot" src="data:image/png;base64,{picture}">'
        return {"text/html": f"<pre>{escape(str(self))}</pre>{image}"}

    def _share(self, starts: Array, ends: Array) -> float:
        return covered(*cut_at_origins(self.sequences, starts, ends)) / max(
            len(self.sequences.codes), 1
        )

    def _places(self, regions: Regions) -> str:
        shown = regions[:_PLACES]
        firsts, lasts = shown["start"] + 1, shown["end"]
        prefixes = [f"{name}:" * (len(self.sequences) > 1) for name in shown["name"]]
        if lines := line_columns(self.sequences, shown):
            firsts, lasts = lines["first_line"], lines["last_line"]
            spans = zip(prefixes, firsts, lasts, strict=True)
            prefixes = [f"{name} line{'s' * int(a < b)} ".lstrip() for name, a, b in spans]
        places = [
            f"{prefix}{first:,}" + f"-{last:,}" * int(last > first)
            for prefix, first, last in zip(prefixes, firsts, lasts, strict=True)
        ]
        return "  ".join(places) + "  ..." * (len(regions) > _PLACES)

    def _tandem_lines(self) -> Iterator[str]:
        arrays = self.tandem
        share = self._share(*in_buffer(self.sequences, arrays))
        yield f"Tandem repeats: {share:.1%}, in {counted(len(arrays), 'array')}"
        main = arrays[np.argsort(-arrays["score"], kind="stable")[:_SHOWN]]
        width = _WIDTH if self.pairs is None else _WIDTH // 2  # letters say less than words
        columns = {
            "period": [
                f"{period:,}" + f" (in {order:,})" * bool(order)
                for period, order in zip(main["period"], main["higher_order"], strict=True)
            ],
            "copies": [f"{copies:,.1f}" for copies in main["copies"]],
            "identity": [f"{identity:.0%}" for identity in main["identity"]],
            "where": [self._places(main[k : k + 1]) for k in range(len(main))],
            "unit": [_one_line(unit, width) for unit in main["consensus"]],
        }
        yield from _laid_out(columns, 3)

    def _family_lines(self) -> Iterator[str]:
        if self.pairs is None or self.copies is None:
            return
        count = int(self.pairs["family"].max(initial=0))
        families = "1 family" if count == 1 else f"{count:,} families"
        yield f"Dispersed repeats: {self._share(*self.elsewhere):.1%}, in {families} ({self.rule})"
        # Copies that all overlap are a tandem array, which is told above.
        numbers = np.flatnonzero(np.bincount(self.copies["family"]) > 1)[: 2 * _SHOWN].tolist()
        copies = [self.copies[self.copies["family"] == number] for number in numbers]
        identities = [self.pairs["identity"][self.pairs["family"] == number] for number in numbers]
        columns = {
            "family": list(map(str, numbers)),
            "copies": [f"{len(own):,}" for own in copies],
            "length": [f"{np.median(own['end'] - own['start']):,.0f}" for own in copies],
            "identity": [f"{np.median(own):.0%}" for own in identities],
            "where": list(map(self._places, copies)),
        }
        yield from _laid_out(columns, 4)

    def _phrase_lines(self) -> Iterator[str]:
        if self.phrases is None:
            return
        yield f"Repeated phrases: {self._share(*self.elsewhere):.1%} ({self.rule})"
        rows = [self.phrases[k : k + 1] for k in range(len(self.phrases))]
        columns = {
            "count": [f"{count:,}" for count in self.phrases["count"]],
            "length": [f"{length:,}" for length in self.phrases["length"]],
            "phrase": [_one_line(phrase, _WIDTH) for phrase in self.phrases["phrase"]],
            "where": [self._places(row.occurrences()) for row in rows],
        }
        yield from _laid_out(columns, 2)


class CycleSummary(RepeatSummary):
    """That of measurements, whose `tandem` repeats are cycles."""

    @property
    def share(self) -> float:
        """How much of the variance around the trend the cycles explain."""
        cycles = self.tandem
        explained = cycles["strength"] @ (cycles["end"] - cycles["start"])
        return min(float(explained) / len(self.sequences.codes), 1)

    def __repr__(self) -> str:
        records, cycles = self.sequences, self.tandem
        size = counted(len(records), "record"), counted(len(records.codes), "measurement")
        lines = [f"{records.source or records.names[0]}: {', '.join(size)}"]
        if not len(cycles):
            return f"{lines[0]}\nNo cycle of three or more copies stands out from its noise.\n"
        lines += [f"Cycles explain {self.share:.1%} of its variance around the trend.", ""]
        main = cycles[np.sort(np.argsort(-cycles["strength"], kind="stable")[: 2 * _SHOWN])]
        names = [f"{name}: " * (len(records) > 1) for name in main["name"]]
        firsts, lasts = (
            main.get("first_time", main["start"] + 1),
            main.get("last_time", main["end"]),
        )
        columns = {
            "period": [f"{'about ' * (not row['steady'])}{row['period']:.12g}" for row in main],
            "duration": main["duration"].tolist(),
            "copies": [f"{copies:,.1f}" for copies in main["copies"]],
            "strength": [f"{share:.0%}" for share in main["strength"]],
            "p-value": [f"{p_value:.1g}" for p_value in main["p_value"]],
            "where": list(map(printable, map("{}{} to {}".format, names, firsts, lasts))),
        }
        columns = {title: cells for title, cells in columns.items() if any(cells)}
        return "\n".join([*lines, *_laid_out(columns, len(columns) - 1)]) + "\n"


def _one_line(text: str, width: int) -> str:
    """The start of a user's text, with nothing in it that a terminal would obey."""
    text = printable(text[: width + 1].replace("\n", " | "))
    return text if len(text) <= width else text[: width - 3] + "..."


def _laid_out(columns: dict[str, list[str]], numeric: int) -> Iterator[str]:
    """Indented rows under their header, if there are any. The first columns are flush right."""
    padded = [
        [(cell.rjust if k < numeric else cell.ljust)(max(map(len, cells))) for cell in cells]
        for k, cells in enumerate([title, *values] for title, values in columns.items())
    ]
    if len(padded[0]) > 1:
        yield from ("  " + "  ".join(row).rstrip() for row in zip(*padded, strict=True))


@public_call
def summarize_repeats(
    sequences: SequenceLike,
    *,
    alphabet: Alphabet | str | None = None,
    seed: int = 0,
    threads: int | None = None,
    client: Client | None = None,
) -> RepeatSummary | CopySummary:
    """Tandem repeats, with families of pairs in DNA and protein and phrases in anything else.

    Of code and prose, it tells the copied passages, and of measurements the cycles.
    """
    from seqpat.repeats.pairs.seeding import identity_chance

    (found,) = as_sets(sequences, alphabet=alphabet)
    if are_texts(found):
        return summarize_copies(found, threads)
    tandem = tandem_repeats(found, threads=threads)
    if are_levels(found.alphabet):
        return CycleSummary(found, tandem, None, None, np.empty((2, 0), np.int64), "")
    if found.alphabet in (DNA, PROTEIN):
        search = pair_search(found, seed=seed, threads=threads, tandem=tandem)
        pairs = PairBatches(search).whole()
        return RepeatSummary(found, tandem, pairs, None, both_copies(found, pairs), str(search))
    index, cells = PhraseIndex.of(found), (len(found.codes) + 1) ** 2
    length = max(2, kmer_length(cells, identity_chance(found), expected_hits=1))
    phrases, _ = best_phrases(index, 2, 2, 2 * _SHOWN)
    rule = f"counting those of {length} {found.alphabet.unit} or more"
    phrases = phrases[phrases["score"] > 0]
    return RepeatSummary(found, tandem, None, phrases, np.array(index.repeated(length)), rule)
