import numpy as np
import pytest
from scipy import ndimage

from seqpat import DataError
from seqpat.encoders import flow_colours, optical_flow, read_flo, track_motion, write_flo
from seqpat.encoders.flow import _field
from tests.encoders.naive import grain, horn_schunck_step

SHAPES = [(1, 1), (5, 26), (19, 41)]


def inside(field, shape):
    return field[:, 3 : 3 + shape[0], 3 : 3 + shape[1]]


@pytest.mark.kernel
@pytest.mark.parametrize("shape", SHAPES)
def test_the_median_is_scipys(rng, shape):
    from seqpat.encoders._flow import ALIGN, median

    planes = rng.integers(0, 30, (2, *shape)).astype(np.float32)
    out = _field(*planes * 0)
    median(_field(*planes), *shape, np.empty(25 * ALIGN, np.float32), out)
    assert np.array_equal(
        inside(out, shape), ndimage.median_filter(planes, (1, 5, 5), mode="nearest")
    )


@pytest.mark.kernel
@pytest.mark.parametrize("shape", SHAPES)
def test_a_sweep_is_horn_and_schuncks(rng, shape):
    from seqpat.encoders._flow import linearise, relax, warp

    (first, second), flow = rng.random((2, *shape)), rng.normal(size=(2, *shape))
    still, warped, out = (_field(*flow * 0) for _ in range(3))
    terms = np.concatenate([still, still])
    warp(_field(second), still, *shape, warped)
    linearise(_field(first), warped, still, 0.3, terms)
    relax(terms, _field(*flow), *shape, 1.0, out)
    assert np.allclose(inside(out, shape), horn_schunck_step(first, second, flow, 0.3), atol=1e-5)


def test_a_large_turn_and_shift_are_found_despite_a_change_of_light(rng):
    second = 0.6 * grain(rng, (120, 160), 1.5) + 0.4 * grain(rng, (120, 160), 6)
    y, x = np.mgrid[:120, :160]
    true = np.dstack([7.3 + 0.03 * (y - 60), -3.6 - 0.03 * (x - 80)])
    first = ndimage.map_coordinates(second, [y + true[..., 1], x + true[..., 0]], mode="grid-wrap")
    errors = np.linalg.norm(optical_flow(first.clip(0, 1), second * 0.95 + 0.05) - true, axis=2)
    assert errors[10:-10, 10:-10].mean() < 0.1


def test_odd_frames(rng):
    for frame in (np.zeros((1, 1)), np.ones((30, 40)), rng.random((2, 90))):
        assert np.abs(optical_flow(frame, frame)).max() < 1e-4
    with pytest.raises(DataError, match=r"40 x 30 .* 30 x 40"):
        optical_flow(np.ones((30, 40)), np.ones((40, 30)))
    with pytest.raises(DataError, match="two frames"):
        track_motion([np.ones((30, 40))])


def test_directions_are_freemans_and_noise_is_a_pause(rng):
    moves = [0, 3, 3 + 3j, 3j, 0, -3 + 3j, -3, -3 - 3j, -3j, 3 - 3j]
    y, x = np.mgrid[:60, :80]
    discs = [np.abs(x - 40 - 1j * (y - 35) - place) < 9 for place in np.cumsum(moves)]
    motion = track_motion(0.3 + 0.4 * disc + rng.normal(0, 0.01, x.shape) for disc in discs)
    assert motion.directions.tolist() == [0, 1, 2, -1, 3, 4, 5, 6, 7]
    assert str(motion.record) == "01234567"


def test_opposite_motions_do_not_cancel(rng):
    first = grain(rng, (60, 100))
    second = np.vstack([np.roll(first[:36], 2, axis=1), np.roll(first[36:], -2, axis=1)])
    assert track_motion([first, second]).shifts[0] == pytest.approx([2, 0], abs=0.2)


def test_flo_files_have_middleburys_layout(tmp_path, file):
    flow = np.array([[[1, 0], [0, 0], [np.nan, np.nan]]], np.float32)
    write_flo(flow, path := tmp_path / "a.flo")
    assert np.fromfile(path, "<f4")[[0, 3]].tolist() == [202021.25, 1]
    assert np.fromfile(path, "<i4")[1:3].tolist() == [3, 1]
    assert np.array_equal(read_flo(path), flow, equal_nan=True)
    assert flow_colours(flow)[0, :2].tolist() == [[255, 0, 0], [255, 255, 255]]
    with pytest.raises(DataError, match="not a whole"):
        read_flo(file(path.read_bytes()[:-4]))
