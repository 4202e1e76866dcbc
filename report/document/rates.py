"""How an analyst's report prints its measure: the format of a rate, and the words for a record."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

import numpy as np
from markupsafe import Markup

from estimators.counts import Floats
from report.document import markup
from report.findings.overview import Career
from report.findings.ranking import Entry, Ranking

_BATTING = re.compile(r"(h|hits?)/(ab|atbats?)|(ba|avg|battingaverage|obp)/(ab|atbats?|pa)")
_MOST_DECIMALS = 10
# A half matters in 162.5 innings, and not in a population.
_WHOLE_FROM = 10_000
Size = TypeVar("Size", float, Floats)
# Words and headings that do not say what is counted.
_GENERIC = re.compile(
    r"(?i)success(es)?|made|makes|x|n|rate|outcome|result|trials|(attempt|event|unit|measurement)s?"
    r"|(unit of )?exposure|observed|expected|value|total|mean|average|avg"
)
# A heading that can follow a number: it holds a plural, or is an abbreviation.
_COUNTABLE = re.compile(r"[a-z][^\W\dsui]s(?![a-z])|^[^a-z]+$|^[A-Z]+s$")
_AVERAGE = re.compile(r"(?i:(?<![a-z])(mean|average|avg))(?![a-z])")


@dataclass(frozen=True)
class Rates(markup.RateFormat):
    """Prints a rate as 29.1%, 0.291 or .291."""

    bare: bool = False
    """Whether to drop the zero before the point."""
    bounds: tuple[float, float] = (0, 1)

    @classmethod
    def of(cls, ranking: Ranking) -> "Rates":
        """Decimals enough to show a tiny rate, and the width of a typical interval."""
        season, (lower, upper) = ranking.season, ranking.fit.interval
        style = ranking.league.settings.rates
        needed = [markup.decimals_for(float(np.median(upper - lower)), 2)]
        if season.measure == "proportion":
            headings = re.sub(r"[^a-z/]", "", f"{season.statistic}/{season.trials_heading}".lower())
            named = ranking.league.read.words["statistic"] == "batting average"
            style = style or ("batting" if named or _BATTING.fullmatch(headings) else "percent")
            room = min(ranking.average, 1 - ranking.average)
            needed = [3, markup.decimals_for(room, 2), *(needed if room else [])]
        else:
            typical = float(np.median(np.abs(ranking.fit.estimate)))
            size = markup.decimals_for(typical, 2 if season.measure == "effect" else 3)
            needed.append(3 if style in ("percent", "batting") else min(size, 2))
        decimals = min(max(needed), _MOST_DECIMALS)
        return cls(style == "percent", decimals, style == "batting", season.counts.family.bounds)

    def __call__(self, rate: float) -> Markup:
        text = super().__call__(rate)
        return markup.printed(self._trimmed(text), rate) if self.bare else text

    def gap(self, difference: float) -> Markup:
        """A signed difference between rates: in points, where they print as percentages."""
        if self.as_percent:
            return markup.fixed(100 * difference, self.decimals - 2, sign=True)
        return Markup(self._trimmed(markup.fixed(difference, self.decimals, sign=True)))

    def size(self, difference: float) -> Markup:
        """The same without its sign."""
        return Markup(self.gap(abs(difference)).removeprefix("+"))

    def change(self, before: float, now: float) -> Markup:
        """The gap between two rates as they are printed, so that a reader's subtraction agrees."""
        return self.gap(round(now, self.decimals) - round(before, self.decimals))

    def tick(self, rate: float, _position: object = None) -> str:
        """An axis's label, with no needless zeros. A rate that cannot occur gets none."""
        if not self.bounds[0] <= round(rate, 9) <= self.bounds[1]:
            return ""
        digits = np.format_float_positional(round(rate, 10) + 0, trim="-")
        text = f"{rate:z.3f}" if self.bare and len(digits) < 6 else digits
        if self.as_percent:
            text = f"{round(100 * rate, 8):z.10g}%"
        return self._trimmed(text).replace("-", "−")

    def _trimmed(self, text: str) -> str:
        return re.sub(r"\b0\.", ".", text) if self.bare else text


PERCENT = Rates(as_percent=True, decimals=3)


@dataclass(frozen=True)
class _Vocabulary:
    """One measure's phrases. `Units` fills in the braces."""

    noun: str = "rate"
    statistic: str = "{successes} per {attempt}"
    unnamed: str = "success rate"
    """The statistic, where neither the user nor the headings say what is counted."""
    events: str = "successes"
    """Likewise, what is counted."""
    attempts: str = "{attempts}"
    size: str = "{number} {attempts}"
    record: str = "{total} in {size}"
    more: str = "more {attempts}"
    similar: str = "about as many {attempts}"
    short: str = "short"
    size_heading: str = "{attempts}"


