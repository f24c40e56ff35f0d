"""The language of a source file, as a Pygments lexer."""

import re
from fnmatch import translate
from functools import cache
from itertools import groupby
from pathlib import PurePath

from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class_by_name, get_all_lexers
from pygments.token import Comment, Error, Keyword
from pygments.util import ClassNotFound

from seqpat.errors import OptionError
from seqpat.io import files

_USUAL = "python javascript c cpp java csharp go rust typescript ruby bash splus".split()  # noqa: SIM905
"""A text that tells nothing of itself is tried as each of these."""
_PREFERRED = [*_USUAL, "sql", "perl", "php", "matlab", "objective-c"]
_PREFERRED += ["html", "xml", "verilog", "gas"]
"""These win an extension from the rare languages that share it."""
_PROSE = {"text", "markdown", "restructuredtext", "tex", "org", "asciidoc", "groff"}
_DATA = {"json", "jsonld", "xml", "yaml", "toml", "ini", "properties", "diff", "pot", "bibtex"}
_DATA |= {"asc", "postscript", "resourcebundle", "desktop", "systemd", "kmsg", "email"}
_SAMPLE = 4000  # characters by which a language is told
_SURE = 20  # keywords that it is worth if a lexer knows a text for its own
_INTERPRETER = re.compile(r"#!\s*\S*/(?:env\s+(?:-\S+\s+)*)?([A-Za-z]+)")


@cache
def _patterns() -> list[tuple[str, re.Pattern[str]]]:
    """Each language with the names of its files, the preferred ones first."""
    known = {aliases[0]: names for _, aliases, names, _ in get_all_lexers(False) if aliases}
    order = [alias for alias in dict.fromkeys([*_PREFERRED, *known]) if known.get(alias)]
    return [(alias, re.compile("|".join(map(translate, known[alias])))) for alias in order]


@cache
def _claiming(name: str) -> tuple[str, ...]:
    found = [alias for alias, pattern in _patterns() if pattern.match(name)]
    return tuple([alias for alias in found if alias in _PREFERRED] or found)


def _languages(path: str) -> tuple[str, ...]:
    """Those that a file's name allows."""
    name = PurePath(path)
    name = PurePath(name.stem) if name.suffix in files.COMPRESSED else name
    short = f"x{name.suffix}" if name.suffix not in ("", ".txt") else name.name
    return _claiming(short) or _claiming(short.lower())


def is_code(path: str) -> bool:
    """Whether a file is named like a program, and not like data, prose or a minified script."""
    found = _languages(path)
    return bool(found) and found[0] not in _PROSE | _DATA and ".min." not in PurePath(path).name


def may_be_prose(path: str) -> bool:
    found = _languages(path)
    is_table = PurePath(path).suffix.lower() in (".csv", ".tsv", ".log", ".svg", ".ipynb")
    return not is_table and (not found or not _PROSE.isdisjoint(found))


@cache
def named_lexer(language: str) -> Lexer:
    """That of a language's name, or of its extension."""
    for name in (language, *_claiming(f"x.{language.lstrip('.')}")):
        try:
            return find_lexer_class_by_name(name)()
        except ClassNotFound:
            continue
    cure = "give a name that Pygments knows, such as python, c or java"
    raise OptionError(f"there is no `language` {language!r}", cure)


def _fit(lexer: Lexer, text: str) -> float:
    """A text's own language finds the most keywords and comments in it, and no errors."""
    tokens = [token for token, _ in groupby(t for _, t, _ in lexer.get_tokens_unprocessed(text))]
    signs = sum(token in Keyword or token in Comment for token in tokens)
    return float(signs - 3 * tokens.count(Error) + _SURE * lexer.analyse_text(text))


def lexer_for(path: str, text: str) -> Lexer:
    """By the file's name, or else by its first line, or else by a trial of the usual languages."""
    head, found = text[:_SAMPLE], [each for each in _languages(path) if each not in _PROSE]
    if found:
        lexers = list(map(named_lexer, found))
        return max(lexers, key=lambda each: each.analyse_text(head)) if found[1:] else lexers[0]
    if program := _INTERPRETER.match(head):
        try:
            return named_lexer({"node": "javascript", "Rscript": "r"}.get(program[1], program[1]))
        except OptionError:
            pass
    lexer = max(map(named_lexer, _USUAL), key=lambda each: _fit(each, head))
    files.notice("its name tells no language, so it is read as %s; see `language`", lexer.name)
    return lexer
