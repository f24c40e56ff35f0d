"""The options that say how an alignment is scored."""

import click

from seqpat.cli.options import stack

scoring_options = stack(
    click.option(
        "--matrix",
        metavar="NAME|FILE",
        help="A substitution matrix.  [default: BLOSUM62 for proteins]",
    ),
    click.option("--match", type=float, help="Score of equal symbols.  [default: 2 for DNA, or 1]"),
    click.option(
        "--mismatch", type=float, help="Signed score of others.  [default: -3 for DNA, or -1]"
    ),
    click.option(
        "--gap-open",
        type=float,
        help="Cost of a gap's first symbol.  [default: 7 for DNA, 12 for proteins, or 2]",
    ),
    click.option(
        "--gap-extend", type=float, help="Cost of each further one.  [default: 2 for DNA, or 1]"
    ),
    click.option(
        "--preset",
        type=click.Choice(["needle", "water", "blastn", "blastp"]),
        help="Take that program's settings as the defaults.",
    ),
)
"""Each keyword is a field of `seqpat.alignment.ScoringOptions`, and None unless it was given.

A matrix may be a file, so pass it to `Job.protect`.
"""