_VOCABULARIES = {
    "proportion": _Vocabulary(),
    "rate": _Vocabulary(unnamed="events per {attempt}", events="events"),
    "ratio": _Vocabulary(
        noun="ratio",
        statistic="observed over expected {successes}",
        unnamed="observed over expected",
        events="events",
        attempts="expected {successes}",
        record="{total} against {number} expected",
        short="small",
        size_heading="expected",
    ),
    "mean": _Vocabulary(noun="mean", unnamed="mean per {attempt}", events="total"),
    "measurement": _Vocabulary(
        noun="mean",
        statistic="mean {heading}",
        unnamed="mean value",
        events="total",
        record="a mean of {raw} over {size}",
    ),
    "effect": _Vocabulary(
        noun="effect",
        statistic="{heading}",
        unnamed="effect",
        attempts="standard errors",
        size="a standard error of {number}",
        record="a raw effect of {raw} with {size}",
        more="smaller standard errors",
        similar="a similar standard error",
        size_heading="standard error",
    ),
}
# What changes where a heading such as "died" names what is counted, but is no noun.
_BY_LABEL = {
    "proportion": {
        "statistic": "{successes} rate",
        "record": "{count} of {size}",
        "events": "events",
    },
    "mean": {"record": _VOCABULARIES["measurement"].record},
}


class Units:
    """The words and number formats of one report's records, whatever it measures.

    Everything here is plain text, which templates escape. Where a phrase needs no number, it is
    an attribute: `noun`, `statistic`, `successes`, `attempts`, `more`, `similar` and `short`.
    """

    def __init__(self, ranking: Ranking, rate: Rates) -> None:
        season, words = ranking.season, ranking.league.read.words
        self._season, self._rate, self._lower = season, rate, ranking.better == "lower"
        self._column, is_outcome = ranking.label, bool(ranking.league.settings.success)
        self.has_totals, self.by_error = ranking.has_totals, season.measure == "effect"
        is_measurement = season.measure == "mean" and not self.has_totals
        phrases = _VOCABULARIES["measurement" if is_measurement else season.measure]
        counted = self._nouns(words["success"], words["successes"], season.statistic)
        name = counted[1] if counted else phrases.events
        if season.statistic_is_rate and counted and words["success"] == "success":
            # The heading names the proportion, and not what is counted.
            phrases, counted, name = replace(phrases, statistic="{heading}"), None, phrases.events
        elif not counted:
            phrases = replace(phrases, statistic=phrases.unnamed)
        elif is_measurement and _AVERAGE.search(season.statistic or ""):
            phrases = replace(phrases, statistic="{heading}")
        elif _is_label(name, season.statistic) or (is_outcome and name[0] == "“"):
            phrases = replace(phrases, **_BY_LABEL.get(season.measure, {}))
            counted, name = None, f"“{season.statistic}”"
        # A well-known statistic, such as FG%, has no need of its trials' heading.
        heading = None if words["statistic"] else season.trials_heading
        usual = words["attempt"], words["attempts"]
        tried = self._nouns(*usual, heading) or usual
        size_name = tried[1]
        if _is_label(size_name, heading) and tried != usual:
            is_exposure = season.measure == "rate"
            tried = (f"unit of {size_name}", f"units of {size_name}") if is_exposure else usual
        self._phrases, self._attempt = phrases, tried[0]
        self._nouns_of_total = counted or (words["success"], words["successes"])
        self.successes = counted[1] if counted else phrases.events
        self.attempts = phrases.attempts.format(attempts=tried[1], successes=self.successes)
        self.noun, self.short = phrases.noun, phrases.short
        self.more = phrases.more.format(attempts=self.attempts)
        self.similar = phrases.similar.format(attempts=self.attempts)
        unit = tried[0] if season.per == 1 else f"{number(season.per)} {tried[1]}"
        self.statistic = words["statistic"] or phrases.statistic.format(
            successes=name, attempt=unit, heading=self.named(season.statistic or "")
        )
        self.size_heading = _heading(phrases.size_heading.format(attempts=size_name))
        observed = season.measure == "ratio" and not counted
        self.total_heading = _heading("observed" if observed else name)

    def total(self, successes: float) -> Markup:
        """A number of successes or events, or a sum of measurements."""
        return markup.fixed(successes, self.total_decimals)

    def shown_size(self, trials: Size) -> Size:
        """What a reader is shown of a record's size: for an effect, its standard error."""
        return trials**-0.5 * (100 if self._rate.as_percent else 1) if self.by_error else trials

    def fitted_size(self, trials: Floats) -> Floats:
        """The same from a fit's trials, which are in units of --per."""
        return self.shown_size(trials * self._season.per)

    def length(self, trials: float) -> Markup:
        """A record's shown size, without its noun."""
        number = markup.fixed(self.shown_size(trials), self.size_decimals)
        return number + "%" if self.by_error and self._rate.as_percent else number

    def size(self, trials: float) -> str:
        """Such as "36 kicks", or "a standard error of 9"."""
        one = trials == 1 and self._season.measure != "ratio"
        noun = self._attempt if one else self.attempts
        return self._phrases.size.format(number=self.length(trials), attempts=noun)

    def enough(self, trials: float) -> str:
        """Such as "9 kicks or more". It is rounded up."""
        step = 10.0**-self.size_decimals
        return f"{self.size(step * math.ceil(round(trials / step, 6)))} or more"

    def raw(self, record: Entry | Career) -> Markup:
        """The record's own rate."""
        return self._rate(self._season.per * record.successes / record.trials)

    def record(self, record: Entry | Career) -> str:
        """Such as "34 field goals in 36 kicks", or "12 deaths against 14.2 expected"."""
        noun = self._nouns_of_total[record.successes != 1]
        return self._phrases.record.format(
            total=f"{self.total(record.successes)} {noun}",
            count=self.total(record.successes),
            size=self.size(record.trials),
            number=self.length(record.trials),
            raw=self.raw(record),
        )

    def brief(self, record: Entry | Career) -> Markup:
        """The same in a table: "34 / 36", or the size alone where a total means nothing."""
        length = self.length(record.trials)
        return Markup(f"{self.total(record.successes)} / {length}") if self.has_totals else length

    @cached_property
    def total_decimals(self) -> int:
        return _decimals_of(self._season.successes)

    @cached_property
    def size_decimals(self) -> int:
        sizes = self.shown_size(self._season.trials)
        # Whole standard errors do not stay whole once seasons are put together.
        return max(_decimals_of(sizes), self.by_error * markup.decimals_for(sizes.min(), 2))

    def named(self, heading: str) -> str:
        """A column's name in prose. Unless it was renamed or is a word, it is set off as a name."""
        own = self._column(heading)
        return own if own != heading or re.fullmatch(r"[a-z]{4,}|age", own) else f"“{own}”"

    def cells(self, column: str, players: Sequence[Entry]) -> list[str]:
        """One column of a table of players, as text."""
        rate, total, fixed = self._rate, self.total, markup.fixed
        formats: dict[str, Callable[[Entry], str]] = {
            "rank": lambda p: fixed(p.qualified_rank),
            "estimate": lambda p: rate(p.estimate),
            "interval": lambda p: _span(rate(p.lower), rate(p.upper)),
            "ranks": lambda p: _span(fixed(p.rank_lower), fixed(p.rank_upper)),
            "best": lambda p: _chance(round(p.chance_best, 2)),
            "chance": lambda p: _chance(p.below_average if self._lower else p.above_average),
            "record": self.brief,
            "total": lambda p: total(p.successes),
            "size": lambda p: self.length(p.trials),
            "raw": lambda p: rate(p.raw),
            "expected": lambda p: fixed(p.expected, max(self.total_decimals, 1)),
            "over": lambda p: fixed(p.over_expected, max(self.total_decimals, 1), sign=True),
            "next": lambda p: _span(total(p.next_lower), total(p.next_upper)),
            "held_out": lambda p: rate(p.held_out),
        }
        text = formats.get(column, lambda p: markup.one_line(getattr(p, column) or ""))
        return [text(player) for player in players]

    def _nouns(self, one: str, many: str, heading: str | None) -> tuple[str, str] | None:
        """The report's words where they say something, or else a heading that does."""
        if not _GENERIC.fullmatch(one) or not _GENERIC.match(many):
            return one, many
        if heading is None or _GENERIC.fullmatch(self._column(heading)):
            return None
        return self.named(heading), self.named(heading)


