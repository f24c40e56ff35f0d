"""Which axis a feature, a mask or a match belongs on, and where."""

import numpy as np
import pytest

import seqpat
from seqpat.plot.dots.scene import Look, make_scene
from seqpat.plot.dots.tracks import features_on
from tests.distance.naive import random_text


def entry(letters, name="Exported", label="gene", more=""):
    return (
        f"LOCUS       {name} {len(letters)} bp DNA circular\n{more}"
        f"FEATURES             Location/Qualifiers\n     CDS             10..90\n"
        f"                     /label={label}\nORIGIN\n        1 {letters}\n//\n"
    )


def scene_of(result, tracks=(), matches=None):
    return make_scene(
        result, Look(tracks, True, matches, True, None, (None, None), None, None), 1000
    )


def labels(scene):
    return [
        [label for row in scene.rows for label in features_on(side.layout, row)["label"]]
        for side in (scene.x, scene.y)
    ]


@pytest.fixture
def namesakes(rng, file):
    text = random_text(rng, 900)
    return file(f">chr1\n{text}\n", "ref.fa"), file(f">chr1\n{text[:600]}\n", "draft.fa")


def test_each_input_has_its_own_features(rng, file):
    a, b = (file(entry(random_text(rng, 600), label=name), f"{name}.gb") for name in "ab")
    assert labels(scene_of(seqpat.dotplot(a, b))) == [["a"], ["b"]]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("draft.genes.bed", "chr1\t5\t50\tg\n", [[], ["g"]]),
        ("x.bed", "chr1\t5\t700\tg\n", [["g"], []]),
        (
            "ref.gff",
            "##sequence-region chr1 1 600\nchr1\t.\tgene\t5\t9\t.\t+\t.\tID=g",
            [[], ["g"]],
        ),
    ],
)
def test_a_track_finds_its_input(namesakes, file, name, text, expected):
    assert labels(scene_of(seqpat.dotplot(*namesakes), file(text, name))) == expected


def test_a_mask_covers_one_of_two_namesakes(namesakes, file):
    cells = seqpat.dotplot(*namesakes, mask=file("chr1\t0\t50\n", "ref.bed")).cells
    assert [(ends - starts).sum() for starts, ends in cells.masked] == [50, 0]
    with pytest.raises(seqpat.DataError, match="could be about either"):
        seqpat.dotplot(*namesakes, mask=file("chr1\t0\t50\n", "x.bed")).matches  # noqa: B018


def test_accessions_and_locus_names_find_each_other(rng, file):
    text, more = random_text(rng, 600), "ACCESSION   X99999\nVERSION     X99999.1\n"
    record = file(entry(text, "DEMO", more=more), "x.gb")
    for name in ("X99999", "X99999.1", "gi|5|emb|X99999.1|"):
        scene = scene_of(seqpat.dotplot(record), file(f"{name}\t200\t300\tg\n", "t.bed"))
        assert labels(scene)[0] == ["gene", "g"]
    assert labels(scene_of(seqpat.dotplot({"X99999.1": text}), record))[0] == ["gene"]


@pytest.mark.parametrize(
    ("row", "message"),
    [("chr1 0 700 chr1 0 700", "past the 600"), ("chr1 800 0 9 + chr1 600 0 9 9 9 0", "not 900")],
)
def test_matches_of_other_sequences_are_refused(namesakes, file, row, message):
    with pytest.raises(seqpat.DataError, match=message):
        scene_of(seqpat.dotplot(*namesakes), matches=file(row, "matches"))


def test_two_genomes_are_not_one(file):
    def title(row):
        return scene_of(seqpat.read_matches(file(row))).title

    assert title("c 900 0 90 + c 900 0 90 90 90 0") == "c against itself"
    assert title("c 900 0 90 + c 901 0 90 90 90 0") == "c against c"
    assert title("c 900 0 90 + c 900 0 90 88 90 0") == "c against c"


def test_a_match_across_two_origins_and_one_in_a_region(rng, file):
    a, b = (file(f">{n} circular=true\n{random_text(rng, 100)}\n", f"{n}.fa") for n in "ab")
    lines = scene_of(seqpat.dotplot(a, b), matches=file("a 90 120 b 95 125 . 1 + -", "m")).lines
    expected = [[[15, 100], [20, 95]], [[0, 15], [15, 0]], [[90, 25], [100, 15]]]
    assert lines.ends.tolist() == expected
    part = seqpat.dotplot(seqpat.read(a)[0][20:60], seqpat.read(b))
    lines = scene_of(part, matches=file("a 0 80 b 10 90", "m")).lines
    np.testing.assert_array_equal(lines.ends, [[[0, 30], [40, 70]]])
