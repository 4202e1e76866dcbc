"""How the estimators did: on the second half, and on the next season."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from estimators import Score
from estimators.evaluation.losses import ranks, ratio
from report.findings.scoring import Scoring
from report.fitting import Backtest, ProjectionScore
from report.tables.columns import Columns, attributes, numbers, texts, whole_numbers

_BROWN = {"tse_star": "tse", "tse_r_star": "tse_r", "twse_star": "twse"}
_GAP = {"gap": "difference", "gap_lower": "lower", "gap_upper": "upper", "p_adjusted": "p_adjusted"}


def loss_table(scoring: Scoring) -> pa.Table:
    """A row per estimator, each compared with the best."""
    season, scores = scoring.season, scoring.scores
    columns = _plain([(season.name, method, score) for method, score in scores.items()])
    columns["rank"] = whole_numbers(list(scoring.ranks.values()))
    if season.test_trials is not None:
        columns |= attributes(scores.values(), _BROWN)
    if scoring.comparisons:
        pairs = [scoring.comparisons.get((method, scoring.best)) for method in scores]
        columns |= attributes(pairs, _GAP)
        columns["verdict"] = texts([scoring.verdict(method) for method in scores])
    return pa.table(columns | _per_attempt(list(scores.values())))


def overview_table(rows: Sequence[tuple[str | None, str, Score]]) -> pa.Table:
    """A row per season and estimator."""
    return pa.table(_plain(rows) | _per_attempt([score for _, _, score in rows]))


def backtest_table(backtests: Sequence[Backtest]) -> pa.Table:
    """A row per season projected and estimator."""
    rows = [(test, method) for test in backtests for method in test.scores]
    scores = [test.scores[method] for test, method in rows]
    places = (ranks([s.weighted_mse for s in test.scores.values()]) for test in backtests)
    columns = {
        "season": texts([test.target.name for test, _ in rows]),
        "after": texts([test.after.name for test, _ in rows]),
        "estimator": texts([method for _, method in rows]),
        "players": whole_numbers([score.players for score in scores]),
        "trials": whole_numbers([score.trials for score in scores]),
        **_named(scores, "weighted_mse", "relative_to_marcel"),
        "rank": whole_numbers([rank for season in places for rank in season]),
    }
    return pa.table(columns | _named(scores, "sse", "mse") | _per_attempt(scores))


def pooled_backtest_table(backtests: Sequence[Backtest]) -> pa.Table:
    """A row per estimator, over all the seasons that it projected. `marcel` must be among them."""
    methods = list({method: None for test in backtests for method in test.scores})
    seasons, pooled, wins = [], [], []
    for method in methods:
        pairs = [(t.scores[method], t.scores["marcel"]) for t in backtests if method in t.scores]
        ours, marcels = np.array([[s.weighted_mse * s.trials for s in pair] for pair in pairs]).T
        seasons.append(len(pairs))
        pooled.append(ratio(ours.sum(), marcels.sum()))
        wins.append(sum(ranks(pair) == [1, 2] for pair in zip(ours, marcels, strict=True)))
    return pa.table(
        {
            "estimator": texts(methods),
            "seasons": whole_numbers(seasons),
            "relative_to_marcel": numbers(pooled),
            "seasons_better_than_marcel": whole_numbers(wins),
        }
    )


def _plain(rows: Sequence[tuple[str | None, str, Score]]) -> Columns:
    scores = [score for _, _, score in rows]
    return {
        "season": texts([season for season, _, _ in rows]),
        "estimator": texts([method for _, method, _ in rows]),
        "players": whole_numbers([score.players for score in scores]),
        **_named(scores, "sse", "mse", "relative_to_mle"),
    }


def _per_attempt(scores: Sequence[Score | ProjectionScore]) -> Columns:
    known = any(not np.isnan(score.brier) for score in scores)
    return _named(scores, "log_loss", "brier") if known else {}


def _named(records: Sequence[object], *names: str) -> Columns:
    return attributes(records, {name: name for name in names})
