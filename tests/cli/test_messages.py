"""Advice names only what its reader can do."""

import re
from pathlib import Path

import click
import pytest

import seqpat
from seqpat.cli import main
from seqpat.cli.messages import offered_cure, with_flags
from seqpat.compute import machine

ROOT = Path(seqpat.__file__).parent
DOCSTRING, STRING = re.compile(r'""".*?"""', re.DOTALL), re.compile(r'"(?:[^"\n])*"')
KEYWORD = re.compile(r"`([a-z][a-z_]*)(?:=[^`]*)?`")


def options_of(command):
    if not isinstance(command, click.Group):
        return command.params
    names = command.list_commands(None)
    return [option for name in names for option in options_of(command.get_command(None, name))]


def keywords_in(source):
    """Those in a module's strings, less its docstrings."""
    return KEYWORD.finditer("\n".join(STRING.findall(DOCSTRING.sub("", source))))


def test_every_keyword_in_a_message_exists():
    """As an option of the module's own command or else of any, or as a name in its folder."""
    sources = {path: path.read_text("utf-8") for path in ROOT.rglob("*.py")}
    every, unknown, seen = options_of(main), [], 0
    for path, source in sources.items():
        is_command = path.parent.name == "cli" and path.stem in main.list_commands(None)
        options = options_of(main.get_command(None, path.stem)) if is_command else every
        flags = {flag for option in options for flag in (*option.opts, *option.secondary_opts)}
        for found in keywords_in(source):
            seen += 1
            beside = (text for p, text in sources.items() if p.parent == path.parent)
            defined = re.compile(rf"\b{found[1]}: |def {found[1]}\(")
            is_flag = with_flags(found[0], options).split()[0] in flags
            if not is_flag and (is_command or not any(map(defined.search, beside))):
                unknown.append((path.name, found[0]))
    assert (unknown, seen > 100) == ([], True)


@pytest.mark.parametrize(
    ("command", "cure", "offered"),
    [
        ("distance", "lower `cutoff`, or split it", "lower `cutoff`, or split it"),
        ("info", "lower `cutoff`, or split it", "split it"),
        ("classify", "use `method='knn'`", "use `method='knn'`"),
        ("cluster", "use `method='knn'`, or lower `word`", "lower `word`"),
    ],
)
def test_a_cure_keeps_to_the_commands_options(command, cure, offered):
    assert offered_cure(cure, main.get_command(None, command).params) == offered


def test_a_refusal_for_memory(cli, file, monkeypatch):
    def refuse(*_, **__):
        machine.require_memory(4.33e9, "this", "lower `cutoff`")

    monkeypatch.setattr(machine, "memory_limit", lambda: 5_400_000_000)
    monkeypatch.setattr("seqpat.cli.job.read", refuse)
    assert cli("info", file(">a\nA\n"), code=1).stderr == (
        "seqpat: this needs about 4.4 GB of memory and may use 4.3 GB, 80% of the 5.4 GB here; "
        "take a part of the input\n"
    )
