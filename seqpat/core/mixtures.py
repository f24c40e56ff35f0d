"""Find DNA among proteins and proteins among DNA, which no one alphabet reads rightly."""

from collections.abc import Iterable
from collections.abc import Sequence as Rows

import numpy as np

from seqpat.core.arrays import Array
from seqpat.errors import DataError

_ONLY_PROTEIN = b"EFIJLOPQZ*efijlopqz"
_IS_ONLY_PROTEIN = np.isin(np.arange(256), list(_ONLY_PROTEIN))
_SHORTEST_DNA = 18  # a primer; one peptide in 10^12 of this length is all A, C, G and T
_LEAST_DNA, _MANY = 30, 100  # bases in all, so that a designed peptide among many is let be
_MOST_BASES = 0.7  # as a share of a protein; it is a quarter in most, and half in collagen
_PROBES = 16  # each rules out over a third of the proteins that are left


class MixtureError(DataError):
    """Some records are DNA and others protein."""

    def __init__(self, dna: str, protein: str) -> None:
        super().__init__(
            f"record {dna!r} is DNA and record {protein!r} is protein",
            "pick one as FILE:NAME, or keep the two kinds apart, "
            "or pass `alphabet='protein'` if all are proteins",
        )


def _share_of_bases(letters: bytes) -> float:
    letters = letters.translate(None, b"-.?")
    return 1 - len(letters.translate(None, b"ACGTUNacgtun")) / max(len(letters), 1)


def is_plainly_dna(letters: bytes) -> bool:
    """Whether a record is DNA even among proteins. Their runs of Gly, Ala or Thr lack a base."""
    if _share_of_bases(letters) < 0.9:
        return False
    counts = list(map(letters.upper().replace(b"U", b"T").count, b"ACGT"))
    return all(counts) and sum(counts) >= _SHORTEST_DNA


def dna_among_proteins(letters: bytes, offsets: Array) -> int | None:
    """The first record of DNA, if there is more of it than peptides would explain."""
    data, lengths = np.frombuffer(letters, np.uint8), np.diff(offsets)
    rows = np.flatnonzero(lengths >= _SHORTEST_DNA)
    for probe in range(_PROBES):
        if len(rows) > _PROBES:  # fewer are quicker to look at whole
            rows = rows[~_IS_ONLY_PROTEIN[data[offsets[rows] + lengths[rows] * probe // _PROBES]]]
    found = [k for k in rows.tolist() if is_plainly_dna(letters[offsets[k] : offsets[k + 1]])]
    is_telling = len(lengths) < _MANY or lengths[found].sum() >= _LEAST_DNA
    return found[0] if found and is_telling else None


def first_protein(letters: bytes, offsets: Array, rows: Iterable[int]) -> int | None:
    shares = ((k, _share_of_bases(letters[offsets[k] : offsets[k + 1]])) for k in rows)
    return next((k for k, share in shares if share < _MOST_BASES), None)


def refuse_dna(letters: bytes, offsets: Array, names: Rows[str]) -> None:
    """For records that are protein when taken together."""
    if len(names) > 1 and (dna := dna_among_proteins(letters, offsets)) is not None:
        protein = first_protein(letters, offsets, range(len(names)))
        if protein is not None:
            raise MixtureError(names[dna], names[protein])


def refuse_protein(letters: bytes, offsets: Array, names: Rows[str]) -> None:
    """For records that are DNA when taken together, but for some letters. Those may be slips."""
    odd = np.flatnonzero(_IS_ONLY_PROTEIN[np.frombuffer(letters, np.uint8)])
    rows = np.unique(offsets.searchsorted(odd, side="right") - 1).tolist()
    if (protein := first_protein(letters, offsets, rows)) is not None:
        lengths = np.diff(offsets)
        lengths[protein] = 0
        raise MixtureError(names[int(lengths.argmax())], names[protein]) from None
