"""The words for a report's statistic and records, such as "34 field goals in 36 kicks"."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np
from markupsafe import Markup

from estimators.counts import Floats
from report.document import markup
from report.document.rates import Rates
from report.findings.overview import Career
from report.findings.ranking import Entry, Ranking
from report.reading.vocabulary import is_run_together, rate_base
from report.settings.headings import singular

Size = TypeVar("Size", float, Floats)
# A half matters in 162.5 innings, and not in a population.
_WHOLE_FROM = 10_000
_LARGE_NUMBERS = {1e6: "million", 1e9: "billion", 1e12: "trillion"}
# Words and headings that do not say what is counted.
_GENERIC = re.compile(
    r"(?i)success(es)?|made|makes|rate|outcome|result|trials|(attempt|event|unit|measurement)s?"
    r"|(unit of )?exposure|observed|expected|value|total|mean|average|avg"
)
# Headings that are no words: a textbook's letters, and what programs call a column with no name.
# Other capitals, such as H and K, are abbreviations that their readers know.
_PLACEHOLDER = re.compile(
    r"([a-z]|[NXYZ])(_?(i|\d+))?|[EO]|(?i:(v|var|col|column|field|unnamed:?)[ _.]?\d+"
    r"|est(imate)?|coef|es|te|val|obs|num|cnt)"
)
# A heading that can follow a number: it holds a plural, or is an abbreviation.
_COUNTABLE = re.compile(r"[a-z][^\W\dsui]s(?![a-z])|^[^a-z]+$|^[A-Z]+s$")
_AVERAGE = re.compile(r"(?i:(?<![a-z])(mean|average|avg))(?![a-z])")


class _Noun(NamedTuple):
    one: str
    many: str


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

    Everything here is plain text, which templates escape.

    Attributes
    ----------
    statistic : str
        The name of what is measured, such as "goals per 90 minutes".
    noun : str
        What sort of number that is: "rate", "ratio", "mean" or "effect".
    successes, attempts : str
        The plurals of what is counted and of what it is out of, such as "goals" and "minutes".
    more : str
        What a more telling record has, such as "more minutes".
    short : str
        The adjective for a record that tells little.
    total_heading, size_heading : str
        The headings of a record's two columns.
    """

    def __init__(self, ranking: Ranking, rate: Rates) -> None:
        self._ranking, self._season, self._rate = ranking, ranking.season, rate
        self._words = ranking.league.read.words
        self.has_totals = ranking.has_totals
        self.by_error = self._season.measure == "effect"

        phrases, counted, counted_name = self._what_is_counted()
        tried, tried_name = self._what_is_tried()
        self._phrases, self._tried = phrases, tried
        self._counted = counted or _Noun(self._words["success"], self._words["successes"])

        self.noun, self.short = phrases.noun, phrases.short
        self.successes = counted.many if counted else phrases.events
        self.attempts = phrases.attempts.format(attempts=tried.many, successes=self.successes)
        self.more = phrases.more.format(attempts=self.attempts)
        self.statistic = self._statistic(counted_name)
        self.size_heading = _heading(phrases.size_heading.format(attempts=tried_name))
        is_observed = self._season.measure == "ratio" and not counted
        self.total_heading = _heading("observed" if is_observed else counted_name)

    @property
    def record_heading(self) -> str:
        """The heading over `brief`, such as "Hits / at-bats"."""
        if not self.has_totals:
            return self.size_heading
        is_abbreviation = not self.size_heading[1:].islower()
        size = self.size_heading if is_abbreviation else self.size_heading.lower()
        return f"{self.total_heading} / {size}"

    def per(self, amount: float) -> str:
        """Such as "minute", "90 minutes" or "million people", to follow the word "per"."""
        if amount == 1:
            return self._tried.one
        return f"{_LARGE_NUMBERS.get(amount) or number(amount)} {self._tried.many}"

    def total(self, successes: float) -> Markup:
        """A number of successes or events, or a sum of measurements."""
        return markup.fixed(successes, self.total_decimals)

    def shown_size(self, trials: Size) -> Size:
        """What a reader is shown of a record's size: for an effect, its standard error."""
        if not self.by_error:
            return trials
        error: Size = trials**-0.5
        return 100 * error if self._rate.as_percent else error

    def fitted_size(self, trials: Floats) -> Floats:
        """The same from a fit's trials, which are in units of --per."""
        return self.shown_size(trials * self._season.per)

    def length(self, trials: float) -> Markup:
        """A record's shown size, without its noun."""
        text = markup.fixed(self.shown_size(trials), self.size_decimals)
        return text + "%" if self.by_error and self._rate.as_percent else text

    def size(self, trials: float) -> str:
        """Such as "36 kicks", or "a standard error of 9"."""
        is_one = trials == 1 and self._season.measure != "ratio"
        noun = self._tried.one if is_one else self.attempts
        return self._phrases.size.format(number=self.length(trials), attempts=noun)

    def raw(self, record: Entry | Career) -> Markup:
        """The record's own rate."""
        return self._rate(self._season.per * record.successes / record.trials)

    def record(self, record: Entry) -> str:
        """Such as "34 field goals in 36 kicks", or "12 deaths against 14.2 expected"."""
        noun = self._counted.one if record.successes == 1 else self._counted.many
        return self._phrases.record.format(
            total=f"{self.total(record.successes)} {noun}",
            count=self.total(record.successes),
            size=self.size(record.trials),
            number=self.length(record.trials),
            raw=self.raw(record),
        )

    def brief(self, successes: float, trials: float) -> Markup:
        """A record in a table: "34 / 36", or the size alone where a total means nothing."""
        length = self.length(trials)
        return Markup(f"{self.total(successes)} / {length}") if self.has_totals else length

    @cached_property
    def total_decimals(self) -> int:
        return _decimals_of(self._season.successes)

    @cached_property
    def size_decimals(self) -> int:
        sizes = self.shown_size(self._season.trials)
        if self.by_error:
            # Whole standard errors do not stay whole once seasons are put together.
            return max(_decimals_of(sizes), markup.decimals_for(sizes.min(), 2))
        return _decimals_of(sizes)

    def named(self, heading: str) -> str:
        """A column's name in prose. Unless it was renamed or is a word, it is set off as a name."""
        label = self._ranking.label(heading)
        is_word = re.fullmatch(r"[a-z]{4,}|age", label) and not is_run_together(label)
        return label if is_word or label != heading else f"“{label}”"

    def group(self, name: str) -> str:
        """A group's name, with its column's before it where the groups are codes such as 1 or C."""
        heading = self._ranking.label(self._season.group_heading or "group")
        return f"{heading} {name}" if self._groups_are_codes else name

    @cached_property
    def _groups_are_codes(self) -> bool:
        names = [str(name) for name in self._season.counts.members]
        codes = [name for name in names if re.fullmatch(r"(?i).{0,3}|\d+|true|false", name)]
        return len(codes) > len(names) / 2

    def _what_is_counted(self) -> tuple[_Vocabulary, _Noun | None, str]:
        """The measure's phrases, the noun for what is counted if there is one, and its name."""
        season, words = self._season, self._words
        is_measurement = season.measure == "mean" and not self.has_totals
        phrases = _VOCABULARIES["measurement" if is_measurement else season.measure]
        counted = self._noun(_Noun(words["success"], words["successes"]), season.statistic)
        if counted is None:
            return replace(phrases, statistic=phrases.unnamed), None, phrases.events
        if season.statistic_is_rate and words["success"] == "success":
            # The heading names the proportion, and not what is counted.
            return replace(phrases, statistic="{heading}"), None, phrases.events
        if is_measurement and _AVERAGE.search(season.statistic or ""):
            return replace(phrases, statistic="{heading}"), counted, counted.many
        is_outcome = bool(self._ranking.league.settings.success) and counted.many.startswith("“")
        if is_outcome or _is_label(counted.many, season.statistic):
            phrases = replace(phrases, **_BY_LABEL.get(season.measure, {}))
            return phrases, None, f"“{season.statistic}”"
        return phrases, counted, counted.many

    def _what_is_tried(self) -> tuple[_Noun, str]:
        """The noun for a trial or a unit of exposure, and the name of its column."""
        usual = _Noun(self._words["attempt"], self._words["attempts"])
        # A well-known statistic, such as FG%, has no need of its trials' heading.
        heading = None if self._words["statistic"] else self._season.trials_heading
        tried = self._noun(usual, heading) or usual
        if tried == usual or not _is_label(tried.many, heading):
            return tried, tried.many
        if self._season.measure == "rate":
            return _Noun(f"unit of {tried.many}", f"units of {tried.many}"), tried.many
        return usual, tried.many

    def _noun(self, own: _Noun, heading: str | None) -> _Noun | None:
        """The report's words where they say something, or else a heading that does."""
        if not _GENERIC.fullmatch(own.one) or not _GENERIC.match(own.many):
            return own
        if heading is None or _says_nothing(self._ranking.label(heading)):
            return None
        name = self.named(heading)
        return _Noun(singular(name), name)

    def _statistic(self, counted_name: str) -> str:
        unit = self.per(self._season.per * self._rate.scale)
        template = self._phrases.statistic
        name = self._words["statistic"] or template.format(
            successes=counted_name, attempt=unit, heading=self.named(self._season.statistic or "")
        )
        if self._rate.scale == 1 or rate_base(name) == self._rate.scale:
            return name
        # The user's own name for the statistic may end in the unit that it was read in.
        name = name.removesuffix(f" per {unit}").removesuffix(f" per {self.per(1)}")
        return f"{name} per {unit}"


