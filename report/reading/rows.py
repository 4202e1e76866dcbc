"""A table's typed rows, and the ways in which they group."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from estimators.counts import Indices
from report.reading.cells import Cells, codes_of
from report.reading.faults import Fault, Problem
from report.reading.groups import group_sum, numbered
from report.reading.questions import PLAYER, Offer, Question
from report.reading.season import Mask
from report.reading.spec import Reading
from report.reading.table import Table
from report.reading.timeline import in_time_order
from report.reading.vocabulary import meaning


@dataclass(frozen=True, eq=False)
class Rows:
    """A table as one reading has it."""

    table: Table
    reading: Reading
    frame: pd.DataFrame
    """The rows that are data, indexed by position in the table.

    It has `player` and `season` as codes, `has_id`, and `successes` and `trials` in the sense of
    `Counts`. As the file allows, it has `test_successes`, `test_trials`, `rounded`, a column for
    each of `roles.LABEL_ROLES`, and `covariate 0`, `difficulty 0` and so on. A mean's standard
    deviation gives `within` and `extra_rows`, to be added to its `scatter` and `rows`.
    """
    parts: pd.DataFrame
    """Likewise the rows that a player's total holds, with no counts. They name the teams."""
    players: pa.Array
    """The text of each code in `player`."""
    names: Cells
    """What to call the player in every row of the table."""
    seasons: list[str | None]
    """The name of each code in `season`."""
    problems: list[Problem]

    @cached_property
    def at(self) -> Indices:
        """Each row's position in the table."""
        return self.frame.index.to_numpy()

    @cached_property
    def by_season(self) -> dict[str | None, pd.DataFrame]:
        """Each season's rows. Those whose season is unreadable have the code −1, and no place."""
        groups: Any = self.frame.groupby("season", sort=False)
        return {self.seasons[code]: own for code, own in groups if code >= 0}

    @cached_property
    def timeline(self) -> dict[str | None, float | None]:
        """Each season's name and time, in time order where the names show one."""
        used = np.sort(self.frame.season.unique())
        names = [name for code in used if code >= 0 and (name := self.seasons[code])]
        return dict(in_time_order(names).items()) if names else {None: None}

    @cached_property
    def entrant(self) -> Indices:
        """For each row, a number for its player in its season."""
        player = self.frame.player.to_numpy()
        return numbered(player, self.frame.season) if len(self.seasons) > 1 else player

    @cached_property
    def has_repeats(self) -> bool:
        """Whether anyone has several rows in a season."""
        return bool(np.bincount(self.entrant).max(initial=0) > 1)

    @cached_property
    def time(self) -> Indices:
        """For each row, a number for its season and period."""
        return numbered(*(self.frame[key] for key in ("season", "period") if key in self.frame))

    @cached_property
    def player_period(self) -> Indices:
        """For each row, a number for its player in its period, or in its season if it has none."""
        return numbered(self.entrant, self.frame.period) if "period" in self.frame else self.entrant

    @cached_property
    def shares_period(self) -> Mask:
        """For each row, whether its player has another in the same period."""
        if not self.has_repeats:
            return np.zeros(len(self.frame), dtype=bool)
        return group_sum(None, self.player_period) > 1

    @cached_property
    def occasion(self) -> Indices:
        """Like `time`, but telling games and stints apart where the file does."""
        games = [self.cells(each) for each in self.reading.spare if meaning(each).role == "game"]
        return numbered(self.time, *games, *self.frame.filter(["stint"]).to_numpy().T)

    @cached_property
    def spare_text(self) -> list[str]:
        """The columns of text that have no role."""
        return list(filter(self.table.is_text, self.reading.spare))

    @property
    def is_log(self) -> bool:
        """Whether each row is one attempt or measurement, so that players are bound to repeat."""
        return self.reading.outcomes or (self.per_attempt and len(self.frame) > 3)

    @cached_property
    def per_attempt(self) -> bool:
        """Whether no row has more than one trial."""
        one_each = self.reading.has_trials and self.frame.trials.max() == 1
        is_counted = self.reading.measure in ("proportion", "mean")
        return bool(one_each and is_counted and not self.reading.test_counts)

    @property
    def questions(self) -> list[Question]:
        """The problems that concern the whole file."""
        return [each for each in self.problems if isinstance(each, Question)]

    @property
    def faults(self) -> list[Fault]:
        """The problems that concern some rows."""
        return [each for each in self.problems if isinstance(each, Fault)]

    @cached_property
    def droppable(self) -> Indices:
        """The rows that are each wrong by themselves, unless most are: then the reading is."""
        faults = [each.rows for each in self.faults if each.droppable]
        bad = self.at[np.isin(self.at, np.concatenate([self.at[:0], *faults]))]
        return bad if 2 * len(bad) < len(self.at) else bad[:0]

    def cells(self, heading: str) -> Cells:
        """Return a column of the table, in the rows that are data."""
        cells = self.table[heading]
        return cells if len(self.frame) == len(cells) else cells.iloc[self.at]

    def seasons_of(self, at: Indices) -> list[str | None]:
        """Return the season of each of these rows of the table, which need not be data."""
        if "season" not in self.reading.labels:
            return [self.seasons[0]] * len(at)
        return [self.seasons[code] for code in codes_of(self.reading.label("season").iloc[at])]

    def with_parts(self) -> pd.DataFrame:
        """Return the frame with the parts of each total that is still among the rows."""
        if not len(self.parts):
            return self.frame
        both = pd.concat([self.frame, self.parts])
        group = numbered(*both.filter(["player", "season", "period"]).to_numpy().T)
        return both[np.isin(group, group[: len(self.frame)])].sort_index()

    def clash(
        self,
        group: Indices,
        wrong: Mask,
        why: str,
        offers: Sequence[Offer],
        heading: str | None = None,
    ) -> Fault:
        """Make a fault of rows that were taken for one player's, and cannot simply be added up.

        Parameters
        ----------
        group : ndarray
            A number for each row. A wrong row conflicts with another of its group.
        wrong : ndarray of bool
        why : str
            Ends the sentence "Both have 'Ann' under Player, …".
        offers : sequence of Offer
        heading : str, optional
            The column in which the two rows differ.
        """
        differing = codes_of(self.cells(heading)) if heading else self.at
        reading = self.reading

        def partner(row: int) -> int:
            own = np.searchsorted(self.at, row)
            return int(self.at[np.argmax((group == group[own]) & (differing != differing[own]))])

        def cause(row: int) -> str:
            who = f"{reading.identity[0].iloc[row]!r} under {reading.heading('player')}"
            if reading.by_id and "name" in reading.labels:
                who += f" ({self.names.iloc[row]})"
            if reading.calendar and group is self.player_period:
                who += f" in {reading.calendar.heading} {reading.label('period').iloc[row]}"
            if not heading:
                return f"both have {who}, {why}"
            values = self.table[heading].iloc[sorted([row, partner(row)])]
            return f"both have {who}, {why}. {heading} is {' and '.join(map(repr, values))}"

        return Fault(self.at[wrong], cause, offers, partner=partner, pick=PLAYER)
