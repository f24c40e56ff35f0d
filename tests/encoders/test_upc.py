import xml.etree.ElementTree as ET

import numpy as np
import pytest
from PIL import Image

import seqpat
from benchmarks.datasets import DATA, dataset
from benchmarks.photos import damaged, photo, random_number, stripes
from seqpat.encoders.upc import decode_upc, draw_upc, read_upc, read_upcs, upc_bits, upc_svg
from seqpat.encoders.upc.fitting import _REACH, _WINDOWS, GRID, _readings
from seqpat.encoders.upc.symbology import PLACES, spell, whole_number
from seqpat.errors import DataError, OptionError

NUMBER, BOOK = "036000291452", "9780201310054"
BITS = (
    "10100011010111101010111100011010001101000110101010"
    "110110011101001100110101110010011101101100101"
)


def text(bits):
    return "".join(map(str, bits))


def attempt(picture):
    try:
        return read_upc(picture).digits
    except DataError:
        return None


def test_bits_and_drawings_are_those_of_a_peer(rng):
    zxing = pytest.importorskip("zxingcpp")
    assert text(upc_bits(NUMBER)) == BITS
    for first in range(10):
        number = whole_number(f"{first}{rng.integers(10**11):011}?")
        theirs = zxing.create_barcode(number.zfill(13), zxing.BarcodeFormat.EAN13)
        row = np.array(zxing.write_barcode_to_image(theirs, scale=1))[5] == 0
        assert text(np.trim_zeros(row * 1)) == text(bits := upc_bits(number))
        assert decode_upc(text(bits)) == decode_upc(text(bits[::-1])) == number
        assert zxing.read_barcode(draw_upc(number)).text.zfill(13) == number.zfill(13)


def test_no_wrong_bit_or_digit_decodes():
    for k in range(95):
        with pytest.raises(DataError, match=r"guards|wrong"):
            decode_upc(BITS[:k] + "10"[int(BITS[k])] + BITS[k + 1 :])
    with pytest.raises(DataError, match="check digit is wrong"):
        decode_upc(text(spell(np.array([*map(int, NUMBER[:-1]), 3]))))
    with pytest.raises(DataError, match="95 bits, not 94"):
        decode_upc(BITS[1:])


def test_the_check_digit_fills_one_unknown_digit_but_not_two(caplog):
    bits = np.array(list(BITS))
    bits[PLACES[8]] = "?"
    assert decode_upc(text(bits)) == NUMBER
    bits[PLACES[9]] = "?"
    for unsure in (text(bits), "?" * 95):
        with pytest.raises(DataError, match="too many"):
            decode_upc(unsure)
    assert not caplog.records


@pytest.mark.parametrize("typed", ["0 36000-29145 2", "03600029145", "03600029145?", "0" + NUMBER])
def test_numbers_as_people_type_them(typed):
    assert whole_number(typed) == NUMBER


@pytest.mark.parametrize(
    ("typed", "cause"),
    [("", "12 digits"), ("03600029145x", "12 digits"), ("036000291453", "check digit 2")],
)
def test_bad_numbers(typed, cause):
    with pytest.raises(DataError, match=cause):
        draw_upc(typed)


def test_the_svg_holds_the_same_bars():
    root = ET.fromstring(upc_svg(BOOK))
    row = np.zeros(117, int)
    for bar in root[1].get("d").split("M")[1:]:
        row[int(bar.split()[0]) : int(bar.split("H")[1].split("V")[0])] = 1
    assert text(row[11:-11]) == text(upc_bits(BOOK))
    assert "".join(digit.text for digit in root[2]) == BOOK
    with pytest.raises(OptionError, match="`module`"):
        draw_upc(BOOK, module=10_000)


