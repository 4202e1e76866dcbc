"""A league table put in order: who is ranked, where, and within which group."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from functools import cached_property
from math import nan

import numpy as np
import pandas as pd

from estimators import Fit
from estimators.counts import Floats, Indices
from report.fitting import Better, League
from report.fitting.league_table import TELLING_WEIGHT
from report.reading.season import Mask, Season

VERY_LIKELY = 0.95
"""The posterior probability from which a report says "very likely"."""

# A record is small with fewer trials than this, or with fewer events both seen and expected.
_FEW_TRIALS, _FEW_EVENTS = 10, 3


@dataclass(frozen=True)
class Entry:
    """One player's row of a ranking. A number that does not apply is NaN."""

    at: int
    """The position in the season's arrays, and the label of the row in `Ranking.frame`."""
    name: str
    successes: float
    trials: float
    raw: float
    estimate: float
    lower: float
    upper: float
    average: float
    """What the player is compared with: the group's average, or else the league's."""
    qualified: bool
    """Whether the record is long enough to be ranked."""
    rank: float
    chance_ahead: float
    """The chance that the true rate is on the side of the average where rank 1 is."""
    side: int
    """+1 if very likely ahead of the average, −1 if very likely behind it, and otherwise 0."""
    team: str | None = None
    group: str | None = None
    chance_best: float = nan
    held_out: float = nan

    @property
    def is_ranked(self) -> bool:
        return not np.isnan(self.rank)


@dataclass(frozen=True, eq=False)
class Group:
    """The players who are ranked against each other. A league without groups is one group."""

    name: str | None
    average: float
    threshold: float
    """The trials that it takes to be ranked: the league's bar, or any lower one in effect."""
    ranked: Indices
    """The positions of those who have a rank, from first to last."""
    unranked: Indices
    """The positions of the rest, from the best estimate to the worst."""
    leaders: Indices
    """Whoever ranks first: several if they are level, and nobody if nobody is ranked."""
    trailers: Indices
    """Whoever ranks last, unless they also rank first."""

    @property
    def count(self) -> int:
        return len(self.ranked) + len(self.unranked)


