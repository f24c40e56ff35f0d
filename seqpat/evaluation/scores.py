"""Read a table of scores, and tell its genuine pairs from its impostors."""

from collections.abc import Mapping

import numpy as np

from seqpat.compute import log
from seqpat.core import Array
from seqpat.errors import DataError
from seqpat.evaluation.matchers import Matching
from seqpat.io import files
from seqpat.io.features import table_header
from seqpat.io.labels import match_labels, names_in, read_labels, report_unlabelled, some
from seqpat.io.numbers import TRUTHS
from seqpat.io.sheets import Sheet, find_header, parse_sheet

_SCORES = "distance", "score", "similarity"
_LOWER = {"distance", "evalue", "p_value", "q_value"}
_HIGHER = {"similarity", "identity", "bits", "confidence"}
_TRUTHS = "genuine", "label", "match", "same", "class"
_YES = {"genuine", "1", "1.0", "true", "yes", "y", "same", "match", "positive", "+"}
_NO = {"impostor", "imposter", "0", "-1", "false", "no", "n", "different", "nonmatch"}
_NO |= {"negative", "-", "0.0", "-1.0", *(word for word in TRUTHS if TRUTHS[word] == "0")}
_YES |= TRUTHS.keys() - _NO


def _labels(names: list[str], labels: Mapping[str, str] | None) -> Array:
    if labels is None:
        raise DataError("it has no column 'genuine' or 'label'", "give the labels with `labels`")
    distinct = list(dict.fromkeys(names))
    report_unlabelled(distinct, found := match_labels(distinct, labels))
    return np.array(list(map(dict(zip(distinct, found, strict=True)).get, names)), object)


def _is_genuine(cells: Array, genuine: str | None) -> Array:
    kinds = sorted(set(cells.tolist()) - {""})
    if genuine is not None and genuine not in kinds:
        raise DataError(f"no row has the label {genuine!r}", f"there is {some(kinds)}")
    if genuine is None and not {kind.casefold() for kind in kinds} <= _YES | _NO:
        raise DataError(f"its labels are {some(kinds)}", "say which to accept with `genuine`")
    return np.isin(cells, [genuine] if genuine else [k for k in kinds if k.casefold() in _YES])


def _listed(
    sheet: Sheet,
    key: str,
    labels: Mapping[str, str] | None,
    column: str | None,
    genuine: str | None,
) -> tuple[Array, Array]:
    # A row of dashes, as under a header, is no impostor without a score.
    sheet = sheet.select([k for k, row in enumerate(sheet.rows) if set(row) != {"-"}])
    (scores,), keys = sheet.numbers(key, missing=True), set(sheet.keys)
    own = [k for k in ([column] if column else _TRUTHS) if k.casefold() in keys and labels is None]
    if not own and {"a_name", "b_name"} <= keys:
        first, second = sheet.column("a_name"), sheet.column("b_name")
        a, b = np.split(_labels(first + second, labels), 2)
        known = (a != "") & (b != "") & (np.array(first, object) != np.array(second, object))
        return scores[known & (a == b)], scores[known & (a != b)]
    if own:
        cells = sheet.text(own[0])
        report_unlabelled([f"line {line}" for line in sheet.lines], cells)
    else:
        cells = _labels(names_in(sheet, key), labels)
    accepted = _is_genuine(cells, genuine)
    return scores[accepted], scores[~accepted & (cells != "")]


def _of_matrix(
    sheet: Sheet, labels: Mapping[str, str] | None, similarity: bool | None, hamming: bool
) -> Matching:
    rows, columns = sheet.column(0), sheet.header[1:]
    while columns and not columns[-1]:  # a separator ends each line
        columns.pop()
    if labels is None or not set(columns) & set(labels):
        raise DataError("it has no column 'score' or 'distance'", "a matrix needs `labels`")
    matrix = np.column_stack(sheet.numbers(*range(1, len(columns) + 1), missing=True))
    if rows == columns:
        for half in (matrix, matrix.T):  # a triangle stands for both
            if np.isnan(half[upper := np.triu_indices(len(rows), 1)]).all():
                half[upper] = half.T[upper]
        own = matrix.diagonal()
        if similarity is None and (own > matrix).sum() > (own < matrix).sum():
            similarity = True
            log.info("records score highest with themselves, so these are similarities")
    down, across = np.split(_labels(rows + columns, labels), [len(rows)])
    known, gallery = matrix[np.ix_(down != "", across != "")], across[across != ""]
    if rows != columns and set(rows) & set(columns):
        raise DataError("a record stands on both sides", "give one set in one order, or two sets")
    others = None if rows == columns else gallery
    return Matching.of_matrix(
        known, down[down != ""], others, similarity=bool(similarity), hamming=hamming
    )


def _higher_is_genuine(key: str, keys: list[str]) -> bool | None:
    """As far as the titles tell. Each measure of `outliers` is higher for a stranger record."""
    if key in _HIGHER or ("outlier" in keys and not key.endswith("_value")):
        return True
    if key == "score" and "a_start" in keys:  # of an alignment
        return True
    return False if key in _LOWER else None


def read_scores(
    path: files.PathLike,
    *,
    labels: files.PathLike | None = None,
    label_column: str | None = None,
    score_column: str | None = None,
    genuine: str | None = None,
    similarity: bool | None = None,
    hamming: bool = False,
) -> Matching:
    """From a list with a column `distance` or `score`, or from a matrix with names on both sides.

    A row is genuine by its column `genuine` or `label`, or by the `labels` of its `a_name` and
    `b_name`, or of its `name`. Under `score`, the side on which genuine rows lie is the better.
    """
    known = None if labels is None else read_labels(labels, label_column)
    with files.naming(path):
        text = files.read_text(path)
        key = score_column or next((k for k in _SCORES if find_header(text, [k])), None)
        if (header := [key] if key else table_header(text)) is None:
            raise DataError(
                "it has no column 'score' or 'distance'", "name one with `score_column`"
            )
        if not (sheet := parse_sheet(text, header)).rows:
            raise DataError("it has a header and no rows", "check the step that made it")
        if key is None:
            return _of_matrix(sheet, known, similarity=similarity, hamming=hamming)
        if not score_column and len(rivals := [k for k in sheet.keys if k in _SCORES]) > 1:
            key = rivals[0]
            log.info("judging the column %r; `score_column` names another", key)
        sides = _listed(sheet, key, known, label_column, genuine)
        if similarity is None:
            similarity = not hamming and _higher_is_genuine(key.casefold(), sheet.keys)
        if similarity is None:
            similarity = Matching(*sides).auc < 0.5
            side = "higher" if similarity else "lower"
            log.info(
                "genuine rows score %s; `similarity=True` or `similarity=False` overrides that",
                side,
            )
        return Matching(*sides, similarity=similarity, hamming=hamming, label=key)
