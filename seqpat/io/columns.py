"""What a table's columns and rows are for: which name the records, count them or sum them up."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from seqpat.core import Array
from seqpat.core.foreign import NAME_COLUMNS

_THING = "sample|subject|patient|participant|specimen|individual|record|case|row|obs|observation"
_NUMBER = "no|nr|num|number|code|index"
_IDENTIFIER = re.compile(
    rf"(.* )?(ids?|identifier|uuid|name|accession)|taxid|pmid|barcode|key"
    rf"|({_THING}|serial)( ?(id|{_NUMBER}))?"
)
_INDEX = re.compile(rf"|unnamed \d+|level 0|idx|row ?names?|row|(sr?|sl) no|{_NUMBER}")
"""The titles that pandas, R and people give to a column of row numbers."""
_ALSO_MEASURED = re.compile(rf"{_NUMBER}|key|case|obs|observation|(pct|perc|percent) id")
"""Titles of identifiers that quantities have too: NO is nitric oxide, and `obs` may be observed."""
_OF_SEQUENCE = re.compile(
    r"(.* )?(length|len|size|bp|gc|tm|mw|counts?|abundance|reads|start|end|stop|pos|position)( .*)?"
)
_DATE_TITLE = re.compile(r"date( .*)?|(.* )?(date|datetime|timestamp)")
_TIME_TITLE = re.compile(
    r"t|ts|ds|(.* )?(time|stamp|epoch|elapsed)( .*)?|year|month|week|day|hour|zeit|datum|fecha"
    r"|(milli)?sec(ond)?s?|ms"
)
_CODE_TITLE = re.compile(r"(.* )?(code|status|state|type|kind|class|label|event|port|zip|pid)")
_DATE = re.compile(r"\d{1,4}([-/.])\w{1,3}\1\d{1,4}(\b|T\d)|\d\d?:\d\d")
_RESULTS = {
    ("cluster", "representative"): ("silhouette", "identity", "coverage"),
    ("label", "confidence"): ("neighbours", "distances"),
    ("value", "low", "high"): ("neighbours", "distances"),
    ("score", "p_value", "q_value", "outlier"): ("distance",),
}
"""The columns by which each of seqpat's answers is known, and those that may follow."""
_TOTAL = re.compile(
    r"(grand |sub-?)?totals?|sum|summe|gesamt|gesamtergebnis|somme|total général|totale|totaal"
    r"|итого|合计|合計|总计"
)
_MEAN = re.compile(r"mean|average|avg|mittelwert|moyenne")
_STATISTIC = re.compile(r"median|min|max|minimum|maximum|count|n|sd|sem?|std|st(d ?)?dev|variance")
_FEWEST_COUNTED, _FEWEST_COUNTED_FIRST, _FEWEST_SHUFFLED = 8, 5, 12
"""Rows, from which a count of k-mers or the like will hardly look like a counter by chance."""
_IN_STEP, _IN_STEP_RISING = 0.9, 0.6
"""Of a counter's rows: it may begin again in each group, or skip where rows were deleted."""
_TIES_DUE = 3  # a sorted quantity in which so many are due has none once in twenty tables
_LEAST_SERIAL = 1000  # serial numbers are long, and differ only in their last digits
_LEAST_EPOCH = 5e8  # seconds since 1970, which is 1985
_DISTINCT = 0.75  # of the cells that name rows: a few replicates do not make them a category


