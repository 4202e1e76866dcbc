"""A season's rows once they are checked: all that is needed to add them up to any point in time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from estimators.counts import Floats, Indices
from report.reading.columns.counts import Half
from report.reading.columns.features import Feature
from report.reading.groups import firsts, grouped, members, repeated
from report.reading.rows import Rows
from report.reading.table import Column
from report.season import Attempts, Categories, Mask, Texts


@dataclass(frozen=True)
class Part:
    """Some rows of one file, with one half's counts."""

    player: Indices
    """A position in the season's roster."""
    successes: Floats
    trials: Floats
    rounded: Mask | None
    order: Floats | None
    team: Column | None
    covariates: Mapping[str, Feature]
    difficulty: Mapping[str, Feature]

    @classmethod
    def of(cls, rows: Rows, half: Half, at: Indices, player: Indices) -> "Part":
        """Rows that are not live, being parts of a total, give their team and no counts."""
        order, team = rows.periods.order if rows.periods else None, rows.labels.get("team")
        columns = half.successes, half.trials, half.rounded, order, team
        part = cls(rows.player.codes, *columns, rows.covariates, rows.difficulty)[at]
        dropped = ~rows.live[at]
        part.successes[dropped] = part.trials[dropped] = 0
        return replace(part, player=player)

    def __getitem__(self, rows: Indices | Mask) -> "Part":
        return Part(
            self.player[rows],
            self.successes[rows],
            self.trials[rows],
            None if self.rounded is None else self.rounded[rows],
            None if self.order is None else self.order[rows],
            None if self.team is None else self.team[rows],
            {header: feature[rows] for header, feature in self.covariates.items()},
            {header: feature[rows] for header, feature in self.difficulty.items()},
        )


def totals(parts: Sequence[Part], players: int) -> tuple[Floats, Floats]:
    """Each player's successes and trials."""
    successes, trials = np.zeros((2, players))
    for part in parts:
        successes += np.bincount(part.player, part.successes, players)
        trials += np.bincount(part.player, part.trials, players)
    return successes, trials


def covariates(parts: Sequence[Part], kept: Mask) -> dict[str, Floats]:
    """Each one's mean over a player's trials in these rows alone, with categories as shares."""
    parts = [part[kept[part.player] & (part.trials > 0)] for part in parts if part.covariates]
    if not parts:
        return {}
    player, weight = (
        np.concatenate([getattr(p, name) for p in parts]) for name in ("player", "trials")
    )
    columns: dict[str, Floats] = {}
    for header in parts[0].covariates:
        feature = _end_to_end([part.covariates[header] for part in parts])
        if isinstance(feature, Categories):
            for code in np.unique(feature.codes):
                columns[f"{header}: {feature.levels[code]}"] = 1.0 * (feature.codes == code)
        else:
            columns[header] = feature
    trials = np.bincount(player, weight, len(kept))[kept]
    return {
        k: np.bincount(player, weight * x, len(kept))[kept] / trials for k, x in columns.items()
    }


def attempts(parts: Sequence[Part], kept: Mask, among: Mask) -> Attempts | None:
    """The attempts of those `among` the kept players, who are numbered among all that are kept."""
    parts = [part[among[part.player] & (part.trials > 0)] for part in parts if part.difficulty]
    if not parts:
        return None
    return Attempts(
        (np.cumsum(kept) - 1)[np.concatenate([part.player for part in parts])],
        np.concatenate([part.successes for part in parts]),
        {
            name: _end_to_end([part.difficulty[name] for part in parts])
            for name in parts[0].difficulty
        },
    )


def _end_to_end(features: Sequence[Feature]) -> Feature:
    if categories := [each for each in features if isinstance(each, Categories)]:
        return Categories(np.concatenate([each.codes for each in categories]), categories[0].levels)
    return np.concatenate([each for each in features if not isinstance(each, Categories)])


def teams(parts: Sequence[Part], kept: Mask) -> tuple[Texts | None, dict[str, Indices]]:
    """Each kept player's latest team, and all who played for each team."""
    columns, players, position = [], [], np.cumsum(kept) - 1
    for part in parts:
        if part.team:
            at = np.flatnonzero(kept[part.player] & ~part.team.missing)
            at = at if part.order is None else at[np.argsort(part.order[at], kind="stable")]
            columns.append(part.team[at])
            players.append(position[part.player[at]])
    if not sum(map(len, players)):
        return None, {}
    team, player = Column.stacked(columns), np.concatenate(players)
    last = np.full(kept.sum(), -1)
    np.maximum.at(last, player, np.arange(len(player)))
    latest = team[last].cells()
    latest[last < 0] = ""
    spells = (
        firsts(grouped(player, team.codes)) if repeated(player).any() else np.arange(len(player))
    )
    squads = (spells[each] for each in members(team.codes[spells]))
    return latest, dict(sorted((team.cell(s[0]), np.sort(player[s])) for s in squads))
