"""What is estimated of each player. Every such table is put together from the same columns."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa

from estimators import Fit
from estimators.counts import Indices
from estimators.tidiers import fitted_columns
from report.arrays import text_array, to_arrow
from report.fitting import League, Projection, league_ranks
from report.season import Season
from report.tables.columns import (
    Columns,
    many_texts,
    numbers,
    repeated,
    stacked,
    texts,
    whole_numbers,
)

Rows = Indices | list[int] | None
# The columns of a fit that every table has had, in the order that programs may rely on.
_UNCERTAINTY = "lower", "upper", "weight", "above_average"


def prediction_table(
    league: League, season: Season, fits: Sequence[Fit], rows: Rows = None
) -> pa.Table:
    """A row per estimator and player: those at `rows`, or else those whom the league shows."""
    return _long(league, season, fits, rows, projected=None)


def projection_table(
    league: League, projections: Sequence[Projection], rows: Rows = None
) -> pa.Table:
    """The same for the next season. The record in each row is that of the season before."""
    return stacked(
        [_long(league, each.season, [each.fit], rows, each.name) for each in projections]
    )


def player_table(
    season: Season,
    fits: Mapping[str, Fit],
    rows: Rows = None,
    league: League | None = None,
) -> pa.Table:
    """A row per player, with a column per estimator. With the league, all that `auto` says."""
    columns = _record(season, season.name)
    if season.test_rate is not None:
        columns["test_rate"] = numbers(season.test_rate)
    if season.test_trials is not None:
        columns["test_trials"] = whole_numbers(season.test_trials)
    columns |= {method: numbers(fit.estimate) for method, fit in fits.items()}
    later = _team(season)
    if "auto" in fits:
        fitted = _fitted(fits["auto"])
        columns |= {f"auto_{name}": fitted[name] for name in _UNCERTAINTY}
        later |= _further(league, season, fits["auto"], projected=False) if league else {}
    return _rows(columns | later, rows)


def difference_table(league: League, season: Season, fit: Fit, pair: list[int]) -> pa.Table:
    """One row: two players' estimates, and the first one's true rate less the second's."""
    found = fit.difference(*pair)
    chances = {"higher": found.chance_higher, "lower": 1 - found.chance_higher, None: np.nan}
    columns = {"estimator": texts([fit.method])}
    for side, at in zip("ab", pair, strict=True):
        columns[f"player_{side}"] = texts([season.players[at]])
        columns[f"name_{side}"] = texts([season.names[at]])
        columns[f"estimate_{side}"] = numbers([fit.estimate[at]])
    columns |= {name: numbers([value]) for name, value in found._asdict().items()}
    columns["chance_better"] = numbers([chances[league.better(season)]])
    for name, values in _next_attempts(fit, league.settings.attempts).items():
        columns |= {
            f"{name}_{side}": values[at : at + 1] for side, at in zip("ab", pair, strict=True)
        }
    return pa.table(columns)


def omission_table(season: Season, words: Mapping[str, str], minimum: int) -> pa.Table:
    """A row per dropped line or left-out player."""
    return pa.concat_tables(
        pa.table(
            {
                "left_out_of": repeated(each.file or each.stage, len(each.items)),
                "line_or_player": text_array(each.items),
                "reason": repeated(each.why(words, minimum), len(each.items)),
            }
        )
        for each in season.omissions
    )


def _long(
    league: League, season: Season, fits: Sequence[Fit], rows: Rows, projected: str | None
) -> pa.Table:
    players, rows = len(season.players), league.shown(season) if rows is None else rows
    record, team = _record(season, projected or season.name), _team(season)
    after = {"after": repeated(season.name, players)} if projected else {}
    tables = []
    for fit in fits:
        columns = record | {"estimator": repeated(fit.method, players)} | _fitted(fit)
        further = _further(league, season, fit, projected is not None)
        tables.append(_rows(columns | team | further | after, rows))
    return stacked(tables)


def _rows(columns: Columns, rows: Rows) -> pa.Table:
    return (
        pa.table(columns)
        if rows is None
        else pa.table(columns).take(to_arrow(np.array(rows, np.intp)))
    )


def _record(season: Season, name: str | None) -> Columns:
    keys = many_texts(season.players)
    return {
        "season": repeated(name, len(keys)),
        "player": keys,
        "name": keys if np.array_equal(season.names, season.players) else many_texts(season.names),
        "successes": whole_numbers(season.successes),
        "trials": whole_numbers(season.trials),
        "raw": numbers(season.successes / season.trials),
    }


def _team(season: Season) -> Columns:
    return {} if season.teams is None else {"team": many_texts(season.teams)}


def _fitted(fit: Fit) -> Columns:
    fitted = fitted_columns(fit)
    return {name: numbers(fitted[name]) for name in ("estimate", *_UNCERTAINTY)}


def _further(league: League, season: Season, fit: Fit, projected: bool) -> Columns:
    """The rank in the league, and whatever the options and the data add."""
    columns = {"rank": to_arrow(league_ranks(fit.estimate, league.better(season)))}
    if fit.expected is not None and fit.over_expected is not None:
        columns |= {"expected": numbers(fit.expected), "over_expected": numbers(fit.over_expected)}
    columns |= _next_attempts(fit, league.settings.attempts)
    # In one plain season the weight tells the same story.
    if (league.remembers or projected or fit.effects) and fit.moved:
        columns["average"] = numbers(np.full(len(fit.estimate), fit.average))
        columns |= {f"from_{source}": numbers(by) for source, by in fit.moved._asdict().items()}
    for name, effect in fit.effects.items():
        assert fit.counts.covariates is not None
        own = fit.counts.covariates[:, effect.column]
        columns[f"effect_{name}"] = numbers(np.interp(own, effect.values, effect.change))
    return columns


def _next_attempts(fit: Fit, attempts: int | None) -> Columns:
    if attempts is None:
        return {}
    lower, upper = fit.next_attempts(attempts)
    return {
        "next_mean": numbers(attempts * fit.estimate),
        "next_lower": whole_numbers(lower),
        "next_upper": whole_numbers(upper),
    }
