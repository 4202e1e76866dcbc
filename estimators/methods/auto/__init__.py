"""The default estimator."""

import numpy as np

from estimators.counts import Counts
from estimators.methods.auto.hierarchy import fit_hierarchy
from estimators.methods.brown import sure
from estimators.methods.lab import FORMULAS, eb2
from estimators.result import Shrinkage
from estimators.stein import shrink

HEDGE_BUDGET = 0.04
MAX_HEDGE = 0.5


def auto(counts: Counts) -> Shrinkage:
    """Shrink towards players with similar trials, and hedge against that trend being luck.

    Better players get more trials, which `fit_hierarchy` learns. But so do luckier ones, and one
    half cannot tell the two apart. The estimates therefore move towards those of `sure` and
    `eb2`, which ignore the trend, as far as costs 4% more risk if the trend is all real.
    """
    model = fit_hierarchy(counts)
    first, second = sure(counts), eb2(counts, FORMULAS["typeset"])
    cautious = (first.estimate + second.estimate) / 2
    distance = float(np.mean((cautious - model.mean) ** 2))
    allowance = HEDGE_BUDGET * float(model.variance.mean())
    hedge = min(MAX_HEDGE, float(np.sqrt(allowance / distance))) if distance else 0.0
    estimate = shrink(cautious, model.mean, hedge)
    return Shrinkage(
        estimate,
        (1 - hedge) * model.weight + hedge * (first.weight + second.weight) / 2,
        {
            "centre": float(model.centre.mean()),
            "dispersion": model.dispersion,
            "trend_probability": model.trend_probability,
            "hedge": hedge,
        },
        posterior=lambda: model.around(estimate),
    )
