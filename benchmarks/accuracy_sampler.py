"""`auto` against a sampler of the same model: the NumPyro listing in docs/model.md.

The listing is for proportions. The two other families here follow that page's table.
"""

import re
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
import pandas as pd

import estimators
from benchmarks.accuracy_tools import header
from benchmarks.measure import print_row
from estimators.counts import Floats

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "docs" / "model.md"
NO_TREND = [(1.0, 0, 1)]

# The effects of coaching in eight schools, and their standard errors (Rubin, 1981).
SCHOOLS = [28, 8, -3, 7, -1, 1, 18, 12], [15, 10, 16, 11, 9, 11, 10, 18]
# Tumours among the control rats of 71 experiments (Tarone, 1982).
RATS = """
    0/20 0/20 0/20 0/20 0/20 0/20 0/20 0/19 0/19 0/19 0/19 0/18 0/18 0/17 1/20 1/20 1/20 1/20
    1/19 1/19 1/18 1/18 2/25 2/24 2/23 2/20 2/20 2/20 2/20 2/20 2/20 1/10 5/49 2/19 5/46 3/27
    2/17 7/49 7/47 3/20 3/20 2/13 9/48 10/50 4/20 4/20 4/20 4/20 4/20 4/20 4/20 10/48 4/19 4/19
    4/19 5/22 11/46 12/49 5/20 5/20 6/23 5/19 6/22 6/20 6/20 6/20 16/52 15/46 15/47 9/24 4/14
"""
# Failures of ten pumps, and their thousands of hours (Gaver and O'Muircheartaigh, 1987).
PUMPS = (
    [5, 1, 5, 14, 3, 19, 1, 1, 4, 22],
    [94.32, 15.72, 62.88, 125.76, 5.24, 31.44, 1.048, 1.048, 2.096, 10.48],
)
# Deaths after cardiac surgery on babies in twelve hospitals (the BUGS example "Surgical").
SURGICAL = (
    [0, 18, 8, 46, 8, 13, 9, 31, 14, 8, 29, 24],
    [47, 148, 119, 810, 211, 196, 148, 215, 207, 97, 256, 360],
)


class DataSet(NamedTuple):
    name: str
    family: str
    values: Floats
    """Successes, events or effects."""
    sizes: Floats
    """Trials, exposure or standard errors."""


def data_sets() -> Iterator[DataSet]:
    rats = np.array([pair.split("/") for pair in RATS.split()], float).T
    putts = pd.read_csv(ROOT / "data" / "simulated-putts-train.csv")
    rng = np.random.default_rng(0)
    trials = np.ceil(rng.lognormal(4, 1, 60))
    rates = rng.normal(0.3 + 0.05 * np.log(trials / 55), 0.03)
    rates[0] = 0.7
    successes = rng.binomial(trials.astype(int), rates)
    yield DataSet("Eight schools", "normal", *np.array(SCHOOLS, float))
    yield DataSet("Rat tumours", "binomial", *rats)
    yield DataSet("Pump failures", "poisson", *np.array(PUMPS, float))
    yield DataSet("Twelve hospitals", "binomial", *np.array(SURGICAL, float))
    yield DataSet("Simulated putts", "binomial", *np.rint([putts.X * putts.N, putts.N]))
    yield DataSet(
        "Simulated, with a trend and an outlier", "binomial", successes.astype(float), trials
    )


def compare() -> None:
    """Print the largest gap for any player, in the sampler's posterior standard deviations."""
    listing = _listing()
    header("Data", "Means", "95% limits", "Sampler, s", "auto, s", "Times as fast")
    for data in data_sets():
        start = time.process_time()
        draws = _sampled(listing, data)
        sampler_seconds = time.process_time() - start

        _fitted(data)  # The first fit also imports what it needs.
        start = time.process_time()
        ours = _fitted(data)
        our_seconds = time.process_time() - start

        theirs = np.vstack([draws.mean(axis=0), np.quantile(draws, [0.025, 0.975], axis=0)])
        gaps = np.abs(ours - theirs) / draws.std(axis=0)
        accuracy = f"{gaps[0].max():.3f}", f"{gaps[1:].max():.3f}"
        speed = f"{sampler_seconds:.1f}", f"{our_seconds:.3f}"
        print_row(data.name, *accuracy, *speed, f"{sampler_seconds / our_seconds:.0f}")


