"""Follow a reading: a table's cells become typed rows. Nothing is guessed here."""

import re
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from estimators.counts import Floats, Indices
from report.reading.cells import (
    BLANK,
    Cells,
    codes_of,
    distinct,
    is_missing,
    looked_up,
    matches,
    overwritten,
    per_text,
    positions,
    replaced,
    row_texts,
    texts_of,
)
from report.reading.counts import read_counts
from report.reading.faults import Problem, bad_cells, bad_rows
from report.reading.numbers import Mark, numbers, rough_numbers
from report.reading.roles import LABEL_ROLES
from report.reading.rows import Rows
from report.reading.season import Mask, Reason
from report.reading.spec import Reading
from report.reading.vocabulary import MADE, OUTCOME, plain

_Columns = dict[str, Any]
_NO_TEAM = f"{BLANK}|[-–—.]+"


def apply(reading: Reading) -> Rows:
    """Read a table as the reading says.

    Parameters
    ----------
    reading : Reading

    Returns
    -------
    Rows
        Cells that cannot be read in that way are among its problems.
    """
    problems = list(reading.problems)
    columns = read_counts(reading, problems)
    player, has_id = reading.identity
    names = reading.label("name") if "name" in reading.labels else player
    player = _with_namesakes_marked(player, reading.namesakes)
    seasons, season_codes = _seasons(reading, problems)
    columns |= {"player": codes_of(player), "has_id": has_id, "season": season_codes}
    columns |= _labels(reading, problems) | _features(reading, problems)

    frame = pd.DataFrame(columns, copy=False)
    counts = (name for name in columns if re.search("successes|trials|within|extra", name))
    parts = frame.iloc[reading.left_out.get(Reason.IN_TOTAL, [])]
    parts = parts.assign(**dict.fromkeys(counts, 0.0))
    frame = frame if reading.live.all() else frame[reading.live]
    return Rows(reading.table, reading, frame, parts, texts_of(player), names, seasons, problems)


def _with_namesakes_marked(player: Cells, marks: "pd.Series[str] | None") -> Cells:
    """Add what tells namesakes apart, as in "Li (born 1990)"."""
    if marks is None:
        return player
    rows = marks.index.to_numpy()
    names = row_texts(player.iloc[rows])
    additions = pa.array(marks.tolist(), pa.string())
    return overwritten(player, rows, pc.binary_join_element_wise(names, additions, " "))


def _seasons(reading: Reading, problems: list[Problem]) -> tuple[list[str | None], Indices]:
    """Return the seasons' names, and each row's position among them, or −1 if it has none."""
    if "season" not in reading.labels:
        return [None], np.zeros(len(reading.table), np.int32)
    season = reading.label("season")
    missing = is_missing(season)
    problems += bad_rows(missing, f"{season.name} is missing")
    # One slip among years would be a season of its own, and leave them all in no order.
    odd = ~matches(season, r"\d.*")
    odd = odd if odd[reading.live].mean() < 0.25 else missing
    problems += bad_cells(season, odd & ~missing, "which is no season like the others")
    return texts_of(season).to_pylist(), np.where(odd, -1, codes_of(season))


def _labels(reading: Reading, problems: list[Problem]) -> _Columns:
    """Read the columns that describe a row, other than its player and its season."""
    columns: _Columns = {}
    for role in filter(reading.labels.__contains__, LABEL_ROLES):
        if LABEL_ROLES[role].holds == "numbers":
            columns[role] = rough_numbers(without_days(reading.label(role)))
        elif LABEL_ROLES[role].holds == "categories":
            columns[role] = _categories(reading.label(role), reading.live)
    if reading.calendar:
        period = reading.label("period")
        columns["period"] = looked_up(period, reading.calendar.moments)
        why = "which is not a half, week, month or date like the others"
        problems += bad_cells(period, np.isnan(columns["period"]), why)
    if "born" in reading.labels:
        columns["born"] = _births(reading.label("born"))
    if "team" in reading.labels:
        columns["team"] = _categories(reading.label("team"), missing=_NO_TEAM)
        columns["team"][reading.totals] = None
    if "group" in reading.labels:
        group = reading.label("group")
        columns["group"] = _categories(group, reading.live)
        problems += bad_rows(is_missing(group, BLANK), f"the group {group.name} is missing")
    return columns


def _features(reading: Reading, problems: list[Problem]) -> _Columns:
    """Read the covariates and the difficulties."""
    columns: _Columns = {}
    for what, headings in (("covariate", reading.covariates), ("difficulty", reading.difficulty)):
        for number, heading in enumerate(headings):
            cells = reading.table[heading]
            if heading in reading.categories:
                values = _categories(cells, reading.live)
                missing = is_missing(cells, BLANK)
            else:
                values = _amounts(cells, reading.decimal)
                missing = is_missing(cells)
            problems += bad_rows(missing, f"the {what} {heading} is missing")
            unread = pd.isna(values) & ~missing
            problems += bad_cells(cells, unread, "which is not a number like the others")
            columns[f"{what} {number}"] = values
    return columns


def is_age(heading: object) -> bool:
    """Say whether a column is headed Age."""
    return plain(str(heading)) == "age"


def without_days(cells: Cells) -> Cells:
    """Cut the days off an age that is written as 24-101."""
    return replaced(cells, r"^(\d\d)-\d{3}$", r"\1")


def _births(cells: Cells) -> Floats:
    """Return the year of birth, or minus the age."""
    if is_age(cells.name):
        return -np.floor(numbers(without_days(cells), None))
    return numbers(replaced(cells, r"^.*?((?:18|19|20)\d\d).*$|^.*$", r"\1"), None)


def _categories(cells: Cells, rows: Mask | bool = True, missing: str = BLANK) -> Any:
    """Return a Categorical of the values that occur in these rows, in sorted order."""
    levels = sorted(distinct(cells[rows & ~is_missing(cells, missing)]))
    position = per_text(cells, lambda texts: positions(texts, pa.array(levels, pa.string())))
    return pd.Categorical.from_codes(position, pd.Index(levels, dtype=object))


def _amounts(cells: Cells, mark: Mark) -> Floats:
    """Return numbers, with 1 and 0 for yes and no."""
    values = rough_numbers(cells, mark)
    return np.where(np.isnan(values) & matches(cells, OUTCOME), matches(cells, MADE), values)
