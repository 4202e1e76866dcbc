"""Names in figures: shortened so that they still differ, and written beside their points."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D
from numpy.typing import NDArray
from rich.cells import cell_len

from estimators.counts import Floats
from report.document.figures.canvas import INK
from report.document.markup import one_line

_NAME_WIDTH = 22
# In points: a name's size, and how far it stands from its own ring and from any other.
_SIZE = 7.5
_GAP = 5.0
_CLEAR = 6.5
# The sides of its ring on which a name may stand, as steps right and up. The first are preferred.
_DIRECTIONS = np.array([(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)])
_STEPS = _GAP * _DIRECTIONS / np.hypot(*_DIRECTIONS.T)[:, None]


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
    forks = {_first_difference(name, other) for other in set(others) - {name}}
    in_forked_words: set[int] = set()
    for word in re.finditer(r"[^\W_]+", name):
        if forks.intersection(range(*word.span())):
            in_forked_words.update(range(*word.span()))
    by_need = sorted(range(len(name)), key=lambda at: (at not in forks, at not in in_forked_words))
    labels = (_keeping(name, by_need[:count]) for count in range(width, -1, -1))
    return next(label for label in labels if cell_len(label) <= width)


def _first_difference(name: str, other: str) -> int:
    """Where a name first differs from another, or else the position of its last letter."""
    last = len(name) - 1
    return next((at for at in range(last) if name[at] != other[at : at + 1]), last)


def _keeping(name: str, kept: list[int]) -> str:
    """The letters at these positions, with one ellipsis for each run of the others."""
    letters = (letter if at in kept else "…" for at, letter in enumerate(name))
    return re.sub(" ?…[… ]*", "…", "".join(letters))


class _Box(NamedTuple):
    """The room that a name takes: its centre, and half its width and height, in points."""

    centre: Floats
    half: Floats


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
    points = np.reshape(list(name_at), (-1, 2))
    to_paper = axes.transData + Affine2D().scale(72 / axes.figure.dpi)
    cloud = to_paper.transform(np.column_stack([x, y]))
    rings = to_paper.transform(points)
    placed: dict[int, _Box] = {}
    for at, label in enumerate(distinct_labels(name_at.values())):
        if not axes.bbox.padded(0.01).contains(*axes.transData.transform(points[at])):
            continue
        half = _half_size(label)
        # The name's centre on each side of its ring.
        centres = rings[at] + _STEPS + _DIRECTIONS * half
        is_free = _is_inside(axes, centres, half) & _is_clear(centres, half, at, rings, placed)
        if not is_free.any():
            continue
        # Coming near one other ring is worse than covering every unnamed point.
        other_rings = np.delete(rings, at, axis=0)
        cost = len(cloud) * (_gaps(centres, half, other_rings) < _CLEAR).sum(axis=1)
        cost += (_gaps(centres, half, cloud) < 2).sum(axis=1)
        side = int(np.argmin(np.where(is_free, cost, np.inf)))
        placed[at] = _Box(centres[side], half)
        _write_name(axes, label, points[at], side)
    ringed = points[list(placed)].T
    (line,) = axes.plot(*ringed, "o", color=INK, mfc="none", ms=6.5, scalex=False, scaley=False)
    line.set(gid="rings_0", clip_on=False)


def _half_size(label: str) -> Floats:
    font = FontProperties(size=_SIZE)
    width, _, _ = text_to_path.get_text_width_height_descent(label, font, ismath=False)
    return np.array([width / 2, _SIZE / 2])


def _is_inside(axes: Axes, centres: Floats, half: Floats) -> NDArray[np.bool_]:
    """Whether a name at each of these centres lies within the plot."""
    corner, far_corner = axes.bbox.get_points() * 72 / axes.figure.dpi
    is_within = (corner <= centres - half) & (centres + half <= far_corner + _GAP)
    return np.asarray(is_within.all(axis=1))


def _is_clear(
    centres: Floats, half: Floats, own: int, rings: Floats, placed: dict[int, _Box]
) -> NDArray[np.bool_]:
    """Whether a name at each centre, and its ring, keep clear of the names and rings so far."""
    is_clear = np.ones(len(centres), dtype=bool)
    for other, box in placed.items():
        name_to_ring = _gaps(centres, half, rings[other])[:, 0]
        name_to_name = _gaps(centres, half + box.half, box.centre)[:, 0]
        ring_to_name = _gaps(rings[[own]], box.half, box.centre)[:, 0]
        is_clear &= (name_to_ring >= _CLEAR) & (name_to_name > 1) & (ring_to_name >= _CLEAR)
    return is_clear


def _write_name(axes: Axes, label: str, point: Floats, side: int) -> None:
    right, up = _DIRECTIONS[side]
    axes.annotate(
        label,
        tuple(point),
        _STEPS[side],
        textcoords="offset points",
        ha={-1: "right", 0: "center", 1: "left"}[right],
        va={-1: "top", 0: "center", 1: "bottom"}[up],
        size=_SIZE,
        gid="name",
    )


def _gaps(centres: Floats, half: Floats, points: Floats) -> Floats:
    """How far each point is from each box, with a row for each box."""
    beyond = np.maximum(np.abs(centres[:, None] - points) - half, 0)
    return np.hypot(beyond[..., 0], beyond[..., 1])
