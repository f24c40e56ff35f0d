"""`search`: the local alignments of each query with each record that chance is unlikely to give."""

from functools import partial
from math import inf

from seqpat.alignment import ScoringOptions
from seqpat.alignment.passages import are_texts
from seqpat.alignment.views import describe_scoring
from seqpat.compute import Client, log, public_call
from seqpat.core import DNA, Alphabet, SequenceLike, SequenceSet, Strand
from seqpat.core.options import at_least, refuse
from seqpat.core.previews import counted
from seqpat.core.translation import codon_table
from seqpat.errors import OptionError
from seqpat.hmm.profiles import Profile
from seqpat.io.matrices import MatrixLike
from seqpat.searching.batch import Chance
from seqpat.searching.best import best_of
from seqpat.searching.domains import ProfileSearch
from seqpat.searching.domains.targets import as_profiles, read_targets
from seqpat.searching.fast.choice import choose_finder
from seqpat.searching.hits import Hits
from seqpat.searching.inputs import Inputs, read_inputs
from seqpat.searching.iterations import iterated
from seqpat.searching.passages import FoundPassages, search_texts
from seqpat.searching.pipeline import Pipeline
from seqpat.searching.scoring import search_scoring
from seqpat.searching.significance import simulated
from seqpat.stats.karlin import published, usual_composition

_EVALUE = 0.05


def _strands(
    inputs: Inputs, strand: Strand | None, genetic_code: int, side: str = "database"
) -> tuple[bool, ...]:
    """Those of the DNA, with a notice if it is to be translated."""
    if not inputs.translated:
        if genetic_code != 1:
            raise OptionError("`genetic_code` is for proteins against DNA, or DNA against proteins")
        return inputs.queries.alphabet.strands(strand)
    strands, name = DNA.strands(strand), codon_table(genetic_code).names[0]
    side = "queries" if inputs.translated == "a" else side
    frames = "six" if strands[1:] else "three"
    log.info("translating the %s in %s frames, by code %d (%s)", side, frames, genetic_code, name)
    return strands


