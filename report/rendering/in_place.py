"""Have Quarto render a document of the user's where it lies, with our parts, values and options.

Each document has a private folder, in which the extension's filters find its parts and values.
Our options reach Quarto through the project's `metadata-files`.
"""

import base64
import hashlib
import json
import re
import shutil
import sys
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path, PurePosixPath

from report.errors import UserError, did_you_mean, quoted
from report.paths import GENERATED, check_quarto_can_work_in
from report.quarto.find import Quarto
from report.rendering import look, options
from report.rendering.as_pdf import as_pdf
from report.rendering.record import PRIVATE, free_name
from report.rendering.request import Command, Request
from report.settings.documents import Document
from report.settings.layers import Options, formats_in, merge, merged
from report.settings.project import Project
from report.terminal import note

SETTINGS = "settings.json"
"""In a document's private folder: the settings of the render under way, for its own code."""
_ABOUT = "about.json"
_NEEDED_FOR_PYTHON = ("ipykernel", "nbclient", "nbformat")
_SUFFIXES = {"revealjs": "html", "dashboard": "html", "typst": "pdf", "beamer": "pdf"}
_SUFFIXES |= {"latex": "tex", "gfm": "md", "commonmark": "md", "markdown": "md", "plain": "txt"}
_QUARTOS_OWN = re.compile(r"libs|mediabag|execute-results|figure-\w+|\.DS_Store")
_FIGURE = re.compile(rf"\]\(/({re.escape(PRIVATE)}/[^)]+)\)")
_PAGE_LINKS = re.compile(r'(?s)```\{=html\}\n<nav class="site-links".*?```')


@dataclass(frozen=True)
class Filled:
    """A report's parts and values for one document. Its prose can change with no refit."""

    stamp: str
    front_matter: dict[str, Options]
    """The template's, by flavour."""
    parts: dict[str, dict[str, str]]
    """By flavour, and then by name."""
    values: dict[str, str]
    font_folders: list[str]
    font_warning: str | None


def private_folder(name: str) -> str:
    """A document's, within the project. templates/extension/report.lua finds it the same way."""
    return f"{PRIVATE}/parts/{hashlib.sha1(name.encode()).hexdigest()[:12]}"


def save_settings(request: Request, folder: Path, **changes: object) -> None:
    given = request.settings.model_dump(mode="json", by_alias=True, exclude_unset=True)
    saved = {"project": str(request.folder.resolve()), "settings": given | changes}
    look.write_changed(folder, {SETTINGS: json.dumps(saved)})


def check_values(request: Request, values: Collection[str]) -> None:
    """Stop at a value that does not exist, and at code that cannot run."""
    document, own = request.document, request.project.variables
    assert document
    if unknown := [name for name in document.values(own) if name not in values]:
        hints = [did_you_mean(name, [*values, *own]) for name in unknown]
        problems = (
            f"The report has no value {n!r}.{h}" for n, h in zip(unknown, hints, strict=True)
        )
        listed = "" if all(hints) else f" The values are {quoted(values, 99)}."
        raise UserError(f"{document.name}: {' '.join(problems)}{listed}")
    # With an R chunk too, knitr runs the document.
    is_jupyter = "python" in document.languages and "r" not in document.languages
    if is_jupyter and not all(map(find_spec, _NEEDED_FOR_PYTHON)):
        raise UserError(
            f"{document.name} has a Python chunk, which needs Jupyter: "
            f'"{sys.executable}" -m pip install {" ".join(_NEEDED_FOR_PYTHON)}'
        )


def variables(request: Request, values: Mapping[str, str]) -> Options:
    """The values that the document quotes. Quarto looks loss.mle up as `mle` under `loss`."""
    nested: Options = {}
    for name in request.document.values(request.project.variables) if request.document else ():
        group, dot, member = name.partition(".")
        nested = merge(nested, {group: {member: values[name]} if dot else values[name]})
    return nested


def thaw(project: Path, document: Document) -> None:
    """Drop what Quarto has cached of the document's code, which would show the old analysis."""
    for file in map(Path, document.files if document.loads_report else ()):
        frozen = file.with_suffix("") / "execute-results"
        for cache in (
            "_freeze" / frozen,
            ".quarto/_freeze" / frozen,
            file.parent / ".jupyter_cache",
        ):
            shutil.rmtree(project / cache, ignore_errors=True)


def tell_quarto(ready: Sequence[tuple[Request, Filled]], quarto: Quarto) -> None:
    """Set the project up for these documents. Where their options differ, the first one's win."""
    first = ready[0][0]
    check_quarto_can_work_in(first.folder)
    look.install(first.folder, look.extension_files(first.folder))
    # `quarto preview` takes the first format that it finds here, before pre-render has run.
    sections: Options = {name: {} for name in first.project_formats}
    for request, filled in reversed(ready):
        sections |= _sections(request, filled, quarto)
    if first.project.is_site:
        # A format named here would become every page's.
        metadata: Options = {}
        for section in sections.values():
            metadata = merge(metadata, section)
    else:
        # Quarto reads this file before pre-render, so a bad option copied here must not stop it.
        metadata = {"validate-yaml": False, "format": sections}
        if len(first.formats) > 1 and (first.command.to or "to" in first.command.flags):
            # In a project, Quarto also takes the whole of `--to html,pdf` for a format, and
            # refuses it unless it has a writer. It is never rendered.
            sections[",".join(first.formats)] = {"writer": "html"}
    look.write_changed(first.folder, {GENERATED: json.dumps(metadata, indent=1)})


def forget(project: Path, name: str) -> None:
    """Make the filters pass over a file that no longer uses the report."""
    (project / private_folder(name) / _ABOUT).unlink(missing_ok=True)


