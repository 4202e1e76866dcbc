"""Add a season's rows up into one record per player, to any point in time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from report.reading.cuts import Calendar
from report.reading.parts import Part, attempts, covariates, teams, totals
from report.reading.players import Roster
from report.season import Omission, Reason, Season, View

MIN_PLAYERS = 2


class TooFewPlayers(Exception):
    pass


@dataclass(frozen=True)
class Stretch:
    """Rows of one file, with the names of their periods."""

    part: Part
    calendar: Calendar | None


@dataclass(frozen=True)
class Ledger:
    """What every view of one season shares."""

    roster: Roster
    minimum: int
    dropped: tuple[Omission, ...]
    describe: Callable[[Sequence[Stretch], Stretch | None], str]
    facts: dict[str, Any]
    """Fields of `Season` that do not depend on the cut."""

    def season(
        self,
        first: Sequence[Stretch],
        second: Stretch | None = None,
        second_has_trials: bool = True,
        halved: bool = False,
    ) -> Season:
        """`halved` says that the report speaks of halves, even if the second is empty."""
        parts, names = [each.part for each in first], self.roster.names
        successes, trials = totals(parts, len(names))
        fitted = trials >= self.minimum
        if parts[0].covariates:
            # A second-half file has no covariates, so its newcomers have none.
            fitted &= totals([part for part in parts if part.covariates], len(names))[1] > 0
        if fitted.sum() < MIN_PLAYERS:
            raise TooFewPlayers(
                f"too few players. Shrinkage needs at least {MIN_PLAYERS} with {self.minimum:,} "
                f"or more trials, and there {'is' if fitted.sum() else 'are'} {fitted.sum()}."
            )
        left_out = {
            Reason.NO_TRIALS: trials == 0,
            Reason.FEW_TRIALS: (trials > 0) & (trials < self.minimum),
        }
        held_out: dict[str, Any] = {}
        if second and second.part.trials.any():
            made, tried = totals([second.part], len(names))
            scored = fitted & (tried >= (self.minimum if second_has_trials else 1))
            left_out[Reason.NO_TEST] = fitted & (tried == 0)
            left_out[Reason.FEW_TEST_TRIALS] = fitted & ~scored & (tried > 0)
            if scored.any():
                held_out = {
                    "test_rate": np.where(scored, made / np.maximum(tried, 1), np.nan)[fitted],
                    "test_trials": tried[fitted] if second_has_trials else None,
                    "test_attempts": attempts([second.part], fitted, scored),
                }
        described = covariates(parts, fitted)
        latest, rosters = teams(parts, fitted)
        omissions = (
            Omission(r, names[who].tolist(), halved=halved)
            for r, who in left_out.items()
            if who.any()
        )
        counted = [*parts, *([second.part] if second else [])]
        return Season(
            players=self.roster.players[fitted],
            names=names[fitted],
            people=self.roster.people[fitted],
            successes=successes[fitted],
            trials=trials[fitted],
            covariates=np.column_stack(list(described.values())) if described else None,
            covariate_names=tuple(described),
            teams=latest,
            rosters=rosters,
            attempts=attempts(parts, fitted, fitted),
            through=_through(first[-1]),
            omissions=(*self.dropped, *omissions),
            rounded=sum(
                int(p.rounded[p.trials > 0].sum()) for p in counted if p.rounded is not None
            ),
            recut=Recut(self, tuple(first), second if second_has_trials else None, halved),
            read_as=self.describe(first, second),
            **held_out,
            **self.facts,
        )


def _through(stretch: Stretch) -> str | None:
    order = stretch.part.order
    return stretch.calendar.name(order.max()) if stretch.calendar and order is not None else None


@dataclass(frozen=True)
class Recut:
    """The other views of a season, made when they are first asked for."""

    ledger: Ledger
    first: tuple[Stretch, ...]
    second: Stretch | None
    halved: bool

    def __call__(self, view: View) -> Season | None:
        if view == "whole":
            later = [self.second] if self.second and len(self.second.part.player) else []
            return self.ledger.season([*self.first, *later]) if self.halved else None
        *earlier, last = self.first
        if last.part.order is None:
            return None
        rest = last.part[last.part.order < last.part.order.max()]
        earlier += [replace(last, part=rest)] if len(rest.player) else []
        try:
            return self.ledger.season(earlier, halved=self.halved) if earlier else None
        except TooFewPlayers:
            return None
