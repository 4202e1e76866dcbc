"""Where reports go, and their front matter."""

import datetime
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from report.settings.fields import Choices, Group, option

Format = Literal["html", "pdf", "docx"]


def _in_one_line(names: object) -> object:
    if isinstance(names, list) and names and all(isinstance(name, str) for name in names):
        return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
    return names


def _with_today(date: str) -> str:
    return datetime.date.today().isoformat() if date == "today" else date


class OutputSettings(Group):
    out: Path = option(Path("reports"), "DIR", "where reports go (default: reports)", "report")
    to: Annotated[Choices[Format], Field(min_length=1)] = option(
        ["html", "pdf"], "FORMATS", "any of html,pdf,docx (default: html,pdf)", "report"
    )
    title: str | None = option(None, "TEXT", "the title", "report")
    author: Annotated[str, BeforeValidator(_in_one_line)] | None = option(
        None, "TEXT", "an author; repeat it for more", "report"
    )
    course: str | None = option(None, "TEXT", "the course, shown under the title", "report")
    date: Annotated[str, AfterValidator(_with_today)] | None = option(
        None, "TEXT", "the date, shown as written, or today", "report"
    )
    paper: Literal["letter", "a4"] = option("letter", "SIZE", "letter (default) or a4", "report")
