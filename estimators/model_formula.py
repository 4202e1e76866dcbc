"""R's model formulas, such as "cbind(H, AB - H) ~ age + (1 | player)", read by patsy."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from estimators.families import BINOMIAL, POISSON, Family

if TYPE_CHECKING:
    import pandas as pd

_IN_QUOTES = r""""[^"]*"|'[^']*'"""
_NAME = r"\s*(`[^`]+`|[^`/(),]+?)\s*"
_RATIO = re.compile(rf"{_NAME}(?:/{_NAME})?")
_CBIND = re.compile(rf"\s*cbind\s*\({_NAME},(.+)\)\s*")
# A bar inside a call, as in I(a | b), is Python's "or", and no random effect.
_RANDOM_EFFECT = re.compile(r"([^(]*?)\s*\|\s*(.*)")
_OFFSET = re.compile(r"offset\((.+)\)")
_LOGARITHM = re.compile(r"(?:np\.)?log\(([^()]*|Q\([^()]*\))\)")


@dataclass(frozen=True)
class Expression:
    """Arithmetic on the columns of a frame, such as "H + (AB - H)"."""

    code: str

    def evaluate(self, data: pd.DataFrame) -> pd.Series[float]:
        """Its value in each row."""
        import patsy

        try:
            values = patsy.dmatrix(f"0 + I({self.code})", _plain_types(data), _functions(), "raise")
        except patsy.PatsyError as error:
            raise ValueError(f"the formula cannot be applied to data: {error}") from error
        trials = data.iloc[:, :0].assign(trials=np.asarray(values)[:, 0])["trials"]
        if np.isinf(trials).any():
            raise ValueError(
                f"the formula gives an infinite size, {self.code}; an offset is the logarithm of "
                "the exposure, as in offset(log(minutes))"
            )
        return trials


@dataclass(frozen=True)
class ModelFormula:
    """What a formula says of the data."""

    successes: str
    trials: str | Expression | None
    terms: str | None
    """The covariates, in patsy's language. None where there is only an intercept."""
    player: str | None
    """The g of a term (1 | g)."""


def parse(formula: str, family: Family) -> ModelFormula:
    """Take a formula apart, or raise a ValueError that says what to write instead."""
    import patsy

    left, _, right = formula.partition("~")
    response = _CBIND.fullmatch(left) or _RATIO.fullmatch(left)
    if not response or not response[1].strip() or not right.strip():
        raise ValueError(
            f"a formula looks like 'H / AB ~ age' or 'cbind(H, AB - H) ~ 1', not {formula!r}; "
            "its left side names columns, so make any transformed one a column first"
        )
    try:
        terms = patsy.ModelDesc.from_formula(_in_python(right)).rhs_termlist
    except patsy.PatsyError as error:
        raise ValueError(f"the formula cannot be read: {error}") from error
    if patsy.INTERCEPT not in terms:
        raise ValueError("the prior always has an intercept: take 0 or -1 out of the formula")
    if any(factor.code == "." for term in terms for factor in term.factors):
        raise ValueError(
            "a formula cannot use '.', which would take in names and later results as covariates; "
            "name each covariate, as in 'H / AB ~ age + position'"
        )
    random = [term for term in terms if _has_factor(term, _RANDOM_EFFECT)]
    offsets = [term for term in terms if _has_factor(term, _OFFSET)]
    covariates = [term for term in terms if term not in (patsy.INTERCEPT, *random, *offsets)]
    return ModelFormula(
        successes=response[1].strip("`"),
        trials=_trials(response, offsets, family),
        terms=" + ".join(term.name() for term in covariates) or None,
        player=_player(random),
    )


