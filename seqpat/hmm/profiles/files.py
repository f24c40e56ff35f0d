"""Read HMMER3 files as Pfam and Dfam ship them."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from seqpat.compute import require_memory, tracked
from seqpat.core.sets import position_of
from seqpat.errors import DataError, SeqpatError
from seqpat.hmm.profiles import cache
from seqpat.hmm.profiles.collection import Profiles
from seqpat.hmm.profiles.layout import parse_header, parse_model
from seqpat.hmm.profiles.profile import Calibration, Profile
from seqpat.io import files
from seqpat.io.files import PathLike
from seqpat.io.selectors import split_selector

_END = re.compile(r"\n//[^\S\n]*(?:\n|(?=HMMER))")  # `cat` may join a file without a last line end
_COMMENTS = re.compile(r"(?:\s+|#.*)*+")
_BYTES_PER_NUMBER = 14  # as a float and as a byte, while profiles are being joined
_CACHED_FROM = 1 << 22  # bytes in the file; a smaller one is parsed in a blink


def holds_profiles(source: PathLike) -> bool:
    """Whether a file or a pipe does, by its first line."""
    path = split_selector(source)[0]
    if path == "-" or Path(path).is_fifo():
        return files.peek(path).startswith(b"HMMER")
    if not Path(path).is_file():
        return ".hmm" in Path(path).suffixes
    with suppress(SeqpatError):  # whoever reads it will tell
        return _uncommented(next(files.texts(path))).startswith(("HMMER2", "HMMER3"))
    return False


def _uncommented(text: str) -> str:
    return text[(found := _COMMENTS.match(text)) and found.end() :]


def _models(path: PathLike) -> Iterator[tuple[int, str]]:
    """The text of each, with the number of its first line."""
    held, line = "", 1
    for piece in files.texts(path):
        start, seen, held = 0, max(len(held) - 80, 0), held + piece
        for end in _END.finditer(held, seen):
            text = _uncommented(held[start : end.start()])
            line += held.count("\n", start, end.start() - len(text))
            yield line, text
            line, start = line + held.count("\n", end.start() - len(text), end.end()), end.end()
        held = held[start:]
        if len(opening := _uncommented(held)) > len("HMMER") and not opening.startswith("HMMER"):
            raise DataError("a profile HMM does not begin here", "it would with HMMER3", line=line)
    if (text := _uncommented(held).rstrip()).endswith("\n//"):
        yield line, text.removesuffix("//")
    elif text:
        raise DataError(
            "its last profile has no closing //", "download or copy it again", line=line
        )


def _profile(text: str, header: dict[str, str]) -> Profile:
    notes, alphabet, background, composition, emissions, transitions = parse_model(text, header)
    stats = {row[1]: row[2:] for row in map(str.split, notes.pop("STATS", "").splitlines())}
    calibration = None
    if {"MSV", "VITERBI", "FORWARD"} <= stats.keys():
        calibration = Calibration(
            *map(float, (stats["MSV"][0], stats["VITERBI"][0], *stats["FORWARD"]))
        )
    cuts = list(map(float, notes.pop("GA", "").replace(";", " ").split()))
    return Profile(
        *(notes.pop("NAME"), alphabet, emissions, transitions),
        background=background,  # type: ignore[arg-type]
        composition=composition,  # type: ignore[arg-type]
        accession=notes.pop("ACC", ""),
        description=notes.pop("DESC", ""),
        calibration=calibration,
        gathering=(cuts[0], cuts[-1]) if cuts else None,
        max_length=int(notes.pop("MAXL", 0)) or None,
        notes=notes,
    )


def _parsed(path: PathLike, wanted: str | None) -> Iterator[Profile]:
    names, numbers = [], 0
    for line, text in tracked(_models(path), None, "reading profiles"):
        header: dict[str, str] = {}
        try:
            header, body = parse_header(text)
            names.append(name := header["NAME"])
            accession = header.get("ACC", name)
            if wanted not in (None, name, accession, accession.partition(".")[0]):
                continue
            profile = _profile(text[body:], dict(header))
        except DataError as error:
            error.line, error.record = line, header.get("NAME")
            raise
        except (ValueError, LookupError, TypeError):
            problem = "a profile's header lacks a name, or has a damaged number"
            raise DataError(problem, line=line, record=header.get("NAME")) from None
        numbers += profile.emissions.size + profile.transitions.size
        require_memory(_BYTES_PER_NUMBER * numbers, "reading it", "split it")
        yield profile
    if wanted and names and not numbers:
        position_of(wanted, names)


def read_profiles(source: PathLike) -> Profiles:
    """The profile HMMs of a file, or with `FILE:NAME` the one of that name or accession.

    A large file is parsed once: until it changes, its numbers are mapped from seqpat's cache.
    """
    path, wanted = split_selector(source)
    with files.naming(path):
        if wanted or not Path(path).is_file() or os.path.getsize(path) < _CACHED_FROM:  # noqa: PTH202
            return Profiles.of(_parsed(path, wanted))
        return cache.through(Path(path), lambda: Profiles.of(_parsed(path, None)))
