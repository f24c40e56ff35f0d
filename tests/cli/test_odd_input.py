"""Every command on degenerate input gives an answer or one line, and never an internal error."""

import re
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from seqpat.cli import main

INPUTS = {
    "empty": ("", ""),
    "no letters": (">a 1\n>b 2\n",) * 2,
    "one letter": (">a 1\nA\n",) * 2,
    "all unknown": ("".join(f">r{k} {k % 2}\n{'N' * 90}\n" for k in range(6)),) * 2,
    "all identical": ("".join(f">r{k} {k % 2}\n{'A' * 90}\n" for k in range(6)),) * 2,
    "mismatched": (
        f">a 1\n{'ACGTTGCA' * 12}\n>b 2\n{'GGCATTAC' * 9}\n",
        ">p 1\nMKLFEQW\n>q 2\nPIEFLMK\n",
    ),
}
LABELS = r"--label-pattern \s(\d)"
COMMANDS = [
    "info A B",
    "convert A B",
    "dotplot A B -o x.tsv -o x.html PICTURE",
    "align A B PICTURE",
    "msa A PICTURE",
    "msa B --add A --codons --trim -o x.sto",
    "tree A PICTURE",
    "search A B",
    "distance A B PICTURE",
    "find ACA A B --edits 1",
    "repeats A PICTURE",
    "repeats tandem A",
    "repeats pairs A",
    "repeats phrases A",
    "hmm train A B --restarts 2 PICTURE",
    "hmm decode B --model cpg PICTURE",
    "hmm score B --model cpg",
    f"classify B --train A {LABELS}",
    f"regress B --train A {LABELS}",
    f"evaluate classifiers A {LABELS} PICTURE",
    f"evaluate matcher A {LABELS} PICTURE",
    "features A PICTURE",
    "cluster A --identity 0.9 PICTURE",
    "cluster A --clusters 2 PICTURE",
    "outliers B --normal A PICTURE",
    "deviations A PICTURE",
    "segment A PICTURE",
    "discover A PICTURE",
    "associate A PICTURE",
]


@pytest.mark.parametrize("kind", INPUTS)
@pytest.mark.parametrize("command", COMMANDS)
def test_degenerate_input(tmp_path, monkeypatch, command, kind):
    monkeypatch.chdir(tmp_path)
    for name, text in zip("AB", INPUTS[kind], strict=True):
        Path(name).write_text(text)
    words = command.replace("PICTURE", "-o x.png --dpi 30").split()
    result = CliRunner().invoke(main, [*words, "-q"], catch_exceptions=False)
    assert not re.search("internal error|Usage:", result.stderr), result.stderr
    if result.exit_code or kind == "empty":
        assert (result.exit_code in (1, 2), result.stderr.count("\n")) == (True, 1)
        assert sorted(path.name for path in Path().iterdir()) == ["A", "B"]


def leaves(group, path=()):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        yield from (
            leaves(command, (*path, name))
            if isinstance(command, click.Group)
            else [((*path, name), command)]
        )


def test_every_command_has_an_example_and_every_option_a_help():
    for path, command in leaves(main):
        assert f"seqpat {path[0]}" in command.help.partition("Example")[2], path
        for option in command.params:
            assert not isinstance(option, click.Option) or option.help, (path, option.name)


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("dot", "dotplot"), ("hmm tr", "train"), ("dotplot --stri", "--stringency")],
)
def test_shell_completion(typed, offered):
    settings = {
        "_SEQPAT_COMPLETE": "bash_complete",
        "COMP_WORDS": f"seqpat {typed}",
        "COMP_CWORD": str(len(typed.split())),
    }
    assert CliRunner().invoke(main, env=settings, prog_name="seqpat").stdout == f"plain,{offered}\n"
