"""Which pages link to which."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from html import unescape
from urllib.parse import quote, urlencode

_PAGES = re.compile(r'(?s)<ul class="site-pages">.*?</ul>')


@dataclass(frozen=True)
class Page:
    """A season's report."""

    name: str | None
    stem: str


@dataclass(frozen=True)
class Links:
    """The other pages that one page leads to. The overview and projection are given by stem."""

    previous: Page | None = None
    next: Page | None = None
    overview: str | None = None
    projection: str | None = None
    careers: str | None = None
    """The stem of the page that holds the careers. It is empty in the overview itself."""


def page_address(stem: str) -> str:
    """The address of a page in the same folder."""
    return f"{quote(stem)}.html"


def career_address(careers: str, name: str, season: str) -> str:
    """The address of a player's career. The season's stem tells namesakes of other years apart."""
    page = page_address(careers) if careers else ""
    return f"{page}#{urlencode({'career': name, 'season': season})}"


def links_between(
    pages: Sequence[Page], overview: str | None, projection: str | None = None
) -> dict[str, Links]:
    """Each page's links, by stem. Give only pages that are made, with the seasons in order."""
    padded = [None, *pages, None]
    links = {
        page.stem: Links(before, after, overview, None if after else projection, overview)
        for before, page, after in zip(padded, pages, padded[2:], strict=False)
    }
    if overview:
        links[overview] = Links(projection=projection, careers="")
    if projection:
        links[projection] = Links(
            previous=pages[-1] if pages else None, overview=overview, careers=overview
        )
    return links


def relinked(page: str, bar: str) -> str:
    """A finished page, with the links to other pages that a newly filled bar has."""
    old, new = _PAGES.search(page), _PAGES.search(bar)
    # Quarto writes our entities in its own way.
    if not (old and new) or unescape(old[0]) == unescape(new[0]):
        return page
    return page[: old.start()] + new[0] + page[old.end() :]
