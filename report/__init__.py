"""From files to reports. In Python, `report.load()` gives the analysis behind one."""

from typing import TYPE_CHECKING, Any

from report.errors import UserError

if TYPE_CHECKING:
    from report.results import Results, check_answer, load

__all__ = ["Results", "UserError", "check_answer", "load"]


def __getattr__(name: str) -> Any:
    """Pre-render imports this package at every render, and must not wait for NumPy."""
    if name in ("Results", "check_answer", "load"):
        from report import results

        return getattr(results, name)
    raise AttributeError(f"module 'report' has no attribute {name!r}")
