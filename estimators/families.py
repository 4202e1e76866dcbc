"""What sort of statistic is shrunk: a proportion, a count per exposure, or a mean.

A record of size N with true rate m has the noise variance φ·V(m)/N. A family supplies V, and the
link on whose scale effects add up, so that no model needs to ask which family it has.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

Elementwise = Callable[[Any], Any]


@dataclass(frozen=True)
class Family:
    name: str
    link: Elementwise
    inverse: Elementwise
    variance: Elementwise
    """V(m). Every link here is canonical, so this is also the slope of `inverse`."""
    bounds: tuple[float, float]
    """The lowest and the highest possible rate."""
    dispersion: float | None
    """φ, or None where it must be learnt from the data."""


def _bernoulli_variance(rate: Any) -> Any:
    return rate * (1 - rate)


BINOMIAL = Family("binomial", special.logit, special.expit, _bernoulli_variance, (0, 1), 1.0)
POISSON = Family("poisson", np.log, np.exp, np.positive, (0, np.inf), None)
NORMAL = Family("normal", np.positive, np.positive, np.ones_like, (-np.inf, np.inf), None)

FAMILIES = {family.name: family for family in (BINOMIAL, POISSON, NORMAL)}
