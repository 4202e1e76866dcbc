"""Fill one report's templates, and write its figures and CSV files."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from report.document.fill import FilledReport, Writer, fonts_of, save_files
from report.document.listing import versions
from report.files import sha256
from report.kinds import Contents, Report
from report.rendering import options
from report.rendering.checksums import fingerprint
from report.rendering.metadata import check_document
from report.rendering.plan import RenderPlan
from report.rendering.request import Request
from report.rendering.source import Source
from report.tables import export


def fill(
    report: Report,
    contents: Contents,
    formats: Sequence[str],
    writer: Writer,
    folder: str,
    quarto_version: str,
    document: str | None = None,
    everything: bool = False,
    has_link_bar: bool = True,
) -> list[FilledReport]:
    """Fill a report's templates for each format. `Writer.fill` explains most of the arguments."""
    context = {
        **contents.context,
        "stem": report.stem.rpartition("/")[2],
        "tables": list(contents.tables),
        "versions": partial(versions, quarto_version),
        "has_link_bar": has_link_bar,
    }
    return [
        writer.fill(report.kind, context, format, folder, document, everything)
        for format in formats
    ]


def write_source(
    request: Request,
    plan: RenderPlan,
    report: Report,
    workspace: Path,
    folder: str,
    quarto_version: str,
    has_link_bar: bool = True,
) -> Source:
    """Make all that Quarto needs for one report.

    Parameters
    ----------
    workspace
        The folder in which Quarto will run.
    folder
        Where the figures and tables go, within the workspace.
    has_link_bar
        Whether the page starts with links to other files. That needs us to choose their names.
    """
    document, contents = request.document, report.contents()
    formats = [*request.formats, *request.usual_formats]
    flavours = list(dict.fromkeys(options.flavour(request, format) for format in formats))
    body = document.body if document else None
    filled = fill(
        report,
        contents,
        flavours,
        plan.writer,
        f"/{folder}",
        quarto_version,
        body,
        has_link_bar=has_link_bar,
    )
    if document:
        check_document(document, request.project.variables, filled[0].values)
    fonts = fonts_of(filled, str(request.options))
    for each in filled:
        each.closing += plan.writer.about_missing(fonts, each.format)
    save_files(filled, workspace / folder, fonts, options.typeface(request.options))
    tables = _write_tables(request, report, contents, filled, workspace / folder)

    if request.settings.also_files:
        # What the user's own estimator depends on is unknown, so go by what it gave.
        written = [sha256(path) for path in tables.values()]
        results = fingerprint(report.kind, request.inputs.data, filled[0].values, written)
    else:
        results = plan.results_fingerprint(report, quarto_version)
    has_boxes = bool(fonts.missing) and flavours != ["html"]
    if has_boxes:
        # Such a report is never up to date, so installing the font is enough.
        results = fingerprint(results, fonts.missing)
    return Source(
        stem=report.stem,
        outline=None if document else filled[0].document,
        front_matter={each.format: each.front_matter for each in filled},
        parts={each.format: each.blocks for each in filled},
        values=filled[0].values,
        tables={name: str(path) for name, path in tables.items()},
        font_folders=[str(path) for path in fonts.folders],
        font_warning=fonts.warning if has_boxes else None,
        results=results,
        season=report.season.name if report.season else None,
        season_data=plan.season_fingerprint(report),
    )


def _write_tables(
    request: Request, report: Report, contents: Contents, filled: list[FilledReport], folder: Path
) -> dict[str, Path]:
    """Write the CSV files, and return them by the names that they will have."""
    said = "".join(part for each in filled for part in each.parts.values())
    tables = {}
    for suffix, table in contents.tables.items():
        # A further document gets only the tables that it speaks of, and a site publishes none.
        if request.is_main or (f".{suffix}" in said and not request.project.is_site):
            path = folder / f"table.{suffix}"
            export.save_csv(table, path)
            tables[f"{report.stem}.{suffix}"] = path
    return tables
