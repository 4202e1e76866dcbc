"""Every estimator by name. A new one needs a function and a line in `METHODS`."""

from collections.abc import Callable
from dataclasses import dataclass
from difflib import get_close_matches

from numpy.typing import ArrayLike

from estimators.counts import CannotFit, checked_counts
from estimators.methods import brown, lab
from estimators.methods.auto import auto
from estimators.methods.beta_binomial import beta_binomial
from estimators.methods.group_linear import group_linear
from estimators.methods.npeb import npeb
from estimators.result import Fit, Shrinkage


@dataclass(frozen=True)
class Method:
    label: str
    function: Callable[..., Shrinkage]
    """Takes `Counts`, and then `Formulas` if `takes_formulas`."""
    min_players: int = 2
    takes_formulas: bool = False
    takes_covariates: bool = False


METHODS = {
    "mle": Method("MLE", lab.mle, min_players=1),
    "mean": Method("Overall mean", lab.mean, min_players=1),
    "em1": Method("Efron–Morris 1", lab.em1, takes_formulas=True),
    "em2": Method("Efron–Morris 2", lab.em2, takes_formulas=True),
    "eb1": Method("Empirical Bayes 1", lab.eb1),
    "eb2": Method("Empirical Bayes 2", lab.eb2, takes_formulas=True),
    "james-stein": Method("James–Stein", brown.james_stein, min_players=4),
    "eb-moments": Method("Empirical Bayes by moments", brown.eb_moments),
    "eb-ml": Method("Empirical Bayes by likelihood", brown.eb_ml),
    "harmonic": Method("Harmonic prior", brown.harmonic, min_players=4),
    "npeb": Method("Nonparametric empirical Bayes", npeb),
    "sure": Method("SURE", brown.sure),
    "group-linear": Method("Group-linear", group_linear),
    "beta-binomial": Method("Beta-binomial", beta_binomial),
    "auto": Method("Auto", auto, takes_covariates=True),
}

LAB = ("mle", "mean", "em1", "em2", "eb1", "eb2")


def fit(
    successes: ArrayLike,
    trials: ArrayLike,
    method: str = "auto",
    *,
    formulas: str = "typeset",
    covariates: ArrayLike | None = None,
) -> Fit:
    """Estimate each player's true rate from his successes and trials.

    Raises ValueError for invalid counts, and its subclass `CannotFit` where the counts are valid
    but this method has no answer for them.

    >>> fit([10, 20, 45], [50, 50, 50], method="eb1").estimate.round(3)
    array([0.212, 0.404, 0.885])
    """
    if method not in METHODS:
        hint = "".join(f" Did you mean {m!r}?" for m in get_close_matches(method, METHODS, n=1))
        raise ValueError(f"unknown method {method!r}; choose from {', '.join(METHODS)}.{hint}")
    if formulas not in lab.FORMULAS:
        raise ValueError(f"unknown formulas {formulas!r}; choose from {', '.join(lab.FORMULAS)}")
    chosen = METHODS[method]
    if covariates is not None and not chosen.takes_covariates:
        raise ValueError(f"{method!r} takes no covariates; 'auto' does")
    counts = checked_counts(successes, trials, covariates)
    if len(counts) < chosen.min_players:
        raise CannotFit(
            f"too few players: it needs at least {chosen.min_players}, not {len(counts)}"
        )
    arguments = (counts, lab.FORMULAS[formulas]) if chosen.takes_formulas else (counts,)
    return Fit(method, chosen.label, counts, chosen.function(*arguments))
