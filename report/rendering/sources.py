"""Fill one report for one document, and write its figures and CSV files."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from report.document.fill import Filling, Writer, fonts_of, save_files
from report.document.listing import versions
from report.document.templates import parts_of
from report.errors import UserError, did_you_mean, quoted
from report.kinds import KINDS, Contents, Report
from report.paths import DOCUMENT, own_template
from report.rendering import options
from report.rendering.in_place import Filled, check_values
from report.rendering.record import Stamp
from report.rendering.request import Request
from report.settings.documents import Document
from report.settings.project import Project
from report.tables import export


def why_not_used(project: Project, document: Document, kind: str) -> str | None:
    """Why this document cannot be a report of this kind. A misspelt part is an error."""
    name, used = document.name, Counter(document.parts)
    if twice := [part for part, times in used.items() if times > 1]:
        raise UserError(f"{name} has {quoted(twice)} more than once. A part can stand once.")
    if not KINDS[kind].takes_document:
        return f"{name} is not used: a {kind} is not made from a document."
    if name == DOCUMENT and own_template(project.folder, f"{kind}.qmd.j2"):
        return f"{name} is not used: templates/{kind}.qmd.j2 takes its place."
    known = parts_of(kind, project.folder)
    if not (unknown := [part for part in used if part not in known]):
        return None
    for other in (each for each, about in KINDS.items() if about.takes_document):
        if set(used) <= set(parts_of(other, project.folder)):
            return (
                f"{name} is not used: {quoted(unknown, 3)} belong to `kind: {other}`, "
                f"and this is a {kind} report."
            )
    problems = (f"The report has no part {part!r}.{did_you_mean(part, known)}" for part in unknown)
    raise UserError(f"{name}: {' '.join(problems)} The parts are {quoted(known, 99)}.")


def fill(
    report: Report,
    contents: Contents,
    formats: Sequence[str],
    writer: Writer,
    folder: str,
    quarto_version: str,
    document: str | None = None,
    everything: bool = False,
) -> list[Filling]:
    context = {
        **contents.context,
        "stem": report.stem.rpartition("/")[2],
        "tables": list(contents.tables),
        "versions": partial(versions, quarto_version),
    }
    return [writer.fill(report.kind, context, f, folder, document, everything) for f in formats]


def write(
    request: Request,
    report: Report,
    stamp: Stamp,
    writer: Writer,
    folder: Path,
    address: str,
    quarto_version: str,
) -> tuple[Filled, dict[str, str], dict[str, Path]]:
    """Write the report's figures and tables into `folder`, which Quarto will know as `address`.

    Returns
    -------
    The parts and values, the whole text in each flavour, and the CSV files by name.
    """
    document, contents = request.document, report.contents()
    formats = [*request.formats, *request.usual_formats]
    flavours = list(dict.fromkeys(options.flavour(request, f) for f in formats))
    body = document.body if document else None
    sources = fill(report, contents, flavours, writer, address, quarto_version, body)
    if document:
        check_values(request, sources[0].values)
    fonts = fonts_of(sources, str(request.options))
    endings = {source.format: writer.about_missing(fonts, source.format) for source in sources}
    texts = {source.format: f"{source.text}\n{endings[source.format]}" for source in sources}
    shown = "".join(texts.values())
    save_files(sources, shown, folder, fonts, options.typeface(request.options))

    # Other documents get only the tables that they speak of, and a site publishes none unasked.
    is_main = document in (None, request.project.main_document)
    said = "".join(part for source in sources for part in source.parts.values())
    tables = {}
    for suffix, table in contents.tables.items():
        if is_main or (f".{suffix}" in said and not request.project.is_site):
            tables[f"{report.stem}.{suffix}"] = path = folder / f"table.{suffix}"
            export.save_csv(table, path)
    # A report with boxes in it is never up to date, so installing the font is enough.
    has_boxes = fonts.missing and set(flavours) != {"html"}
    filled = Filled(
        str(stamp._replace(rest=f"{stamp.rest} with boxes") if has_boxes else stamp),
        {source.format: source.front_matter for source in sources},
        {
            s.format: s.parts | {"opening": s.opening, "closing": s.closing + endings[s.format]}
            for s in sources
        },
        sources[0].values,
        list(map(str, fonts.folders)),
        fonts.warning if has_boxes else None,
    )
    return filled, texts, tables
