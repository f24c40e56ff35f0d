"""One rule for numbers, in any locale."""

import logging

import pytest
from hypothesis import given
from hypothesis import strategies as st

import seqpat
from seqpat.io.numbers import to_numbers


def table(columns, delimiter):
    rows = [
        ["name", *"xy"[: len(columns)]],
        *(["r", *cells] for cells in zip(*columns, strict=True)),
    ]
    return "".join(delimiter.join(f'"{cell}"' for cell in row) + "\n" for row in rows)


@pytest.mark.parametrize("delimiter", "\t;,")
@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ([["1.200,25", "950", "4.100,75"]], [[1200.25, 950, 4100.75]]),
        ([["1,200.25", "950", "12,34,567"]], [[1200.25, 950, 1234567]]),
        ([["\u22121.5", "1e\u22122"]], [[-1.5, 0.01]]),
        ([["1\u202f200,5", "1 300"]], [[1200.5, 1300]]),
        ([["1'200.5", "1\u2019300"]], [[1200.5, 1300]]),
        ([["1.200.000", "1.300"]], [[1200000, 1300]]),
        ([["1,200"], ["2.5"]], [[1200], [2.5]]),
        ([["1,200"], ["2,5"]], [[1.2], [2.5]]),
        ([["1.200"], ["2.500,5"]], [[1200], [2500.5]]),
        ([["1.200"], ["0.250"]], [[1.2], [0.25]]),
        ([["1.5"], ["2,5"]], [[1.5], [2.5]]),
        ([["12%", "-50 %", "2.5%"]], [[0.12, -0.5, 0.025]]),
        ([["$1,200.50", "-$3", "($4.00)", "$-5", "$ (6)"]], [[1200.5, -3, -4, -5, -6]]),
        ([["1.200,50\xa0€", "-3 €"], ["CHF 1'200.5", "CHF 2"]], [[1200.5, -3], [1200.5, 2]]),
        ([["(1.5)", "2"], ["1,5-", "1,5E+03"]], [[-1.5, 2], [-1.5, 1500]]),
        (
            [["\u0661\u066b\u0665", "\u0967,\u0968\u0966\u0966.5", "\uff0d\uff13"]],
            [[1.5, 1200.5, -3]],
        ),
        ([["TRUE", "false"], ["WAHR", "FALSCH"]], [[1, 0], [1, 0]]),
    ],
)
def test_locales(file, delimiter, columns, expected):
    assert seqpat.read_features(file(table(columns, delimiter))).values.T.tolist() == expected


@pytest.mark.parametrize(
    ("columns", "delimiter", "message"),
    [
        ([["1,200", "950"]], "\t", "line 2: '1,200' under 'x' is unclear: it may be 1200 or 1.200"),
        ([["1.200", "950"]], ";", "'1.200' under 'x' is unclear"),
        ([["2,5"], ["1.200"]], "\t", "'1.200' under 'y' is unclear"),
        ([["2,5", "3.5"]], "\t", "'3.5' under 'x' is not a plain number like the others"),
        ([["1", "1_2"]], ",", "'1_2' under 'x' is not a plain number"),
        ([["1", "12%"]], ",", "line 3: '12%'"),
        ([["$1", "€2"]], ",", "'€2' under 'x' is not a plain number like the others"),
        ([["1", "TRUE"]], ",", "'TRUE'"),
        ([["$1,200"]], "\t", "is unclear"),
        ([["1", "-(2)"]], ",", "line 3"),
        ([["1", "10²"]], ",", "line 3"),
        ([["#DIV/0!", "#DIV/0!"], ["1", "2"]], ",", "'#DIV/0!' under 'x'"),
        ([["5 mg", "7 mg"], ["1", "2"]], ",", "'5 mg' under 'x'"),
        ([["<0.1", "<0.1", "3"]], ",", "'<0.1' under 'x'"),
    ],
)
def test_what_is_unclear_is_refused(file, columns, delimiter, message):
    with pytest.raises(seqpat.DataError, match=message):
        seqpat.read_features(file(table(columns, delimiter)))


@given(
    st.lists(st.integers(-(10**12), 10**12), min_size=1), st.sampled_from([",.", ".,", " ,", "'."])
)
def test_any_amount_in_any_locale(cents, marks):
    cells = [f"{cent / 100:,.2f}".translate(str.maketrans(",.", marks)) for cent in cents]
    assert to_numbers(cells).tolist() == [cent / 100 for cent in cents]


def test_positions_with_thousands(file):
    for start, end in (("1,200", "1,300,000"), ("1'200", "1.300.000"), ("1200,0", "1 300 000")):
        found = seqpat.read_regions(file(f"c\t{start}\t{end}\n"))
        assert (found["start"][0], found["end"][0]) == (1200, 1_300_000)


def test_a_notice_names_the_columns(file, caplog):
    caplog.set_level(logging.INFO, "seqpat")
    seqpat.read_features(file("name,dG,kind\na,\u22121.5,big\n"))
    assert "'dG'; left out: 'kind'" in caplog.text


def test_the_comma_of_a_pattern_parts_no_cells(file):
    for header in ("", "name,pattern\n"):
        found = seqpat.read_patterns(file(f"{header}a,C-x(2,4)-C\nb,AN{{,2}}C\n"))
        assert found == {"a": "C-x(2,4)-C", "b": "AN{,2}C"}
        found = seqpat.read_patterns(file(f"{header}EcoRI (E. coli, RY13),AC[A,G]T\n"))
        assert found == {"EcoRI (E. coli, RY13)": "AC[A,G]T"}
    assert seqpat.read_patterns(file("AC[A,G]T\n")) == {"AC[A,G]T": "AC[A,G]T"}
    assert seqpat.read_patterns(file("z C-{P,G}-C\n")) == {"z": "C-{P,G}-C"}
    assert seqpat.read_patterns(file("name,sequence (5', 3')\na,ACGT\n")) == {"a": "ACGT"}


def test_a_delimiter_may_end_a_row_of_patterns(file):
    found = seqpat.read_patterns(file("a,GAATTC;\nb;GGATCC,\n"))
    assert found == {"a": "GAATTC", "b": "GGATCC"}
