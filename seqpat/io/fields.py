"""The fields of a header or a lineage: by number, by key or by taxonomic rank."""

import re

_RANKS = {
    **dict.fromkeys(("domain", "kingdom"), "[dk]"),
    **{rank: rank[0] for rank in ("phylum", "class", "order", "family", "genus", "species")},
    **{letter: letter for letter in "dkpcofgs"},
}
_LINEAGES = ("tax", "taxonomy", "lineage")
_BORDER = re.compile(r"[|;] *\t?|\t+")
_NEXT_KEY = r"[\s,;]+[\[/]?[\w.-]+="
_END_TAGS = re.compile(r"(?:\s+(?:\[[^]=]+=[^]]*\]|circular=true))+\s*$")
_NO_TAXON = re.compile(r"[a-z]__")


def whole_header(name: str, description: str) -> str:
    """A header again, with a tab where the space after its name also ends a field.

    It does not within a lineage, between bars, or in the middle of a species' name.
    """
    if description.startswith("|"):  # as NCBI Virus writes it
        return name + description
    last = _BORDER.split(name)[-1]
    in_lineage = ";" in name and not re.fullmatch(r"\w+=[\d.]+", last)
    before_bar = re.match(r"[^;|\t]*\|", description) and ("|" in name or last.isalpha())
    in_species = "|" in name and re.fullmatch(r"[A-Z][a-z]+ [a-z]", f"{last} {description[:1]}")
    runs_on = in_lineage or before_bar or in_species or not _BORDER.search(name + description)
    return name + (" " if runs_on else "\t") + description


def _numbered(text: str, number: int) -> str:
    cells = text.split()
    if _BORDER.search(text):
        cells = _BORDER.split(_END_TAGS.sub("", text).strip("|; \t"))
    return cells[number - (number > 0)] if 0 < abs(number) <= len(cells) else ""


def _keyed(text: str, key: str) -> str | None:
    """A value ends with its bracket or quote, after a number, or at a border or the next key."""
    tag, borders = re.escape(key), r"|\t" if key.casefold() in _LINEAGES else r";|\t"
    value = rf'"([^"]*)|([-+]?[\d.]+(?= ))|((?:(?!{_NEXT_KEY})[^{borders}])*)'
    found = re.search(rf"\[{tag}=((?:\[[^]]*\]|[^]])*)|(?<![^\s;|]){tag}=(?:{value})", text)
    return "".join(found.groups("")).rstrip("; ") if found else None


def _ranked(text: str, rank: str) -> str:
    """As QIIME, GTDB and UNITE (g__X), SINTAX (g:X) and RDP (X;genus) name a taxon."""
    letter, text = _RANKS[rank], _END_TAGS.sub("", text)
    forms = rf"(?<![^\s;|=]){letter}__([^;|\t]*)|[=,] ?{letter}:([^,;\t]*)|;([^;]*);{rank}(?:;|$)"
    found = re.search(forms, text)
    return "".join(found.groups("")).strip('" ') if found else ""


def field_of(text: str, field: str) -> str:
    """The field of this number, key or rank; or "".

    >>> [field_of("r1;tax=f:Bacillaceae,g:Candidatus X;size=2", f) for f in ("1", "size", "genus")]
    ['r1', '2', 'Candidatus X']
    """
    if re.fullmatch(r"-?\d+", field):
        found = _numbered(text, int(field)).strip()
        return "" if _NO_TAXON.fullmatch(found) else found
    if (value := _keyed(text, field)) is not None:
        return value.strip()
    return _ranked(text, field.casefold()) if field.casefold() in _RANKS else ""
