"""What each character of source code is part of, as a Pygments lexer has it.

Pygments reads half a megabyte a second. For more than that, a lexer's rules are translated
(`programs`) for a small backtracking machine (`_machine`), which gives the same answer.
"""
