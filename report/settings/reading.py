"""Which files to read, and how."""

import codecs
from pathlib import Path
from typing import Annotated, Literal, cast, get_args

from pydantic import AfterValidator, BeforeValidator, Field

from report.settings.fields import Choices, Group, Several, option, pairs

Role = Literal[
    "player",
    "name",
    "season",
    "period",
    "team",
    "successes",
    "failures",
    "trials",
    "rate",
    "frequency",
    "test_successes",
    "test_failures",
    "test_trials",
    "test_rate",
]
DatasetName = Literal[
    "putts",
    "field-goals",
    "brown-2005",
    "efron-morris",
    "simulated",
    "simulated-seasons",
    "simulated-attempts",
]


def _codec(name: str) -> str:
    try:
        "".encode(name)
        return codecs.lookup(name).name
    except LookupError as error:
        raise ValueError(f"{name!r} is not an encoding; try cp1250, cp932 or mac-roman") from error


def _values_by_header(value: object) -> object:
    if not isinstance(value, str | list):
        return value
    values: dict[str, list[str]] = {}
    for header, wanted in _each_pair(value):
        values.setdefault(header, []).append(wanted)
    return values


def _one_header_per_role(value: object) -> object:
    if not isinstance(value, str | list):
        return value
    headers: dict[str, str] = {}
    for role, header in _each_pair(value):
        if role in headers:
            raise ValueError(
                f"{role} is given twice, as {headers[role]!r} and {header!r}. "
                f"Give one, or join them as {role}={headers[role]}+{header}"
            )
        headers[role] = header
    return headers


def _each_pair(value: str | list[object]) -> list[tuple[str, str]]:
    items = [value] if isinstance(value, str) else value
    return [pair for item in items for pair in cast(dict[str, str], pairs([item])).items()]


class ReadingSettings(Group):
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
        "which column plays a role (A+B joins two, none means no column): "
        + ", ".join(get_args(Role)),
    )
    split: str | None = option(None, "VALUE", "the first half's last period (default: the middle)")
    season: Several[str] = option(
        [], "VALUE", "show only this season; the earlier ones are still learned from"
    )
    min_trials: Annotated[int, Field(ge=0)] = option(
        1, "N", "leave out players with fewer trials, in each half whose trials are known"
    )
    covariate: Several[str] = option([], "HEADER", "a column that the prior of auto may use")
    difficulty: Several[str] = option([], "HEADER", "a column that says how hard an attempt was")
    success: Several[str] = option([], "VALUE", "an outcome that counts as a success")
    where: Annotated[dict[str, Several[str]], BeforeValidator(_values_by_header)] = option(
        {}, "HEADER=VALUE", "use only these rows, or with != all the others"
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
    dates: Literal["dmy", "mdy"] | None = option(
        None, "ORDER", "the order in dates like 01/02/2024, where it is open: dmy or mdy"
    )
    scale: Literal["fraction", "percent"] | None = option(
        None, "SCALE", "what a rate of 0.7 is, where that is open: a fraction or a percent"
    )
    order: Choices[str] = option(
        [], "PERIODS", "the periods in time order, or only the first month or week"
    )
    repeats: Literal["add", "separate"] | None = option(
        None, "RULE", "for a name on several rows: add them up, or separate them as namesakes"
    )
    per_game: str | None = option(
        None, "HEADER", "the counts are averages, to be multiplied by this column of games"
    )
    running_totals: Literal["yes", "no"] | None = option(
        None, "ANSWER", "whether later counts include the earlier ones: yes or no"
    )
    blanks: Literal["zero"] | None = option(None, "zero", "a blank count beside another means 0")
    bad_rows: Literal["drop"] | None = option(
        None, "drop", "leave out impossible or unreadable rows, and list them"
    )
    keep_player: Several[str] = option([], "NAME", "a real player who looks like a summary row")
