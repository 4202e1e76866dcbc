"""Default words for a report, from the data's own headings."""

import re

_NOUN = re.compile(r"[A-Za-z][a-z]{3,}")
# Headings that say no more than the generic words do.
_GENERIC = re.compile(r".*(id|name|code)|key|label|who|trials|tries|counts|totals|makes")
_MADE, _TRIED = "(m|made|pct|percentage)?", "(a|att|attempts?|attempted)"
_ANY_TRIALS = "|n|att|attempts?|trials?"
# The headings of the successes or the rate, those of the trials, and then what to call a success,
# an attempt and the rate. Both headings must fit: H over BF is no batting average.
_STATISTICS = [
    (f"(fg|fieldgoals?){_MADE}", f"(fg|fieldgoals?){_TRIED}|{_ANY_TRIALS}",
     "field goal", "attempt", "field-goal rate"),
    (f"(ft|freethrows?){_MADE}", f"(ft|freethrows?){_TRIED}|{_ANY_TRIALS}",
     "free throw", "attempt", "free-throw rate"),
    (f"(3pt?|fg3){_MADE}", f"(3pt?|fg3){_TRIED}|{_ANY_TRIALS}",
     "three-pointer", "attempt", "three-point rate"),
    (f"(2pt?|fg2){_MADE}", f"(2pt?|fg2){_TRIED}|{_ANY_TRIALS}",
     "two-pointer", "attempt", "two-point rate"),
    (f"(xp|pat){_MADE}", f"(xp|pat){_TRIED}", "extra point", "attempt", "extra-point rate"),
    ("h|hits?|ba|avg|battingaverage", "ab|atbats?", "hit", "at-bat", "batting average"),
    ("(sv|saves?)(pct|percentage)?", "sa|sota|shots?(against|faced)?", "save", "shot", "save rate"),
    ("g|gls|goals?", "s|sh|shots?", "goal", "shot", "goals per shot"),
    ("(cmp|completions?)(pct)?", "(pass)?(att|attempts?)",
     "completion", "attempt", "completion rate"),
    ("rec|receptions?", "tgt|targets?", "catch", "target", "catch rate"),
    ("w|wins?|won", "", "win", "result", "win rate"),
    ("w|wins?|won", "g|gp|gms|games?(played)?", "win", "game", "win rate"),
    ("w|wins?|won", "p|pld|played|mp|matches(played)?", "win", "match", "win rate"),
]  # fmt: skip
# Abbreviations that mean one thing as a total, and those that mean one thing as its size.
_TOTALS = {
    "er": "earned run", "so": "strikeout", "bb": "walk", "hr": "home run", "tb": "total base",
    "gls": "goal", "pts": "point", "yds": "yard",
}  # fmt: skip
_SIZES = {
    "ipouts": "out", "ip": "inning", "ab": "at-bat", "pa": "plate appearance", "min": "minute",
    "mins": "minute", "mp": "minute", "att": "attempt", "fga": "shot",
}  # fmt: skip
_PEOPLE = "pop", "popn", "population", "people"


def words_in_headings(player: str, successes: str | None, trials: str | None) -> dict[str, str]:
    """Default words from the headings that are plain nouns, such as hospital or visits."""
    headings = {"player": player, "success": successes, "attempt": trials}
    return {
        key: _singular(noun)
        for key, heading in headings.items()
        if heading
        and _NOUN.fullmatch(heading)
        and not _GENERIC.fullmatch(noun := heading.lower())
        and (key == "player" or _singular(noun) != noun)
    }


def words_for_statistic(statistic: str | None, trials: str | None) -> dict[str, str]:
    """Plain words for a well-known pair of headings, such as FGM and FGA."""
    for counted, out_of, *words in _STATISTICS:
        if re.fullmatch(counted, _letters(statistic)) and re.fullmatch(out_of, _letters(trials)):
            return dict(zip(("success", "attempt", "statistic"), words, strict=True))
    return {}


def words_for_measure(measure: str, total: str | None, size: str | None) -> dict[str, str]:
    """What to call the total and its size, where the statistic is not a proportion.

    >>> words_for_measure("rate", "ER", "patient_years")
    {'success': 'earned run', 'attempt': 'patient-year'}
    """
    counted, unit = _counted(total, _TOTALS), _counted(size, _SIZES)
    if measure == "rate" and _letters(size) in _PEOPLE:
        return {"success": counted or "event", "attempt": "person", "attempts": "people"}
    if measure == "rate":
        units = {"attempt": "unit of exposure", "attempts": "units of exposure"}
        return {"success": counted or "event", **({"attempt": unit} if unit else units)}
    if measure == "ratio":
        return {"success": counted or "event", "attempt": f"expected {counted or 'event'}"}
    return {"success": counted or "unit", "attempt": unit or "measurement"}


def _counted(heading: str | None, abbreviations: dict[str, str]) -> str:
    """The singular of what a heading counts, or nothing if it does not end in a plural."""
    if known := abbreviations.get(_letters(heading)):
        return known
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", heading or "").lower()
    noun = re.sub(r"^(observed|obs|total|num|n|number of) | (observed|played)$", "", spaced)
    if not re.fullmatch("[a-z -]{4,}", noun) or _GENERIC.fullmatch(noun) or _singular(noun) == noun:
        return ""
    return re.sub(r" (?=(year|month|day|hour)$)", "-", _singular(noun))


def _letters(heading: str | None) -> str:
    return re.sub(r"[\W_]", "", (heading or "").lower().replace("%", "pct"))


def _singular(noun: str) -> str:
    return re.sub(r"(?<=ss|ch|sh)es$|(?<=x)es$|(?<![sui])s$", "", re.sub(r"ies$", "y", noun))
