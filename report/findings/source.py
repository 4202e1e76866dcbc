"""Where a ranking's numbers came from, and whom it leaves out."""

from dataclasses import dataclass

from report.findings.ranking import Ranking
from report.reading.season import Omission


@dataclass(frozen=True)
class Source:
    """The facts of the section on the data."""

    files: list[str]
    """The user's own files. For a built-in dataset, this and `columns` are empty."""
    columns: list[str]
    """The headings that the counts were read from."""
    absent: list[Omission]
    """The players who have no estimate, by reason."""

    @property
    def absent_count(self) -> int:
        return sum(len(omission.items) for omission in self.absent)


def describe_source(ranking: Ranking) -> Source:
    """Gather the files and columns behind a ranking."""
    season, settings = ranking.season, ranking.league.settings
    absent = [omission for omission in season.omissions if omission.stage == "fit"]
    if not settings.data:
        return Source([], [], absent)
    roles = next(iter(season.origin.roles.values()), {})
    headings = [heading for role, heading in roles.items() if role != "player"]
    columns = dict.fromkeys(filter(None, [*headings, ranking.draws_heading]))
    return Source(list(season.origin.files), list(columns), absent)
