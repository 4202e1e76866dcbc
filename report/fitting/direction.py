"""Whether a higher or a lower rate is better, as far as the headings say."""

import re
from collections.abc import Collection
from typing import Literal

from report.reading.season import Measure

Better = Literal["higher", "lower"]


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# Only words that are good, or bad, for whoever they are counted for. Walks, strikeouts, home runs,
# interceptions and sacks are good for one side and bad for the other, so they imply nothing.
_SAVES = _set("save saved sv")
_GOOD = _SAVES | _set(
    "success successes successful made make hit goal scored win won correct passed completed "
    "completion cmp converted conversion holed survived survivor cured recovered good "
    "fgm ftm 3pm 2pm xpm"
)
_BAD = _set(
    "complication death died mortality infection readmission readmitted defect defective "
    "failure failed miss misses missed error mistake fault complaint churned accident injury "
    "injuries"
)
# These turn a word's meaning round, or hand it to the other side.
_TURNS = _set(
    "no not non without against allowed conceded opp opponent opponents forced drawn caused "
    "prevented avoided found fixed detected corrected resolved by"
)
_FACED = _set("faced against allowed bf bfp tbf sa ip ipouts inning")
# All that a heading of events may hold beside its telling word: "goal kicks" are not goals.
_NEUTRAL = _set("observed obs total num number of n count er earned runs")
_EARNED_RUNS = {"er"}, {"earned", "runs"}


def implied_direction(
    statistic: str, trials: str, measure: Measure = "proportion"
) -> Better | None:
    """The direction that the headings leave in no doubt, if there is one.

    >>> [implied_direction(word, "n") for word in ("FG made", "Complications", "BB")]
    ['higher', 'lower', None]
    """
    words, out_of = _words(statistic), _words(trials)
    # Of a measurement a word tells nothing: "days to death" are good, and "mortality" is not.
    if measure in ("mean", "effect"):
        return None
    has_unknown_words = bool(words - _GOOD - _BAD - _NEUTRAL)
    if words & _TURNS or (measure != "proportion" and has_unknown_words):
        return None
    is_good = bool(words & _GOOD) or ("h" in words and "ab" in out_of)
    # Earned runs are only ever charged to a pitcher, but ER over visits is an emergency room.
    is_bad = bool(words & _BAD) or (words in _EARNED_RUNS and bool(out_of & _FACED))
    if is_good == is_bad:
        return None
    if is_bad:
        # "Infection-free" is good.
        return None if "free" in words else "lower"
    # Goals out of shots faced are the goalkeeper's, and hits out of batters faced the pitcher's.
    return None if out_of & _FACED and not words & _SAVES else "higher"


def spelt_out(counted: str, beside: Collection[str]) -> str:
    """The heading `counted`, with W read as wins and L as failures if the data has both of them."""
    letters = {"W": "wins", "L": "failures"}
    is_result = letters.keys() <= {each.upper() for each in beside}
    return letters.get(counted.upper(), counted) if is_result else counted


def _words(heading: str) -> set[str]:
    """A heading's words in lower case, each in the singular if the lists above have that."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).lower()
    known = _GOOD | _BAD | _TURNS | _FACED
    words = re.findall(r"[a-z0-9]+", spaced)
    return {word.removesuffix("s") if word.removesuffix("s") in known else word for word in words}
