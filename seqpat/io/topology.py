"""The ways in which a FASTA header, or the GFF3 above it, says that a record is a circle."""

import re
from collections.abc import Iterator, Sequence

_TAG = re.compile(
    r"""
    \[? (?<![^\s;,|\[]) (?:
        (?:suggest|is_?)?circular \s?[=:]\s? (?:true|yes|[yt1]) # Unicycler, Canu, Dragonflye
      | topology \s?[=:]\s? circular                            # NCBI, Bakta, SKESA
      | XO:i:1                                                  # Raven
    ) (?![\w.]) ]?
    | [(\[] circular [)\]]                                      # GetOrganelle
    | (?: ^ | (?<=\dbp) | (?<=\d\sbp) ) [\s,]* (?:(?:[ds]s-)?DNA\s+)? circular (?:\s+DNA)? \s*$
    """,
    re.IGNORECASE | re.VERBOSE,
)
_NAME = re.compile(
    r"""
    (?:^|\.|^h\d) [puc]?tg\d{6}c $                              # hifiasm, miniasm
    | \d_Circ (?:_|$) | _circular-yes | _type_circular            # SKESA, myloasm, SPAdes
    """,
    re.VERBOSE,
)
_LINEAR = "circular=false"
_LANDMARK = re.compile(r"^([^\t\n]+)\t.*[\t;]Is_circular=true", re.MULTILINE | re.IGNORECASE)


def is_circular(name: str, description: str) -> bool:
    """The bare word does not count in a sentence: there are circular RNAs, and their genes."""
    said = _TAG.search(description) or _NAME.search(name) or ("irc" in name and _TAG.search(name))
    return bool(said) and _LINEAR not in description


def _lines_with(text: str, *marks: str) -> Iterator[int]:
    """A mark's first letter is looked for by itself, which is far quicker if there is none."""
    for mark in (mark for mark in marks if mark[0] in text):
        line, start = 0, 0
        while (found := text.find(mark, start)) >= 0:
            line, start = line + text.count("\n", start, found), found
            yield line
            start += 1


def circles_among(names: Sequence[str], descriptions: Sequence[str]) -> list[int]:
    """The records that are circular. Only the few headers that may say so are parsed."""
    rows = {
        *_lines_with("\n".join(names), "irc", "tg0"),
        *_lines_with("\n".join(descriptions), "rcular", "ULAR", "XO:i:1"),
    }
    return [k for k in rows if is_circular(names[k], descriptions[k])]


def circular_landmarks(gff: str) -> set[str]:
    return set(_LANDMARK.findall(gff))


def with_topology(name: str, description: str, circular: bool) -> str:
    """A description that says what is true now. A part of a circle is none."""
    if is_circular(name, description) == circular:
        return description
    if circular:
        return f"{description.replace(_LINEAR, '').strip()} circular=true".strip()
    rest = " ".join(_TAG.sub("", description).split())
    return f"{rest} {_LINEAR}".strip() if is_circular(name, rest) else rest
