"""`shrinkage predict`, `evaluate` and `compare`: numbers on standard output."""

import shutil
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

import pyarrow as pa

from estimators import METHODS, CannotFit, Fit
from estimators.methods.auto.model import WINDOW
from report.cli import remarks
from report.cli.refusals import check_options
from report.errors import UserError, quoted
from report.findings.scoring import judge
from report.fitting import NO_HISTORY, League
from report.fitting.choosing import find_player
from report.reading import read_input
from report.reading.messages import tell_about_input
from report.season import Failure, Season
from report.settings import Settings
from report.settings.load import refuse
from report.tables import export, results
from report.tables.columns import repeated, stacked
from report.tables.text import as_text, side_by_side
from report.terminal import note

T = TypeVar("T")
# What a projection is measured against, unless the user names others.
_BASELINES = "marcel", "mle", "mean"


def _text(table: pa.Table) -> str:
    """Cut to the terminal's width. A pipe gets one line per row."""
    return as_text(table, shutil.get_terminal_size().columns if sys.stdout.isatty() else None)


class _Run:
    """One command: its data, its estimators, and whether anything that was asked for failed."""

    def __init__(self, settings: Settings, command: str, defaults: Sequence[str]) -> None:
        self.settings, self.failed = settings, False
        self.league = league = League(read_input(settings), settings)
        named = [league.checked(method) for method in settings.estimator]
        extra = () if command == "compare" else league.extra
        self.methods = list(dict.fromkeys([*(named or defaults), *extra]))
        self.named = {*named, *extra}
        check_options(settings, command, self.methods)

    def announce(
        self, chosen: Sequence[Season | Failure], view: Callable[[Season], Season]
    ) -> list[Season]:
        """Say what was read and what could not be, and return the view of each season chosen."""
        read = self.league.read
        views = [view(each) if isinstance(each, Season) else each for each in chosen]
        tell_about_input(replace(read, seasons=views), self.settings.min_trials)
        for failure in (each for each in chosen if isinstance(each, Failure)):
            note(f"Error: {failure}")
            self.failed = True
        # Where only the latest season is wanted, the others matter only as its history.
        if len(chosen) < len(read.seasons) and self.settings.history == "on":
            for failure in (s for s in read.seasons[-WINDOW - 1 :] if isinstance(s, Failure)):
                note(f"{failure} It is not used as history.")
        for each in chosen if self.settings.next else ():
            if isinstance(each, Season) and each.scored and each.test_trials is None:
                note(str(Failure(each.name, "The second half has no trials, so it is not used.")))
        return [each for each in views if isinstance(each, Season)]

    def each_method(self, season: Season, make: Callable[[Season, str], T]) -> list[T]:
        """An estimator may decline, but that is a failure if it was asked for by name."""
        made = []
        for method in self.methods:
            if method in self.named or method != NO_HISTORY or self.league.has_history(season):
                try:
                    made.append(make(season, method))
                except CannotFit as refusal:
                    note(str(Failure(season.name, f"{method} is left out: {refusal}.")))
                    self.failed |= method in self.named
        self.failed |= not made
        return made

    def finish(self, tables: Iterable[pa.Table], text: Callable[[pa.Table], str] = _text) -> int:
        if not (listed := list(tables)):
            return 1
        table = stacked(listed)
        if self.settings.format == "table":
            print(text(table))
        else:
            write = export.write_csv if self.settings.format == "csv" else export.write_json
            write(table, sys.stdout.buffer)
        sys.stdout.flush()
        return int(self.failed)


def predict(settings: Settings) -> int:
    run = _Run(settings, "predict", ["auto"])
    league, tables = run.league, []
    latest: list[Fit] = []
    for season in run.announce(league.wanted(), league.standing):
        if (rows := league.shown(season)) is not None and not len(rows):
            continue
        if settings.next and (projections := run.each_method(season, league.project)):
            tables.append(results.projection_table(league, projections))
            latest = [each.fit for each in projections]
        elif not settings.next and (fits := run.each_method(season, league.fit)):
            tables.append(results.prediction_table(league, season, fits))
            latest = fits
    if settings.attempts and latest and not any(fit.has_intervals for fit in latest):
        refuse(settings, "attempts", "needs an estimator that gives intervals, such as auto.")
    for remark in [*remarks.on_columns(settings), *remarks.on_effects(latest)] if tables else ():
        note(remark)
    return run.finish(tables)


def evaluate(settings: Settings) -> int:
    if settings.next:
        return _evaluate_projections(settings)
    run = _Run(settings, "evaluate", [*METHODS, NO_HISTORY])
    tables = []
    for season in run.announce(run.league.read.seasons, lambda season: season):
        if not season.scored:
            cause = f"{quoted(season.origin.files)} gives no second half to score against."
            has_past = run.league.earlier(season, "marcel")
            ways = "--next to score projections" if has_past else "--test FILE"
            note(f"{Failure(season.name, cause)} Add {ways}, or use `shrinkage predict`.")
        elif fits := run.each_method(season, run.league.fit):
            scoring = judge(run.league, season, {fit.method: fit for fit in fits})
            tables.append(results.loss_table(scoring))
    return run.finish(tables)


def _evaluate_projections(settings: Settings) -> int:
    without = [NO_HISTORY] if settings.history == "on" else []
    run = _Run(settings, "evaluate", ["auto", *without, *_BASELINES])
    run.announce(run.league.read.seasons, Season.whole)
    if not (backtests := run.league.backtests(run.methods)):
        raise UserError(
            "There is no projection to score: that takes an earlier season with some of the same "
            "players, and a season column that says which came first."
        )
    for test in backtests:
        for method in (each for each in run.methods if each not in test.scores):
            note(f"Season {test.target.name}: {method} is left out: it cannot fit the one before.")
            run.failed |= method in run.named

    def with_total(table: pa.Table) -> str:
        pooled = results.pooled_backtest_table(run.league.backtests([*run.methods, "marcel"]))
        return f"{_text(table)}\n\nAll seasons together:\n{as_text(pooled)}"

    return run.finish([results.backtest_table(backtests)], with_total if backtests[1:] else _text)


def compare(settings: Settings, a: str, b: str) -> int:
    run = _Run(settings, "compare", ["auto"])
    league, tables, texts = run.league, [], []
    for season in run.announce(league.wanted(latest=True), league.standing):
        pair = [find_player(typed, season, league.read) for typed in (a, b)]
        if pair[0] == pair[1]:
            raise UserError(f"{a!r} and {b!r} are the same: {season.names[pair[0]]!r}.")
        for name, fit, players in run.each_method(season, partial(_both, league, pair)):
            table = results.difference_table(league, season, fit, pair)
            tables.append(table.add_column(0, "season", repeated(name, 1)))
            texts.append(
                f"{side_by_side(players)}\n\n{remarks.on_difference(league, season, table)}"
            )
    for remark in remarks.on_columns(settings) if tables else ():
        note(remark)
    return run.finish(tables, lambda _: "\n\n".join(texts))


def _both(
    league: League, pair: list[int], season: Season, method: str
) -> tuple[str | None, Fit, pa.Table]:
    """The season that is estimated, the fit, and the two players' rows."""
    name: str | None
    if league.settings.next:
        projection = league.project(season, method)
        name, fit = projection.name, projection.fit
        rows = results.projection_table(league, [projection], pair)
    else:
        name, fit = season.name, league.fit(season, method)
        rows = results.prediction_table(league, season, [fit], pair)
    if not fit.has_intervals:
        raise UserError(f"{method} gives no intervals, so it cannot compare two players. Use auto.")
    return name, fit, rows
