"""Add the rows up to a record for each player in each season, to any point in time.

All seasons are added up at once, and each takes its slice, since pandas costs far more by the call
than by the row. An entrant is one player in one season.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from estimators.counts import Attempts, Indices
from estimators.panel import add_up, average_covariates
from report.errors import UserError, quoted
from report.reading.apply import Rows, is_age
from report.reading.messages import describe_faults, dropped_rows
from report.reading.season import FAMILY_OF, Cut, Failure, Mask, Omission, Reason, Season, View
from report.reading.table import check_limit
from report.reading.times import Calendar

Arrays = dict[str, NDArray[Any]]
MIN_PLAYERS = 2
# With no id, a name that comes back after more years than this is a namesake's.
LONGEST_ABSENCE = 10


class TooFewPlayers(UserError):
    pass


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


@dataclass(frozen=True)
class RowSlice:
    """Some of one file's rows, sorted by `season`, a place in time. `player` numbers entrants."""

    frame: pd.DataFrame
    calendar: Calendar | None

    def where(self, rows: "pd.Series[bool] | Mask") -> "RowSlice":
        return replace(self, frame=self.frame[rows])

    def of(self, season: int) -> "RowSlice":
        seasons = self.frame["season"].to_numpy()
        start, end = seasons.searchsorted(np.array([season, season + 1], seasons.dtype))
        return replace(self, frame=self.frame.iloc[start:end])

    def ends(self) -> tuple[str, str] | None:
        """Its first and its last period, as the file writes them."""
        if self.calendar is None or not len(self.frame):
            return None
        period = self.frame.period.to_numpy()
        return self.calendar.labels[period.min()], self.calendar.labels[period.max()]

    def name(self, end: int, unit: str = "") -> str | None:
        return (
            self.calendar.name(ends[end], unit) if self.calendar and (ends := self.ends()) else None
        )


def build_seasons(files: Mapping[str, Rows], plan: Plan) -> Iterator[Season | Failure]:
    """Every season of the data, in time order. `files` has the data, and then any second half."""
    both, failed = list(files.values()), {}
    data, test = both[0], both[-1]
    for at, name in enumerate(data.timeline):
        faults = (describe_faults(rows, name) for rows in both if name in rows.timeline)
        if said := " ".join(filter(None, faults)):
            failed[at] = said
    roster, starts, slices = _enrol(both, failed)
    undivided = _View(plan, roster, starts, slices[:1])
    # A second file need not have every season.
    halves = cache(lambda later: _halves(undivided, data, test, slices[1:] * later, failed))
    dropped = [(rows.timeline, dropped_rows(rows, file)) for file, rows in files.items()]
    for at, (name, time) in enumerate(data.timeline.items()):
        view = halves(test is not data and name in test.timeline)
        omissions = tuple(each for has, rows in dropped if name in has for each in rows[name])
        facts = {"name": name, "time": time, "omissions": omissions}
        try:
            check_limit(data.table.path, "players in a season", starts[at + 1] - starts[at])
            if at in failed:
                raise UserError(failed[at])
            yield _halved(view, at, facts, data, test)
        except UserError as error:
            public = str(error)
            for file, rows in files.items():
                public = public.replace(str(rows.table.path), file)
            yield Failure(name, str(error), public)


