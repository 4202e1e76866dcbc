"""Add the rows up to a record for each player, in every season as it stood at one point in time.

All seasons are added up at once, and each then takes its stretch of the sums, since pandas costs
far more by the call than by the row.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from estimators.counts import Attempts, Floats, Indices
from estimators.panel import add_up, average_covariates
from report.errors import UserError, quoted
from report.reading.roles import LABEL_ROLES
from report.reading.roster import Roster
from report.reading.season import FAMILY_OF, Mask, Omission, Reason, Season, Texts, View
from report.reading.times import Calendar

Arrays = dict[str, NDArray[Any]]
MIN_PLAYERS = 2
# With dates, changes are measured over this many days, unless the user says since when.
RECENT_DAYS = 7


class TooFewPlayers(UserError):
    """A season, as it stood at some point, has too few players to learn an average from."""


@dataclass(frozen=True)
class Plan:
    """What the user asked of every season."""

    minimum: int
    """The fewest trials that a record needs."""
    split: str | None
    usual_split: str | None
    """A dataset's own cut for the back-test, in place of the middle."""
    since: str | None
    shown: Sequence[str]
    """The seasons that the user chose, or none for all."""
    read_as: str
    words: Mapping[str, str]
    period_word: str
    """The user's own name for the column of periods, if any."""
    covariates: Sequence[str]
    difficulty: Sequence[str]
    group_names: Mapping[str, str]
    fields: Mapping[str, Any]
    """The fields of `Season` that all seasons share."""


@dataclass(frozen=True)
class RowSlice:
    """Some of one file's rows, as `roster.enrol` numbers and sorts them."""

    frame: pd.DataFrame
    calendar: Calendar | None

    def where(self, rows: "pd.Series[bool] | Mask") -> "RowSlice":
        """Keep only these rows."""
        return replace(self, frame=self.frame[rows])

    def of(self, season: int) -> "RowSlice":
        """Keep only the rows of the season at this place in time."""
        seasons = self.frame["season"].to_numpy()
        start, end = seasons.searchsorted(np.array([season, season + 1], seasons.dtype))
        return replace(self, frame=self.frame.iloc[start:end])

    def periods(self) -> dict[int, Floats]:
        """Return each season's periods in order, by the season's place in time."""
        played: Any = self.frame.groupby("season").period.unique()
        return {place: np.sort(periods) for place, periods in played.items()}

    def ends(self) -> tuple[str, str] | None:
        """Return the first and the last period, as the file writes them."""
        if self.calendar is None or not len(self.frame):
            return None
        period = self.frame.period.to_numpy()
        return self.calendar.labels[period.min()], self.calendar.labels[period.max()]

    def period_name(self, end: int, unit: str = "") -> str | None:
        """Name the first period (`end` is 0) or the last (−1), as in "week 10"."""
        ends = self.ends()
        return self.calendar.name(ends[end], unit) if self.calendar and ends else None


