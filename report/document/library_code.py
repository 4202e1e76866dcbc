"""The library's own source for the lab's estimators, for a template that wants to print it."""

import inspect

from markupsafe import Markup

from estimators import normal_prior, scales, stein
from estimators.methods import lab

_PRINTED = (
    lab.Formulas,
    lab.mle,
    lab.mean,
    lab.efron_morris,
    lab.empirical_bayes,
    lab.em1,
    lab.em2,
    lab.eb1,
    lab.eb2,
    stein.shrink,
    stein.shrink_by_sum_of_squares,
    normal_prior.posterior_mean,
    scales.rate_scale,
    scales.arcsine_scale,
    scales.arcsine,
    scales.Scale.to_rate,
)


def lab_code() -> Markup:
    sources = (inspect.cleandoc("\n" + inspect.getsource(function)) for function in _PRINTED)
    constants = (f"# {name}: {formulas}" for name, formulas in lab.FORMULAS.items())
    return Markup("\n".join(constants) + "\n\n" + "\n\n".join(sources))
