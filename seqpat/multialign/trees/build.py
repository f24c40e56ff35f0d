"""From whatever the user has to distances, and from those to a rooted tree."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple, TypeAlias, cast

import numpy as np

import seqpat
from seqpat.compute import log, public_call
from seqpat.core import DNA, Alphabet, Array, MultipleAlignment, SequenceLike, SequenceSet, Table
from seqpat.core.encoding import share_alphabet
from seqpat.core.options import at_least, one_of, refuse
from seqpat.core.previews import counted
from seqpat.core.sets import position_of
from seqpat.core.trees import Branches
from seqpat.distance import Metric, MetricOptions, choose_metric, default_metric, matrix_of
from seqpat.distance.metrics import Divergence
from seqpat.distance.words import FAR
from seqpat.errors import DataError, OptionError
from seqpat.genomes import Comparison, compare
from seqpat.genomes.compare import genome_names
from seqpat.io import as_sets
from seqpat.io.alignments import AlignmentLike, aligned_or_none
from seqpat.io.distances import Square
from seqpat.multialign.trees import rooting
from seqpat.multialign.trees.bootstrap import supports
from seqpat.multialign.trees.corrections import CORRECTIONS, Correction
from seqpat.multialign.trees.joining import Triangle, neighbour_joining, require_room
from seqpat.multialign.trees.matrices import identity_scale, square_or_else, symmetric, triangle_of
from seqpat.multialign.trees.result import Tree
from seqpat.multialign.trees.sites import Sites

TreeInput: TypeAlias = AlignmentLike | Comparison | Table | Square | Array

_LONGEST_ALIGNED = 100_000  # letters; longer records are apt to be rearranged
_MOST_COMPARED = 3e8  # bases of one genome of each pair: half a minute for strains
_LITTLE_ALIGNED = 0.1  # of a genome: what is left is its most conserved part
_UNRELATED = 0.75  # of the bases differ by chance
_WORDS, _FEWEST_WORDS = 200_000, 2000  # that are sampled of a usual genome, and of the smallest
_SAMPLE, _TAIL = 32, 2000  # rows and last columns that show whether even rows are out of step
_BY_CHANCE = 10  # differences that gaps may save in rows that are in step


class _Distances(NamedTuple):
    triangle: Triangle
    order: Array
    """The input's row for each of the triangle's, which does not depend on the input's order."""
    names: tuple[str, ...]
    method: str
    unit: str = ""
    sites: Sites | None = None


