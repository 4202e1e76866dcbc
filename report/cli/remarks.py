"""The sentences that `predict` and `compare` print beside their tables."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd

from estimators import Fit
from report.fitting import League
from report.fitting.league_table import as_typed
from report.reading.season import Season
from report.tables.results import RECORD_COLUMNS
from report.tables.text import MAX_ROWS, as_rate, rate_decimals
from report.terminal import printable

_MOST_LEVELS = 12


def about_columns(league: League, season: Season) -> Iterator[str]:
    """What the options did to the meaning of the columns."""
    settings, words = league.settings, league.read.words
    if season.per != 1:
        yield f"Rates are {words['successes']} per {season.per:,.10g} {words['attempts']}."
    if settings.next:
        yield "The estimates are for the next season. The records beside them are the last one's."
    if settings.difficulty:
        yield (
            f"With difficulty, auto's estimate is the {_noun(season)} on the league's mix of "
            f"attempts. expected and over_expected are totals."
        )
    if settings.attempts:
        total, _ = RECORD_COLUMNS[season.measure]
        yield (
            f"next_lower and next_upper are a {_level(league)} range for the {total} in the next "
            f"{settings.attempts:,} {words['attempts']}."
        )


def about_noise(league: League, season: Season) -> Iterator[str]:
    """That means with no measure of their noise can only be shrunk by a guess."""
    if season.lacks_noise and league.settings.dispersion is None:
        yield (
            "The estimates are rough, since the data does not say how much the values behind "
            "each mean vary. If a column has their standard deviation, give --column sd=HEADER."
        )


def about_covariates(league: League, fit: Fit) -> Iterator[str]:
    """A sentence for each covariate, on how far it moves the estimates.

    It gives a category's effect at each level. It gives a number's at both ends of its range, and
    at any peak or trough between them.
    """
    decimals = rate_decimals(fit.estimate[:MAX_ROWS].tolist())
    by_player = league.effects(fit)
    phrases: dict[str, list[str]] = defaultdict(list)
    for effect in fit.effects.values():
        column = fit.counts.columns[effect.column]
        name = as_typed(str(column.name), league.settings.covariate)
        if column.level is None:
            ends = 0, len(effect.change) - 1
            for at in sorted({*ends, int(effect.change.argmin()), int(effect.change.argmax())}):
                value = _four_digits(effect.values[at])
                phrases[name].append(f"{effect.change[at]:+z.{decimals}f} at {value}")
        else:
            assert fit.counts.covariates is not None
            member = fit.counts.covariates[:, effect.column].argmax()
            change = by_player[name].iloc[member]
            phrases[name].append(f"{change:+z.{decimals}f} for {column.level}")
    for covariate, found in phrases.items():
        more = ", and more" if len(found) > _MOST_LEVELS else ""
        listed = ", ".join(found[:_MOST_LEVELS])
        yield f"Effect of {covariate} on the estimates of {fit.method}: {listed}{more}."


def about_pooled_effect(fit: Fit) -> Iterator[str]:
    """What a meta-analysis is usually for: the mean of the true effects, and their spread."""
    if not fit.counts.has_standard_errors or fit.centre is None or fit.spread is None:
        return
    yield (
        f"According to {fit.method}, the pooled effect is {_with_limits(fit, *fit.centre)}. "
        f"The standard deviation of true effects is {_with_limits(fit, *fit.spread)}."
    )


def about_unranked(league: League, season: Season, table: pd.DataFrame) -> Iterator[str]:
    """Why some rows of a table of predictions have no rank."""
    if table["qualified"].all():
        return
    words = league.read.words
    bars = np.unique(league.qualifying_trials(season))
    bar = f"{bars[0]:,.10g} {words['attempts']}" if len(bars) == 1 else "its group's bar"
    unless = (
        ""
        if league.settings.qualify is not None
        else ", unless it earns half the weight in its estimate"
    )
    yield f"A record below {bar} gets no rank{unless}. --qualify 0 ranks everyone."


def about_regression(fit: Fit) -> Iterator[str]:
    """A line for each coefficient of `reml`, whose regression is often what was wanted."""
    if fit.method != "reml" or fit.coefficients is None:
        return
    for term, row in fit.coefficients.iterrows():
        estimate = _with_limits(fit, row["estimate"], row["lower"], row["upper"])
        error = _four_digits(row["std_error"])
        yield f"reml's coefficient for {term} is {estimate}, with standard error {error}."


def about_difference(league: League, season: Season, table: pd.DataFrame) -> str:
    """The one row of `results.difference_table`, in words."""
    row = table.iloc[0]
    key = "player" if row["name_a"] == row["name_b"] else "name"
    a, b = (" ".join(printable(row[f"{key}_{side}"]).split()) for side in "ab")
    decimals = rate_decimals([row["estimate_a"], row["estimate_b"]])
    gap, lower, upper = (as_rate(row[name], decimals) for name in ("difference", "lower", "upper"))
    better = league.better(season)
    if better:
        chance = f"is better ({better}): {_percent(row['chance_better'])}"
    else:
        chance = f"has the higher true {_noun(season)}: {_percent(row['chance_higher'])}"
    return (
        f"Difference, {a} less {b}: {gap} ({_level(league)} interval {lower} to {upper}).\n"
        f"Chance that {a} {chance}."
    )


def _with_limits(fit: Fit, estimate: float, lower: float, upper: float) -> str:
    limits = f"{_four_digits(lower)} to {_four_digits(upper)}"
    return f"{_four_digits(estimate)} ({100 * fit.level:g}% interval {limits})"


def _noun(season: Season) -> str:
    return "rate" if season.measure == "proportion" else season.measure


def _level(league: League) -> str:
    return f"{100 * league.settings.level:g}%"


def _percent(chance: float) -> str:
    if chance < 0.01:
        return "under 1%"
    if chance > 0.99:
        return "over 99%"
    return f"{chance:.0%}"


def _four_digits(value: float) -> str:
    return np.format_float_positional(value, precision=4, fractional=False, trim="-")
