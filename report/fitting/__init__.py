"""Where seasons meet estimators. Each fit is made once, and sees nothing later than its cut."""

from report.fitting.direction import Better
from report.fitting.held_out import Backtest, Projection
from report.fitting.league import NO_HISTORY, League

__all__ = ["NO_HISTORY", "Backtest", "Better", "League", "Projection"]
