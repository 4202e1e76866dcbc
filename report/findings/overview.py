"""What several seasons show together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from estimators import Score
from estimators.evaluation.losses import ranks
from report.findings.scoring import Duel, Scoring
from report.season import Failure, Season


@dataclass(frozen=True)
class SeasonSummary:
    name: str | None
    stem: str
    fitted: int
    scored: int
    scores: Mapping[str, Score]
    """Empty for a forecast."""
    leaders: list[str]
    duel: Duel | None

    @classmethod
    def of(cls, season: Season, stem: str, scoring: Scoring | None) -> "SeasonSummary":
        who = season.name, stem, len(season.players), season.scored
        if scoring is None:
            return cls(*who, {}, [], None)
        return cls(*who, scoring.scores, scoring.leaders, scoring.duel("mle", "mean"))


@dataclass(frozen=True)
class Overview:
    seasons: Sequence[SeasonSummary]
    failures: Sequence[Failure]

    @property
    def scored(self) -> list[SeasonSummary]:
        return [season for season in self.seasons if season.scores]

    @property
    def methods(self) -> list[str]:
        return list(self.scored[0].scores) if self.scored else []

    @property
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
        return [m for m in total if m not in leaders and total[m] <= 1.01 * total[leaders[0]]]

    def wins(self, method: str | None, clear: bool = False) -> int:
        """Seasons in which this one of the MLE and the mean beat the other; None counts draws."""
        duels = [season.duel for season in self.seasons if season.duel]
        return sum(d.winner == method and (not clear or d.evidence == "clear") for d in duels)

    def leads(self, method: str) -> int:
        return sum(method in season.leaders for season in self.seasons)
