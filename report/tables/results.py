"""Every table of results, under the column names that programs rely on."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict

import numpy as np
import pandas as pd

from estimators import Fit, Score
from estimators.counts import Indices
from estimators.evaluation.losses import ranks, ratio
from estimators.ranking import Difference
from report.findings.scoring import Scoring
from report.fitting import Backtest, Better, League, Projection
from report.fitting.league_table import records
from report.reading.season import Season

Rows = Indices | list[int] | None

# A record's total and size take the names of the roles that they were read from.
RECORD_COLUMNS = {
    "proportion": ("successes", "trials"),
    "rate": ("events", "exposure"),
    "ratio": ("events", "expected"),
    "mean": ("total", "trials"),
    "effect": ("value", "se"),
}
_UNCERTAINTY = ["lower", "upper", "weight", "above_average"]
# Columns are only ever added at the end, since a program may take them by position.
_LATER = ["team", "rank", "expected", "over_expected", "next_mean", "next_lower", "next_upper"]
_LAST = ["group", "qualified", "qualified_rank", "rank_lower", "rank_upper", "chance_best"]
_PER_ATTEMPT = ["log_loss", "brier"]
_BROWN = {"tse": "tse_star", "tse_r": "tse_r_star", "twse": "twse_star"}
_GAP = {"difference": "gap", "lower": "gap_lower", "upper": "gap_upper", "p_adjusted": "p_adjusted"}


def prediction_table(
    league: League, season: Season, fits: Sequence[Fit], rows: Rows = None
) -> pd.DataFrame:
    """A row per estimator and player: those at `rows`, or else those whom the league shows."""
    return stacked(_estimates(league, season, fit, rows) for fit in fits)


def projection_table(
    league: League, projections: Sequence[Projection], rows: Rows = None
) -> pd.DataFrame:
    """The same for the next season. The record in each row is that of the season before."""
    return stacked(_estimates(league, p.season, p.fit, rows, p.name) for p in projections)


def player_table(
    season: Season, fits: Mapping[str, Fit], league: League | None = None, ranked: bool = True
) -> pd.DataFrame:
    """A row per player, with a column per estimator. With the league, what `auto` says."""
    players = records(season)
    table = _record(season, players)
    if season.test_rate is not None:
        table["test_rate"] = season.test_rate
    if season.test_trials is not None:
        size = season.test_trials**-0.5 if season.measure == "effect" else season.test_trials
        table[f"test_{RECORD_COLUMNS[season.measure][1]}"] = _counted(size)
    table = table.assign(**{method: fit.estimate for method, fit in fits.items()})
    further = [players.filter(["team", "group"])]
    if league:
        standings = league.table(season, fits[league.estimator], rank_intervals=ranked)
        table = table.join(standings[_UNCERTAINTY].add_prefix(f"{league.estimator}_"))
        if ranked:
            last = standings.filter(["estimate", *_LAST])
            further = [_further(league, season, fits[league.estimator], projected=False), last]
    return pd.concat([table, *further], axis="columns")


def difference_table(
    season: str | None, players: pd.DataFrame, found: Difference, better: Better | None
) -> pd.DataFrame:
    """One row, from two players' rows: the first one's true rate less the second's."""

    def of_both(*names: str) -> dict[str, object]:
        sides = list(zip("ab", players.to_dict("records"), strict=True))
        return {f"{name}_{side}": row[name] for side, row in sides for name in names if name in row}

    chances = {"higher": found.chance_higher, "lower": 1 - found.chance_higher, None: np.nan}
    row = {
        "season": season,
        "estimator": players.estimator[0],
        **of_both("player", "name", "estimate"),
        **found._asdict(),
        "chance_better": chances[better],
        **of_both("next_mean"),
        **of_both("next_lower"),
        **of_both("next_upper"),
        **({} if season is None or players.season.eq(season).all() else of_both("season")),
    }
    return pd.DataFrame([row])


def omission_table(season: Season, words: Mapping[str, str], minimum: int) -> pd.DataFrame:
    """A row per dropped line or left-out player."""
    return stacked(
        pd.DataFrame(
            {
                "left_out_of": each.file or each.stage,
                "line_or_player": each.items,
                "reason": each.why(words, minimum),
            }
        )
        for each in season.omissions
    )


def loss_table(scoring: Scoring) -> pd.DataFrame:
    """A row per estimator, each compared with the best."""
    season, methods = scoring.season, list(scoring.scores)
    table = overview_table([(season.name, *each) for each in scoring.scores.items()])
    added = pd.DataFrame({"rank": scoring.ranks.values()})
    if season.test_trials is not None and season.measure == "proportion":
        brown = pd.DataFrame(map(asdict, scoring.scores.values()), columns=list(_BROWN))
        # Each subtracts the expected noise, which in a short half can exceed the whole error.
        added = added.join(brown.where(brown >= 0).rename(columns=_BROWN))
    if scoring.comparisons:
        pairs = (scoring.comparisons.get((method, scoring.best)) for method in methods)
        gaps = pd.DataFrame([asdict(pair) if pair else {} for pair in pairs], columns=list(_GAP))
        added = added.join(gaps.rename(columns=_GAP))
        added["verdict"] = [scoring.verdict(method) for method in methods]
    last = table.filter(_PER_ATTEMPT)
    return pd.concat([table.drop(columns=last.columns), added, last], axis="columns")


