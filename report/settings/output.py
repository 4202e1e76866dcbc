"""Where reports go, and their front matter."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from report.settings.fields import Choices, Group, option

Format = Literal["html", "pdf", "docx"]


class OutputSettings(Group):
    out: Path = option(Path("reports"), "DIR", "where reports go (default: reports)", "report")
    to: Annotated[Choices[Format], Field(min_length=1)] = option(
        ["html", "pdf"], "FORMATS", "any of html,pdf,docx (default: html,pdf)", "report"
    )
    title: str | None = option(None, "TEXT", "the title", "report")
    author: str | None = option(None, "TEXT", "the author", "report")
    course: str | None = option(None, "TEXT", "the course, shown under the title", "report")
    date: str | None = option(None, "TEXT", "the date, shown as written", "report")
    paper: Literal["letter", "a4"] = option("letter", "SIZE", "letter (default) or a4", "report")
