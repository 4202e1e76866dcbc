"""Which pages the output folder will hold once this run is done, their names and their links."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from zlib import crc32

from report.document.markup import listing, plain
from report.document.site import Links, Page, SheetLink, links_between, sheet_in
from report.findings.analysis import MIN_FITTED
from report.fitting import League
from report.reading.season import Season

OVERVIEW = "overview"
MAX_STEM = 50
_NAMES_IN_LINK = 3
# A copy that was set aside has a further suffix, as in 2021-team-SEA.edited-1.html.
_SHEET_STEM = re.compile(r"([\w-]+-)?(team|player)-[\w-]+")
# Windows lets no file have these names.
_PORTS = [f"{port}{number}" for port in ("com", "lpt") for number in range(10)]
_DEVICES = ["con", "prn", "aux", "nul", *_PORTS]


def file_stems(names: Sequence[str | None]) -> list[str]:
    """Names that are safe and distinct on every file system, including those blind to case."""
    stems = []
    taken = {OVERVIEW, *_DEVICES}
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
    """The pages that this run makes, and those that are there from earlier runs.

    Counting the latter means that --season changes no link, and leaves no overview behind.

    Attributes
    ----------
    stems
        The name of each season's files, without their suffixes, by the season's name.
    """

    def __init__(self, league: League, failed: Iterable[str | None] = ()) -> None:
        """`failed` names the seasons whose reports could not be made."""
        self._read = league.read
        self._settings = league.settings
        self._failed = set(failed)
        self._names = self._read.names or [season.name for season in self._read.seasons]
        self.stems = dict(zip(self._names, file_stems(self._names), strict=True))
        # A run makes sheets, or a projection, or the seasons' own reports.
        makes_sheets = bool(self._settings.team or self._settings.player)
        self._makes_projection = self._settings.next and not makes_sheets
        self._makes_seasons = not (self._settings.next or makes_sheets)

    def own_stem(self, *words: str | None) -> str:
        """A stem from these words for another kind of report. It is no season's stem."""
        name = " ".join(filter(None, words))
        if len(name) > MAX_STEM:
            # Two long lists of names may start alike, so a checksum takes the place of the end.
            checksum = f" {crc32(name.encode()):08x}"
            name = name[: MAX_STEM - len(checksum)] + checksum
        return file_stems([*self._names, name])[-1]

    def projection_stem(self, season: str | None, *more: str) -> str:
        """The stem of the projection that follows the season of this name, with any more words."""
        return self.own_stem("projection", season and "after", season, *more)

    @cached_property
    def seasons(self) -> list[Season]:
        """The seasons that will have a report, in order."""
        shown = {each.name: each for each in self._read.seasons if isinstance(each, Season)}
        seasons = []
        for season in self._read.known or shown.values():
            is_made = self._makes_seasons and season.name in shown
            is_there = is_made or self._exists(self.stems[season.name])
            if is_there and season.name not in self._failed and _can_be_fitted(season):
                seasons.append(shown.get(season.name, season))
        return seasons

    @property
    def has_overview(self) -> bool:
        """Whether there will be an overview."""
        if not self._makes_seasons:
            return self._exists(OVERVIEW)
        if not self.seasons:
            return False
        was_made_before = len(self._names) > 1 and self._exists(OVERVIEW)
        return was_made_before or len(self.seasons) > 1 or len(self._read.seasons) > 1

    @cached_property
    def links(self) -> dict[str, Links]:
        """The links of every page, by its stem."""
        pages = [Page(season.name, self.stems[season.name]) for season in self.seasons]
        links = links_between(pages, self._overview, self._projection)
        for stem, sheet in self._sheets.items():
            if parent := links.get(sheet.parent):
                sheets = [*parent.sheets, Page(sheet.name, stem)]
                links[sheet.parent] = replace(parent, sheets=sheets)
            links[stem] = self._links_of(sheet)
        return links

    def sheet_links(self, season: Season, names: Sequence[str]) -> Links:
        """The links of a sheet on these teams or players, for a season or for its projection."""
        is_projected = self._settings.next
        parent = self.projection_stem(season.name) if is_projected else self.stems[season.name]
        return self._links_of(SheetLink(plain(listing(names, _NAMES_IN_LINK)), parent))

    def _links_of(self, sheet: SheetLink) -> Links:
        names = {self.stems[season.name]: season.name or "Everyone" for season in self.seasons}
        if self._projection:
            names[self._projection] = "Projection"
        parent = Page(names[sheet.parent], sheet.parent) if sheet.parent in names else None
        return Links(overview=self._overview, careers=self._overview, parent=parent, sheet=sheet)

    @property
    def _overview(self) -> str | None:
        return OVERVIEW if self.has_overview else None

    @cached_property
    def _projection(self) -> str | None:
        """The stem of the projection from the latest season, if there will be one."""
        candidates = self._read.seasons if self._settings.next else self.seasons
        if not candidates:
            return None
        stem = self.projection_stem(candidates[-1].name)
        return stem if self._makes_projection or self._exists(stem) else None

    @cached_property
    def _sheets(self) -> dict[str, SheetLink]:
        """The sheets in the output folder, by stem."""
        sheets = {}
        for path in sorted(self._settings.out.glob("*.html")):
            if not (_SHEET_STEM.fullmatch(path.stem) and path.is_file()):
                continue
            # A page of the user's own may be in any encoding.
            if sheet := sheet_in(path.read_text("utf-8", errors="replace")):
                sheets[path.stem] = sheet
        return sheets

    def _exists(self, stem: str) -> bool:
        """Whether an earlier run made this report. A link needs only its web page."""
        formats = self._settings.to if self._makes_seasons else ["html"]
        return all((self._settings.out / f"{stem}.{format}").is_file() for format in formats)


def _can_be_fitted(season: Season) -> bool:
    return len(season.current().players) >= MIN_FITTED
