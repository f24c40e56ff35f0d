"""Templates from messages: a word is a changing value if enough messages differ in it alone.

Only different messages count, and not how often each occurs or in what order.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TypeAlias

from seqpat.core.templates import Message, values_in

_NOUNS = {"user", "username", "login", "account", "host", "hostname", "file", "table", "named"}
_PREPOSITIONS = {"for", "from", "by", "to", "of", "on", "in", "at", "as"}
"""After one of those a name is likely, and after one of these it is likelier than elsewhere."""
_PLAIN = 9  # different words and the words that the messages share add up to this
_FEWEST = 3

_Kinds: TypeAlias = dict[object, Message]
_Proposal: TypeAlias = tuple[Message, tuple[int, ...]]
"""A message, and the places of its words that may be values."""


def _needed(message: Message, place: int, shared: int) -> int:
    """How many different words make this place a value."""
    before = message.words[place - 1].lower() if place else ""
    gap = message.gaps[place]
    if before in _NOUNS and not values_in(gap.replace("=", "")) and shared > 1:
        return 2
    if before in _PREPOSITIONS and gap == " " and shared > 1:
        return _FEWEST
    return max(_FEWEST, _PLAIN - shared) * (1 if place or values_in(gap) else 2)


def _single_words(messages: Iterable[Message]) -> Iterator[_Proposal]:
    for message in messages:
        places = defaultdict(list)
        for place, word in enumerate(message.words):
            places[word].append(place)
        for own in places.values():
            yield message, tuple(own)
            yield from ((message, (place,)) for place in own if len(own) > 1)


def _rare_words(messages: Iterable[Message]) -> Iterator[_Proposal]:
    """Of each message, the words that far fewer messages of its length have than its others."""
    by_length = defaultdict(list)
    for message in messages:
        by_length[len(message.words)].append(message)
    for length, alike in by_length.items():
        columns = [Counter(words) for words in zip(*(each.words for each in alike), strict=True)]
        for message in alike if length > 1 else ():
            counts = list(map(Counter.__getitem__, columns, message.words))
            usual = sorted(counts)[length // 2]
            if rare := tuple(k for k, count in enumerate(counts) if count * _FEWEST <= usual):
                yield message, rare


def _known_words(messages: Iterable[Message], values: set[str]) -> Iterator[_Proposal]:
    for message in messages:
        if places := tuple(k for k, word in enumerate(message.words) if word in values):
            yield message, places


def _merges(
    kinds: _Kinds, proposals: Iterable[_Proposal], values: set[str]
) -> Iterator[list[_Proposal]]:
    """The groups of messages that are one kind without the proposed words, the largest first."""
    groups = defaultdict(list)
    for message, places in proposals:
        rest = list(message.words)
        for place in reversed(places):
            del rest[place]
        groups[tuple(rest), places].append(message)
    known = {message.words for message in kinds.values()}
    for (words, places), near in sorted(groups.items(), key=lambda group: -len(group[1])):
        if len(near) == 1 and words not in known:
            continue
        alike = defaultdict(list)
        for message in near:
            if message.key in kinds and all(map(message.may_change, places)):
                alike[message.without(places).key].append(message)
        for key, group in alike.items():
            if _are_one(group, places, kinds.get(key), values):
                yield [(message, places) for message in group]


def _are_one(
    group: list[Message], places: tuple[int, ...], general: Message | None, values: set[str]
) -> bool:
    first = group[0]
    shared = len(first.words) - len(places)
    are_known = all(each.words[k] in values for each in group for k in places)
    if shared < (1 if are_known else len(places)):
        return False
    if general is not None and (are_known or (shared > 1 and (places[0] or len(group) > 1))):
        sizes = (list(map(values_in, each.gaps)) for each in (general, first.without(places)))
        if next(sizes) == next(sizes):
            return True
    if are_known and shared > 1:
        return len(group) > 1
    return all(len({each.words[k] for each in group}) >= _needed(first, k, shared) for k in places)


def _add(kinds: _Kinds, message: Message) -> object:
    key = message.key
    kinds[key] = kinds[key].joined(message) if key in kinds else message
    return key


def learn(messages: Iterable[Message]) -> Callable[[Message], str]:
    """What gives the template of each of these messages."""
    kinds: _Kinds = {}
    for message in sorted(messages):
        _add(kinds, message)
    moved: dict[object, object] = {}
    values: set[str] = set()  # words that have been values in some message
    before = -1
    while before < len(moved):
        before = len(moved)
        for propose in (_rare_words, _single_words, partial(_known_words, values=values)):
            for group in _merges(kinds, propose(list(kinds.values())), values):
                for message, places in group:
                    values.update(map(message.words.__getitem__, places))
                    moved[message.key] = _add(kinds, kinds.pop(message.key).without(places))

    def template(message: Message) -> str:
        key: object = message.key
        while key not in kinds:
            key = moved[key]
        return str(kinds[key])

    return template
