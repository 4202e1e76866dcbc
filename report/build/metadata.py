"""Give the user's Quarto the extension, our defaults and the values, through `metadata-files`."""

import json
from dataclasses import dataclass

from report.build import look, options
from report.build.as_pdf import as_pdf
from report.build.request import QUARTO_FORMATS, Request, formats_in
from report.paths import DOCUMENT, GENERATED
from report.quarto.find import Quarto
from report.settings.project import Options, merge

# These would name the project's other documents too, so a filter sets them on this one alone.
_IDENTITY = ("title", "subtitle", "author", "date", "papersize", "pagetitle")


@dataclass(frozen=True)
class Parts:
    """What a render needs to know about the parts that were written."""

    stamp: str
    front_matter: dict[str, Options]
    """The template's, by format."""
    values: dict[str, str]
    font_folders: list[str]
    has_references: bool


def tell_quarto(request: Request, given: Options, parts: Parts, quarto: Quarto) -> None:
    look.write_changed(request.folder / look.EXTENSION, look.extension_files(request.folder))
    # Quarto reads this file before pre-render, so a bad option copied here must not stop it.
    metadata: Options = {
        "validate-yaml": False,
        "format": {},
        "_quarto-vars": _nested(parts.values),
    }
    listed = [*formats_in(request.project.options), *formats_in(given), *request.quarto_formats]
    # An editor's preview can switch to any format that the document lists.
    wanted = [*request.settings.to, *map(QUARTO_FORMATS.get, listed)]
    for format in dict.fromkeys(each for each in wanted if each in parts.front_matter):
        section = _section(request, given, parts, format)
        if format != "pdf":
            metadata["format"][format] = section
            continue
        if "pdf" in listed:
            metadata["format"]["pdf"] = as_pdf(request, given, section, quarto)
        if "typst" in listed or "pdf" not in listed:
            metadata["format"]["typst"] = section
    if len(request.quarto_formats) > 1:
        # In a project, Quarto also takes the whole of `--to html,pdf` for a format, and refuses it
        # unless it has a writer. It is never rendered.
        metadata["format"][",".join(request.quarto_formats)] = {"writer": "html"}
    look.write_changed(request.folder, {GENERATED: json.dumps(metadata, indent=1)})


def _nested(values: dict[str, str]) -> Options:
    """Quarto looks loss.mle up as `mle` under `loss`."""
    nested: Options = {}
    for name, value in values.items():
        group, dot, member = name.partition(".")
        nested = merge(nested, {group: {member: value} if dot else value})
    return nested


def _section(request: Request, given: Options, parts: Parts, format: str) -> Options:
    """Only what the user has not set, because this file outranks her _quarto.yml."""
    outranked = options.outranked(request)
    theirs = {k: v for k, v in options.for_format(given, format).items() if k not in outranked}
    ours = options.defaults(request, parts.front_matter[format], theirs, format, parts.font_folders)
    ours |= options.citing(theirs, has_list=parts.has_references)
    for at, name in (("pre-ast", "frame.lua"), ("pre-quarto", "parts.lua")):
        ours["filters"].append({"at": at, "path": f"{look.EXTENSION}/{name}"})
    ours["validate-yaml"] = True
    ours["shortcodes"] = [f"{look.EXTENSION}/shortcode.lua"]
    identity = {k: ours[k] for k in _IDENTITY if k in ours and (k not in theirs or k == "subtitle")}
    if "author" in identity:
        # Quarto has copied her `author` to `authors` by the time that the filter runs.
        identity["authors"] = [{"name": {"literal": identity["author"]}}]
    if "date" in outranked:
        identity["date"] = False
    kept = {
        key: value
        for key, value in ours.items()
        if key not in _IDENTITY and (key not in theirs or isinstance(value, list | dict))
    }
    about = {"file": DOCUMENT, "cites": options.has_bibliography(theirs), "set": identity}
    # Options under `typst` reach `pdf`, and the other way round.
    return {**merge(kept, options.only_for_format(given, format)), "shrinkage-report": about}
