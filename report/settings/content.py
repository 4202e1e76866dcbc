"""Which kind of report to make, and what it calls things."""

from collections.abc import Mapping
from typing import Annotated, Literal, get_args

from pydantic import BeforeValidator

from report.settings.fields import Choices, Group, option, pairs

Appendix = Literal["derivations", "stein", "formulas", "code", "references", "provenance"]
RateStyle = Literal["percent", "decimal", "batting"]


class Words(Group):
    """What the report calls things. A plural that is not given is formed regularly."""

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
        words = {**self.model_dump(), **defaults, **self.model_dump(exclude_unset=True)}
        for noun in ("player", "attempt", "success"):
            words[_plural(noun)] = words[_plural(noun)] or _plural(words[noun])
        return words


def _plural(noun: str) -> str:
    if noun.endswith("y") and noun[-2:-1] not in "aeiou":
        return noun[:-1] + "ies"
    return noun + ("es" if noun.endswith(("s", "x", "ch", "sh")) else "s")


class ContentSettings(Group):
    kind: Literal["coursework", "season"] | None = option(
        None, "KIND", "season, or coursework (default for one season in two halves)", "report"
    )
    words: Annotated[Words, BeforeValidator(pairs)] = option(
        Words(), "KEY=WORD", "what to call: " + ", ".join(Words.model_fields), "report"
    )
    rates: RateStyle | None = option(
        None, "STYLE", "percent (29.1%), decimal (0.291) or batting (.291)", "report"
    )
    without: Choices[Appendix] = option(
        [], "APPENDIX", "leave out an appendix: " + ", ".join(get_args(Appendix)), "report"
    )
