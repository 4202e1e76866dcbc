"""A table's rows as typed columns, with those that are plainly not data set aside."""

from dataclasses import dataclass, field
from math import prod

import numpy as np
import pyarrow as pa

from estimators.counts import Indices
from report.arrays import to_arrow
from report.errors import UserError
from report.reading.columns.counts import Half, as_pairs, read_half, read_outcomes
from report.reading.columns.features import Feature
from report.reading.columns.identity import (
    one_spelling_per_player,
    split_id_suffix,
    without_decimals,
    without_marks,
)
from report.reading.columns.labels import is_id
from report.reading.columns.lookup import find_header, require_header
from report.reading.columns.numbers import Readings, evident_mark, is_text
from report.reading.columns.periods import Periods, read_periods
from report.reading.columns.rates import Reference
from report.reading.columns.roles import Roles
from report.reading.columns.scope import Scope
from report.reading.columns.seasons import one_spelling_per_season
from report.reading.groups import grouped, repeated
from report.reading.sifting import sift, where_headers
from report.reading.table import Column, Table
from report.season import Mask
from report.settings import Settings

Counted = dict[str, list[Column]]


@dataclass(kw_only=True)
class Rows(Scope):
    """One file. The checks drop rows, settle who is who and what came when, and list faults."""

    roles: Roles
    lines: Indices
    player: Column
    has_id: Mask
    """Whether `player` is an id in this row, so that rows which share it are one person's."""
    labels: dict[str, Column]
    """Any of name, season, team, born, frequency and simulated."""
    counts: Half
    test_counts: Half | None
    periods: Periods | None
    described: dict[str, Column]
    """The covariate and difficulty columns, as the user named them."""
    covariates: dict[str, Feature] = field(default_factory=dict)
    difficulty: dict[str, Feature] = field(default_factory=dict)
    _careers: tuple[tuple[Column, Column | None], Indices, Indices] | None = None

    @property
    def name(self) -> Column:
        return self.labels.get("name", self.player)

    @property
    def season(self) -> Indices:
        column = self.labels.get("season")
        return column.codes if column else np.zeros(len(self.live), np.int32)

    @property
    def spare_text(self) -> list[int]:
        return [at for at in self.roles.spare if is_text(self.table.sample[at])]

    @property
    def per_attempt(self) -> bool:
        one_each = (
            self.counts.trials_known and self.counts.trials.max(where=self.live, initial=0) == 1
        )
        return bool(one_each and not self.test_counts)

    def careers(self, at: Indices) -> Indices:
        """These rows grouped by season and player."""
        keys = self.player, self.labels.get("season")
        # Most checks ask for the same rows as the one before.
        if not (
            self._careers and self._careers[0] == keys and np.array_equal(self._careers[1], at)
        ):
            self._careers = keys, at, grouped(self.player.codes[at], self.season[at])
        return self._careers[2]

    def by_period(self, at: Indices, group: Indices) -> Indices:
        """Groups of these rows, divided further by any period."""
        return grouped(group, self.periods.order[at]) if self.periods else grouped(group)


