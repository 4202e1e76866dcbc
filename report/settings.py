"""Every option, defined once for both the command line and `_quarto.yml`."""

import codecs
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, get_args

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

Role = Literal[
    "player",
    "name",
    "season",
    "period",
    "successes",
    "trials",
    "rate",
    "test_successes",
    "test_trials",
    "test_rate",
]
Format = Literal["html", "pdf", "docx"]
Appendix = Literal["derivations", "stein", "code", "references", "provenance"]
DatasetName = Literal[
    "putts", "field-goals", "brown-2005", "efron-morris", "simulated", "simulated-seasons"
]
T = TypeVar("T")


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _comma_list(value: object) -> object:
    items = _as_list(value)
    if not isinstance(items, list):
        return items
    words = (word.strip().lower() for item in items for word in str(item).split(","))
    return list(dict.fromkeys(word for word in words if word))


def _codec(name: str) -> str:
    try:
        return codecs.lookup(name).name
    except LookupError as error:
        raise ValueError(f"{name!r} is not an encoding; try cp1250, cp932 or mac-roman") from error


def _pairs(value: object) -> object:
    """KEY=VALUE flags, as the mapping that YAML would give."""
    items = _as_list(value)
    if not isinstance(items, list):
        return items
    for item in items:
        if "=" not in str(item):
            raise ValueError(f"write it as KEY=VALUE, not {item!r}")
    return dict(str(item).split("=", 1) for item in items)


Several = Annotated[list[T], BeforeValidator(_as_list)]
Choices = Annotated[list[T], BeforeValidator(_comma_list)]


class _Model(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, alias_generator=lambda name: name.replace("_", "-")
    )


class Words(_Model):
    """What the report calls things. A plural that is not given is formed regularly."""

    player: str = "player"
    players: str = ""
    attempt: str = "attempt"
    attempts: str = ""
    first: str = "first half"
    second: str = "second half"

    def over(self, defaults: Mapping[str, str]) -> dict[str, str]:
        """All six words: these where set, then `defaults`, then the generic ones."""
        words = {**self.model_dump(), **defaults, **self.model_dump(exclude_unset=True)}
        for noun in ("player", "attempt"):
            words[noun + "s"] = words[noun + "s"] or _plural(words[noun])
        return words


def _plural(noun: str) -> str:
    if noun.endswith("y") and noun[-2:-1] not in "aeiou":
        return noun[:-1] + "ies"
    return noun + ("es" if noun.endswith(("s", "x", "ch", "sh")) else "s")


def _option(default: Any, metavar: str, text: str, *commands: str) -> Any:
    """A setting, and the commands that offer it as a flag: all three unless they are named."""
    offered: list[Any] = list(commands or ("report", "evaluate", "predict"))
    return Field(
        default, description=text, json_schema_extra={"metavar": metavar, "commands": offered}
    )


class Settings(_Model):
    data: Path | None = _option(None, "FILE", "a CSV, TSV, Excel or Parquet file")
    test: Path | None = _option(None, "FILE", "the second half, if it is in a file of its own")
    dataset: DatasetName | None = _option(
        None, "NAME", "built-in data: " + ", ".join(get_args(DatasetName))
    )
    column: Annotated[dict[Role, str], BeforeValidator(_pairs)] = _option(
        {}, "ROLE=HEADER", "which column plays a role: " + ", ".join(get_args(Role))
    )
    split: str | None = _option(None, "VALUE", "the first half's last period (default: the middle)")
    season: Several[str] = _option([], "VALUE", "use only this season")
    min_trials: Annotated[int, Field(ge=0)] = _option(
        1, "N", "leave out players with fewer trials, in each half whose trials are known"
    )
    covariate: Several[str] = _option([], "HEADER", "a column that the prior of auto may use")
    formulas: Literal["typeset", "handout"] = _option(
        "typeset", "SET", "the edition of the lab's formulas: typeset (default) or handout"
    )
    sheet: str | None = _option(None, "NAME", "the sheet of a workbook that holds several tables")
    encoding: Annotated[str, AfterValidator(_codec)] | None = _option(
        None, "NAME", "for text that is neither Unicode nor Western"
    )
    decimal: Literal["point", "comma"] | None = _option(
        None, "MARK", "the decimal mark, where the file leaves it open: point or comma"
    )
    dates: Literal["dmy", "mdy"] | None = _option(
        None, "ORDER", "the order in dates like 01/02/2024, where it is open: dmy or mdy"
    )

    estimator: Choices[str] = _option(
        [], "NAME", "default: every one for evaluate, auto for predict", "evaluate", "predict"
    )
    format: Literal["table", "csv", "json"] = _option(
        "table", "FORMAT", "table (default), csv or json", "evaluate", "predict"
    )

    out: Path = _option(Path("reports"), "DIR", "where reports go (default: reports)", "report")
    to: Annotated[Choices[Format], Field(min_length=1)] = _option(
        ["html", "pdf"], "FORMATS", "any of html,pdf,docx (default: html,pdf)", "report"
    )
    kind: Literal["coursework", "season"] | None = _option(
        None, "KIND", "coursework (default for one scored season) or season", "report"
    )
    title: str | None = _option(None, "TEXT", "the title", "report")
    author: str | None = _option(None, "TEXT", "the author", "report")
    course: str | None = _option(None, "TEXT", "the course, shown under the title", "report")
    date: str | None = _option(None, "TEXT", "the date, shown as written", "report")
    paper: Literal["letter", "a4"] = _option("letter", "SIZE", "letter (default) or a4", "report")
    words: Annotated[Words, BeforeValidator(_pairs)] = _option(
        Words(), "KEY=WORD", "what to call: " + ", ".join(Words.model_fields), "report"
    )
    without: Choices[Appendix] = _option(
        [], "APPENDIX", "leave out an appendix: " + ", ".join(get_args(Appendix)), "report"
    )
