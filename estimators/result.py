"""`Fit`, the one result type that users see."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from estimators import frames, ranking, tidiers
from estimators.counts import Attempts, Counts, Floats
from estimators.families import Family, Limits
from estimators.posteriors import Posterior
from estimators.skewed import Skewed
from estimators.workings import Curve, DifficultyModel, Effect, Interval, Moved, Workings
from estimators.workings import Shrinkage as Shrinkage

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False, eq=False)
class Fit:
    """One estimator fitted to one set of players, in the order that they were given.

    `estimators.fit` and `estimators.project` make these. What the estimator does not provide is
    NaN or None.

    Attributes
    ----------
    estimate, weight, sd : ndarray
        Each player's estimate, the weight of the player's own record in it, and its error.
    interval : (ndarray, ndarray)
        The lower and upper limits of each true rate, at `level`.
    average : float
        The league's rate. `above_average` is each player's chance of being above it.
    centre, spread : Interval or None
        The mean and the standard deviation of true rates, each with its limits.
    dispersion : float
        φ, the scale of the noise.

    Examples
    --------
    >>> from estimators import fit
    >>> fit([10, 20, 45], [50, 50, 50], method="eb1").tidy().estimate.round(3).tolist()
    [0.212, 0.404, 0.885]
    """

    method: str
    label: str
    counts: Counts
    shrinkage: Shrinkage
    average: float
    """The league's, as `Counts.average` has it. In a projection, the rate expected."""
    level: float = 0.95
    given: frames.Given = field(default_factory=frames.Given)
    origin: Fit | None = None
    """For new players, the fit whose prior they were estimated under."""

    @property
    def estimate(self) -> Floats:
        """One rate per player."""
        return self.shrinkage.estimate

    @property
    def index(self) -> pd.Index | None:
        """The players' labels, if they came with any."""
        return self.given.index

    @property
    def family(self) -> Family:
        return self.counts.family

    @property
    def posterior_family(self) -> Family:
        """The family that was fitted. It differs from `family` where `is_skewed` holds."""
        return self._model.family if self._model else self.family

    @property
    def dispersion(self) -> float:
        """φ: a rate from N trials has the noise variance φ·V(m)/N."""
        if self._model:
            return self._model.dispersion
        return self.shrinkage.dispersion or self.counts.known_dispersion or np.nan

    def noise_variance(self, rates: Floats | float) -> Floats:
        """The variance of a single trial, φ·V(rate).

        Parameters
        ----------
        rates : number or ndarray
            True rates.

        Returns
        -------
        ndarray
        """
        return np.asarray(self.dispersion * self.posterior_family.variance(rates))

    @property
    def is_skewed(self) -> bool:
        """Whether measurements were fitted as positive, with noise that grows with the mean."""
        return isinstance(self.posterior_family, Skewed)

    @property
    def model_name(self) -> str | None:
        """What a statistician calls the model, such as "beta-binomial"."""
        return self.shrinkage.model_name

    @property
    def centre(self) -> Interval | None:
        """The mean of the prior of true rates, with its interval."""
        return self._hyperparameters.get("centre")

    @property
    def spread(self) -> Interval | None:
        """The standard deviation of true rates among similar players, with its interval."""
        return self._hyperparameters.get("spread")

    @property
    def chance_of_trend(self) -> float:
        """The posterior probability that rates depend on the size of the record."""
        return self.parameters.get("chance_of_trend", np.nan)

    @property
    def parameters(self) -> Mapping[str, float]:
        return self.shrinkage.parameters

    @property
    def prior(self) -> dict[str, Any] | None:
        """The fitted prior, as numbers, text and lists."""
        return self.shrinkage.prior.as_data() if self.shrinkage.prior else None

    @property
    def weight(self) -> Floats:
        """The weight on each player's own record."""
        return np.broadcast_to(self.shrinkage.weight, self.estimate.shape)

    @property
    def angle(self) -> Floats:
        """Estimates of proportions, on the arcsine scale."""
        own = self.shrinkage.angle
        return own() if own else np.arcsin(np.sqrt(self.estimate))

    @property
    def has_intervals(self) -> bool:
        return self.shrinkage.posterior is not None

    @cached_property
    def interval(self) -> Limits:
        """Lower and upper limits for each true rate."""
        return self.interval_at(self.level)

    def interval_at(self, level: float) -> Limits:
        """Like `interval`, at another level.

        Parameters
        ----------
        level : float
            Such as 0.9.

        Returns
        -------
        lower, upper : ndarray
        """
        tail = (1 - checked_level(level)) / 2
        if self._posterior is None:
            return self._missing(), self._missing()
        return (
            np.minimum(self._posterior.quantile(tail), self.estimate),
            np.maximum(self._posterior.quantile(1 - tail), self.estimate),
        )

    @cached_property
    def sd(self) -> Floats:
        """How far each true rate is likely to be from its estimate."""
        return np.sqrt(self._posterior.variance) if self._posterior else self._missing()

    @cached_property
    def averages(self) -> Floats:
        """What each player is measured against: the rate of their group, or else the league's."""
        averages = np.full(len(self.counts), self.average)
        if self.counts.groups is None:
            return averages
        is_by_size = not self.counts.has_standard_errors
        if is_by_size and self._model and self._model.group_average is not None:
            return self._model.group_average
        league = (self.origin or self).counts
        for name, players in self.counts.members.items():
            if name in league.members:
                averages[players] = league[league.members[name]].average
        return averages

    @cached_property
    def above_average(self) -> Floats:
        """The probability that each true rate exceeds the player's entry in `averages`."""
        if self._posterior is None:
            return self._missing()
        average = self.average if self.counts.groups is None else self.averages
        # Where nobody succeeded, every true rate is above 0, but so is their own average.
        return np.where(np.isin(average, self.family.bounds), 0.5, self._posterior.above(average))

    def chance_above(self, rate: float) -> Floats:
        """The posterior probability that each true rate exceeds this one.

        Parameters
        ----------
        rate : float
            Such as 1, for observed over expected.

        Returns
        -------
        ndarray
        """
        if self._posterior is None:
            return self._missing()
        return self._posterior.above(float(np.clip(rate, *self.family.bounds)))

    @cached_property
    def moved(self) -> Moved | None:
        """What `auto` drew on: estimate = averages + peers + earlier + own."""
        return Moved.of(self._model, self.estimate, self.averages) if self._model else None

    @property
    def half_signal(self) -> float:
        """The trials at which a typical player's own rate is half signal, according to `auto`."""
        return self._model.half_signal if self._model else np.nan

    @property
    def effects(self) -> dict[Hashable, Effect]:
        """How each covariate moves an estimate, by its name or else by its column's position."""
        effects = self._model.effects if self._model else ()
        return {self.counts.columns[each.column].label: each for each in effects}

    @property
    def coefficients(self) -> pd.DataFrame | None:
        """The terms of the prior's centre on the scale of the link, with their standard errors."""
        regression = self.shrinkage.regression
        return regression(self.level) if regression else None

    @property
    def difficulty(self) -> DifficultyModel | None:
        return self._model.difficulty if self._model else None

    @property
    def curves(self) -> dict[str, Curve]:
        """The league's rate along each column of difficulty."""
        return {curve.name: curve for curve in self.difficulty.curves} if self.difficulty else {}

    @property
    def expected(self) -> Floats | None:
        """The total that the league would make of each player's attempts."""
        return self.difficulty.expected if self.difficulty else None

    @property
    def expected_rate(self) -> Floats | None:
        return None if self.expected is None else self.expected / self.counts.trials

    @property
    def over_expected(self) -> Floats | None:
        return self.difficulty.over_expected if self.difficulty else None

    def predict(
        self,
        successes: ArrayLike | str | None = None,
        trials: ArrayLike | str | None = None,
        *,
        se: ArrayLike | str | None = None,
        data: pd.DataFrame | None = None,
        covariates: ArrayLike | str | None = None,
        group: ArrayLike | str | None = None,
    ) -> Fit:
        """Estimate new players under this fit's prior. Nothing is fitted again.

        Parameters
        ----------
        successes, trials, se, data, covariates, group
            As for `estimators.fit`, with a row per player. Those left out are looked up in `data`
            under the names that the fit was given.

        Returns
        -------
        Fit
            A newcomer with 0 of 0 gets the prior, and a group that was not fitted the league's.
        """
        roles = replace(self.given.roles, player=None) if data is not None else frames.Roles()
        if data is None and isinstance(group, str):
            group = [group]
        if trials is not None or se is not None:
            roles = replace(roles, trials=trials, se=se)
        named: dict[str, Any] = {"successes": successes, "covariates": covariates, "group": group}
        roles = replace(roles, **{role: x for role, x in named.items() if x is not None})
        return self._under_prior(roles, data)

    def chance(self, attempts: pd.DataFrame) -> pd.Series[float]:
        """Each attempt's expected outcome at its own difficulty.

        Parameters
        ----------
        attempts : DataFrame
            With the fit's columns for the player and for difficulty.

        Returns
        -------
        Series
            NaN for a player who was not fitted.
        """
        import pandas as pd

        if self.difficulty is None or self.index is None:
            raise ValueError("chance() needs a fit that was made with player= and difficulty=")
        player = self.given.players_of(attempts)
        hardness = frames.difficulty_columns(attempts, tuple(self.curves))
        chance = self.difficulty.chance(Attempts(player, np.empty(0), hardness), self.estimate)
        return pd.Series(np.where(player < 0, np.nan, chance), attempts.index, name="chance")

    def next_attempts(self, attempts: float, level: float | None = None) -> Limits:
        """A range for each player's total in the trials to come, with luck allowed for.

        Parameters
        ----------
        attempts : number
            How many trials, or how much exposure.
        level : float, optional
            The fit's own by default.

        Returns
        -------
        lower, upper : ndarray
        """
        if np.ndim(attempts):
            raise ValueError("attempts must be one number, which is used for every player")
        if self.family.whole_trials and not (attempts >= 1 and attempts % 1 == 0):
            raise ValueError(f"attempts must be a whole number from 1, not {attempts}")
        if not 0 < attempts < np.inf:
            raise ValueError(f"attempts must be a positive number, not {attempts}")
        if self._posterior is None:
            return self._missing(), self._missing()
        tail = (1 - self._level(level)) / 2
        family = self.posterior_family
        return family.forecast(self.estimate, self.sd**2, attempts, self.dispersion, tail)

    def difference(
        self,
        first: Hashable,
        second: Hashable,
        level: float | None = None,
        *,
        other: Fit | None = None,
    ) -> ranking.Difference:
        """One player's true rate less another's.

        Parameters
        ----------
        first, second : label or position
        level : float, optional
            The fit's own by default.
        other : Fit, optional
            Where to find `second`, such as a fit of an earlier season.

        Returns
        -------
        Difference
            The gap, its interval, and `chance_higher`.
        """
        other = other or self
        pair = [
            (fit, fit.given.position(player, len(fit.counts)))
            for fit, player in ((self, first), (other, second))
        ]
        if pair[0] == pair[1]:
            raise ValueError(f"{first!r} and {second!r} are the same player")
        if not (self.has_intervals and other.has_intervals):
            raise ValueError(f"{self.method!r} gives no intervals, so it cannot compare players")
        means, sd = np.transpose([(fit.estimate[at], fit.sd[at]) for fit, at in pair])
        shared = np.zeros(2)
        if self._model and other is self:
            shared = self._model.shared_sd[[at for _, at in pair]]
        family = self.posterior_family
        return ranking.difference(family, means, sd**2, shared, self._level(level))

    def ranks(
        self,
        better: Literal["higher", "lower"] = "higher",
        among: ArrayLike | None = None,
        level: float | None = None,
        seed: int = 0,
    ) -> pd.DataFrame:
        """Each player's plausible ranks, and chance of being the best, within any groups.

        Parameters
        ----------
        better : "higher" or "lower"
        among : booleans, optional
            Who is ranked. Everyone by default.
        level : float, optional
            The fit's own by default.
        seed : int
            Of the draws from the posteriors.

        Returns
        -------
        DataFrame
            With the fit's index, and the columns `lower`, `upper` and `chance_best`. They are
            NaN for those who are not ranked.
        """
        return ranking.rank_table(self, better, among, self._level(level), seed)

    def columns(self, level: float | None = None) -> dict[str, Floats]:
        """What the fit says of each player. Every table of estimates is made from these."""
        lower, upper = self.interval if level is None else self.interval_at(level)
        columns = {"estimate": self.estimate, "weight": self.weight, "lower": lower, "upper": upper}
        columns["above_average"] = self.above_average
        if self.difficulty:
            columns["expected"] = self.difficulty.expected
            columns["over_expected"] = self.difficulty.over_expected
        return columns

    def tidy(self, level: float | None = None) -> pd.DataFrame:
        """A row per player.

        Parameters
        ----------
        level : float, optional
            The fit's own by default.

        Returns
        -------
        DataFrame
            The record, then `estimate`, `weight`, `lower`, `upper` and `above_average`.
        """
        return tidiers.records(self.counts, self.index).assign(**self.columns(level))

    def augment(self, data: pd.DataFrame | None = None, level: float | None = None) -> pd.DataFrame:
        """A copy of a frame, with the estimates beside it.

        Parameters
        ----------
        data : DataFrame, optional
            By default, the frame that was fitted. The rows of another are estimated under the
            prior, as by `predict`. But if the fit was made with `player=`, its own players keep
            their estimates, so their rows need only name them.
        level : float, optional
            The fit's own by default.

        Returns
        -------
        DataFrame
            Where it already has a column such as `weight`, ours is `weight_fit`.
        """
        given, frame = self.given, self.given.data if data is None else data
        if frame is None:
            return self.tidy(level)
        if given.rows is None:
            fit = self if data is None else self.predict(data=data)
            return tidiers.beside(frame, {"raw": fit.counts.rate} | fit.columns(level))
        frame = frame.iloc[given.rows] if data is None else frame
        added = self._for_rows(frame, level)
        new = np.isnan(added["estimate"]) & (data is not None and given.roles.successes in frame)
        if new.any() and self.shrinkage.prior and not given.roles.season and not self.difficulty:
            others = self._under_prior(given.roles, frame[new])._for_rows(frame[new], level)
            for name, values in others.items():
                added[name][new] = values
        return tidiers.beside(frame, added)

    def glance(self) -> pd.DataFrame:
        """One row: the fitted values, the scale that any centre is on, and some diagnostics."""
        return tidiers.glance(self.method, self._fitted_values, self.shrinkage)

    def summary(self) -> str:
        """The fit as text, laid out as R's summary() would."""
        return tidiers.summary(self, self._title, self._fitted_values)

    def __repr__(self) -> str:
        return f"<Fit {self.method}, {len(self.counts):,} players>"

    def _repr_html_(self) -> str:
        return tidiers.as_html(self._title, self._fitted_values, self.tidy())

    def _under_prior(self, roles: frames.Roles, data: pd.DataFrame | None) -> Fit:
        if self.shrinkage.prior is None:
            raise ValueError(
                f"{self.method!r} has no prior to apply to new players; fit them together with "
                "the rest, or use a method that has one, such as 'auto' or 'eb-ml'"
            )
        origin = self.origin or self
        roles = replace(roles, season=None, difficulty=(), family=self.family)
        names = origin.counts.covariate_names
        if data is not None and roles.covariates is None and not roles.terms and 0 not in names:
            roles = replace(roles, covariates=names)
        (record,), given = frames.read(roles, data, origin.given)
        counts = frames.like(record.counts, origin.counts)
        shrinkage = replace(self.shrinkage.prior.apply(counts), dispersion=self.dispersion)
        return replace(self, counts=counts, shrinkage=shrinkage, given=given, origin=origin)

    def _for_rows(self, frame: pd.DataFrame, level: float | None) -> dict[str, Floats]:
        players, columns = self.given.players_of(frame), {"raw": self.counts.rate}
        columns |= self.columns(level)
        return {name: np.append(values, np.nan)[players] for name, values in columns.items()}

    @property
    def _title(self) -> str:
        return f"{self.label} ({self.method}), {len(self.counts):,} players"

    @property
    def _fitted_values(self) -> dict[str, float]:
        learnt = {} if self.family.dispersion else {"phi": self.dispersion}
        return {**self.parameters, **learnt}

    @cached_property
    def _hyperparameters(self) -> Mapping[str, Interval]:
        describe = self.shrinkage.hyperparameters
        return describe(self.level) if describe else {}

    @property
    def _model(self) -> Workings | None:
        return self.shrinkage.model

    @cached_property
    def _posterior(self) -> Posterior | None:
        return self.shrinkage.posterior() if self.shrinkage.posterior else None

    def _level(self, level: float | None) -> float:
        return self.level if level is None else checked_level(level)

    def _missing(self) -> Floats:
        return np.full(len(self.counts), np.nan)


def checked_level(level: float) -> float:
    """The level of an interval, or a ValueError."""
    if not 0 < level < 1:
        raise ValueError(f"level must lie between 0 and 1, such as 0.9, not {level!r}")
    return level
