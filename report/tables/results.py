"""The numbers behind a report as tables: losses per estimator, and estimates per player."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from estimators import Fit, Score
from report.findings.scoring import Scoring
from report.season import Season


def loss_table(scoring: Scoring) -> pa.Table:
    """A row per estimator, each compared with the best."""
    season, scores = scoring.season, scoring.scores
    plain = overview_table([(season.name, method, score) for method, score in scores.items()])
    columns: dict[str, Any] = dict(zip(plain.column_names, plain.columns, strict=True))
    columns["rank"] = list(scoring.ranks.values())
    if season.test_trials is not None:
        columns |= _floats(
            list(scores.values()), tse_star="tse", tse_r_star="tse_r", twse_star="twse"
        )
    if scoring.comparisons:
        pairs = [scoring.comparisons.get((method, scoring.best)) for method in scores]
        columns |= _floats(
            pairs, gap="difference", gap_lower="lower", gap_upper="upper", p_adjusted="p_adjusted"
        )
        columns["verdict"] = [scoring.verdict(method) for method in scores]
    return pa.table(columns)


def overview_table(rows: Sequence[tuple[str | None, str, Score]]) -> pa.Table:
    """A row per season and estimator."""
    scores = [score for _, _, score in rows]
    return pa.table(
        {
            "season": pa.array([season for season, _, _ in rows], pa.string()),
            "estimator": pa.array([method for _, method, _ in rows], pa.string()),
            "players": pa.array([score.players for score in scores], pa.int64()),
            **_floats(scores, sse="sse", mse="mse", relative_to_mle="relative_to_mle"),
        }
    )


def _floats(records: Sequence[object], **attributes: str) -> dict[str, pa.Array]:
    return {
        header: _nullable([getattr(each, name) if each else np.nan for each in records])
        for header, name in attributes.items()
    }


def _nullable(values: Any) -> pa.Array:
    numbers = np.array(values, dtype=np.float64)
    return pa.array(numbers, mask=np.isnan(numbers))


def _player_columns(season: Season) -> dict[str, pa.Array]:
    return {
        "season": pa.repeat(pa.scalar(season.name, pa.string()), len(season.players)),
        "player": pa.array(season.players, pa.string()),
        "name": pa.array(season.names, pa.string()),
        "successes": pa.array(season.successes.astype(np.int64)),
        "trials": pa.array(season.trials.astype(np.int64)),
        "raw": pa.array(season.successes / season.trials),
    }


def _uncertainty(fit: Fit) -> dict[str, pa.Array]:
    lower, upper = fit.interval
    columns = {
        "lower": lower,
        "upper": upper,
        "weight": fit.weight,
        "above_average": fit.above_average,
    }
    return {name: _nullable(values) for name, values in columns.items()}


def prediction_table(season: Season, fits: Sequence[Fit]) -> pa.Table:
    """A row per estimator and player."""
    players = _player_columns(season)
    return pa.concat_tables(
        pa.table(
            players
            | {"estimator": pa.repeat(fit.method, len(fit.estimate)), "estimate": fit.estimate}
            | _uncertainty(fit)
        )
        for fit in fits
    )


def player_table(season: Season, fits: Mapping[str, Fit]) -> pa.Table:
    """A row per player, with a column per estimator."""
    columns = _player_columns(season)
    if season.test_rate is not None:
        columns["test_rate"] = _nullable(season.test_rate)
    if season.test_trials is not None:
        columns["test_trials"] = pa.array(season.test_trials.astype(np.int64))
    columns |= {method: pa.array(fit.estimate) for method, fit in fits.items()}
    if "auto" in fits:
        columns |= {f"auto_{name}": values for name, values in _uncertainty(fits["auto"]).items()}
    return pa.table(columns)


def omission_table(season: Season, words: Mapping[str, str], minimum: int) -> pa.Table:
    """A row per dropped line or left-out player."""
    return pa.concat_tables(
        pa.table(
            {
                "left_out_of": pa.repeat(each.file or each.stage, len(each.items)),
                "line_or_player": each.items,
                "reason": pa.repeat(each.why(words, minimum), len(each.items)),
            }
        )
        for each in season.omissions
    )
