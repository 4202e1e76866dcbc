"""The model's coefficients: their priors, and how they add up to each row's seven predictors."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import numpy as np

from estimators.counts import Floats
from estimators.methods.auto.design import Columns, Levels

PREDICTORS = CENTRE, CURVE, SPREAD, LUCK, PHI, CARRY_OVER, FADE = range(7)
"""From `LUCK` on, each is one coefficient, the same for every row."""
NUDGE = 1e-4


class Block(NamedTuple):
    """Coefficients that add to one predictor, and share a normal prior."""

    predictor: int
    mean: float
    sd: float
    learnt: bool = False
    """Whether `sd` is only a guess, worth one coefficient, which the marginal likelihood moves."""


BLOCKS = {
    "level": Block(CENTRE, 0, 1),
    "level_now": Block(CENTRE, 0, 0.5),
    "numbers": Block(CENTRE, 0, 0.2, learnt=True),
    "categories": Block(CENTRE, 0, 0.2, learnt=True),
    "groups": Block(CENTRE, 0, 0.2, learnt=True),
    "curve": Block(CURVE, 0, 0.1, learnt=True),
    "spread": Block(SPREAD, -3, 2),
    "spread_now": Block(SPREAD, 0, 0.4),
    "group_spreads": Block(SPREAD, 0, 0.7, learnt=True),
    "luck": Block(LUCK, -2, 2),
    "phi": Block(PHI, 0, 0.85),
    "carry_over": Block(CARRY_OVER, 2.1, 2),
    "fade": Block(FADE, 2.1, 1),
}


class Linear:
    """The design matrix of the `free` blocks: from coefficients to predictors, and back for slopes.

    It is held as `dense.T @ mixing + sparse`. A block of many levels has its shares in `sparse`,
    and its centring in one row of `dense`, so a row costs the same however many levels there are.
    """

    def __init__(self, columns: Mapping[str, Columns], free: Collection[str]) -> None:
        widths = [columns[name].shape[1] for name in BLOCKS]
        self.block = np.repeat(list(BLOCKS), widths)
        self.predictor = np.repeat([block.predictor for block in BLOCKS.values()], widths)
        self.free = sorted({BLOCKS[name].predictor for name in free})
        self.sparse: Any = None
        dense, mixing, predictor, identity = [], [], [], np.eye(len(self.block))
        for name in filter(free.__contains__, BLOCKS):
            each: Any = columns[name]
            own = identity[self.block == name]
            if isinstance(each, Levels) and each.is_sparse:
                shares = each.shares @ type(each.shares)(own)
                self.sparse = shares if self.sparse is None else self.sparse + shares
                each, own = each.known[:, None], -each.mean[None] @ own
            dense.append((each.centred() if isinstance(each, Levels) else each).T)
            mixing.append(own)
            predictor += [BLOCKS[name].predictor] * len(own)
        self.dense, self.mixing = np.ascontiguousarray(np.vstack(dense)), np.vstack(mixing)
        self._by_row = np.equal.outer(PREDICTORS[:LUCK], self.predictor)
        self._nudges = NUDGE * np.eye(len(self.free), len(self.free) + 1, k=1)[..., None]
        self._copy = np.searchsorted(self.free, predictor)
        if self.sparse is not None:
            # Sorted now, since SciPy may do so at any time, and positions in it are kept.
            self.sparse.sort_indices()
            self._entries = self.sparse.tocoo().coords
            self._pairs = _pairs_in_a_row(self.sparse.indptr)

    def predictors(self, coefficients: Floats) -> list[Floats]:
        each = self._by_row * coefficients
        by_row = each @ self.mixing.T @ self.dense
        if self.sparse is not None:
            by_row += (self.sparse @ each.T).T
        return [*by_row, *coefficients[LUCK - len(PREDICTORS) :, None]]

    def nudged(self, coefficients: Floats) -> list[Floats]:
        """The predictors, then a copy with each free one nudged, so that one pass gives slopes."""
        predictors = self.predictors(coefficients)
        for at, nudge in zip(self.free, self._nudges, strict=True):
            predictors[at] = predictors[at] + nudge
        return predictors

    def variances(self, values: Floats, covariance: Floats) -> Floats:
        """Of values that were computed from `nudged`, by the delta method."""
        (dense, sparse), across = self._slopes(values, 1.0), covariance @ self.mixing.T
        pulled = (self.mixing @ across) @ dense
        if sparse is None:
            return np.asarray(np.einsum("ij,ij->j", pulled, dense))
        pulled += 2 * (sparse @ across).T
        (row, column), (first, second) = self._entries, self._pairs
        pairs = sparse.data[first] * sparse.data[second] * covariance[column[first], column[second]]
        return np.asarray(
            np.einsum("ij,ij->j", pulled, dense) + np.bincount(row[first], pairs, dense.shape[1])
        )

    def equations(self, values: Floats, residual: Floats, weight: Floats) -> Floats:
        """Weighted least squares, for values from `nudged`: its score, above its information."""
        root = np.sqrt(weight)
        (dense, sparse), residual = self._slopes(values, root), root * residual
        score = dense @ residual @ self.mixing
        information = self.mixing.T @ (dense @ dense.T) @ self.mixing
        if sparse is not None:
            across = sparse.T @ dense.T @ self.mixing
            score += residual @ sparse
            information += across + across.T + (sparse.T @ sparse).toarray()
        return np.concatenate([score[None], information])

    def _slopes(self, values: Floats, scale: Floats | float) -> tuple[Floats, Any]:
        """The two parts of the matrix, with each entry multiplied by its predictor's slope."""
        slopes = (values[1:] - values[0]) * (scale / NUDGE)
        dense, sparse = slopes[self._copy], self.sparse
        dense *= self.dense
        if sparse is not None:
            (row, column), sparse = self._entries, sparse.copy()
            sparse.data *= slopes[np.searchsorted(self.free, self.predictor)[column], row]
        return dense, sparse


def _pairs_in_a_row(starts: Any) -> Any:
    """The positions of every two entries that share a row, from a CSR matrix's row pointers."""
    from scipy.sparse import csr_array

    rows = csr_array((np.ones(starts[-1], np.bool_), np.arange(starts[-1]), starts))
    return (rows.T @ rows).nonzero()
