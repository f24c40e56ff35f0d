"""A log's kinds of message as text, with `<*>` for what changes, and which of them fits a message.

Only words tell messages apart. Between them lie gaps, which hold the values and the punctuation.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cache
from typing import NamedTuple

from seqpat.errors import OptionError

WILDCARD = "<*>"
OUTCOME = re.compile(
    r"(?:un|dis|in)?(?:fail(?:ed|ure|s|ing)?|errors?|succe(?:ss|eded|ssful|ssfully)|ok|denied"
    r"|allowed|refused|rejected|accepted|granted|valid|timeout|aborted|killed|crashed|passed|fatal"
    r"|(?:en|dis)abled|(?:start|stopp|open|connect|finish)(?:ed|ing)|closed|up|down|not)\b",
    re.IGNORECASE,
)
"""Words that say how a thing went. They are never a changing value."""

_KINDS = (
    "msg message event action op operation method verb status state result outcome success ok "
    "type kind eventname event_name"
)
"""Keys whose value says what happened."""
_UNITS = r"[kmgtp]i?b|bytes?|[mnuµ]?s|m?secs?|(?:milli)?seconds?|mins?|minutes?|hours?|days?"
_DATES = "Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec|Mon|Tue|Wed|Thu|Fri|Sat|Sun"
_WORD = r"\w++(?:(?:/\.|[-.'/@$])\w++)*+"
_DOTTED = r"(?<=.)(?:[\w-]++\.){2,}+(?![A-Z_]+\b|\w*(?:Error|Exception))\w"
"""The name of a host or a class, but not of a constant, nor as a message's first word."""
_AFTER_KIND = "".join(rf"(?<!(?<![a-z])(?i:{key})=)" for key in _KINDS.split())
_FREE = rf"{_AFTER_KIND}(?![\"']?(?i:{OUTCOME.pattern}))"
_VALUE = rf"""
    <\*>(?:\ ?(?i:{_UNITS})\b(?!=))?
  | (?:(?<==)|(?<=\ =\ )){_FREE}(?:"[^"]*"|'[^']*'|{_WORD}(?!=))
  | (?<![\w=])(?!.(?i:{OUTCOME.pattern}))(?:"{_WORD}"|'{_WORD}')
  | (?=[\w.-]*[\d@]|{_DOTTED}){_AFTER_KIND}{_WORD}
  | (?:(?i:true|false|null|nil|none)|{_DATES})\b(?<!(?i:success=true))(?<!(?i:success=false))
"""
_PARTS = re.compile(rf"((?:{_VALUE}|\W)*+)({_WORD}|$)", re.VERBOSE)
_HOLDS_VALUE = re.compile(r"[\w*=]")
_PIECES = re.compile(rf"(<\*>|{_WORD})")


class Message(NamedTuple):
    """Words, and the gaps before, between and after them."""

    words: tuple[str, ...]
    gaps: tuple[str, ...]

    @classmethod
    def of(cls, text: str) -> "Message":
        """
        >>> Message.of("sent <*> KB to user=ann")
        Message(words=('sent', 'to', 'user'), gaps=('', ' <*> KB ', ' ', '=ann'))
        """
        gaps, words = zip(*_PARTS.findall(text), strict=True)
        count = words.index("")
        return cls(words[:count], gaps[: count + 1])

    def __str__(self) -> str:
        return "".join(map(str.__add__, self.gaps, (*self.words, "")))

    @property
    def key(self) -> tuple[tuple[str, ...], tuple[bool, ...]]:
        """What the messages of one kind share."""
        return self.words, tuple(map(bool, map(values_in, self.gaps)))

    def may_change(self, place: int) -> bool:
        """Whether a word could be a value: it is no outcome and no key."""
        return not (self.gaps[place + 1].lstrip()[:1] == "=" or OUTCOME.match(self.words[place]))

    def without(self, places: Iterable[int]) -> "Message":
        """With a wildcard for each of these words."""
        words, gaps = list(self.words), list(self.gaps)
        for k in sorted(places, reverse=True):
            gaps[k : k + 2] = [gaps[k] + WILDCARD + gaps[k + 1]]
            del words[k]
        return Message(tuple(words), tuple(gaps))

    def joined(self, other: "Message") -> "Message":
        """With a wildcard wherever the values of two messages of one kind differ."""
        return Message(self.words, tuple(map(_common_gap, self.gaps, other.gaps)))


