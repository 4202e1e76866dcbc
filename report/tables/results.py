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
from report.fitting.league_table import as_frame, records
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
# Each release adds its columns at the end, since a program may take them by position.
_MIDDLE_COLUMNS = [
    *("team", "rank", "expected", "over_expected"),
    *("next_mean", "next_lower", "next_upper"),
]
_LAST_COLUMNS = [
    *("group", "qualified", "qualified_rank", "rank_lower", "rank_upper", "chance_best"),
    *("overall_rank", "funnel"),
]
_DETAILS = [
    *("weight", "average", "from_peers", "from_earlier", "from_own", "qualified"),
    *("qualified_rank", "rank_lower", "rank_upper", "chance_best", "overall_rank", "funnel"),
]
_PER_ATTEMPT = ["log_loss", "brier"]
_BROWN = {"tse": "tse_star", "tse_r": "tse_r_star", "twse": "twse_star"}
_GAP = {"difference": "gap", "lower": "gap_lower", "upper": "gap_upper", "p_adjusted": "p_adjusted"}


def prediction_table(
    league: League, season: Season, fits: Sequence[Fit], rows: Rows = None, full: bool = True
) -> pd.DataFrame:
    """A row per estimator and player: those at `rows`, or else those whom the league shows.

    Unless it is `full`, it lacks the columns that are slow to compute, as in `League.table`.
    """
    return stacked(_estimates(league, season, fit, rows, full=full) for fit in fits)


def projection_table(
    league: League, projections: Sequence[Projection], rows: Rows = None, full: bool = True
) -> pd.DataFrame:
    """The same for the next season. The record in each row is that of the season before."""
    return stacked(_estimates(league, p.season, p.fit, rows, p.name, full) for p in projections)


def seasons_table(league: League, fits: Iterable[tuple[Season, Fit]]) -> pd.DataFrame:
    """The same for many seasons, without the columns that are slow to compute."""
    return stacked(_estimates(league, season, fit, full=False) for season, fit in fits)


def player_table(
    season: Season, fits: Mapping[str, Fit], league: League | None = None, ranked: bool = True
) -> pd.DataFrame:
    """A row per player, with a column for each estimator.

    With the league, it adds the intervals of the report's own estimator and, if `ranked`, the rest
    of that estimator's league table.
    """
    players = records(season)
    pieces = [
        _record_columns(season, players),
        _held_out_columns(season),
        pd.DataFrame({method: fit.estimate for method, fit in fits.items()}),
    ]
    last = [players.filter(["team", "group"])]
    if league:
        fit = fits[league.estimator]
        table = league.table(season, fit, rank_intervals=ranked)
        pieces.append(table[_UNCERTAINTY].add_prefix(f"{league.estimator}_"))
        if ranked:
            middle = _middle_columns(league, table, fit, projected=False)
            last = [middle, table[["estimate"]], _last_columns(table)]
    return pd.concat([*pieces, *last], axis="columns")


def main_columns(table: pd.DataFrame) -> pd.DataFrame:
    """A table of predictions, cut to what a person reads in a terminal."""
    if table["estimator"].nunique() == 1:
        table = table.drop(columns="estimator")
    return table.drop(columns=_DETAILS, errors="ignore")


def difference_table(
    season: str | None, players: pd.DataFrame, found: Difference, better: Better | None
) -> pd.DataFrame:
    """One row, from two players' rows: the first one's true rate less the second's."""

    def of_both(*names: str) -> dict[str, object]:
        sides = zip("ab", players.to_dict("records"), strict=True)
        return {f"{name}_{side}": row[name] for side, row in sides for name in names if name in row}

    chance_better = {"higher": found.chance_higher, "lower": 1 - found.chance_higher, None: np.nan}
    row = {
        "season": season,
        "estimator": players["estimator"][0],
        **of_both("player", "name", "estimate"),
        **found._asdict(),
        "chance_better": chance_better[better],
        **of_both("next_mean"),
        **of_both("next_lower"),
        **of_both("next_upper"),
    }
    if season is not None and players["season"].ne(season).any():
        row |= of_both("season")
    return pd.DataFrame([row])


