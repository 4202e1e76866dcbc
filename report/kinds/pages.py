"""Which seasons have a report in the output folder once this run is done, and under what names."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cached_property
from zlib import crc32

from report.document.site import Links, Page, links_between
from report.findings.analysis import MIN_FITTED
from report.fitting import League
from report.reading.season import Season

OVERVIEW = "overview"
MAX_STEM = 50
_RESERVED = {OVERVIEW, "con", "prn", "aux", "nul"} | {
    f"{device}{number}" for device in ("com", "lpt") for number in range(10)
}


def file_stems(names: Sequence[str | None]) -> list[str]:
    """Names that are safe and distinct on every file system, including those blind to case."""
    stems, taken = [], set(_RESERVED)
    for name in names:
        base = re.sub(r"\W+", "-", unicodedata.normalize("NFC", name or "report"))
        base = base[:MAX_STEM].strip("-") or "season"
        stem, number = base, 1
        while stem.casefold() in taken:
            number += 1
            stem = f"{base}-{number}"
        taken.add(stem.casefold())
        stems.append(stem)
    return stems


class Pages:
    """The seasons shown, and those whose reports are there from an earlier run.

    Counting the latter means that --season changes no link, and leaves no overview behind.
    """

    def __init__(self, league: League, failed: Iterable[str | None] = ()) -> None:
        self._read, self._settings, self._failed = league.read, league.settings, set(failed)
        self._names = self._read.names or [season.name for season in self._read.seasons]
        self.stems = dict(zip(self._names, file_stems(self._names), strict=True))

    def own_stem(self, *words: str | None) -> str:
        """A name for another kind of report, which is no season's."""
        name = " ".join(filter(None, words))
        if len(name) > MAX_STEM:
            # Two long lists of names may start alike.
            name = f"{name[: MAX_STEM - 9]} {crc32(name.encode()):08x}"
        return file_stems([*self._names, name])[-1]

    @cached_property
    def seasons(self) -> list[Season]:
        # A run that makes a projection or a sheet makes no season's page.
        makes_pages = not (self._settings.next or self._settings.team or self._settings.player)
        shown = {each.name: each for each in self._read.seasons if isinstance(each, Season)}
        return [
            shown.get(season.name, season)
            for season in self._read.known or shown.values()
            if season.name not in self._failed
            and ((makes_pages and season.name in shown) or self._has(self.stems[season.name]))
            and len(season.current().players) >= MIN_FITTED
        ]

    @property
    def has_overview(self) -> bool:
        is_kept = len(self._names) > 1 and self._has(OVERVIEW)
        return bool(self.seasons) and (
            is_kept or max(len(self.seasons), len(self._read.seasons)) > 1
        )

    @cached_property
    def links(self) -> dict[str, Links]:
        pages = [Page(season.name, self.stems[season.name]) for season in self.seasons]
        is_projecting = self._settings.next
        has_overview = self._has(OVERVIEW) if is_projecting else self.has_overview
        last = (self._read.seasons if is_projecting else self.seasons)[-1:]
        stems = [self.own_stem("projection", each.name and "after", each.name) for each in last]
        projection = next((stem for stem in stems if is_projecting or self._has(stem)), None)
        return links_between(pages, OVERVIEW if has_overview else None, projection)

    def _has(self, stem: str) -> bool:
        return all((self._settings.out / f"{stem}.{to}").is_file() for to in self._settings.to)
