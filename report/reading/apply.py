"""Follow a reading: a table's cells become typed rows. Nothing is guessed here."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from estimators.counts import Floats, Indices
from report.reading.counts import read_counts
from report.reading.names import WITH_SLUG, has_slugs, one_spelling, without_marks
from report.reading.numbers import Mark, is_text, numbers, rough_numbers
from report.reading.questions import Fault, Question, bad_cells, bad_rows
from report.reading.spec import Reading
from report.reading.table import (
    Cells,
    Table,
    codes,
    distinct,
    encoded,
    from_codes,
    fully_match,
    joined,
    looked_up,
    matches,
    missing,
    numbered,
    per_text,
    repeated,
    replaced,
    texts,
    written,
)
from report.reading.times import AFTER_THE_DAY, in_time_order
from report.reading.vocabulary import MADE, OUTCOME, meaning, plain
from report.season import Mask, Reason

# Programs that take years for amounts write 2019.0 or 2,019, and sites add a star.
_YEAR_AS_AMOUNT = r"^(?:(1)[,.\pZ]?([89]\d\d)|(2)[,.\pZ]?(0\d\d))(?:[.,]0+|\*)?$"


@dataclass(frozen=True, eq=False)
class Rows:
    """A table as one reading has it."""

    table: Table
    reading: Reading
    frame: pd.DataFrame
    """The rows that are data, indexed by position in the table.

    It has `player` and `season` as codes, `has_id`, `successes` and `trials` in the sense of
    `Counts`, and as the file allows `test_successes`, `test_trials`, `rounded`, `period`, `stint`,
    `born`, `team` and `group`. A mean's standard deviation gives `within` and `extra_rows`, to be
    added to the `scatter` and `rows` of `Counts`.
    """
    parts: pd.DataFrame
    """Likewise the rows that a player's total holds, with no counts. They name the teams."""
    features: pd.DataFrame
    """The covariates and difficulties of every row of the table."""
    players: pa.Array
    """The text of each code in `player`."""
    names: Cells
    """What to call the player in every row of the table."""
    seasons: list[str | None]
    """The name of each code in `season`."""
    questions: list[Question]

    @cached_property
    def at(self) -> Indices:
        return self.frame.index.to_numpy()

    @cached_property
    def live(self) -> Mask:
        return self.reading.live(len(self.table))

    @cached_property
    def by_season(self) -> dict[str | None, pd.DataFrame]:
        """Less any rows whose season is missing or unreadable, which have the code −1."""
        if len(self.seasons) == 1:
            return {self.seasons[0]: self.frame}
        known = self.frame[self.frame.season >= 0]
        return {
            self.seasons[own.season.iloc[0]]: own for _, own in known.groupby("season", sort=False)
        }

    @cached_property
    def timeline(self) -> dict[str | None, float | None]:
        """Each season's name and time, in time order where the names show one."""
        names = [name for name in self.by_season if name]
        return dict(in_time_order(names).items()) if names else {None: None}

    @cached_property
    def career(self) -> Indices:
        """A number for each player in each season."""
        player = self.frame.player.to_numpy()
        return numbered(player, self.frame.season) if len(self.seasons) > 1 else player

    @cached_property
    def has_repeats(self) -> bool:
        """Whether anyone has several rows in a season."""
        return bool(np.bincount(self.career).max(initial=0) > 1)

    @cached_property
    def visit(self) -> Indices:
        """A number for each player in each period."""
        return numbered(self.career, self.frame.period) if "period" in self.frame else self.career

    @cached_property
    def revisited(self) -> Mask:
        """Whether the player has another row in the same period."""
        return repeated(self.visit) if self.has_repeats else np.zeros(len(self.frame), dtype=bool)

    @cached_property
    def occasion(self) -> Indices:
        """Like `visit`, but telling games and stints apart where the file does."""
        games = [codes(self.cells(h)) for h in self.reading.spare if meaning(h).role == "game"]
        return numbered(self.visit, *games, *self.frame.filter(["stint"]).to_numpy().T)

    @cached_property
    def spare_text(self) -> list[str]:
        return [heading for heading in self.reading.spare if is_text(self.table.sample[heading])]

    @property
    def is_log(self) -> bool:
        return self.reading.outcomes or (self.per_attempt and len(self.frame) > 3)

    @cached_property
    def per_attempt(self) -> bool:
        one_each = self.reading.has_trials and self.frame.trials.max() == 1
        is_counted = self.reading.measure in ("proportion", "mean")
        return bool(one_each and is_counted and not self.reading.test_counts)

    @cached_property
    def droppable(self) -> Indices:
        """The rows that are each wrong by themselves, unless most are: then the reading is."""
        faults = [
            each.rows for each in self.questions if isinstance(each, Fault) and each.droppable
        ]
        bad = self.at[np.isin(self.at, np.concatenate([self.at[:0], *faults]))]
        return bad if 2 * len(bad) < len(self.at) else bad[:0]

    def cells(self, heading: str) -> Cells:
        """A column of the table, in the rows that are data."""
        cells = self.table[heading]
        return cells if len(self.frame) == len(cells) else cells.iloc[self.at]

    def label(self, role: str) -> Cells:
        return label(self.table, self.reading, role)

    def with_parts(self, season: pd.DataFrame) -> pd.DataFrame:
        if not len(parts := self.parts):
            return season
        own = parts[parts.season.isin(season.season[:1]) & parts.player.isin(season.player)]
        return pd.concat([season, own]).sort_index()

    def clash(
        self, group: Indices, wrong: Mask, why: str, ways: Sequence[str], heading: str | None = None
    ) -> Fault:
        """Each `wrong` row conflicts with one of its group that differs under `heading`."""
        differing = codes(self.cells(heading)) if heading else self.at

        def partner(row: int) -> int:
            own = np.searchsorted(self.at, row)
            return int(self.at[np.argmax((group == group[own]) & (differing != differing[own]))])

        def cause(row: int) -> str:
            period = self.label("period") if self.reading.calendar and group is self.visit else None
            when = "" if period is None else f" in {period.name} {period.iloc[row]}"
            return f"both have {self.names.iloc[row]!r}{when}, {why}"

        return Fault(self.at[wrong], cause, ways, partner=partner)