def _is_label(name: str, heading: str | None) -> bool:
    """Whether a name is only a heading such as "fatal", which cannot follow a number."""
    return heading is not None and name.strip("“”") == heading and not _COUNTABLE.search(heading)


def _span(low: Markup, high: Markup) -> Markup:
    return low if low == high else Markup(f"{low} to {high}")


def _chance(probability: float) -> Markup:
    return markup.fixed(probability) if math.isnan(probability) else markup.chance(probability)


def number(value: float | str) -> str:
    """A value of the user's own column: a category, or four digits with no trailing zeros."""
    if isinstance(value, str):
        return value
    text = markup.fixed(value, _most_decimals(abs(value), digits=4))
    return text.rstrip("0").rstrip(".") if "." in text else text


def _heading(phrase: str) -> str:
    return markup.upper_first(re.sub("[“”]", "", phrase))


def _most_decimals(size: float, digits: int) -> int:
    return max(markup.decimals_for(size, digits), 1) if size < _WHOLE_FROM else 0


def _decimals_of(values: Floats) -> int:
    """As many as the values have, up to those that show a typical one to three digits."""
    sizes = np.abs(values[values != 0])
    most = _most_decimals(float(np.median(sizes)), digits=3) if len(sizes) else 0
    exact = (places for places in range(most) if np.allclose(sizes.round(places), sizes, 1e-9, 0))
    return next(exact, most)
