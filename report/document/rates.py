"""How an analyst's report prints its rates: 29.1%, 0.291 or .291."""

import re
from dataclasses import dataclass

import numpy as np
from markupsafe import Markup

from report.document import markup
from report.findings.ranking import Ranking
from report.settings.content import RateStyle

_BATTING = re.compile(r"(h|hits?)/(ab|atbats?)|(ba|avg|battingaverage|obp)/(ab|atbats?|pa)")
_MOST_DECIMALS = 10


@dataclass(frozen=True)
class Rates(markup.RateFormat):
    bare: bool = False
    """Whether to drop the zero before the point."""

    @classmethod
    def of(cls, ranking: Ranking, style: RateStyle | None) -> "Rates":
        """Three decimals, or enough to show a tiny rate, or the width of a typical interval."""
        season, (lower, upper) = ranking.season, ranking.fit.interval
        headings = re.sub(r"[^a-z/]", "", f"{season.statistic}/{season.trials_heading}".lower())
        style = style or ("batting" if _BATTING.fullmatch(headings) else "percent")
        needed = [markup.decimals_for(min(ranking.average, 1 - ranking.average), 2)]
        if 0 < ranking.average < 1:
            needed.append(markup.decimals_for(float(np.median(upper - lower)), 2))
        return cls(style == "percent", min(max(3, *needed), _MOST_DECIMALS), style == "batting")

    def __call__(self, rate: float) -> Markup:
        return Markup(self._trimmed(super().__call__(rate)))

    def gap(self, difference: float) -> Markup:
        """A signed difference between rates: in points, where they print as percentages."""
        if self.as_percent:
            return markup.fixed(100 * difference, self.decimals - 2, sign=True)
        return Markup(self._trimmed(markup.fixed(difference, self.decimals, sign=True)))

    def size(self, difference: float) -> Markup:
        return Markup(self.gap(abs(difference)).removeprefix("+"))

    def change(self, before: float, now: float) -> Markup:
        """The gap between two rates as they are printed, so that a reader's subtraction agrees."""
        return self.gap(round(now, self.decimals) - round(before, self.decimals))

    def tick(self, rate: float, _position: object = None) -> str:
        if not -1e-9 < rate < 1 + 1e-9:
            return ""
        if self.as_percent:
            return f"{round(100 * rate, 8):z.10g}%"
        digits = np.format_float_positional(abs(round(rate, 10)), min_digits=3 if self.bare else 1)
        return self._trimmed(digits)

    def _trimmed(self, text: str) -> str:
        return text.replace("0.", ".") if self.bare else text


PERCENT = Rates(as_percent=True, decimals=3)