def _listing() -> dict[str, Any]:
    """The names that the page's listing defines."""
    blocks = re.findall(r"(?s)```python\n(.*?)```", PAGE.read_text(encoding="utf-8"))
    (code,) = (block for block in blocks if "import numpyro" in block)
    names: dict[str, Any] = {}
    exec(code, names)
    return names


def _fitted(data: DataSet) -> Floats:
    """A row each for the estimates, the lower limits and the upper limits."""
    if data.family == "normal":
        fit = estimators.fit(data.values, se=data.sizes)
    else:
        fit = estimators.fit(data.values, data.sizes, family=data.family)
    return np.vstack([fit.estimate, *fit.interval])


def _sampled(listing: dict[str, Any], data: DataSet) -> Floats:
    """Draws of the true rates, with a column for each player."""
    if data.family == "normal":
        precision = data.sizes**-2
        weights = precision / (precision + 2 * np.median(precision))
        variance = np.cov(data.values, aweights=weights, ddof=0) + 1 / np.median(precision)
        effects = _Effects(unit=3 * float(variance) ** 0.5)
        draws = listing["sample"](data.values * precision, precision, effects, NO_TREND)
    elif data.family == "poisson":
        odds = (len(data.values) / 500) ** 2
        models = [
            (share * chance, has_trend, rho)
            for share in (1 / (1 + odds), odds / (1 + odds))
            for chance, has_trend, rho in listing["MODELS"]
        ]
        draws = listing["sample"](data.values, data.sizes, _Counts(), models)
    else:
        draws = listing["sample"](data.values, data.sizes, listing["Proportions"]())
    return np.asarray(draws)


class _Counts:
    """Counts with one total a player: Poisson in the first three models, and not in the rest."""

    def link(self, rate: Any) -> Any:
        return jnp.log(rate)

    def inverse(self, linked: Any) -> Any:
        return jnp.exp(linked)

    def dispersion(self) -> Any:
        overdispersed = numpyro.sample("overdispersed", dist.LogNormal(0.8, 0.4))
        # This negative binomial needs a φ of 1 or more. The prior has 2% of its weight below that.
        return jnp.array([1.0, jnp.maximum(overdispersed, 1)]).repeat(3)[:, None]

    def slope(self, m: Any) -> Any:
        return m

    def variance(self, m: Any) -> Any:
        return m

    def likelihood(self, m: Any, prior_size: Any, size: Any, phi: Any) -> Any:
        variance_over_mean = phi * (1 + size / prior_size)
        return dist.NegativeBinomial2(size * m, size * m / (variance_over_mean - 1))

    def padded_rates(self, events: Floats, size: Floats) -> Any:
        return (events + 1) / (size + size.sum() / (events.sum() + 1))

    def outlier_variance(self, v: Any, padded: Any) -> Any:
        return 25 * v + max(0.25, (padded.max() / np.median(padded) - 1) / 4)

    def distance_to_bound(self, m: Any) -> Any:
        return m

    def draw_rates(self, rng: np.random.Generator, m: Any, prior_size: Any, phi: Any) -> Any:
        return rng.gamma(prior_size * m / phi, phi / prior_size)


class _Effects:
    """Effects with standard errors, whose size is 1/se²."""

    def __init__(self, unit: float) -> None:
        self.unit = unit

    def link(self, rate: Any) -> Any:
        return rate / self.unit

    def inverse(self, linked: Any) -> Any:
        return linked * self.unit

    def dispersion(self) -> Any:
        return 1.0

    def slope(self, m: Any) -> Any:
        return self.unit

    def variance(self, m: Any) -> Any:
        return 1.0

    def likelihood(self, m: Any, prior_size: Any, size: Any, phi: Any) -> Any:
        return dist.Normal(size * m, size * jnp.sqrt(1 / size + 1 / prior_size))

    def padded_rates(self, totals: Floats, size: Floats) -> Any:
        padding = 1 / self.unit**2
        return (totals + padding * totals.sum() / size.sum()) / (size + padding)

    def outlier_variance(self, v: Any, padded: Any) -> Any:
        return v + 1

    def distance_to_bound(self, m: Any) -> Any:
        return np.inf

    def draw_rates(self, rng: np.random.Generator, m: Any, prior_size: Any, phi: Any) -> Any:
        return rng.normal(m, prior_size**-0.5)


if __name__ == "__main__":
    compare()
