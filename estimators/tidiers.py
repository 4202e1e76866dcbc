"""Results as DataFrames and as text, after R's broom and summary()."""

from __future__ import annotations

from collections.abc import Mapping
from html import escape
from typing import TYPE_CHECKING

import numpy as np

from estimators.counts import Counts, Floats
from estimators.workings import Shrinkage

if TYPE_CHECKING:
    import pandas as pd

    from estimators.result import Fit

SHOWN_ROWS = 10


class _Printed(str):
    """Text that a prompt or a notebook shows as it would print."""

    def __repr__(self) -> str:
        return str(self)


def records(counts: Counts, index: pd.Index | None) -> pd.DataFrame:
    """Each player's record, as the user would have written it."""
    import pandas as pd

    table = pd.DataFrame({} if counts.groups is None else {"group": counts.groups})
    if counts.has_standard_errors:
        table["se"] = counts.trials**-0.5
    else:
        for name, values in (("successes", counts.successes), ("trials", counts.trials)):
            whole = np.array_equal(values, np.rint(values)) and np.abs(values).max() < 2**53
            table[name] = values.astype(np.int64) if whole else values
    table["raw"] = counts.rate
    return table if index is None else table.set_axis(index)


def beside(data: pd.DataFrame, columns: Mapping[str, Floats]) -> pd.DataFrame:
    """The user's own column is never overwritten: ours gives way, as `weight_fit`."""
    frame = data.copy()
    for name, values in columns.items():
        while name in frame:
            name += "_fit"
        frame[name] = np.array(values)
    return frame


def glance(method: str, values: Mapping[str, float], shrinkage: Shrinkage) -> pd.DataFrame:
    import pandas as pd

    row = {"method": method, "players": len(shrinkage.estimate), **values}
    row |= {"scale": shrinkage.scale, "mean_weight": np.mean(shrinkage.weight)}
    return pd.DataFrame([row | {"floored": shrinkage.floored, "clipped": shrinkage.clipped}])


def summary(fit: Fit, title: str, values: Mapping[str, float]) -> str:
    """The text of `Fit.summary`, for a fit with this title and these fitted values."""
    sections = [[title], _fitted_values(fit, values), _coefficients(fit), _quartiles(fit)]
    return _Printed("\n\n".join("\n".join(lines) for lines in sections if lines))


def _fitted_values(fit: Fit, values: Mapping[str, float]) -> list[str]:
    describe = fit.shrinkage.hyperparameters
    intervals = describe(fit.level) if describe else {}
    values = {**{name: each.estimate for name, each in intervals.items()}, **values}
    if not values:
        return []
    lines = [f"Model: {fit.model_name}"] if fit.model_name else []
    lines.append(f"Fitted values, on the {fit.shrinkage.scale} scale:")
    width = max(16, *(len(name) + 2 for name in values))
    for name, value in values.items():
        line = f"  {name:<{width}}{value:<12.6g}"
        if name in intervals and intervals[name].lower < intervals[name].upper:
            _, lower, upper = intervals[name]
            line += f" {100 * fit.level:g}% interval {lower:.4g} to {upper:.4g}"
        lines.append(line.rstrip())
    return lines


def _coefficients(fit: Fit) -> list[str]:
    if (coefficients := fit.coefficients) is None:
        return []
    table = coefficients.iloc[:, :4].rename_axis(None)
    test = table.columns[2]
    table.columns = ["Estimate", "Std. Error", f"{test} value", f"Pr(>|{test}|)"]
    text = table.to_string(float_format="{:.4g}".format, na_rep="", col_space=11)
    lines = [f"Coefficients, on the {fit.posterior_family.link_name} scale:"]
    lines += [line.rstrip() for line in text.splitlines()]
    if (coefficients[test].isna() & (coefficients.std_error > 0)).any():
        lines.append("The effects of groups and categories are shrunken, so they have no test.")
    if fit.counts.covariates is not None and fit.chance_of_trend > 0.5:
        lines.append("A covariate's effect is among players with equal trials.")
    return lines


def _quartiles(fit: Fit) -> list[str]:
    counts, shrinkage = fit.counts, fit.shrinkage
    lines = [" " * 8 + "".join(f"{h:>10}" for h in ("Min", "1Q", "Median", "3Q", "Max"))]
    columns = {"raw": counts.rate, "estimate": shrinkage.estimate, "weight": shrinkage.weight}
    for name, column in columns.items():
        if not np.isnan(column).all():
            quartiles = np.nanquantile(column, [0, 0.25, 0.5, 0.75, 1])
            size = np.abs(quartiles)
            style = ".2e" if 0 < size.mean() < 0.005 or size.max() >= 1000 else ".4f"
            lines.append(f"{name:<8}" + "".join(f"{q:10{style}}" for q in quartiles))
    if shrinkage.floored:
        where = "" if counts.groups is None else " in some groups"
        lines.append(f"The data show no spread beyond noise{where}, so shrinkage is complete.")
    if shrinkage.clipped:
        lines.append(f"Estimates clipped to the possible rates: {shrinkage.clipped:,}.")
    return lines


def as_html(title: str, values: Mapping[str, float], table: pd.DataFrame) -> str:
    listed = ", ".join(f"{name} = {value:.4g}" for name, value in values.items())
    table = table.dropna(axis="columns", how="all")
    rows = table.to_html(max_rows=SHOWN_ROWS, float_format="{:.4g}".format, border=0)
    return f"<p><strong>{escape(title)}</strong><br>{escape(listed)}</p>\n{rows}"