def _enrol(files: list[Rows], failed: Mapping[int, str]) -> tuple[Arrays, Indices, list[RowSlice]]:
    """The entrants' `players`, `names` and `people`, where each season's start, and the rows."""
    data, frames = files[0], []
    places = {name: at for at, name in enumerate(data.timeline) if at not in failed}
    for rows in files:
        frame = rows.with_parts()
        place = np.array([places.get(name, -1) for name in rows.seasons], np.int16)[frame.season]
        frame = frame.assign(season=place)
        if place.min() < 0 or (np.diff(place) < 0).any():
            frame = frame.iloc[np.argsort(place, kind="stable")[(place < 0).sum() :]]
        frames.append(frame)
    everyone = len(data.players)
    keys = [each.season.to_numpy(np.int64) * everyone + each.player.to_numpy() for each in frames]
    number, key = pd.factorize(np.concatenate(keys))
    # A number is at most one more than any before it, so a new one raises the maximum.
    is_new = np.diff(np.maximum.accumulate(number), prepend=-1) > 0
    order = np.argsort(key // everyone, kind="stable")
    position, entrants, slices, start = np.argsort(order).astype(np.int32), [], [], 0
    for rows, frame in zip(files, frames, strict=True):
        own = slice(start, start := start + len(frame))
        new = frame.filter(["season", "player", "has_id", "born"])[is_new[own]]
        if "name" in rows.reading.labels or rows.reading.namesakes is not None:
            new["name"] = pd.Series(rows.names[new.index.to_numpy()].written(), new.index, object)
        entrants.append(new)
        slices.append(RowSlice(frame.assign(player=position[number[own]]), rows.reading.calendar))
    entered = pd.concat(entrants).iloc[order]
    starts = np.searchsorted(entered.season, np.arange(len(data.timeline) + 1))
    names = players = np.asarray(data.players.take(entered.player.to_numpy()))
    if "name" in entered:
        names = np.where(entered["name"].fillna("") == "", players, entered["name"])
    roster = {"players": players, "names": names, "people": _people(data, entered, starts)}
    return roster, starts, slices


def _people(data: Rows, entrants: pd.DataFrame, starts: Indices) -> NDArray[np.int64]:
    """Numbered as the seasons come, so that no later season changes an earlier number."""
    players, has_id = entrants.player.to_numpy(), entrants.has_id.to_numpy()
    births = np.asarray(entrants.get("born", np.full(len(entrants), np.nan)))
    number, count = np.full(len(data.players), -1, np.int64), 0
    last_seen, last_born = np.full((2, len(number)), np.nan)
    people = np.empty(len(entrants), np.int64)
    for year, own in zip(data.timeline.values(), map(slice, starts, starts[1:]), strict=True):
        who = players[own]
        if len(who) and year is not None and year > 1800:
            born = births[own] + year * is_age(data.reading.heading("born"))
            apart = np.abs(born - last_born[who])
            other = year - last_seen[who] > LONGEST_ABSENCE
            # The column is believed only where it fits nearly everyone who returns.
            other |= (apart > 2) & (np.sum(apart <= 2) >= 3 * np.sum(apart > 2))
            last_seen[who], last_born[who] = year, born
            # Where nobody was seen for years, it is the seasons that are missing.
            if other.mean() <= 0.5:
                number[who[other & ~has_id[own]]] = -1
        new = who[number[who] < 0]
        number[new] = np.arange(count, count := count + len(new))
        people[own] = number[who]
    return people


def _halves(
    view: "_View", data: Rows, test: Rows, later: list[RowSlice], failed: dict[int, str]
) -> "_View":
    """`later` has any rows of a second file. A season that `--split` does not fit has `failed`."""

    def divide(rows: Rows, some: RowSlice, split: str | None) -> tuple[RowSlice, RowSlice]:
        """The rows up to the first half's last period, by default the middle one, and the rest."""
        if (calendar := some.calendar) is None:
            return some, some
        frame, last = some.frame, np.zeros(len(view.starts))
        periods: Any = frame.groupby("season").period.unique().map(np.sort)
        for at, played in periods.items():
            last[at] = played[(len(played) - 1) // 2]
            try:
                if split:
                    option = f"{rows.table.path}: --split"
                    last[at] = calendar.end_of(option, split, played, may_precede=rows is not data)
            except UserError as error:
                failed.setdefault(at, str(error))
        is_early = frame.period <= last[frame.season]
        return some.where(is_early), some.where(~is_early)

    (first,), split = view.first, view.plan.split
    apart_by: Literal["files", "columns"]
    if later:
        apart_by, second, has_trials = "files", later[0], test.reading.has_trials
        if split:
            first, second = divide(data, first, split)[0], divide(test, second, split)[1]
    elif data.reading.test_counts:
        counts = {name: first.frame[f"test_{name}"] for name in ("successes", "trials")}
        apart_by, has_trials = "columns", data.reading.has_test_trials
        second = RowSlice(first.frame[["season", "player"]].assign(**counts), None)
    elif first.calendar:
        whole = replace(view, apart_by="split" if split else None)
        first, second = divide(data, first, split or view.plan.usual_split)
        return replace(whole, first=[first], second=second, halved=True, whole=whole)
    else:
        return view
    view = replace(view, second_has_trials=has_trials, apart_by=apart_by)
    whole = replace(view, first=[first, *[second] * has_trials])
    return replace(whole, first=[first], second=second, halved=True, whole=whole)


def _halved(view: "_View", at: int, facts: dict[str, Any], data: Rows, test: Rows) -> Season:
    """A season as it is first shown, with where its halves were divided."""
    if view.second is None or view.whole is None:
        return view.season(at, facts)
    first, second, path = view.first[0].of(at), view.second.of(at), test.table.path
    who, cut = second.frame.player, None
    if view.apart_by == "files" and who.min() > first.frame.player.max():
        stranger, known = view.roster["players"][[who.iloc[0], view.starts[at]]]
        cause = f"none of its players, such as {stranger!r}, is in {data.table.path}"
        raise UserError(f"{path}: {cause}, which has {known!r}.")
    if not view.second_has_trials and not who[second.frame.trials > 0].is_unique:
        cause = "a player has several second-half rates, which cannot be added up"
        raise UserError(f"{path}: {cause} without their trials. Add a column of trials.")
    if view.apart_by in (None, "split") and first.calendar and (early := first.ends()):
        at_middle = not (view.plan.split or view.plan.usual_split)
        cut = Cut(first.calendar.heading, early, second.ends(), at_middle)
    try:
        return replace(view.season(at, facts), cut=cut, apart_by=view.apart_by)
    except TooFewPlayers:
        if view.apart_by:
            raise
        return view.whole.season(at, facts)  # Too early for a back-test, but not for standings.


@dataclass(frozen=True)
class _View:
    """Every season as it stood at one point. Rows are added up when they are first asked for."""

    plan: Plan
    roster: Arrays
    starts: Indices
    """Where each season's entrants start in the roster."""
    first: Sequence[RowSlice]
    second: RowSlice | None = None
    second_has_trials: bool = True
    apart_by: Literal["files", "columns", "split"] | None = None
    halved: bool = False
    """Whether the report speaks of halves, even if the second is empty."""
    whole: "_View | None" = None

    @cached_property
    def _totals(self) -> Arrays:
        return self.roster | self._add_up(_stacked(self.first), describes=True)

    @cached_property
    def _held_out(self) -> Arrays:
        return self._add_up(self.second.frame, describes=False) if self.second else {}

    def _add_up(self, rows: pd.DataFrame, describes: bool) -> Arrays:
        """For every entrant. With `describes`, also the group and the scatter."""
        everyone, who = pd.RangeIndex(self.starts[-1]), rows.player.to_numpy()
        player = pd.Categorical.from_codes(who, everyone, validate=False)
        counts = rows.filter(["successes", "trials", *["group"] * describes]).assign(player=player)
        scatter = describes and FAMILY_OF[self.plan.facts["measure"]].dispersion is None
        sums = add_up(counts, scatter).reindex(everyone).fillna({"trials": 0})
        if describes and "within" in rows:
            sums[["scatter", "rows"]] += (
                rows.groupby("player")[["within", "extra_rows"]].sum().reindex(everyone).to_numpy()
            )
        if "group" in sums:
            sums["groups"] = sums.pop("group").astype(object).replace(self.plan.group_names)
        return {str(name): column.to_numpy() for name, column in sums.items()}

    @cached_property
    def _before_latest(self) -> "_View":
        *earlier, last = self.first
        latest = last.frame.groupby("season").period.transform("max")
        first = [*earlier, last.where(last.frame.period < latest)]
        return replace(self, first=first, second=None, whole=None)

    def _recut(self, at: int, facts: Mapping[str, Any], view: View) -> Season | None:
        if view == "whole":
            return self.whole.season(at, facts) if self.whole else None
        try:
            return self._before_latest.season(at, facts) if self.first[-1].of(at).ends() else None
        except TooFewPlayers:
            return None

    def season(self, at: int, own: Mapping[str, Any]) -> Season:
        """The season at this place in time. `own` are the fields that no other shares."""
        plan, facts = self.plan, {**self.plan.facts, **own}
        start, end = self.starts[at : at + 2]
        totals = {name: column[start:end] for name, column in self._totals.items()}
        first = [some for each in self.first if len((some := each.of(at)).frame)]
        second, trials = [self.second.of(at)] if self.second else [], totals["trials"]
        enough = (trials > 0) & (trials >= plan.minimum)
        # A second-half file describes nobody, so its newcomers have no covariates and no group.
        fitted = enough & pd.notna(totals.get("groups", True))
        if plan.covariates and first:
            rows = first[0].frame
            values = rows.filter(like="covariate").set_axis([*plan.covariates], axis="columns")
            covariates = average_covariates(rows, values)
            fitted = fitted & np.isin(np.arange(start, end), covariates.index)
            facts["covariates"] = covariates.loc[start + np.flatnonzero(fitted)].to_numpy()
            facts["covariate_columns"] = tuple(covariates.columns)
        if fitted.sum() < MIN_PLAYERS:
            raise TooFewPlayers(
                f"{quoted(facts['origin'].files)}: too few players. "
                f"Shrinkage needs at least {MIN_PLAYERS} with {max(plan.minimum, 1):,} "
                f"or more trials, and there {'is' if fitted.sum() else 'are'} {fitted.sum()}."
            )
        listed = _listed(first, start, end)
        # A file of its own may list only some players, so that the others did play.
        unlisted = ~listed & bool(self.apart_by)
        left_out = {Reason.NO_RECORD: unlisted, Reason.NO_TRIALS: (trials == 0) & ~unlisted}
        left_out[Reason.FEW_TRIALS] = (trials > 0) & ~enough
        position = np.where(fitted, np.cumsum(fitted) - 1, -1)
        if second and (tried := self._held_out["trials"][start:end]).any():
            scored = fitted & (tried > 0) & (tried >= plan.minimum * self.second_has_trials)
            left_out[Reason.NO_TEST] = fitted & (tried == 0)
            left_out[Reason.FEW_TEST_TRIALS] = fitted & ~scored & (tried > 0)
            if scored.any():
                rate = self._held_out["successes"][start:end] / np.where(scored, tried, np.nan)
                facts["test_rate"] = rate[fitted] * (facts["per"] if self.second_has_trials else 1)
                facts["test_trials"] = tried[fitted] if self.second_has_trials else None
                facts["test_attempts"] = self._attempts(
                    second, np.where(scored, position, -1), start
                )
        facts |= totals if fitted.all() else {name: each[fitted] for name, each in totals.items()}
        facts |= _teams(first, position, start)
        for reason, who in left_out.items():
            if names := totals["names"][who].tolist():
                facts["omissions"] += (Omission(reason, names, halved=self.halved),)
        frames = (each.frame for each in (*first, *second) if "rounded" in each.frame)
        return Season(
            **facts,
            attempts=self._attempts(first, position, start),
            through=first[-1].name(-1, plan.period_word),
            rounded=sum(int(each.rounded[each.trials > 0].sum()) for each in frames),
            recut=partial(self._recut, at, own),
            read_as=self._describe(first, second, (listed | _listed(second, start, end)).sum()),
        )

    def _attempts(self, slices: list[RowSlice], position: Indices, start: int) -> Attempts | None:
        """Of those who have a `position`. The season's entrants are numbered from `start`."""
        if not self.plan.difficulty:
            return None
        rows = _stacked(slices)
        rows = rows[(position[rows.player - start] >= 0) & (rows.trials > 0)]
        values = {h: rows[f"difficulty {n}"].to_numpy() for n, h in enumerate(self.plan.difficulty)}
        return Attempts(position[rows.player - start], rows.successes.to_numpy(), values)

    def _describe(self, first: list[RowSlice], second: list[RowSlice], count: int) -> str:
        words, early, late = self.plan.words, _span(first), _span(second)
        said = [self.plan.read_as, f"{count:,} {words['player' if count == 1 else 'players']}"]
        if self.apart_by and second:
            halves = {words["first"]: early, words["second"]: late}
            said.append(", ".join(f"{half}: {span}" for half, span in halves.items() if span))
        elif early:
            said[-1] += f", {_span([*first, *second])}"
            said.append(f"the back-test fits {early} and scores {late}" if late else "")
        return "; ".join(filter(None, said)) + "."


def _stacked(slices: Sequence[RowSlice]) -> pd.DataFrame:
    frames = [each.frame for each in slices]
    return pd.concat(frames, ignore_index=True) if frames[1:] else frames[0]


def _listed(slices: Sequence[RowSlice], start: int, end: int) -> Mask:
    """Which of a season's entrants have a row."""
    listed = np.zeros(end - start, dtype=bool)
    for each in slices:
        listed[each.frame["player"].to_numpy() - start] = True
    return listed


def _span(slices: Sequence[RowSlice]) -> str | None:
    """From the first period to the last, if all of these rows have one."""
    filled = [each for each in slices if len(each.frame)]
    if not filled or not all(each.calendar for each in slices):
        return None
    start, end = str(filled[0].name(0)), str(filled[-1].name(-1))
    unit = re.match(r"[a-z ]+ (?=\d)", start)
    return start if start == end else f"{start} to {end.removeprefix(unit[0] if unit else '')}"


def _teams(slices: Sequence[RowSlice], position: Indices, start: int) -> dict[str, Any]:
    """Each fitted player's latest team, by period and stint, and all who played for each team."""
    rosters: dict[str, Indices] = {}
    if not (frames := [each.frame for each in slices if "team" in each.frame]):
        return {}
    latest = np.full(position.max() + 1, "", object)
    for frame in frames:
        who, team = position[frame.player.to_numpy() - start], pd.Categorical(frame.team)
        keys = [frame[key].to_numpy() for key in ("stint", "period") if key in frame]
        at = np.lexsort(keys) if keys else np.arange(len(frame))
        at = at[(team.codes[at] >= 0) & (who[at] >= 0)]
        who, codes, names = who[at], team.codes[at], team.categories.to_numpy()
        latest[who] = names[codes]  # Of several values for one place, the last is kept.
        order = np.argsort(codes, kind="stable")
        used, firsts = np.unique(codes[order], return_index=True)
        for name, own in zip(names[used], np.split(who[order], firsts[1:]), strict=False):
            rosters[name] = np.union1d(rosters.get(name, own[:0]), own)
    return {"teams": latest, "rosters": dict(sorted(rosters.items()))} if rosters else {}
