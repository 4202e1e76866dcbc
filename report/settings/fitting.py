"""What to fit, whom to show, and how `evaluate`, `predict` and `compare` print it."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, PlainSerializer

from report.settings.fields import Choices, Group, Several, option

# Python programs may pass a function itself.
Estimator = Annotated[str | Callable[..., Any], PlainSerializer(str, when_used="json")]
MAX_ATTEMPTS = 1_000_000
# A name, or FILE.py:FUNCTION, whose path may itself hold a comma.
_ENTRY = re.compile(r"\s*([\w-]+|.+?\.py:\w+|.+)\s*(?:,|$)")
_SWITCH = {"true": "on", "yes": "on", "false": "off", "no": "off"}


def _entries(value: object) -> object:
    items = value if isinstance(value, list | tuple) else [value]
    split = ([item] if callable(item) else _ENTRY.findall(str(item)) for item in items)
    return list(dict.fromkeys(entry for entries in split for entry in entries))


def _on_or_off(value: object) -> object:
    """YAML 1.1 reads a bare `off` as false."""
    word = str(value).lower()
    return _SWITCH.get(word, word)


def _between_0_and_1(level: float) -> float:
    if not 0 < level < 1:
        raise ValueError(f"give a number between 0 and 1, such as 0.9, not {level:g}")
    return level


def own_function(entry: Estimator) -> tuple[Path, str] | None:
    """The file and the function that an entry of `also` names, if it is FILE.py:FUNCTION."""
    file, colon, function = str(entry).rpartition(":")
    return (Path(file), function) if colon and file.endswith(".py") else None


class FittingSettings(Group):
    formulas: Literal["typeset", "handout"] = option(
        "typeset", "SET", "the edition of the lab's formulas: typeset (default) or handout"
    )
    estimator: Choices[str] = option(
        [], "NAME", "the estimator to use (default: auto, and every one for evaluate)"
    )
    also: Annotated[list[Estimator], BeforeValidator(_entries)] = option(
        [], "NAME", "one more estimator: a name, or FILE.py:FUNCTION taking successes and trials"
    )
    history: Annotated[Literal["on", "off"], BeforeValidator(_on_or_off)] = option(
        "on", "on|off", "whether auto uses earlier seasons (default: on)"
    )
    size_trend: Annotated[Literal["auto", "on", "off"], BeforeValidator(_on_or_off)] = option(
        "auto", "auto|on|off", "whether auto's prior may depend on a record's size (default: auto)"
    )
    dispersion: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = option(
        None, "X", "a known dispersion, such as 1 for Poisson counts (default: from the data)"
    )
    level: Annotated[float, AfterValidator(_between_0_and_1)] = option(
        0.95, "X", "the level of the intervals (default: 0.95)"
    )
    since: str | None = option(
        None, "DATE_OR_PERIOD", "measure what changed from the end of this period"
    )
    next: bool = option(
        False, "", "project the season after the last; evaluate scores each past projection"
    )
    attempts: Annotated[int, Field(ge=1, le=MAX_ATTEMPTS)] | None = option(
        None, "N", "a range for the successes in the next N"
    )
    better: Literal["higher", "lower"] | None = option(None, "higher|lower", "which way is good")
    qualify: Annotated[float, Field(ge=0, allow_inf_nan=False)] | None = option(
        None, "N", "the attempts needed to be ranked in a report"
    )
    team: Several[str] = option([], "NAME", "show only this team; the fit is still the league's")
    player: Several[str] = option(
        [], "NAME", "show only this player; the fit is still the league's"
    )
    format: Literal["table", "csv", "json"] = option(
        "table", "FORMAT", "table (default), csv or json"
    )

    @property
    def also_files(self) -> list[Path]:
        """The user's Python files that `also` names. Editing one changes the results."""
        return list(dict.fromkeys(own[0] for own in map(own_function, self.also) if own))
