"""What to fit, and how `evaluate` and `predict` print it."""

from typing import Literal

from report.settings.fields import Choices, Group, option


class FittingSettings(Group):
    formulas: Literal["typeset", "handout"] = option(
        "typeset", "SET", "the edition of the lab's formulas: typeset (default) or handout"
    )
    estimator: Choices[str] = option(
        [], "NAME", "default: every one for evaluate, auto for predict", "evaluate", "predict"
    )
    format: Literal["table", "csv", "json"] = option(
        "table", "FORMAT", "table (default), csv or json", "evaluate", "predict"
    )
