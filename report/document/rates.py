"""How an analyst's report prints a rate: as 29.1%, 0.291, .291, or 3.2 per 100,000."""

import math
import re
from dataclasses import dataclass

import numpy as np
from markupsafe import Markup

from report.document import markup
from report.findings.check import is_draw
from report.findings.ranking import Ranking
from report.fitting import League
from report.reading.vocabulary import rate_base

_BATTING = re.compile(r"(h|hits?)/(ab|atbats?)|(ba|avg|battingaverage|obp)/(ab|atbats?|pa)")
_MOST_DECIMALS = 10
# An average below this is hard to read as it is, so it is printed per one of the scales.
_RARE = {"rate": 0.01, "proportion": 0.0005}
_SCALES = (1_000, 100_000, 10**6, 10**9, 10**12)


@dataclass(frozen=True)
class Rates(markup.RateFormat):
    """One format for every rate in a report. `decimals` counts the places of the rate itself."""

    bare: bool = False
    """Whether to drop the zero before the point."""
    bounds: tuple[float, float] = (0, 1)
    scale: int = 1
    """A power of ten that rates are multiplied by for print."""

    @classmethod
    def of(cls, ranking: Ranking) -> "Rates":
        """The format for a ranking, with decimals enough to show a typical interval's width."""
        scale = readable_scale(ranking.league)
        style = _style(ranking) if scale == 1 else "decimal"
        lower, upper = ranking.fit.interval
        for_width = markup.decimals_for(scale * float(np.median(upper - lower)), 2)
        if ranking.season.measure == "proportion" and scale == 1:
            room = min(ranking.average, 1 - ranking.average)
            places = max(3, markup.decimals_for(room, 2), for_width) if room else 3
        elif style in ("percent", "batting"):
            places = max(3, for_width)
        else:
            typical = scale * float(np.median(np.abs(ranking.fit.estimate)))
            digits = 2 if ranking.season.measure == "effect" else 3
            places = max(min(markup.decimals_for(typical, digits), 2), for_width)
        return cls(
            as_percent=style == "percent",
            decimals=min(places, _MOST_DECIMALS) + round(math.log10(scale)),
            bare=style == "batting",
            bounds=ranking.season.counts.family.bounds,
            scale=scale,
        )

    def __call__(self, rate: float) -> Markup:
        unit = "%" if self.as_percent and not math.isnan(rate) else ""
        return markup.printed(self._digits(rate) + unit, rate)

    def gap(self, difference: float) -> Markup:
        """A signed difference between rates: in points, where they print as percentages."""
        return Markup(self._digits(difference, sign=True))

    def size(self, difference: float) -> Markup:
        """The same without its sign."""
        return Markup(self._digits(abs(difference)))

    def change(self, before: float, now: float) -> Markup:
        """The gap between two rates as they are printed, so that a reader's subtraction agrees."""
        return self.gap(self._rounded(now) - self._rounded(before))

    def span(self, lower: float, upper: float) -> Markup:
        """An interval, such as "25.1% to 33.0%"."""
        return span(self(lower), self(upper))

    def tick(self, rate: float, _position: object = None) -> str:
        """An axis's label, with no needless zeros. A rate that cannot occur gets none."""
        shown = round(rate * self.scale, 10) + 0
        if not self.bounds[0] * self.scale <= shown <= self.bounds[1] * self.scale:
            return ""
        text = np.format_float_positional(shown, trim="-")
        if self.as_percent:
            text = f"{round(100 * rate, 8):z.10g}%"
        elif self.bare and len(text) < 6:
            text = f"{rate:z.3f}"
        return self._trimmed(text).replace("-", "−")

    def _digits(self, rate: float, sign: bool = False) -> str:
        factor = 100 if self.as_percent else self.scale
        places = self.decimals - round(math.log10(factor))
        return self._trimmed(str(markup.fixed(factor * self._rounded(rate), places, sign)))

    def _rounded(self, rate: float) -> float:
        """Rounded as NumPy rounds, which is how the findings decide whether two rates differ."""
        if not math.isfinite(rate):
            return rate
        return round(rate * 10.0**self.decimals) / 10.0**self.decimals

    def _trimmed(self, text: str) -> str:
        return re.sub(r"\b0\.", ".", text) if self.bare else text


def span(low: Markup, high: Markup) -> Markup:
    """Two printed numbers as a range, or one of them if they are alike."""
    return low if low == high else Markup(f"{low} to {high}")


def relative(ratio: float) -> str:
    """One squared error divided by another, in words such as "35% less"."""
    if is_draw(ratio):
        return "the same"
    if math.isinf(ratio):
        return "more"
    if ratio >= 3:
        return f"{markup.significant(ratio, 2)} times as much"
    return f"{markup.percent(abs(ratio - 1))} {'less' if ratio < 1 else 'more'}"


def compared(ratio: float) -> str:
    """The same before the name of the other error, as in "35% less than" or "3.1 times"."""
    words = relative(ratio)
    if words.endswith(" as much"):
        return words.removesuffix(" as much")
    return f"{words} as" if is_draw(ratio) else f"{words} than"


def _style(ranking: Ranking) -> str:
    """The user's style, or else the one that is usual for the statistic."""
    season, league = ranking.season, ranking.league
    if league.settings.rates or season.measure != "proportion":
        return league.settings.rates or "decimal"
    headings = re.sub(r"[^a-z/]", "", f"{season.statistic}/{season.trials_heading}".lower())
    is_batting = league.read.words["statistic"] == "batting average" or _BATTING.fullmatch(headings)
    return "batting" if is_batting else "percent"


def readable_scale(league: League) -> int:
    """What a rare rate is printed per, unless the user has said how to print it.

    The first season with any events decides, so that all pages agree, and later data changes none.
    """
    settings = league.settings
    season = next((each for each in league.read.known if each.successes.any()), None)
    if season is None or season.measure not in _RARE:
        return 1
    if settings.rates or season.per != 1 or "per" in settings.model_fields_set:
        return 1
    # A statistic that is called "Deaths per 100,000" must be printed so.
    heading = season.statistic if season.statistic_is_rate else None
    stated = rate_base(league.read.words["statistic"] or heading or "")
    if stated and stated > 100:
        return int(stated)
    average = season.successes.sum() / season.trials.sum()
    if average >= _RARE[season.measure]:
        return 1
    return next((scale for scale in _SCALES if scale * average >= 1), _SCALES[-1])
