import pickle
import shutil
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import seqpat
from benchmarks.datasets import DATA
from seqpat import DataError, OptionError, encoders
from seqpat.encoders import Batch, encode_each

STAR, HAND = DATA / "shapes" / "star-plain.png", DATA / "hand.png"
PHOTO, FRAMES = DATA / "barcodes" / "blurred.jpg", [DATA / "wave" / f"{k}.png" for k in (1, 2)]


def eye():
    encoders.write_eyes("eyes", 1, 1)
    return encoders.read_iris("eyes/eye1_1.png")


JOBS = {
    "chain": (["chain", STAR], partial(encoders.trace_chains, STAR)),
    "shape": (["shape", STAR], partial(encoders.measure_shape, STAR)),
    "texture": (["texture", STAR], partial(encoders.measure_texture, STAR)),
    "skin": (["skin", HAND], partial(encoders.measure_skin, HAND)),
    "flow": (["flow", *FRAMES], partial(encoders.track_motion, FRAMES, name="1")),
    "led": (["led", DATA / "led/4.png"], partial(encoders.read_led, DATA / "led/4.png")),
    "made led": (["led", "--generate", 12], partial(encoders.generate_led, 12)),
    "upc": (["upc", PHOTO], partial(encoders.read_upc, PHOTO)),
    "every upc": (["upc", PHOTO, "--all"], partial(encoders.read_upcs, PHOTO)),
    "made upc": (["upc", "--draw", "03600029145"], partial(encoders.make_upc, "03600029145")),
    "iris": (["iris", "eyes"], eye),
    "folder": (
        ["led", DATA / "led"],
        lambda: Batch.of(encode_each(DATA / "led", encoders.read_led)),
    ),
}


@pytest.mark.parametrize("job", JOBS)
def test_a_pickled_result_writes_what_its_command_writes(cli, job):
    words, call = JOBS[job]
    result = call()
    copy = pickle.loads(pickle.dumps(result))
    cli("encode", *words, *(word for form in result.formats for word in ("-o", f"a.{form}")))
    for form in result.formats:
        seqpat.write(copy, f"b.{form}")
        assert Path(f"b.{form}").read_bytes() == Path(f"a.{form}").read_bytes() != b""
    assert repr(copy) == repr(result)
    assert 3 <= len(repr(copy).splitlines()) <= 13
    assert copy._repr_mimebundle_()
    parts = [*vars(copy).values(), *getattr(getattr(copy, "finding", None), "lines", ())]
    assert not any(part.flags.writeable for part in parts if isinstance(part, np.ndarray))


def test_a_batch_goes_on_past_failures_and_says_why(cli, caplog):
    shutil.copy(STAR, "grey.png")
    Path("empty").mkdir()
    attempts = list(encode_each(["empty", HAND, "gone.png", "grey.png"], encoders.measure_skin))
    assert [a.error and a.error.file for a in attempts] == ["empty", None, "gone.png", "grey.png"]
    assert attempts[-1].finding.caption == "it has no colour, by which skin is told"
    assert Batch.of(attempts).table["name"].tolist() == ["hand"]
    assert "gone.png: No such" in caplog.text
    with pytest.raises(DataError, match="no picture"):
        Batch.of(attempts[2:])


def test_a_picture_file_holds_one_result(cli):
    with pytest.raises(OptionError, match="one result"):
        seqpat.write(Batch((encoders.measure_skin(HAND),) * 2), "a.png")
    with pytest.raises(OptionError, match="two frames"):
        seqpat.write(encoders.track_motion([*FRAMES, FRAMES[0]]), "a.flo")
    assert not list(Path().iterdir())


def test_an_unreadable_frame_is_left_out_of_its_series(file):
    failed, tracked = encoders.track_each([FRAMES[0], file("words", "x.png"), FRAMES[1]])
    assert failed.error.file.endswith("x.png")
    assert str(tracked.result.record) == "0"
