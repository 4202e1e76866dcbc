"""Test every guess about a file against the rest of its data.

A check changes the reading where the evidence is clear. Otherwise it leaves a doubt, which stops
the whole file, or a fault, which stops the seasons that it touches. Each names its way out.
"""

from collections.abc import Sequence

from report.reading.checks.faults import drop_bad_rows, refuse_doubts
from report.reading.checks.features import check_features
from report.reading.checks.ids import check_ids
from report.reading.checks.matching import match_players
from report.reading.checks.player_totals import drop_player_totals
from report.reading.checks.repeats import check_repeats
from report.reading.checks.running_totals import check_running_totals
from report.reading.checks.seasons import check_seasons
from report.reading.checks.second_half import check_second_half
from report.reading.checks.summaries import drop_summaries
from report.reading.checks.time_order import check_periods, put_in_order
from report.reading.checks.trials import check_trials
from report.reading.rows import Rows


def check(files: Sequence[Rows]) -> None:
    """`files` is the data, and then any second-half file."""
    check_ids(files)
    for rows in files:
        check_seasons(rows)
        check_trials(rows)
        put_in_order(rows)
        drop_player_totals(rows)
        drop_summaries(rows)
        check_periods(rows)
    check_features(files)
    for rows in files:
        drop_bad_rows(rows)
        check_repeats(rows)
    data, test = files[0], files[1] if len(files) > 1 else None
    if test:
        match_players(data, test)
        check_second_half(data, test)
    check_running_totals(data, test)
    for rows in files:
        drop_bad_rows(rows)
    refuse_doubts(files)