def overview_table(rows: Sequence[tuple[str | None, str, Score]]) -> pd.DataFrame:
    """A row per season and estimator."""
    return _scores(
        [{"season": season, "estimator": method, **asdict(s)} for season, method, s in rows],
        ["season", "estimator", "players", "sse", "mse", "relative_to_mle"],
    )


def backtest_table(backtests: Sequence[Backtest]) -> pd.DataFrame:
    """A row per season projected and estimator."""
    rows = [
        {"season": test.target.name, "after": test.after.name, "estimator": method, "rank": rank}
        | asdict(score)
        for test in backtests
        for (method, score), rank in zip(
            test.scores.items(), ranks([s.weighted_mse for s in test.scores.values()]), strict=True
        )
    ]
    first = ["season", "after", "estimator", "players", "trials", "weighted_mse"]
    table = _scores(rows, [*first, "relative_to_marcel", "rank", "sse", "mse"])
    if (measure := backtests[0].target.measure) == "effect":
        return table.drop(columns="trials")
    table["trials"] = _counted(table.trials)
    return table.rename(columns={"trials": RECORD_COLUMNS[measure][1]})


def pooled_backtest_table(backtests: Sequence[Backtest]) -> pd.DataFrame:
    """A row per estimator, over all the seasons that it projected. `marcel` must be among them."""
    errors = pd.DataFrame(
        {method: score.weighted_mse * score.trials for method, score in test.scores.items()}
        for test in backtests
    )
    rows = []
    for method, ours in errors.items():
        pairs = np.column_stack([ours, errors.marcel])[ours.notna()]
        wins = sum(ranks(pair) == [1, 2] for pair in pairs)
        rows.append((method, len(pairs), ratio(*pairs.sum(axis=0)), wins))
    headers = ["estimator", "seasons", "relative_to_marcel", "seasons_better_than_marcel"]
    return pd.DataFrame(rows, columns=headers)


def stacked(tables: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """One below the other, with blanks where a table lacks a column."""
    listed = list(tables)
    # The widest decides the order, so that it does not depend on which season comes first.
    widest = max(listed, key=lambda table: table.shape[1])
    table = pd.concat(listed, ignore_index=True)
    return table[widest.columns.union(table.columns, sort=False)]


def _estimates(
    league: League, season: Season, fit: Fit, rows: Rows, projected: str | None = None
) -> pd.DataFrame:
    standings = league.table(season, fit)
    further = _further(league, season, fit, projected is not None)
    pieces = [
        _record(season, standings, projected).assign(estimator=fit.method),
        standings[["estimate", *_UNCERTAINTY]],
        further.assign(after=season.name) if projected else further,
        standings.filter(_LAST),
    ]
    table = pd.concat(pieces, axis="columns")
    rows = league.shown(season) if rows is None else rows
    return table if rows is None else table.iloc[rows]


def _record(season: Season, players: pd.DataFrame, name: str | None = None) -> pd.DataFrame:
    total, size = RECORD_COLUMNS[season.measure]
    is_effect = season.measure == "effect"
    columns = {
        "season": name or season.name,
        "player": players.player,
        "name": players["name"],
        total: players.raw if is_effect else _counted(players.successes),
        size: players.se if is_effect else _counted(players.trials),
        "raw": players.raw,
    }
    return pd.DataFrame(columns, copy=False)


def _further(league: League, season: Season, fit: Fit, projected: bool) -> pd.DataFrame:
    """The team and the rank, and whatever the options and the data add."""
    standings, effects = league.table(season, fit), league.effects(fit)
    table = standings.filter(_LATER)
    table = table.assign(
        **{name: _counted(table[name]) for name in ("next_lower", "next_upper") if name in table}
    )
    # In one plain season the weight tells the same story.
    if (league.remembers or projected or fit.effects or "group" in standings) and fit.moved:
        moves = {f"from_{source}": by for source, by in fit.moved._asdict().items()}
        table = table.assign(average=standings.average, **moves)
    return table.join(effects.add_prefix("effect_"))


def _scores(rows: list[dict[str, object]], headers: list[str]) -> pd.DataFrame:
    """With the losses on single attempts, if there were any."""
    table = pd.DataFrame(rows, columns=[*headers, *_PER_ATTEMPT])
    return table if table.brier.notna().any() else table[headers]


def _counted(values: np.typing.ArrayLike) -> pd.Series:
    """As whole numbers if they all are, so that a count does not print as 3.0."""
    column = pd.Series(np.asarray(values, float))
    if ((column != column.round()) & column.notna()).any() or column.abs().max() > 2**53:
        return column
    return column.astype("Int64" if column.hasnans else "int64")