@dataclass(frozen=True)
class Snapshot:
    """Every season as it stood at one point. Rows are added up when they are first asked for."""

    plan: Plan
    roster: Roster
    first: Sequence[RowSlice]
    """The rows that estimators may see."""
    second: RowSlice | None = None
    """The rows that are held out."""
    second_has_trials: bool = True
    apart_by: Literal["files", "columns", "split"] | None = None
    halved: bool = False
    """Whether the report speaks of halves, even if the second is empty."""
    whole: "Snapshot | None" = None
    """The same seasons with both halves."""
    since: Mapping[int, float] = field(default_factory=dict)
    """The period that `--since` names, by the place of each season that it applies to."""

    def season(self, place: int, own_fields: Mapping[str, Any]) -> Season:
        """Return the season at this place in time.

        Parameters
        ----------
        place : int
        own_fields : mapping
            The fields of `Season` that no other season shares, such as its name.

        Raises
        ------
        TooFewPlayers
        """
        entrants = self.roster.of(place)
        totals = {name: column[entrants] for name, column in self._totals.items()}
        first = [rows for each in self.first if len((rows := each.of(place)).frame)]
        second = [self.second.of(place)] if self.second else []
        fitted, covariates = self._fitted(totals, first, entrants)
        position = np.where(fitted, np.cumsum(fitted) - 1, -1)
        scores, unscored = self._scores(second, position, entrants)
        left_out = self._unfitted(totals["trials"], _has_row(first, entrants)) | unscored
        omissions = (
            Omission(reason, totals["names"][who].tolist(), halved=self.halved)
            for reason, who in left_out.items()
            if who.any()
        )
        fields = {**self.plan.fields, **own_fields, **covariates, **scores}
        fields |= totals if fitted.all() else {name: each[fitted] for name, each in totals.items()}
        fields |= self._teams(place, position)
        fields["omissions"] += tuple(omissions)
        return Season(
            **fields,
            attempts=self._attempts(first, position, entrants.start),
            through=first[-1].period_name(-1, self.plan.period_word),
            rounded=_count_rounded([*first, *second]),
            recut=partial(self._recut, place, own_fields),
            read_as=self._describe(first, second, _has_row([*first, *second], entrants).sum()),
        )

    @cached_property
    def _totals(self) -> Arrays:
        """Every entrant's first half, under the names of the fields of `Season`."""
        rows = _stacked(self.first)
        roster = self.roster
        scatter = FAMILY_OF[self.plan.fields["measure"]].dispersion is None
        sums = self._add_up(rows.filter(["player", "successes", "trials", "group"]), scatter)
        if "within" in rows:
            spread = rows.groupby("player")[["within", "extra_rows"]].sum()
            sums[["scatter", "rows"]] += spread.reindex(sums.index).to_numpy()
        if "group" in sums:
            sums["groups"] = sums.pop("group").astype(object).replace(self.plan.group_names)
        for role, label in LABEL_ROLES.items():
            if label.season_field and role in rows:
                sums[label.season_field] = _per_player(rows, role)
        totals = {str(name): column.to_numpy() for name, column in sums.items()}
        return {"players": roster.players, "names": roster.names, "people": roster.people} | totals

    @cached_property
    def _held_out(self) -> pd.DataFrame:
        assert self.second is not None
        return self._add_up(self.second.frame[["player", "successes", "trials"]], scatter=False)

    def _add_up(self, rows: pd.DataFrame, scatter: bool) -> pd.DataFrame:
        """Give every entrant a row of sums, including those who have no trials."""
        everyone = pd.RangeIndex(len(self.roster.players))
        player = pd.Categorical.from_codes(rows.player.to_numpy(), everyone, validate=False)
        return add_up(rows.assign(player=player), scatter).reindex(everyone).fillna({"trials": 0})

    def _fitted(
        self, totals: Arrays, first: list[RowSlice], entrants: slice
    ) -> tuple[Mask, dict[str, Any]]:
        """Say which entrants are fitted, and return the fields that hold their covariates."""
        plan = self.plan
        fields = dict[str, Any]()
        fitted = (totals["trials"] > 0) & (totals["trials"] >= plan.minimum)
        # A second-half file describes nobody, so its newcomers have no covariates and no group.
        fitted &= pd.notna(totals.get("groups", True))
        if plan.covariates and first:
            rows = first[0].frame
            numbers = np.arange(entrants.start, entrants.stop)
            values = rows.filter(like="covariate").set_axis([*plan.covariates], axis="columns")
            covariates = average_covariates(rows, values)
            fitted &= np.isin(numbers, covariates.index)
            fields["covariates"] = covariates.loc[numbers[fitted]].to_numpy()
            fields["covariate_columns"] = tuple(covariates.columns)
        if fitted.sum() < MIN_PLAYERS:
            enough = f"with {plan.minimum:,} or more trials" if plan.minimum else "with any data"
            raise TooFewPlayers(
                f"{quoted(plan.fields['origin'].files)}: too few players. "
                f"Shrinkage needs at least {MIN_PLAYERS} {enough}, "
                f"and there {'is' if fitted.sum() else 'are'} {fitted.sum()}."
            )
        return fitted, fields

    def _unfitted(self, trials: Floats, has_row: Mask) -> dict[Reason, Mask]:
        """Say which entrants are left out of the fit, for each reason."""
        # A file of its own may list only some players, so that the others did play.
        unlisted = ~has_row & bool(self.apart_by)
        return {
            Reason.NO_RECORD: unlisted,
            Reason.NO_TRIALS: (trials == 0) & ~unlisted,
            Reason.FEW_TRIALS: (trials > 0) & (trials < self.plan.minimum),
        }

    def _scores(
        self, second: list[RowSlice], position: Indices, entrants: slice
    ) -> tuple[dict[str, Any], dict[Reason, Mask]]:
        """Return the fields that hold the second half, and who is not scored for each reason."""
        if not second or not (tried := self._held_out["trials"].to_numpy()[entrants]).any():
            return {}, {}
        has_trials = self.second_has_trials
        fitted = position >= 0
        scored = fitted & (tried > 0) & (tried >= (self.plan.minimum if has_trials else 0))
        unscored = {
            Reason.NO_TEST: fitted & (tried == 0),
            Reason.FEW_TEST_TRIALS: fitted & (tried > 0) & ~scored,
        }
        if not scored.any():
            return {}, unscored
        rate = self._held_out["successes"].to_numpy()[entrants] / np.where(scored, tried, np.nan)
        fields = {
            "test_rate": rate[fitted] * (self.plan.fields["per"] if has_trials else 1),
            "test_trials": tried[fitted] if has_trials else None,
            "test_attempts": self._attempts(second, np.where(scored, position, -1), entrants.start),
        }
        return fields, unscored

    @cached_property
    def _spells(self) -> pd.DataFrame:
        """A row for each entrant's time with each team, in the order in which those ended."""
        frames = [
            each.frame.filter(["season", "player", "team", "period", "stint"])
            for each in self.first
        ]
        spells = (
            _in_time_order(frame).dropna(subset="team") for frame in frames if "team" in frame
        )
        spells = (each.drop_duplicates(["player", "team"], keep="last") for each in spells)
        return pd.concat(spells, ignore_index=True).astype({"team": object})

    @cached_property
    def _latest_teams(self) -> Texts:
        latest = self._spells.groupby("player").team.last()
        return latest.reindex(range(len(self.roster.players)), fill_value="").to_numpy(object)

    @cached_property
    def _squads(self) -> dict[int, dict[str, Indices]]:
        """The entrants who played for each team, by the season's place and then the team."""
        squads: dict[int, dict[str, Indices]] = defaultdict(dict)
        entrant = self._spells.player.to_numpy()
        rows_of: Any = self._spells.groupby(["season", "team"]).indices
        for (place, team), rows in sorted(rows_of.items()):
            squads[place][team] = np.unique(entrant[rows])
        return squads

    def _teams(self, place: int, position: Indices) -> dict[str, Any]:
        """Return the fields with each fitted player's latest team, and each team's players."""
        if not any("team" in each.frame for each in self.first):
            return {}
        entrants = self.roster.of(place)
        rosters = {}
        for team, squad in self._squads[place].items():
            members = position[squad - entrants.start]
            if (members >= 0).any():
                rosters[team] = members[members >= 0]
        teams = self._latest_teams[entrants][position >= 0]
        return {"teams": teams, "rosters": rosters} if rosters else {}

    def _attempts(self, slices: list[RowSlice], position: Indices, start: int) -> Attempts | None:
        """Return the single attempts of those who have a `position`, if difficulty is asked for."""
        if not self.plan.difficulty:
            return None
        rows = _stacked(slices)
        rows = rows[(position[rows.player - start] >= 0) & (rows.trials > 0)]
        values = {
            heading: rows[f"difficulty {number}"].to_numpy()
            for number, heading in enumerate(self.plan.difficulty)
        }
        return Attempts(position[rows.player - start], rows.successes.to_numpy(), values)

    @cached_property
    def _before_latest(self) -> "Snapshot":
        """The snapshot from which changes are measured."""
        *earlier, last = self.first
        period, season = last.frame.period, last.frame.season
        latest = period.groupby(season).transform("max")
        has_dates = last.calendar is not None and last.calendar.kind == "date"
        is_before = period <= latest - RECENT_DAYS if has_dates else period < latest
        since = season.map(self.since)
        is_before = is_before.where(since.isna(), period <= since)
        return replace(self, first=[*earlier, last.where(is_before)], second=None, whole=None)

    def _recut(self, place: int, own_fields: Mapping[str, Any], view: View) -> Season | None:
        """Return the same season at another point in time, or None if there is no such point."""
        if view == "whole":
            return self.whole.season(place, own_fields) if self.whole else None
        if not self.first[-1].of(place).ends():
            return None
        try:
            return self._before_latest.season(place, own_fields)
        except TooFewPlayers:
            return None

    def _describe(self, first: list[RowSlice], second: list[RowSlice], count: int) -> str:
        """Say in one line what was read, for how many players, and over which periods."""
        words = self.plan.words
        early = _span(first)
        late = _span(second)
        said = [self.plan.read_as, f"{count:,} {words['player' if count == 1 else 'players']}"]
        if self.apart_by and second:
            halves = {words["first"]: early, words["second"]: late}
            said.append(", ".join(f"{half}: {span}" for half, span in halves.items() if span))
        elif early:
            said[-1] += f", {_span([*first, *second])}"
            said.append(f"the check fits {early} and scores {late}" if late else "")
        return "; ".join(filter(None, said)) + "."


