"""Find a player or a team from a name as someone would type it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from enum import IntEnum
from itertools import islice

from report.reading.names import words_of

MAX_SEARCHED_FOR_HINTS = 50_000


class _Closeness(IntEnum):
    """How well a typed name fits one in the data, from best to worst."""

    SAME_WORDS = 0
    SAME_LETTERS = 1
    SOME_OF_THE_WORDS = 2
    INITIALS = 3


def matches(typed: str, keys: Sequence[str], names: Sequence[str]) -> list[int]:
    """The positions of the players who fit best: exactly, then but for spelling, then in part.

    Each player has a key, which may be an id, and a name.
    """
    # The quick tests come first, since taking a million names apart takes seconds.
    return (
        _positions(typed, keys)
        or _positions(typed, names)
        or _positions(typed.casefold(), map(str.casefold, keys))
        or _closest(words_of(typed), keys, names)
    )


def _positions(wanted: str, texts: Iterable[str]) -> list[int]:
    return [at for at, text in enumerate(texts) if text == wanted]


def _closest(typed: list[str], keys: Sequence[str], names: Sequence[str]) -> list[int]:
    if not typed:
        return []
    found: dict[_Closeness, list[int]] = defaultdict(list)
    for at, (key, name) in enumerate(zip(keys, names, strict=True)):
        name_words = words_of(name)
        key_words = name_words if key == name else words_of(key)
        closeness = _closeness(typed, key_words, name_words)
        if closeness is not None:
            found[closeness].append(at)
    return found[min(found)] if found else []


def _closeness(typed: list[str], key: list[str], name: list[str]) -> _Closeness | None:
    """Each argument is a list of words. None if they do not fit at all."""
    letters = "".join(typed)
    same_letters = letters == "".join(name) and letters.isalpha()
    words = {*key, *name}
    if words.isdisjoint(typed) and not same_letters:
        return None
    if sorted(typed) in (sorted(key), sorted(name)):
        return _Closeness.SAME_WORDS
    if same_letters:
        return _Closeness.SAME_LETTERS
    if words.issuperset(typed):
        return _Closeness.SOME_OF_THE_WORDS
    return _Closeness.INITIALS if _same_but_for_initials(typed, name) else None


def _same_but_for_initials(typed: list[str], name: list[str]) -> bool:
    """Whether these are "j tucker" and "justin tucker", either way round."""
    shared = set(typed) & set(name)
    if not any(len(word) > 1 for word in shared):
        return False
    rest_typed = [word for word in typed if word not in shared]
    rest_of_name = [word for word in name if word not in shared]
    if not 0 < len(rest_typed) <= len(rest_of_name):
        return False
    return all(map(_one_is_the_initial, rest_typed, rest_of_name))


def _one_is_the_initial(a: str, b: str) -> bool:
    return a[0].isalpha() and (a == b[0] or b == a[0])


def suggestions(typed: str, names: Iterable[str]) -> str:
    """A sentence to append to a message, or nothing if no name is near."""
    # A name is found by the whole of it, or by any word that is more than an initial.
    names_of: dict[str, list[str]] = defaultdict(list)
    for name in islice(names, MAX_SEARCHED_FOR_HINTS):
        words = words_of(name)
        for spelling in (" ".join(words), *(word for word in words if len(word) > 2)):
            names_of[spelling].append(name)
    near = get_close_matches(" ".join(words_of(typed)), names_of, n=3, cutoff=0.65)
    found = list(dict.fromkeys(name for spelling in near for name in names_of[spelling]))
    return f" Did you mean {' or '.join(map(repr, found[:3]))}?" if found else ""
