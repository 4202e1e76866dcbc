"""Every table of results, by name."""

from report.tables.export import as_frame
from report.tables.losses import backtest_table, loss_table, overview_table, pooled_backtest_table
from report.tables.players import (
    difference_table,
    omission_table,
    player_table,
    prediction_table,
    projection_table,
)

__all__ = [
    "as_frame",
    "backtest_table",
    "difference_table",
    "loss_table",
    "omission_table",
    "overview_table",
    "player_table",
    "pooled_backtest_table",
    "prediction_table",
    "projection_table",
]
