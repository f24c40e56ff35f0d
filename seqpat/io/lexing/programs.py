"""Translate the rules of a Pygments lexer into steps of the machine, and run it.

This module alone touches the private parser of `re` and a lexer's private table of rules. What it
does not know is left to Pygments, and `tests/io/test_lexing.py` holds the two alike.
"""

import re
from collections.abc import Callable
from functools import cache, reduce
from re import _compiler, _parser  # type: ignore[attr-defined]
from typing import Any

import numpy as np
from pygments.lexer import Lexer

from seqpat.core import Array
from seqpat.core.arrays import frozen
from seqpat.io.lexing import _machine as machine
from seqpat.io.lexing._machine import FAIL
from seqpat.io.lexing.kinds import OTHER, follows_rules, kind_of, kinds_by_pygments, painted

_BYTES = "".join(map(chr, range(1, 256)))
_ANYTHING, _EDGE, _NEWLINE = (1 << 256) - 1, 1, 1 << ord("\n")
"""A set of bytes is a number with a bit for each. The zero byte lies just outside the text."""
_MOST_COPIES = 300  # of a counted repeat, which is written out


class _UnknownError(Exception):
    """A construct that the machine lacks."""


def _set_of(pattern: re.Pattern[str]) -> int:
    return sum(1 << ord(character) for character in pattern.findall(_BYTES))


@cache
def _matched_by(operation: Any, value: Any, flags: int) -> int:
    """The bytes that a one-character expression takes. `re` itself is asked."""
    if operation.name == "LITERAL" and not flags & re.IGNORECASE:
        return 1 << value & ~_EDGE if value < 256 else 0
    return _set_of(
        _compiler.compile(_parser.SubPattern(_parser.State(), [(operation, value)]), flags)
    )


def _in_reach(member: tuple[Any, Any]) -> bool:
    """A class of all Unicode's letters is slow to compile, and a byte needs little of it."""
    operation, value = member
    return bool({"LITERAL": [value], "RANGE": value}.get(operation.name, [0])[0] < 256)


class _Assembler:
    """Writes each expression from its end to its start, so a step knows what may follow it."""

    def __init__(self) -> None:
        self.steps: list[list[int]] = []
        self.firsts: list[int] = []
        """The bytes at which each step may lead to a match."""
        self.sets: dict[int, int] = {}
        self.registers = self.groups = 0
        self.add(machine.PASS, 0, FAIL)
        self.accept = self.add(machine.ACCEPT, _ANYTHING, FAIL)
        self.rule = cache(self._rule)

    def number(self, members: int) -> int:
        return self.sets.setdefault(members, len(self.sets))

    def add(self, does: int, first: int, then: int, other: int = 0, register: int = 0) -> int:
        self.steps.append([does, self.number(first), then, other, register])
        self.firsts.append(first)
        return len(self.steps) - 1

    def before(self, does: int, then: int, other: int = 0, register: int = 0) -> int:
        """A step that takes no character."""
        return self.add(does, self.firsts[then], then, other, register)

    def fork(self, first: int, second: int) -> int:
        return self.add(machine.FORK, self.firsts[first] | self.firsts[second], first, second)

    def between(self, behind: int, ahead: int, then: int) -> int:
        return self.add(machine.BEHIND, ahead & self.firsts[then], then, self.number(behind))

    def reserve(self, count: int) -> int:
        self.registers += count
        return self.registers - count

    def _rule(self, pattern: re.Pattern[str]) -> int:
        parsed = _parser.parse(pattern.pattern, pattern.flags)
        has_references = re.search(r"\\[1-9]|\(\?P=", pattern.pattern)
        self.groups = self.reserve(2 * pattern.groups + 2) if has_references else -1
        return self.sequence(parsed, pattern.flags, self.accept)

    def sequence(self, nodes: Any, flags: int, then: int) -> int:
        for operation, value in reversed(nodes.data):
            then = self.node(operation, value, flags, then)
        return then

    def node(self, operation: Any, value: Any, flags: int, then: int) -> int:
        match operation.name:
            case "LITERAL" | "NOT_LITERAL" | "ANY" | "IN":
                value = tuple(filter(_in_reach, value)) if operation.name == "IN" else value
                return self.add(machine.TAKE, _matched_by(operation, value, flags), then)
            case "BRANCH":
                ways = [self.sequence(way, flags, then) for way in value[1]]
                return reduce(lambda rest, way: self.fork(way, rest), reversed(ways))
            case "SUBPATTERN":
                group, added, removed, nodes = value
                flags = (flags | added) & ~removed
                if group is None or self.groups < 0:
                    return self.sequence(nodes, flags, then)
                register = self.groups + 2 * group
                inner = self.sequence(
                    nodes, flags, self.before(machine.SAVE, then, 0, register + 1)
                )
                return self.before(machine.SAVE, inner, 0, register)
            case "MAX_REPEAT" | "MIN_REPEAT":
                return self.repeat(value, flags, then, greedy=operation.name == "MAX_REPEAT")
            case "ASSERT" | "ASSERT_NOT":
                return self.look(value, flags, then, wanted=operation.name == "ASSERT")
            case "AT":
                return self.anchor(value.name, flags, then)
            case "GROUPREF":  # in the same letter case, as a here-document ends
                return self.add(machine.AGAIN, _ANYTHING, then, 0, self.groups + 2 * value)
            case "FAILURE":
                return FAIL
        raise _UnknownError

    def repeat(self, value: Any, flags: int, then: int, *, greedy: bool) -> int:
        least, most, nodes = value
        if (least if most == _parser.MAXREPEAT else most) > _MOST_COPIES:
            raise _UnknownError

        def optional(body: int) -> int:
            return self.fork(body, then) if greedy else self.fork(then, body)

        if most == _parser.MAXREPEAT:
            start = self.add(machine.PASS, _ANYTHING, FAIL)  # until the loop is written
            if nodes.getwidth()[0]:
                body = self.sequence(nodes, flags, start)
            else:  # a turn that takes nothing is the last
                moved = self.before(machine.MOVED, start, then, register := self.reserve(1))
                body = self.before(machine.SAVE, self.sequence(nodes, flags, moved), 0, register)
            loop = optional(body)
            self.steps[start], self.firsts[start] = self.steps[loop], self.firsts[loop]
        else:
            start = then
            for _ in range(most - least):
                start = optional(self.sequence(nodes, flags, start))
        for _ in range(least):
            start = self.sequence(nodes, flags, start)
        return start

    def look(self, value: Any, flags: int, then: int, *, wanted: bool) -> int:
        (direction, nodes), register = value, self.reserve(1)
        found, missing = (then, FAIL) if wanted else (FAIL, then)
        body = self.sequence(nodes, flags, self.add(machine.CUT, _ANYTHING, found, 0, register))
        if direction < 0:
            body = self.add(machine.BACK, _ANYTHING, body, nodes.getwidth()[0])
        first = self.firsts[then] & (self.firsts[body] if wanted else _ANYTHING)
        return self.add(machine.MARK, first, body, missing, register)

    def anchor(self, name: str, flags: int, then: int) -> int:
        edge = _EDGE | _NEWLINE if flags & re.MULTILINE and "STRING" not in name else _EDGE
        if "BEGINNING" in name:
            return self.between(edge, _ANYTHING, then)
        if name == "AT_END" and edge == _EDGE:
            return self.sequence(_parser.parse(r"(?=\n?\Z)"), flags, then)
        if "END" in name:
            return self.between(_ANYTHING, edge, then)
        word = _set_of(re.compile(r"\w", flags & re.ASCII))
        other = word if name == "AT_NON_BOUNDARY" else _ANYTHING ^ word
        ways = (word, other), (_ANYTHING ^ word, _ANYTHING ^ other)
        return self.fork(*(self.between(behind, ahead, then) for behind, ahead in ways))


