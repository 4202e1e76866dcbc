"""Which pages link to which."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from html import unescape
from urllib.parse import quote, urlencode

from report.document.markup import plain

# Both of these are written by templates/site/links.html.j2.
_LINKS_TO_PAGES = re.compile(r'(?s)<ul class="site-pages">.*?</ul>')
_SHEET = re.compile(r'<nav [^>]*data-sheet="(?P<name>[^"]*)" data-parent="(?P<parent>[^"]*)"')


@dataclass(frozen=True)
class Page:
    """A report's name in a link, and its file's name without the suffix."""

    name: str | None
    stem: str


@dataclass(frozen=True)
class SheetLink:
    """A sheet's name in a link, and the stem of the season or projection that it is taken from."""

    name: str
    parent: str


@dataclass(frozen=True)
class Links:
    """The other pages that one page leads to.

    Attributes
    ----------
    previous, next
        The seasons on either side.
    overview, projection
        The stems of those pages.
    careers
        The stem of the page that holds the careers. In the overview itself it is empty.
    parent
        On a sheet, the report on the whole league.
    sheet
        On a sheet, what a later run must know in order to link to it.
    sheets
        The sheets that are taken from this page. They are left out of the repr, which is
        fingerprinted: `relinked` adds a sheet to a page without rendering the page again.
    """

    previous: Page | None = None
    next: Page | None = None
    overview: str | None = None
    projection: str | None = None
    careers: str | None = None
    parent: Page | None = None
    sheet: SheetLink | None = None
    sheets: Sequence[Page] = field(default=(), repr=False)


def page_address(stem: str) -> str:
    """The address of a page in the same folder."""
    return f"{quote(stem)}.html"


def career_address(careers: str, name: str, season: str) -> str:
    """The address of a player's career. The season's stem tells namesakes of other years apart."""
    page = page_address(careers) if careers else ""
    return f"{page}#{urlencode({'career': name, 'season': season})}"


def links_between(
    seasons: Sequence[Page], overview: str | None, projection: str | None = None
) -> dict[str, Links]:
    """Each page's links, by stem. Give only pages that are made, with the seasons in order."""
    links = {}
    padded = [None, *seasons, None]
    for before, page, after in zip(padded, seasons, padded[2:], strict=False):
        links[page.stem] = Links(
            previous=before,
            next=after,
            overview=overview,
            projection=None if after else projection,
            careers=overview,
        )
    if overview:
        links[overview] = Links(projection=projection, careers="")
    if projection:
        latest = seasons[-1] if seasons else None
        links[projection] = Links(previous=latest, overview=overview, careers=overview)
    return links


def sheet_in(page: str) -> SheetLink | None:
    """What a finished page says of itself, if it is a sheet."""
    found = _SHEET.search(page)
    return SheetLink(plain(found["name"]), plain(found["parent"])) if found else None


def relinked(page: str, bar: str) -> str:
    """A finished page, with the links to other pages that a newly filled bar has."""
    old, new = _LINKS_TO_PAGES.search(page), _LINKS_TO_PAGES.search(bar)
    # Quarto writes our entities in its own way.
    if not (old and new) or unescape(old[0]) == unescape(new[0]):
        return page
    return page[: old.start()] + new[0] + page[old.end() :]