def omission_table(season: Season, words: Mapping[str, str], minimum: int) -> pd.DataFrame:
    """A row per dropped line or left-out player."""
    # Where the season was cut only for a back-test, its ranking has everyone.
    stages = {} if season.current() is season else {"fit": "first-half fit"}
    return stacked(
        pd.DataFrame(
            {
                "left_out_of": each.file or stages.get(each.stage, each.stage),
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
    rows = []
    for test in backtests:
        places = ranks([score.weighted_mse for score in test.scores.values()])
        for (method, score), rank in zip(test.scores.items(), places, strict=True):
            which = {"season": test.target.name, "after": test.after.name, "estimator": method}
            rows.append({**which, "rank": rank, **asdict(score)})
    first = ["season", "after", "estimator", "players", "trials", "weighted_mse"]
    table = _scores(rows, [*first, "relative_to_marcel", "rank", "sse", "mse"])
    measure = backtests[0].target.measure
    if measure == "effect":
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
    league: League,
    season: Season,
    fit: Fit,
    rows: Rows = None,
    projected: str | None = None,
    full: bool = True,
) -> pd.DataFrame:
    """One fit's league table, as it is exported. `projected` names the season of a projection."""
    table = league.table(season, fit, rank_intervals=full)
    middle = _middle_columns(league, table, fit, projected is not None)
    if projected:
        middle["after"] = season.name
    pieces = [
        _record_columns(season, table, projected).assign(estimator=fit.method),
        table[["estimate", *_UNCERTAINTY]],
        middle,
        _last_columns(table),
    ]
    exported = pd.concat(pieces, axis="columns")
    rows = league.shown(season) if rows is None else rows
    return exported if rows is None else exported.iloc[rows]


def _record_columns(season: Season, players: pd.DataFrame, name: str | None = None) -> pd.DataFrame:
    """Who each player is, and the record under the names of its roles."""
    total, size = RECORD_COLUMNS[season.measure]
    is_effect = season.measure == "effect"
    columns = {
        "season": name or season.name,
        "player": players["player"],
        "name": players["name"],
        total: players["raw"] if is_effect else _counted(players["successes"]),
        size: players["se"] if is_effect else _counted(players["trials"]),
        "raw": players["raw"],
    }
    return as_frame(columns)


def _held_out_columns(season: Season) -> pd.DataFrame:
    columns: dict[str, object] = {}
    if season.test_rate is not None:
        columns["test_rate"] = season.test_rate
    if season.test_trials is not None:
        size = season.test_trials**-0.5 if season.measure == "effect" else season.test_trials
        columns[f"test_{RECORD_COLUMNS[season.measure][1]}"] = _counted(size)
    return as_frame(columns)


def _middle_columns(league: League, table: pd.DataFrame, fit: Fit, projected: bool) -> pd.DataFrame:
    """The team and the rank from a league table, and whatever the options and the data add."""
    columns = {name: table[name] for name in _MIDDLE_COLUMNS if name in table}
    for name in columns.keys() & {"next_lower", "next_upper"}:
        columns[name] = _counted(table[name])
    # In one plain season, the weight alone says what moved an estimate.
    has_several_sources = league.uses_history or projected or fit.effects or "group" in table
    if has_several_sources and fit.moved:
        columns["average"] = table["average"]
        columns |= {f"from_{source}": move for source, move in fit.moved._asdict().items()}
    columns |= {f"effect_{name}": effect for name, effect in league.effects(fit).items()}
    return as_frame(columns)


def _last_columns(table: pd.DataFrame) -> pd.DataFrame:
    """`qualified_rank` is a published name for `rank`."""
    return table.assign(qualified_rank=table["rank"]).filter(_LAST_COLUMNS)


def _scores(rows: list[dict[str, object]], headers: list[str]) -> pd.DataFrame:
    """With the losses on single attempts, if there were any."""
    table = pd.DataFrame(rows, columns=[*headers, *_PER_ATTEMPT])
    return table if table.brier.notna().any() else table[headers]


def _counted(values: np.typing.ArrayLike) -> pd.Series:
    """As whole numbers if they all are, so that a count does not print as 3.0."""
    numbers = np.asarray(values, float)
    known = numbers[~np.isnan(numbers)]
    if (known % 1).any() or (np.abs(known) > 2**53).any():
        return pd.Series(numbers)
    return pd.Series(numbers).astype("int64" if len(known) == len(numbers) else "Int64")
