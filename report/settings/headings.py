"""Default words for a report, from the data's own headings."""

import re

# Headings that say no more than the generic words do.
_GENERIC = re.compile(r".*(id|name|code)|key|label|who|trials|tries|counts|totals|makes")
# The words of a heading that say how a player is labelled, and not what sort of player it is.
_LABEL_WORDS = {
    *("name", "names", "id", "code", "number", "no", "label", "key", "abbr", "abbreviation"),
    *("full", "first", "last", "given", "family", "surname", "display", "short", "long"),
    *("common", "known", "official", "unnamed", "row", "rownames", "index"),
}
_SORTS_OF_PLAYER = {"org": "organisation", "hosp": "hospital", "sch": "school", "tm": "team"}
_QUALIFIERS = r"^(observed|obs|total|num|n|no of|number of) | (observed|played|scored)$"
_UNCHANGING = ("series", "species")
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
    "mins": "minute", "mp": "minute", "att": "attempt", "fga": "shot", "g": "game", "gp": "game",
    "gms": "game", "apps": "appearance", "hrs": "hour", "yrs": "year", "inn": "inning",
}  # fmt: skip
_PEOPLE = "pop", "popn", "population", "people"
# In cricket, one innings is a batter's turn. A difference such as Inns-NO counts dismissals.
_CRICKET = {"inns": ("innings", "innings"), "innsno": ("dismissal", "dismissals")}


def words_in_headings(player: str, successes: str | None, trials: str | None) -> dict[str, str]:
    """Default words for a proportion, from those of its headings that hold a plain noun.

    >>> words_in_headings("Hospital Name", "Number of deaths", "n")
    {'player': 'hospital', 'success': 'death'}
    """
    words = {
        "player": _sort_of_player(player),
        "success": _counted(successes, {}),
        "attempt": _counted(trials, {}),
    }
    if _letters(trials) in _PEOPLE:
        words |= {"attempt": "person", "attempts": "people"}
    return {key: word for key, word in words.items() if word}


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
    if measure != "ratio" and _letters(size) in _CRICKET:
        one, many = _CRICKET[_letters(size)]
        return {"success": counted or "run", "attempt": one, "attempts": many}
    if measure == "rate" and _letters(size) in _PEOPLE:
        return {"success": counted or "event", "attempt": "person", "attempts": "people"}
    if measure == "rate":
        units = {"attempt": "unit of exposure", "attempts": "units of exposure"}
        return {"success": counted or "event", **({"attempt": unit} if unit else units)}
    if measure == "ratio":
        return {"success": counted or "event", "attempt": f"expected {counted or 'event'}"}
    return {"success": counted or "unit", "attempt": unit or "measurement"}


def singular(noun: str) -> str:
    """The singular of a regular plural. Any other word is returned as it is."""
    if noun.endswith(_UNCHANGING):
        return noun
    if noun.endswith("ies"):
        return noun.removesuffix("ies") + "y"
    if noun.endswith(("sses", "ches", "shes", "xes")):
        return noun.removesuffix("es")
    return noun if noun.endswith(("ss", "us", "is")) else noun.removesuffix("s")


def _sort_of_player(heading: str) -> str:
    """The noun in a heading such as "school" or "Hospital Name", or nothing if it has none."""
    words = [word for word in _spaced(heading).split() if word not in _LABEL_WORDS]
    noun = _SORTS_OF_PLAYER.get(words[-1], words[-1]) if 0 < len(words) <= 2 else ""
    is_noun = re.fullmatch("[a-z]{4,}", noun) and not _GENERIC.fullmatch(noun)
    return singular(noun) if is_noun else ""


def _counted(heading: str | None, abbreviations: dict[str, str]) -> str:
    """The singular of what a heading counts, or nothing if it does not end in a plural."""
    if known := abbreviations.get(_letters(heading)):
        return known
    noun = re.sub(_QUALIFIERS, "", _spaced(heading or ""))
    is_plural = singular(noun) != noun or noun.endswith(_UNCHANGING)
    if not is_plural or not re.fullmatch("[a-z -]{4,}", noun) or _GENERIC.fullmatch(noun):
        return ""
    return re.sub(r" (?=(year|month|day|hour)$)", "-", singular(noun))


def _spaced(heading: str) -> str:
    """A heading in lower case, with a space wherever it has a capital, a dot or an underscore."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[_.]", " ", heading).lower().strip()


def _letters(heading: str | None) -> str:
    return re.sub(r"[\W_]", "", (heading or "").lower().replace("%", "pct"))