def _sections(request: Request, filled: Filled, quarto: Quarto) -> Options:
    """Our options for each format. This also writes what the filters read."""
    document, is_site = request.document, request.project.is_site
    assert document
    check_values(request, filled.values)
    sections, identities, cites = {}, {}, False
    # Checking LaTeX is slow, and only the user's words need it.
    steps = ("frame", "parts", "latex") if request.has_own_parts else ("frame", "latex", "parts")
    for format in request.possible_formats:
        flavour = options.flavour(request, format)
        text = document.text + "".join(filled.parts[flavour].values())
        front = filled.front_matter[flavour]
        given = options.merge_options(request, format, front, text, filled.font_folders)
        section = given.ours | {
            "filters": [*options.filters(*steps), *given.ours["filters"]],
            "shortcodes": [f"{look.EXTENSION}/shortcode.lua"],
            "validate-yaml": True,
        }
        if not is_site:
            section = merge(section, options.only_for_format(request.options, format))
        sections[format] = (
            as_pdf(request, section, quarto) if flavour == format == "pdf" else section
        )
        identities[flavour] = {} if document.chapters else given.identity
        cites |= options.has_bibliography(given.theirs)
    parts = {
        flavour: {name: _as_placed(text, flavour, request) for name, text in texts.items()}
        for flavour, texts in filled.parts.items()
    }
    about = {
        "parts": parts,
        "set": identities,
        "values": variables(request, filled.values),
        "cites": cites,
        "is_site": is_site,
    }
    for file in document.files:
        folder = request.folder / private_folder(file)
        look.write_changed(folder, {_ABOUT: json.dumps(about)})
        save_settings(request, folder)
    return sections


def _as_placed(part: str, flavour: str, request: Request) -> str:
    """Quarto names these outputs, so our bar of links goes.

    Quarto would also copy each figure into the output folder and publish the copy. So a site's page
    holds its figures, and elsewhere they pass for data until check.lua restores their paths.
    """

    def hidden(found: re.Match[str]) -> str:
        if not (request.project.is_site and flavour == "html"):
            # Quarto would strip a suffix that ended the address.
            return f"](data:shrinkage,{found[1]},end)"
        svg = base64.b64encode((request.folder / found[1]).read_bytes()).decode()
        return f"](data:image/svg+xml;base64,{svg})"

    return _FIGURE.sub(hidden, _PAGE_LINKS.sub("", part)).strip()


def skip(documents: Sequence[str], inputs: Sequence[str]) -> None:
    """Keep these out of the render under way. Post-render undoes it, and so does frame.lua."""
    path = Path(GENERATED)
    before = json.loads(path.read_bytes()) if path.exists() else {}
    after = {key: value for key, value in before.items() if key != "project"}
    if documents:
        # Where the project lists nothing, a list of exclusions alone would leave nothing.
        after["project"] = {"render": [*(f"/{n}" for n in inputs), *(f"!/{n}" for n in documents)]}
    if after != before:
        look.write_changed(Path(), {GENERATED: json.dumps(after, indent=1)})


def formats_of_other(
    command: Command, project: Project, other: Document, ours: Sequence[str]
) -> list[str]:
    """What Quarto makes of a file that does not use the report, given the formats that we name."""
    listed = formats_in(other.front_matter.options) or ours or formats_in(project.options)
    return list(command.to or listed or ["html"])


def outputs_of(
    command: Command, project: Project, document: Document, formats: Sequence[str]
) -> dict[str, str]:
    """The file that Quarto writes for each format, by its path within the output folder."""
    names, source = {}, PurePosixPath(document.name)
    for format in formats:
        given = _options_of(command, project, document, format)
        # An extension's format is called NAME-BASE, and +VARIANTS may follow.
        base = format.partition("+")[0].rpartition("-")[2]
        suffix = f".{given.get('output-ext') or _SUFFIXES.get(base, base)}"
        name = str(given.get("output-file") or source.stem).removesuffix(suffix) + suffix
        is_named = command.output not in (None, "-")
        names[format] = str(source.with_name(Path(str(command.output) if is_named else name).name))
    return names


def clear_the_way(
    command: Command,
    project: Project,
    document: Document,
    formats: Sequence[str],
    inputs: Sequence[Path] = (),
) -> None:
    """Quarto writes each output beside its source and then moves it, whatever was there before."""
    source = project.folder / document.name
    helpers = source.with_name(f"{source.stem}_files")
    if helpers.is_dir() and not all(_QUARTOS_OWN.fullmatch(p.name) for p in helpers.iterdir()):
        raise UserError(
            f"Quarto would remove {helpers} as it renders {source}. Rename that folder."
        )
    for format, output in outputs_of(command, project, document, formats).items():
        paths = {project.folder / output}
        if output.endswith(".pdf"):
            keeps = _options_of(command, project, document, format).get("keep-typ")
            paths |= {source.with_suffix(suffix) for suffix in (".pdf", *[".typ"] * (not keeps))}
        for path in sorted(path for path in paths - {source} if path.exists()):
            if any(each.exists() and each.samefile(path) for each in inputs):
                raise UserError(f"{path} is an input, and Quarto would replace it. Rename it.")
            # A .typ file is most likely what a failed render left.
            if path.suffix == ".typ":
                kept = look.keep_privately(project.folder, path)
            else:
                kept = path.rename(free_name(path, "kept"))
            note(f"Quarto would replace {path}, so it has been renamed {kept}.")


def _options_of(command: Command, project: Project, document: Document, format: str) -> Options:
    given = merged([project.options, document.front_matter.options, command.metadata])
    return options.for_format(given, format)
