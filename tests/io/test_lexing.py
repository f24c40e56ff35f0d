"""The machine gives each character the kind that Pygments gives it."""

import random
from pathlib import Path

import numpy as np
import pytest
from pygments.lexer import RegexLexer
from pygments.token import Comment, Name, String, Text

import seqpat
from seqpat.io.languages import named_lexer
from seqpat.io.lexing.kinds import kinds_by_pygments, narrowed
from seqpat.io.lexing.programs import translated

ROOT = Path(seqpat.__file__).parent
PARTS = [
    *"\"'`/\\#(){}[]<>;:,.=+-*$@%&|!? \n\n\n\t",
    *("def", "class", "if", "int", "fn", "for", "import", "return", "x", "name_1", "é", "0x1F"),
    *("1.5e3", "r", "f", "b", "EOF", "<<EOF", "<?php"),
    *('"""', "/*", "*/", "//", "--", "${", "#include <a.h>\n", "#if 0\n", "#endif\n", 'r#"', '"#'),
]


@pytest.mark.parametrize("language", ["python", "c", "javascript", "rust", "bash", "php", "sql"])
def test_real_lexers_on_code_and_on_garble(language):
    lexer, rng = named_lexer(language), random.Random(language)
    texts = ["".join(rng.choices(PARTS, k=80)) for _ in range(40)]
    texts += [(ROOT / "io/code.py").read_text("utf-8"), "<?php " + texts[0]]
    for text in map(narrowed, texts):
        assert np.array_equal(translated(lexer)(text), kinds_by_pygments(lexer, text)), text


def random_pattern(rng, depth=0):
    if depth > 2 or rng.random() < 0.25:
        return rng.choice(["a", "b", "[^a]", ".", r"\s", r"\b", r"\B", "^", "$", r"\Z", "(?<!a)"])
    forms = "{}{}", "(?:{}|{})", "(?:{})*{}", "(?:{})+?{}", "(?:{}){{1,2}}{}", "(?={}){}"
    form = rng.choice([*forms, "(?!{}){}", "(?i:{}){}", "(?-m:{})(?s:{})", "(?:{})??{}"])
    return form.format(random_pattern(rng, depth + 1), random_pattern(rng, depth + 1))


def test_any_regular_expression():
    rng = random.Random(0)
    for _ in range(60):
        rules = [
            (f"{random_pattern(rng)}[ab ]", Comment),
            (rf"([ab]+){random_pattern(rng)}\1", String, "inner"),
        ]
        inner = [(f"a{random_pattern(rng)}", Name, "#push"), ("b", Text, "#pop:2")]
        lexer = type("Made", (RegexLexer,), {"tokens": {"root": rules, "inner": inner}})()
        text = "".join(rng.choices("aabbA \n", k=60)).encode()
        assert np.array_equal(translated(lexer)(text), kinds_by_pygments(lexer, text)), rules


def test_what_the_machine_cannot_follow_is_left_to_pygments():
    lexer = type("Made", (RegexLexer,), {"tokens": {"root": [("(a)?(?(1)b|c)", Name)]}})()
    assert translated(lexer) is None
    assert translated(named_lexer("ruby")) is None