def _moves(change: Any, states: dict[str, int]) -> list[int]:
    if isinstance(change, int):
        return [machine.POP] * -change
    named = states | {"#pop": machine.POP, "#push": machine.PUSH}
    return [named[each] for each in ((change,) if isinstance(change, str) else change or ())]


def _assembled(lexer: Any) -> tuple[machine.Program, int, list[Any]]:
    """The program, how many registers it needs, and Pygments' own form of each of its rules."""
    assembler, states, given = _Assembler(), dict[str, int](), list[Any]()
    for name in dict.fromkeys(["root", *lexer._tokens]):
        states[name] = len(given)
        given += [*lexer._tokens[name], (None, None, None)]
    rules, moves = [], list[int]()
    for match, action, change in given:
        kind = machine.CALLBACK if callable(action) else kind_of(action) if action else OTHER
        # A rule that can never match must not pass for the end of its state.
        first = assembler.rule(match.__self__) or assembler.fork(FAIL, FAIL) if match else FAIL
        rules.append([first, kind, len(moves), len(moves := moves + _moves(change, states))])
    packed = b"".join(members.to_bytes(32, "little") for members in assembler.sets)
    sets = np.unpackbits(np.frombuffer(packed, np.uint8), bitorder="little").reshape(-1, 256)
    steps, table = np.array(assembler.steps, np.int32), np.array(rules, np.int32)
    may = sets[steps[table[:, 0], 1]] | (table[:, :1] == FAIL)
    numbers = np.where(may, np.arange(len(table), dtype=np.int32)[:, None], len(table))
    possible = np.minimum.accumulate(numbers[::-1])[::-1]
    arrays = steps, sets, table, possible, np.array(moves, np.int32)
    return machine.Program(*(frozen(a.ravel()) for a in arrays)), assembler.registers, given


@cache
def translated(lexer: Lexer) -> Callable[[bytes], Array] | None:
    """A quicker `kinds_by_pygments` for this lexer, if the machine can follow its rules."""
    if not follows_rules(lexer):
        return None
    try:
        program, registers, given = _assembled(lexer)
    except (_UnknownError, KeyError):  # or a rule names a state that there is not
        return None

    def kinds(text: bytes) -> Array:
        found, room = bytearray([OTHER]) * len(text), len(text) + 64
        scratch = np.zeros(registers, np.int64), np.empty(8 * room, np.int64)
        calls, view = np.empty((room, 3), np.int64), np.frombuffer(found, np.uint8)
        padded = np.frombuffer(b"\0" + text + b"\0", np.uint8)
        count = machine.lex(program, padded, *scratch, np.empty(room, np.int64), view, calls)
        if count < 0:
            return kinds_by_pygments(lexer, text)
        characters, known = text.decode("latin-1"), {}
        for rule, start, end in calls[:count].tolist():
            if (key := (rule, text[start:end])) not in known:
                match, action, _ = given[rule]
                known[key] = painted(action(lexer, match(characters, start)), start, end)
            found[start:end] = known[key]
        return view

    return kinds
