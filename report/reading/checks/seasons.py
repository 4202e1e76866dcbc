"""Seasons look like seasons, and not like a class, a year of birth or a draft."""

import re

from report.errors import quoted
from report.reading.columns.vocabulary import plain
from report.reading.groups import grouped, varies
from report.reading.limits import check_limit
from report.reading.problems import column_flag
from report.reading.rows import Rows

_CLASS = (
    r"(r|rs|redshirt)?[ .-]*(fr|so|jr|sr|gr|fy|soph|grad|freshman|sophomore|junior|senior|graduate"
    r"|[1-6](st|nd|rd|th)( year)?)\.?( ?\(?rs\)?)?"
)


def check_seasons(rows: Rows) -> None:
    column = rows.labels.get("season")
    if column is None:
        return
    if "season" not in rows.roles.named:
        _check_guess(rows)
    if "season" in rows.labels:
        rows.bad(column.missing, lambda row: f"{column.header} is missing")
        check_limit(rows.table.path, "seasons", int(column.used(rows.live).sum()))


def _check_guess(rows: Rows) -> None:
    column = rows.labels["season"][rows.live]
    values = column.distinct()
    is_class = sum(bool(re.fullmatch(_CLASS, each.lower())) for each in values) > len(values) / 2
    headed_year = plain(column.header) in ("year", "yr")
    if not is_class and (len(values) == 1 or not headed_year):
        return
    player = grouped(rows.player.codes[rows.live])
    someone_returns = varies(player, column.codes).any()
    if not someone_returns and is_class:
        del rows.labels["season"]
        return
    crowded = player.max() + 1 >= 4 * len(values)
    if is_class or (not someone_returns and (len(values) > 2 or not crowded)):
        why = "" if someone_returns else ", and no player has two of them"
        rows.doubt(
            f"{column.header} holds {quoted(values, 5)}{why}, so they may not be seasons",
            (column_flag("season", header) for header in ("none", column.header)),
        )
