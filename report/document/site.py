"""Which pages link to which."""

from collections.abc import Sequence
from dataclasses import dataclass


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
