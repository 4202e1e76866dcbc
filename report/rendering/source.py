"""A report as Quarto is given it: parts and values, with its figures and tables on disk."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from report.rendering.manifest import PRIVATE, Provenance
from report.rendering.request import Request
from report.settings.layers import Options


@dataclass(frozen=True)
class Source:
    """One report's parts and values. A document's prose can change without changing them."""

    stem: str
    """The name of its files, less their suffixes."""
    outline: str | None
    """The document that places the parts, unless the user's own does."""
    front_matter: dict[str, Options]
    """The template's, for each flavour: html, pdf or docx."""
    parts: dict[str, dict[str, str]]
    """Markdown, by flavour and then by name."""
    values: dict[str, str]
    tables: dict[str, str]
    """The path of each CSV file, by the name that it will have in the output folder."""
    font_folders: list[str]
    font_warning: str | None
    results: str
    """A fingerprint of what the report finds in the data."""
    season: str | None
    season_data: str

    def provenance(self, request: Request) -> Provenance:
        return request.provenance(self.stem, self.results, self.season, self.season_data)

    @property
    def table_files(self) -> dict[str, Path]:
        return {name: Path(path) for name, path in self.tables.items()}


def private_folder(name: str) -> str:
    """The folder for what we tell the filters about one of Quarto's inputs, within the project.

    templates/extension/report.lua works it out in the same way.
    """
    return f"{PRIVATE}/parts/{hashlib.sha1(name.encode()).hexdigest()[:12]}"
