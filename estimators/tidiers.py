"""Results as DataFrames and as text, after R's broom and summary()."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from html import escape
from typing import TYPE_CHECKING

import numpy as np

from estimators.counts import Counts, Floats
from estimators.workings import Shrinkage

if TYPE_CHECKING:
    import pandas as pd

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


def coefficient_table(rows: Mapping[str, Sequence[float]], level: float) -> pd.DataFrame:
    """From each term's estimate and standard error to its Wald test and interval."""
    import pandas as pd
    from statsmodels.stats.contrast import ContrastResults

    estimate, error = np.reshape(list(rows.values()), (-1, 2)).T
    z = estimate / np.where(error > 0, error, np.nan)
    tests = ContrastResults(effect=estimate, statistic=z, sd=error, distribution="norm")
    lower, upper = tests.conf_int(1 - level).T
    columns = {"estimate": estimate, "std_error": error, "z": z, "p_value": tests.pvalue}
    index = pd.Index(list(rows), name="term")
    return pd.DataFrame(columns | {"lower": lower, "upper": upper}, index)


def glance(method: str, values: Mapping[str, float], shrinkage: Shrinkage) -> pd.DataFrame:
    import pandas as pd

    row = {"method": method, "players": len(shrinkage.estimate), **values}
    row |= {"scale": shrinkage.scale, "mean_weight": np.mean(shrinkage.weight)}
    return pd.DataFrame([row | {"floored": shrinkage.floored, "clipped": shrinkage.clipped}])


def summary(
    title: str,
    values: Mapping[str, float],
    counts: Counts,
    shrinkage: Shrinkage,
    coefficients: pd.DataFrame | None,
) -> str:
    lines = [title, ""]
    if values:
        width = max(16, *(len(name) + 2 for name in values))
        listed = (f"  {name:<{width}}{value:.6g}" for name, value in values.items())
        lines += [f"Fitted values, on the {shrinkage.scale} scale:", *listed, ""]
    if coefficients is not None:
        table = coefficients.iloc[:, :4].rename_axis(None)
        test = table.columns[2]
        table.columns = ["Estimate", "Std. Error", f"{test} value", f"Pr(>|{test}|)"]
        text = table.to_string(float_format="{:.4g}".format, col_space=11)
        lines += [f"Coefficients, on the {counts.family.link_name} scale:", text, ""]
        if counts.covariates is not None:
            lines[-1:] = ["A covariate's effect is among players with equal trials.", ""]
    lines.append(" " * 8 + "".join(f"{h:>10}" for h in ("Min", "1Q", "Median", "3Q", "Max")))
    spreads = {"raw": counts.rate, "estimate": shrinkage.estimate, "weight": shrinkage.weight}
    for name, column in spreads.items():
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
    return _Printed("\n".join(lines))


def as_html(title: str, values: Mapping[str, float], table: pd.DataFrame) -> str:
    listed = ", ".join(f"{name} = {value:.4g}" for name, value in values.items())
    table = table.dropna(axis="columns", how="all")
    rows = table.to_html(max_rows=SHOWN_ROWS, float_format="{:.4g}".format, border=0)
    return f"<p><strong>{escape(title)}</strong><br>{escape(listed)}</p>\n{rows}"
