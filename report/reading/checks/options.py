"""An option about the input takes effect, or it is an error."""

from collections.abc import Sequence

from report.errors import UserError
from report.reading.columns.lookup import no_such_header
from report.reading.formats import holds_several
from report.reading.problems import ask, column_flag
from report.reading.rows import Rows
from report.reading.sifting import is_kept, where_headers
from report.reading.table import Table
from report.settings import Settings


def check_options(tables: Sequence[Table], settings: Settings) -> None:
    table = tables[0]
    if settings.sheet and not any(holds_several(each.path) for each in tables):
        raise UserError(f"{table.path} has no sheets, so leave out --sheet.")
    found = {key for each in tables for key in where_headers(each, settings)}
    for key in settings.where.keys() - found:
        raise UserError(f"{table.place}: {no_such_header(table, key.removesuffix('!'))}")


def check_options_took_effect(files: Sequence[Rows], settings: Settings) -> None:
    data = files[0]
    path = data.table.path
    if settings.split and (data.test_counts or (len(files) == 2 and not files[1].periods)):
        raise UserError(f"{path}: the halves are already apart, so leave out --split.")
    for option in ("split", "order"):
        if getattr(settings, option) and not any(rows.periods for rows in files):
            cause = f"{path}: --{option} needs a column of periods"
            headers = [data.table.headers[at] for at in data.roles.spare]
            raise UserError(ask(cause, [column_flag("period", h) for h in headers[:4] if h]))
    if settings.per_game and data.counts.outcomes:
        raise UserError(f"{path}: each row is one attempt, so leave out --per-game.")
    if settings.running_totals == "yes":
        later = files[-1].test_counts or files[-1].counts
        has_earlier = len(files) == 2 or data.test_counts or data.periods
        if later.outcomes or not later.trials_known or not has_earlier:
            raise UserError(f"{path}: --running-totals needs counts at two times or more.")
    if settings.keep_player and not any(is_kept(rows, rows.name).any() for rows in files):
        raise UserError(
            f"{path}: no row is named {settings.keep_player[0]!r}, so check --keep-player."
        )
