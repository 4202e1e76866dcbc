"""The few sentences that go with the tables of `predict` and `compare`."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa

from estimators import Fit
from report.fitting import League
from report.season import Season
from report.settings import Settings
from report.tables.text import as_rate, rate_decimals
from report.terminal import printable


def on_columns(settings: Settings) -> Iterator[str]:
    """What the options did to the meaning of the columns."""
    if settings.next:
        yield "The estimates are for the next season. The records beside them are the last one's."
    if settings.difficulty:
        yield (
            "With difficulty, auto's estimate is the rate on the league's mix of attempts. "
            "expected and over_expected count successes."
        )
    if settings.attempts:
        yield f"next_lower and next_upper are a 95% range of successes in {settings.attempts:,}."


def on_effects(fits: Iterable[Fit]) -> Iterator[str]:
    """Each covariate's effect at its ends, and at any peak or trough between them."""
    for fit in fits:
        decimals = rate_decimals([fit.average])
        for name, effect in fit.effects.items():
            turns = {
                0,
                int(effect.change.argmin()),
                int(effect.change.argmax()),
                len(effect.values) - 1,
            }
            points = (
                f"{effect.change[at]:+z.{decimals}f} at {_short(effect.values[at])}"
                for at in sorted(turns)
            )
            yield f"Effect of {name} on the rate, by {fit.method}: {', '.join(points)}."


def on_difference(league: League, season: Season, table: pa.Table) -> str:
    (row,) = table.to_pylist()
    key = "player" if row["name_a"] == row["name_b"] else "name"
    a, b = (" ".join(printable(row[f"{key}_{side}"]).split()) for side in "ab")
    decimals = rate_decimals([row["estimate_a"], row["estimate_b"]])
    gap, lower, upper = (as_rate(row[name], decimals) for name in ("difference", "lower", "upper"))
    lines = [f"Difference, {a} less {b}: {gap} (95% interval {lower} to {upper})."]
    if better := league.better(season):
        lines.append(f"Chance that {a} is better ({better}): {_percent(row['chance_better'])}.")
    else:
        lines.append(f"Chance that {a} has the higher true rate: {_percent(row['chance_higher'])}.")
    return "\n".join(lines)


def _percent(chance: float) -> str:
    return "under 1%" if chance < 0.01 else "over 99%" if chance > 0.99 else f"{chance:.0%}"


def _short(value: float) -> str:
    return np.format_float_positional(value, precision=4, fractional=False, trim="-")
