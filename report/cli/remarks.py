"""The few sentences that go with the tables of `predict` and `compare`."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from estimators import Fit
from report.fitting import League
from report.fitting.standings import as_typed
from report.season import Season
from report.tables.results import RECORD_COLUMNS
from report.tables.text import MAX_ROWS, as_rate, rate_decimals
from report.terminal import printable

_MOST_LEVELS = 12


def on_columns(league: League, season: Season) -> Iterator[str]:
    """What the options did to the meaning of the columns."""
    settings, words, total = league.settings, league.read.words, RECORD_COLUMNS[season.measure][0]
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
        yield (
            f"next_lower and next_upper are a 95% range for the {total} in the next "
            f"{settings.attempts:,} {words['attempts']}."
        )


def on_effects(league: League, fits: Iterable[Fit]) -> Iterator[str]:
    """A category's effect at each level; a number's at its ends, and any peak or trough between."""
    for fit in fits:
        signed = f"{{:+z.{rate_decimals(fit.estimate[:MAX_ROWS].tolist())}f}}".format
        each_player = league.effects(fit)
        points: dict[str, list[str]] = defaultdict(list)
        for effect in fit.effects.values():
            column, change = fit.counts.columns[effect.column], effect.change
            name = as_typed(str(column.name), league.settings.covariate)
            if column.level is None:
                turns = sorted({0, int(change.argmin()), int(change.argmax()), len(change) - 1})
                points[name] += [
                    f"{signed(change[at])} at {_short(effect.values[at])}" for at in turns
                ]
            else:
                assert fit.counts.covariates is not None
                member = fit.counts.covariates[:, effect.column].argmax()
                points[name].append(f"{signed(each_player[name].iloc[member])} for {column.level}")
        for covariate, said in points.items():
            listed = ", ".join(said[:_MOST_LEVELS]) + ", and more" * (len(said) > _MOST_LEVELS)
            yield f"Effect of {covariate} on the estimates of {fit.method}: {listed}."


def on_difference(league: League, season: Season, table: pd.DataFrame) -> str:
    row = table.iloc[0]
    key = "player" if row["name_a"] == row["name_b"] else "name"
    a, b = (" ".join(printable(row[f"{key}_{side}"]).split()) for side in "ab")
    decimals = rate_decimals([row["estimate_a"], row["estimate_b"]])
    gap, lower, upper = (as_rate(row[name], decimals) for name in ("difference", "lower", "upper"))
    if better := league.better(season):
        chance = f"is better ({better}): {_percent(row['chance_better'])}"
    else:
        chance = f"has the higher true {_noun(season)}: {_percent(row['chance_higher'])}"
    return (
        f"Difference, {a} less {b}: {gap} (95% interval {lower} to {upper}).\n"
        f"Chance that {a} {chance}."
    )


def _noun(season: Season) -> str:
    return "rate" if season.measure == "proportion" else season.measure


def _percent(chance: float) -> str:
    return "under 1%" if chance < 0.01 else "over 99%" if chance > 0.99 else f"{chance:.0%}"


def _short(value: float) -> str:
    return np.format_float_positional(value, precision=4, fractional=False, trim="-")
