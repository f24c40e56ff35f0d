from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

import seqpat
from benchmarks.datasets import DATA, dataset
from benchmarks.scans import eye_error, eye_variants
from seqpat.core import SequenceSet
from seqpat.distance import distances
from seqpat.encoders.iris import read_iris, synthetic_eye
from seqpat.encoders.iris.codes import _ring, phase_bits
from seqpat.errors import DataError, OptionError
from seqpat.evaluation import Matching


@pytest.fixture(scope="module")
def eyes():
    made = [synthetic_eye(eye, capture, seed=5) for eye in range(6) for capture in range(3)]
    return [(eye, read_iris(eye.pixels)) for eye in made]


def test_circles_and_masks_agree_with_the_truth(eyes):
    missed = []
    for eye, found in eyes:
        assert found.pupil == pytest.approx(eye.pupil, abs=2)
        assert found.iris == pytest.approx(eye.iris, abs=4)
        points = _ring(found.pupil, found.iris)[::2, ::2] + (0.5 + 0.5j)
        hidden = eye.hidden[points.imag.astype(int), points.real.astype(int)]
        missed.append([(hidden & np.isfinite(found.unwrapped)).sum(), hidden.sum()])
        assert np.isnan(found.unwrapped[~hidden]).mean() < 0.25
    assert np.divide(*np.sum(missed, axis=0)) < 0.05


def test_the_shared_matcher_tells_eyes_apart_with_no_settings(eyes):
    codes, labels = SequenceSet.of(found.record for _, found in eyes), [e.label for e, _ in eyes]
    matching = Matching.of_matrix(distances(codes), labels)
    assert matching.d_prime > 6
    assert matching.genuine.max() < 0.3 < matching.impostor.min()
    unshifted = Matching.of_matrix(distances(codes, shifts=0), labels)
    assert unshifted.impostor.mean() == pytest.approx(0.5, abs=0.02)
    assert unshifted.genuine.mean() > 0.3


def test_a_tilt_is_a_circular_shift(eyes):
    eye, upright = eyes[0]
    tilted = Image.fromarray(eye.pixels).rotate(360 * 4 / 128, Image.BICUBIC, fillcolor=170)
    a, b = upright.record, read_iris(tilted).record
    unlike = [
        distances(replace(a, codes=np.roll(a.codes, 16 * k)), b, shifts=0).item() for k in range(9)
    ]
    assert np.argmin(unlike) == 4
    assert unlike[4] < 0.08


def test_too_few_common_bits_are_no_decision(eyes):
    record = eyes[0][1].record
    sliver = replace(record, codes=np.where(np.arange(2048) >= 1548, record.codes, 2))
    assert np.isnan(distances(sliver, record).item())
    assert distances(sliver, record, min_overlap=1).item() == 0


def test_bits_are_the_phase_of_the_texture(rng):
    phase = 18 * 2 * np.pi * np.arange(512) / 512 + 0.1
    wave = np.tile(0.4 + 0.05 * np.cos(phase), (64, 1))
    expected = np.column_stack([np.cos(phase[::4]) > 0, np.sin(phase[::4]) > 0])
    assert (phase_bits(wave, 8) == expected[:, None]).all()
    wave[:, 100:200] = np.nan
    codes = phase_bits(wave, 8)
    assert (codes[25:50] == 2).all()
    assert ((codes == expected[:, None]) | (codes == 2)).mean() > 0.99
    assert (phase_bits(np.full((64, 512), 0.4), 8) == 2).all()


def test_polarity_and_size_leave_the_code(eyes):
    eye, found = eyes[3]
    for form in (255 - eye.pixels, Image.fromarray(eye.pixels).resize((1000, 750))):
        assert distances(read_iris(form).record, found.record).item() < 0.08


@pytest.mark.dataset
def test_a_real_eye_is_segmented_to_five_pixels():
    for name, pixels, scale, shift in eye_variants(dataset("eye.png")):
        assert eye_error(read_iris(pixels), scale, shift) < 5, name


def test_pictures_of_no_eye(rng):
    blotches = ndimage.gaussian_filter(rng.normal(size=(200, 200)), 6)
    for picture in (np.zeros((1, 1)), rng.random((3, 300)), blotches, DATA / "barcodes/glare.jpg"):
        with pytest.raises(DataError, match="no pupil and iris"):
            read_iris(picture)
    radii = np.hypot(*np.indices((200, 200)) - 100)
    with pytest.raises(DataError, match="shows its texture"):
        read_iris(0.4 * (radii > 30) + 0.4 * (radii > 70))
    with pytest.raises(OptionError, match="multiple of 256"):
        read_iris(radii, bits=1000)


def test_the_generator_follows_its_seed():
    a, b, other = (synthetic_eye(1, 2, seed=seed).pixels for seed in (3, 3, 4))
    assert (a == b).all()
    assert (a != other).mean() > 0.5


def test_the_command(cli):
    words = "encode", "iris", "eyes", "--generate", 2, "--captures", 2
    table = cli(*words, "-o", "eyes.fa", "--format", "tsv", "--show", "shown.png").stdout
    assert table.startswith("name\tpupil_x\tpupil_y\tpupil_radius\tiris_x")
    assert Path("eyes/labels.tsv").read_text().split()[2:4] == ["eye1_1", "eye1"]
    codes = seqpat.read("eyes.fa")
    assert codes.lengths.tolist() == [2048] * 4
    assert ((distances(codes) < 0.3) == np.kron(np.eye(2), np.ones((2, 2)))).all()
    assert "in use" in cli(*words, code=2).stderr
    cli("encode", "iris", "eyes/eye1_1.png", "--bits", 1024, "-o", "short.fa")
    assert "different settings" in cli("distance", "eyes.fa", "short.fa", code=1).stderr
    cli("encode", "iris", code=2)


def test_verification_and_identification_come_from_the_shared_commands(cli, eyes):
    records = [found.record for _, found in eyes]
    records = [
        replace(record, name=eye.name, description=f"{record.description} label={eye.label}")
        for (eye, _), record in zip(eyes, records, strict=True)
    ]
    sliver = replace(records[0], codes=np.where(np.arange(2048) >= 1548, records[0].codes, 2))
    seqpat.write(SequenceSet.of(records[1:]), "gallery.fa")
    seqpat.write(SequenceSet.of([records[0], replace(sliver, name="sliver")]), "probes.fa")
    rows = cli("classify", "probes.fa", "--train", "gallery.fa").stdout.splitlines()[1:]
    assert [row.split("\t")[1] for row in rows] == ["eye0", "unclassified"]
    assert "\nequal_error_rate\t0\n" in cli("evaluate", "matcher", "gallery.fa").stdout
