"""Add a season's rows up to a record for each player, to any point in time."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from estimators.counts import Attempts, Indices
from estimators.panel import add_up, average_covariates
from report.errors import UserError, quoted
from report.reading.apply import Rows, is_age
from report.reading.table import check_limit
from report.reading.times import Calendar
from report.season import FAMILY_OF, Cut, Mask, Omission, Reason, Season, View

MIN_PLAYERS = 2
# With no id, a name that comes back after more years than this is a namesake's.
LONGEST_ABSENCE = 10


class TooFewPlayers(UserError):
    pass


@dataclass(frozen=True)
class Stretch:
    """Some of one file's rows. Their `player` is a position in the season's roster."""

    frame: pd.DataFrame
    calendar: Calendar | None

    def where(self, rows: "pd.Series[bool] | Mask") -> "Stretch":
        return replace(self, frame=self.frame[rows])

    def name(self, end: Literal["min", "max"], unit: str = "") -> str | None:
        """Its first or its last period."""
        return self.calendar.name(self.frame.period.agg(end), unit) if self.calendar else None


class People:
    """Numbers people as the seasons come, so that no later season changes an earlier number."""

    def __init__(self, data: Rows) -> None:
        count = len(data.players)
        self._number, self._next = np.full(count, -1, np.int64), 0
        self._last_seen, self._born = np.full((2, count), np.nan)
        self._states_age = is_age(data.reading.heading("born"))

    def numbers(self, entrants: pd.DataFrame, year: float | None) -> NDArray[np.int64]:
        """`entrants` has one row of each player in a season."""
        codes = entrants.player.to_numpy()
        if year is not None and year > 1800:
            other = year - self._last_seen[codes] > LONGEST_ABSENCE
            self._last_seen[codes] = year
            if "born" in entrants:
                born = entrants.born.to_numpy() + year * self._states_age
                apart = np.abs(born - self._born[codes])
                # The column is believed only where it fits nearly everyone who returns.
                other |= (apart > 2) & (np.sum(apart <= 2) >= 3 * np.sum(apart > 2))
                self._born[codes] = born
            # Where nobody was seen for years, it is the seasons that are missing.
            if other.mean() <= 0.5:
                self._number[codes[other & ~entrants.has_id.to_numpy()]] = -1
        new = codes[self._number[codes] < 0]
        self._number[new] = self._next + np.arange(len(new))
        self._next += len(new)
        return self._number[codes]


@dataclass(frozen=True)
class Plan:
    """What the user asked of every season, and the fields of `Season` that they all share."""

    minimum: int
    split: str | None
    usual_split: str | None
    """A dataset's own cut for the back-test, in place of the middle."""
    read_as: str
    words: Mapping[str, str]
    period_word: str
    """The user's own name for the column of periods, if any."""
    covariates: Sequence[str]
    difficulty: Sequence[str]
    group_names: Mapping[str, str]
    facts: Mapping[str, Any]


