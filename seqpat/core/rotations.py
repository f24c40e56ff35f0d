"""One start for a circular code, wherever it was cut: a tandem repeat's unit, or an outline."""

from seqpat.core.arrays import Array


def least_rotation(codes: Array | list[int], start: int, length: int) -> int:
    """Where in `codes[start : start + length]` the rotation that sorts first begins.

    Two candidates are compared until they differ, which rules out every start in the stretch
    that agreed: linear time and no memory. Of equal rotations it is the earliest. Python calls
    it as it is, best with a list, and a kernel as `piece(least_rotation)`.

    >>> least_rotation([2, 0, 1, 0, 0], 0, 5)
    3
    """
    best, rival, agreed = 0, 1, 0
    while rival < length and agreed < length:
        ours = codes[start + (best + agreed) % length]
        theirs = codes[start + (rival + agreed) % length]
        if ours == theirs:
            agreed += 1
        elif ours < theirs:
            rival, agreed = rival + agreed + 1, 0
        else:
            best = max(best + agreed + 1, rival)
            rival, agreed = best + 1, 0
    return best
