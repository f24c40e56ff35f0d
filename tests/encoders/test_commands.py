import runpy
import shutil
from pathlib import Path

import numpy as np
from PIL import Image

import seqpat
from benchmarks.datasets import DATA
from seqpat.encoders import decode_chain, read_flo

SHAPES, WAVE, HAND = DATA / "shapes", DATA / "wave", DATA / "hand.png"


def rows(result):
    return [line.split("\t") for line in result.stdout.splitlines()[1:]]


def test_failures_are_named_and_the_rest_is_written(cli, file):
    Image.new("L", (30, 30)).save("blank.png")
    Path("empty").mkdir()
    inputs = file("words", "text.png"), "blank.png", SHAPES / "star-plain.png", "gone.png", "empty"
    result = cli("encode", "chain", *inputs, "-o", "a.fa", "--show", "a.svg", code=1)
    for name in ("text.png: it is not", "blank.png: nothing", "gone.png: No such", "empty: the"):
        assert name in result.stderr
    assert seqpat.read("a.fa").names == ("star-plain",)
    assert all(text in Path("a.svg").read_text() for text in ("512 steps", "nothing stands out"))
    cli("encode", "chain", "blank.png", "-o", "a.fa", code=1)
    assert seqpat.read("a.fa").names == ("star-plain",)


def test_no_output_replaces_a_picture(cli):
    Path("in").mkdir()
    shutil.copy(HAND, "in")
    for option in (("--show", "in/hand.png"), ("-o", "in/hand.png"), ("--masks", "in")):
        assert "is an input" in cli("encode", "skin", "in", *option, code=2).stderr
    assert Path("in/hand.png").read_bytes() == HAND.read_bytes()


def test_chain_codes_find_their_own_kind_and_refuse_other_settings(cli):
    cli("encode", "chain", SHAPES, "-o", "a.fa")
    nearest = rows(cli("distance", "a.fa", "--nearest", 2))
    assert len(nearest) == 24
    assert all(a.split("-")[0] == b.split("-")[0] for a, b, *_ in nearest)
    cli("encode", "chain", SHAPES, "--code", "differences", "-o", "b.fa")
    for command in ("distance", "align", "dotplot"):
        assert "different settings" in cli(command, "a.fa", "b.fa", code=1).stderr


def test_weights_steer_retrieval_to_shape_or_to_texture(cli):
    cli("encode", "shape", SHAPES, "--invariant", "--texture", "-o", "a.tsv")
    for part, weight in enumerate(("texture=0.02", "shape=0.02")):
        nearest = rows(cli("distance", "a.tsv", "--nearest", 1, "--weight", weight))
        assert len(nearest) == 12
        assert all(a.split("-")[part] == b.split("-")[part] for a, b, *_ in nearest)
    assert len(rows(cli("encode", "texture", SHAPES))) == 12


def test_a_skin_mask_is_traced_even_when_skin_fills_the_border(cli):
    pixels = np.full((40, 60, 3), (224, 168, 136), np.uint8)
    pixels[10:20, 10:20] = 0, 90, 200
    Image.fromarray(pixels).save("close.png")
    mask = cli("encode", "skin", "close.png", "--format", "png").stdout_bytes
    cli("encode", "chain", "-", "--raw", "-o", "a.fa", stdin=mask)
    assert decode_chain(seqpat.read("a.fa")[0]).max(axis=0).tolist() == [59, 39]


def test_skin_is_learnt_from_pictures_or_a_table(cli, file):
    built_in = rows(cli("encode", "skin", HAND, "--masks", "masks"))
    assert 0.05 < float(built_in[0][1]) < 0.15
    assert rows(cli("encode", "skin", HAND, "--train-pictures", HAND, "masks")) == built_in
    table = file("r,g,b,label\n224,168,136,0\n80,120,160,1\n")
    ((_, share),) = rows(cli("encode", "skin", HAND, "--train", table))
    assert abs(float(share) + float(built_in[0][1]) - 1) < 1e-5


def test_led_digits_from_pictures_match_generated_ones(cli):
    cli("encode", "led", DATA / "led", "-o", "read.fa")
    cli("encode", "led", "--generate", 10, "-o", "made.fa", "-o", "made.tsv")
    nearest = rows(cli("distance", "read.fa", "made.fa", "--cutoff", 0))
    assert [row[:2] for row in nearest] == [["1", "led2"], ["4", "led5"], ["7", "led8"]]
    assert Path("made.tsv").read_text().splitlines()[2].endswith("0\t1\t1\t1\t0\t1")
    cli("encode", "led", code=2)


def test_frames_come_from_folders_animations_or_a_shells_list(cli):
    first, *rest = frames = [Image.open(WAVE / f"{k}.png").copy() for k in range(1, 8)]
    first.save("moving.gif", save_all=True, append_images=rest)
    for k, frame in enumerate(frames, 7):
        frame.save(f"f{k}.png")
    listed = sorted(path.name for path in Path().glob("f*.png"))
    cli("encode", "flow", WAVE, "moving.gif", *listed, "-o", "a.fa")
    found = {record.name: str(record) for record in seqpat.read("a.fa")}
    assert found == dict.fromkeys(("wave", "moving", "f7"), "001244")


def test_two_frames_give_a_field(cli):
    pair = WAVE / "1.png", WAVE / "2.png"
    cli("encode", "flow", *pair, "-o", "a.flo", "-o", "a.png", "--show", "b.png")
    palm, wall = read_flo("a.flo")[[90, 10], [100, 10]]
    assert np.abs([palm - (5, 0), wall]).max() < 1
    assert "two frames" in cli("encode", "flow", WAVE, "-o", "b.flo", code=2).stderr
    assert "nothing moves" in cli("encode", "flow", HAND, HAND, code=1).stderr


def test_the_retrieval_example_runs(cli, capsys):
    runpy.run_path(DATA.parent / "examples" / "encode_retrieval.py")
    assert capsys.readouterr().out.split()[2].startswith("star-")


def test_the_gesture_example_recognises_most_films(cli, capsys):
    runpy.run_path(DATA.parent / "examples" / "encode_gestures.py")
    assert int(capsys.readouterr().out.splitlines()[-1].split()[0]) >= 34
