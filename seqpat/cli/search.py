from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from seqpat.cli.options import as_job, figure_options, scoring_options
from seqpat.formats import PICTURES

if TYPE_CHECKING:
    from seqpat.cli.job import Job

_TABLES = "tblout", "domtblout"
_ALIGNED = "m8", "sam", "fasta"
_FAMILIES = "hmm", "stockholm", "a3m"


@click.command("search")
@click.argument("queries")
@click.argument("databases", nargs=-1, required=True, metavar="DATABASE...")
@click.option(
    *("-e", "--evalue"),
    type=float,
    default=0.05,
    show_default=True,
    help="Report hits that chance would give at most this often for a query.",
)
@click.option("--max-hits", type=click.IntRange(1), metavar="N", help="Keep each query's best N.")
@click.option(
    "--max-per-record",
    type=click.IntRange(1),
    metavar="N",
    help="Keep the best N for each query, record and strand.  [default: every copy]",
)
@click.option("--best", is_flag=True, help="Keep one hit for each stretch of a record.")
@click.option(
    "--min-length",
    type=click.IntRange(1),
    metavar="N",
    help="Code and prose: the shortest passage.  [default: by the sizes]",
)
@click.option(
    "--iterations",
    type=click.IntRange(1),
    metavar="N",
    help="Search with a profile of each query and its hits, up to N times.",
)
@click.option(
    "--inclusion",
    type=float,
    metavar="E",
    help="The E-value up to which a hit joins that profile.  [default: 0.002]",
)
@click.option("--gathering", is_flag=True, help="Profiles: use their curated cut-offs.")
@click.option("--tblout", metavar="FILE", help="Profiles: write HMMER's table of sequences.")
@click.option("--domtblout", metavar="FILE", help="Profiles: write HMMER's table of domains.")
@scoring_options
@click.option(
    "--strand",
    type=click.Choice(["forward", "reverse", "both"]),
    help="The strands of the DNA to try.  [default: both]",
)
@click.option(
    "--genetic-code",
    default=1,
    metavar="N",
    help="NCBI's table, where proteins meet DNA.  [default: 1]",
)
@click.option(
    "--composition/--no-composition",
    default=True,
    help="Allow for biased and low-complexity sequence in E-values.  [default: on]",
)
@click.option(
    "--fast",
    is_flag=True,
    help="Align only round seeds: a heuristic for DNA and proteins, which may miss weak hits.",
)
@click.option(
    "--along",
    type=click.Choice(["query", "record"]),
    help="What a picture draws the hits on.  [default: query, or the sequences beside profiles]",
)
@figure_options
@as_job("tsv", "m8", "text", "paf", "sam", "fasta", *_TABLES, *_FAMILIES, *PICTURES, spreads=True)
def command(
    job: Job, queries: str, databases: tuple[str, ...], along: str | None, **options: Any
) -> None:
    """Search a database with sequences or profile HMMs, with E-values.

    Each record gives every copy that it holds. Where proteins meet DNA, that is translated in six
    frames. The database needs no index and is read in batches. The m8 format is BLAST's 12 columns.
    Either input may be a HMMER3 file, and each domain is then a row. Either may be a folder. In
    code and prose, each copied passage is a row.

    \b
    Examples:
      seqpat search data/globins.fa:HBB_HUMAN data/globins.fa
      seqpat search data/globins.fa data/globins.fa --evalue 1e-10 --format m8
    """
    from seqpat.errors import OptionError
    from seqpat.hmm.profiles import holds_profiles, read_profiles
    from seqpat.io.files import is_folder
    from seqpat.searching import search
    from seqpat.searching.domains.targets import targets_in
    from seqpat.searching.inputs import batches_of
    from seqpat.searching.members import check_families

    for form in _TABLES:
        if path := options.pop(form):
            job.add_target(form, path)
    job.protect(queries, *databases, options["matrix"])
    database, *more = databases
    if job.wants(*_FAMILIES) and not options["iterations"]:
        raise OptionError("a profile or an alignment of the hits needs `iterations`")
    alphabet = job.reading["alphabet"]
    inputs: list[Any]
    lone = [path for path in (queries, *databases) if not is_folder(path)]
    models = {path: read_profiles(path) for path in lone if holds_profiles(path)}
    if more and models:
        raise OptionError("profiles are searched one file against one", "join the others with cat")
    if profiles := next(iter(models.values()), None):
        sides = queries, database
        inputs = [models.get(path) or targets_in(path, profiles, **job.reading) for path in sides]
    elif job.wants(*_TABLES) and not options["iterations"]:
        raise OptionError("HMMER's tables are for profile HMMs", "use tsv or m8")
    elif more:
        inputs = [job.read_together(queries), job.read_together(*databases)]
    elif queries == database or any(v for key, v in job.reading.items() if key != "alphabet"):
        inputs = job.read_each(queries, database)  # a stream's symbols are known only at its end
    else:
        inputs = [*job.read(queries), batches_of(database, alphabet)]
    if job.wants("a3m") and not models:
        check_families("a3m", len(inputs[0]))
    hits = search(*inputs, alphabet=alphabet, seed=job.seed, threads=job.threads, **options)
    if missing := [form for form in _ALIGNED if job.wants(form) and form not in hits.formats]:
        raise OptionError(f"these hits cannot be written as {missing[0]}", "use tsv")
    job.write(hits)
    job.draw(hits, along=along)
