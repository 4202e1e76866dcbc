"""Every player's seasons together, as the JSON that templates/site/careers.js reads."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from markupsafe import Markup

from estimators.counts import Floats
from report.document.markup import NO_VALUE, one_line
from report.document.rates import Rates
from report.document.units import Units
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
    has_groups: bool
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
    CareerView
        Its JSON has a list for each column, with an item for each record. The records are in order
        of player and then of season, and `starts` says where each player's begin. To save space, a
        rate, team, group or name is a position in a list of the distinct ones.
    """
    tables = [_records(each.ranking).assign(season=at) for at, each in enumerate(seasons)]
    everyone = pd.concat(tables, ignore_index=True)
    records = _busiest(everyone)
    units = Units(seasons[-1].ranking, rate)
    has_groups = any(each.ranking.has_groups for each in seasons)

    rates = {key: records[key].to_numpy() for key in _RATES}
    rates["league"] = np.array([each.ranking.average for each in seasons])
    if has_groups:
        rates["average"] = records["average"].to_numpy()
    distinct_rates, codes = _as_codes(rates, rate.decimals)
    league_averages = codes.pop("league")
    team_codes, teams = pd.factorize(records["team"])
    names, name_codes = _names(records)
    data = {
        "seasons": list(map(_season, seasons, league_averages)),
        "rates": distinct_rates,
        "texts": list(map(rate, distinct_rates)),
        "scale": rate.scale,
        "teams": list(map(one_line, teams)),
        "names": names,
        "starts": [0, *records.groupby("career").size().cumsum().tolist()],
        "season": records["season"].tolist(),
        "name": name_codes,
        "team": team_codes.tolist(),
        "rank": records["rank"].astype(object).fillna(NO_VALUE).tolist(),
        "successes": _printed(records["successes"], units.total),
        "trials": _printed(records["trials"], units.length),
        **codes,
        **(_groups(records) if has_groups else {}),
    }
    text = json.dumps(data, separators=(",", ":"), allow_nan=False).translate(_INERT)
    total = everyone["person"].nunique()
    return CareerView(Markup(text), len(names), total, any(teams), has_groups)


def _records(ranking: Ranking) -> pd.DataFrame:
    """A season's rows. `average` is that of the player's group, and a rank is out of `among`."""
    table = ranking.frame
    records = table[["person", "name", "successes", "trials", "average", *_RATES]].assign(
        rank=table["rank"],
        team=table["team"].fillna("") if ranking.has_teams else "",
        group=table["group"].astype(str) if ranking.has_groups else "",
    )
    return records.assign(among=records.groupby("group")["rank"].transform("count"))


def _season(season: SeasonSummary, average: int) -> dict[str, object]:
    return {
        "name": one_line(season.name or ""),
        "stem": season.stem,
        "ranked": len(season.ranking.ranked),
        "average": average,
    }


def _names(records: pd.DataFrame) -> tuple[list[list[str]], list[int]]:
    """Each player's names, the latest first, and which of them each record has."""
    known_as = records[["career", "name"]][::-1].drop_duplicates()
    known_as["position"] = known_as.groupby("career").cumcount()
    names = known_as["name"].map(one_line).groupby(known_as["career"]).agg(list)
    positions = records.merge(known_as, how="left", on=["career", "name"])["position"]
    return names.tolist(), positions.tolist()


def _groups(records: pd.DataFrame) -> dict[str, object]:
    codes, groups = pd.factorize(records["group"])
    return {
        "groups": list(map(one_line, groups)),
        "group": codes.tolist(),
        "among": records["among"].tolist(),
    }


def _as_codes(rates: dict[str, Floats], decimals: int) -> tuple[list[float], dict[str, list[int]]]:
    """The distinct rates in all these lists, and each list as positions among them."""
    # Rates that print alike are made equal, so that each is formatted and stored once.
    rounded = {key: values.round(decimals) for key, values in rates.items()}
    distinct = np.unique(np.concatenate(list(rounded.values())))
    codes = {key: distinct.searchsorted(values).tolist() for key, values in rounded.items()}
    return distinct.tolist(), codes


def _busiest(records: pd.DataFrame) -> pd.DataFrame:
    """Whole careers up to the limits, numbered in `career` from the one with the most trials."""
    people = records.groupby("person")["trials"].agg(["sum", "size"])
    people = people.sort_values("sum", ascending=False, kind="stable")
    kept = people.index[people["size"].cumsum() <= MAX_RECORDS][:MAX_CAREERS]
    records = records.assign(career=kept.get_indexer(pd.Index(records["person"])))
    return records[records["career"] >= 0].sort_values("career", kind="stable")


def _printed(column: "pd.Series[float]", write: Callable[[float], str]) -> list[str]:
    """A column as text. Each distinct value is written only once."""
    texts = {value: str(write(value)) for value in column.unique()}
    return column.map(texts).tolist()
