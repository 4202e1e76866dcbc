"""Find a player or a team from a name as someone would type it."""

from collections.abc import Callable, Iterable, Sequence
from difflib import get_close_matches

from report.reading.names import words_of

MAX_SEARCHED_FOR_HINTS = 50_000


def matches(typed: str, keys: Sequence[str], names: Sequence[str]) -> list[int]:
    """The positions that fit best: exactly, then but for spelling, then by part of the name."""
    for exact in (keys, names):
        if found := [at for at, each in enumerate(exact) if each == typed]:
            return found
    # A shortcut, since taking a million names apart takes seconds.
    folded = typed.casefold()
    if found := [at for at, key in enumerate(keys) if key.casefold() == folded]:
        return found
    if not (wanted := words_of(typed)):
        return []
    joined = "".join(wanted)
    tests: list[Callable[[list[str], list[str]], bool]] = [
        lambda key, name: any(sorted(w) == sorted(wanted) for w in (key, name)),
        lambda key, name: joined.isalpha() and joined == "".join(name),
        lambda key, name: set(wanted) <= {*key, *name},
        lambda key, name: _same_but_for_initials(wanted, name),
    ]
    best, found = len(tests), []
    for at, (key, name) in enumerate(zip(keys, names, strict=True)):
        spelt = words_of(name)
        words = spelt if key == name else words_of(key), spelt
        if joined != "".join(spelt) and not any(w in words[0] or w in spelt for w in wanted):
            continue
        tier = next((tier for tier, test in enumerate(tests) if test(*words)), None)
        if tier is not None and tier <= best:
            if tier < best:
                best, found = tier, []
            found.append(at)
    return found


def _same_but_for_initials(wanted: list[str], name: list[str]) -> bool:
    """Whether these are "j tucker" and "justin tucker", either way round."""
    shared = set(wanted) & set(name)
    typed, own = ([word for word in words if word not in shared] for words in (wanted, name))
    if not any(len(word) > 1 for word in shared) or not 0 < len(typed) <= len(own):
        return False
    return all(
        a[0] == b[0] and a[0].isalpha() and min(len(a), len(b)) == 1
        for a, b in zip(typed, own, strict=False)
    )


def suggestions(typed: str, names: Iterable[str]) -> str:
    """A sentence to append to a message, or nothing if no name is near."""
    by_spelling: dict[str, dict[str, None]] = {}
    for _, name in zip(range(MAX_SEARCHED_FOR_HINTS), names, strict=False):
        words = words_of(name)
        for spelling in (" ".join(words), *(word for word in words if len(word) > 2)):
            by_spelling.setdefault(spelling, {})[name] = None
    near = get_close_matches(" ".join(words_of(typed)), by_spelling, n=3, cutoff=0.65)
    found = list({name: None for spelling in near for name in by_spelling[spelling]})
    return f" Did you mean {' or '.join(map(repr, found[:3]))}?" if found else ""
