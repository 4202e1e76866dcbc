"""The seasons that were read, and what each estimator may know of them."""

import secrets
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache, cached_property
from itertools import filterfalse, pairwise

import pandas as pd

from estimators import METHODS, Comparison, Fit, Score, compare, funnel
from estimators.counts import Floats, Indices
from estimators.evaluation.standouts import Funnel
from estimators.families import FAMILIES
from estimators.fitting import fit_seasons
from estimators.frames import Given
from estimators.methods.auto import WINDOW
from report.errors import UserError, did_you_mean, quoted
from report.fitting import league_table
from report.fitting.choosing import Choice
from report.fitting.direction import Better, implied_direction, spelt_out
from report.fitting.held_out import (
    Backtest,
    Forecast,
    Projection,
    backtest,
    name_after,
    record_of,
)
from report.fitting.own import name_of, own_functions
from report.reading.season import FAMILY_OF, Failure, Input, Season
from report.settings import Settings, Words
from report.settings.content import REPORT_COLUMNS
from report.settings.load import refuse

NO_HISTORY = "auto-no-history"


class League:
    """Every season that was read, and the fits that have been made to them."""

    def __init__(self, read: Input, settings: Settings) -> None:
        self.read, self.settings = read, settings
        self.labels = {name: method.label for name, method in METHODS.items()}
        self.labels[NO_HISTORY] = "Auto without history"
        self._own = own_functions(settings.also, self.labels)
        self.labels |= {name: name for name in self._own}
        # The methods that --also adds, in the order given.
        self.extra = tuple(dict.fromkeys(self.checked(name_of(each)) for each in settings.also))
        self._check_settings()
        self._timeline = [season for season in read.known if season.time is not None]
        self._times = [season.time or 0.0 for season in self._timeline]
        self._fits: dict[tuple[Season, str, str, bool], Fit] = {}
        self._record, self._forecast = cache(record_of), cache(Forecast.of)
        self._ranked, self._table = cache(self._make_ranked), cache(self._make_table)
        self._funnel = cache(funnel)
        # A user's function may read a file or the clock, so no two runs are known to agree.
        self._run = secrets.token_hex() if self._own else None

    @cached_property
    def estimator(self) -> str:
        """The estimator that a report rests on: `auto`, unless --estimator names another.

        A project's `estimator` setting also serves `evaluate`, which takes several estimators and
        those without intervals. With such a setting, its reports rest on `auto`.
        """
        named = [self.checked(method) for method in self.settings.estimator]
        suitable = [name for name, method in METHODS.items() if method.has_intervals]
        suitable = [name for name in suitable if self.takes(name)]
        if len(named) != 1 or named[0] not in suitable:
            choices = quoted(suitable, len(suitable))
            cause = f"for a report must be one that gives intervals for this data: {choices}."
            refuse(self.settings, "estimator", f"{cause} Add others with --also.")
            return "auto"
        return named[0]

    def checked(self, method: str) -> str:
        """The name of a method as the user wrote it, in its proper case."""
        for name in (method, *self.labels):
            if name in self.labels and name.lower() == method.lower():
                return name
        hint = did_you_mean(method, self.labels) or f" There are {quoted(self.labels)}."
        if ".py" in method or ":" in method:
            hint = " Name a function of your own with --also FILE.py:FUNCTION."
        raise UserError(f"Unknown estimator {method!r}.{hint}")

    def takes(self, method: str) -> bool:
        """Whether a method is meant for this sort of statistic."""
        families = {FAMILY_OF[season.measure].name for season in self.read.known}
        return method not in METHODS or families <= {*METHODS[method].families}

    def fit(self, season: Season, method: str, formulas: str | None = None) -> Fit:
        """The fit to a season's first half, or to all of a view such as `season.current()`."""
        return self._fit(season, method, formulas or self.settings.formulas, ahead=False)

    def table(self, season: Season, fit: Fit, rank_intervals: bool = True) -> pd.DataFrame:
        """The league table of a fit: a row per player, in the season's order.

        It is made once and shared, so copy it before you change it. The ranks' intervals cost
        more than all the rest.
        """
        return (self._table if rank_intervals else self._ranked)(season, fit)

    def funnel(self, fit: Fit) -> Funnel:
        """The control limits behind the `funnel` column of a fit's league table."""
        return self._funnel(fit)

    def qualifying_trials(self, season: Season) -> Floats:
        """For each player, the trials that are enough to be ranked."""
        return league_table.qualifying_trials(season, self.settings.qualify)

    def effects(self, fit: Fit) -> pd.DataFrame:
        """How far each --covariate moves each player from the average player."""
        return league_table.effects(fit, self.settings.covariate)

    def project(self, after: Season, method: str | None = None) -> Projection:
        """Next season's rates for everyone who played in this one."""
        season = after.whole()
        fit = self._fit(season, method or self.estimator, self.settings.formulas, ahead=True)
        return Projection(name_after(after.name), season, fit)

    def backtests(
        self,
        methods: Iterable[str] = (),
        upto: Season | None = None,
        last: int | None = None,
    ) -> list[Backtest]:
        """Past projections, scored: for each season shown, or for the `last` few up to one."""
        shown, names = {season.name for season in self.read.seasons}, list(methods)
        names = names or [self.estimator, "marcel"]
        timeline = self._timeline[: self.seasons_before(upto) + 1] if upto else self._timeline
        pairs = [pair for pair in pairwise(timeline) if upto or pair[1].name in shown]
        tested = (
            backtest(after, target, lambda s, m: self.project(s, m).fit, names)
            for after, target in pairs[-(last or len(pairs)) :]
        )
        return [each for each in tested if each.scores or each.refusals]

    def latest(self) -> Season:
        """The last of the seasons shown."""
        seasons = self.read.seasons
        if len(seasons) > 1 and any(isinstance(s, Season) and s.time is None for s in seasons):
            raise UserError(
                f"The seasons {quoted((s.name or '' for s in seasons), 8)} are in no order of "
                "time, so none is the latest. Choose one with --season."
            )
        if isinstance(last := seasons[-1], Failure):
            raise UserError(str(last))
        return last

    def wanted(self, latest: bool = False) -> list[Season | Failure]:
        """The seasons to estimate from: for a projection the latest, unless some are named."""
        if (latest or self.settings.next) and not self.settings.season:
            return [self.latest()]
        return self.read.seasons

    def fitted_rows(self, season: Season) -> Season:
        """The rows of a season that estimates stand on."""
        return season.whole() if self.settings.next else season.current()

    def earlier(self, season: Season, method: str | None = None) -> list[Season]:
        """The whole seasons before this one that the method may use, oldest first."""
        method = method or self.estimator
        remembers = method in METHODS and METHODS[method].with_history
        # Marcel is the baseline, and is not Marcel without its three seasons.
        if not remembers or (method == "auto" and self.settings.history == "off"):
            return []
        end = self.seasons_before(season)
        return [each.whole() for each in self._timeline[max(end - WINDOW, 0) : end]]

    @property
    def remembers(self) -> bool:
        """Whether `auto` has history in any season."""
        return self.settings.history == "on" and len(self._timeline) > 1

    def has_history(self, season: Season, method: str | None = None) -> bool:
        """Whether the method, by default the report's, is given any season before this one."""
        return bool(self.earlier(season, method))

    def depends_on(self, season: Season) -> object:
        """What can change this season's fits, besides the season itself and the settings."""
        used = self.earlier(season, "marcel" if "marcel" in self.extra else "auto")
        return [(each.time, each.checksum()) for each in used], self._run

    def score(self, season: Season, fit: Fit) -> Score:
        """The losses on the second half, with any attempts at their own difficulty."""
        assert season.test_rate is not None
        trials = None if season.test_trials is None else season.test_trials / season.per
        return self._forecast(fit, season.test_attempts).score(season.test_rate, trials)

    def held_out_prediction(self, season: Season, fit: Fit) -> Floats:
        """The rate that is scored: the estimate, moved to the difficulty of the attempts."""
        return self._forecast(fit, season.test_attempts).fit.estimate

    def compare(self, season: Season, fits: Sequence[Fit]) -> dict[tuple[str, str], Comparison]:
        assert season.test_rate is not None
        predictions = {fit.method: self.held_out_prediction(season, fit) for fit in fits}
        return compare(predictions, season.test_rate, family=season.counts.family.name)

    def better(self, season: Season) -> Better | None:
        """Which way is good; None if the user has not said and the statistic does not."""
        if self.settings.better:
            return self.settings.better
        if self.settings.data is None and season.measure == "proportion":
            # Every built-in dataset counts putts, kicks or hits that were made.
            return "higher"
        counted = " ".join(self.settings.success) or season.statistic or ""
        counted = spelt_out(counted, self.read.headings)
        return implied_direction(counted, season.trials_heading or "", season.measure)

    def shown(self, season: Season) -> Indices | None:
        """The positions that --team and --player pick; None if neither was given."""
        return self.choice.positions(season) if self.choice else None

    @cached_property
    def choice(self) -> Choice | None:
        """The teams and the people that --team and --player name."""
        if not self.settings.team and not self.settings.player:
            return None
        seasons = [self.fitted_rows(each) for each in self.wanted() if isinstance(each, Season)]
        return Choice.of(seasons, self.settings.team, self.settings.player, self.read)

    def _fit(self, season: Season, method: str, formulas: str, ahead: bool) -> Fit:
        key = season, method, formulas, ahead
        if key not in self._fits:
            if method == NO_HISTORY and not self.has_history(season, "auto"):
                fit = self._fit(season, "auto", formulas, ahead)
            elif method in self._own:
                fit = self._own[method].fit(season)
            else:
                seasons = [self._record(s) for s in (*self.earlier(season, method), season)]
                fit = fit_seasons(
                    seasons, "auto" if method == NO_HISTORY else method, formulas, ahead
                )
            given = Given(pd.Index(season.players, dtype=object, name="player", copy=False))
            self._fits[key] = replace(
                fit,
                method=method,
                label=self.labels[method],
                given=given,
                level=self.settings.level,
            )
        return self._fits[key]

    def _make_ranked(self, season: Season, fit: Fit) -> pd.DataFrame:
        past = (each.counts.rate for each in self.earlier(season, fit.method))
        past_differs = any(rates.min() < rates.max() for rates in past)
        better, qualify = self.better(season), self.settings.qualify
        return league_table.ranked_estimates(season, fit, better, qualify, past_differs)

    def _make_table(self, season: Season, fit: Fit) -> pd.DataFrame:
        table = self._ranked(season, fit)
        table = table.join(league_table.rank_intervals(table, fit, self.better(season)))
        table["funnel"] = league_table.funnel_zones(self.funnel(fit))
        if self.settings.attempts:
            table = table.join(league_table.next_attempts(season, fit, self.settings.attempts))
        return table

    def seasons_before(self, season: Season) -> int:
        """How many known seasons are earlier than this one."""
        return 0 if season.time is None else bisect_left(self._times, season.time)

    def _check_settings(self) -> None:
        """Refuse what can be seen to have no effect only once the data is read."""
        read, settings = self.read, self.settings
        for method in filterfalse(self.takes, self.extra):
            nouns = " and ".join(FAMILIES[each].noun for each in METHODS[method].families)
            raise UserError(f"--also {method}: it takes only {nouns}.")
        if any(season.measure == "effect" for season in read.known):
            for name in ("attempts", "qualify"):
                if getattr(settings, name) is not None:
                    raise UserError(f"--{name} counts attempts, which an effect does not have.")
        if settings.scale == "log" and settings.rates == "percent":
            raise UserError("A logarithm is no percentage. Leave out --rates percent.")
        columns = [*REPORT_COLUMNS, *read.headings]
        for key in settings.words.model_extra or ():
            if key.casefold() not in map(str.casefold, columns):
                keys = [*Words.model_fields, *columns]
                hint = did_you_mean(key, keys) or f" The keys are {quoted(keys, 60)}."
                raise UserError(f"--words: {key!r} is neither a word of ours nor a column.{hint}")