@dataclass(frozen=True, eq=False)
class Ranking:
    """One fit to one view of a season, such as `season.current()`."""

    league: League = field(repr=False)
    season: Season
    fit: Fit
    rank_intervals: bool = False
    """Whether to find each player's plausible ranks, which cost more than all the rest."""

    @cached_property
    def frame(self) -> pd.DataFrame:
        """The league table, with a row for each position in the season, and `Entry`'s columns."""
        table = self.league.table(self.season, self.fit, self.rank_intervals)
        above = table["above_average"].to_numpy()
        chance_ahead = 1 - above if self.better == "lower" else above
        return table.assign(
            name=_distinct_names(table),
            person=pd.Series(self.season.people, copy=False),
            rank=table["rank"].to_numpy(float, na_value=nan),
            chance_ahead=chance_ahead,
            side=side_of(chance_ahead),
            held_out=nan if self.season.test_rate is None else self.season.test_rate,
        )

    def entries(self, positions: Iterable[int]) -> list[Entry]:
        """The rows of the players at these positions in the season."""
        rows = self.frame.take(list(positions)).filter([each.name for each in fields(Entry)])
        return [Entry(at, **row) for at, row in rows.to_dict("index").items()]  # type: ignore[arg-type]

    @property
    def better(self) -> Better | None:
        """Which way is good, if that is known. Rank 1 is the highest, unless lower is better."""
        return self.league.better(self.season)

    @property
    def count(self) -> int:
        return len(self.season.players)

    @property
    def average(self) -> float:
        return self.fit.average

    @cached_property
    def order(self) -> Indices:
        """Everyone's positions, from the best estimate to the worst."""
        # Estimates that differ only by rounding error keep the order of the file.
        estimate = self.fit.estimate.round(12)
        return np.argsort(estimate if self.better == "lower" else -estimate, kind="stable")

    @cached_property
    def groups(self) -> list[Group]:
        """The groups, from the largest to the smallest."""
        place_in_order = np.argsort(self.order)
        rank, average = self.frame["rank"].to_numpy(), self.frame["average"].to_numpy()
        threshold = self.league.qualifying_trials(self.season)
        groups = []
        for name, members in self.season.counts.members.items():
            in_order = members[np.argsort(place_in_order[members])]
            has_rank = ~np.isnan(rank[in_order])
            ranked = in_order[has_rank]
            ranks = rank[ranked]
            group = Group(
                name=None if name is None else str(name),
                average=float(average[members[0]]),
                threshold=float(self.season.trials[ranked].min(initial=threshold[members[0]])),
                ranked=ranked,
                unranked=in_order[~has_rank],
                leaders=ranked[ranks == 1],
                trailers=ranked[(ranks == ranks.max(initial=1)) & (ranks > 1)],
            )
            groups.append(group)
        return sorted(groups, key=lambda group: -group.count)

    @cached_property
    def ranked(self) -> Indices:
        """The positions of all who have a rank, group by group."""
        return np.concatenate([group.ranked for group in self.groups])

    @cached_property
    def unranked(self) -> Indices:
        """The positions of all who have no rank, group by group."""
        return np.concatenate([group.unranked for group in self.groups])

    @cached_property
    def is_tiny(self) -> Mask:
        """Whether each record says next to nothing: it is small, and gets under half the weight.

        The bar for a rank is set within each group, so a group of tiny records is still ranked.
        But no sentence singles out a player on such a record.
        """
        counts = self.fit.counts
        if self.season.measure == "effect":
            return np.full(self.count, False)
        if self.season.measure in ("rate", "ratio"):
            expected = counts.trials * self.fit.averages
            is_small = np.maximum(counts.successes, expected) < _FEW_EVENTS
        else:
            is_small = counts.trials < _FEW_TRIALS
        return np.asarray(is_small & (self.fit.weight < TELLING_WEIGHT))

    def in_table_order(self, positions: Indices) -> Indices:
        """These players group by group, and in each group the ranked before the rest."""
        everyone = np.concatenate([np.append(each.ranked, each.unranked) for each in self.groups])
        return everyone[np.isin(everyone, positions)]

    def group_of(self, player: Entry) -> Group:
        return next(group for group in self.groups if group.name == player.group)

    @property
    def has_groups(self) -> bool:
        return self.season.groups is not None

    @property
    def has_teams(self) -> bool:
        return self.season.teams is not None

    @property
    def has_difficulty(self) -> bool:
        return self.fit.expected is not None

    @property
    def has_covariates(self) -> bool:
        return self.fit.counts.covariates is not None

    @property
    def has_history(self) -> bool:
        """Whether earlier seasons got any weight. They get none if they would mislead."""
        return self.fit.moved is not None and bool(self.fit.moved.earlier.any())

    @property
    def has_totals(self) -> bool:
        """Whether a record's total means something: a sum of yards does, and one of scores not."""
        if self.season.measure == "effect":
            return False
        is_measurement = self.season.measure == "mean" and self.season.statistic_is_rate
        return not is_measurement or self.league.read.words["success"] != "unit"

    @cached_property
    def all_equal(self) -> bool:
        """Whether nothing sets the players apart, except perhaps the lengths of equal records."""
        return bool(self.frame["overall_rank"].isna().all())

    @property
    def has_level_group(self) -> bool:
        """Whether that is so within some group, which therefore has no ranks."""
        return bool(self.frame["overall_rank"].isna().any())

    @property
    def same_raw(self) -> bool:
        return not np.ptp(self.frame["raw"])

    @property
    def draws_heading(self) -> str | None:
        """The column of draws, each of which counts as half a win, if the user named one."""
        heading = self.league.settings.column.get("draws", "none")
        return None if heading.lower() == "none" else heading

    def label(self, heading: str) -> str:
        """What to call a column of the data: the user's word, a dataset's, or its heading."""
        words = self.league.settings.words
        given = None if heading in type(words).model_fields else self.league.read.words.get(heading)
        return words.column(heading, given)


def rank(league: League, season: Season, rank_intervals: bool = False) -> Ranking:
    """Rank one view of a season by the estimator that the league's reports rest on."""
    return Ranking(league, season, league.fit(season, league.estimator), rank_intervals)


def side_of(chance: Floats) -> Indices:
    """+1 where something is very likely, −1 where its opposite is, and otherwise 0."""
    return (chance >= VERY_LIKELY).astype(np.intp) - (1 - chance >= VERY_LIKELY)


def extremes(values: Floats, eligible: Mask, rows: int) -> tuple[Indices, Indices]:
    """The positions of the largest positive values and of the largest negative ones."""
    candidates = pd.Series(values)[eligible]
    high = candidates[candidates > 0]
    low = candidates[candidates < 0]
    return high.nlargest(rows).index.to_numpy(), low.nsmallest(rows).index.to_numpy()


def _distinct_names(table: pd.DataFrame) -> "pd.Series[str]":
    """The players' names, with an id after each that is shared."""
    names = table["name"]
    is_shared = names.duplicated(keep=False)
    if not is_shared.any():
        return names
    pairs = zip(names[is_shared], table["player"][is_shared], strict=True)
    names = names.copy()
    names[is_shared] = [key if name in key else f"{name} ({key})" for name, key in pairs]
    return names
