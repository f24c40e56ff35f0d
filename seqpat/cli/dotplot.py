from __future__ import annotations

import os
import re
from typing import TYPE_CHECKING, Any

import click

from seqpat.cli.options import PICTURES, as_job, figure_options

if TYPE_CHECKING:
    from seqpat.cli.job import Job
    from seqpat.core import SequenceSet

_TABLES = ("tsv", "paf", "bedpe")


@click.command("dotplot")
@click.argument("inputs", nargs=-1, metavar="A [B]")
@click.option("--text", is_flag=True, help="A and B are the sequences themselves, not files.")
@click.option("-w", "--window", type=int, metavar="W", help="Cells in a window, up to 10,000.")
@click.option("-s", "--stringency", type=int, metavar="S", help="Identical pairs that make a dot.")
@click.option("--threshold", type=float, metavar="T", help="The matrix score that makes a dot.")
@click.option("--matrix", metavar="M", help="A name such as BLOSUM62, or an NCBI-format file.")
@click.option(
    "--expect", default=10.0, show_default=True, help="Chance dots that a chosen cut-off allows."
)
@click.option(
    "--strand",
    type=click.Choice(["both", "forward", "reverse"]),
    default="both",
    help="Of B, for DNA.",
)
@click.option("--exact", is_flag=True, help="Never sample, however long it takes.")
@click.option("--fast", is_flag=True, help="Sample: dots may be missing, but none is false.")
@click.option(
    "--mask",
    multiple=True,
    is_flag=False,
    flag_value="lower",
    metavar="lower|FILE",
    help="Leave out lower-case letters, or the regions of a BED or GFF file.",
)
@click.option("--translate", is_flag=True, help="Compare DNA as protein, in six frames.")
@click.option("--genetic-code", default=1, metavar="N", help="NCBI's table for --translate.")
@click.option(
    "--order", is_flag=True, help="Sort and flip B's contigs along A; -o x.fa saves them."
)
@click.option(
    *("--track", "tracks"),
    multiple=True,
    metavar="FILE",
    help="Draw GFF3, GTF, BED, bedGraph or a seqpat table along the axes; may be repeated.",
)
@click.option("--features/--no-features", default=True, help="Draw a GenBank or EMBL input's own.")
@click.option(
    "--matches", metavar="FILE", help="Draw PAF, BLAST or seqpat pairs; A and B are optional."
)
@click.option("--dots/--no-dots", default=True, help="Draw the dots under --matches.")
@click.option("--triangle", is_flag=True, help="Draw half of a self plot, coloured by identity.")
@figure_options
@as_job(*_TABLES, "text", *PICTURES, "html", "fasta", to_terminal=False, spreads=True)
def command(job: Job, inputs: tuple[str, ...], text: bool, **options: Any) -> None:
    """Draw where A and B, or A and itself, are alike.

    A window of W cells along a diagonal makes a dot if S of its pairs are identical, or if its
    matrix score reaches T. Whatever is left open is chosen. Without -o, it draws a PNG.

    \b
    Examples:
      seqpat dotplot data/beta_globin.embl
      seqpat dotplot a.fa b.fa -w 100 -s 90 -o plot.html -o runs.paf
      seqpat dotplot --text ATTCGGCATTC ATTCGACATT -w 2 -s 1 --format text
    """
    from seqpat.compute import log
    from seqpat.dotmatrix import dotplot
    from seqpat.io import read_matches, read_regions
    from seqpat.io.files import stem

    look = {key: options.pop(key) for key in ("features", "dots", "title", "tracks", "matches")}
    figure = {key: options.pop(key) for key in ("triangle", "size", "dpi")}
    _check_usage(job, inputs, look, options["order"])
    job.protect(*look["tracks"], look["matches"], options["matrix"], *options["mask"])
    if not job.outputs:
        job.add_output(
            _default_name(inputs, text) if inputs else f"{stem(look['matches'])}.png", ["png"]
        )
        log.info("drawing %s", job.outputs[0][1])

    flags = _flags(job, look, options, text)
    tracks = {stem(path): path for path in look["tracks"]}
    tracks = tracks if len(tracks) == len(look["tracks"]) else {p: p for p in look["tracks"]}
    look["tracks"] = {title: read_regions(path) for title, path in tracks.items()}
    result = look["matches"] = look["matches"] and read_matches(look["matches"])
    if inputs:
        options["mask"] = [m if m == "lower" else read_regions(m) for m in options["mask"]]
        sets = _typed(job, inputs) if text else job.read_each(*inputs)
        result = dotplot(*sets, **options, seed=job.seed, threads=job.threads)
        _write_data(job, result)
    elif job.wants(*_TABLES):
        job.write_tables([result], *_TABLES)
    if job.wants(*PICTURES):
        from seqpat import plot

        job.write_figure(plot.dotplot(result, **look, **figure))
    if job.wants("html"):
        from seqpat.plot import page

        sources = [*(inputs if text else map(_shareable, inputs))] or [""]
        job.write_text(
            "html", [page(result, **look, sources=(sources[0], sources[-1]), flags=flags)]
        )


