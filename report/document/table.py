"""A finished table, and how it is written for a web page, for Typst and in Markdown.

Templates print one with the macro `show` of templates/tables.j2.
"""

import html
import math
import textwrap
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from urllib.parse import quote

import pandas as pd
from markupsafe import Markup

from report.document.figures.labels import distinct_labels
from report.document.markup import NO_VALUE, as_text, one_line, plain
from report.document.site import Links, career_address, page_address

# These columns hold words in any table, and so are set flush left.
_TEXT_COLUMNS = ("name", "team", "group", "season")
# What site/players.js and its stylesheet need to know of a column. docs/site.md lists the classes.
_CLASSES = {
    "rank": "main rank",
    "name": "main name",
    "team": "team",
    "group": "team",
    "estimate": "main estimate",
    "interval": "main",
    "ranks": "rank",
}
# Widths on paper, in letters.
_HEADING_WIDTH = 10
_TEAM_WIDTH = 16
_NAME_AND_TEAM_WIDTH = 36


def text_frame(columns: Mapping[str, Iterable[object]]) -> pd.DataFrame:
    """Make a table's cells from columns of text. Markup becomes the plain text that it prints."""

    def text(cell: object) -> str:
        return plain(cell) if isinstance(cell, Markup) else one_line(str(cell))

    return pd.DataFrame({key: [text(cell) for cell in cells] for key, cells in columns.items()})


