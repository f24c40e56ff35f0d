"""`search` in code and prose, where a hit is a copied passage."""

import numpy as np

from seqpat.alignment.passages import Passages, Rule, shared_passages
from seqpat.compute import log
from seqpat.core import Array, SequenceSet
from seqpat.core.encoding import share_alphabet
from seqpat.core.previews import counted
from seqpat.core.tables import ranks_within


class FoundPassages(Passages):
    """By query, and then longest first."""

    figure = "hits"


def search_texts(
    queries: SequenceSet,
    database: SequenceSet,
    min_length: int | None,
    max_hits: int | None,
    max_per_record: int | None,
    threads: int | None,
) -> FoundPassages:
    queries, database = share_alphabet([queries, database])
    rule = Rule.of(database, min_length)

    def keep(records: Array) -> Array:
        return np.flatnonzero(ranks_within(records) < (max_per_record or np.inf))[:max_hits]

    found = shared_passages(queries, database, rule, threads, fit=min_length is None, keep=keep)
    are_short = min_length is None and np.any(queries.lengths < rule.length)
    short = "; most of a shorter query is enough" * bool(are_short)
    log.info("%s %s%s", counted(len(found), "passage"), rule, short)
    return FoundPassages(found.columns, found.aside, a=queries, b=database)
