"""Read sequences from any supported file, telling the format by its content."""

import logging
import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import get_args

import numpy as np

from seqpat.compute import log, public_call
from seqpat.core import DNA, PROTEIN, Alphabet, SequenceSet
from seqpat.core.encoding import recode
from seqpat.core.options import one_of, refuse
from seqpat.errors import DataError, LimitError, OptionError
from seqpat.io import files
from seqpat.io.fasta import HEADER, TOKENS, collect, parse_fasta, parse_fastq, read_pieces
from seqpat.io.files import PathLike
from seqpat.io.genbank import ENTRY, parse_entries
from seqpat.io.parts import is_dna_by_itself, parse_mixed, pick
from seqpat.io.selectors import Selector, split_selector
from seqpat.io.streams import Symbols, as_stated, parse_bytes, parse_stream

FORMAT_WINDOW = 1 << 16  # characters in which a format shows: more than any title takes

_FASTQ = re.compile(r"^[^\S\n]*@.*\n[\w.*?-]*[^\S\n]*$", re.MULTILINE)
_TITLE = 3  # lines; a file whose first record begins within them is meant as sequences
_BATCH = 32 << 20  # characters in a batch of `read_batches`


def _first_mark(head: str) -> re.Match[str] | None:
    """The first line that begins a record of FASTA, GenBank and its kin, or FASTQ."""
    if mark := HEADER.match(head):
        return mark
    marks = [mark for form in (HEADER, ENTRY, _FASTQ) if (mark := form.search(head))]
    return min(marks, key=lambda mark: mark.start(), default=None)


def _other_format(head: str) -> str | None:
    # FASTA does not wait for the rarer readers to load.
    if head[0] != ">" or head[3:4] == ";" or head.startswith((">ss_", ">sa_")):
        from seqpat.io.other_formats import other_format

        return other_format(head)
    return None


def streams(head: str) -> bool:
    """Whether a file that begins so is a FASTA of letters, which is read in pieces."""
    head = head[:FORMAT_WINDOW]
    first = _first_mark(head) if head and not _other_format(head) else None
    return first is not None and first.re is HEADER and not TOKENS.search(head)


def _parse_any(text: str, name: str, alphabet: Alphabet | str | None) -> SequenceSet:
    head = text[:FORMAT_WINDOW]
    if not head or text.isspace():
        raise DataError("it is empty", "check the step that made it")
    if form := _other_format(head):
        from seqpat.io.other_formats import parse_other

        return parse_other(text, form, alphabet)
    first = _first_mark(head) or HEADER.search(text)
    if first is None:
        from seqpat.io.bare import parse_bare
        from seqpat.io.other_formats import below_title, parse_other
        from seqpat.io.sequence_tables import is_sequence_table, parse_sequence_table

        if head.startswith("##gff"):
            cure = "give the FASTA that it annotates"
            raise DataError("it is a GFF file without sequences", cure)
        if titled := below_title(text, head):
            return parse_other(*titled, alphabet)
        if is_sequence_table(text):
            return parse_sequence_table(text, alphabet)
        return parse_bare(text, name, alphabet)
    if first.re is ENTRY:
        return parse_entries(text, alphabet, name)
    return parse_fastq(text, alphabet) if first.re is _FASTQ else parse_fasta(text, alphabet)


def repeated_names(names: Collection[str]) -> list[str]:
    """Those of several records. Sorting their hashes first is quicker than a set."""
    hashes = np.sort(np.fromiter(map(hash, names), np.int64, len(names)))
    if not (hashes[1:] == hashes[:-1]).any():
        return []
    return [name for name, count in Counter(names).items() if count > 1]


def _reported(found: SequenceSet) -> SequenceSet:
    if not log.isEnabledFor(logging.WARNING):
        return found
    empty = [found.names[k] for k in np.flatnonzero(found.lengths == 0).tolist()]
    for what, names in (
        ("names that several records share", repeated_names(found.names)),
        ("records without letters", empty),
    ):
        if names:
            from seqpat.io.labels import some

            files.notice(what + " (%s): %s", f"{len(names):,}", some(names))
    return found


