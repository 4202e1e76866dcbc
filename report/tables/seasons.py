"""The overview's table of seasons."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from report.arrays import text_array, to_arrow
from report.findings.overview import SeasonSummary


def season_table(seasons: Sequence[SeasonSummary]) -> pa.Table:
    """A row per season: the league's rate, and who ranks first, if one player alone does."""
    first = [each.first for each in seasons]
    alone = [each.sharing_first == 1 for each in seasons]
    return pa.table(
        {
            "season": text_array([each.name or "" for each in seasons]),
            "players": to_arrow(np.array([each.ranking.count for each in seasons])),
            "average": to_arrow(np.array([each.ranking.average for each in seasons])),
            "first": text_array(
                [p.name if sole else "" for p, sole in zip(first, alone, strict=True)]
            ),
            **{
                column: to_arrow(np.array([getattr(player, column) for player in first]))
                for column in ("estimate", "lower", "upper")
            },
        }
    )
