"""`shrinkage predict`, `evaluate` and `compare`: numbers on standard output."""

import shutil
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np
import pandas as pd

from estimators import LAB, METHODS, CannotFit, Fit
from estimators.methods.auto import WINDOW
from report.errors import UserError, quoted
from report.findings.scoring import judge
from report.fitting import NO_HISTORY, League
from report.fitting.choosing import find_player
from report.fitting.held_out import name_after
from report.fitting.league_table import as_typed
from report.fitting.options import ignored_options
from report.reading import read_input
from report.reading.messages import tell_about_input
from report.reading.season import Failure, Season
from report.settings import Settings, Words
from report.settings.load import refuse
from report.tables import export, results
from report.tables.text import MAX_ROWS, as_rate, as_text, rate_decimals, side_by_side
from report.terminal import note, printable

T = TypeVar("T")
# What a projection is measured against, unless the user names others.
_BASELINES = "marcel", "mle", "mean"
_MOST_LEVELS = 12


def _text(table: pd.DataFrame) -> str:
    """Cut to the terminal's width. A pipe gets one line per row."""
    return as_text(table, shutil.get_terminal_size().columns if sys.stdout.isatty() else None)


class _Run:
    """One command: its data, its estimators, and whether anything that was asked for failed."""

    def __init__(self, settings: Settings, command: str, defaults: Sequence[str]) -> None:
        self.settings, self.failed = settings, False
        read = read_input(settings)
        # A project's names for columns are for its reports, and this may be another file.
        self.league = league = League(read, settings.model_copy(update={"words": Words()}))
        named = [league.checked(method) for method in settings.estimator]
        extra = () if command == "compare" else league.extra
        self.methods = list(dict.fromkeys([*(named or filter(league.takes, defaults)), *extra]))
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
            if (
                method in self.named
                or method != NO_HISTORY
                or self.league.has_history(season, "auto")
            ):
                try:
                    made.append(make(season, method))
                except CannotFit as refusal:
                    note(str(Failure(season.name, f"{method} is left out: {refusal}.")))
                    self.failed |= method in self.named
        self.failed |= not made
        return made

    def finish(
        self, tables: Iterable[pd.DataFrame], text: Callable[[pd.DataFrame], str] = _text
    ) -> int:
        if not (listed := list(tables)):
            return 1
        table = results.stacked(listed)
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
    explained: list[str] = []
    for season in run.announce(league.wanted(), league.fitted_rows):
        if (rows := league.shown(season)) is not None and not len(rows):
            continue
        if made := run.each_method(season, partial(_estimate, league, rows=rows)):
            fits = [fit for fit, _ in made]
            tables += [table for _, table in made]
            explained = [
                *_on_columns(league, season),
                *_on_effects(league, fits),
            ]
    for remark in explained:
        note(remark)
    return run.finish(tables)


def _estimate(
    league: League, season: Season, method: str, rows: results.Rows
) -> tuple[Fit, pd.DataFrame]:
    """A fit to the season, or with --next its projection, and those rows of its table."""
    if league.settings.next:
        projection = league.project(season, method)
        return projection.fit, results.projection_table(league, [projection], rows)
    fit = league.fit(season, method)
    return fit, results.prediction_table(league, season, [fit], rows)


def evaluate(settings: Settings) -> int:
    if settings.next:
        return _evaluate_projections(settings)
    # An answer key's ranks and adjusted p hold only among the estimators of the student's report.
    run = _Run(settings, "evaluate", LAB if settings.variant else [*METHODS, NO_HISTORY])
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
    if any(table.filter(like="_star").isna().any(axis=None) for table in tables):
        hint = " The paper's threshold is --min-trials 11." * (settings.min_trials < 11)
        note(f"Brown's criteria are left empty where noise swamps them.{hint}")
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
        for method, refusal in test.refusals.items():
            note(f"Season {test.target.name}: {method} is left out: {refusal}.")
            run.failed |= method in run.named

    def with_total(table: pd.DataFrame) -> str:
        pooled = results.pooled_backtest_table(run.league.backtests([*run.methods, "marcel"]))
        return f"{_text(table)}\n\nAll seasons together:\n{as_text(pooled)}"

    tables = [results.backtest_table(backtests)] if any(t.scores for t in backtests) else []
    return run.finish(tables, with_total if backtests[1:] else _text)


