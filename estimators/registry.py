"""Every estimator by name. A new one needs a function and a line in `METHODS`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

from estimators.counts import Record
from estimators.families import BINOMIAL, FAMILIES, Family
from estimators.methods import brown, lab
from estimators.methods.auto import auto
from estimators.methods.beta_binomial import beta_binomial
from estimators.methods.marcel import marcel
from estimators.methods.reml import reml
from estimators.workings import Shrinkage


@dataclass(frozen=True)
class Method:
    """An estimator, and what it can be given.

    Attributes
    ----------
    label : str
        Its name in tables and reports.
    function : callable
        It takes `Counts` and returns a `Shrinkage`. It is called for each group in turn.
    min_players : int
        With fewer players, fitting raises `CannotFit`.
    takes_formulas, takes_size_trend : bool
        Whether `function` takes the keyword argument `formulas`, or `size_trend`.
    takes_age : bool
        Whether it uses the players' ages. `function` then takes the keyword argument `better`.
    takes_covariates, takes_difficulty : bool
        Whether it uses them. If it does not, `fit` refuses them.
    with_history : bool
        Whether `function` takes the seasons so far in place of `Counts`, and then whether to
        project the next season. It is then called once, and sees any groups.
    families : tuple of str
        The names of the families that it takes. Any other raises `CannotFit`.
    needs_dispersion : bool
        Whether it needs to know the dispersion φ, which is then in `Counts.known_dispersion`.
    has_intervals : bool
        Whether it gives a posterior for each player. A report can rest only on one that does.
    """

    label: str
    function: Callable[..., Shrinkage]
    min_players: int = 2
    takes_formulas: bool = False
    takes_size_trend: bool = False
    takes_covariates: bool = False
    takes_difficulty: bool = False
    takes_age: bool = False
    with_history: bool = False
    families: tuple[str, ...] = ("binomial",)
    needs_dispersion: bool = False
    has_intervals: bool = False

    def takes_dispersion(self, family: Family) -> bool:
        """Whether it can use a φ that the user gives. The classical rules fix a proportion's."""
        return self.function is auto or (self.needs_dispersion and family is not BINOMIAL)


def _marcel(
    seasons: Sequence[Record], ahead: bool, better: Literal["higher", "lower"]
) -> Shrinkage:
    age = seasons[-1].age
    if age is not None and ahead:
        age = age + 1
    return Shrinkage(marcel(seasons, age=age, better=better))


_any_family = partial(Method, families=tuple(FAMILIES))
# These treat each record as a normal observation, so they need to be told its variance.
_normal_theory = partial(_any_family, needs_dispersion=True)
_normal_prior = partial(_normal_theory, has_intervals=True)

METHODS = {
    "mle": _any_family("MLE", lab.mle, min_players=1),
    "mean": _any_family("Overall mean", lab.mean, min_players=1),
    "em1": _normal_theory("Efron–Morris 1", lab.em1, takes_formulas=True),
    "em2": Method("Efron–Morris 2", lab.em2, takes_formulas=True),
    "eb1": _normal_prior("Empirical Bayes 1", lab.eb1),
    "eb2": Method("Empirical Bayes 2", lab.eb2, takes_formulas=True, has_intervals=True),
    "james-stein": _normal_prior("James–Stein", brown.james_stein, min_players=4),
    "eb-moments": _normal_prior("Empirical Bayes by moments", brown.eb_moments),
    "eb-ml": _normal_prior("Empirical Bayes by likelihood", brown.eb_ml),
    "harmonic": _normal_prior("Harmonic prior", brown.harmonic, min_players=4),
    "npeb": _normal_theory("Nonparametric empirical Bayes", brown.npeb),
    "sure": _normal_prior("SURE", brown.sure),
    "group-linear": _normal_theory("Group-linear", brown.group_linear),
    "beta-binomial": Method("Beta-binomial", beta_binomial, has_intervals=True),
    "reml": _normal_prior("REML", reml, takes_covariates=True, families=("normal",)),
    "marcel": _any_family("Marcel", _marcel, min_players=1, takes_age=True, with_history=True),
    "auto": _any_family(
        "Auto",
        auto,
        takes_size_trend=True,
        takes_covariates=True,
        takes_difficulty=True,
        with_history=True,
        has_intervals=True,
    ),
}

LAB = ("mle", "mean", "em1", "em2", "eb1", "eb2")
