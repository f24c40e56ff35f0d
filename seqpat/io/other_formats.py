"""Alignments, PIR and GFA, through Biopython; and the formats that are only known by name."""

import re
import warnings
from io import StringIO
from itertools import islice
from string import digits
from typing import Any

from seqpat.core import DNA, PROTEIN, Alphabet, SequenceSet
from seqpat.core.conversion import from_seq_records
from seqpat.core.encoding import infer_alphabet
from seqpat.errors import DataError
from seqpat.io.fasta import HEADER, parse_fasta
from seqpat.io.letters import check_outside

_ANNOTATION = r">(?:ss_(?:dssp|pred|conf)|sa_(?:dssp|pred|conf))\b"
"""The header of a row of structure, which HH-suite puts above the sequences of an A3M."""
_READ = {
    "A3M": rf"\A(?:#.*\n)*{_ANNOTATION}",
    "Clustal": r"\A\s*(?:CLUSTAL|MUSCLE \(|PROBCONS|MSAPROBS|Kalign \()",
    "Stockholm": r"\A\s*# STOCKHOLM",
    "NEXUS": r"\A\s*#(?i:NEXUS)",
    "MSF": r"\A\s*(?:!![AN]A_MULTIPLE|PileUp)|\A.*\bMSF: +\d+ +Type:",
    "PHYLIP": r"\A\s*\d+[ \t]+\d+[ \tIiSs]*\n\s*\S+.*[A-Za-z?-]",
    "PIR": r"\A\s*>(?:P1|F1|D1|DL|DC|RL|RC|N3|N1|XX);.*\n(?![A-Z*-]+\s*\n|[a-z*-]+\s*\n)(?s:.*)\*",
    "GFA": r"\A(?:#.*\n)*(?:H\t\w\w:\w:.*\n(?:[#A-Z].*\n)*?)?S\t\S+\t(?:[ACGTNacgtn]+|\*)\s",
}
_AS_FASTA = "convert it to FASTA, as with EMBOSS's seqret"
_NOT_READ = {
    r"\A@(?:HD|SQ|RG|PG)[ \t]+[A-Z]{2}:|\A\S+\t\d+\t\S+\t\d+\t\d+\t(?:\*|(?:\d+[A-Z=])+)\t": (
        "SAM",
        "convert it with 'samtools fasta'",
    ),
    r"\A##fileformat=VCF": ("VCF", "make a sequence of it with 'bcftools consensus'"),
    r"\A##maf|\Aa score=": ("a MAF alignment", "convert it to FASTA"),
    r"\A(?:HEADER {4}|ATOM  [ \d]{5} |data_\w+\n#)": ("a structure", "download its FASTA"),
    r"\AHMMER\d": ("a profile HMM", "give it to 'search' or 'hmm show'"),
    r"\A\s*#(?i:mega)\b": ("in MEGA's format", _AS_FASTA),
    r"\A\s*!![AN]A_SEQUENCE|\A(?:[^>\n].*\n|\n){0,40}?.* Check: +\d+ +\.\.": ("GCG", _AS_FASTA),
    r"\A\s*<(?i:!doctype|html|\?xml)": ("a web page or XML", "download it again as FASTA"),
}
_DIALECTS = {
    "PHYLIP": ("phylip-relaxed", "phylip", "phylip-sequential"),
    "GFA": ("gfa1",),
}
_TITLE_LINES = 4
_LINK = re.compile(r"^L\t(\S+)\t([+-])\t(\S+)\t([+-])\t(\S+)", re.MULTILINE)


def other_format(head: str) -> str | None:
    """The one of these formats that a text begins like. One that is not read is refused."""
    if found := next((name for name, mark in _READ.items() if re.match(mark, head)), None):
        return found
    for mark, (kind, cure) in _NOT_READ.items():
        if re.match(mark, head):
            raise DataError(f"it is {kind}, which is not read as sequences", cure)
    return None


