import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import seqpat
from seqpat import repeated_phrases
from seqpat.core.intervals import covered
from seqpat.repeats.phrases.index import PhraseIndex
from tests.repeats import naive

pytestmark = pytest.mark.kernel

RECORDS = st.lists(st.text("AAACCGN", max_size=40), min_size=1, max_size=3)


def prose(rng, length):
    return [f"w{k}" for k in rng.zipf(1.2, length) % 200]


@given(st.lists(st.integers(1, 3), min_size=1, max_size=30), st.integers(1, 9))
def test_suffix_array(symbols, times):
    from seqpat.repeats.phrases._suffixes import suffix_array

    text = [*symbols * times, 0]
    wanted = sorted(range(len(text)), key=lambda i: text[i:])
    assert suffix_array(np.array(text, np.int32)).tolist() == wanted


@given(RECORDS, st.integers(1, 4), st.integers(2, 4))
def test_all_maximal_repeats_with_every_position(records, length, count):
    sequences = seqpat.sequences(records, alphabet="dna")
    phrases = repeated_phrases(sequences, min_length=length, min_count=count, top=None)
    places, found = phrases.occurrences(), {phrase: [] for phrase in phrases["phrase"]}
    for phrase, *place in zip(places["phrase"], places["record"], places["start"], strict=True):
        found[phrase].append(tuple(place))
    wanted = naive.maximal_repeats(records, length)
    assert found == {phrase: own for phrase, own in wanted.items() if len(own) >= count}
    assert phrases["count"].tolist() == list(map(len, found.values()))


@given(RECORDS, st.integers(1, 6))
def test_how_much_is_repeated(records, length):
    index = PhraseIndex.of(seqpat.sequences(records, alphabet="dna"))
    repeats = naive.maximal_repeats(records, length).items()
    places = {(r, i + k) for phrase, own in repeats for r, i in own for k in range(len(phrase))}
    assert covered(*index.repeated(length)) == len(places)


def test_a_phrase_comes_before_its_fragments(rng):
    motto = [f"motto{k}" for k in range(12)]
    parts = [motto] * 5 + [motto[:10]] * 2 + [motto[3:8]] * 3
    words = [word for part in parts for word in (*prose(rng, 300), *part)]
    assert repeated_phrases(words)["phrase"][0] == " ".join(motto)


def test_a_loop_is_named_by_one_turn(rng):
    loop = ["try", "fail", "wait"]
    words = [word for turns in range(3, 12) for word in (*prose(rng, 100), *loop * turns)]
    found = repeated_phrases(words)
    assert (found["phrase"][0], found["count"][0]) == ("try fail wait", 63)


def test_output_stays_linear_on_the_most_repetitive_input():
    short, fibonacci = "A", "AC"
    while len(fibonacci) < 300_000:
        short, fibonacci = fibonacci, fibonacci + short
    for text in ("A" * 300_000, fibonacci):
        found = repeated_phrases(text)
        assert len(found)
        assert found["count"].sum() + found["length"].sum() < 10 * len(text)
    with pytest.raises(seqpat.LimitError, match="`top`"):
        repeated_phrases("A" * 1_000_000, top=None)


def test_a_phrase_that_ranking_did_not_reach_has_no_score(rng, monkeypatch):
    words = prose(rng, 300) * 2 + prose(rng, 3000)
    full = repeated_phrases(words, top=None)
    assert not np.isnan(full["score"]).any()
    monkeypatch.setattr("seqpat.repeats.phrases.ranking._EFFORT", 1e-6)
    monkeypatch.setattr("seqpat.repeats.phrases.ranking._TRIALS", 0)
    cut = repeated_phrases(words, top=None)
    assert sorted(cut["phrase"]) == sorted(full["phrase"])
    assert not set(cut["phrase"][cut["score"] == 0]) & set(full["phrase"][full["score"] > 0])


def test_bytes_past_254_are_symbols_too(file):
    found = repeated_phrases(seqpat.read(file(b"\xfe\xff1\xfe\xff2\0\1"), symbols="bytes"))
    assert found["positions"].tolist() == ["1,4"]


@pytest.mark.parametrize(
    ("symbols", "lines"), [("words", "2,6"), ("lines", "2,6"), ("chars", "1,5")]
)
def test_lines_are_those_of_the_file(file, symbols, lines):
    log = file("start\r\nopen it\r\n\r\nclose it\r\nidle\r\nopen it\r\n\r\nclose it\r\n", "a.log")
    assert repeated_phrases(seqpat.read(log, symbols=symbols))["lines"][0] == lines


@pytest.mark.parametrize("symbols", ["chars", "words", "lines"])
def test_a_stream_is_the_same_however_it_is_cut(file, monkeypatch, symbols):
    path = file("\n\nb a \n \n\nc\nb a\n\nd e f\n\n", "a.txt")
    whole = seqpat.read(path, symbols=symbols)
    monkeypatch.setattr("seqpat.io.streams._PIECE", 1)
    cut = seqpat.read(path, symbols=symbols)
    assert (str(cut[0]), cut.traces["a"].lines.tolist()) == (
        str(whole[0]),
        whole.traces["a"].lines.tolist(),
    )
    assert whole.traces["a"].lines[-1] == 9


def test_lines_of_a_grouped_column_and_of_a_region(file):
    table = file("Clicks\nuser,page\nu,home\nv,home\nu,cart\n\nv,cart\n", "a.csv")
    found = repeated_phrases(seqpat.read(table, column="page", group_by="user"))
    assert (found["positions"][0], found["lines"][0]) == ("u:1,v:1", "3,4")
    text = file("a b\nc\na b\nd\na b\n", "c.txt")
    found = repeated_phrases(seqpat.read(f"{text}:3-8", symbols="words"))
    assert (found["positions"][0], found["lines"][0]) == ("4,7", "3,5")
