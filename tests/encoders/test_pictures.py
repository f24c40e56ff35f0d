import numpy as np
import pytest
from PIL import Image

from seqpat.encoders.batch import name_files, pictures_in
from seqpat.encoders.pictures import read_frames, read_picture
from seqpat.errors import DataError, LimitError

RAMP = np.add.outer(np.arange(24) * 3, np.arange(40) * 4).astype(np.uint8)


@pytest.mark.parametrize(
    ("mode", "ending"),
    [
        *[("L", ending) for ending in ("png", "jpg", "tif", "gif", "bmp", "pgm", "webp")],
        *[("RGB", "png"), ("RGBA", "png"), ("LA", "png"), ("P", "png"), ("CMYK", "tif")],
        *[("I;16", "png"), ("I;16", "tif"), ("I;16", "pgm"), ("F", "tif")],
    ],
)
def test_every_kind_of_file_gives_the_same_brightness(tmp_path, mode, ending):
    deep = {"I;16": RAMP.astype(np.uint16) * 257, "F": RAMP / np.float32(255)}
    image = Image.fromarray(deep[mode]) if mode in deep else Image.fromarray(RAMP).convert(mode)
    image.save(path := tmp_path / f"ramp.{ending}")
    picture = read_picture(path)
    assert (picture.name, picture.grey.dtype, picture.opacity) == ("ramp", np.float32, None)
    assert np.abs(picture.grey - RAMP / 255).max() < 0.03
    assert np.abs(picture.rgb - RAMP[..., None].astype(int)).max() < 8


@pytest.mark.parametrize("ending", ["jpg", "tif", "png"])
def test_exif_rotation_is_applied(tmp_path, ending):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(RAMP)).save(path := tmp_path / f"a.{ending}", exif=exif)
    assert np.abs(read_picture(path).grey - RAMP / 255).max() < 0.03


@pytest.mark.parametrize("ink", [0, 255])
def test_a_clear_backdrop_contrasts_with_the_ink(ink):
    pixels = np.full((8, 8, 4), ink, np.uint8)
    pixels[..., 3] = 255 * np.eye(8)
    assert np.allclose(read_picture(pixels).grey, np.eye(8) if ink else 1 - np.eye(8), atol=1e-6)


def test_bad_files_are_named(tmp_path, file):
    Image.fromarray(RAMP).save(tmp_path / "whole.png")
    with pytest.raises(DataError, match=r"cut\.png: it is cut short"):
        read_picture(file((tmp_path / "whole.png").read_bytes()[:-40], "cut.png"))
    with pytest.raises(DataError, match=r"text\.png: it is not a PNG"):
        read_picture(file("words", "text.png"))
    for side in (8000, 20_000):
        with pytest.raises(LimitError, match="50 megapixels"):
            read_picture(file(f"P5 {side} {side} 255\n", "huge.pgm"))


def test_frames_come_in_order(tmp_path):
    first, *rest = (Image.new("L", (4, 4), level) for level in (0, 100, 200))
    first.save(tmp_path / "a.gif", save_all=True, append_images=rest)
    assert [frame.rgb[0, 0, 0] for frame in read_frames(tmp_path / "a.gif")] == [0, 100, 200]


def test_folders_are_listed_in_natural_order_under_distinct_names(tmp_path):
    for name in ("a/10.png", "a/2.PNG", "b/2.png", "b/2.jpg", "a/._2.png", "a/notes.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert list(name_files(pictures_in(tmp_path))) == ["a/2", "10", "b/2.jpg", "b/2.png"]
