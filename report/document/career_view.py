"""The career view's data, as the JSON that templates/site/careers.js reads."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from markupsafe import Markup

from estimators.counts import Floats, Indices
from report.document.markup import one_line
from report.document.rates import Rates
from report.findings.careers import MAX_CAREERS, MAX_RECORDS, gather_careers
from report.findings.overview import SeasonSummary

# Without these a name can neither end the script that holds it nor start a Quarto shortcode.
_INERT = {ord(mark): f"\\u{ord(mark):04x}" for mark in "<>&`"}


@dataclass(frozen=True)
class CareerView:
    json: Markup
    players: int
    total: int
    has_teams: bool
    max_players: int = MAX_CAREERS
    max_records: int = MAX_RECORDS


def career_view(seasons: Sequence[SeasonSummary], rate: Rates) -> CareerView:
    careers = gather_careers([season.ranking for season in seasons])
    raw = careers.successes / careers.trials
    league = np.array([season.ranking.average for season in seasons])
    columns = np.concatenate([league, raw, careers.estimate, careers.lower, careers.upper])
    rates, codes = _as_printed(columns, rate.decimals)
    averages, by_column = codes[: len(seasons)], codes[len(seasons) :].reshape(4, -1)
    teams = {team: code for code, team in enumerate(dict.fromkeys(careers.team))}
    data = {
        "seasons": [
            {
                "name": one_line(s.name or ""),
                "stem": s.stem,
                "ranked": s.ranking.count,
                "average": a,
            }
            for s, a in zip(seasons, averages.tolist(), strict=True)
        ],
        "rates": rates.tolist(),
        "texts": [str(rate(value)) for value in rates.tolist()],
        "teams": list(map(one_line, teams)),
        "names": [list(map(one_line, names)) for names in careers.names],
        "starts": careers.starts.tolist(),
        "name": careers.name,
        "season": careers.season.tolist(),
        "team": [teams[team] for team in careers.team],
        "rank": careers.rank.tolist(),
        "successes": np.rint(careers.successes).astype(np.int64).tolist(),
        "trials": np.rint(careers.trials).astype(np.int64).tolist(),
        **dict(zip(("raw", "estimate", "lower", "upper"), by_column.tolist(), strict=True)),
    }
    text = json.dumps(data, separators=(",", ":"), allow_nan=False).translate(_INERT)
    return CareerView(Markup(text), len(careers.names), careers.total, any(teams))


def _as_printed(rates: Floats, decimals: int) -> tuple[Floats, Indices]:
    """The distinct printed rates, and which of them each is. So each is formatted only once."""
    # A rate at a tie stays as it is, so that the format rounds it as the season's own page does.
    at_tie = np.abs(rates * 10**decimals % 1 - 0.5) < 1e-6
    return np.unique(np.where(at_tie, rates, rates.round(decimals)), return_inverse=True)
