"""`shrinkage predict`, `evaluate` and `compare`: numbers on standard output."""

import shutil
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

import pandas as pd

from estimators import LAB, METHODS, CannotFit, Fit
from estimators.methods.auto import WINDOW
from report.cli import remarks
from report.errors import UserError, quoted
from report.findings.scoring import judge
from report.fitting import NO_HISTORY, League
from report.fitting.choosing import find_player
from report.fitting.held_out import name_after
from report.fitting.options import ignored_options
from report.reading import read_input
from report.reading.messages import describe_failures, tell_about_input
from report.reading.season import Failure, Season
from report.settings import Settings, Words
from report.settings.load import refuse
from report.tables import export, results
from report.tables.text import as_text, side_by_side
from report.terminal import note

T = TypeVar("T")
# What a projection is measured against, unless the user names others.
_BASELINES = "marcel", "mle", "mean"


def _text(table: pd.DataFrame) -> str:
    """The table as text, folded to the terminal's width. A pipe gets one line per row."""
    return as_text(table, shutil.get_terminal_size().columns if sys.stdout.isatty() else None)


class _Command:
    """One run of a command: its data, its estimators, and whether anything asked for failed."""

    def __init__(self, settings: Settings, command: str, defaults: Sequence[str]) -> None:
        self.settings = settings
        self.failed = False
        # The league would take these as a report does. But this may be another file than the one
        # whose columns the project renames, and a command may have any number of estimators.
        for_reports = {"words": Words(), "estimator": []}
        self.league = League(read_input(settings), settings.model_copy(update=for_reports))
        named = [self.league.checked(method) for method in settings.estimator]
        chosen = named or [method for method in defaults if self.league.takes(method)]
        extra = () if command == "compare" else self.league.extra
        self.methods = list(dict.fromkeys([*chosen, *extra]))
        self.named = {*named, *extra}
        self._check_options(command)

    def _check_options(self, command: str) -> None:
        """Refuse the flags that these estimators could not honour."""
        methods = ["auto" if name == NO_HISTORY else name for name in self.methods]
        for option, advice in ignored_options(self.settings, self.league.read, methods).items():
            # `evaluate` scores every estimator's held-out attempts by their difficulty.
            if (command, option) != ("evaluate", "difficulty"):
                refuse(self.settings, option, f"has no effect here. {advice}")
        if not any(name in METHODS and METHODS[name].has_intervals for name in methods):
            for option in ("attempts", "level"):
                cause = "needs an estimator that gives intervals, such as auto."
                refuse(self.settings, option, cause)
        if self.settings.next:
            refuse(self.settings, "split", "has no effect with --next, which uses whole seasons.")

    def announce(
        self, chosen: Sequence[Season | Failure], view: Callable[[Season], Season]
    ) -> list[Season]:
        """Say what was read and what could not be, and return the view of each season chosen."""
        views = [view(each) if isinstance(each, Season) else each for each in chosen]
        tell_about_input(replace(self.league.read, seasons=views), self.settings.min_trials)
        for message in describe_failures(each for each in chosen if isinstance(each, Failure)):
            note(f"Error: {message}")
            self.failed = True
        for season in (each for each in chosen if isinstance(each, Season)):
            if self.settings.next and season.scored and season.test_trials is None:
                _note_on(season, "The second half has no trials, so it is not used.")
        if len(chosen) < len(self.league.read.seasons):
            self._announce_missing_history()
        return [each for each in views if isinstance(each, Season)]

    def _announce_missing_history(self) -> None:
        """Where only the latest season is wanted, the others matter only as its history."""
        if self.settings.history == "on":
            recent = self.league.read.seasons[-WINDOW - 1 :]
            for message in describe_failures(each for each in recent if isinstance(each, Failure)):
                note(f"Not used as history: {message}")

    def each_method(self, season: Season, make: Callable[[Season, str], T]) -> list[T]:
        """What `make` gives for each estimator.

        An estimator may decline the data. That is a failure if the user named it.
        """
        made = []
        for method in self.methods:
            same_as_auto = method == NO_HISTORY and not self.league.has_history(season, "auto")
            if same_as_auto and method not in self.named:
                continue
            try:
                made.append(make(season, method))
            except CannotFit as refusal:
                _note_on(season, f"{method} is left out: {refusal}.")
                self.failed |= method in self.named
        self.failed |= not made
        return made

    def finish(
        self, tables: Sequence[pd.DataFrame], text: Callable[[pd.DataFrame], str] = _text
    ) -> int:
        """Print the tables as one, in the format chosen, and return the exit status."""
        if not tables:
            return 1
        table = results.stacked(tables)
        if self.settings.format == "table":
            print(text(table))
        elif self.settings.format == "csv":
            export.write_csv(table, sys.stdout.buffer)
        else:
            export.write_json(table, sys.stdout.buffer)
        sys.stdout.flush()
        return int(self.failed)


def _note_on(season: Season, message: str) -> None:
    note(f"Season {season.name}: {message}" if season.name else message)


def predict(settings: Settings) -> int:
    """Print each player's estimate in each season, and return the exit status."""
    run = _Command(settings, "predict", ["auto"])
    league = run.league
    # Of the columns that are slow to compute, a terminal shows only the next attempts.
    full = settings.format != "table" or bool(settings.attempts)
    tables = []
    last_fitted = None
    for season in run.announce(league.wanted(), league.fitted_rows):
        rows = league.shown(season)
        if rows is not None and len(rows) == 0:
            continue
        estimates = run.each_method(season, partial(_estimate, league, rows=rows, full=full))
        if estimates:
            tables += [table for _, table in estimates]
            last_fitted = season, estimates
    if last_fitted:
        _explain(league, *last_fitted)
        if settings.format == "table":
            note("--format csv has more columns, such as weights and the ranks' intervals.")
    return run.finish(tables, lambda table: _text(results.main_columns(table)))


