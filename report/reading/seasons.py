"""Join the two halves of one season, whichever layout they came in."""

from typing import Literal

import numpy as np

from estimators.counts import Floats, Indices
from report.errors import UserError
from report.reading.identity import positions
from report.reading.periods import cut_season
from report.reading.rows import Rows
from report.reading.totals import Record, Roster, read_roster
from report.season import Attempts, Mask, Omission, Origin, Reason, Season, View
from report.settings import Settings

MIN_PLAYERS = 2


def build_season(
    name: str | None,
    data: tuple[Rows, Indices],
    test: tuple[Rows, Indices] | None,
    settings: Settings,
    origin: Origin,
    upto: float | None = None,
) -> Season:
    rows, path = data[0], data[0].table.path
    roster = read_roster(*data)
    omissions = _dropped_rows(roster)
    rounded = roster.rounded(rows.counts) + roster.rounded(rows.test_counts)
    early: Mask | bool = True
    second, cut = None, None
    newcomers: list[str] = []
    if upto is not None and rows.periods:
        early = rows.periods.order[roster.counted] <= upto
    elif test:
        later = read_roster(*test)
        second, newcomers = _match(roster, later)
        omissions += _dropped_rows(later)
        rounded += later.rounded(later.rows.counts)
    elif rows.test_counts:
        second = roster.record(rows.test_counts)
    elif rows.periods:
        early, cut = cut_season(path, rows.periods, roster.counted, settings.split)
        second = roster.record(rows.counts, ~early)
    first = roster.record(rows.counts, early)

    minimum = max(settings.min_trials, 1)
    fitted = first.trials >= minimum
    if fitted.sum() < MIN_PLAYERS:
        raise UserError(
            f"{path}: too few players. Shrinkage needs at least {MIN_PLAYERS} with {minimum:,} "
            f"or more trials, and there {'is' if fitted.sum() else 'are'} {fitted.sum()}."
        )
    names = roster.names
    omissions += [
        Omission(Reason.NO_TRIALS, names[first.trials == 0].tolist() + newcomers),
        Omission(Reason.FEW_TRIALS, names[~fitted & (first.trials > 0)].tolist()),
    ]
    test_rate = test_trials = None
    if second and second.trials.any():
        scored = second.trials >= (minimum if second.trials_known else 1)
        omissions += [
            Omission(Reason.NO_TEST, names[fitted & (second.trials == 0)].tolist()),
            Omission(
                Reason.FEW_TEST_TRIALS, names[fitted & ~scored & (second.trials > 0)].tolist()
            ),
        ]
        if (fitted & scored).any():
            test_rate = np.where(scored, second.successes / np.maximum(second.trials, 1), np.nan)
            test_trials = second.trials if second.trials_known else None

    def of_fitted(values: Floats | None) -> Floats | None:
        return None if values is None else values[fitted]

    def attempts(among: Mask | bool) -> Attempts | None:
        keep = fitted[roster.player_of] & among
        if not rows.difficulty or not keep.any():
            return None
        at = roster.counted[keep]
        position = (np.cumsum(fitted) - 1)[roster.player_of[keep]]
        hard = {header: values[at] for header, values in rows.difficulty.items()}
        return Attempts(position, rows.counts.successes[at], hard)

    played, through = np.empty(0), None
    seen = np.broadcast_to(early, roster.counted.shape)
    if rows.periods:
        played = np.unique(rows.periods.order[roster.counted[seen]])
        through = f"{rows.periods.header} {rows.periods.labels[played[-1]]}"

    def recut(view: View) -> Season | None:
        if view == "whole":
            return build_season(name, data, None, settings, origin, np.inf) if cut else None
        if len(played) < 2:
            return None
        return build_season(name, data, None, settings, origin, played[-2])

    teams, rosters = None, {}
    if team := rows.columns.get("team"):
        cells, who = team.cells(roster.counted[seen]), roster.player_of[seen]
        teams = np.full(len(fitted), "", object)
        teams[who] = cells
        teams = teams[fitted]
        rosters = {
            each: np.flatnonzero(np.isin(np.flatnonzero(fitted), who[cells == each]))
            for each in sorted(set(cells))
        }
    split: Literal["split"] | None = "split" if cut and settings.split else None
    made, tried = rows.columns.get("successes") or rows.columns["rate"], rows.columns.get("trials")
    return Season(
        apart_by="files" if test else "columns" if rows.test_counts else split,
        through=through,
        time=float(name) if name and name.isdigit() else None,
        teams=teams,
        rosters=rosters,
        statistic=made.header,
        statistic_is_rate="successes" not in rows.columns,
        trials_heading=tried.header if tried else None,
        read_as=", ".join(f"{role} = {column.header}" for role, column in rows.columns.items()),
        attempts=attempts(early),
        test_attempts=attempts(~seen) if cut else None,
        recut=recut if rows.periods else None,
        name=name,
        players=roster.players[fitted],
        names=names[fitted],
        successes=first.successes[fitted],
        trials=first.trials[fitted],
        covariates=of_fitted(roster.covariates(early)),
        test_rate=of_fitted(test_rate),
        test_trials=of_fitted(test_trials),
        omissions=tuple(omission for omission in omissions if omission.items),
        rounded=rounded,
        cut=cut,
        origin=origin,
    )


def _match(first: Roster, later: Roster) -> tuple[Record, list[str]]:
    """The later file's record for each first-half player, and its players who are new."""
    position = positions(later.players, first.players)
    if (position < 0).all() and all(len(set(r.names)) == len(r.names) for r in (first, later)):
        # One file has ids and the other only names, which are unique in both.
        position = positions(later.names, first.names)
    known = position >= 0
    if not known.any():
        raise UserError(
            f"{later.rows.table.path}: none of its players, such as {later.players[0]!r}, is in "
            f"{first.rows.table.path}, which has {first.players[0]!r}."
        )
    record = later.record(later.rows.counts)
    successes, trials = np.zeros((2, len(first.players)))
    successes[position[known]], trials[position[known]] = (
        record.successes[known],
        record.trials[known],
    )
    return Record(successes, trials, record.trials_known), later.names[~known].tolist()


def _dropped_rows(roster: Roster) -> list[Omission]:
    """This season's dropped rows, with those that belong to no season."""
    rows, table = roster.rows, roster.rows.table
    above = [str(line) for line in range(1, table.header_line)]
    omissions = [Omission(Reason.ABOVE_HEADER, above, table.path.name)]
    for reason in Reason:
        at = rows.dropped.get(reason, np.empty(0, np.intp))
        if len(at) and (column := rows.columns.get("season")):
            season, own = column.codes[at], column.codes[roster.counted[0]]
            at = at[(season == own) | ~rows.season_values[season]]
        at = np.union1d(at, roster.dropped.get(reason, at))
        labels = zip(rows.lines[at], rows.columns["player"].cells(at), strict=True)
        named = reason in (Reason.NO_COUNTS, Reason.TOTAL, Reason.IN_TOTAL)
        items = [f"{line} ({label})" if named and label else str(line) for line, label in labels]
        omissions.append(Omission(reason, items, table.path.name))
    return omissions
