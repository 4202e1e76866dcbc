"""Write the parts that the user's report.qmd asks for, and publish its CSV files."""

import json
import re
import shutil
from collections.abc import Sequence
from dataclasses import asdict, replace

from report.build import look, options
from report.build.metadata import Parts
from report.build.outputs import Ledger, remember_run
from report.build.outputs.record import PRIVATE
from report.build.own_document import PARTS, SETTINGS, STEM, own_options, parts_key
from report.build.request import Request
from report.build.shortcodes import parts_used, with_includes
from report.build.sources import fill, save_tables
from report.build.staleness import Stamps
from report.document import parts
from report.document.fill import Writer, fonts_of, save_files
from report.errors import UserError, did_you_mean, quoted
from report.fitting import League
from report.kinds import Report
from report.paths import DOCUMENT, TEMPLATES
from report.quarto.find import Quarto
from report.terminal import note, recording
from report.text import read_text


def write_parts(
    request: Request,
    league: League,
    report: Report,
    stamps: Stamps,
    ledger: Ledger,
    quarto: Quarto,
    inputs: str,
    notes: list[str],
) -> Parts:
    settings, folder = request.settings, request.folder / PARTS
    stamp, contents = stamps.of(report), report.contents()
    writer = Writer(league, request.folder)
    formats = list(dict.fromkeys(["html", "pdf", *settings.to]))
    text = with_includes(request)
    report = replace(report, stem=STEM)
    sources = fill(report, contents, formats, writer, PARTS, quarto.version, text)

    used = parts_used(text)
    _check_known(used, parts.names_in(sources[0].pieces), settings.without)
    fonts = fonts_of(sources, text)
    texts = {
        source.format: source.parts
        | {"notice": re.sub(r"(?s)```\{=html\}.*?```", "", source.opening).strip()}
        | {"missing-fonts": writer.about_missing(fonts, source.format)}
        for source in sources
    }
    shown = "".join(part for by_name in texts.values() for part in by_name.values())
    written = Parts(
        stamp,
        {source.format: source.front_matter for source in sources},
        sources[0].values,
        list(map(str, fonts.folders)),
        has_references="references" not in settings.without,
    )

    shutil.rmtree(folder, ignore_errors=True)
    (folder / PRIVATE).mkdir(parents=True)
    face = options.typeface(own_options(request))
    save_files(sources, shown, request.folder, fonts, face)
    files = {f"{format}.json": json.dumps(by_name) for format, by_name in texts.items()}
    look.write_changed(folder, {**files, "about.json": json.dumps(asdict(written))})
    (request.folder / SETTINGS).write_text(
        settings.model_dump_json(by_alias=True, exclude_unset=True), "utf-8"
    )
    tables = save_tables(STEM, contents, folder)
    # What is outgrown goes now, because no step of ours follows a render that fails.
    stamps.sweep(ledger, [], [])
    old_tables = [name for name in ledger.files_of(STEM) if name.endswith(".csv")]
    ledger.publish(tables, stamp, retire=old_tables)

    with recording() as more:
        writer.commentary.tell_unused(used, text)
    if fonts.missing and settings.to != ["html"]:
        # Not remembered, so that installing the font is enough.
        note(fonts.warning)
    else:
        kept = [path for path in folder.iterdir() if path.is_file()]
        kept += [settings.out / name for name in tables]
        names = [str(path.resolve()) for path in kept]
        remember_run(folder, parts_key(request, inputs), names, [*notes, *more])
    return written


def _check_known(used: list[str], made: list[str], without: Sequence[str]) -> None:
    """The parts of an appendix that is left out are known, and empty."""
    appendices = [path for name in without for path in TEMPLATES.glob(f"*/{name}.md.j2")]
    left_out = [name for path in appendices for name in parts.declared_in(read_text(path))]
    known = [name for name in dict.fromkeys([*made, *left_out]) if name != "notice"]
    if unknown := [name for name in used if name not in known]:
        problems = (f"The report has no part {n!r}.{did_you_mean(n, known)}" for n in unknown)
        raise UserError(f"{DOCUMENT}: {' '.join(problems)} The parts are {quoted(known, 99)}.")