@pytest.mark.parametrize("module", [1, 3, 11])
def test_clean_pictures_in_any_form(module):
    label = np.array(draw_upc(BOOK, module=module))
    tight = label[5 * module : 60 * module, 11 * module : -11 * module]
    row = label[30 * module][None]
    for form in (label, 255 - label, label.T, label[::-1, ::-1], tight, row, label // 8 + 200):
        assert attempt(form) == BOOK


def test_the_ends_follow_the_reading_direction():
    label = np.array(draw_upc(NUMBER, module=3))
    assert read_upc(label).ends[:, 0] == pytest.approx([32.5, 317.5], abs=1)
    assert read_upc(label[:, ::-1]).ends[:, 0] == pytest.approx([317.5, 32.5], abs=1)


@pytest.mark.parametrize("blur", [0.3, 0.7, 1.1])
def test_photos_at_any_angle(rng, blur):
    for _ in range(6):
        number = random_number(rng)
        assert attempt(photo(number, rng, blur=blur, module=1.9, size=(280, 280))) == number


def test_a_wrong_number_is_never_given(rng):
    how = {"module": 1.7, "size": (260, 260)}
    for blur in np.linspace(0.3, 1.2, 10):
        number = random_number(rng)
        assert attempt(photo(damaged(number, rng), rng, blur=blur, **how)) in (None, number)
    for _ in range(4):
        assert attempt(photo(stripes(rng, 59), rng, **how)) is None
    misprint = np.pad(spell(np.array([*map(int, NUMBER[:-1]), 3])), 11).repeat(3)
    assert attempt(np.tile(1.0 - misprint, (60, 1))) is None


def test_pictures_of_nothing(rng):
    even = np.tile([0, 0, 1, 1.0], (80, 80))
    for picture in (np.zeros((1, 1)), np.ones((300, 2)), rng.random((200, 200)), even):
        with pytest.raises(DataError, match="no UPC-A or EAN-13"):
            read_upcs(picture)


def test_several_symbols():
    page = Image.new("L", (760, 300), 255)
    page.paste(draw_upc(BOOK, module=2), (10, 50))
    page.paste(draw_upc(NUMBER, module=3), (330, 20))
    assert read_upc(page).digits == NUMBER
    found = [(barcode.name, barcode.digits) for barcode in read_upcs(page)]
    assert found == [("picture", NUMBER), ("picture.2", BOOK)]


@pytest.mark.dataset
@pytest.mark.parametrize("name", ["upca-6/13", "upca-2/05", "upca-4/5", "ean13-2/11"])
def test_real_photos(name):
    path = dataset(f"barcodes/{name}.png")
    assert read_upc(path).digits == path.with_suffix(".txt").read_text().strip()


def test_a_reading_costs_what_fitting_it_again_would_leave(rng):
    columns, errors = rng.normal(size=(5, len(GRID))), rng.normal(size=len(GRID))
    errors -= np.linalg.lstsq(columns.T, errors)[0] @ columns
    changes = rng.normal(size=(12, 20, _WINDOWS.shape[1]))
    changes[5, :, -_REACH:] = 0  # it fades out over the middle guard
    readings, costs = _readings(changes, errors, columns, np.linalg.inv(columns @ columns.T))
    for reading, cost in zip(readings[::9], costs[::9], strict=True):
        left = errors.copy()
        np.subtract.at(left, _WINDOWS, changes[np.arange(12), reading])
        assert np.linalg.lstsq(columns.T, left)[1][0] - errors @ errors == pytest.approx(cost)
    assert (np.diff(costs) >= 0).all()


def test_the_command_goes_on_past_a_picture_without_a_barcode(cli):
    Image.new("L", (90, 90)).save("blank.png")
    words = "encode", "upc", "blank.png", DATA / "barcodes", "--format", "tsv", "-o", "codes.fa"
    result = cli(*words, "--show", "shown.png", code=1)
    rows = [line.split("\t") for line in result.stdout.splitlines()]
    assert rows[:2] == [["name", "digits", "bits"], ["blurred", NUMBER, BITS]]
    assert rows[2][:2] == ["glare", "4006381333931"]
    assert "blank.png: no UPC-A" in result.stderr
    assert decode_upc(seqpat.read("codes.fa")["blurred"]) == NUMBER
    with Image.open("shown.png") as shown:
        assert shown.width > 500


def test_the_command_draws(cli):
    cli("encode", "upc", "--draw", NUMBER[:-1], "--module", 2, "-o", "a.png", "-o", "a.svg")
    assert f"digits={NUMBER}" in cli("encode", "upc", "a.png", "--all").stdout
    assert ET.parse("a.svg").getroot().get("width") == "38.61mm"
    for words in ([], ["a.png", "--draw", NUMBER], ["a.png", "-o", "b.png"]):
        cli("encode", "upc", *words, code=2)
    cli("encode", "upc", "--draw", NUMBER, "--show", "b.png", code=2)