@public_call
def tree(
    source: TreeInput,
    *genomes: SequenceLike,
    correction: str | None = None,
    bootstrap: int = 0,
    outgroup: str | Iterable[str] = (),
    unrooted: bool = False,
    align: bool | None = None,
    names: Iterable[str] | None = None,
    alphabet: Alphabet | str | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> Tree:
    """A neighbour-joining tree of an alignment, records, distances, a comparison or genomes.

    The root is at the midpoint, unless there is an `outgroup` or the tree is `unrooted`. `align`
    says whether to align records or genomes first, and `names` has one for each of several inputs.

    >>> rows = {"a": "AAAAAAAAAA", "b": "AAAAAAAACC", "c": "GGGGAAAAAA"}
    >>> tree(rows, correction="none").newick
    '((a:0,b:0.2):0.1,c:0.3);'
    """
    one_of(CORRECTIONS, correction=correction)
    at_least(0, bootstrap=bootstrap)
    outgroup = [outgroup] if isinstance(outgroup, str) else list(outgroup)
    if outgroup:
        refuse("does not go with `outgroup`", unrooted=unrooted)
    if genomes:
        inputs = cast(SequenceLike, source), *genomes
        sets = [as_sets(each, alphabet=alphabet)[0] for each in inputs]
        given = _of_several(sets, names, bootstrap > 0)
    else:
        refuse("is for several inputs", names=names)
        given = square_or_else(source, alphabet=alphabet)
    if not isinstance(given, Square | Comparison | _Genomes):
        given = _as_rows(given, alphabet, align)
    elif not genomes:
        refuse("is for sequences, not for distances", align=align, alphabet=alphabet)
    outside = np.zeros(len(given.names), bool)
    outside[[position_of(name, given.names) for name in outgroup]] = True
    if outside.all():
        raise OptionError("`outgroup` must leave some leaves out")
    found = _distances(given, correction, align, bootstrap > 0, threads)
    log.info("neighbour joining of %s", found.method)
    shape = _rooted(neighbour_joining(found.triangle, "joining"), outside[found.order], unrooted)
    found, shares = found._replace(triangle=Triangle.zeros([0])), None  # its memory is needed
    if bootstrap and found.sites is not None:
        shares = supports(shape, found.sites, bootstrap, seed, threads)
    new = np.concatenate([found.order, np.arange(shape.leaves, len(shape.lengths))])
    old = np.argsort(new)
    return Tree(
        *(found.names, new[shape.children], shape.lengths[old]),
        supports=None if shares is None else shares[old],
        rooted=not unrooted,
        method=found.method,
        unit=found.unit,
    )


def _rooted(shape: Branches, outgroup: Array, unrooted: bool) -> Branches:
    if shape.leaves == 1:
        return shape
    point = rooting.beside(shape, outgroup) if outgroup.any() else rooting.midpoint(shape)
    shape = rooting.rooted_at(shape, point)
    return rooting.unrooted(shape) if unrooted else shape


class _Genomes(NamedTuple):
    sets: list[SequenceSet]
    names: tuple[str, ...]


def _suits_msa(records: SequenceSet) -> bool:
    return bool(records.lengths.max() <= _LONGEST_ALIGNED and not records.circular.any())


def _of_several(sets: list[SequenceSet], names: Iterable[str] | None, resampled: bool) -> Any:
    """Each input is one leaf: a genome, or a single record."""
    named = genome_names(sets) if names is None else tuple(names)
    if len(set(named)) != len(sets):
        raise OptionError("`names` has a different name for each input")
    is_dna = all(each.alphabet == DNA for each in sets)
    if all(len(each) == 1 for each in sets) and (
        resampled or not is_dna or all(map(_suits_msa, sets))
    ):
        return replace(SequenceSet.concatenate(share_alphabet(sets)), names=named)
    if not is_dna:
        problem = "each of several inputs is one leaf, so it is a genome or a single record"
        raise DataError(problem, "for a leaf for each record, put them all in one file")
    return _Genomes(sets, named)


def _out_of_step(rows: SequenceSet) -> bool:
    """Whether records were merely cut to one length, as reads are: a few gaps would halve the
    differences of some pair."""
    keys = rows.content_keys()
    ranked = sorted(range(len(rows)), key=keys.__getitem__)
    sample = ranked[:: 1 + len(rows) // _SAMPLE]
    tails = SequenceSet.of([rows[k][-_TAIL:] for k in sample])
    edits = matrix_of(
        choose_metric(tails, None, MetricOptions(metric="edit", circular=False)), True, 1
    )
    codes = tails.codes.reshape(len(tails), -1)
    known = codes < rows.alphabet.known
    differing = ((codes[:, None] != codes) & known[:, None] & known).sum(axis=2)
    return bool((differing > 2 * edits + _BY_CHANCE).any())


def _as_rows(
    value: AlignmentLike, alphabet: Alphabet | str | None, align: bool | None
) -> MultipleAlignment | SequenceSet:
    """An alignment if the input is one, and is not to be aligned again."""
    found: MultipleAlignment | None
    if isinstance(value, MultipleAlignment):
        records, found = value.sequences, value
    else:
        (records,) = as_sets(value, alphabet=alphabet, many=True)
        found = aligned_or_none(records)
    if not len(records.codes):
        raise DataError("there are no letters to compare", "check the step that made them")
    if found is None or align:
        return records.without_gaps()
    is_bare = found is not value and len(found.columns) == len(records.codes)
    return records if is_bare and align is None and _out_of_step(records) else found


def _distances(
    given: Square | Comparison | _Genomes | MultipleAlignment | SequenceSet,
    correction: str | None,
    align: bool | None,
    resampled: bool,
    threads: int | None,
) -> _Distances:
    if isinstance(given, MultipleAlignment):
        return _of_alignment(given, correction, "an alignment", threads)
    if isinstance(given, SequenceSet):
        require_room(len(set(given.content_keys())))
        if align or (align is None and (resampled or _suits_msa(given))):
            Correction.of(correction, given.alphabet, by_site=True)  # refuse before the work
            found = seqpat.msa(given, threads=threads)
            return _of_alignment(found, correction, "a new alignment", threads)
    refuse(
        "needs the columns of an alignment, so give one, or records to align", bootstrap=resampled
    )
    if isinstance(given, SequenceSet):
        return _of_records(given, correction, threads)
    if isinstance(given, Square):
        return _of_square(given, correction)
    return _of_genomes(given, Correction.of(correction, DNA, by_site=False), align, threads)


def _of_alignment(
    alignment: MultipleAlignment, name: str | None, what: str, threads: int | None
) -> _Distances:
    correction = Correction.of(name, alignment.alphabet, by_site=True)
    sites, order = Sites.of(alignment, correction)
    if len(alignment) > 1 and not sites.codes.size:
        raise DataError("no two rows share a column, so there is nothing to compare")
    triangle, missing = sites.triangle(threads, "comparing")
    if missing:
        few = "too few columns, so their distances are estimated from the other rows'"
        log.warning("%s of rows share%s %s", counted(missing, "pair"), "s" * (missing == 1), few)
    method = f"{correction.label} in {what} of {counted(alignment.width, 'column')}"
    return _Distances(triangle, order, alignment.names, method, correction.unit, sites)


def _of_shares(
    differing: Array, names: tuple[str, ...], correction: Correction, what: str
) -> _Distances:
    """From the share of sites that differ, which is overwritten; NaN for no likeness."""
    np.fill_diagonal(differing, 0)
    if unrelated := int(np.isnan(differing).sum()) // 2:
        pairs = counted(unrelated, "pair")
        log.warning("no likeness is known for %s, so those branches say only 'far'", pairs)
    for row in differing:
        row[:] = correction(np.nan_to_num(row, nan=_UNRELATED))
    method = f"{correction.label} from {what}"
    return _Distances(*triangle_of(differing, names), names, method, correction.unit)


def _of_square(square: Square, correction: str | None) -> _Distances:
    require_room(len(square.names), square.values.nbytes)
    values = symmetric(square)
    if scale := identity_scale(values):
        chosen = Correction.of(correction, DNA, by_site=False)
        return _of_shares(1 - values / scale, square.names, chosen, "the given identities")
    refuse("is for sequences; distances are taken as they are given", correction=correction)
    unit = "" if square.label == "distance" else f"({square.label})"
    return _Distances(*triangle_of(values, square.names), square.names, "the given distances", unit)


def _of_records(records: SequenceSet, correction: str | None, threads: int | None) -> _Distances:
    """By the metric that `distances` would choose."""
    require_room(len(records), 8 * len(records) ** 2)
    kind, names, lengths = default_metric(records), records.names, records.lengths
    sample = int(min(np.median(lengths) // _WORDS, lengths.min() // _FEWEST_WORDS))
    if kind == "divergence" and sample > 1:
        metric: Metric = Divergence(records, records, MetricOptions(word_sample=sample))
    else:
        metric = choose_metric(records)
    if kind not in ("divergence", "identity"):
        refuse("needs an alignment of such symbols", correction=correction)
        found = _of_square(Square(matrix_of(metric, True, threads), names, metric.label), None)
        return found._replace(method=f"unaligned records by {metric.label}")
    chosen = Correction.of(correction, records.alphabet, by_site=False)
    shares = matrix_of(metric, True, threads)
    if kind == "divergence":
        shares[shares == FAR] = np.nan
    return _of_shares(shares, names, chosen, f"the {kind} of each pair, with no multiple alignment")


def _of_genomes(
    given: Comparison | _Genomes, correction: Correction, align: bool | None, threads: int | None
) -> _Distances:
    """A pair's identity depends a little on which is the reference, so they are put in order."""
    names, count = given.names, len(given.names)
    found = given
    order = np.arange(count)
    if isinstance(found, _Genomes) or (count > 2 and not found.all_pairs):
        sets = found.sets if isinstance(found, _Genomes) else found.genomes
        work = sum(len(each.codes) for each in sets) * (count - 1) / 2
        if not (align or (align is None and work <= _MOST_COMPARED)):
            joined = [
                seqpat.Sequence(s.codes, DNA, name=n) for s, n in zip(sets, names, strict=True)
            ]
            return _of_records(SequenceSet.of(joined).without_gaps(), correction.name, threads)
        order = np.array(sorted(range(count), key=lambda k: (len(sets[k].codes), names[k])))
        ranked, named = [sets[k] for k in order], [names[k] for k in order]
        found = compare(*ranked, all_pairs=True, names=named, threads=threads)
    shares = np.maximum(found.summary["a_aligned"], found.summary["b_aligned"])
    if little := int(((shares > 0) & (shares < _LITTLE_ALIGNED)).sum()):
        pairs = counted(little, "pair")
        log.warning(
            "under a tenth aligns in %s of genomes, which are farther than they look", pairs
        )
    places = np.argsort(order)
    differing = 1 - np.asarray(found.identities)[np.ix_(places, places)]
    return _of_shares(differing, names, correction, "the identity of aligned genomes")