def read_rows(table: Table, roles: Roles, settings: Settings, first: Rows | None) -> Rows:
    """For a second-half file, `first` is the first half's."""
    asked = [*settings.difficulty, *([] if first else settings.covariate)]
    described = {header: require_header(table, header) for header in asked}
    games = None
    if settings.per_game:
        games = (find_header if first else require_header)(table, settings.per_game)
    filters = where_headers(table, settings)
    sources = [*roles.labels.values(), *roles.counts.values(), *roles.test_counts.values()]
    wanted = {at for source in sources for at in source} | {*described.values(), *filters.values()}
    loaded, lines = table.read(sorted(wanted if games is None else wanted | {games}))

    labels = {r: Column.joined([loaded[at] for at in source]) for r, source in roles.labels.items()}
    halves = [
        {role: [loaded[at] for at in source] for role, source in counts.items()}
        for counts in (roles.counts, roles.test_counts)
        if counts
    ]
    by_id = _tidy_labels(labels)
    scope = Scope(table, settings, np.ones(len(lines), dtype=bool))
    cells = [column for half in halves for parts in half.values() for column in parts]
    sift(scope, labels, cells, {key: loaded[at] for key, at in filters.items()}, by_id)
    if "player" not in labels:
        labels["player"] = Column.of("row", to_arrow(np.cumsum(scope.live)).cast(pa.string()))
    if "season" in labels and labels["season"].missing[scope.live].all():
        del labels["season"]

    played = None if games is None else Readings.of(loaded[games], scope.live)
    counts, test_counts = _read_counts(scope, halves, played, labels.get("frequency"), first)
    periods = _read_periods(scope, labels, "period" in roles.named)
    player = labels.pop("player")
    return Rows(
        **vars(scope),
        roles=roles,
        lines=lines,
        player=player,
        has_id=~player.missing if by_id else np.zeros(len(lines), dtype=bool),
        labels=labels,
        counts=counts,
        test_counts=test_counts,
        periods=periods,
        described={header: loaded[at] for header, at in described.items()},
    )


def _tidy_labels(labels: dict[str, Column]) -> bool:
    """One spelling for each player and season. Says whether the player column holds ids."""
    if "season" in labels:
        labels["season"] = one_spelling_per_season(labels["season"])
    if "player" not in labels:
        return False
    by_id = is_id(labels["player"].header)
    if split := split_id_suffix(labels.get("name", labels["player"])):
        labels["name"] = split[1]
        if not by_id:
            labels["player"], by_id = split[0], True
    if by_id:
        labels["player"] = without_decimals(labels["player"])
    if "name" in labels:
        labels["name"] = without_marks(labels["name"])
    labels["player"] = one_spelling_per_player(without_marks(labels["player"]))
    return by_id


def _read_counts(
    scope: Scope,
    halves: list[Counted],
    games: Readings | None,
    times: Column | None,
    first: Rows | None,
) -> tuple[Half, Half | None]:
    success = scope.settings.success
    for at, half in enumerate(halves):
        if list(half) == ["successes"] and not success:
            halves[at] = as_pairs(half["successes"][0], scope.live) or half
    readings = [
        {
            role: [Readings.of(column, scope.live) for column in parts]
            for role, parts in half.items()
        }
        for half in halves
    ]
    everything = (each for half in readings for parts in half.values() for each in parts)
    in_a_locale = scope.table.separator is not None
    scope.mark = scope.settings.decimal or (evident_mark(everything) if in_a_locale else "point")

    if list(halves[0]) == ["successes"]:
        counts = read_outcomes(scope, halves[0]["successes"][0], times, check_words=first is None)
    else:
        heading = first.roles.headings.get("rate") if first else None
        reference = _reference(first.counts, first.live, heading) if first else None
        counts = read_half(scope, readings[0], games, reference)
    if len(halves) == 1:
        return counts, None
    if list(halves[1]) == ["successes"]:
        raise UserError(f"{scope.table.place}: no column holds test_trials. Add one.")
    return counts, read_half(scope, readings[1], None, _reference(counts, scope.live, None))


def _reference(half: Half, live: Mask, heading: str | None) -> Reference:
    average = half.successes.sum(where=live) / max(half.trials.sum(where=live), 1)
    return Reference(float(average), heading, half.in_percent)


def _read_periods(scope: Scope, labels: dict[str, Column], named: bool) -> Periods | None:
    column = labels.pop("period", None)
    if column is None or column.missing[scope.live].all():
        return None
    if not named and not scope.settings.split and column.used(scope.live).sum() > 1:
        # With one row for each player, a date says when he last played, or was born.
        who = (labels[role] for role in ("player", "name") if role in labels)
        if not any(_has_several_rows(each, labels.get("season"), scope.live) for each in who):
            return None
    return read_periods(scope, column)


def _has_several_rows(player: Column, season: Column | None, live: Mask) -> bool:
    keys = [player, season] if season else [player]
    if np.count_nonzero(live) > prod(len(each.values) for each in keys):
        return True
    return bool(repeated(grouped(*(each.codes[live] for each in keys))).any())
