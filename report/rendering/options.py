"""Quarto's options for one report in one format: the user's, and those that we add."""

import os
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from report.errors import UserError
from report.rendering.look import BIBLIOGRAPHY, BRAND_FILES, EXTENSION, LOOK_FILES
from report.rendering.request import LANGUAGE_FILE, REPORT_FORMATS, Request
from report.settings.layers import Options, as_list, merge, merged

TYPEFACE = "Libertinus Serif"
_DEEPEST_FOLDER = 32
_NOT_OPTIONS = ("project", "profile", "shrinkage", "metadata-files", "format", "engine")
# Quarto's options that a setting of ours outranks.
_SETTING_FOR = {"title": "title", "author": "author", "date": "date", "papersize": "paper"}
_INSTEAD_OF_LATEX = {
    "geometry": "Use `margin`.",
    "documentclass": "Use `fontsize`, `margin` or `columns`.",
    "classoption": "Use `fontsize`, `margin` or `columns`.",
    "pdf-engine": "Leave it out.",
    "keep-tex": "Use `keep-typ`.",
    "cite-method": "Use `csl`.",
    "fontfamily": "Use `mainfont`.",
    "urlcolor": "Use `linkcolor`.",
}
# Quarto's plain page ignores these, so a report that sets one gets Quarto's themed page.
_NEED_A_THEME = {
    *("theme", "brand", "toc-location", "toc-expand", "page-layout", "grid", "code-tools"),
    *("title-block-banner", "title-block-style", "reference-location", "citation-location"),
    *("monofont", "fontcolor", "backgroundcolor", "linestretch", "max-width", "code-block-bg"),
}
_CSS_VARIABLES = {"mainfont": "--main-font", "fontsize": "--font-size", "linkcolor": "--link"}
_CITATION = re.compile(r"(?<![\w\\])@(?!fig-|tbl-|eq-|sec-)[\w{]|\\cite")
# \(a\) may be escaped brackets, as Quarto's editor writes them. With such a sign it is maths.
_LATEX_DELIMITERS = re.compile(r"(?s)(?<!\\)\\[(\[](?:[^\\]{0,200}?[_^=*+]|[^\\]{0,200}\\[a-zA-Z])")
# These say which report it is. In a project's options they would name its other documents too.
_TITLE_BLOCK = ("title", "subtitle", "author", "date", "papersize", "pagetitle")
# The point in Quarto's work at which each filter runs. A user's own filter runs at `pre-quarto`
# unless it says otherwise, and so finds the parts in place.
_FILTER_POINTS = {
    "frame": "pre-ast",
    "dataframes": "post-ast",
    "latex": "post-ast",
    "parts": "post-ast",
    "plain-page": "pre-quarto",
    "check": "post-quarto",
}
_SLIDES = {
    "embed-resources": True,
    "html-math-method": "mathml",
    "scrollable": True,
    "css": [f"{EXTENSION}/slides.css"],
    "include-after-body": [f"{EXTENSION}/slides.html"],
    "width": 1280,
    "height": 720,
    "margin": 0.08,
}


@dataclass(frozen=True)
class MergedOptions:
    """One format's options, divided by who gives them to Quarto."""

    users: Options
    """The user's, less any that one of our settings outranks."""
    added: Options
    """What we add. It has a key of the user's only where the two add up, as lists do."""
    title_block: Options
    """The title and the like, which frame.lua puts over both. False removes a key."""


def flavour(request: Request, format: str) -> str:
    """Which of the templates' three spellings suits one of Quarto's formats."""
    if re.search("html|revealjs|dashboard", format):
        return "html"
    # Word's spelling is plain Markdown. A site's PDF has the site's own template.
    return "pdf" if REPORT_FORMATS.get(format) == "pdf" and not request.project.is_site else "docx"


def for_format(options: Options, format: str) -> Options:
    """The options for every format, with those of this one over them."""
    general = {key: value for key, value in options.items() if key not in _NOT_OPTIONS}
    return dict(merge(general, only_for_format(options, format)))


def only_for_format(options: Options, format: str) -> Options:
    """The options under one format's name. Those under `typst` reach `pdf`, and the reverse."""
    sections = options["format"] if isinstance(options.get("format"), dict) else {}
    name = REPORT_FORMATS.get(format, format)
    return merged(
        section
        for key, section in sections.items()
        if REPORT_FORMATS.get(key, key) == name and isinstance(section, dict)
    )


def merge_options(
    request: Request, format: str, front_matter: Options, text: str, font_folders: Sequence[str]
) -> MergedOptions:
    """Work out what we add to the user's options.

    Parameters
    ----------
    front_matter
        The template's.
    text
        All that the report says, in the document and in its parts.
    font_folders
        Where Typst will find a font for each of its characters.
    """
    given = request.settings.model_fields_set
    outranked = [key for key, setting in _SETTING_FOR.items() if setting in given]
    users = for_format(request.options, format)
    users = {key: value for key, value in users.items() if key not in outranked}
    ours = _look(request, format, front_matter, users, font_folders)
    if _LATEX_DELIMITERS.search(text):
        ours["from"] = "markdown+tex_math_single_backslash"
    # Loading a citation style is slow, and most reports have none.
    if has_bibliography(users) or _CITATION.search(text):
        ours |= _citations(request, users, text)
    added = {
        key: value
        for key, value in ours.items()
        if key not in _TITLE_BLOCK and (key not in users or isinstance(value, list | dict))
    }
    return MergedOptions(users, added, _title_block(ours, users, outranked))


