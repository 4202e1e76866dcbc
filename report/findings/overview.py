"""What several seasons show together."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from report.findings.check import count_wins, error_ratio, relative_error, shown_methods
from report.findings.ranking import Ranking
from report.findings.scoring import Scoring
from report.findings.selection import TOP_ROWS
from report.reading.season import Failure, Reason

LISTED_SEASONS = 24
"""How many seasons the tables list, if there are too many for one page."""
_SEASONS_ON_A_PAGE = 40


@dataclass(frozen=True)
class SeasonSummary:
    """One season's ranking, and its back-test if anything was held out."""

    stem: str
    ranking: Ranking
    scoring: Scoring | None

    @property
    def name(self) -> str | None:
        return self.ranking.season.name


@dataclass(frozen=True)
class Career:
    """One player's seasons, added up."""

    name: str
    group: str | None
    last_stem: str
    """The stem of the player's last season."""
    seasons: int
    firsts: int
    """The seasons in which the player alone ranked first."""
    clear_seasons: int
    """The seasons in which the player was ranked, and very likely ahead of the average."""
    tiny_seasons: int
    """The seasons in which the player's record says next to nothing."""
    successes: float
    trials: float
    gap: float
    """Each season's estimate less that season's average, in a mean that is weighted by trials."""


class Average(NamedTuple):
    season: str
    rate: float


@dataclass(frozen=True)
class Course:
    """How the league's average moved. `lowest` and `highest` are None unless they are news."""

    first: Average
    last: Average
    lowest: Average | None
    highest: Average | None
    ends_alike: bool
    """Whether the first and the last print alike."""


@dataclass(frozen=True)
class SeasonsCheck:
    """In how many seasons a prediction of the second half beat the first half's raw rates."""

    seasons: int
    estimate_wins: int
    average_wins: int


@dataclass(frozen=True)
class Overview:
    """The seasons of a league, in order of time if they have one."""

    seasons: Sequence[SeasonSummary]
    failures: Sequence[Failure]

    @property
    def in_time(self) -> bool:
        """Whether the seasons follow one another, and are not just groups."""
        return all(each.ranking.season.time is not None for each in self.seasons)

    @property
    def listed(self) -> Sequence[SeasonSummary]:
        """The seasons that get a row in the tables."""
        if len(self.seasons) <= _SEASONS_ON_A_PAGE:
            return self.seasons
        return self.seasons[-LISTED_SEASONS:] if self.in_time else self.seasons[:LISTED_SEASONS]

    @property
    def unlisted(self) -> Sequence[SeasonSummary]:
        listed = len(self.listed)
        return self.seasons[:-listed] if self.in_time else self.seasons[listed:]

    @property
    def bad_rows(self) -> int:
        """How many rows `--bad-rows drop` took from these seasons."""
        omissions = [each for season in self.seasons for each in season.ranking.season.omissions]
        return sum(len(each.items) for each in omissions if each.reason is Reason.BAD)

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row per season and group: its average, and who ranks first if one player alone does."""
        rows = []
        for season in self.seasons:
            frame = season.ranking.frame
            for group in season.ranking.groups:
                first = group.ranked[0] if len(group.ranked) else group.unranked[0]
                row = {
                    "season": season.name or "",
                    "players": group.count,
                    "average": group.average,
                    "first": frame["name"].iat[first] if len(group.leaders) == 1 else "",
                    **{key: frame[key].iat[first] for key in ("estimate", "lower", "upper")},
                }
                rows.append(row if group.name is None else row | {"group": group.name})
        return pd.DataFrame(rows)

    @cached_property
    def careers(self) -> list[Career]:
        """Of those ranked in more than one season, the ten furthest ahead of the average."""
        by_person = pd.concat(map(_career_rows, self.seasons)).groupby("person", sort=False)
        careers = by_person.sum(numeric_only=True)
        careers["gap"] = careers.pop("weighted_gap") / careers["trials"]
        ahead = careers.loc[careers.pop("ranked") > 1, "gap"].round(12)
        if self.seasons[-1].ranking.better == "lower":
            ahead = -ahead
        best = careers.loc[ahead[ahead > 0].nlargest(TOP_ROWS).index]
        latest = by_person.tail(1).set_index("person")[["name", "group", "last_stem"]]
        return [Career(**row) for row in best.join(latest).to_dict("records")]  # type: ignore[arg-type]

    @property
    def best_career(self) -> Career | None:
        """The first of `careers`, unless it was never clearly ahead or has only tiny records."""
        if not self.careers:
            return None
        first = self.careers[0]
        return first if first.clear_seasons and first.tiny_seasons < first.seasons else None

    @cached_property
    def scorings(self) -> dict[str, Scoring]:
        """The back-test of each season that has one, by the season's stem."""
        return {each.stem: each.scoring for each in self.seasons if each.scoring}

    @property
    def rivals(self) -> list[str]:
        """The predictions that are compared with the raw rates."""
        return shown_methods(self.seasons[0].ranking.league)[1:]

    def pooled_error(self, method: str) -> float:
        """A method's squared error over all the seasons, divided by the raw rates'."""
        scores = [scoring.scores for scoring in self.scorings.values()]
        error = sum(each[method].sse for each in scores)
        return error_ratio(error, sum(each["mle"].sse for each in scores))


def find_course(overview: Overview, decimals: int) -> Course:
    """Follow the league's average through all the seasons, as the overview's chart does."""
    averages = [Average(each.name or "", each.ranking.average) for each in overview.seasons]
    printed = np.round([each.rate for each in averages], decimals)
    if overview.in_time:
        lowest_is_news = printed.min() < min(printed[0], printed[-1])
        highest_is_news = printed.max() > max(printed[0], printed[-1])
    else:
        lowest_is_news = highest_is_news = printed.min() < printed.max()
    return Course(
        first=averages[0],
        last=averages[-1],
        lowest=averages[printed.argmin()] if lowest_is_news else None,
        highest=averages[printed.argmax()] if highest_is_news else None,
        ends_alike=bool(printed[0] == printed[-1]),
    )


def find_seasons_check(overview: Overview) -> SeasonsCheck | None:
    """Count the wins against the raw rates. The result is None if no season was scored."""
    scorings = list(overview.scorings.values())
    if not scorings:
        return None

    def wins(method: str) -> int:
        return count_wins([relative_error(scoring, method) for scoring in scorings])

    return SeasonsCheck(len(scorings), wins(scorings[0].league.estimator), wins("mean"))


def _career_rows(season: SeasonSummary) -> pd.DataFrame:
    ranking = season.ranking
    frame = ranking.frame
    sole_leaders = [group.leaders[0] for group in ranking.groups if len(group.leaders) == 1]
    return frame[["person", "name", "successes", "trials"]].assign(
        group=frame.get("group"),
        last_stem=season.stem,
        seasons=1,
        ranked=frame["rank"].notna(),
        firsts=frame.index.isin(sole_leaders),
        clear_seasons=(frame["side"] > 0) & frame["rank"].notna(),
        tiny_seasons=ranking.is_tiny,
        weighted_gap=(frame["estimate"] - frame["average"]) * frame["trials"],
    )
