"""The report as the user's own report.qmd, which her Quarto renders from our parts."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from report.build import fingerprints, options
from report.build.metadata import Parts, tell_quarto
from report.build.outputs import Ledger, recall_run, remember_run, up_to_date
from report.build.request import Request
from report.build.shortcodes import check_can_run, parts_used, runs_code, with_includes
from report.paths import DOCUMENT, check_quarto_can_work_in, own_template
from report.quarto.find import Quarto
from report.settings.project import Options, merge
from report.terminal import note

PARTS = ".shrinkage/parts"
STEM = Path(DOCUMENT).stem
SETTINGS = f"{PARTS}/settings.json"
"""The settings of the render under way, for the document's own code."""


def why_not_used(project: Path, kinds: Sequence[str]) -> str | None:
    """Why reports of these kinds cannot be made from the user's document, if they cannot."""
    if list(kinds) != ["coursework"]:
        return f"{DOCUMENT} is not used: it is for one season, with `kind: coursework`."
    for name in ("coursework.qmd.j2", "base.qmd.j2"):
        if own_template(project, name):
            return f"{DOCUMENT} is not used: templates/{name} takes its place."
    return None


def own_options(request: Request) -> Options:
    front = request.project.front_matter.options
    return dict(merge(merge(request.project.options, front), request.metadata))


def parts_key(request: Request, inputs: str) -> str:
    """Of the document, only what a part depends on: prose can change without a refit."""
    text = with_includes(request)
    face = options.typeface(own_options(request))
    has_word = "docx" in request.settings.to
    letters = sorted(set(text) - set(map(chr, range(0x250))) - set("‘’“”–—…"))
    return fingerprints.fingerprint(inputs, sorted(parts_used(text)), face, letters, has_word)


def recall_parts(request: Request, inputs: str) -> Parts | None:
    if request.project.document is None:
        return None
    notes = recall_run(request.folder / PARTS, parts_key(request, inputs))
    if notes is None:
        return None
    for message in notes:
        note(message)
    return Parts(**json.loads((request.folder / PARTS / "about.json").read_bytes()))


def get_ready(request: Request, parts: Parts, quarto: Quarto, ledger: Ledger) -> list[str]:
    """Set the project up for Quarto, and return the names of the files that it will write."""
    check_quarto_can_work_in(request.folder)
    check_can_run(with_includes(request), parts.values, request.folder)
    tell_quarto(request, own_options(request), parts, quarto)
    names = [
        f"{STEM}.{format}"
        for format in request.settings.to
        if "output-file" not in options.for_format(own_options(request), format)
        and not {"--output", "-o"}.intersection(a.partition("=")[0] for a in request.arguments)
    ]
    ledger.expect(names, parts.stamp)
    ledger.set_aside_stale(STEM, parts.stamp)
    return names


def render_document(request: Request, parts: Parts, quarto: Quarto) -> None:
    """What `quarto render report.qmd` would go on to do, unless nothing has changed."""
    from report.build.render import Renderer

    out, text = request.settings.out, with_includes(request)
    wishes = fingerprints.of_options(request, own_options(request), text)
    key = fingerprints.fingerprint(parts.stamp, wishes, request.settings.to)
    # Her own code may read anything, so it always runs.
    if not runs_code(text) and recall_run(out, key) is not None:
        note(up_to_date(1, out))
        return
    with Ledger(out).locked() as ledger, Renderer(quarto) as renderer:
        formats = ["typst" if each == "pdf" else each for each in request.settings.to]
        names = get_ready(replace(request, quarto_formats=formats), parts, quarto, ledger)
        arguments = [DOCUMENT, "--to", ",".join(formats), "--output-dir", str(out), "--no-clean"]
        warnings = renderer.render(request.folder, arguments)
        ledger.confirm(names)
        for warning in dict.fromkeys(warnings):
            note(f"Quarto warns: {warning}")
        if len(names) == len(request.settings.to):
            remember_run(out, key, ledger.files_of(STEM), [])
    note("Wrote " + (", ".join(str(out / name) for name in names) or f"the report into {out}."))