@cache
def values_in(gap: str) -> int:
    """How many values a gap has room for."""
    return sum(1 for part in gap.split() if _HOLDS_VALUE.search(part))


def _common_gap(a: str, b: str) -> str:
    if a == b or not values_in(a):
        return a
    short, long = sorted((_PIECES.split(gap) for gap in (a, b)), key=len)  # values at odd places
    if len(short) == 1:
        short = long
    fits = len(short) == len(long)
    short[1::2] = [x if fits and x == y else WILDCARD for x, y in zip(short, long, strict=False)][
        1::2
    ]
    return "".join(short)


def _covers(template: Message, message: Message, i: int = 0, j: int = 0) -> bool:
    """From the gap before the template's word i and the message's word j on."""
    room, used = values_in(template.gaps[i]), values_in(message.gaps[j])
    fits = bool(room) == bool(used)
    while True:
        goes_on = fits and template.words[i : i + 1] == message.words[j : j + 1]
        if goes_on and (i == len(template.words) or _covers(template, message, i + 1, j + 1)):
            return True
        if j == len(message.words) or WILDCARD not in template.gaps[i] or not message.may_change(j):
            return False
        j += 1
        used += 1 + values_in(message.gaps[j]) - (message.gaps[j - 1][-1:] == "=")
        if not (fits := used <= room):
            return False


class Templates:
    """Finds the template that fits a message most closely."""

    def __init__(self, templates: Iterable[str]) -> None:
        parsed = {text: Message.of(text) for text in templates}
        self.exact = {message.key: text for text, message in parsed.items()}
        self.by_word: defaultdict[str, list[tuple[Message, str]]] = defaultdict(list)
        for text, message in parsed.items():
            if message.words:  # any one word will do; this keeps the lists short
                word = min(message.words, key=lambda word: len(self.by_word[word]))
                self.by_word[word].append((message, text))

    def match(self, message: Message) -> str | None:
        if (same := self.exact.get(message.key)) is not None:
            return same
        words = set(message.words)
        near = (each for word in words for each in self.by_word.get(word, ()))
        fitting = [
            (len(template.words), text)
            for template, text in near
            if words.issuperset(template.words) and _covers(template, message)
        ]
        return max(fitting)[1] if fitting else None

    def matches(self, texts: Iterable[str]) -> dict[str, str]:
        """For each text its template, or else itself."""
        return {text: self.match(Message.of(text)) or text for text in texts}


def template_meant(text: str, templates: Collection[str]) -> str:
    """The one that fits a message or holds a piece of text, or else the text.

    >>> template_meant("full", ["disk <*> is full", "job <*> done"])
    'disk <*> is full'
    """
    if fitting := Templates(templates).match(Message.of(text)):
        return fitting
    holding = [each for each in templates if text.casefold() in each.casefold()]
    if len(holding) > 1:
        such = f"such as {holding[0]!r} and {holding[1]!r}"
        raise OptionError(f"{len(holding):,} templates hold {text!r}, {such}", "give more of one")
    return holding[0] if holding else text


def common_templates(*logs: Iterable[str]) -> dict[str, str]:
    """For each template of several logs, the one that stands for it in all of them.

    >>> common_templates(["no user ann here"], ["no user <*> here"])["no user ann here"]
    'no user <*> here'
    """
    parsed = [{text: Message.of(text) for text in log} for log in logs]
    kinds: dict[object, Message] = {}
    for message in (message for log in parsed for message in log.values()):
        kinds[message.key] = kinds.get(message.key, message).joined(message)
    wider: dict[object, Message] = {}
    for other in parsed:
        known = Templates(other)
        for key, message in kinds.items():
            if (found := known.match(message)) is not None and other[found].key != key:
                wider.setdefault(key, other[found])

    def widest(message: Message) -> str:
        return widest(wider[message.key]) if message.key in wider else str(kinds[message.key])

    return {text: widest(message) for log in parsed for text, message in log.items()}
