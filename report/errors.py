"""Problems that the user can fix. They are shown as one message, with no traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class UserError(Exception):
    pass


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence to append to a message, or nothing if no choice is near."""
    by_lower = {choice.lower(): choice for choice in choices}
    nearest = get_close_matches(word.lower(), by_lower, n=1)
    return f" Did you mean {by_lower[nearest[0]]!r}?" if nearest else ""


def quoted(words: Iterable[str], limit: int = 20) -> str:
    listed = list(words)
    more = f" and {len(listed) - limit:,} more" if len(listed) > limit else ""
    return ", ".join(map(repr, listed[:limit])) + more