def compare(settings: Settings, a: str, b: str) -> int:
    run = _Run(settings, "compare", ["auto"])
    league, tables, texts = run.league, [], []
    for season in run.announce(league.wanted(latest=True), league.fitted_rows):
        # Unless a season is named, a player who missed the latest is taken from an earlier one.
        past = [] if settings.season else league.read.known[: league.seasons_before(season)]
        searched = [*map(league.fitted_rows, past), season]
        pair = [find_player(typed, searched, league.read, prefer_latest=True) for typed in (a, b)]
        if pair[0] == pair[1]:
            raise UserError(f"{a!r} and {b!r} are the same: {pair[0][0].names[pair[0][1]]!r}.")
        for last, at in (each for each in pair if each[0] is not season):
            note(f"The estimate for {last.names[at]} rests on season {last.name} and before.")
        for players, table in run.each_method(season, partial(_difference, league, pair)):
            tables.append(table)
            texts.append(f"{side_by_side(players)}\n\n{_on_difference(league, season, table)}")
    for remark in _on_columns(league, season) if tables else ():
        note(remark)
    return run.finish(tables, lambda _: "\n\n".join(texts))


def _difference(
    league: League, pair: Sequence[tuple[Season, int]], latest: Season, method: str
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The two players' rows, and the row that compares them."""
    (first, a), (second, b) = (_estimate(league, season, method, [at]) for season, at in pair)
    if not first.has_intervals:
        raise UserError(f"{method} gives no intervals, so it cannot compare two players. Use auto.")
    players = results.stacked([a, b])
    found = first.difference(pair[0][1], pair[1][1], other=None if second is first else second)
    name = name_after(latest.name) if league.settings.next else latest.name
    return players, results.difference_table(name, players, found, league.better(latest))


def _on_columns(league: League, season: Season) -> Iterator[str]:
    """What the options did to the meaning of the columns."""
    settings, words = league.settings, league.read.words
    total = results.RECORD_COLUMNS[season.measure][0]
    if season.per != 1:
        yield f"Rates are {words['successes']} per {season.per:,.10g} {words['attempts']}."
    if settings.next:
        yield "The estimates are for the next season. The records beside them are the last one's."
    if settings.difficulty:
        yield (
            f"With difficulty, auto's estimate is the {_noun(season)} on the league's mix of "
            f"attempts. expected and over_expected are totals."
        )
    if settings.attempts:
        yield (
            f"next_lower and next_upper are a {_level(league)} range for the {total} in the next "
            f"{settings.attempts:,} {words['attempts']}."
        )


def _on_effects(league: League, fits: Iterable[Fit]) -> Iterator[str]:
    """A category's effect at each level; a number's at its ends, and any peak or trough between."""
    for fit in fits:
        signed = f"{{:+z.{rate_decimals(fit.estimate[:MAX_ROWS].tolist())}f}}".format
        each_player = league.effects(fit)
        points: dict[str, list[str]] = defaultdict(list)
        for effect in fit.effects.values():
            column, change = fit.counts.columns[effect.column], effect.change
            name = as_typed(str(column.name), league.settings.covariate)
            if column.level is None:
                turns = sorted({0, int(change.argmin()), int(change.argmax()), len(change) - 1})
                points[name] += [
                    f"{signed(change[at])} at {_short(effect.values[at])}" for at in turns
                ]
            else:
                assert fit.counts.covariates is not None
                member = fit.counts.covariates[:, effect.column].argmax()
                points[name].append(f"{signed(each_player[name].iloc[member])} for {column.level}")
        for covariate, said in points.items():
            listed = ", ".join(said[:_MOST_LEVELS]) + ", and more" * (len(said) > _MOST_LEVELS)
            yield f"Effect of {covariate} on the estimates of {fit.method}: {listed}."


def _on_difference(league: League, season: Season, table: pd.DataFrame) -> str:
    row = table.iloc[0]
    key = "player" if row["name_a"] == row["name_b"] else "name"
    a, b = (" ".join(printable(row[f"{key}_{side}"]).split()) for side in "ab")
    decimals = rate_decimals([row["estimate_a"], row["estimate_b"]])
    gap, lower, upper = (as_rate(row[name], decimals) for name in ("difference", "lower", "upper"))
    if better := league.better(season):
        chance = f"is better ({better}): {_percent(row['chance_better'])}"
    else:
        chance = f"has the higher true {_noun(season)}: {_percent(row['chance_higher'])}"
    return (
        f"Difference, {a} less {b}: {gap} ({_level(league)} interval {lower} to {upper}).\n"
        f"Chance that {a} {chance}."
    )


def _noun(season: Season) -> str:
    return "rate" if season.measure == "proportion" else season.measure


def _level(league: League) -> str:
    return f"{100 * league.settings.level:g}%"


def _percent(chance: float) -> str:
    return "under 1%" if chance < 0.01 else "over 99%" if chance > 0.99 else f"{chance:.0%}"


def _short(value: float) -> str:
    return np.format_float_positional(value, precision=4, fractional=False, trim="-")
