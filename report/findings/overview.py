"""What several seasons show together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from estimators import Score
from estimators.counts import Floats
from estimators.evaluation.losses import ranks
from report.findings.ranking import TOP_ROWS, Entry, Ranking
from report.findings.scoring import Duel, Scoring
from report.season import Failure

LISTED_SEASONS = 24
CLOSE = 0.01


@dataclass(frozen=True)
class SeasonSummary:
    name: str | None
    stem: str
    ranking: Ranking
    fitted: int
    scored: int
    scores: Mapping[str, Score]
    """Empty where nothing was held out."""
    leaders: list[str]
    duel: Duel | None

    @classmethod
    def of(cls, ranking: Ranking, stem: str, scoring: Scoring | None) -> "SeasonSummary":
        who = ranking.season.name, stem, ranking
        if scoring is None:
            return cls(*who, ranking.count, 0, {}, [], None)
        sizes = len(scoring.season.players), scoring.season.scored
        return cls(*who, *sizes, scoring.scores, scoring.leaders, scoring.duel("mle", "mean"))

    @property
    def sharing_first(self) -> int:
        return self.ranking.count if self.ranking.all_equal else self.ranking.sharing_lead

    @property
    def first(self) -> Entry:
        return self.ranking.entries(self.ranking.order[:1])[0]


@dataclass(frozen=True)
class Career:
    name: str
    seasons: int
    firsts: int
    """Seasons in which he alone ranked first."""
    successes: float
    trials: float
    surplus: float
    """His successes, less an average player's on the same trials in the same seasons."""


@dataclass(frozen=True)
class Overview:
    seasons: Sequence[SeasonSummary]
    failures: Sequence[Failure]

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
        """Those furthest on the better side of the league, or above it, of those who return."""
        rankings = [each.ranking for each in self.seasons]
        people = np.concatenate([each.season.people for each in rankings])
        distinct, person = np.unique(people, return_inverse=True)
        rows = np.concatenate([_career_terms(each) for each in rankings], axis=1)
        seasons, firsts, made, tried, surplus = (np.bincount(person, row) for row in rows)
        edge = (-surplus if rankings[0].better == "lower" else surplus).round(9) * (seasons > 1)
        latest = np.zeros(len(distinct), np.intp)
        np.maximum.at(latest, person, np.arange(len(people)))
        names = [name for each in rankings for name in each.names]
        return [
            Career(
                names[latest[at]],
                int(seasons[at]),
                int(firsts[at]),
                made[at],
                tried[at],
                surplus[at],
            )
            for at in np.argsort(-edge, kind="stable")[:TOP_ROWS]
            if edge[at] > 0
        ]

    @property
    def scored(self) -> list[SeasonSummary]:
        return [season for season in self.seasons if season.scores]

    @property
    def methods(self) -> list[str]:
        return list(self.scored[0].scores) if self.scored else []

    @cached_property
    def totals(self) -> dict[str, float]:
        return {m: sum(season.scores[m].sse for season in self.scored) for m in self.methods}

    @property
    def pooled(self) -> dict[str, float]:
        """Each estimator's loss summed over the seasons, relative to the MLE's."""
        total = self.totals
        return {m: loss / total["mle"] if total["mle"] else np.nan for m, loss in total.items()}

    @property
    def leaders(self) -> list[str]:
        places = ranks(list(self.totals.values()))
        return [method for method, rank in zip(self.methods, places, strict=True) if rank == 1]

    @property
    def close_behind(self) -> list[str]:
        total, leaders = self.totals, self.leaders
        return [
            m for m in total if m not in leaders and total[m] <= (1 + CLOSE) * total[leaders[0]]
        ]

    def wins(self, method: str | None, clear: bool = False) -> int:
        """Seasons in which this one of the MLE and the mean beat the other; None counts draws."""
        duels = [season.duel for season in self.seasons if season.duel]
        return sum(d.winner == method and (not clear or d.evidence == "clear") for d in duels)

    def leads(self, method: str) -> int:
        return sum(method in season.leaders for season in self.seasons)


def _career_terms(ranking: Ranking) -> list[Floats]:
    season, alone = ranking.season, ranking.sharing_lead == 1 and not ranking.all_equal
    # An estimate knows nothing of later seasons, so a sum of them would understate a long career.
    surplus = ranking.fit.over_expected
    if surplus is None:
        surplus = season.successes - ranking.average * season.trials
    firsts = ((ranking.ranks == 1) & alone).astype(float)
    return [np.ones(ranking.count), firsts, season.successes, season.trials, surplus]
