"""Names in figures: shortened so that they still differ, and written beside their points."""

import re
from collections import Counter
from collections.abc import Iterable
from os.path import commonprefix

import numpy as np
from matplotlib.axes import Axes
from rich.cells import cell_len, set_cell_size

from estimators.counts import Floats
from report.document.figures.canvas import INK
from report.document.markup import one_line

_NAME_WIDTH = 22
# In points. A width is estimated, because measuring text means drawing it.
_SIZE, _LETTER, _GAP = 7.5, 4.0, 5.0
_DIRECTIONS = (1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)


def shortened(name: str, width: int = _NAME_WIDTH) -> str:
    name = one_line(name)
    return name if cell_len(name) <= width else set_cell_size(name, width - 1) + "…"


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
    labels = {name: _abridged(name, whole, width) for name in whole}
    # Names can differ in more places than a label has room for.
    uses = Counter(labels.values())
    for number, name in enumerate([name for name in labels if uses[labels[name]] > 1], 1):
        labels[name] = f"{_abridged(name, whole, width - 4)} #{number}"
    return [labels[name] for name in whole]


def _abridged(name: str, others: list[str], width: int) -> str:
    """Keep the letters at which it parts from another name, then their words, then its start."""
    if cell_len(name) <= width:
        return name
    forks = {min(len(commonprefix([name, each])), len(name) - 1) for each in others if each != name}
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
    """Call it once the limits are set. `x` and `y` are all the points. Without room, no name."""
    to_points = 72 / axes.figure.dpi
    others = axes.transData.transform(np.column_stack([x, y])) * to_points
    frame = axes.bbox.get_points() * to_points
    taken: list[tuple[Floats, Floats]] = []
    ringed: list[tuple[float, float]] = []
    for name, *point in named:
        text, anchor = shortened(name), axes.transData.transform(point) * to_points
        half = np.array([_LETTER * cell_len(text), _SIZE]) / 2
        free = {}
        for direction in _DIRECTIONS:
            centre = anchor + np.array(direction) * (half + _GAP / np.hypot(*direction))
            inside = (frame[0] <= centre - half).all() and (centre + half <= frame[1] + _GAP).all()
            if inside and not any((abs(centre - c) < half + h + 1).all() for c, h in taken):
                free[direction] = (abs(others - centre) < half + 2).all(axis=1).sum(), centre
        if free and (point[0], point[1]) not in ringed:
            right, up = min(free, key=lambda each: free[each][0])
            taken += [(free[right, up][1], half), (anchor, np.full(2, _GAP / 2))]
            ringed.append((point[0], point[1]))
            step = _GAP / np.hypot(right, up)
            axes.annotate(
                text,
                ringed[-1],
                (right * step, up * step),
                textcoords="offset points",
                ha=("center", "left", "right")[right],
                va=("center", "bottom", "top")[up],
                size=_SIZE,
            )
    if ringed:
        axes.plot(
            *np.transpose(ringed), "o", color=INK, mfc="none", ms=6.5, scalex=False, scaley=False
        )
