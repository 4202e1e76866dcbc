"""Every player's seasons together, as the JSON that templates/site/careers.js reads."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from markupsafe import Markup

from estimators.counts import Floats
from report.document.markup import NO_VALUE, one_line
from report.document.rates import Rates, Units
from report.findings.overview import SeasonSummary
from report.findings.ranking import Ranking

MAX_CAREERS = 50_000
MAX_RECORDS = 250_000
_RATES = ["raw", "estimate", "lower", "upper"]
# Without these a name can neither end the script that holds it nor start a Quarto shortcode.
_INERT = {ord(mark): f"\\u{ord(mark):04x}" for mark in "<>&`"}


@dataclass(frozen=True)
class CareerView:
    """The data, and what templates/site/careers.md.j2 says about it."""

    json: Markup
    players: int
    total: int
    """How many players there are. Past the limits, those with the fewest trials are left out."""
    has_teams: bool
    max_players: int = MAX_CAREERS
    max_records: int = MAX_RECORDS


def career_view(seasons: Sequence[SeasonSummary], rate: Rates) -> CareerView:
    """Gather the rows of each season's own table by player.

    Parameters
    ----------
    seasons
        In time order.
    rate
        The format of the overview's rates.

    Returns
    -------
    Its JSON has a list for each column, in order of player and then of season. `starts` says where
    each player's records begin. A rate, team or name is a position in a list of the distinct ones.
    """
    everyone = pd.concat(
        [_records(each.ranking).assign(season=at) for at, each in enumerate(seasons)],
        ignore_index=True,
    )
    records, units = _busiest(everyone), Units(seasons[-1].ranking, rate)
    averages = [each.ranking.average for each in seasons]
    rates = _rounded(np.r_[averages, records[_RATES].to_numpy().T.ravel()], rate.decimals)
    rate_codes, distinct_rates = pd.factorize(rates)
    team_codes, teams = pd.factorize(records["team"])
    # A name can change between seasons. The latest comes first.
    known_as = records[["career", "name"]][::-1].drop_duplicates()
    known_as["alias"] = known_as.groupby("career").cumcount()
    names = known_as["name"].map(one_line).groupby(known_as["career"]).agg(list)
    data = {
        "seasons": [
            {
                "name": one_line(each.name or ""),
                "stem": each.stem,
                "ranked": len(each.ranking.ranked),
                "average": int(code),
            }
            for each, code in zip(seasons, rate_codes, strict=False)
        ],
        "rates": distinct_rates.tolist(),
        "texts": list(map(rate, distinct_rates.tolist())),
        "teams": list(map(one_line, teams)),
        "names": names.tolist(),
        "starts": [0, *records.groupby("career").size().cumsum().tolist()],
        "season": records["season"].tolist(),
        "name": records.merge(known_as, how="left", on=["career", "name"])["alias"].tolist(),
        "team": team_codes.tolist(),
        "rank": records["rank"].astype(object).fillna(NO_VALUE).tolist(),
        "among": records["among"].tolist() if "among" in records else None,
        "successes": _printed(records["successes"], units.total),
        "trials": _printed(records["trials"], units.length),
        **dict(zip(_RATES, rate_codes[len(seasons) :].reshape(4, -1).tolist(), strict=True)),
    }
    text = json.dumps(data, separators=(",", ":"), allow_nan=False).translate(_INERT)
    return CareerView(Markup(text), len(names), everyone["person"].nunique(), any(teams))


def _records(ranking: Ranking) -> pd.DataFrame:
    """A season's rows. In a league of groups, `among` says what a rank is out of."""
    table = ranking.frame
    records = table[["person", "name", "successes", "trials", *_RATES]].assign(
        rank=table["qualified_rank"], team=table["team"].fillna("") if ranking.has_teams else ""
    )
    if ranking.has_groups:
        ranked = table.groupby("group")["qualified_rank"].count()
        among = {group: f"{count:,} ({one_line(str(group))})" for group, count in ranked.items()}
        records["among"] = table["group"].map(among)
    return records


def _busiest(records: pd.DataFrame) -> pd.DataFrame:
    """Whole careers up to the limits, numbered in `career` from the one with the most trials."""
    people = records.groupby("person")["trials"].agg(["sum", "size"])
    people = people.sort_values("sum", ascending=False, kind="stable")
    kept = people.index[people["size"].cumsum() <= MAX_RECORDS][:MAX_CAREERS]
    records = records.assign(career=kept.get_indexer(pd.Index(records["person"])))
    return records[records["career"] >= 0].sort_values("career", kind="stable")


def _rounded(rates: Floats, decimals: int) -> Floats:
    """Rates that print alike are made equal, so that each is formatted and stored once."""
    # A rate at a tie stays as it is, so that the format rounds it as the season's own page does.
    at_tie = np.abs(rates * 10**decimals % 1 - 0.5) < 1e-6
    return np.where(at_tie, rates, rates.round(decimals))


def _printed(column: "pd.Series[float]", write: Callable[[float], str]) -> list[str]:
    return column.map({value: str(write(value)) for value in column.unique()}).tolist()
