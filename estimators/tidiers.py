"""A fit as DataFrames and as text, after R's broom."""

from __future__ import annotations

from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np

from estimators.counts import Floats

if TYPE_CHECKING:
    import pandas as pd

    from estimators.result import Fit

SHOWN_ROWS = 10


class _Printed(str):
    """Text that a prompt or a notebook shows as it would print."""

    def __repr__(self) -> str:
        return str(self)


def fitted_columns(fit: Fit, level: float | None = None) -> dict[str, Floats]:
    """What a fit says of each player. Every table of estimates is made from these."""
    lower, upper = fit.interval if level is None else fit.interval_at(level)
    columns = {
        "estimate": fit.estimate,
        "weight": fit.weight,
        "lower": lower,
        "upper": upper,
        "above_average": fit.above_average,
    }
    if fit.expected is not None and fit.over_expected is not None:
        columns |= {"expected": fit.expected, "over_expected": fit.over_expected}
    return columns


def tidy(fit: Fit, level: float | None) -> pd.DataFrame:
    import pandas as pd

    record: dict[str, Any] = {
        "successes": fit.counts.successes.astype(np.int64),
        "trials": fit.counts.trials.astype(np.int64),
        "raw": fit.counts.rate,
    }
    return pd.DataFrame(record | fitted_columns(fit, level), index=fit.index)


def augment(fit: Fit, level: float | None) -> pd.DataFrame:
    data, rows = fit.given.data, fit.given.rows
    if data is None:
        return tidy(fit, level)
    added = {"raw": fit.counts.rate} | fitted_columns(fit, level)
    # The user's own column is never overwritten: ours gives way, as `weight_fit`.
    frame = data.copy()
    for name, values in added.items():
        while name in frame:
            name += "_fit"
        frame[name] = np.array(values) if rows is None else np.append(values, np.nan)[rows]
    return frame


def glance(fit: Fit) -> pd.DataFrame:
    import pandas as pd

    row = {
        "method": fit.method,
        "players": len(fit.counts),
        **fit.parameters,
        "mean_weight": fit.weight.mean(),
        "floored": fit.shrinkage.floored,
        "clipped": fit.shrinkage.clipped,
    }
    return pd.DataFrame([row])


def summary(fit: Fit) -> str:
    lines = [_title(fit), ""]
    if fit.parameters:
        width = max(16, *(len(name) + 2 for name in fit.parameters))
        values = (f"  {name:<{width}}{value:.6g}" for name, value in fit.parameters.items())
        lines += ["Fitted values:", *values, ""]
    lines.append(" " * 8 + "".join(f"{h:>10}" for h in ("Min", "1Q", "Median", "3Q", "Max")))
    rows = {"raw": fit.counts.rate, "estimate": fit.estimate, "weight": fit.weight}
    for name, column in rows.items():
        if not np.isnan(column).any():
            quartiles = np.quantile(column, [0, 0.25, 0.5, 0.75, 1])
            style = "10.2e" if 0 < column.mean() < 0.005 else "10.4f"
            lines.append(f"{name:<8}" + "".join(f"{q:{style}}" for q in quartiles))
    if fit.shrinkage.floored:
        lines.append("The data show no spread beyond noise, so shrinkage is complete.")
    if fit.shrinkage.clipped:
        lines.append(f"Estimates clipped to [0, 1]: {fit.shrinkage.clipped:,}.")
    return _Printed("\n".join(lines))


def as_html(fit: Fit) -> str:
    values = ", ".join(f"{name} = {value:.4g}" for name, value in fit.parameters.items())
    table = fit.tidy().dropna(axis="columns", how="all")
    rows = table.to_html(max_rows=SHOWN_ROWS, float_format="{:.4g}".format, border=0)
    return f"<p><strong>{escape(_title(fit))}</strong><br>{escape(values)}</p>\n{rows}"


def _title(fit: Fit) -> str:
    return f"{fit.label} ({fit.method}), {len(fit.counts):,} players"
