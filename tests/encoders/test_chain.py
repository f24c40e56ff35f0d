from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage

import seqpat
from seqpat import CHAIN8, DataError, OptionError, Sequence
from seqpat.distance.base import Tile
from seqpat.encoders import decode_chain, read_picture, shape_number, trace_chains
from seqpat.encoders.silhouettes import silhouette
from tests.encoders.naive import FLAG, STAR, cyclic_gain, edge_pixels, polygon


def code(picture, **options):
    return trace_chains(picture, **options).records[0]


def test_a_block_has_the_textbook_codes():
    block = np.pad(np.ones((3, 4), bool), 2)
    assert str(code(block, raw=True)) == "0006644422"
    assert str(code(block, raw=True, directions=4)) == "0003322211"
    assert str(code(block, raw=True, directions=4, code="differences")) == "3003030030"
    assert str(code(block, raw=True, directions=4, code="shape-number")) == "0030300303"


@pytest.mark.parametrize("directions", [4, 8])
@pytest.mark.parametrize("form", ["directions", "differences", "shape-number"])
def test_raw_codes_give_back_the_outline(rng, directions, form):
    for _ in range(25):
        mask = rng.random((12, 14)) < rng.uniform(0.4, 0.8)
        labels = ndimage.label(mask, np.ones((3, 3)) if directions == 8 else None)[0]
        largest = labels == np.bincount(labels[mask]).argmax()
        record = code(
            mask, raw=True, directions=directions, code=form, foreground="light", min_area=2
        )
        assert set(map(tuple, decode_chain(record).tolist())) == edge_pixels(largest, directions)


def test_the_shape_number_is_the_least_rotation(rng):
    for _ in range(300):
        codes = np.tile(rng.integers(0, 2, rng.integers(1, 9)), rng.integers(1, 4))
        turns = ((codes - np.roll(codes, 1)) % 4).tolist()
        least = min(turns[k:] + turns[:k] for k in range(len(turns)))
        assert shape_number(codes, 4).tolist() == least


@pytest.mark.parametrize("directions", [4, 8])
def test_a_resampled_code_follows_the_outline(directions):
    found = trace_chains(polygon(STAR), steps=100, directions=directions)
    edge = np.array(list(edge_pixels(polygon(STAR), 8)))
    strays = np.linalg.norm(found.finding.lines[0][:, None] - edge, axis=2).min(axis=1)
    assert (len(found.records[0]), found.records[0].circular) == (100, True)
    assert strays.max() < 8


def test_every_object_and_hole_can_be_traced(caplog):
    mask = np.zeros((40, 70), bool)
    mask[5:35, 5:35] = mask[5:20, 45:60] = mask[38, 68] = True
    mask[10:15, 10:15] = False
    records = trace_chains(mask, raw=True, all=True).records
    assert records.names == ("picture", "picture#2", "picture#3")
    assert records.lengths.tolist() == [116, 56, 16]
    assert "hole=true start=10,10" in records.descriptions[2]
    assert len(trace_chains(mask).records) == 1
    assert "several objects" in caplog.text


@pytest.mark.parametrize(
    ("ink", "paper"),
    [
        (0, 255),
        (255, 0),
        (120, 130),
        ((200, 60, 60), (60, 131, 60)),
        ((0, 0, 0, 255), (0, 0, 0, 0)),
    ],
)
def test_any_ink_on_any_paper_gives_one_silhouette(ink, paper):
    pixels = np.where(polygon(STAR)[..., None], ink, paper).astype(np.uint8)
    assert (silhouette(read_picture(pixels)) == polygon(STAR)).all()


def test_pale_parts_noise_and_tight_crops_keep_the_silhouette(rng):
    mask = polygon(STAR)
    two_tones = np.where(mask, np.where(np.arange(200) < 100, 0, 200), 240)
    noisy = (two_tones + rng.normal(0, 2, mask.shape)).clip(0, 255).astype(np.uint8)
    assert (silhouette(read_picture(noisy)) == mask).all()
    cropped = np.add.outer(np.arange(60), np.arange(60)) < 70
    assert (silhouette(read_picture(cropped)) == cropped).all()


def test_blank_and_noise_hold_no_outline(rng):
    for pixels in (np.zeros((1, 1)), np.ones((50, 50)), rng.normal(0.5, 0.02, (80, 80, 3))):
        with pytest.raises(DataError, match="nothing stands out"):
            trace_chains(pixels)
    with pytest.raises(OptionError, match="`raw=True`"):
        trace_chains(polygon(STAR), raw=True, steps=64)


@pytest.mark.kernel
def test_gains_equal_the_best_of_all_starts(rng):
    from seqpat.distance._outlines import best_gains

    a = (rng.integers(0, 256, (16, 1)) + rng.integers(0, 90, (3, 2, 16, 64))).astype(np.uint8)
    a[2] = np.roll(a[0], 37, axis=-1)
    every = np.arange(3)
    for reward in (64, 255):
        expected = [[max(cyclic_gain(x[0], m, reward) for m in y) for y in a] for x in a]
        assert best_gains(a, a, Tile(every, every, 0 * every), reward).tolist() == expected


@pytest.mark.parametrize(
    "options",
    [{}, {"raw": True}, {"directions": 4}, {"code": "differences"}, {"code": "shape-number"}],
)
def test_the_distance_ignores_size_rotation_and_mirroring(options):
    turned = [polygon(FLAG * np.exp(1j * angle)) for angle in (0, 0.4, np.pi / 4, 2)]
    pictures = [
        *turned,
        polygon(FLAG, 500),
        polygon(FLAG, 120),
        polygon(FLAG.conj()),
        polygon(STAR),
    ]
    table = seqpat.distances([code(picture, **options) for picture in pictures])
    assert table[:-1, :-1].max() < 0.1
    assert table[-1, :-1].min() > 0.3


def test_the_distance_is_zero_for_another_start_or_heading_and_is_symmetric():
    flag, star = (code(polygon(points), raw=True) for points in (FLAG, STAR))
    same = [np.roll(flag.codes, 77), (flag.codes + 2) % 8, -flag.codes % 8, flag.codes[::-1]]
    records = [star, *(replace(flag, codes=codes) for codes in same)]
    assert seqpat.distances(flag, records)[0, 1:].max() < 1e-3
    table = seqpat.distances(records, records)
    assert np.array_equal(table, table.T)


def test_thin_and_open_codes():
    texts = "04", "000444", "0642", "00664422", "0000"
    table = seqpat.distances([Sequence(CHAIN8.encode(t), CHAIN8, circular=True) for t in texts])
    assert np.isfinite(table[:4, :4]).all()
    assert table[2, 3] < 0.02
    assert np.isnan(table[4, :4]).all()
    east, *others = (Sequence(CHAIN8.encode(text), CHAIN8) for text in ("000", "070", "020"))
    assert seqpat.distances(east, others).tolist() == [[1, 2]]
