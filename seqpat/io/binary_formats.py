"""2bit, Sanger traces and SnapGene's files, as the text that Biopython makes of them."""

import warnings
from io import BytesIO
from tempfile import TemporaryFile
from typing import Any

from seqpat.errors import DataError


def _text_of(record: Any, form: str) -> str:
    if form != "snapgene":
        return f">{'_'.join(record.id.removeprefix('<unknown id>').split())}\n{record.seq}\n"
    record.id = record.name = "."  # GenBank's mark for none: SnapGene names a sequence by its file
    record.description = record.description.removeprefix("<unknown description>")
    return str(record.format("genbank"))


def as_text(data: bytes, kind: str, form: str) -> str:
    """FASTA, or for SnapGene the GenBank that keeps its features and its topology."""
    from Bio import SeqIO

    # The reader of 2bit needs a real file, and that of traces takes a real one's name for a path.
    with TemporaryFile() if form == "twobit" else BytesIO() as file, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # remarks on layout
        file.write(data)
        file.seek(0)
        try:
            return "".join(_text_of(record, form) for record in SeqIO.parse(file, form))
        except MemoryError:
            raise
        except Exception as error:  # Biopython's parsers also assert and index blindly
            detail = str(error)[:200] or "a field is amiss"
            problem = f"it is {kind}, but cut short, damaged or of a rare kind ({detail})"
            raise DataError(problem, "copy it again, or export it as FASTA") from None
