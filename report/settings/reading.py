"""Which files to read, and how."""

import codecs
import re
from pathlib import Path
from typing import Annotated, Literal, cast, get_args

from pydantic import AfterValidator, BeforeValidator, Field

from report.settings.fields import Choices, Group, Several, as_list, option, pairs

Role = Literal[
    "player",
    "name",
    "season",
    "period",
    "team",
    "age",
    "successes",
    "failures",
    "trials",
    "rate",
    "frequency",
    "draws",
    "events",
    "exposure",
    "expected",
    "value",
    "total",
    "se",
    "variance",
    "sd",
    "lower",
    "upper",
    "test_successes",
    "test_failures",
    "test_trials",
    "test_rate",
    "test_events",
    "test_exposure",
    "test_expected",
    "test_value",
    "test_total",
    "test_se",
    "test_variance",
    "test_lower",
    "test_upper",
]
"""The roles that `--column` takes. `report/reading/roles.py` says what each does."""
DatasetName = Literal[
    "putts",
    "field-goals",
    "brown-2005",
    "efron-morris",
    "simulated",
    "simulated-seasons",
    "simulated-attempts",
    "simulated-goals",
    "simulated-carries",
]
OPERATOR = re.compile("[!<>=]=|[=<>]")
"""What stands between the heading and the value in a condition of `--where`."""


def _codec(name: str) -> str:
    try:
        "".encode(name)
        return codecs.lookup(name).name
    except LookupError as error:
        raise ValueError(f"{name!r} is not an encoding; try cp1250, cp932 or mac-roman") from error


def _conditions(value: object) -> object:
    """Return the conditions as they are typed, also where YAML maps headers to values."""
    if isinstance(value, dict):
        lists = {key: each if isinstance(each, list) else [each] for key, each in value.items()}
        return [f"{key}={each}" for key, values in lists.items() for each in values]
    conditions = as_list(value)
    for each in conditions if isinstance(conditions, list) else ():
        if not OPERATOR.search(str(each)):
            raise ValueError(f"write it as HEADER=VALUE, or with !=, <, <=, > or >=, not {each!r}")
    return conditions


def _one_header_per_role(value: object) -> object:
    if not isinstance(items := as_list(value), list):
        return value
    headers: dict[str, str] = {}
    for role, header in _each_pair(items):
        if role in headers:
            raise ValueError(
                f"{role} is given twice, as {headers[role]!r} and {header!r}. "
                f"Give one, or join them as {role}={headers[role]}+{header}"
            )
        headers[role] = header
    return headers


def _each_pair(items: list[object]) -> list[tuple[str, str]]:
    return [pair for item in items for pair in cast(dict[str, str], pairs([item])).items()]


class ReadingSettings(Group):
    """The files, and the answers to whatever the reader could not tell from them."""

    data: Path | None = option(
        None, "FILE", "a CSV, TSV, Excel, HTML or Parquet file, or a zip of one"
    )
    test: Path | None = option(None, "FILE", "the second half, if it is in a file of its own")
    dataset: DatasetName | None = option(
        None, "NAME", "built-in data: " + ", ".join(get_args(DatasetName))
    )
    column: Annotated[dict[Role, str], BeforeValidator(_one_header_per_role)] = option(
        {},
        "ROLE=HEADER",
        "which column plays a role (A+B adds or joins two, A-B subtracts, none means no column): "
        + ", ".join(get_args(Role)),
    )
    split: str | None = option(None, "VALUE", "the first half's last period (default: the middle)")
    through: str | None = option(
        None, "PERIOD", "end the season shown with this period; earlier seasons stay whole"
    )
    season: Several[str] = option(
        [], "VALUE", "show only this season; the earlier ones are still learned from"
    )
    min_trials: Annotated[int, Field(ge=0)] = option(
        1, "N", "leave out players with fewer trials, in each half whose trials are known"
    )
    per: Annotated[float, Field(gt=0, allow_inf_nan=False)] = option(
        1, "N", "show events per this much exposure, such as 90 minutes, or per 100 expected"
    )
    group: str | None = option(
        None, "HEADER", "a column of groups, each with its own average, spread and ranks"
    )
    covariate: Several[str] = option([], "HEADER", "a column that the prior of auto may use")
    difficulty: Several[str] = option([], "HEADER", "a column that says how hard an attempt was")
    success: Several[str] = option([], "VALUE", "an outcome that counts as a success")
    where: Annotated[list[str], BeforeValidator(_conditions)] = option(
        [], "HEADER=VALUE", "use only these rows; also !=, and <, <=, > or >= on numbers and dates"
    )
    variant: Annotated[str, Field(pattern=r"\S")] | None = option(
        None, "TEXT", "use four fifths of the players, chosen by this text, such as a student's id"
    )
    sheet: str | None = option(None, "NAME", "the sheet of a workbook, or the file in a zip")
    table: Annotated[int, Field(ge=1)] | None = option(
        None, "N", "which table, where several stand under one another"
    )
    encoding: Annotated[str, AfterValidator(_codec)] | None = option(
        None, "NAME", "for text that is neither Unicode nor Western"
    )
    decimal: Literal["point", "comma"] | None = option(
        None, "MARK", "the decimal mark, where the file leaves it open: point or comma"
    )
    dates: Literal["dmy", "mdy", "ymd"] | None = option(
        None, "ORDER", "the order in dates like 01/02/2024, where it is open: dmy, mdy or ymd"
    )
    scale: Literal["fraction", "percent", "log", "linear"] | None = option(
        None, "SCALE", "where it is open: a rate's, fraction or percent; a ratio's, log or linear"
    )
    notation: Literal["thirds", "overs", "decimal"] | None = option(
        None,
        "NOTATION",
        "what 6.2 means in an exposure: thirds of an inning, cricket's overs, or decimal",
    )
    confidence: Annotated[float, Field(ge=50, lt=100)] | None = option(
        None, "PERCENT", "the level of the columns lower and upper (default: 95)"
    )
    order: Choices[str] = option(
        [], "PERIODS", "the periods in time order, or only the first month or week"
    )
    repeats: Literal["add", "separate"] | None = option(
        None, "RULE", "for a name on several rows: add them up, or separate them as namesakes"
    )
    per_game: str | None = option(
        None, "HEADER", "the counts are averages, to be multiplied by this column of games, or none"
    )
    running_totals: Literal["yes", "no"] | None = option(
        None, "ANSWER", "whether later counts include the earlier ones: yes or no"
    )
    blanks: Literal["zero"] | None = option(None, "zero", "a blank count beside another means 0")
    bad_rows: Literal["drop"] | None = option(
        None, "drop", "leave out incomplete, impossible or unreadable rows, and list them"
    )
    keep_player: Several[str] = option([], "NAME", "a real player who looks like a summary row")