def below_title(text: str, head: str) -> tuple[str, str] | None:
    """The text below a title of a few lines, and its format, if it is one of these."""
    for end in islice(re.finditer("\n", head), _TITLE_LINES):
        if form := other_format(head[end.end() :]):
            check_outside(head[: end.start()], 1, "above the alignment")
            return text[end.end() :], form
    return None


def _plain_clustal(text: str) -> str:
    """Without the marks of conservation, and the spaces and counts that some programs add."""
    title, *lines = text.split("\n")
    rows = [line.split() if line[:1].strip() else [] for line in lines]
    width = max((len(row[0]) for row in rows if row), default=0)
    plain = (f"{row[0]:<{width}} {''.join(row[1:]).rstrip(digits)}" if row else "" for row in rows)
    return "\n".join([title, "", *plain])


def _records(text: str, form: str, dialect: str) -> list[Any]:
    from Bio import SeqIO

    if form == "Stockholm" and not text.rstrip().endswith("//"):
        raise ValueError("it has no closing '//'")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # remarks on layout
        records = list(SeqIO.parse(StringIO(text), dialect))
    if not records:
        raise ValueError("it holds no sequence")
    if form == "PHYLIP" and len(records[0]) != (stated := int(text.split(None, 2)[1])):
        raise ValueError(f"it states {stated:,} letters a row and holds {len(records[0]):,}")
    if not all(record.seq.defined for record in records):
        raise ValueError("a record has no letters")
    return records


def _circles(gfa: str) -> set[str]:
    """The segments whose end meets their start. One that also meets others is a repeat."""
    loops, linked = set(), set()
    for a, a_strand, b, b_strand, overlap in _LINK.findall(gfa):
        if (a, a_strand) == (b, b_strand) and overlap in ("0M", "*"):
            loops.add(a)
        else:
            linked |= {a, b}
    return loops - linked


def _likeliest(readings: list[list[Any]]) -> list[Any]:
    """PHYLIP's lines can add up both in blocks and row by row. One way makes letters of names."""
    distinct = {"".join(str(r.seq) for r in records): records for records in readings[::-1]}
    for kinds in ([DNA], [DNA, PROTEIN]) if len(distinct) > 1 else ():
        fitting = [
            records
            for letters, records in distinct.items()
            if infer_alphabet(letters.encode(), exact=True) in kinds
        ]
        if len(fitting) == 1:
            return fitting[0]
    if len(distinct) > 1:
        raise DataError("it is PHYLIP, and may be interleaved or sequential", "export it as FASTA")
    return readings[0]


def parse_other(text: str, form: str, alphabet: Alphabet | str | None) -> SequenceSet:
    """The records, with their gaps."""
    if form == "A3M":
        text = re.sub(rf"^{_ANNOTATION}.*\n[^>]*", "", text, flags=re.MULTILINE)
        if not HEADER.search(text):
            raise DataError("it is A3M with rows of structure, but no sequence")
        return parse_fasta(text, alphabet)
    text = re.sub(r"[ \t]+\n", "\n", text.replace("\xa0", " ").strip() + "\n")
    text = _plain_clustal(text) if form == "Clustal" else text
    readings, problems = [], []
    for dialect in _DIALECTS.get(form, (form.lower(),)):
        try:
            readings.append(_records(text, form, dialect))
        except Exception as error:  # Biopython's parsers also assert and index blindly
            problems.append(" ".join(str(error).split())[:200].rstrip(".") or "a line is amiss")
    if not readings:
        problem = f"it is {form}, but cut short, damaged or in a rare dialect ({problems[0]})"
        raise DataError(problem, "export it again, or as FASTA")
    records, circles = _likeliest(readings), _circles(text) if form == "GFA" else set()
    for record in records:
        record.annotations["topology"] = "circular" if record.id in circles else "linear"
    return from_seq_records(records, [r.id for r in records], alphabet, or_text=False)
