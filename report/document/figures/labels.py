"""Names in figures: shortened so that they still differ, and written beside their points."""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D
from rich.cells import cell_len

from estimators.counts import Floats
from report.document.figures.canvas import INK
from report.document.markup import one_line

_NAME_WIDTH = 22
# In points: a name's size, and how far it stands from its own ring and from any other.
_SIZE, _GAP, _CLEAR = 7.5, 5.0, 6.5
_DIRECTIONS = np.array([(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)])


def distinct_labels(names: Iterable[str], width: int = _NAME_WIDTH) -> list[str]:
    """Shorten one chart's names, keeping the words that tell them apart.

    Parameters
    ----------
    names
        All the names that the chart shows.
    width
        The longest label, in letters. An East Asian character counts as two.

    Returns
    -------
    A label for each name, such as "The Metropolitan…Arden". Unequal names get unequal labels.
    """
    whole = [one_line(name) for name in names]
    labels = {name: _abridged(name, whole, width) for name in dict.fromkeys(whole)}
    # Names can differ in more places than a label has room for.
    uses = Counter(labels.values())
    for number, name in enumerate([name for name in labels if uses[labels[name]] > 1], 1):
        labels[name] = f"{_abridged(name, whole, width - 4)} #{number}"
    return [labels[name] for name in whole]


def _abridged(name: str, others: list[str], width: int) -> str:
    """Keep the letters at which it parts from another name, then their words, then its start."""
    if cell_len(name) <= width:
        return name
    last = len(name) - 1
    forks = {
        next((at for at in range(last) if name[at] != other[at : at + 1]), last)
        for other in set(others) - {name}
    }
    words = [range(*word.span()) for word in re.finditer(r"[^\W_]+", name)]
    telling = {at for word in words if forks.intersection(word) for at in word}
    by_need = sorted(range(len(name)), key=lambda at: (at not in forks, at not in telling))

    def keeping(kept: list[int]) -> str:
        letters = (letter if at in kept else "…" for at, letter in enumerate(name))
        return re.sub(" ?…[… ]*", "…", "".join(letters))

    labels = (keeping(by_need[:count]) for count in range(width, -1, -1))
    return next(label for label in labels if cell_len(label) <= width)


def label_points(
    axes: Axes, named: Iterable[tuple[str, float, float]], x: Floats, y: Floats
) -> None:
    """Ring a few points, and write each one's name beside it where that covers the least.

    A name keeps clear of other names and other rings, so that it cannot be read as another's. One
    that has no room is left out.

    Parameters
    ----------
    axes
        Its limits must already be set.
    named
        Each name with its point, the most important first.
    x, y
        All the points of the chart.
    """
    name_at: dict[tuple[float, float], str] = {}
    for name, across, up in named:
        name_at.setdefault((across, up), name)
    labels, font = distinct_labels(name_at.values()), FontProperties(size=_SIZE)
    to_points = axes.transData + Affine2D().scale(72 / axes.figure.dpi)
    others = to_points.transform(np.column_stack([x, y]))
    rings = to_points.transform(np.reshape(list(name_at), (-1, 2)))
    corner, far_corner = axes.bbox.get_points() * 72 / axes.figure.dpi
    steps = _DIRECTIONS * _GAP / np.hypot(*_DIRECTIONS.T)[:, None]
    boxes: dict[int, tuple[Floats, Floats]] = {}
    for at, (point, text) in enumerate(zip(name_at, labels, strict=True)):
        width, _, _ = text_to_path.get_text_width_height_descent(text, font, ismath=False)
        half = np.array([width, _SIZE]) / 2
        centres = rings[at] + steps + _DIRECTIONS * half
        near_ring = _gaps(centres, half, rings) < _CLEAR
        near_ring[:, at] = False
        free = ((corner <= centres - half) & (centres + half <= far_corner + _GAP)).all(axis=1)
        free &= axes.bbox.padded(0.01).contains(*axes.transData.transform(point))
        for other, (centre, other_half) in boxes.items():
            free &= ~near_ring[:, other] & (_gaps(centres, half + other_half, centre)[:, 0] > 1)
            free &= _gaps(rings[[at]], other_half, centre)[0] >= _CLEAR
        if free.any():
            covered = len(x) * near_ring.sum(axis=1) + (_gaps(centres, half, others) < 2).sum(
                axis=1
            )
            best = np.argmin(np.where(free, covered, np.inf))
            boxes[at], (right, up) = (centres[best], half), _DIRECTIONS[best]
            axes.annotate(
                text,
                point,
                steps[best],
                textcoords="offset points",
                ha=("center", "left", "right")[right],
                va=("center", "bottom", "top")[up],
                size=_SIZE,
                gid="name",
            )
    ringed = np.reshape(list(name_at), (-1, 2))[list(boxes)].T
    (line,) = axes.plot(*ringed, "o", color=INK, mfc="none", ms=6.5, scalex=False, scaley=False)
    line.set(gid="rings_0", clip_on=False)


def _gaps(centres: Floats, half: Floats, points: Floats) -> Floats:
    """How far each point is from each box, with a row for each box."""
    beyond = np.maximum(np.abs(centres[:, None] - points) - half, 0)
    return np.hypot(beyond[..., 0], beyond[..., 1])
