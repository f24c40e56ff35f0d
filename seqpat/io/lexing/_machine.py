"""A backtracking machine for regular expressions, inside the loop of Pygments' `RegexLexer`."""

from typing import NamedTuple

from seqpat.compute.jit import bare_kernel, piece
from seqpat.compute.simd import at, put
from seqpat.core import Array

ACCEPT, TAKE, PASS, FORK, BEHIND, BACK, MARK, CUT, SAVE, MOVED, AGAIN = range(11)
"""What a step does, once the character at hand has been found in its set.

TAKE consumes it, and PASS does not. FORK leaves its other step to come back to. BEHIND wants the
character before in another set, and BACK goes back. MARK is a fork that CUT returns to, dropping
all later ones: together they look around. SAVE puts the position in a register, MOVED goes on only
from another position than that, and AGAIN takes the text between two registers once more.
"""
FAIL = 0
"""The step whose set is empty."""
STEP = 5
"""Numbers in a step: what it does, its set, the next step, another step or value, a register."""
RULE = 4
"""Numbers in a rule: its first step, its kind of token, and where its moves start and end."""
CALLBACK, POP, PUSH = 255, -1, -2
"""A kind that Python must work out, and two moves. Any other move is a state to enter."""
_NEWLINE = ord("\n")


class Program(NamedTuple):
    steps: Array
    sets: Array
    """For each set, whether it holds each of the 256 bytes."""
    rules: Array
    """Those of each state in turn, with an empty one after each state's last."""
    possible: Array
    """For each rule and byte, the first rule from there on that could match, or the empty one."""
    moves: Array


@piece
def _allows(program: Program, step: int, byte: int) -> bool:
    return bool(at(program.sets, 256 * at(program.steps, STEP * step + 1) + byte))


@piece
def _match(program: Program, text: Array, step: int, i: int, held: Array, trail: Array) -> int:
    """Where a match from `i` ends; 0 if there is none, and -1 if the trail is too short."""
    steps, top = program.steps, 0
    while top + 2 < len(trail):
        if not _allows(program, step, at(text, i)):
            if top == 0:
                return 0
            top -= 2
            step, i = at(trail, top), at(trail, top + 1)
            if step < 0:  # a register gets its old value back
                put(held, ~step, i)
                step, i = FAIL, 0
            continue
        row = STEP * step
        does, step, other = at(steps, row), at(steps, row + 2), at(steps, row + 3)
        if does == TAKE:
            i += 1
        elif does == FORK:
            if not _allows(program, step, at(text, i)):
                step = other
            elif _allows(program, other, at(text, i)):
                put(trail, top, other)
                put(trail, top + 1, i)
                top += 2
        elif does == ACCEPT:
            return i
        elif does == BEHIND:
            step = step if at(program.sets, 256 * other + at(text, i - 1)) else FAIL
        elif does == BACK:
            step, i = (step, i - other) if i > other else (FAIL, i)
        elif does != PASS:
            register = at(steps, row + 4)
            value = at(held, register)
            if does == CUT:
                top, i = value, at(trail, value + 1)
            elif does == MOVED:
                step = other if i == value else step
            elif does == AGAIN:
                while value < at(held, register + 1) and at(text, value) == at(text, i):
                    value, i = value + 1, i + 1
                step = step if value == at(held, register + 1) else FAIL
            else:
                put(trail, top, other if does == MARK else ~register)
                put(trail, top + 1, i if does == MARK else value)
                put(held, register, top if does == MARK else i)
                top += 2
    return -1


@bare_kernel
def lex(
    program: Program, text: Array, held: Array, trail: Array, states: Array, kinds: Array,
    calls: Array,
) -> int:  # fmt: skip
    """Fill in the kinds of a text that has a zero byte at either end. A state is its first rule.

    Matches that need a callback are listed in `calls`, as rule, start and end. Returns their
    number, or -1 if some scratch space ran out.
    """
    i, depth, count = 1, 0, 0
    states[0] = 0
    while i < len(text) - 1:
        byte, end = at(text, i), 0
        rule = at(program.possible, 256 * at(states, depth) + byte)
        while at(program.rules, RULE * rule) != FAIL:
            end = _match(program, text, at(program.rules, RULE * rule), i, held, trail)
            if end:
                break
            rule = at(program.possible, 256 * (rule + 1) + byte)
        if end == 0:
            i, depth = i + 1, 0 if byte == _NEWLINE else depth
            continue
        first, last = at(program.rules, RULE * rule + 2), at(program.rules, RULE * rule + 3)
        if end < 0 or count == len(calls) or depth + last - first >= len(states):
            return -1
        kind = at(program.rules, RULE * rule + 1)
        if kind == CALLBACK:
            calls[count, 0], calls[count, 1], calls[count, 2] = rule, i - 1, end - 1
            count += end > i
        for k in range(i - 1, end - 1):
            put(kinds, k, kind)
        for k in range(first, last):
            move = at(program.moves, k)
            if move == POP:
                depth = max(depth - 1, 0)
            else:
                put(states, depth + 1, at(states, depth) if move == PUSH else move)
                depth += 1
        i = end
    return count
