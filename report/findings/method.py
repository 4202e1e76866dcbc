"""The facts of the method section, and what moved a few estimates from the average."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from estimators.counts import Indices
from estimators.workings import Interval
from report.findings.headline import trend_is_luck
from report.findings.ranking import Ranking, extremes

_LEADERS, _MOST_MOVED = 3, 2
_NEARLY_HALF = 0.4


@dataclass(frozen=True)
class Weights:
    """The mean weights in an estimate, over all the players. The prior has the rest."""

    own: float
    earlier: float | None


@dataclass(frozen=True)
class Model:
    """What a referee needs to know of a fit."""

    estimator: str
    name: str | None
    """What a statistician calls the model, such as "beta-binomial"."""
    centre: Interval | None
    spread: Interval | None
    """The standard deviation of true rates among similar players."""
    parameters: Mapping[str, float]
    """An estimator that reports no `centre` has its own fitted values here, on its `scale`."""
    scale: str
    link: str
    """The scale on which covariates act, such as "logit"."""
    dispersion: float | None
    """φ. It is None where each estimate comes with its own standard error."""
    dispersion_is: Literal["fixed", "given", "estimated"]
    noise_grows_with_mean: bool
    """Whether these are skewed means, whose φ holds only at the overall mean."""
    chance_of_trend: float | None
    """The posterior probability of a trend in size, if the data was left to decide."""
    trend_is_luck: bool
    weights: Weights | None
    half_signal: float | None
    """The trials at which a record gets half the weight, to two digits."""
    borrows_for_groups: bool
    """Whether some group's average is visibly not the rate of its pooled records."""
    noise_is_unknown: bool
    """Whether the data holds means alone, with no word on how one player's values vary."""


def describe_model(ranking: Ranking, decimals: int) -> Model:
    """Gather the fitted values of a ranking's model."""
    fit, season, settings = ranking.fit, ranking.season, ranking.league.settings
    has_dispersion = season.measure != "effect" and not math.isnan(fit.dispersion)
    weighs_trend = settings.size_trend == "auto" and fit.chance_of_trend > 0
    return Model(
        estimator=fit.method,
        name=fit.model_name,
        centre=fit.centre,
        spread=fit.spread,
        parameters={} if fit.centre else fit.parameters,
        scale=fit.shrinkage.scale,
        link=fit.posterior_family.link_name,
        dispersion=fit.dispersion if has_dispersion else None,
        dispersion_is=_source_of_dispersion(ranking),
        noise_grows_with_mean=fit.is_skewed,
        chance_of_trend=fit.chance_of_trend if weighs_trend else None,
        trend_is_luck=trend_is_luck(fit),
        weights=_weights(ranking),
        half_signal=_half_signal(ranking),
        borrows_for_groups=_borrows_for_groups(ranking, decimals),
        noise_is_unknown=season.lacks_noise and settings.dispersion is None,
    )


def most_moved(ranking: Ranking) -> Indices:
    """The first few players, and the ranked whose estimates are furthest from their raw rates."""
    gap = (ranking.fit.counts.rate - ranking.fit.estimate).round(12)
    furthest = extremes(gap, ranking.frame["rank"].notna().to_numpy(), _MOST_MOVED)
    return ranking.in_table_order(np.concatenate([ranking.ranked[:_LEADERS], *furthest]))


def _source_of_dispersion(ranking: Ranking) -> Literal["fixed", "given", "estimated"]:
    if ranking.league.settings.dispersion is not None:
        return "given"
    counts = ranking.fit.counts
    return "fixed" if counts.family.dispersion or counts.dispersion == 1 else "estimated"


def _borrows_for_groups(ranking: Ranking, decimals: int) -> bool:
    if not ranking.has_groups or ranking.season.measure == "effect":
        return False
    counts, averages = ranking.fit.counts, ranking.fit.averages
    return any(
        abs(averages[rows[0]] - counts.successes[rows].sum() / counts.trials[rows].sum())
        > 10.0**-decimals
        for rows in counts.members.values()
    )


def _weights(ranking: Ranking) -> Weights | None:
    own = float(ranking.fit.weight.mean())
    model = ranking.fit.shrinkage.model
    if ranking.all_equal or math.isnan(own):
        return None
    earlier = float(model.earlier.weight.mean()) if model and ranking.has_history else None
    return Weights(own, earlier)


def _half_signal(ranking: Ranking) -> float | None:
    fit, season = ranking.fit, ranking.season
    if not 0 < fit.half_signal < math.inf:
        return None
    # Where one long record sets the figure, it may hold for nobody else.
    weights = fit.weight[fit.counts.trials >= fit.half_signal]
    if len(weights) and not ranking.has_history and np.median(weights) < _NEARLY_HALF:
        return None
    trials = float(f"{fit.half_signal * season.per:.2g}")
    has_fractions = (season.trials % 1).any()
    return trials if has_fractions else max(round(trials), 1)
