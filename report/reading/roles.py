"""The roles that a column can play, which users name with `--column ROLE=HEADER`.

A role either holds numbers of the statistic (`FORMS`) or describes a row (`LABEL_ROLES`).

To add a role that describes a row, follow `age`:

1. Add its name to `Role` in `report/settings/reading.py`, so that `--column` accepts it.
2. Add a `Label` to `LABEL_ROLES` below. With `holds`, the rows get a column under the role's name.
3. To give reports a value for each player, add a field to `Season`, and name it in `season_field`.
4. To find the column without being told, list its headings in `vocabulary.HEADINGS`, and set
   `found_by_heading`.

To add a role that holds numbers of the statistic, follow `lower` and `upper`:

1. Add its name, and its `test_` twin for a second half, to `Role`.
2. Add a `Form` with it to `FORMS`, and say what it holds in `COUNTS_IN_WORDS`.
3. In `counts.py`, turn the form's columns into a total and a size in `_CountReader.half`.

Then add the role to `docs/input.md`, and a test to `tests/test_report/reading/test_roles.py`.
"""

from dataclasses import dataclass
from typing import Literal

from report.reading.season import Measure


@dataclass(frozen=True)
class Form:
    """One way for columns to give a statistic."""

    measure: Measure
    title: str
    """What it is called in the terminal's list of statistics."""
    wording: str
    """For the line that says what was read. The braces take the headings, in the roles' order."""


FORMS: dict[tuple[str, ...], Form] = {
    # Of the proportions that a file allows, the first is taken. Counts win over a rounded rate.
    ("successes", "trials"): Form("proportion", "Successes out of trials", "{} out of {}"),
    ("successes", "failures"): Form("proportion", "Successes and failures", "{} against {}"),
    ("failures", "trials"): Form(
        "proportion", "Failures out of trials", "{} as the failures out of {}"
    ),
    ("rate", "trials"): Form("proportion", "A proportion and its trials", "{} as a share of {}"),
    ("successes",): Form("proportion", "One attempt's outcome in each row", "how often {} is"),
    # Only the user can choose one of the others, by naming its roles.
    ("events", "exposure"): Form(
        "rate", "Events per exposure, such as goals per minute", "{} per {}"
    ),
    ("events", "expected"): Form(
        "ratio", "Observed over expected events", "{} over the expected number in {}"
    ),
    ("total", "trials"): Form("mean", "A total and how many it sums", "{} divided by {}"),
    ("value", "trials"): Form(
        "mean", "An average and how many it is over", "{}, an average over {}"
    ),
    ("value",): Form("mean", "One measurement in each row", "the average of {}"),
    ("value", "se"): Form(
        "effect", "An estimate and its standard error", "{}, with its standard error in {}"
    ),
    ("value", "variance"): Form(
        "effect", "An estimate and its variance", "{}, with its variance in {}"
    ),
    ("value", "lower", "upper"): Form(
        "effect", "An estimate and its confidence limits", "{}, with its limits in {} and {}"
    ),
}
"""By their roles: first what is counted or measured, and then how much data is behind it."""

COUNTS_IN_WORDS = {
    "successes": "the successes",
    "failures": "the failures",
    "trials": "the number of trials or measurements",
    "rate": "the proportion or percentage",
    "events": "the number of events",
    "exposure": "the exposure, such as minutes or population",
    "expected": "the expected number of events",
    "total": "the total",
    "value": "the value",
    "se": "the standard error",
    "variance": "the variance",
    "lower": "the lower limit",
    "upper": "the upper limit",
}
"""What each role of `FORMS` holds, for the terminal to ask which column that is."""


@dataclass(frozen=True)
class Label:
    """A role that describes a row."""

    wording: str = ""
    """For the line that says what was read. The braces take the heading."""
    found_by_heading: bool = False
    """Whether a column with a known heading gets the role in any file, unless the user objects."""
    holds: Literal["numbers", "categories"] | None = None
    """How `apply` reads its cells. None means that the role has code of its own there."""
    season_field: str = ""
    """The field of `Season` that gets each player's mean number or latest category."""


LABEL_ROLES = {
    "player": Label(),
    "name": Label("names from {}"),
    "team": Label("teams from {}", found_by_heading=True),
    "group": Label("groups from {}"),
    "season": Label("seasons from {}", found_by_heading=True),
    "period": Label("periods from {}"),
    "age": Label("ages from {}", holds="numbers", season_field="ages"),
    # No option names these three.
    "born": Label(found_by_heading=True),
    "stint": Label(found_by_heading=True, holds="numbers"),
    "simulated": Label(found_by_heading=True),
}

BESIDE_THE_COUNTS = {
    "draws": "with each draw in {} as half a success",
    "sd": "with its standard deviation in {}",
    "games": "times the games in {}",
    "frequency": "with {} as the number of times",
}
"""Roles that may go with a form and change its numbers, each with its wording."""
