"""What several seasons show together."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from estimators import Score
from estimators.evaluation.losses import ranks
from report.findings.check import DRAW, Check, shown_methods
from report.findings.ranking import FEATURED_GROUPS, TOP_ROWS, Entry, Ranking
from report.findings.scoring import Scoring
from report.reading.season import Failure

LISTED_SEASONS = 24
CLOSE = 0.01


@dataclass(frozen=True)
class SeasonSummary:
    """One season's ranking, and its back-test if anything was held out."""

    stem: str
    ranking: Ranking
    scoring: Scoring | None

    @property
    def name(self) -> str | None:
        return self.ranking.season.name

    @property
    def fitted(self) -> int:
        return len(self.scoring.season.players) if self.scoring else self.ranking.count

    @property
    def scored(self) -> int:
        return self.scoring.season.scored if self.scoring else 0

    @property
    def scores(self) -> Mapping[str, Score]:
        return self.scoring.scores if self.scoring else {}

    @cached_property
    def check(self) -> Check:
        assert self.scoring
        return Check(self.scoring)

    @property
    def leaders(self) -> list[str]:
        """Of the estimators shown, those with the lowest loss."""
        shown = shown_methods(self.ranking.league) if self.scoring else []
        return _lowest({method: self.scores[method].sse for method in shown})

    @property
    def sharing_first(self) -> int:
        return len(self.ranking.leaders) or self.ranking.count

    @property
    def first(self) -> Entry:
        return (self.ranking.leaders or self.ranking.entries(self.ranking.order[:1]))[0]


@dataclass(frozen=True)
class Career:
    """One player's seasons, added up."""

    name: str
    seasons: int
    firsts: int
    """Seasons in which the player alone ranked first."""
    successes: float
    trials: float
    surplus: float
    """The successes, less an average player's on the same trials in the same seasons."""
    gap: float
    """The same as a rate."""


@dataclass(frozen=True)
class Overview:
    """The seasons of a league, or of one group in it."""

    seasons: Sequence[SeasonSummary]
    failures: Sequence[Failure]

    @cached_property
    def groups(self) -> list["Overview"]:
        """One for each of a few groups. Without groups, this one alone; and none for many."""
        found = defaultdict(list)
        for season in self.seasons:
            for ranking in season.ranking.groups:
                found[ranking.group].append(replace(season, ranking=ranking))
        return [Overview(each, ()) for each in found.values() if len(found) <= FEATURED_GROUPS]

    @property
    def in_time(self) -> bool:
        """Whether the seasons follow one another, and are not just groups."""
        return all(each.ranking.season.time is not None for each in self.seasons)

    @property
    def listed(self) -> Sequence[SeasonSummary]:
        """The seasons that get a row in the tables."""
        return self.seasons[-LISTED_SEASONS:] if self.in_time else self.seasons[:LISTED_SEASONS]

    @property
    def unlisted(self) -> Sequence[SeasonSummary]:
        return self.seasons[:-LISTED_SEASONS] if self.in_time else self.seasons[LISTED_SEASONS:]

    @property
    def lowest_and_highest(self) -> tuple[SeasonSummary, SeasonSummary] | None:
        """By the league's rate. None if that never changes."""
        rates = np.array([each.ranking.average for each in self.seasons])
        ends = self.seasons[int(rates.argmin())], self.seasons[int(rates.argmax())]
        return ends if np.ptp(rates) else None

    @cached_property
    def careers(self) -> list[Career]:
        """Those furthest on the better side of the average, or above it, of those who return."""
        ranking = self.seasons[-1].ranking
        rows = pd.concat([_career_rows(each.ranking) for each in self.seasons])
        by_person = rows.groupby("person", sort=False)
        careers = by_person.sum(numeric_only=True).assign(name=by_person["name"].last())
        careers["gap"] = ranking.season.per * careers["surplus"] / careers["trials"]
        # A total grows with a career's length by itself. A gap must rest on qualified seasons.
        edge, counted = ("surplus", "seasons") if ranking.has_totals else ("gap", "qualified")
        ahead = careers.loc[careers[counted] > 1, edge].round(9)
        ahead = -ahead if ranking.better == "lower" else ahead
        columns = ["name", "seasons", "firsts", "successes", "trials", "surplus", "gap"]
        best = careers.loc[ahead[ahead > 0].nlargest(TOP_ROWS).index, columns]
        return [Career(*row) for row in best.itertuples(index=False)]

    @property
    def table(self) -> pd.DataFrame:
        """A row per season and group: its average, and who ranks first if one player alone does."""
        rows = []
        for season in self.seasons:
            for ranking in season.ranking.groups:
                each = replace(season, ranking=ranking)
                first = each.first
                rows.append(
                    {"season": each.name or "", "players": ranking.count}
                    | {"average": ranking.average, "first": first.name * (each.sharing_first == 1)}
                    | {"estimate": first.estimate, "lower": first.lower, "upper": first.upper}
                    | ({"group": ranking.group} if ranking.group else {})
                )
        return pd.DataFrame(rows)

    @property
    def scored(self) -> list[SeasonSummary]:
        return [season for season in self.seasons if season.scores]

    @property
    def methods(self) -> list[str]:
        return shown_methods(self.seasons[0].ranking.league) if self.scored else []

    @property
    def columns(self) -> list[str]:
        """Those of any season's check."""
        return max((season.check.rows for season in self.scored), key=len, default=[])

    @cached_property
    def totals(self) -> dict[str, float]:
        return self._summed(self.methods)

    @property
    def pooled(self) -> dict[str, float]:
        """Each estimator's loss summed over the seasons, relative to the MLE's."""
        total = self._summed(self.columns)
        return {m: loss / total["mle"] if total["mle"] else np.nan for m, loss in total.items()}

    @property
    def leaders(self) -> list[str]:
        return _lowest(self.totals)

    @property
    def close_behind(self) -> list[str]:
        total, leaders = self.totals, self.leaders
        return [
            m for m in total if m not in leaders and total[m] <= (1 + CLOSE) * total[leaders[0]]
        ]

    def beats(self, method: str, rival: str) -> int:
        """The seasons in which one estimator had a lower loss than another."""
        scores = (season.check.scores for season in self.scored)
        return sum(each[method].sse < (1 - DRAW) * each[rival].sse for each in scores)

    def wins(self, method: str | None, clear: bool = False) -> int:
        """Seasons in which this one of the MLE and the mean beat the other; None counts draws."""
        duels = [season.scoring.duel("mle", "mean") for season in self.seasons if season.scoring]
        return sum(d.winner == method and (not clear or d.evidence == "clear") for d in duels)

    def leads(self, method: str) -> int:
        return sum(method in season.leaders for season in self.seasons)

    def _summed(self, methods: Sequence[str]) -> dict[str, float]:
        return {m: sum(season.check.scores[m].sse for season in self.scored) for m in methods}


def _lowest(losses: Mapping[str, float]) -> list[str]:
    places = ranks(list(losses.values())) if losses else []
    return [method for method, place in zip(losses, places, strict=True) if place == 1]


def _career_rows(ranking: Ranking) -> pd.DataFrame:
    frame = ranking.frame
    # An estimate knows nothing of later seasons, so a sum of them would understate a long career.
    plain = frame["successes"] - frame["average"] * frame["trials"] / ranking.season.per
    alone = [each.leaders[0].at for each in ranking.groups if len(each.leaders) == 1]
    return frame[["person", "name", "successes", "trials", "qualified"]].assign(
        seasons=1, firsts=frame.index.isin(alone), surplus=frame.get("over_expected", plain)
    )
