"""Letters without a header: one sequence, wrapped or printed, or else a sequence a line."""

import re
from itertools import pairwise

from seqpat.core import BITS, DNA, PROTEIN, Alphabet, SequenceSet
from seqpat.core.encoding import TEXT, from_letters, infer_alphabet
from seqpat.errors import DataError
from seqpat.io.files import notice
from seqpat.io.letters import USUAL_WIDTHS, in_blocks, is_printed, letters_of, words_of

_HEADING = re.compile(r'\A(\s*)"?(?:seq|sequences?|peptides?)"?[^\S\n]*(?=\n)', re.IGNORECASE)
_FIRST_NUMBER, _LAST_NUMBER = re.compile(r"^\s*(\d+)\s*[A-Za-z]"), re.compile(r"\s(\d+)\s*$")
NO_SEQUENCES = "it is not FASTA, FASTQ, GenBank, another format of sequences or bare letters"
_WIDTHS = range(30, 121)  # of wrapped lines; primers and peptides are shorter, and reads longer


def is_numbered(lines: list[str]) -> bool:
    """Whether numbers beside the lines count their letters, and are no names or abundances."""
    sizes = [(line, size) for line in lines if (size := sum(map(len, words_of(line))))]
    for pattern, side in ((_FIRST_NUMBER, 0), (_LAST_NUMBER, 1)):
        found = [(int(m[1]), size) for line, size in sizes if (m := pattern.search(line))]
        steps = (b[0] - a[0] == (a, b)[side][1] for a, b in pairwise(found))
        if found and len(found) >= max(len(sizes) - 1, min(len(sizes), 2)) and all(steps):
            return True
    return False


def _is_wrapped(rows: list[list[str]]) -> bool:
    """Lines of one length alone may as well be reads or aligned sequences."""
    *full, last = (sum(map(len, words)) for words in rows)
    if len(set(full)) > 1 or last > full[0]:
        return False
    if len(rows[0]) > 1 and in_blocks(rows[0]):
        return True
    # The odder the width, the more full lines it takes to rule out chance.
    least = 1 if full[0] in USUAL_WIDTHS else 2 if full[0] in (30, 40) else 3
    return last < full[0] and full[0] in _WIDTHS and len(full) >= least


def _are_unbroken(lines: list[str], places: list[int]) -> bool:
    """A comment or a blank line may part two sequences, unless the text is double-spaced."""
    steps = {b - a for a, b in pairwise(places)}
    between = "".join(lines[places[0] + 1 : places[-1] : 2])
    return steps == {1} or (steps == {2} and len(places) > 2 and not between.strip())


def parse_bare(text: str, name: str, alphabet: Alphabet | str | None) -> SequenceSet:
    """One sequence. Prose also consists of letters, and is told apart by its shape."""
    lines = _HEADING.sub(r"\1", text).split("\n")
    filled = {k: words for k, words in enumerate(map(words_of, lines)) if words}
    rows = list(filled.values())
    if alphabet is None:
        words = [word for row in rows for word in row]
        found = infer_alphabet("".join(words).encode())
        if not (found in (DNA, BITS) or (found == PROTEIN and is_printed(words))):
            raise DataError(
                NO_SEQUENCES,
                "begin each name with '>', or head a table's column 'sequence', or pass `per_line` "
                "for a sequence a line, or read it as a stream with `symbols` (events, code, "
                "prose, chars, words, lines or bytes) or `column`",
            )
    letters = letters_of(lines, 1)
    if len(letters) < sum(len(word) for row in rows for word in row):
        rows.pop()  # a closing END
    is_one = len(rows) < 2 or is_numbered(lines)
    is_one = is_one or (_is_wrapped(rows) and _are_unbroken(lines, list(filled)[: len(rows)]))
    if not is_one and alphabet != TEXT:
        raise DataError(
            f"its {len(rows):,} lines may be one sequence or as many",
            "pass `per_line` for a sequence a line, or put a line '>name' above each sequence",
        )
    if len(rows) > 1:
        notice("it has no header, and its %s lines are read as one sequence", f"{len(rows):,}")
    return from_letters([letters], [name], alphabet, or_text=False)


def parse_lines(text: str, alphabet: Alphabet | str | None) -> SequenceSet:
    """A sequence for each line that is not blank, named by the line's number."""
    if text.lstrip().startswith(">"):
        raise DataError("it is FASTA, whose records are already apart", "leave out `per_line`")
    lines = map(str.strip, _HEADING.sub(r"\1", text).split("\n"))
    filled = {str(number): line for number, line in enumerate(lines, 1) if line}
    return from_letters(list(filled.values()), list(filled), alphabet)
