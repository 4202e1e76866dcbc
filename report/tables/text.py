"""A table for the terminal."""

import math
import statistics
from collections.abc import Callable, Sequence
from functools import partial

import pandas as pd

from report.terminal import printable

MAX_ROWS = 5_000
_RATES = ("raw", "estimate", "lower", "upper", "average", "se")
_RECORDS = ("successes", "trials", "events", "exposure", "total")
_LOSSES = ("sse", "mse", "weighted_mse")
_CHANCES = ("above_average", "chance_best")
_SUCCESSES = ("expected", "over_expected", "next_mean", "next_lower", "next_upper")
_LABELS = ("season", "player", "name", "estimator")
# Programs get new columns at the end, and people get them where they belong.
_BESIDE = {"group": "name", "team": "name", "after": "season"}
# A column that only repeats another is left out.
_REPEATS = {"name": "player", "value": "raw", "qualified_rank": "rank", "overall_rank": "rank"}


def as_text(table: pd.DataFrame, width: int | None = None) -> str:
    """Aligned columns. Those that do not fit in `width` follow below, as R prints them."""
    columns = {
        header: _padded([_plain(header), *cells], left=table[header].dtype.kind == "O")
        for header, cells in _cells(table).items()
    }
    widths = {header: len(cells[0]) for header, cells in columns.items()}
    panels = _panels(widths, width) if width else [list(columns)]
    text = "\n\n".join(_joined([columns[header] for header in panel]) for panel in panels)
    if len(table) > MAX_ROWS:
        text += f"\n{len(table) - MAX_ROWS:,} more rows: use --format csv for them all."
    return text


def _panels(widths: dict[str, int], width: int) -> list[list[str]]:
    """Divide the columns into panels that fit the width. Each panel repeats the rows' labels."""
    labels = [header for header in _LABELS if header in widths]
    panel: list[str] = []
    panels = [panel]
    for header in widths:
        needed = sum(widths[each] + 2 for each in panel) + widths[header]
        holds_results = any(each not in labels for each in panel)
        if needed > width and holds_results:
            panel = [label for label in labels if label != header]
            panels.append(panel)
        if header not in panel:
            panel.append(header)
    return panels


def side_by_side(table: pd.DataFrame) -> str:
    """A few rows, turned so that each is a column."""
    cells = _cells(table)
    columns = (_padded(row, left=False) for row in zip(*cells.values(), strict=True))
    return _joined([_padded([_plain(header) for header in cells], left=True), *columns])


def _cells(table: pd.DataFrame) -> dict[str, list[str]]:
    """Each column as text, less those that are empty or that only repeat another."""
    shown = table.head(MAX_ROWS)
    headers = [header for header in shown.columns if header not in _BESIDE]
    for header in filter(shown.__contains__, _BESIDE):
        headers.insert(headers.index(_BESIDE[header]) + 1, header)
    decimals = rate_decimals(shown["estimate"].tolist() if "estimate" in shown else [])
    cells = {}
    for header in headers:
        column = shown[header]
        is_repeat = header in _REPEATS and column.equals(shown[_REPEATS[header]])
        if column.notna().any() and not is_repeat:
            style = _style(header, column, decimals)
            cells[header] = [_cell(value, style) for value in column.tolist()]
    return cells


def _padded(cells: Sequence[str], left: bool) -> list[str]:
    """The cells at one width on the screen, where a Japanese character takes two places."""
    from rich.cells import cell_len

    width = max(map(cell_len, cells))
    padding = [" " * (width - cell_len(cell)) for cell in cells]
    return [c + p if left else p + c for c, p in zip(cells, padding, strict=True)]


def _joined(columns: Sequence[Sequence[str]]) -> str:
    return "\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True))


def rate_decimals(rates: Sequence[float]) -> int:
    """Enough to show three digits of a typical rate's distance from 0 or 1, or of the range."""
    if all(0 <= rate <= 1 for rate in rates):
        return _decimals_for([min(rate, 1 - rate) for rate in rates], digits=3, fewest=4)
    return _decimals_for([max(rates) - min(rates)], digits=4, fewest=2)


def as_rate(value: float, decimals: int) -> str:
    """A rate that is not zero never prints as zero."""
    return f"{value:.1e}" if 0 < abs(value) < 0.5 * 10**-decimals else f"{value:.{decimals}f}"


def _style(header: str, values: pd.Series, decimals: int) -> Callable[[float], str]:
    """How to print the numbers of one column. `decimals` is for those in the units of a rate."""
    if header.startswith(("from_", "effect_")):
        return partial(_signed, decimals=decimals)
    if header in _RATES and (values < 0).any():
        # Among values of both signs, one that is near zero is not a rare rate.
        return f"{{:z.{decimals}f}}".format
    if header in _RATES:
        return partial(as_rate, decimals=decimals)
    if header in _RECORDS and values.dtype.kind == "f":
        return f"{{:z.{_decimals_for(values.dropna().tolist(), digits=4, fewest=1)}f}}".format
    if header in _LOSSES:
        return "{:#.6g}".format
    if header == "p_adjusted":
        return lambda p: "1.0000" if p == 1 else _chance(p)
    if header in _CHANCES:
        return _chance
    if header in _SUCCESSES:
        return f"{{:z.{_decimals_for(values.dropna().tolist(), digits=2, fewest=1)}f}}".format
    if header.startswith("gap"):
        return lambda gap: f"{gap:#.4g}" if gap else "0"
    return "{:z.4f}".format


def _decimals_for(values: Sequence[float], digits: int, fewest: int) -> int:
    """The decimals that give the median value this many significant digits."""
    sizes = [abs(value) for value in values if value]
    typical = statistics.median(sizes) if sizes else 1
    return min(max(fewest, digits - 1 - math.floor(math.log10(typical))), 14)


def _signed(value: float, decimals: int) -> str:
    return f"{value:+z.{decimals}f}" if value else "0"


def _chance(value: float) -> str:
    if value < 1e-4:
        return "<0.0001"
    if value > 1 - 1e-4:
        return ">0.9999"
    return f"{value:.4f}"


def _cell(value: float | str | None, style: Callable[[float], str]) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    return style(value) if isinstance(value, float) else _plain(value)


def _plain(value: object) -> str:
    return " ".join(printable(str(value)).split("\n"))