def apply(table: Table, reading: Reading) -> Rows:
    """Read a table.

    Parameters
    ----------
    table : Table
    reading : Reading

    Returns
    -------
    Rows
        Cells that cannot be read as the reading says are among its questions.
    """
    live, questions = reading.live(len(table)), list(reading.questions)
    columns = read_counts(table, reading, live, questions)
    if "player" in reading.labels:
        player, has_id = identify(table, reading)
    else:
        player, has_id = encoded(np.cumsum(live), "row"), np.zeros(len(table), dtype=bool)
    names = label(table, reading, "name") if "name" in reading.labels else player
    if reading.namesakes is not None:
        at = reading.namesakes.index.to_numpy()
        marks = pa.array(reading.namesakes.tolist(), pa.string())
        keys = pc.binary_join_element_wise(written(player.iloc[at]), marks, " ")
        player = _with_texts(player, at, keys)
    columns |= {"player": codes(player), "has_id": has_id, "season": np.zeros(len(table), np.int32)}
    seasons: list[str | None] = [None]
    if "season" in reading.labels:
        season = label(table, reading, "season")
        seasons = texts(season).to_pylist()
        questions += bad_rows(missing(season), f"{season.name} is missing")
        # One slip among years would be a season of its own, and leave them all in no order.
        odd = ~matches(season, r"\d.*")
        odd = odd if odd[live].mean() < 0.25 else missing(season)
        questions += bad_cells(season, odd & ~missing(season), "which is no season like the others")
        columns["season"] = np.where(odd, -1, codes(season)) if odd.any() else codes(season)
    if calendar := reading.calendar:
        cells = label(table, reading, "period")
        columns["period"] = looked_up(cells, calendar.moments)
        why = "which is not a half, week, month or date like the others"
        questions += bad_cells(cells, np.isnan(columns["period"]), why)
    if "stint" in reading.labels:
        columns["stint"] = rough_numbers(label(table, reading, "stint"))
    if "born" in reading.labels:
        columns["born"] = _births(label(table, reading, "born"))

    frame = pd.DataFrame(columns, copy=False)
    if "team" in reading.labels:
        frame["team"] = _categories(label(table, reading, "team"), slice(None))
        frame.loc[reading.totals.tolist(), "team"] = None
    if "group" in reading.labels:
        frame["group"] = _categories(group := label(table, reading, "group"), live)
        questions += bad_rows(missing(group), f"the group {group.name} is missing")
    features, mark = {}, reading.decimal
    for what, headings in (("covariate", reading.covariates), ("difficulty", reading.difficulty)):
        for heading in headings:
            cells, is_category = table[heading], heading in reading.categories
            features[heading] = _categories(cells, live) if is_category else _amounts(cells, mark)
            questions += bad_rows(missing(cells), f"the {what} {heading} is missing")
            unread = pd.isna(features[heading]) & ~missing(cells)
            questions += bad_cells(cells, unread, "which is not a number like the others")
    parts = frame.iloc[reading.left_out.get(Reason.IN_TOTAL, [])].copy()
    parts[parts.filter(regex="successes|trials|within|extra").columns] = 0.0
    frame = frame if live.all() else frame[live]
    described = pd.DataFrame(features, copy=False)
    return Rows(table, reading, frame, parts, described, texts(player), names, seasons, questions)


