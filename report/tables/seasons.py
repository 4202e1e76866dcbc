"""The overview's table of seasons."""

from collections.abc import Sequence

import pandas as pd

from report.findings.overview import SeasonSummary


def season_table(seasons: Sequence[SeasonSummary]) -> pd.DataFrame:
    """A row per season: the league's rate, and who ranks first, if one player alone does."""
    return pd.DataFrame(
        {
            "season": each.name or "",
            "players": each.ranking.count,
            "average": each.ranking.average,
            "first": each.first.name if each.sharing_first == 1 else "",
            **{column: getattr(each.first, column) for column in ("estimate", "lower", "upper")},
        }
        for each in seasons
    )