def outside_the_project(request: Request, format: str, added: Options) -> Options:
    """The options for a copy of the document, to which Quarto gives none of the project's.

    They are the project's and ours. They outrank the copy's front matter, so where that sets the
    same key, they have the value that it would have had.
    """
    users = for_format(request.options, format)
    in_project = for_format(merged([request.project.options, request.command.metadata]), format)
    keys = {*in_project, *only_for_format(request.options, format)}
    options = merged([added, {key: value for key, value in users.items() if key in keys}])
    if request.project.variables:
        options["_quarto-vars"] = request.project.variables
    if (request.folder / LANGUAGE_FILE).is_file() and "language" not in users:
        options["language"] = LANGUAGE_FILE
    # Validation is slow to start, and only the user's options need it.
    return options if users else options | {"validate-yaml": False}


def filters(*names: str) -> list[Options]:
    """The entries of Quarto's `filters` for these files of our extension."""
    return [{"at": _FILTER_POINTS[name], "path": f"{EXTENSION}/{name}.lua"} for name in names]


def has_bibliography(options: Options) -> bool:
    return bool(options.get("bibliography") or options.get("references"))


def typeface(options: Options) -> str:
    """The PDF's typeface, which its figures take too."""
    return str(for_format(options, "pdf").get("mainfont") or TYPEFACE)


def refuse_latex(users: Options) -> None:
    """Raise a UserError at an option for the PDF that only LaTeX would honour."""
    for key, advice in _INSTEAD_OF_LATEX.items():
        if users.get(key, "typst") != "typst":
            raise UserError(f"`{key}` is for LaTeX, and Typst makes this PDF. {advice}")


def _look(
    request: Request, format: str, front_matter: Options, users: Options, fonts: Sequence[str]
) -> Options:
    """The template's options, adapted to the format and to what the user has asked for."""
    has_our_look = format in REPORT_FORMATS and not request.project.is_site
    template = for_format(front_matter, format if has_our_look else "")
    ours = {key: _in_extension(value) for key, value in template.items()}
    ours["filters"] = [*as_list(ours.get("filters")), *filters("check")]
    if request.project.is_site:
        return ours | {"html-math-method": "mathml"}
    if "revealjs" in format:
        return ours | _SLIDES
    if format == "html":
        return _for_html(ours, users, request.folder)
    if REPORT_FORMATS.get(format) == "pdf" and (fonts or "font-paths" in users):
        # Quarto drops this variable when it is given paths.
        more = filter(None, os.environ.get("TYPST_FONT_PATHS", "").split(os.pathsep))
        ours["font-paths"] = [_from_the_root(path) for path in [*fonts, *more]]
    return ours


def _title_block(ours: Options, users: Options, outranked: Collection[str]) -> Options:
    block = {key: ours[key] for key in _TITLE_BLOCK if key in ours and key not in users}
    if "subtitle" in users and "subtitle" in ours:
        block["subtitle"] = f"{users['subtitle']} · {ours['subtitle']}"
    if "date" in outranked:
        # Our `date` is printed in the subtitle.
        block["date"] = False
    return block


def _citations(request: Request, users: Options, text: str) -> Options:
    is_wanted = bool(request.document) and "references" not in request.settings.without
    has_list = is_wanted or "#refs" in text or has_bibliography(users)
    return {
        "bibliography": [f"{EXTENSION}/{BIBLIOGRAPHY}"],
        "citeproc": True,
        "link-citations": has_list,
        "suppress-bibliography": not has_list,
        # Pandoc uses this only where the document gives the list no place and no heading.
        "reference-section-title": "References",
    }


def _from_the_root(path: str) -> str:
    """Quarto takes a leading slash for the project's folder, so first climb out of any folder."""
    return "/.." * _DEEPEST_FOLDER + path if path.startswith("/") else path


def _in_extension(value: object) -> object:
    """A template names a file of the look by its bare name."""
    if isinstance(value, list):
        return [_in_extension(each) for each in value]
    return f"{EXTENSION}/{value}" if value in LOOK_FILES else value


def _for_html(ours: Options, users: Options, project: Path) -> Options:
    # A tab shows only the start of its title, so the season comes first.
    if tab := ours.pop("shrinkage-tab", None):
        ours["pagetitle"] = f"{tab} · {users.get('title') or ours['title']}"
    for key in ("css", "include-after-body"):
        ours[key] = as_list(ours.get(key))
    has_brand = any((project / name).is_file() for name in BRAND_FILES)
    asked_for = {key for key, value in users.items() if value not in (False, "none")}
    if asked_for & _NEED_A_THEME or (has_brand and users.get("brand") is not False):
        return _themed_page(ours, users)
    return _plain_page(ours, users)


def _themed_page(ours: Options, users: Options) -> Options:
    ours = {key: value for key, value in ours.items() if key not in ("minimal", "theme")}
    theme, offline = users.get("theme"), [f"{EXTENSION}/offline.scss"]
    if isinstance(theme, dict):
        ours["theme"] = dict.fromkeys(theme, offline)
    elif theme:
        ours["theme"] = [*as_list(theme), *offline]
    return ours | {"css": [*ours["css"], f"{EXTENSION}/themed.css"]}


def _plain_page(ours: Options, users: Options) -> Options:
    ours = ours | {
        "filters": [*ours["filters"], *filters("plain-page")],
        "tabsets": True,
        "template-partials": [f"{EXTENSION}/title-block.html"],
    }
    rules = [f"{name}: {users[key]};" for key, name in _CSS_VARIABLES.items() if key in users]
    if rules:
        ours["include-in-header"] = [{"text": f"<style>html:root {{{''.join(rules)}}}</style>"}]
    return ours
