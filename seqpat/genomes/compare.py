"""From the user's genomes to their comparison."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from seqpat.compute import Client, log, public_call
from seqpat.core import DNA, SequenceLike, SequenceSet
from seqpat.errors import DataError, OptionError
from seqpat.genomes.comparison import Comparison, align_with
from seqpat.io import as_sets
from seqpat.io.files import stem
from seqpat.io.selectors import split_selector

_NEXT_TO_NOTHING = 0.01  # of the smaller genome: what unrelated ones share, in simple repeats
_COPIES = 16  # alignments for each place with `all`: any more would only be a transposon's


@public_call
def compare(
    reference: SequenceLike,
    *genomes: SequenceLike,
    all: bool = False,
    all_pairs: bool = False,
    names: Iterable[str] | None = None,
    threads: int | None = None,
    client: Client | None = None,
) -> Comparison:
    """Align each genome with the reference, one to one. Each input is one genome.

    `all` adds the other copies of repeats to the blocks, and `all_pairs` compares the genomes
    with each other too. `names` has one for each input; by default they come from the files.

    >>> gene = "ATGGTGCATCTGACTCCTGAGGAGAAGTCTGCCGTTACTGCCCTGTGGGGCAAGGTGAACGTGGATGAAGTT"
    >>> compare(gene, gene.replace("CCTGAG", "CCTGTG")).variants["start"].tolist()
    [19]
    """
    if not genomes:
        raise OptionError("give a reference and at least one genome to compare with it")
    sets = tuple(map(_as_genome, (reference, *genomes)))
    named = genome_names(sets) if names is None else tuple(names)
    if len(set(named)) != len(sets):
        raise OptionError("`names` has a different name for the reference and for each genome")
    copies = _COPIES if all else 1
    found = [
        blocks
        for k in range(len(sets) - 1 if all_pairs else 1)
        for blocks in align_with(sets[k], sets[k + 1 :], copies, threads)
    ]
    result = Comparison(sets, named, tuple(found), all, all_pairs, threads)
    for name, blocks in zip(result.names[1:], found, strict=False):
        share = blocks.chains.pairs.sum() / min(len(blocks.a.codes), len(blocks.b.codes))
        if share < _NEXT_TO_NOTHING:
            little = "next to nothing" if share else "nothing"
            log.warning("%s in %s aligns with %s", little, name, result.names[0])
    return result


def _as_genome(value: SequenceLike) -> SequenceSet:
    (genome,) = as_sets(value, any_size=True)
    name = genome.source or "an input"
    if not len(genome.codes):
        raise DataError(f"{name} has no bases to compare", "check the step that made it")
    if genome.alphabet != DNA:
        cure = "use align or dotplot for it"
        raise DataError(f"genomes are DNA, and {name} is {genome.alphabet.name}", cure)
    return genome.without_gaps()


def genome_names(sets: Sequence[SequenceSet]) -> tuple[str, ...]:
    """By their files, or their first records where those tell them apart, or else numbered."""
    names = [genome.source or genome.names[0] for genome in sets]
    counts, records = Counter(names), Counter(genome.names[0] for genome in sets)
    return tuple(
        name
        if counts[name] == 1
        else f"{name}:{genome.names[0] if records[genome.names[0]] == 1 else k}"
        for k, (name, genome) in enumerate(zip(names, sets, strict=True), 1)
    )


def folder_names(sources: Sequence[str], sets: Sequence[SequenceSet]) -> list[str] | None:
    """By folder too if files share a name, as assemblers' do, and that tells them apart."""
    if len({genome.source for genome in sets}) == len(sets):
        return None
    paths = (Path(split_selector(source)[0]) for source in sources)
    names = [f"{path.absolute().parent.name}/{stem(path)}" for path in paths]
    return names if len(set(names)) == len(names) else None
