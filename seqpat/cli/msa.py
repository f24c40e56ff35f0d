from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

import click

from seqpat.cli.options import as_job, columns_option, figure_options, strand_option
from seqpat.formats import ALIGNMENTS, PICTURES

if TYPE_CHECKING:
    from seqpat.cli.job import Job

_TRIM = "0.3"  # as in the library, which is too slow to load for `--help`


class _Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """A bare `--trim` does not take the file after it for its value."""
        for k, (word, after) in enumerate(zip(args, [*args[1:], ""], strict=False)):
            if word == "--trim" and not re.fullmatch(r"-?[\d.,]+%?", after):
                args[k] = f"--trim={_TRIM}"
        return super().parse_args(ctx, args)


@click.command("msa", cls=_Command)
@click.argument("file")
@click.option("--add", metavar="ALIGNMENT", help="Put the records of FILE into this alignment.")
@click.option("--profile", metavar="FILE", help="Align each record to this profile HMM.")
@click.option("--keep", is_flag=True, help="FILE is aligned: only convert, trim or draw it.")
@click.option("--codons", is_flag=True, help="Align coding DNA by its translation.")
@click.option("--genetic-code", type=int, default=1, help="NCBI's number for it.  [default: 1]")
@strand_option
@click.option(
    "--trim",
    type=float,
    metavar="[CONFIDENCE]",
    help=f"Drop the columns of less confidence than this, or than {_TRIM}.",
)
@click.option(
    "--report",
    type=click.Choice(["rows", "columns"]),
    help="Write a TSV of the rows, or of each column's consensus, conservation and confidence.",
)
@click.option(
    "--style",
    type=click.Choice(["letters", "overview", "logo"]),
    help="The kind of figure.  [default: by size]",
)
@click.option("--tree", is_flag=True, help="Draw the rows beside their tree, in its order.")
@columns_option
@figure_options
@as_job(*ALIGNMENTS, "tsv", *PICTURES)
def command(job: Job, file: str, add: str | None, report: str | None, **options: Any) -> None:
    """Align all the records of a file with each other.

    They may be protein, DNA or any other symbols. Rows keep their order and every letter, and DNA
    on the other strand is turned round and marked.

    \b
    Examples:
      seqpat msa data/globins.fa -o globins.afa -o globins.png --tree
      seqpat msa data/globins.fa --trim -o globins.phy
      seqpat msa data/globins.fa --report columns
    """
    from pathlib import Path

    from seqpat.errors import OptionError
    from seqpat.io.alignment_writers import check_format
    from seqpat.io.alignments import read_alignment
    from seqpat.multialign import msa

    drawing = {key: options.pop(key) for key in ("style", "tree", "columns")}
    if not job.wants(*PICTURES) and (given := [key for key, value in drawing.items() if value]):
        raise OptionError(f"`{given[0]}` is for a figure", "add one, as with -o x.png")
    if report and not job.wants("tsv"):
        if click.get_current_context().params["form"] or any(path for _, path in job.targets):
            raise OptionError("`report` is for a table", "add one, as with -o x.tsv")
        job.targets = [("tsv", None)]
    if [file, add, options["profile"]].count("-") > 1:
        raise OptionError("only one input can be standard input", "save the other as a file")
    job.protect(file, add, options["profile"])
    alphabet = job.reading["alphabet"]
    records: Any
    if options["keep"] and not any(v for key, v in job.reading.items() if key != "alphabet"):
        records = read_alignment(file, alphabet=alphabet)
    else:
        (records,) = job.read_each(file)
    for form, _ in job.targets:
        check_format(form, getattr(records, "sequences", records))
    found = msa(
        records,
        add=job.read_each(add)[0] if add == "-" else Path(add) if add else None,
        confidence=job.wants("stockholm", *PICTURES) or report == "columns",
        seed=job.seed,
        threads=job.threads,
        **options,
    )
    for form in filter(job.wants, found.formats):
        result = found.column_table() if form == "tsv" and report == "columns" else found
        for _, content in result.contents([form]):
            job.put(form, content)
    job.draw(found, threads=job.threads, **drawing)