def parse_sequences(text: str, name: str, alphabet: Alphabet | str | None) -> SequenceSet:
    """The records of a text in any format. `name` is for one that has none."""
    return _reported(_parse_any(text, name, alphabet))


def _select(sequences: SequenceSet, selector: Selector) -> SequenceSet:
    return selector.cut(sequences.with_records([sequences[selector.locate(sequences.names)]]))


def _parse_one(text: str, name: str, selector: Selector) -> SequenceSet:
    """A record among others of another kind is judged by itself, and whole."""
    found, is_mixed = parse_mixed(partial(_parse_any, text, name))
    picked = _select(found, selector)
    if picked.alphabet == PROTEIN and "alphabet=protein" not in text[:FORMAT_WINDOW]:
        whole = found[selector.locate(found.names)]
        if is_dna_by_itself(str(whole).encode(), is_mixed):
            return recode(picked, DNA)
    return picked


@contextmanager
def suggesting(head: str, path: PathLike) -> Iterator[None]:
    """If the file fails as sequences and looks like another stream, name the way to read that."""
    try:
        yield
    except (DataError, LimitError) as error:
        from seqpat.io.bare import NO_SEQUENCES
        from seqpat.io.likely import likely_reading

        head, is_foreign = head[:FORMAT_WINDOW], error.problem == NO_SEQUENCES
        first = _first_mark(head)
        is_begun = first and (first.re is ENTRY or head.count("\n", 0, first.start()) < _TITLE)
        if is_begun or not (likely := likely_reading(head, path)):
            raise
        kind, options = likely
        if (
            not is_foreign
            and kind not in ("a log", "source code")
            and not (first and kind == "prose")
        ):
            raise
        raise DataError(f"it looks like {kind}, not sequences", f"pass {options}") from None


def parse_texts(
    head: str, rest: Iterator[str], path: PathLike, alphabet: Alphabet | str | None
) -> SequenceSet:
    """The records of a file, from its first text and the others."""
    if not streams(head):
        return parse_sequences(files.joined(head, rest, path), files.stem(path), alphabet)
    pieces = read_pieces(chain([head], rest), alphabet)
    return _reported(collect(pieces, alphabet, files.stored_size(path)))


def _read_part(path: PathLike, selector: Selector, alphabet: Alphabet | str | None) -> SequenceSet:
    from seqpat.io.faidx import fetch

    if (found := fetch(path, selector, alphabet)) is not None:
        return found
    if streams(head := next(rest := files.texts(path))):
        return pick(read_pieces(chain([head], rest), alphabet), selector, alphabet)
    text, name = files.joined(head, rest, path), files.stem(path)
    if alphabet is None:
        return _parse_one(text, name, selector)
    return _select(parse_sequences(text, name, alphabet), selector)


def cut_texts(
    texts: dict[str, str],
    symbols: str,
    language: str | None = None,
    rename: bool = False,
    threads: int | None = None,
) -> SequenceSet:
    """Code or prose, as a record for each text."""
    if symbols == "prose":
        from seqpat.io.prose import parse_prose

        return parse_prose(texts)
    from seqpat.io.code import parse_code

    return parse_code(texts, language, rename, threads)


def cut_like(texts: SequenceSet, text: str) -> list[str]:
    """The symbols of a few words, as they would be in the first file of this code or prose."""
    name, trace = next(iter((texts.traces or {}).items()))
    symbols = "code" if texts.alphabet.unit == "tokens" else "prose"
    found = cut_texts({name: text}, symbols, rename=trace.names is not None)
    return found.alphabet.tokens(found.codes)


