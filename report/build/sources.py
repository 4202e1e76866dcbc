"""Write one report's sources and CSV files into a scratch folder."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from report.document.fill import Writer
from report.document.fonts import Fonts
from report.document.versions import versions
from report.kinds import Report
from report.tables import export


@dataclass(frozen=True)
class Draft:
    stem: str
    fingerprint: str
    sources: Mapping[str, Path]
    """The folder to render, by format."""
    tables: Mapping[str, Path]
    """Finished CSV files, by suffix."""
    fonts: Fonts


def draft(
    report: Report, key: str, formats: Sequence[str], writer: Writer, scratch: Path, quarto: str
) -> Draft:
    folder = scratch / "drafts" / report.stem
    folder.mkdir(parents=True)
    contents = report.contents()
    sources = {format: folder / format for format in formats}
    context = {**contents.context, "stem": report.stem, "versions": partial(versions, quarto)}
    fonts = writer.write(report.kind, context, sources)
    for suffix, table in contents.tables.items():
        export.save_csv(table, folder / suffix)
    return Draft(report.stem, key, sources, {s: folder / s for s in contents.tables}, fonts)