def _stacked(slices: Sequence[RowSlice]) -> pd.DataFrame:
    frames = [each.frame for each in slices]
    return pd.concat(frames, ignore_index=True) if len(frames) > 1 else frames[0]


def _per_player(rows: pd.DataFrame, role: str) -> "pd.Series[Any]":
    """Return each entrant's mean of a role's numbers, or the last of its categories."""
    if LABEL_ROLES[role].holds == "numbers":
        return rows.groupby("player")[role].mean()
    return _in_time_order(rows).groupby("player")[role].last().astype(object)


def _in_time_order(rows: pd.DataFrame) -> pd.DataFrame:
    keys = [key for key in ("period", "stint") if key in rows]
    return rows.sort_values(keys, kind="stable") if keys else rows


def _has_row(slices: Sequence[RowSlice], entrants: slice) -> Mask:
    """Say which of a season's entrants have a row."""
    found = np.zeros(entrants.stop - entrants.start, dtype=bool)
    for each in slices:
        found[each.frame["player"].to_numpy() - entrants.start] = True
    return found


def _count_rounded(slices: Sequence[RowSlice]) -> int:
    frames = (each.frame for each in slices if "rounded" in each.frame)
    return sum(int(frame.rounded[frame.trials > 0].sum()) for frame in frames)


def _span(slices: Sequence[RowSlice]) -> str | None:
    """Name the stretch from the first period to the last, if all of these rows have one."""
    filled = [each for each in slices if len(each.frame)]
    if not filled or not all(each.calendar for each in slices):
        return None
    start = str(filled[0].period_name(0))
    end = str(filled[-1].period_name(-1))
    unit = re.match(r"[a-z ]+ (?=\d)", start)
    return start if start == end else f"{start} to {end.removeprefix(unit[0] if unit else '')}"
