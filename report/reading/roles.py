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
2. Add a `StatisticRole` to `STATISTIC_ROLES`, which says how its numbers may be written.
3. Add a `Form` with it to `FORMS`. The terminal's list of statistics then has it.
4. In `counts.py`, turn the form's columns into a total and a size in `_CountReader.half`.
   For another measure of precision, follow `variance` in `from_averages` instead.
5. If it says how precise a `value` is, list its usual headings in `vocabulary.HEADINGS`, and it is
   offered to users who name only the value.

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


@dataclass(frozen=True)
class StatisticRole:
    """A role that holds numbers of the statistic."""

    holds: str
    """What its column holds, for the terminal to ask which one that is."""
    is_total: bool = False
    """Whether it grows with more play, so that `--per-game` multiplies it by the games."""
    is_whole: bool = False
    """Whether a fraction in it is a fault."""
    is_signed: bool = False
    """Whether it is on the statistic's own scale: it may be negative, and `--scale log` applies."""
    can_be_summed: bool = False
    """Whether `A+B` and `A-B` mean anything for it."""


_COUNT = {"is_total": True, "is_whole": True, "can_be_summed": True}
_AMOUNT = {"is_total": True, "can_be_summed": True}
STATISTIC_ROLES = {
    "successes": StatisticRole("the successes", **_COUNT),
    "failures": StatisticRole("the failures", **_COUNT),
    "trials": StatisticRole("the number of trials or measurements", **_COUNT),
    "rate": StatisticRole("the proportion or percentage", is_signed=True),
    "events": StatisticRole("the number of events", **_AMOUNT),
    "exposure": StatisticRole("the exposure, such as minutes or population", **_AMOUNT),
    "expected": StatisticRole("the expected number of events", **_AMOUNT),
    "total": StatisticRole("the total", is_signed=True, **_AMOUNT),
    "value": StatisticRole("the value", is_signed=True, can_be_summed=True),
    "se": StatisticRole("the standard error"),
    # The variances of independent estimates add up, though their standard errors do not.
    "variance": StatisticRole("the variance", can_be_summed=True),
    "lower": StatisticRole("the lower limit", is_signed=True),
    "upper": StatisticRole("the upper limit", is_signed=True),
}
"""The roles of `FORMS`."""

BESIDE_THE_COUNTS = {
    "draws": StatisticRole("with each draw in {} as half a success", **_COUNT),
    "sd": StatisticRole("with its standard deviation in {}"),
    "games": StatisticRole("times the games in {}", **_COUNT),
    "frequency": StatisticRole("with {} as the number of times", **_COUNT),
}
"""Roles that may go with a form and change its numbers. `holds` is the wording of each."""

NUMERIC_ROLES = STATISTIC_ROLES | BESIDE_THE_COUNTS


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