def number(value: float | str) -> str:
    """A value of the user's own column: a category, or four digits with no trailing zeros."""
    if isinstance(value, str):
        return value
    text = markup.fixed(value, _most_decimals(abs(value), digits=4))
    return text.rstrip("0").rstrip(".") if "." in text else text


def _says_nothing(heading: str) -> bool:
    return bool(_GENERIC.fullmatch(heading) or _PLACEHOLDER.fullmatch(heading))


def _is_label(name: str, heading: str | None) -> bool:
    """Whether a name is only a heading such as "fatal", which cannot follow a number."""
    if heading is None or name.strip("“”") != heading:
        return False
    return is_run_together(heading) or not _COUNTABLE.search(heading)


def _heading(phrase: str) -> str:
    return markup.upper_first(re.sub("[“”]", "", phrase).replace("_", " "))


def _most_decimals(size: float, digits: int) -> int:
    return max(markup.decimals_for(size, digits), 1) if size < _WHOLE_FROM else 0


def _decimals_of(values: Floats) -> int:
    """As many as the values have, up to those that show a typical one to three digits."""
    sizes = np.abs(values[values != 0])
    most = _most_decimals(float(np.median(sizes)), digits=3) if len(sizes) else 0
    exact = (places for places in range(most) if np.allclose(sizes.round(places), sizes, 1e-9, 0))
    return next(exact, most)
