"""Which pages link to which."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from html import unescape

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


def links_between(
    pages: Sequence[Page], overview: str | None, projection: str | None = None
) -> dict[str, Links]:
    """Each page's links, by stem. Give only pages that are made, with the seasons in order."""
    padded = [None, *pages, None]
    links = {
        page.stem: Links(before, after, overview, None if after else projection)
        for before, page, after in zip(padded, pages, padded[2:], strict=False)
    }
    if overview:
        links[overview] = Links(projection=projection)
    if projection:
        links[projection] = Links(previous=pages[-1] if pages else None, overview=overview)
    return links


def relinked(page: str, bar: str) -> str:
    """A finished page, with the links to other pages that a newly filled bar has."""
    old, new = _PAGES.search(page), _PAGES.search(bar)
    # Quarto writes our entities in its own way.
    if not (old and new) or unescape(old[0]) == unescape(new[0]):
        return page
    return page[: old.start()] + new[0] + page[old.end() :]