def _check_usage(job: Job, inputs: tuple[str, ...], look: dict[str, Any], order: bool) -> None:
    from seqpat.errors import OptionError

    if len(inputs) > 2:
        raise OptionError("give one input or two; a file of several records gives all against all")
    if not inputs and (not look["matches"] or order or job.wants("text", "fasta")):
        raise OptionError("give a sequence file, as in: seqpat dotplot A.fa [B.fa] [OPTIONS]")
    if job.wants("fasta") and not order:
        raise OptionError("FASTA output is the ordered draft; add --order")
    if not look["dots"] and not look["matches"]:
        raise OptionError("--no-dots leaves nothing to draw; add --matches")


def _default_name(inputs: tuple[str, ...], text: bool) -> str:
    from seqpat.io.files import stem
    from seqpat.io.reader import split_selector

    names = []
    for source in inputs:
        path, selector = (source[:20], None) if text else split_selector(source)
        name = "_".join(filter(None, (str(path) if text else stem(path), selector)))
        names.append(re.sub(r"[^\w.-]+", "_", name).strip("._-")[:50] or "sequence")
    return "_vs_".join(names if names[1:] else [*names, "self"]) + ".png"


def _typed(job: Job, inputs: tuple[str, ...]) -> list[SequenceSet]:
    from seqpat.core.encoding import cut, from_letters, from_tokens

    unit, alphabet = job.reading["symbols"], job.reading["alphabet"]
    return [
        from_tokens([cut(text, unit)], [name], unit, alphabet)
        if unit
        else from_letters([text], [name], alphabet)
        for text, name in zip(inputs, "ab", strict=False)
    ]


def _shareable(source: str) -> str:
    """The file of an input, without the folders above this one: a page may be sent to anyone."""
    from pathlib import Path

    from seqpat.io.reader import split_selector

    path = Path(os.path.abspath(split_selector(source)[0]))  # noqa: PTH100 (keeps links as typed)
    name = str(path.relative_to(Path.cwd())) if path.is_relative_to(Path.cwd()) else path.name
    return f"./{name}" if name.startswith("-") and source != "-" else name


def _flags(job: Job, look: dict[str, Any], options: dict[str, Any], text: bool) -> list[str]:
    """Those besides the filter that a command needs to plot a part of this plot again."""
    plain = {"strand": "both", "translate": False, "genetic_code": 1, "order": False}
    given = {key: options[key] for key in plain if options[key] != plain[key]} | job.reading
    pairs = [*given.items(), ("text", text), ("seed", job.seed), ("no_dots", not look["dots"])]
    files = [("matrix", options["matrix"]), ("matches", look["matches"])]
    files += [("track", path) for path in look["tracks"]] + [("mask", m) for m in options["mask"]]
    pairs += [(key, _shareable(path)) for key, path in files if path]
    return [
        word
        for key, value in pairs
        if value
        for word in (f"--{key.replace('_', '-')}", *([] if value is True else [str(value)]))
    ]


def _write_data(job: Job, result: Any) -> None:
    from seqpat.dotmatrix.text import format_text
    from seqpat.io.fasta import format_fasta

    if job.wants(*_TABLES):
        job.write_tables(result.batches(), *_TABLES)
    job.write_text("text", format_text(result))
    job.write_text("fasta", format_fasta(result.b))
