"""Tell Quarto and our filters how to render one document as a report.

Every report is rendered in this one way. Quarto reads the document as it was written, and the
filters in templates/extension/ put in the parts and values, which they find in a JSON file.
"""

import base64
import json
import re
import sys
from collections.abc import Collection, Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path

from report.errors import UserError, did_you_mean, quoted
from report.rendering import look, options
from report.rendering.manifest import PRIVATE
from report.rendering.request import Request
from report.rendering.source import Source, private_folder
from report.settings.documents import Document
from report.settings.layers import Options, merge

SETTINGS = "settings.json"
"""In a document's private folder: the settings of the render under way, for its own code."""
_FOR_FILTERS = "about.json"
_NEEDED_FOR_PYTHON = ("ipykernel", "nbclient", "nbformat")
_FIGURE = re.compile(rf"\]\(/({re.escape(PRIVATE)}/[^)]+)\)")


def set_up(
    request: Request,
    source: Source,
    formats: Sequence[str],
    workspace: Path,
    inputs: Sequence[str],
    season: str | None = None,
) -> dict[str, Options]:
    """Write what the filters read for a document, and return the options that we add to the user's.

    Parameters
    ----------
    formats
        Quarto's names for those that it may make.
    workspace
        The folder in which Quarto will run.
    inputs
        The files there that Quarto will read as this document: one, or a book's chapters.
    season
        The season that `report.load()` gives, where the settings leave several.

    Returns
    -------
    Quarto's options, by format.
    """
    document = request.document or Document("The outline", source.outline or "")
    variables = request.project.variables
    check_document(document, variables, source.values)
    sections, titles, parts, has_bibliography = {}, {}, {}, False
    for format in formats:
        flavour = options.flavour(request, format)
        text = document.text + "".join(source.parts[flavour].values())
        front_matter = source.front_matter[flavour]
        given = options.merge_options(request, format, front_matter, text, source.font_folders)
        sections[format] = given.added | {
            "filters": [*_filters(request, document), *given.added["filters"]],
            "shortcodes": [f"{look.EXTENSION}/shortcode.lua"],
        }
        titles[flavour] = {} if document.chapters else given.title_block
        has_bibliography |= options.has_bibliography(given.users)
        embeds = request.project.is_site and flavour == "html"
        parts[flavour] = {
            name: _with_figures_hidden(part, workspace, embeds)
            for name, part in source.parts[flavour].items()
        }
    about = {
        "parts": parts,
        "title_block": titles,
        "values": _nested(document.values(variables), source.values),
        "has_bibliography": has_bibliography,
        "is_site": request.project.is_site,
    }
    settings = request.settings.model_dump(mode="json", by_alias=True, exclude_unset=True)
    if season:
        settings["season"] = [season]
    for_code = {"project": str(request.folder.resolve()), "settings": settings}
    for name in inputs:
        files = {_FOR_FILTERS: json.dumps(about), SETTINGS: json.dumps(for_code)}
        look.write_changed(workspace / private_folder(name), files)
    return sections


def forget(project: Path, name: str) -> None:
    """Make the filters pass over a file that no longer uses the report."""
    (project / private_folder(name) / _FOR_FILTERS).unlink(missing_ok=True)


def check_document(document: Document, variables: Options, values: Collection[str]) -> None:
    """Raise a UserError if a document quotes a value that does not exist, or cannot run its code.

    `variables` are the user's own, from _variables.yml, and `values` are the report's.
    """
    if unknown := [name for name in document.values(variables) if name not in values]:
        hints = {name: did_you_mean(name, [*values, *variables]) for name in unknown}
        problems = [f"The report has no value {name!r}.{hint}" for name, hint in hints.items()]
        if not all(hints.values()):
            problems.append(f"The values are {quoted(values, 99)}.")
        raise UserError(f"{document.name}: {' '.join(problems)}")
    # With an R chunk too, knitr runs the document.
    is_jupyter = "python" in document.languages and "r" not in document.languages
    if is_jupyter and not all(map(find_spec, _NEEDED_FOR_PYTHON)):
        raise UserError(
            f"{document.name} has a Python chunk, which needs Jupyter: "
            f'"{sys.executable}" -m pip install {" ".join(_NEEDED_FOR_PYTHON)}'
        )


def _filters(request: Request, document: Document) -> list[Options]:
    """The filters that make a report of the document, in order."""
    names = ["frame", "dataframes"] if document.languages else ["frame"]
    # Checking LaTeX is slow, and only the user's words need it.
    if request.has_own_parts:
        names += ["parts", "latex"]
    elif request.document:
        names += ["latex", "parts"]
    else:
        names += ["parts"]
    return options.filters(*names)


def _nested(names: Sequence[str], values: Mapping[str, str]) -> Options:
    """The values of these names. Quarto looks `loss.mle` up as `mle` under `loss`."""
    nested: Options = {}
    for name in names:
        group, dot, member = name.partition(".")
        nested = merge(nested, {group: {member: values[name]} if dot else values[name]})
    return nested


def _with_figures_hidden(part: str, workspace: Path, embeds: bool) -> str:
    """Keep Quarto from copying our figures into the output folder, and publishing the copies.

    A site's page `embeds` them. Elsewhere they pass for data until check.lua restores their paths.
    """

    def hidden(figure: re.Match[str]) -> str:
        if embeds:
            svg = base64.b64encode((workspace / figure[1]).read_bytes()).decode()
            return f"](data:image/svg+xml;base64,{svg})"
        # Quarto would strip a suffix that ended the address.
        return f"](data:shrinkage,{figure[1]},end)"

    return _FIGURE.sub(hidden, part).strip()