def label(table: Table, reading: Reading, role: str) -> Cells:
    """A role's cells in every row of the table, with one spelling for each thing."""
    source, filled = reading.labels[role], role in reading.filled_down

    def make() -> Cells:
        cells = joined([table[heading] for heading in source])
        if filled:
            above = pd.Series(codes(cells)).mask(matches(cells, "")).ffill().fillna(codes(cells)[0])
            cells = from_codes(above.to_numpy(), texts(cells), cells.name)
        if role == "season":
            years = replaced(cells, _YEAR_AS_AMOUNT, r"\1\2\3\4")
            return replaced(years, r"^(\d{4})[–—](\d+)$", r"\1-\2")
        if role == "period":
            return replaced(cells, AFTER_THE_DAY, "")
        if role in ("player", "name") and has_slugs(cells):
            cells = replaced(cells, WITH_SLUG, r"\2" if role == "player" else r"\1")
        return without_marks(cells) if role in ("player", "name") else cells

    return table.once((role, source, filled), make)


def player_seasons(table: Table, reading: Reading) -> Indices:
    """A number for each player's label in each season, in every row of the table."""
    roles = (role for role in ("player", "season") if role in reading.labels)
    return numbered(*(codes(label(table, reading, role)) for role in roles))


def identify(table: Table, reading: Reading) -> tuple[Cells, Mask]:
    """Each row's player, and whether that is an id."""

    def make() -> tuple[Cells, Mask]:
        player = label(table, reading, "player")
        if not reading.by_id:
            return one_spelling(player), np.zeros(len(table), dtype=bool)
        # Sites give a negative id to the row for a league's average.
        has_id = ~missing(player) & ~per_text(player, lambda each: pc.starts_with(each, "-999"))
        if fully_match(written(player[has_id].head(200)), r"\d+\.0").all():
            player = replaced(player, r"^(\d+)\.0$", r"\1")  # As pandas writes them beside a blank.
        player = one_spelling(player)
        if has_id.all() or "name" not in reading.labels:
            return player, has_id
        # A row without an id goes by its name, which stands for an id only if it has just one.
        name = one_spelling(label(table, reading, "name"))
        known = pd.DataFrame({"name": codes(name), "id": codes(player)})[has_id].drop_duplicates()
        only = known.drop_duplicates("name", keep=False).set_index("name").id
        at = np.flatnonzero(~has_id)
        ids = pa.array(only.reindex(codes(name)[at]).astype("Int64"))
        keys = pc.coalesce(texts(player).take(ids), written(name.iloc[at]))
        return _with_texts(player, at, keys), has_id

    who = reading.labels["player"], reading.labels.get("name")
    return table.once((who, reading.by_id, reading.filled_down), make)


def _with_texts(cells: Cells, at: Indices, new: pa.Array) -> Cells:
    coded = pa.concat_arrays([texts(cells), new]).dictionary_encode()
    positions = codes(cells).copy()
    positions[at] = len(texts(cells)) + np.arange(len(at))
    return from_codes(coded.indices.to_numpy()[positions], coded.dictionary, cells.name)


def is_age(heading: object) -> bool:
    return plain(str(heading)) == "age"


def _births(cells: Cells) -> Floats:
    """The year of birth, or minus the age, which may be written with its days as 24-101."""
    if is_age(cells.name):
        return -numbers(replaced(cells, r"^(\d+)[-.,]\d{3}$", r"\1"), None)
    return numbers(replaced(cells, r"^.*?((?:18|19|20)\d\d).*$|^.*$", r"\1"), None)


def _categories(cells: Cells, rows: Mask | slice) -> pd.Categorical:
    levels = pa.array(sorted(distinct(cells, rows)), pa.string())
    levels = levels.filter(~missing(encoded(levels, None)))
    position = per_text(cells, lambda each: pc.index_in(each, levels).fill_null(-1))
    return pd.Categorical.from_codes(position, pd.Index(levels.to_pylist(), dtype=object))


def _amounts(cells: Cells, mark: Mark) -> Floats:
    """Numbers, with 1 and 0 for yes and no."""
    values = rough_numbers(cells, mark)
    return np.where(np.isnan(values) & matches(cells, OUTCOME), matches(cells, MADE), values)