@public_call
def read(
    path: PathLike,
    *more: PathLike,
    alphabet: Alphabet | str | None = None,
    symbols: Symbols | None = None,
    column: str | None = None,
    group_by: str | None = None,
    per_line: bool = False,
    levels: int | None = None,
    rename: bool = False,
    language: str | None = None,
    threads: int | None = None,
) -> SequenceSet:
    """The sequences of a file, of `FILE:NAME`, of `FILE:NAME:START-END` or of `-`.

    FASTA, FASTQ, GenBank, alignments and the other formats need no options, compressed or not.
    `symbols` or `column` reads any other stream; `per_line` or `group_by` cuts it into sequences.
    A column of measurements is cut into ordered `levels`; with 0, each cell stays a symbol.
    Several paths, or a folder, give one set. In code, `rename` makes all identifiers one symbol,
    and `language` is for files whose names do not tell it.
    """
    options = {key: value for key, value in locals().items() if key not in ("path", "more")}
    one_of(get_args(Symbols), symbols=symbols)
    if column and (symbols or per_line):
        raise OptionError("`column` goes with `group_by`, not with `symbols` or `per_line`")
    if levels is not None and not column:
        raise OptionError("`levels` needs `column`")
    if group_by and not column and (per_line or symbols not in ("events", "code", "prose")):
        raise OptionError("`group_by` goes with `column`, or with events, code or prose alone")
    if per_line and symbols == "events":
        raise OptionError("a line is one event", "cut a log into sessions with `group_by`")
    if per_line and symbols == "bytes":
        raise OptionError("bytes have no lines", "use `per_line` with `symbols='chars'`")
    if symbols != "code":
        refuse("goes with `symbols='code'`", rename=rename, language=language)
    if symbols == "code" or symbols == "prose":
        from seqpat.io.sessions import by_key
        from seqpat.io.sources import read_texts

        parse = partial(
            cut_texts, symbols=symbols, language=language, rename=rename, threads=threads
        )
        texts = read_texts((path, *more), symbols, parse, per_line)
        return as_stated(by_key(texts, group_by) if group_by else texts, alphabet)
    if more or files.is_folder(path):
        from seqpat.io.sources import read_together

        return read_together((path, *more), symbols, partial(read, **options))
    path, wanted = split_selector(path)
    name, selector = files.stem(path), None if wanted is None else Selector(wanted)
    with files.naming(path):
        if symbols == "bytes":
            found = parse_bytes(files.read_bytes(path), name, alphabet)
        elif symbols == "events":
            from seqpat.io.logs.reader import read_events

            found = read_events(path, group_by, alphabet, threads)
        elif column:
            from seqpat.io.levels import parse_column

            found = parse_column(files.read_text(path), name, column, group_by, levels, alphabet)
        elif symbols:
            found = parse_stream(files.read_text(path), name, symbols, per_line, alphabet)
        elif per_line:
            from seqpat.io.bare import parse_lines

            found = parse_lines(files.read_text(path), alphabet)
        elif selector is not None:
            found, selector = _read_part(path, selector, alphabet), None
        else:
            rest = files.texts(path)
            with suggesting(head := next(rest), path):
                found = parse_texts(head, rest, path, alphabet)
        if not len(found) or (symbols and not len(found.codes)):
            raise DataError("it is empty", "check the step that made it")
        # The set is not yet shared, and building it again would check every code again.
        vars(found)["source"] = name
        return found if selector is None else _select(found, selector)


def read_batches(
    path: PathLike, *, alphabet: Alphabet | str | None = None
) -> Iterator[SequenceSet]:
    """A FASTA file of any size as sets of whole records, some 32 MB at a time.

    State the alphabet, or each batch infers its own. Other formats come as one batch.
    """
    if split_selector(path)[1] is not None or files.split_sheet(path)[1] or files.is_folder(path):
        yield read(path, alphabet=alphabet)
        return
    name = files.stem(path)
    with files.naming(path):
        rest = files.texts(path)
        held, size = [head := next(rest)], len(head)

        def batch() -> SequenceSet:
            """Of what is held, which is let go."""
            whole = "".join(held)
            held.clear()
            with suggesting(head, path):
                return replace(parse_sequences(whole, name, alphabet), source=name)

        for text in rest if head.startswith(">") else files.whole(rest):
            if size > _BATCH and head.startswith(">") and (cut := text.find("\n>") + 1):
                held.append(text[:cut])
                yield batch()
                text, size = text[cut:], 0
            held.append(text)
            size += len(text)
        yield batch()