def _words(title: str) -> str:
    """In lower case, with spaces between the words of `SampleID`, `sample_id` or `sample.id`."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=I[Dd]$)", " ", title))).casefold()


def is_index(title: str) -> bool:
    return _INDEX.fullmatch(_words(title)) is not None or title.startswith("...")


def is_identifier(title: str) -> bool:
    """Whether a title is that of names, keys or row numbers."""
    return is_index(title) or _IDENTIFIER.fullmatch(_words(title)) is not None


def may_be_measured(title: str) -> bool:
    return "%" in title or _ALSO_MEASURED.fullmatch(_words(title)) is not None


def describes_sequence(title: str) -> bool:
    """Whether a title is that of a length, an abundance, a place or the like."""
    return _OF_SEQUENCE.fullmatch(_words(title)) is not None


def is_date(title: str, first_cell: str) -> bool:
    return bool(_DATE_TITLE.fullmatch(_words(title)) or _DATE.match(first_cell))


def is_time(title: str) -> bool:
    """Whether a title may be that of a clock. It may also be that of a measured duration."""
    return is_date(title, "") or _TIME_TITLE.fullmatch(_words(title)) is not None


def tells_time(title: str, values: Array) -> bool:
    """Whether numbers under such a title run as a clock does: evenly, or far from its zero."""
    if len(values) < _FEWEST_COUNTED or not is_time(title):
        return False
    steps = np.diff(values) * np.sign(values[-1] - values[0])
    is_even = np.isclose(steps, np.median(steps), rtol=0.1).mean() >= _IN_STEP_RISING
    return bool((is_even and np.median(steps) > 0) or values.min() >= _LEAST_EPOCH)


def names_codes(title: str) -> bool:
    is_named = _CODE_TITLE.fullmatch(_words(title)) is not None or is_identifier(title)
    return is_named and not may_be_measured(title)


def result_columns(keys: list[str]) -> set[str]:
    """Those of these titles, in lower case, that are an answer of seqpat's."""
    runs = (run for run in _RESULTS if "\t".join(["", *run, ""]) in "\t".join(["", *keys, ""]))
    return {key for run in runs for key in (*run, *_RESULTS[run])}


def counts_rows(values: Array, *, leads: bool) -> bool:
    """Whether whole numbers only tell rows apart. Rising is no proof: tables are often sorted."""
    steps, count = np.diff(values), len(values)
    if count < _FEWEST_COUNTED:
        return leads and count >= _FEWEST_COUNTED_FIRST and bool((steps == 1).all())
    in_step = max((steps == 1).mean(), (steps == -1).mean())
    if in_step >= _IN_STEP or (steps.min() > 0 and in_step >= _IN_STEP_RISING):
        return True
    if leads and steps.min() > 0:
        is_serial = values[0] >= max(_LEAST_SERIAL, 2 * steps.sum()) or not np.ptp(steps)
        return bool(is_serial or count / (2 * steps.mean()) >= _TIES_DUE)
    return count >= _FEWEST_SHUFFLED and np.ptp(values) + 1 == count == len(np.unique(values))


def naming_column(titles: Sequence[str], columns: Mapping[int, Sequence[str]]) -> int | None:
    """Which of these columns, by place, names the rows: `name` or `id`, or else the likeliest."""
    for wanted in NAME_COLUMNS:
        for k, cells in columns.items():
            if _words(titles[k]) == wanted and any(cells):
                return k

    def rank(k: int) -> tuple[bool, bool, bool]:
        title, cell = titles[k], columns[k][0]
        is_titled = is_identifier(title) and not is_index(title)
        return not is_titled, cell.isdecimal(), is_date(title, cell)

    distinct = (k for k, c in columns.items() if all(c) and len(set(c)) > _DISTINCT * len(c))
    return min(distinct, key=rank, default=None)


def summary_rows(captions: Sequence[str]) -> list[int]:
    """The rows that their first cells call totals, and a block of statistics at the foot."""
    text = "\n".join(captions).casefold()
    if not (_TOTAL.search(text) or _MEAN.search(text)):  # which spares a look at each row
        return []
    words = [caption.casefold().strip(" :.") for caption in captions]
    foot = len(words)
    while foot and any(kind.fullmatch(words[foot - 1]) for kind in (_TOTAL, _MEAN, _STATISTIC)):
        foot -= 1
    if not foot:
        return []
    totals = set(filter(_TOTAL.fullmatch, set(words)))
    if totals:  # a spreadsheet's subtotals are named after their groups
        totals |= {word for word in words if word.endswith(" total")}
    if not any(word in totals or _MEAN.fullmatch(word) for word in words[foot:]):
        foot = len(words)  # Max is also a gene
    return [k for k, word in enumerate(words) if k >= foot or word in totals]


def ends_in_sums(values: Array) -> bool:
    """Whether the last row is a total, in any language. One column or a few terms are no proof."""
    above = values[:-1]
    summed = np.isclose(above.sum(axis=0), values[-1], rtol=1e-6, atol=0)
    return bool(summed.all() and ((above != 0).sum(axis=0) >= 4).sum() >= 2)