@public_call
def search(
    queries: SequenceLike | Profile,
    database: SequenceLike | Profile,
    *,
    evalue: float = _EVALUE,
    max_hits: int | None = None,
    max_per_record: int | None = None,
    best: bool = False,
    min_length: int | None = None,
    gathering: bool = False,
    iterations: int | None = None,
    inclusion: float | None = None,
    matrix: MatrixLike | None = None,
    match: float | None = None,
    mismatch: float | None = None,
    gap_open: float | None = None,
    gap_extend: float | None = None,
    preset: str | None = None,
    strand: Strand | None = None,
    genetic_code: int = 1,
    composition: bool = True,
    fast: bool = False,
    alphabet: Alphabet | str | None = None,
    seed: int = 0,
    threads: int | None = None,
    client: Client | None = None,
) -> Hits | FoundPassages:
    """Align each query (A) with every record (B) by Smith-Waterman, and keep the unlikely hits.

    A record gives every copy: all hits that do not overlap on it. `max_per_record` keeps the best
    for each query, record and strand, and `max_hits` the best rows of each query. Where one side is
    protein and the other DNA, that is translated in six frames, and its spans count bases.

    Either side may be profile HMMs, or a file of them. Each domain is then a row with HMMER's
    scores, and `gathering` puts their curated cut-offs in the place of `evalue`. With `best`, all
    the queries compete, and each stretch of a record keeps one hit.

    With `iterations`, each query becomes a profile, which takes in the hits up to an E-value of
    `inclusion` and searches again: so many times, or until nothing new comes.

    A `pathlib.Path` is read in batches, however large; an iterator of sets, such as
    `seqpat.io.read_batches` gives, is taken a set at a time. DNA is searched on both strands.
    Unless `composition` is off, E-values allow for biased composition and tandem repeats.
    `fast` aligns only round seeds, for DNA and proteins: it is a heuristic, and may miss weak hits.

    In code and prose, a hit is a copied passage of at least `min_length` symbols, with its lines
    and its text. Stating a score or `evalue` aligns them like any other stream.

    >>> database = {"x": "MVHLTPEEKSAVTALWGKVNVDEVGGEALGRLLVVYPWTQRFF", "y": "PEPTIDE"}
    >>> search("VHLTPEEKSAVTALWGKVNVDEVGG", database)["b_name"].tolist()
    ['x']
    """
    for key, cut in (("evalue", evalue), ("inclusion", inclusion)):
        if cut is not None and not 0 < cut < inf:
            raise OptionError(f"`{key}` is a positive number, not {cut:g}")
    at_least(1, max_hits=max_hits, max_per_record=max_per_record, iterations=iterations)
    if inclusion and not iterations:
        raise OptionError("`inclusion` goes with `iterations`")
    options = ScoringOptions(None, None, matrix, match, mismatch, gap_open, gap_extend, preset)
    at_least(1, min_length=min_length)
    if are_texts(queries, database) and not (options.given or iterations or evalue != _EVALUE):
        assert isinstance(queries, SequenceSet) and isinstance(database, SequenceSet)
        refuse("has no use for the passages of code and prose", best=best, gathering=gathering)
        _strands(Inputs(queries, queries, ()), strand, genetic_code)
        return search_texts(queries, database, min_length, max_hits, max_per_record, threads)
    refuse("is for the passages of code and prose", min_length=min_length)
    models, library = as_profiles(queries, seed), as_profiles(database, seed)
    with_profiles = partial(
        ProfileSearch,
        best=best,
        max_hits=max_hits,
        max_per_record=max_per_record,
        genetic_code=genetic_code,
        composition=composition,
        threads=threads,
    )
    if profiles := models or library:
        refuse("starts from sequences, and not from profiles", iterations=iterations)
        if models and library:
            raise OptionError("both inputs are profiles, and one must be sequences")
        refuse("is for sequences; profiles have filters of their own", fast=fast)
        if options.given or (gathering and evalue != _EVALUE):
            key = next(iter(options.given), "evalue")
            raise OptionError(f"`{key}` has no use beside the profiles' own scores and cut-offs")
        inputs = read_targets(profiles, database if models else queries, alphabet)
        domains = with_profiles(
            *(profiles, inputs),
            evalue=evalue,
            gathering=gathering,
            as_database=models is None,
            strands=_strands(inputs, strand, genetic_code, "database" if models else "queries"),
        ).run()
        limit = "the gathering cut-offs" if gathering else f"an E-value of {evalue:g}"
        log.info("%s within %s", counted(len(domains), "domain"), limit)
        return domains
    assert not isinstance(queries, Profile) and not isinstance(database, Profile)
    if gathering:
        raise OptionError("`gathering` is for profile HMMs, whose files hold the cut-offs")

    inputs = read_inputs(queries, database, options.alphabet_or(alphabet))
    strands, translated = _strands(inputs, strand, genetic_code), inputs.translated
    if iterations:
        refuse(
            "does not go with `iterations`, whose profiles do the scoring",
            fast=fast,
            **dict.fromkeys(options.given, True),
        )
        rounds = partial(with_profiles, strands=strands)
        hits = iterated(
            inputs,
            rounds,
            iterations,
            evalue=evalue,
            inclusion=inclusion,
            seed=seed,
            threads=threads,
        )
        log.info("%s with an E-value up to %g", counted(len(hits), "hit"), evalue)
        return hits

    scored = inputs.queries if translated == "b" else inputs.first
    scoring, shares = search_scoring(scored, options), usual_composition(scored)
    finder = choose_finder(scoring.alphabet, fast)
    statistics = published(scoring) or simulated(scoring, shares, seed, threads)
    log.info("%s; %s", describe_scoring(scoring), statistics)
    readings = len(strands) * (3 if translated else 1)
    chance = Chance(statistics, evalue, readings, bool(translated) or scoring.alphabet == DNA)

    found = Pipeline(
        *(inputs.queries, scoring, chance, finder, strands, translated, genetic_code),
        shares=shares if composition else None,
        max_per_record=max_per_record,
        max_hits=max_hits,
        threads=threads,
    ).run(inputs.batches)
    if best:
        found = found[best_of(found, translated or "b")]
    log.info("%s with an E-value up to %g", counted(len(found), "hit"), evalue)
    return Hits.of(found, inputs.queries)
