"""The steps of Horn and Schunck's method, a register of pixels at a time.

A field is an array of (planes, rows, stride) with `PAD` pixels around the picture, which repeat
its edge. The stride is a multiple of `ALIGN`, so that a row is a whole number of registers.
"""

from seqpat.compute.jit import bare_kernel, piece
from seqpat.compute.simd import Vector, at, lanes, load, maximum, minimum, put, store, wide
from seqpat.core import Array

PAD = 3
"""More than the two pixels that the slopes, the cubic and the median reach."""
ALIGN = 32
"""Two of the widest registers, in `float32`: what `median` takes at once."""


@piece
def _repeat_edges(field: Array, height: int, width: int) -> None:
    planes, rows, stride = field.shape
    for plane in range(planes):
        for y in range(PAD, PAD + height):
            first = (plane * rows + y) * stride + PAD
            for k in range(1, PAD + 1):
                put(field, first - k, at(field, first))
                put(field, first + width - 1 + k, at(field, first + width - 1))
        top, bottom = (plane * rows + PAD) * stride, (plane * rows + PAD + height - 1) * stride
        for x in range(0, stride, lanes(field)):
            for k in range(1, PAD + 1):
                store(field, top - k * stride + x, load(field, top + x, field))
                store(field, bottom + k * stride + x, load(field, bottom + x, field))


@piece
def _cubic(t: float, a: float, b: float, c: float, d: float) -> float:
    """Catmull and Rom's curve through four values, at `t` of the way from b to c."""
    return b + 0.5 * t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)))


@piece
def _along_row(frame: Array, place: int, t: float) -> float:
    a, b, c, d = at(frame, place - 1), at(frame, place), at(frame, place + 1), at(frame, place + 2)
    return _cubic(t, a, b, c, d)


@bare_kernel
def warp(frame: Array, flow: Array, height: int, width: int, out: Array) -> None:
    """Fill `out` with the frame where the flow points, and with whether that is in the picture."""
    stride = flow.shape[2]
    for row in range(height):
        for column in range(width):
            place = (row + PAD) * stride + column + PAD
            x, y = column + at(flow, place), row + at(flow, flow[0].size + place)
            put(out, out[0].size + place, 0 <= x <= width - 1 and 0 <= y <= height - 1)
            x, y = min(x if x > 0 else 0, width - 1), min(y if y > 0 else 0, height - 1)
            source, t = (int(y) + PAD) * stride + int(x) + PAD, x - int(x)
            above, upper = _along_row(frame, source - stride, t), _along_row(frame, source, t)
            lower = _along_row(frame, source + stride, t)
            below = _along_row(frame, source + 2 * stride, t)
            put(out, place, _cubic(y - int(y), above, upper, lower, below))
    _repeat_edges(out, height, width)


@piece
def _slope(frame: Array, place: int, step: int) -> Vector:
    """The five-point central difference."""
    near = load(frame, place + step, frame) - load(frame, place - step, frame)
    far = load(frame, place + 2 * step, frame) - load(frame, place - 2 * step, frame)
    slope: Vector = (near * 8 - far) * (1 / 12)
    return slope


@bare_kernel
def linearise(first: Array, warped: Array, flow: Array, smoothness: float, terms: Array) -> None:
    """Fill `terms` with each pixel's constraint `a u + b v + c = 0`, scaled for `relax`."""
    stride, size = flow.shape[2], flow[0].size
    for place in range(PAD * stride, size - PAD * stride, lanes(flow)):
        seen = load(warped, size + place, flow)
        a = (_slope(first, place, 1) + _slope(warped, place, 1)) * 0.5 * seen
        b = (_slope(first, place, stride) + _slope(warped, place, stride)) * 0.5 * seen
        c = load(warped, place, flow) - load(first, place, flow)
        c -= a * load(flow, place, flow) + b * load(flow, size + place, flow)
        store(terms, place, a)
        store(terms, size + place, b)
        store(terms, 2 * size + place, c)
        store(terms, 3 * size + place, 1 / (a * a + b * b + smoothness * smoothness))


@piece
def _neighbours(flow: Array, place: int) -> Vector:
    stride = flow.shape[2]
    beside = load(flow, place - 1, flow) + load(flow, place + 1, flow)
    above, below = load(flow, place - stride, flow), load(flow, place + stride, flow)
    mean: Vector = (beside + above + below) * 0.25
    return mean


@bare_kernel
def relax(terms: Array, flow: Array, height: int, width: int, factor: float, older: Array) -> None:
    """One iteration, written over the one before last and carried `factor` times as far from it.

    That is red-black over-relaxation of two interleaved grids at once, with no masks.
    """
    stride, size = flow.shape[2], flow[0].size
    for place in range(PAD * stride, size - PAD * stride, lanes(flow)):
        u, v = _neighbours(flow, place), _neighbours(flow, size + place)
        a, b = load(terms, place, flow), load(terms, size + place, flow)
        error = a * u + b * v + load(terms, 2 * size + place, flow)
        error *= load(terms, 3 * size + place, flow)
        old_u, old_v = load(older, place, flow), load(older, size + place, flow)
        store(older, place, old_u + (u - a * error - old_u) * factor)
        store(older, size + place, old_v + (v - b * error - old_v) * factor)
    _repeat_edges(older, height, width)


@bare_kernel
def median(flow: Array, height: int, width: int, window: Array, out: Array) -> None:
    """The median of each 5 x 5 square. `window` has room for 25 times `ALIGN` values.

    The least and greatest of any 14 values cannot be the median of 25, so both make way for the
    next value, until one is left.
    """
    like, stride, size = wide(flow, 2), flow.shape[2], flow[0].size
    count = lanes(like)
    for plane in range(len(flow)):
        for place in range(plane * size + PAD * stride, (plane + 1) * size - PAD * stride, count):
            for y in range(5):
                for x in range(5):
                    value = load(flow, place + (y - 2) * stride + x - 2, like)
                    store(window, (5 * y + x) * count, value)
            for done in range(12):
                one, other = (
                    load(window, 2 * done * count, like),
                    load(window, (2 * done + 1) * count, like),
                )
                low, high = minimum(one, other), maximum(one, other)
                for k in range(2 * done + 2, 14 + done):
                    value = load(window, k * count, like)
                    store(window, k * count, minimum(maximum(value, low), high))
                    low, high = minimum(value, low), maximum(value, high)
            store(out, place, load(window, 24 * count, like))
    _repeat_edges(out, height, width)
