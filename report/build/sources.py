"""Fill one report, and write its figures and CSV files."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from report.build import options
from report.build.request import Request
from report.document.fill import Source, Writer, fonts_of, save_files
from report.document.fonts import Fonts
from report.document.versions import versions
from report.kinds import Contents, Report
from report.settings.project import Options, merge
from report.tables import export

_CITATION = re.compile(r"(?<![\w\\])@(?!fig-|tbl-|eq-|sec-)\w")


@dataclass(frozen=True)
class Draft:
    stem: str
    stamp: str
    documents: Mapping[str, str]
    """Each format's Quarto source, less its name."""
    folder: Path
    """The figures and attachments, which the sources expect in a folder of the same name."""
    tables: Mapping[str, Path]
    """Finished CSV files, by name."""
    fonts: Fonts
    parts: Sequence[str]


def fill(
    report: Report,
    contents: Contents,
    formats: Sequence[str],
    writer: Writer,
    folder: str,
    quarto_version: str,
    document: str | None = None,
    everything: bool = False,
) -> list[Source]:
    context = {
        **contents.context,
        "stem": report.stem,
        "tables": list(contents.tables),
        "versions": partial(versions, quarto_version),
    }
    return [
        writer.fill(report.kind, context, format, folder, document, everything)
        for format in formats
    ]


def save_tables(stem: str, contents: Contents, folder: Path) -> dict[str, Path]:
    paths = {f"{stem}.{suffix}": folder / f"table.{suffix}" for suffix in contents.tables}
    for table, path in zip(contents.tables.values(), paths.values(), strict=True):
        export.save_csv(table, path)
    return paths


def draft(
    report: Report, stamp: str, request: Request, writer: Writer, folder: Path, quarto_version: str
) -> Draft:
    """A report whose document is its kind's template."""
    contents = report.contents()
    sources = fill(report, contents, request.settings.to, writer, folder.name, quarto_version)
    fonts = fonts_of(sources, str(request.options))
    documents = {}
    for source in sources:
        front = _front_matter(request, source, fonts)
        lines = (f"{json.dumps(k)}: {json.dumps(v, ensure_ascii=False)}" for k, v in front.items())
        closing = writer.about_missing(fonts, source.format)
        documents[source.format] = "\n".join(["---", *lines, "---", source.text, closing])
    face = options.typeface(request.options)
    save_files(sources, "".join(documents.values()), folder.parent, fonts, face)
    tables = save_tables(report.stem, contents, folder)
    placed = list(sources[0].parts)
    return Draft(report.stem, stamp, documents, folder, tables, fonts, placed)


def _front_matter(request: Request, source: Source, fonts: Fonts) -> Options:
    theirs = options.for_format(request.options, source.format)
    theirs = {k: v for k, v in theirs.items() if k not in options.outranked(request)}
    folders = list(map(str, fonts.folders))
    ours = options.defaults(request, source.front_matter, theirs, source.format, folders)
    # Loading a citation style is slow, and most reports have none.
    if options.has_bibliography(theirs) or _CITATION.search(source.text):
        ours |= options.citing(theirs, has_list="#refs" in source.text)
    return {
        **merge(ours, theirs),
        **{key: ours[key] for key in ("subtitle",) if key in ours},
        "engine": "markdown",
        "validate-yaml": bool(theirs),
        "format": "typst" if source.format == "pdf" else source.format,
        "shrinkage-report": {"cites": options.has_bibliography(theirs)},
    }