@dataclass(frozen=True, eq=False)
class Table:
    """A table as its reader will see it.

    Attributes
    ----------
    cells
        Plain text, as `text_frame` makes it. The columns are named by keys. Those called `rank`,
        `name`, `team`, `group`, `season`, `estimate`, `interval` and `ranks` are laid out as such.
    headings
        The heading of each column, by key.
    values
        Unrounded numbers for any of the columns. A browser sorts by these in place of the text.
    texts
        The keys of any further columns that hold words, and not numbers.
    names
        The keys of the columns in which each cell is one player's name, or is empty. On a web
        page these link to the players' careers.
    not_names
        Any texts in those columns that are not names, such as "3 level".
    seasons
        In the overview, the stem of each row's season. The column `season` links to that page.
    breaks
        Words to print on a row of their own, such as "12 more", by the position of the next row.
    """

    cells: pd.DataFrame
    headings: Mapping[str, str]
    values: pd.DataFrame | None = None
    texts: Collection[str] = ()
    names: Collection[str] = ("name",)
    not_names: Collection[str] = ()
    seasons: Sequence[str] | None = None
    breaks: Mapping[int, str] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.cells)

    def is_text(self, key: str) -> bool:
        """Whether a column holds words, and so is set flush left."""
        return key in _TEXT_COLUMNS or key in self.texts or key in self.names

    @property
    def searched_by(self) -> str:
        """What a reader can type to find a row, such as "name, team or position"."""
        headings = [self.headings[key] for key in ("team", "group") if key in self.cells]
        *most, last = ["name", *(each.lower() if each.istitle() else each for each in headings)]
        return f"{', '.join(most)} or {last}" if most else last

    def markdown(self) -> Markup:
        """The table as a pipe table, which Word and any other format can take."""
        keys = self._keys
        headings = [as_text(self.headings[key]) for key in keys]
        lines = [_pipe_row(headings), "|" + "|".join(map(self._pipe_rule, keys)) + "|"]
        for position, row in enumerate(self.cells.to_numpy().tolist()):
            if position in self.breaks:
                words = f"*{as_text(self.breaks[position])}*"
                lines.append(_pipe_row(words if key == self._widest else "" for key in keys))
            lines.append(_pipe_row(map(as_text, row)))
        return Markup("\n".join(lines))

    def html(self, links: Links | None, stem: str, sortable: bool = False) -> Markup:
        """The table's head and body, for the page `stem`. Rows that can be sorted get no breaks."""
        headings = "".join(
            f'<th scope="col" class="{self._classes(key)}">{as_text(self.headings[key])}</th>'
            for key in self._keys
        )
        columns = [self._html_cells(key, links, stem, sortable) for key in self._keys]
        lines = [f"<thead><tr>{headings}</tr></thead>", "<tbody>"]
        for position, row in enumerate(zip(*columns, strict=True)):
            if position in self.breaks and not sortable:
                words = as_text(self.breaks[position])
                lines.append(f'<tr class="break"><td colspan="{len(row)}">{words}</td></tr>')
            lines.append(f"<tr>{''.join(row)}</tr>")
        return Markup("\n".join([*lines, "</tbody>"]))

    def on_paper(self) -> "PaperTable":
        """The table as templates/table.typ takes it."""
        cells = self.cells
        headings = {key: _plain_heading(self.headings[key]) for key in self._keys}
        if "name" in cells and "team" in cells:
            # A page is short of width, so a team shares its player's cell.
            teams = distinct_labels(cells["team"], _TEAM_WIDTH)
            if not _crowds_a_line(cells["name"], teams):
                headings["name"] = _with_team(headings["name"], headings["team"])
                cells = cells.assign(name=list(map(_with_team, cells["name"], teams)))
            cells = cells.drop(columns="team")
        keys = list(map(str, cells))
        rows = [[headings[key] for key in keys]]
        for position, row in enumerate(cells.to_numpy().tolist()):
            if position in self.breaks:
                rows.append([self.breaks[position]])
            rows.append(row)
        alignments = ["left" if self.is_text(key) else "right" for key in keys]
        links = []
        if self.seasons and "season" in keys:
            pairs = zip(cells["season"], self.seasons, strict=True)
            links = [[season, f"{quote(stem)}.pdf"] for season, stem in pairs]
        linked = keys.index("season") if links else 0
        return PaperTable(rows, alignments, keys.index(self._widest), links, linked)

    @property
    def _keys(self) -> list[str]:
        return list(map(str, self.cells))

    @property
    def _widest(self) -> str:
        """The column that takes whatever width the others leave: that of the names, if any."""
        keys = self._keys
        candidates = [key for key in keys if key in self.names] + list(filter(self.is_text, keys))
        return (candidates or keys)[0]

    def _pipe_rule(self, key: str) -> str:
        """Pandoc shares out a wide table's width by the lengths of these dashes."""
        longest = max(map(len, self.cells[key]), default=0)
        dashes = "-" * min(max(longest + 2, 8), 24)
        return f":{dashes}" if self.is_text(key) else f"{dashes}:"

    def _classes(self, key: str) -> str:
        kind = "text" if self.is_text(key) else "number"
        if key in self.names:
            kind += " wide"
        if "name" not in self.cells:
            # The scripts then choose the main columns, as they do in any table.
            return kind
        is_result = "estimate" not in self.cells and key == self._keys[-1]
        role = _CLASSES.get(key, "main" if is_result else "")
        return f"{role} {kind}".strip()

    def _html_cells(self, key: str, links: Links | None, stem: str, sortable: bool) -> list[str]:
        texts: list[str] = [str(as_text(cell)) for cell in self.cells[key]]
        unlinked = {"", NO_VALUE, *self.not_names}
        addresses = zip(self.cells[key], self._addresses(key, links, stem), strict=False)
        for row, (cell, address) in enumerate(addresses):
            if cell not in unlinked:
                texts[row] = f'<a href="{html.escape(address)}">{texts[row]}</a>'
        opening = '<td class="text"' if self.is_text(key) else "<td"
        if sortable and self.values is not None and key in self.values:
            pairs = zip(self.values[key].astype(float), texts, strict=True)
            return [f"{opening}{_value_attribute(value)}>{text}</td>" for value, text in pairs]
        return [f"{opening}>{text}</td>" for text in texts]

    def _addresses(self, key: str, links: Links | None, stem: str) -> list[str]:
        """Where each cell of a column leads. The list is empty if they lead nowhere."""
        if key == "season" and self.seasons:
            return [page_address(season) for season in self.seasons]
        if key in self.names and links and links.careers is not None:
            own_season = links.sheet.parent if links.sheet else stem
            pairs = zip(self.cells[key], self.seasons or [own_season] * len(self), strict=True)
            return [career_address(links.careers, name, season) for name, season in pairs]
        return []


@dataclass(frozen=True)
class PaperTable:
    """The arguments of `data-table` in templates/table.typ."""

    rows: list[list[str]]
    alignments: list[str]
    widest: int
    links: list[list[str]]
    """Each season's name, with the address of its own PDF."""
    linked: int
    """The column in which those names stand."""


def _pipe_row(cells: Iterable[str]) -> str:
    return "| " + " | ".join(cells) + " |"


def _value_attribute(value: float) -> str:
    return "" if math.isnan(value) else f' data-value="{value:.6g}"'


def _plain_heading(heading: str) -> str:
    """A heading on several short lines, so that it does not widen its column."""
    text = plain(as_text(heading)).replace(" /", "\u00a0/")
    return textwrap.fill(text, _HEADING_WIDTH, break_long_words=False, break_on_hyphens=False)


def _with_team(name: str, team: str) -> str:
    return f"{name} ({team})" if team else name


def _crowds_a_line(names: Iterable[str], teams: Iterable[str]) -> bool:
    """Whether most of these names are too long to share a printed line with their teams."""
    lengths = [len(name) + len(team) for name, team in zip(names, teams, strict=True)]
    return sum(length > _NAME_AND_TEAM_WIDTH for length in lengths) > len(lengths) / 2