def build_season(
    files: Sequence[tuple[Rows, pd.DataFrame]], people: People, plan: Plan, **facts: Any
) -> Season:
    """`files` has the season's rows in the data, and then in any second-half file."""
    (data, _), (test, _) = files[0], files[-1]
    reading, path = data.reading, test.table.path
    roster, (first, *others) = _roster(files, people, facts["time"])
    second, cut = None, None
    apart_by: Literal["files", "columns", "split"] | None = None
    if others:
        apart_by, second = "files", others[0]
        if plan.split:
            first = _divide(data, first, plan.split)[0]
            second = _divide(test, second, plan.split, is_first=False)[1]
        if second.frame.player.min() > first.frame.player.max():
            stranger, known = roster["players"][[second.frame.player[0], 0]]
            cause = f"none of its players, such as {stranger!r}, is in {data.table.path}"
            raise UserError(f"{path}: {cause}, which has {known!r}.")
    elif reading.test_counts:
        frame = first.frame[["player", "test_successes", "test_trials"]]
        frame = frame.set_axis(["player", "successes", "trials"], axis="columns")
        apart_by, second = "columns", Stretch(frame, None)
    elif first.calendar:
        apart_by = "split" if plan.split else None
        first, second, cut = _divide(data, first, plan.split or plan.usual_split)
    has_trials = reading.has_test_trials if reading.test_counts else test.reading.has_trials
    if second and not has_trials and not second.frame.player[second.frame.trials > 0].is_unique:
        cause = "a player has several second-half rates, which cannot be added up"
        raise UserError(f"{path}: {cause} without their trials. Add a column of trials.")
    views = _Views(roster, plan, bool(apart_by), {**plan.facts, **facts})
    try:
        season = views.season([first], second, has_trials, halved=second is not None)
    except TooFewPlayers:
        if apart_by or second is None:
            raise
        return views.season([first, second])  # Too early for a back-test, but not for standings.
    return replace(season, cut=cut, apart_by=apart_by)


def _roster(
    files: Sequence[tuple[Rows, pd.DataFrame]], people: People, time: float | None
) -> tuple[dict[str, NDArray[Any]], list[Stretch]]:
    """The season's `players`, `names` and `people` in order of appearance, and each file's rows."""
    position, codes = pd.factorize(np.concatenate([frame.player for _, frame in files]))
    check_limit(files[0][0].table.path, "players in a season", len(codes))
    # A player's number is at most one more than any before it, so a new one raises the maximum.
    is_first = np.diff(np.maximum.accumulate(position), prepend=-1) > 0
    players = np.asarray(files[0][0].players.take(codes))
    names, entrants, stretches, start = players, [], [], 0
    for rows, frame in files:
        own = slice(start, start := start + len(frame))
        entrants.append(frame[is_first[own]])
        if "name" in rows.reading.labels or rows.reading.namesakes is not None:
            shown, names = (
                np.asarray(rows.names[entrants[-1].index.to_numpy()].written()),
                names.copy(),
            )
            names[position[own][is_first[own]][shown != ""]] = shown[shown != ""]
        frame = frame.assign(player=position[own].astype(np.int32))
        stretches.append(Stretch(frame, rows.reading.calendar))
    numbers = people.numbers(_stacked(entrants), time)
    return {"players": players, "names": names, "people": numbers}, stretches


