"""Which kind of report to make, what it calls things, its front matter, and where it goes."""

import datetime
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal, get_args

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field

from report.settings.fields import Choices, Group, option, pairs

Appendix = Literal["derivations", "stein", "formulas", "code", "references", "provenance"]
Format = Literal["html", "pdf", "docx"]
Kind = Literal["coursework", "exercise", "season", "stein"]
RateStyle = Literal["percent", "decimal", "batting"]
# The columns of a report's own tables, which `words` can rename as it can the data's.
REPORT_COLUMNS = (
    *("rank", "ranks", "best", "team", "group", "estimate", "interval"),
    *("record", "total", "size", "raw", "chance", "expected", "over", "next"),
)


class Words(Group):
    """What the report calls things. Any other key is a column, to be shown under another name.

    A plural that is not given is formed regularly.
    """

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, str] = Field(init=False)

    player: str = "player"
    players: str = ""
    attempt: str = "attempt"
    attempts: str = ""
    success: str = "success"
    successes: str = ""
    statistic: str = ""
    """The rate's name, such as "batting average". By default it is made from the headings."""
    first: str = "first half"
    second: str = "second half"

    def over(self, defaults: Mapping[str, str]) -> dict[str, str]:
        """All the words: these where set, then `defaults`, then the generic ones."""
        own = self.model_dump(exclude_unset=True)
        # A default plural must not outlive the singular that it belongs to.
        plurals = {_plural(noun): "" for noun in own if _plural(noun) in Words.model_fields}
        words = {**self.model_dump(), **defaults, **plurals, **own}
        if "success" not in own and words["success"] == words["attempt"]:
            # Otherwise a record would be "8 free throws in 10 free throws".
            words |= {"success": "success", "successes": own.get("successes", "")}
        for noun in ("player", "attempt", "success"):
            words[_plural(noun)] = words[_plural(noun)] or _plural(words[noun])
        return words

    def column(self, heading: str, default: str | None = None) -> str:
        """The user's name for a column of the data or of a report, whatever the case of its key."""
        renamed = {key.casefold(): word for key, word in self.__pydantic_extra__.items()}
        return renamed.get(heading.casefold()) or default or heading


def _plural(noun: str) -> str:
    if noun.endswith("y") and noun[-2:-1] not in "aeiou":
        return noun[:-1] + "ies"
    return noun + ("es" if noun.endswith(("s", "x", "ch", "sh")) else "s")


def _count_or_all(value: object) -> object:
    text = str(value).lower()
    if text != "all" and not (text.isdecimal() and int(text)):
        raise ValueError(f"give a whole number from 1, or all, not {value!r}")
    return text if text == "all" else int(text)


class ContentSettings(Group):
    kind: Kind | None = option(
        None, "KIND", "season, stein, exercise, or coursework (default for one season in halves)"
    )
    words: Annotated[Words, BeforeValidator(pairs)] = option(
        Words(),
        "KEY=WORD",
        "what to call a column, your own estimator, or: " + ", ".join(Words.model_fields),
    )
    listed: Annotated[int | Literal["all"], BeforeValidator(_count_or_all)] | None = option(
        None, "N|all", "how many players a PDF lists (default: up to 200)"
    )
    rates: RateStyle | None = option(
        None, "STYLE", "percent (29.1%), decimal (0.291) or batting (.291)"
    )
    without: Choices[Appendix] = option(
        [], "APPENDIX", "leave out an appendix: " + ", ".join(get_args(Appendix))
    )


def _in_one_line(names: object) -> object:
    if isinstance(names, list) and names and all(isinstance(name, str) for name in names):
        return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
    return names


def _with_today(date: str) -> str:
    return datetime.date.today().isoformat() if date == "today" else date


class OutputSettings(Group):
    out: Path = option(Path("reports"), "DIR", "where reports go (default: reports)")
    to: Annotated[Choices[Format], Field(min_length=1)] = option(
        ["html", "pdf"], "FORMATS", "any of html,pdf,docx (default: html,pdf)"
    )
    title: str | None = option(None, "TEXT", "the title")
    author: Annotated[str, BeforeValidator(_in_one_line)] | None = option(
        None, "TEXT", "an author; repeat it for more"
    )
    course: str | None = option(None, "TEXT", "the course, shown under the title")
    date: Annotated[str, AfterValidator(_with_today)] | None = option(
        None, "TEXT", "the date, shown as written, or today"
    )
    paper: Literal["letter", "a4"] = option("letter", "SIZE", "letter (default) or a4")
