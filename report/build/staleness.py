"""Stamp each output with the data behind it, and move aside what that data has outgrown."""

import json
from collections.abc import Collection
from functools import cache

from report.build.fingerprints import fingerprint
from report.build.outputs import Ledger
from report.errors import UserError
from report.fitting import League
from report.kinds import Report
from report.pages import Pages
from report.season import Failure, Season
from report.settings.reading import ReadingSettings
from report.terminal import note

_HOW_READ = {*ReadingSettings.model_fields, "history"} - {"data", "test", "dataset", "season"}
_EVERY_SEASON = 0


class Stamps:
    """A stamp says how the data was read, which season it is, its data, and then all the rest."""

    def __init__(self, league: League, shared: str) -> None:
        self._league, self._shared = league, shared
        self._how_read = fingerprint(league.settings.model_dump_json(include=_HOW_READ))[:16]
        shown = [each for each in league.read.seasons if isinstance(each, Season)]
        self._seasons = {season.name: season for season in [*league.read.known, *shown]}
        self._data_of = cache(self._digest)

    def of(self, report: Report) -> str:
        name = report.season.name if report.season else _EVERY_SEASON
        rest = fingerprint(self._shared, report.depends_on)
        return json.dumps([self._how_read, name, self._data_of(name), rest])

    def sweep_unshown(self, ledger: Ledger) -> None:
        """This comes first, so that no new page links to a report that is about to go."""
        shown = {season.name for season in self._league.read.seasons}
        for stem in ledger.stems():
            if self._outgrown(ledger, stem) - shown - {_EVERY_SEASON}:
                set_aside(ledger, stem, None)

    def sweep(self, ledger: Ledger, made: Collection[str], failures: Collection[Failure]) -> None:
        """A report that was not made again stays only if its numbers are still right."""
        unreadable = {failure.name for failure in failures if failure.public}
        stems = {stem for name, stem in Pages(self._league).stems.items() if name in unreadable}
        for stem in ledger.stems():
            if stem not in made and (stem in stems or self._outgrown(ledger, stem, unreadable)):
                set_aside(ledger, stem, None)

    def _outgrown(
        self, ledger: Ledger, stem: str, unreadable: Collection[str | None] = ()
    ) -> set[str | int | None]:
        """The seasons of this report whose data, read the same way, is no longer what it shows."""
        ours = (s for s in ledger.fingerprints_of(stem) if s.startswith(f'["{self._how_read}", '))
        known = {*self._seasons, *unreadable, _EVERY_SEASON}
        return {
            name
            for _, name, data, _ in map(json.loads, ours)
            if name in known and data != self._data_of(name)
        }

    def _digest(self, name: str | int | None) -> str:
        if isinstance(name, int):
            return fingerprint([(each, self._data_of(each)) for each in self._seasons])
        season = self._seasons.get(name)
        return fingerprint(season and (season.checksum(), self._league.depends_on(season)))


def set_aside(ledger: Ledger, stem: str, stamp: str | None) -> None:
    try:
        ledger.set_aside_stale(stem, stamp)
    except UserError as error:
        note(f"Warning: the files of {stem} are out of date. {error}")