def _stacked(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(frames, ignore_index=True) if frames[1:] else frames[0]


def _divide(
    rows: Rows, stretch: Stretch, split: str | None, is_first: bool = True
) -> tuple[Stretch, Stretch, Cut | None]:
    """The rows up to the first half's last period, by default the middle one, and the others."""
    if (calendar := stretch.calendar) is None:
        return stretch, stretch, None
    played = np.sort(stretch.frame.period.unique())
    last = played[(len(played) - 1) // 2]
    last = calendar.end_of(f"{rows.table.path}: --split", split, played) if split else last
    if is_first and last < played[0]:
        hint = " For several seasons give only the month and day, as in --split 06-30."
        raise UserError(
            f"{rows.table.path}: --split {split} comes before the first {calendar.heading}, "
            f"{calendar.labels[played[0]]}." + hint * (calendar.kind == "date")
        )
    early, late = (
        (calendar.labels[each[0]], calendar.labels[each[-1]]) if len(each) else None
        for each in (played[played <= last], played[played > last])
    )
    is_early = stretch.frame.period <= last
    return (
        stretch.where(is_early),
        stretch.where(~is_early),
        early and Cut(calendar.heading, early, late, split is None),
    )


@dataclass(frozen=True)
class _Views:
    """What every view of one season shares."""

    roster: Mapping[str, NDArray[Any]]
    plan: Plan
    apart: bool
    facts: Mapping[str, Any]

    def season(
        self,
        first: Sequence[Stretch],
        second: Stretch | None = None,
        second_has_trials: bool = True,
        halved: bool = False,
    ) -> Season:
        """`halved` says that the report speaks of halves, even if the second is empty."""
        minimum, facts = self.plan.minimum, dict(self.facts)
        rows = _stacked([each.frame for each in first])
        totals = self._totals(rows)
        trials = totals["trials"]
        enough = (trials > 0) & (trials >= minimum)
        # A second-half file describes nobody, so its newcomers have no covariates and no group.
        fitted = enough & pd.notna(totals.get("group", True))
        if self.plan.covariates:
            described = _stacked([each.frame for each in first if "covariate 0" in each.frame])
            values = described.filter(like="covariate").set_axis([*self.plan.covariates], axis=1)
            covariates = average_covariates(described, values)
            fitted = fitted & np.isin(np.arange(len(fitted)), covariates.index)
            facts["covariates"] = covariates.loc[np.flatnonzero(fitted)].to_numpy()
            facts["covariate_columns"] = tuple(covariates.columns)
        if fitted.sum() < MIN_PLAYERS:
            raise TooFewPlayers(
                f"{quoted(facts['origin'].files)}: too few players. "
                f"Shrinkage needs at least {MIN_PLAYERS} with {max(minimum, 1):,} "
                f"or more trials, and there {'is' if fitted.sum() else 'are'} {fitted.sum()}."
            )
        # A file of its own may list only some players, so that the others did play.
        unlisted = (np.bincount(rows.player, minlength=len(trials)) == 0) & self.apart
        left_out = {Reason.NO_RECORD: unlisted, Reason.NO_TRIALS: (trials == 0) & ~unlisted}
        left_out[Reason.FEW_TRIALS] = (trials > 0) & ~enough
        if second and second.frame.trials.any():
            later = self._totals(second.frame[["player", "successes", "trials"]])
            tried = later["trials"]
            scored = fitted & (tried > 0) & (tried >= minimum * second_has_trials)
            left_out[Reason.NO_TEST] = fitted & (tried == 0)
            left_out[Reason.FEW_TEST_TRIALS] = fitted & ~scored & (tried > 0)
            if scored.any():
                rate = later["successes"] / np.where(scored, tried, np.nan)
                facts["test_rate"] = rate[fitted] * (facts["per"] if second_has_trials else 1)
                facts["test_trials"] = tried[fitted] if second_has_trials else None
                facts["test_attempts"] = self._attempts(second.frame, fitted, scored)
        if "team" in rows:
            facts["teams"], facts["rosters"] = _teams(first, fitted)
        if "group" in totals:
            groups = pd.Series(totals.pop("group"), dtype=object)
            totals["groups"] = groups.replace(self.plan.group_names).to_numpy()
        facts |= {name: column[fitted] for name, column in {**self.roster, **totals}.items()}
        names, frames = self.roster["names"], [rows, *([second.frame] if second else [])]
        absent = {reason: names[who].tolist() for reason, who in left_out.items() if who.any()}
        facts["omissions"] += tuple(Omission(*each, halved=halved) for each in absent.items())
        return Season(
            **facts,
            attempts=self._attempts(rows, fitted, fitted),
            through=first[-1].name("max", self.plan.period_word),
            rounded=sum(int(f.rounded[f.trials > 0].sum()) for f in frames if "rounded" in f),
            recut=partial(self._recut, first, second if second_has_trials else None, halved),
            read_as=self._describe(first, second),
        )

    def _recut(
        self, first: Sequence[Stretch], second: Stretch | None, halved: bool, view: View
    ) -> Season | None:
        """The other views of a season are made when they are first asked for."""
        if view == "whole":
            later = [second] if second and len(second.frame) else []
            return self.season([*first, *later]) if halved else None
        *earlier, last = first
        if last.calendar is None:
            return None
        rest = last.where(last.frame.period < last.frame.period.max())
        earlier += [rest] if len(rest.frame) else []
        try:
            return self.season(earlier, halved=halved) if earlier else None
        except TooFewPlayers:
            return None

    def _totals(self, rows: pd.DataFrame) -> dict[str, NDArray[Any]]:
        """For everyone on the roster. Those with no trials have nothing else."""
        everyone, who = pd.RangeIndex(len(self.roster["players"])), rows.player.to_numpy()
        player = pd.Categorical.from_codes(who, everyone, validate=False)
        has_scatter = FAMILY_OF[self.facts["measure"]].dispersion is None
        sums = add_up(rows.assign(player=player), has_scatter).reindex(everyone)
        totals = {str(name): column.to_numpy() for name, column in sums.items()}
        for name, extra in (("scatter", "within"), ("rows", "extra_rows")):
            if extra in rows:
                totals[name] = totals[name] + np.bincount(who, rows[extra].fillna(0), len(everyone))
        return totals | {"trials": np.nan_to_num(totals["trials"])}

    def _attempts(self, rows: pd.DataFrame, fitted: Mask, among: Mask) -> Attempts | None:
        """The attempts of those `among` the fitted players, who are numbered among all those."""
        if not self.plan.difficulty:
            return None
        rows = rows[among[rows.player] & (rows.trials > 0)]
        values = {h: rows[f"difficulty {n}"].to_numpy() for n, h in enumerate(self.plan.difficulty)}
        return Attempts((np.cumsum(fitted) - 1)[rows.player], rows.successes.to_numpy(), values)

    def _describe(self, first: Sequence[Stretch], second: Stretch | None) -> str:
        words, later = self.plan.words, [second] if second else []
        present = np.zeros(len(self.roster["players"]), dtype=bool)
        for each in (*first, *later):
            present[each.frame.player] = True
        count = present.sum()
        said = [self.plan.read_as, f"{count:,} {words['player' if count == 1 else 'players']}"]
        early, late = _span(first), _span(later)
        if self.apart and second:
            halves = {words["first"]: early, words["second"]: late}
            said.append(", ".join(f"{half}: {span}" for half, span in halves.items() if span))
        elif early:
            said[-1] += f", {_span([*first, *later])}"
            said.append(f"the back-test fits {early} and scores {late}" if late else "")
        return "; ".join(filter(None, said)) + "."


def _span(stretches: Sequence[Stretch]) -> str | None:
    """From the first period to the last, if all of these rows have one."""
    filled = [each for each in stretches if len(each.frame)]
    if not filled or not all(each.calendar for each in stretches):
        return None
    start, end = str(filled[0].name("min")), str(filled[-1].name("max"))
    unit = re.match(r"[a-z ]+ (?=\d)", start)
    return start if start == end else f"{start} to {end.removeprefix(unit[0] if unit else '')}"


def _teams(stretches: Sequence[Stretch], fitted: Mask) -> tuple[Any, dict[str, Indices]]:
    """Each fitted player's latest team, by period and stint, and all who played for each team."""
    latest, position = np.full(fitted.sum(), "", object), np.cumsum(fitted) - 1
    rosters: dict[str, Indices] = {}
    for frame in (each.frame for each in stretches if "team" in each.frame):
        player, team = frame.player.to_numpy(), pd.Categorical(frame.team)
        keys = [frame[key].to_numpy() for key in ("stint", "period") if key in frame]
        at = np.lexsort(keys) if keys else np.arange(len(frame))
        at = at[(team.codes[at] >= 0) & fitted[player[at]]]
        who, teams = position[player[at]], np.asarray(team)[at]
        latest[who] = teams  # Of several values for one place, the last is kept.
        for name, own in pd.Series(who).groupby(teams).indices.items():
            rosters[str(name)] = np.union1d(rosters.get(str(name), who[:0]), who[own])
    return (latest, dict(sorted(rosters.items()))) if rosters else (None, {})
