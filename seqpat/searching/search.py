"""`search`: the local alignments of each query with each record that chance is unlikely to give."""

from math import inf

from seqpat.alignment import ScoringOptions
from seqpat.alignment.views import describe_scoring
from seqpat.compute import Client, log, public_call
from seqpat.core import DNA, Alphabet, SequenceLike, Strand
from seqpat.core.options import at_least
from seqpat.core.previews import counted
from seqpat.core.translation import codon_table
from seqpat.errors import OptionError
from seqpat.io.matrices import MatrixLike
from seqpat.searching.batch import Chance
from seqpat.searching.hits import Hits
from seqpat.searching.inputs import Inputs, read_inputs
from seqpat.searching.pipeline import Pipeline
from seqpat.searching.scan import exhaustive
from seqpat.searching.scoring import search_scoring
from seqpat.searching.significance import simulated
from seqpat.stats.karlin import published, usual_composition


def _strands(inputs: Inputs, strand: Strand | None, genetic_code: int) -> tuple[bool, ...]:
    """Those of the DNA, with a notice if it is to be translated."""
    if not inputs.translated:
        if genetic_code != 1:
            raise OptionError("`genetic_code` is for proteins against DNA, or DNA against proteins")
        return inputs.queries.alphabet.strands(strand)
    strands, name = DNA.strands(strand), codon_table(genetic_code).names[0]
    side = "queries" if inputs.translated == "a" else "database"
    frames = "six" if strands[1:] else "three"
    log.info("translating the %s in %s frames, by code %d (%s)", side, frames, genetic_code, name)
    return strands


@public_call
def search(
    queries: SequenceLike,
    database: SequenceLike,
    *,
    evalue: float = 0.05,
    max_hits: int | None = None,
    max_per_record: int | None = None,
    matrix: MatrixLike | None = None,
    match: float | None = None,
    mismatch: float | None = None,
    gap_open: float | None = None,
    gap_extend: float | None = None,
    preset: str | None = None,
    strand: Strand | None = None,
    genetic_code: int = 1,
    composition: bool = True,
    alphabet: Alphabet | str | None = None,
    seed: int = 0,
    threads: int | None = None,
    client: Client | None = None,
) -> Hits:
    """Align each query (A) with every record (B) by Smith-Waterman, and keep the unlikely hits.

    A record gives every copy: all hits that do not overlap on it. `max_per_record` keeps the best
    for each query, record and strand, and `max_hits` the best rows of each query. Where one side is
    protein and the other DNA, that is translated in six frames, and its spans count bases.

    A `pathlib.Path` is read in batches, however large; an iterator of sets, such as
    `seqpat.io.read_batches` gives, is taken a set at a time. DNA is searched on both strands.
    Unless `composition` is off, E-values allow for biased composition and tandem repeats.

    >>> database = {"x": "MVHLTPEEKSAVTALWGKVNVDEVGGEALGRLLVVYPWTQRFF", "y": "PEPTIDE"}
    >>> search("VHLTPEEKSAVTALWGKVNVDEVGG", database)["b_name"].tolist()
    ['x']
    """
    if not 0 < evalue < inf:
        raise OptionError(f"`evalue` is a positive number, not {evalue:g}")
    at_least(1, max_hits=max_hits, max_per_record=max_per_record)
    options = ScoringOptions(None, None, matrix, match, mismatch, gap_open, gap_extend, preset)
    inputs = read_inputs(queries, database, options.alphabet_or(alphabet))
    strands, translated = _strands(inputs, strand, genetic_code), inputs.translated

    scored = inputs.queries if translated == "b" else inputs.first
    scoring, shares = search_scoring(scored, options), usual_composition(scored)
    statistics = published(scoring) or simulated(scoring, shares, seed, threads)
    log.info("%s; %s", describe_scoring(scoring), statistics)
    readings = len(strands) * (3 if translated else 1)
    chance = Chance(statistics, evalue, readings, bool(translated) or scoring.alphabet == DNA)

    found = Pipeline(
        *(inputs.queries, scoring, chance, exhaustive, strands, translated, genetic_code),
        shares=shares if composition else None,
        max_per_record=max_per_record,
        max_hits=max_hits,
        threads=threads,
    ).run(inputs.batches)
    log.info("%s with an E-value up to %g", counted(len(found), "hit"), evalue)
    return Hits.of(found, inputs.queries)
