"""Add a season's rows up to a record for each player, to any point in time."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from estimators.counts import Attempts, Indices
from estimators.panel import add_up, average_covariates
from report.errors import UserError, quoted
from report.reading.apply import Rows, is_age
from report.reading.table import check_limit, written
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
    features: pd.DataFrame
    """For every row of the file."""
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
    group_names: Mapping[str, str]
    facts: Mapping[str, Any]


def build_season(
    files: Sequence[tuple[Rows, pd.DataFrame]],
    people: People,
    plan: Plan,
    dropped: Sequence[Omission],
    **facts: Any,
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
            stranger, known = roster.players[[second.frame.player.iloc[0], 0]]
            cause = f"none of its players, such as {stranger!r}, is in {data.table.path}"
            raise UserError(f"{path}: {cause}, which has {known!r}.")
    elif reading.test_counts:
        later = {name: first.frame[f"test_{name}"] for name in ("successes", "trials")}
        frame = first.frame[["player"]].assign(**later)
        apart_by, second = "columns", replace(first, frame=frame, calendar=None)
    elif first.calendar:
        apart_by = "split" if plan.split else None
        first, second, cut = _divide(data, first, plan.split or plan.usual_split)
    has_trials = reading.has_test_trials if reading.test_counts else test.reading.has_trials
    if second and not has_trials and not second.frame.player[second.frame.trials > 0].is_unique:
        cause = "a player has several second-half rates, which cannot be added up"
        raise UserError(f"{path}: {cause} without their trials. Add a column of trials.")
    described = reading.covariates, reading.difficulty
    views = _Views(roster, plan, *described, bool(apart_by), tuple(dropped), facts)
    try:
        season = views.season([first], second, has_trials, halved=second is not None)
    except TooFewPlayers:
        if apart_by or second is None:
            raise
        return views.season([first, second])  # Too early for a back-test, but not for standings.
    return replace(season, cut=cut, apart_by=apart_by)


def _roster(
    files: Sequence[tuple[Rows, pd.DataFrame]], people: People, time: float | None
) -> tuple[pd.DataFrame, list[Stretch]]:
    """The season's players in order of appearance, and each file's rows."""
    position, codes = pd.factorize(np.concatenate([frame.player for _, frame in files]))
    check_limit(files[0][0].table.path, "players in a season", len(codes))
    # A player's number is at most one more than any before it, so a new one raises the maximum.
    is_first = np.diff(np.maximum.accumulate(position), prepend=-1) > 0
    players = np.asarray(files[0][0].players.take(codes))
    names, entrants, stretches, start = players.copy(), [], [], 0
    for rows, frame in files:
        own = slice(start, start := start + len(frame))
        entrants.append(frame.filter(["player", "has_id", "born"])[is_first[own]])
        if "name" in rows.reading.labels or rows.reading.namesakes is not None:
            shown = np.asarray(written(rows.names.iloc[entrants[-1].index]))
            names[position[own][is_first[own]][shown != ""]] = shown[shown != ""]
        frame = frame.assign(player=position[own].astype(np.int32))
        stretches.append(Stretch(frame, rows.features, rows.reading.calendar))
    roster = pd.DataFrame({"players": players, "names": names}, dtype=object, copy=False)
    return roster.assign(people=people.numbers(pd.concat(entrants), time)), stretches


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

    roster: pd.DataFrame
    plan: Plan
    covariates: Sequence[str]
    difficulty: Sequence[str]
    apart: bool
    dropped: tuple[Omission, ...]
    facts: Mapping[str, Any]

    def season(
        self,
        first: Sequence[Stretch],
        second: Stretch | None = None,
        second_has_trials: bool = True,
        halved: bool = False,
    ) -> Season:
        """`halved` says that the report speaks of halves, even if the second is empty."""
        minimum, facts = self.plan.minimum, {**self.plan.facts, **self.facts}
        rows = pd.concat([each.frame for each in first]) if first[1:] else first[0].frame
        totals = self._totals(rows)
        trials = totals.trials.to_numpy()
        enough = (trials > 0) & (trials >= minimum)
        # A second-half file describes nobody, so its newcomers have no covariates and no group.
        fitted = enough & totals.group.notna().to_numpy() if "group" in totals else enough
        if self.covariates:
            described = [each for each in first if self.covariates[0] in each.features]
            covariates = average_covariates(*_with_features(described, self.covariates))
            fitted = fitted & self.roster.index.isin(covariates.index)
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
            tried = later.trials.to_numpy()
            scored = fitted & (tried > 0) & (tried >= minimum * second_has_trials)
            left_out[Reason.NO_TEST] = fitted & (tried == 0)
            left_out[Reason.FEW_TEST_TRIALS] = fitted & ~scored & (tried > 0)
            if scored.any():
                rate = later.successes / later.trials * (facts["per"] if second_has_trials else 1)
                facts["test_rate"] = rate.where(scored).to_numpy()[fitted]
                facts["test_trials"] = tried[fitted] if second_has_trials else None
                facts["test_attempts"] = self._attempts([second], fitted, scored)
        if "team" in rows:
            facts["teams"], facts["rosters"] = _teams(first, fitted)
        if "group" in totals:
            totals["groups"] = totals.group.astype(object).replace(self.plan.group_names)
        columns = {**self.roster, **totals.drop(columns="group", errors="ignore")}
        facts |= {str(name): column.to_numpy()[fitted] for name, column in columns.items()}
        names, frames = self.roster.names.to_numpy(), [rows, *([second.frame] if second else [])]
        absent = {reason: names[who].tolist() for reason, who in left_out.items() if who.any()}
        omissions = [Omission(reason, who, halved=halved) for reason, who in absent.items()]
        return Season(
            **facts,
            attempts=self._attempts(first, fitted, fitted),
            through=first[-1].name("max", self.plan.period_word),
            omissions=(*self.dropped, *omissions),
            rounded=sum(int(f.rounded[f.trials > 0].sum()) for f in frames if "rounded" in f),
            recut=_Recut(self, tuple(first), second if second_has_trials else None, halved),
            read_as=self._describe(first, second),
        )

    def _totals(self, rows: pd.DataFrame) -> pd.DataFrame:
        """For everyone on the roster."""
        everyone, family = self.roster.index, FAMILY_OF[self.plan.facts["measure"]]
        player = pd.Categorical.from_codes(rows.player.to_numpy(), everyone, validate=False)
        counts = rows.filter(["successes", "trials", "group"]).assign(player=player)
        totals = add_up(counts, scatter=family.dispersion is None)
        if "within" in rows:
            spread = rows.groupby("player")[["within", "extra_rows"]].sum()
            totals[["scatter", "rows"]] += spread.loc[np.asarray(totals.index)].to_numpy()
        if len(totals) < len(everyone):
            return totals.set_axis(np.asarray(totals.index)).reindex(everyone).fillna({"trials": 0})
        return totals

    def _attempts(self, stretches: Sequence[Stretch], fitted: Mask, among: Mask) -> Attempts | None:
        """The attempts of those `among` the fitted players, who are numbered among all those."""
        if not self.difficulty:
            return None
        chosen = [
            each.where(among[each.frame.player] & (each.frame.trials > 0)) for each in stretches
        ]
        rows, features = _with_features(chosen, self.difficulty)
        difficulty = {heading: features[heading].to_numpy() for heading in self.difficulty}
        return Attempts((np.cumsum(fitted) - 1)[rows.player], rows.successes.to_numpy(), difficulty)

    def _describe(self, first: Sequence[Stretch], second: Stretch | None) -> str:
        words, later = self.plan.words, [second] if second else []
        present = np.zeros(len(self.roster), dtype=bool)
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


def _with_features(
    stretches: Sequence[Stretch], headings: Sequence[str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    rows = [each.frame[["player", "successes", "trials"]] for each in stretches]
    features = [each.features[list(headings)].iloc[each.frame.index] for each in stretches]
    return pd.concat(rows, ignore_index=True), pd.concat(features, ignore_index=True)


def _teams(stretches: Sequence[Stretch], fitted: Mask) -> tuple[Any, dict[str, Indices]]:
    """Each fitted player's latest team, by period and stint, and all who played for each team."""
    latest, position = np.full(fitted.sum(), "", object), np.cumsum(fitted) - 1
    rosters: dict[str, Indices] = {}
    for frame in (each.frame for each in stretches if "team" in each.frame):
        player, team = frame.player.to_numpy(), pd.Categorical(frame.team)
        keys = [frame[key].to_numpy() for key in ("stint", "period") if key in frame]
        at = np.lexsort(keys) if keys else np.arange(len(frame))
        at = at[(team.codes[at] >= 0) & fitted[player[at]]]
        spells = pd.Series(position[player[at]], team.categories[team.codes[at]])
        last = spells.drop_duplicates(keep="last")
        latest[last] = last.index
        for name, own in spells.groupby(level=0).indices.items():
            rosters[str(name)] = np.union1d(rosters.get(str(name), at[:0]), spells.to_numpy()[own])
    return (latest, dict(sorted(rosters.items()))) if rosters else (None, {})


@dataclass(frozen=True)
class _Recut:
    """The other views of a season, made when they are first asked for."""

    views: _Views
    first: tuple[Stretch, ...]
    second: Stretch | None
    halved: bool

    def __call__(self, view: View) -> Season | None:
        if view == "whole":
            later = [self.second] if self.second and len(self.second.frame) else []
            return self.views.season([*self.first, *later]) if self.halved else None
        *earlier, last = self.first
        if last.calendar is None:
            return None
        rest = last.where(last.frame.period < last.frame.period.max())
        earlier += [rest] if len(rest.frame) else []
        try:
            return self.views.season(earlier, halved=self.halved) if earlier else None
        except TooFewPlayers:
            return None
