"""What a page needs to know about a figure: who each point is, and where the panels are."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from matplotlib.lines import Line2D

Format = Callable[[float], str]


@dataclass(frozen=True)
class _Named:
    names: list[str]
    x: Format | None
    y: Format | None


_NAMED: WeakKeyDictionary[Line2D, _Named] = WeakKeyDictionary()


def name_points(
    line: Line2D, names: Iterable[str], x: Format | None = None, y: Format | None = None
) -> None:
    """Say who each point of a plotted line is, in the order that they were plotted.

    A point's tooltip holds its name, the line's label, and each coordinate that has a format.
    """
    named = _Named(list(names), x, y)
    if len(named.names) != (points := len(line.get_xydata())):  # type: ignore[arg-type]
        raise ValueError(f"{len(named.names)} names for {points} points")
    _NAMED[line] = named