def design_matrix(terms: str, data: pd.DataFrame, fitted_to: pd.DataFrame) -> pd.DataFrame:
    """The columns of `terms` for `data`, with the categories and knots found in `fitted_to`."""
    import patsy

    options = {"NA_action": "raise", "return_type": "dataframe"}
    try:
        design = patsy.dmatrix(terms, _plain_types(fitted_to), _functions(), **options)
        if data is not fitted_to:
            # Patsy's description of a design cannot be pickled, so a fit does not keep it.
            new = _plain_types(data, keep_categories=False)
            design = patsy.dmatrix(design.design_info, new, **options)
    except patsy.PatsyError as error:
        raise ValueError(f"the formula cannot be applied to data: {error}") from error
    covariates: pd.DataFrame = design.drop(columns="Intercept")
    return covariates


def _trials(response: re.Match[str], offsets: list[Any], family: Family) -> str | Expression | None:
    """From the N of H / N, from the sum of cbind(H, F), or from a count's offset."""
    successes, second = response.groups()
    is_cbind = response.re is _CBIND
    if is_cbind and family is not BINOMIAL:
        raise ValueError(f"cbind(successes, failures) is for proportions, not {family.noun}")
    if offsets and family is not POISSON:
        raise ValueError(
            "offset() gives the exposure of a count, so it needs family='poisson'; "
            "for a proportion write 'H / AB ~ ...'"
        )
    if is_cbind:
        return Expression(f"{_quoted(successes)} + ({_in_python(second)})")
    if not offsets:
        return second and second.strip("`")
    exposures = [_exposure(term) for term in offsets]
    if second:
        exposures.append(_quoted(second))
    return Expression(" * ".join(exposures))


def _exposure(offset: Any) -> str:
    found = _OFFSET.fullmatch(offset.factors[0].code)
    if not found or len(offset.factors) > 1:
        raise ValueError(f"offset() must be a term of its own, not part of {offset.name()!r}")
    # The exposure itself is exact, as the exponential of its logarithm is not.
    logarithm = _LOGARITHM.fullmatch(found[1])
    return f"({logarithm[1]})" if logarithm else f"exp({found[1]})"


def _player(random: list[Any]) -> str | None:
    """A random intercept for each level of g is a true rate for each, so g names the players."""
    if not random:
        return None
    found = _RANDOM_EFFECT.fullmatch(random[0].name())
    if len(random) > 1 or len(random[0].factors) > 1 or not found or found[1] != "1":
        raise ValueError(
            "a formula takes one random effect, (1 | player), which names who is estimated; "
            "for players within teams or positions, add group="
        )
    return found[2].removeprefix('Q("').removesuffix('")')


def _has_factor(term: Any, pattern: re.Pattern[str]) -> bool:
    return any(pattern.fullmatch(factor.code) for factor in term.factors)


def _in_python(code: str) -> str:
    """R's `odd name` is patsy's Q("odd name"), and R's ^ is Python's **."""
    code = re.sub(r"`[^`]+`", lambda name: _quoted(name[0]), code)
    return re.sub(rf"({_IN_QUOTES})|\^", lambda found: found[1] or "**", code)


def _quoted(name: str) -> str:
    return f'Q("{name.strip("`")}")'


def _functions() -> Any:
    """What a formula may call, besides patsy's own C(), I(), Q(), bs() and the like."""
    import patsy
    from patsy.builtins import C

    functions = {"np": np, "log": np.log, "exp": np.exp, "sqrt": np.sqrt, "factor": C}
    return patsy.EvalEnvironment([functions])


def _plain_types(data: pd.DataFrame, keep_categories: bool = True) -> pd.DataFrame:
    """The frame in NumPy's types, since patsy knows none of pandas' nullable or Arrow ones."""
    import pandas as pd

    plain = data.copy(deep=False)
    for position, (_, values) in enumerate(data.items()):
        if isinstance(values.dtype, pd.CategoricalDtype) and keep_categories:
            # Their order says which is the reference. One that nobody is in has no coefficient.
            plain.isetitem(position, values.cat.remove_unused_categories().array)
        elif not isinstance(values.dtype, np.dtype):
            objects = values.astype(object).where(values.notna(), np.nan)
            plain.isetitem(position, objects.infer_objects().array)
    return plain