def _explain(league: League, season: Season, estimates: Sequence[tuple[Fit, pd.DataFrame]]) -> None:
    for remark in remarks.about_columns(league, season):
        note(remark)
    for remark in remarks.about_noise(league, season):
        note(remark)
    for remark in remarks.about_unranked(league, season, estimates[0][1]):
        _note_on(season, remark)
    for fit, _ in estimates:
        for remark in remarks.about_covariates(league, fit):
            note(remark)
        for remark in (*remarks.about_pooled_effect(fit), *remarks.about_regression(fit)):
            _note_on(season, remark)


def _estimate(
    league: League, season: Season, method: str, rows: results.Rows, full: bool = True
) -> tuple[Fit, pd.DataFrame]:
    """A fit to the season, or with --next its projection, and those rows of its table."""
    if league.settings.next:
        projection = league.project(season, method)
        return projection.fit, results.projection_table(league, [projection], rows, full)
    fit = league.fit(season, method)
    return fit, results.prediction_table(league, season, [fit], rows, full)


def evaluate(settings: Settings) -> int:
    """Print each estimator's losses on held-out data, and return the exit status."""
    if settings.next:
        return _evaluate_projections(settings)
    # An answer key's ranks and adjusted p hold only among the estimators of the student's report.
    run = _Command(settings, "evaluate", LAB if settings.variant else [*METHODS, NO_HISTORY])
    league = run.league
    tables = []
    for season in run.announce(league.read.seasons, lambda season: season):
        if not season.scored:
            has_past = league.has_history(season, "marcel")
            remedy = "--next to score projections" if has_past else "--test FILE"
            cause = f"{quoted(season.origin.files)} gives no second half to score against."
            _note_on(season, f"{cause} Add {remedy}, or use `shrinkage predict`.")
            continue
        fits = run.each_method(season, league.fit)
        if fits:
            scoring = judge(league, season, {fit.method: fit for fit in fits})
            tables.append(results.loss_table(scoring))
    if any(table.filter(like="_star").isna().any(axis=None) for table in tables):
        hint = " The paper's threshold is --min-trials 11." if settings.min_trials < 11 else ""
        note(f"Brown's criteria are left empty where noise swamps them.{hint}")
    return run.finish(tables)


def _evaluate_projections(settings: Settings) -> int:
    without = [NO_HISTORY] if settings.history == "on" else []
    run = _Command(settings, "evaluate", ["auto", *without, *_BASELINES])
    run.announce(run.league.read.seasons, Season.whole)
    backtests = run.league.backtests(run.methods)
    if not backtests:
        raise UserError(
            "There is no projection to score: that takes an earlier season with some of the same "
            "players, and a season column that says which came first."
        )
    for test in backtests:
        for method, refusal in test.refusals.items():
            _note_on(test.target, f"{method} is left out: {refusal}.")
            run.failed |= method in run.named

    def with_total(table: pd.DataFrame) -> str:
        pooled = results.pooled_backtest_table(run.league.backtests([*run.methods, "marcel"]))
        return f"{_text(table)}\n\nAll seasons together:\n{as_text(pooled)}"

    tables = [results.backtest_table(backtests)] if any(t.scores for t in backtests) else []
    return run.finish(tables, with_total if len(backtests) > 1 else _text)


def compare(settings: Settings, a: str, b: str) -> int:
    """Print how two players, named as the user typed them, differ. Return the exit status."""
    run = _Command(settings, "compare", ["auto"])
    league = run.league
    tables, texts = [], []
    for season in run.announce(league.wanted(latest=True), league.fitted_rows):
        pair = _find_pair(league, season, a, b)
        for players, table in run.each_method(season, partial(_difference, league, pair)):
            tables.append(table)
            texts += [side_by_side(players), remarks.about_difference(league, season, table)]
    if tables:
        for remark in remarks.about_columns(league, season):
            note(remark)
    return run.finish(tables, lambda _: "\n\n".join(texts))


def _find_pair(league: League, season: Season, a: str, b: str) -> list[tuple[Season, int]]:
    """For each of the two, the last season played and the position in it."""
    # Unless a season is named, a player who missed the latest is taken from an earlier one.
    earlier = [] if league.settings.season else league.read.known[: league.seasons_before(season)]
    searched = [*map(league.fitted_rows, earlier), season]
    pair = [find_player(typed, searched, league.read, prefer_latest=True) for typed in (a, b)]
    names = [last.names[at] for last, at in pair]
    if pair[0] == pair[1]:
        raise UserError(f"{a!r} and {b!r} are the same: {names[0]!r}.")
    for name, (last, _) in zip(names, pair, strict=True):
        if last is not season:
            note(f"The estimate for {name} rests on season {last.name} and before.")
    return pair


def _difference(
    league: League, pair: Sequence[tuple[Season, int]], latest: Season, method: str
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The two players' rows, and the row that compares them."""
    (season_a, a), (season_b, b) = pair
    fit_a, row_a = _estimate(league, season_a, method, [a])
    fit_b, row_b = _estimate(league, season_b, method, [b])
    if not fit_a.has_intervals:
        raise UserError(f"{method} gives no intervals, so it cannot compare two players. Use auto.")
    players = results.stacked([row_a, row_b])
    found = fit_a.difference(a, b, other=fit_b)
    name = name_after(latest.name) if league.settings.next else latest.name
    return players, results.difference_table(name, players, found, league.better(latest))
