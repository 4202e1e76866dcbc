"""The league: all the seasons that were read, and the estimators' fits to them."""

import secrets
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import pairwise

import pandas as pd

from estimators import METHODS, Comparison, Fit, Score, compare, funnel
from estimators.counts import Floats, Indices
from estimators.evaluation.standouts import Funnel
from estimators.fitting import fit_seasons
from estimators.frames import Given
from estimators.methods.auto import WINDOW
from report.errors import UserError, did_you_mean, quoted
from report.fitting import league_table, options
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
from report.reading.season import Failure, Input, Season
from report.settings import Settings
from report.settings.load import refuse

NO_HISTORY = "auto-no-history"


@dataclass(frozen=True)
class _FitRequest:
    """All that tells one of a league's fits from another."""

    season: Season
    method: str
    formulas: str
    size_trend: str
    ahead: bool


class League:
    """Every season that was read. Each fit is made once, from nothing later than its season.

    Attributes
    ----------
    read : Input
    settings : Settings
    labels : dict
        The name to print for each estimator, the user's own included.
    estimator : str
        The estimator that a report rests on.
    extra : tuple of str
        The estimators that --also adds, in the order given.
    """

    def __init__(self, read: Input, settings: Settings) -> None:
        self.read = read
        self.settings = settings
        self.labels = {name: method.label for name, method in METHODS.items()}
        self.labels[NO_HISTORY] = "Auto without history"
        self._own = own_functions(settings.also, self.labels)
        self.labels |= {name: settings.words.column(name) for name in self._own}
        self.extra = tuple(dict.fromkeys(self.checked(name_of(each)) for each in settings.also))
        for method in self.extra:
            if not self.takes(method):
                taken = options.statistics_taken(METHODS[method])
                raise UserError(f"--also {method}: it takes only {taken}.")
        options.check_against_data(settings, read, self._own)
        self.estimator = self._estimator_for_reports()

        self._timeline = [season for season in read.known if season.time is not None]
        self._times = [season.time or 0.0 for season in self._timeline]
        # A user's function may read a file or the clock, so no two runs are known to agree.
        self._run = secrets.token_hex() if self._own else None

        # Each league has caches of its own, which are freed with it.
        self._fit = cache(self._make_fit)
        self._short_table = cache(self._make_short_table)
        self._full_table = cache(self._make_full_table)
        self._record = cache(record_of)
        self._forecast = cache(Forecast.of)
        self._funnel = cache(funnel)
        self._projected: set[Fit] = set()

    # Which estimators

    def _estimator_for_reports(self) -> str:
        """`auto`, unless --estimator names another that can carry a report.

        A project's `estimator` setting also serves `evaluate`, which takes several estimators and
        those without intervals. With such a setting, the project's reports rest on `auto`.
        """
        named = [self.checked(method) for method in self.settings.estimator]
        suitable = [name for name in METHODS if METHODS[name].has_intervals and self.takes(name)]
        if len(named) != 1 or named[0] not in suitable:
            choices = quoted(suitable, len(suitable))
            cause = f"for a report must be one that gives intervals for this data: {choices}."
            refuse(self.settings, "estimator", f"{cause} Add others with --also.")
            return "auto"
        for option, advice in options.ignored_options(self.settings, self.read, named).items():
            flag = option.replace("_", "-")
            raise UserError(f"--{flag} has no effect with --estimator {named[0]}. {advice}")
        return named[0]

    def checked(self, method: str) -> str:
        """The proper name of an estimator that the user typed, in whatever case."""
        for name in (method, *self.labels):
            if name in self.labels and name.lower() == method.lower():
                return name
        hint = did_you_mean(method, self.labels) or f" There are {quoted(self.labels)}."
        if ".py" in method or ":" in method:
            hint = " Name a function of your own with --also FILE.py:FUNCTION."
        raise UserError(f"Unknown estimator {method!r}.{hint}")

    def takes(self, method: str) -> bool:
        """Whether an estimator is meant for this sort of statistic."""
        if method not in METHODS:
            return True
        return all(each.name in METHODS[method].families for each in options.families_in(self.read))

    # Fits

    def fit(self, season: Season, method: str, formulas: str | None = None) -> Fit:
        """The fit to a season's first half, or to all of a view such as `season.current()`."""
        request = self._request(season, method, ahead=False)
        return self._fit(replace(request, formulas=formulas or request.formulas))

    def project(self, after: Season, method: str | None = None) -> Projection:
        """Next season's rates for everyone who played in this one, by default by `estimator`."""
        season = after.whole()
        fit = self._fit(self._request(season, method or self.estimator, ahead=True))
        return Projection(name_after(after.name), season, fit)

    def without_size_trend(self, season: Season, ahead: bool = False) -> Fit | None:
        """The fit or projection of `estimator` with no trend in size. None if it has no trend."""
        if not METHODS[self.estimator].takes_size_trend or self.settings.size_trend == "off":
            return None
        request = self._request(season.whole() if ahead else season, self.estimator, ahead)
        return self._fit(replace(request, size_trend="off"))

    def marcel_uses_age(self, season: Season) -> bool:
        """Whether Marcel has its age factor, which takes both ages and a direction that is good."""
        return season.ages is not None and self.better(season) is not None

    # What is made from a fit

    def table(self, season: Season, fit: Fit, rank_intervals: bool = True) -> pd.DataFrame:
        """The league table of a fit: a row per player, in the season's order.

        It is made once and shared, so copy it before you change it. Without `rank_intervals` it
        lacks the slow columns: the ranks' intervals, the funnel's zone and the next attempts.
        """
        return self._full_table(season, fit) if rank_intervals else self._short_table(season, fit)

    def funnel(self, fit: Fit) -> Funnel:
        """The control limits behind the `funnel` column of a fit's league table."""
        return self._funnel(fit)

    def qualifying_trials(self, season: Season) -> Floats:
        """For each player, the trials that are enough to be ranked."""
        return league_table.qualifying_trials(season, self.settings.qualify)

    def effects(self, fit: Fit) -> pd.DataFrame:
        """How far each --covariate moves each player from the average player."""
        return league_table.effects(fit, self.settings.covariate)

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

    # Scores on held-out data

    def score(self, season: Season, fit: Fit) -> Score:
        """The losses on the second half, with any attempts at their own difficulty."""
        assert season.test_rate is not None
        trials = None if season.test_trials is None else season.test_trials / season.per
        return self._forecast(fit, season.test_attempts).score(season.test_rate, trials)

    def held_out_prediction(self, season: Season, fit: Fit) -> Floats:
        """The rate that is scored: the estimate, moved to the difficulty of the attempts."""
        return self._forecast(fit, season.test_attempts).fit.estimate

    def compare(self, season: Season, fits: Sequence[Fit]) -> dict[tuple[str, str], Comparison]:
        """A paired test of each two fits' losses on the second half."""
        assert season.test_rate is not None
        predictions = {fit.method: self.held_out_prediction(season, fit) for fit in fits}
        return compare(predictions, season.test_rate, family=season.counts.family.name)

    def backtests(
        self, methods: Iterable[str] = (), upto: Season | None = None, last: int | None = None
    ) -> list[Backtest]:
        """Past projections, each scored on the season that it projected.

        Parameters
        ----------
        methods : iterable of str
            By default `estimator` and Marcel.
        upto : Season, optional
            Score this season and those before it. By default, score the seasons that are shown.
        last : int, optional
            Score only so many of the latest.

        Returns
        -------
        list of Backtest
            In time order. A season that has no player of the season before is left out.
        """
        names = list(methods) or [self.estimator, "marcel"]
        if upto:
            pairs = list(pairwise(self._timeline[: self.seasons_before(upto) + 1]))
        else:
            shown = {season.name for season in self.read.seasons}
            pairs = [pair for pair in pairwise(self._timeline) if pair[1].name in shown]

        def project(season: Season, method: str) -> Fit:
            return self.project(season, method).fit

        chosen = pairs[-last:] if last else pairs
        tested = (backtest(after, target, project, names) for after, target in chosen)
        return [each for each in tested if each.scores or each.refusals]

    # Which seasons

    def latest(self) -> Season:
        """The last of the seasons shown."""
        seasons = self.read.seasons
        if len(seasons) > 1 and any(isinstance(s, Season) and s.time is None for s in seasons):
            raise UserError(
                f"The seasons {quoted((s.name or '' for s in seasons), 8)} are in no order of "
                "time, so none is the latest. Choose one with --season."
            )
        last = seasons[-1]
        if isinstance(last, Failure):
            raise UserError(str(last))
        return last

    def wanted(self, latest: bool = False) -> list[Season | Failure]:
        """The seasons to estimate from: for a projection the latest, unless some are named."""
        if (latest or self.settings.next) and not self.settings.season:
            return [self.latest()]
        return self.read.seasons

    def fitted_rows(self, season: Season) -> Season:
        """The view of a season that estimates are made from. A projection uses all of it."""
        return season.whole() if self.settings.next else season.current()

    def seasons_before(self, season: Season) -> int:
        """How many known seasons are earlier than this one."""
        return 0 if season.time is None else bisect_left(self._times, season.time)

    def earlier(self, season: Season, method: str | None = None) -> list[Season]:
        """The whole seasons before this one that the method is given, oldest first."""
        method = method or self.estimator
        if method not in METHODS or not METHODS[method].with_history:
            return []
        # --history off leaves Marcel alone: the baseline is not Marcel without its three seasons.
        if method == "auto" and self.settings.history == "off":
            return []
        end = self.seasons_before(season)
        return [each.whole() for each in self._timeline[max(end - WINDOW, 0) : end]]

    def has_history(self, season: Season, method: str | None = None) -> bool:
        """Whether the method, by default `estimator`, is given any season before this one."""
        return bool(self.earlier(season, method))

    @property
    def uses_history(self) -> bool:
        """Whether `auto` is given earlier seasons in any season."""
        return self.settings.history == "on" and len(self._timeline) > 1

    def depends_on(self, season: Season) -> object:
        """What can change this season's fits, besides the season itself and the settings."""
        used = max((self.earlier(season, each) for each in (self.estimator, *self.extra)), key=len)
        return [(each.time, each.checksum()) for each in used], self._run

    # Which players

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

    # What the caches call

    def _request(self, season: Season, method: str, ahead: bool) -> _FitRequest:
        return _FitRequest(season, method, self.settings.formulas, self.settings.size_trend, ahead)

    def _make_fit(self, request: _FitRequest) -> Fit:
        season, method = request.season, request.method
        if method == NO_HISTORY and not self.has_history(season, "auto"):
            fit = self._fit(replace(request, method="auto"))
        elif method in self._own:
            fit = self._own[method].fit(season)
        else:
            fit = self._fit_built_in(request)
        players = pd.Index(season.players, dtype=object, name="player", copy=False)
        fit = replace(
            fit,
            method=method,
            label=self.labels[method],
            level=self.settings.level,
            given=Given(players),
        )
        if request.ahead:
            self._projected.add(fit)
        return fit

    def _fit_built_in(self, request: _FitRequest) -> Fit:
        season, method = request.season, request.method
        records = [self._record(each) for each in (*self.earlier(season, method), season)]
        better = self.better(season)
        if better is None:
            # Nobody has said which way youth would move this rate.
            records[-1] = replace(records[-1], age=None)
        return fit_seasons(
            records,
            "auto" if method == NO_HISTORY else method,
            request.formulas,
            request.ahead,
            size_trend=request.size_trend,
            dispersion=self._dispersion(season),
            better=better or "higher",
        )

    def _dispersion(self, season: Season) -> float | None:
        """The φ to assume, or None if the estimator is to learn it."""
        if self.settings.dispersion is not None:
            return self.settings.dispersion
        # Observed over expected is Poisson by convention, unless repeated rows show otherwise.
        if season.measure == "ratio" and season.counts.known_dispersion is None:
            return 1.0
        return None

    def _make_short_table(self, season: Season, fit: Fit) -> pd.DataFrame:
        past = (each.counts.rate for each in self.earlier(season, fit.method))
        past_differs = any(rates.min() < rates.max() for rates in past)
        return league_table.ranked_estimates(
            season, fit, self.better(season), self.settings.qualify, past_differs
        )

    def _make_full_table(self, season: Season, fit: Fit) -> pd.DataFrame:
        table = self._short_table(season, fit)
        columns = league_table.rank_intervals(table, fit, self.better(season))
        # A funnel judges a record against its own season's model, which a projection is not.
        if fit.has_intervals and fit not in self._projected:
            columns["funnel"] = league_table.funnel_zones(self.funnel(fit))
        if self.settings.attempts:
            columns |= league_table.next_attempts(season, fit, self.settings.attempts)
        return league_table.as_frame({**table, **columns})
