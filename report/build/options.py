"""Quarto's options for a report in one format: ours from the template, and the user's over them."""

import os
from collections.abc import Sequence
from functools import reduce
from pathlib import Path

from report.build.look import BIBLIOGRAPHY, EXTENSION, LOOK_FILES
from report.build.request import QUARTO_FORMATS, Request
from report.errors import UserError
from report.settings.project import Options, as_list, merge

TYPEFACE = "Libertinus Serif"
_DEEPEST_FOLDER = 32
_NOT_OPTIONS = ("project", "profile", "shrinkage", "metadata-files", "format", "engine")
_SETTING_FOR = {"title": "title", "author": "author", "date": "date", "papersize": "paper"}
_INSTEAD_OF_LATEX = {
    "geometry": "margin",
    "documentclass": "fontsize, margin or columns",
    "classoption": "fontsize, margin or columns",
    "pdf-engine": "no engine",
    "keep-tex": "keep-typ",
    "cite-method": "csl",
    "fontfamily": "mainfont",
    "urlcolor": "linkcolor",
}
# Quarto's plain page ignores these, so a report that sets one gets Quarto's themed page.
_NEED_A_THEME = {
    *("theme", "brand", "toc-location", "toc-expand", "page-layout", "grid", "code-tools"),
    *("title-block-banner", "title-block-style", "reference-location", "citation-location"),
    *("monofont", "fontcolor", "backgroundcolor", "linestretch", "max-width", "code-block-bg"),
}
_CSS_VARIABLES = {"mainfont": "--main-font", "fontsize": "--font-size", "linkcolor": "--link"}
BRAND_FILES = ("_brand.yml", "_brand.yaml", "_brand/_brand.yml")


def about_documents(options: Options) -> Options:
    """Less the project's own section and ours, which Quarto puts into no document."""
    return {key: value for key, value in options.items() if key not in ("project", "shrinkage")}


def for_format(options: Options, format: str) -> Options:
    """The options for every format, with those of this one over them."""
    general = {key: value for key, value in options.items() if key not in _NOT_OPTIONS}
    return dict(merge(general, only_for_format(options, format)))


def only_for_format(options: Options, format: str) -> Options:
    sections = options["format"] if isinstance(options.get("format"), dict) else {}
    own = [v for k, v in sections.items() if QUARTO_FORMATS.get(k) == format and type(v) is dict]
    return reduce(merge, own, {})


def outranked(request: Request) -> list[str]:
    """Quarto's keys for which one of our settings was given, and so wins."""
    given = request.settings.model_fields_set
    return [key for key, setting in _SETTING_FOR.items() if setting in given]


def defaults(
    request: Request, front: Options, theirs: Options, format: str, fonts: Sequence[str]
) -> Options:
    """The template's front matter, adjusted to what the user's options need."""
    ours = {key: _in_extension(value) for key, value in for_format(front, format).items()}
    ours["filters"] = [
        *as_list(ours.get("filters")),
        {"at": "post-quarto", "path": f"{EXTENSION}/check.lua"},
    ]
    if "subtitle" in theirs and "subtitle" in ours:
        ours["subtitle"] = f"{theirs['subtitle']} · {ours['subtitle']}"
    if format == "html":
        return _for_html(ours, theirs, request.folder)
    if format == "pdf":
        _refuse_latex(theirs)
        if fonts or "font-paths" in theirs:
            # Quarto drops this variable when it is given paths.
            more = os.environ.get("TYPST_FONT_PATHS", "").split(os.pathsep)
            ours["font-paths"] = list(map(_from_the_root, [*fonts, *filter(None, more)]))
    return ours


def citing(theirs: Options, has_list: bool) -> Options:
    """One list of references in every format, from our bibliography and the user's."""
    return {
        "bibliography": [f"{EXTENSION}/{BIBLIOGRAPHY}"],
        "citeproc": True,
        "suppress-bibliography": not (has_list or has_bibliography(theirs)),
        # Pandoc uses this only where the document gives the list no place and no heading.
        "reference-section-title": "References",
    }


def has_bibliography(options: Options) -> bool:
    return bool(options.get("bibliography") or options.get("references"))


def typeface(options: Options) -> str:
    """The PDF's, which its figures take too."""
    return str(for_format(options, "pdf").get("mainfont") or TYPEFACE)


def _from_the_root(path: str) -> str:
    """Quarto takes a leading slash for the project's folder, so first climb out of any folder."""
    return "/.." * _DEEPEST_FOLDER + path if path.startswith("/") else path


def _in_extension(value: object) -> object:
    if isinstance(value, list):
        return [_in_extension(each) for each in value]
    return f"{EXTENSION}/{value}" if value in LOOK_FILES else value


def _for_html(ours: Options, theirs: Options, project: Path) -> Options:
    # A tab shows only the start of its title, so the season comes first.
    if tab := ours.pop("shrinkage-tab", None):
        ours["pagetitle"] = f"{tab} · {theirs.get('title') or ours['title']}"
    for key in ("css", "include-after-body"):
        ours[key] = as_list(ours.get(key))
    has_brand = any((project / name).is_file() for name in BRAND_FILES)
    wishes = {key for key, value in theirs.items() if value not in (False, "none")}
    if wishes & _NEED_A_THEME or (has_brand and theirs.get("brand") is not False):
        ours = {key: value for key, value in ours.items() if key not in ("minimal", "theme")}
        if theme := theirs.get("theme"):
            offline = [f"{EXTENSION}/offline.scss"]
            ours["theme"] = (
                dict.fromkeys(theme, offline)
                if isinstance(theme, dict)
                else [*as_list(theme), *offline]
            )
        return {**ours, "css": [*ours["css"], f"{EXTENSION}/themed.css"]}
    rules = "".join(f"{css}: {theirs[k]};" for k, css in _CSS_VARIABLES.items() if k in theirs)
    if rules:
        ours["include-in-header"] = [{"text": f"<style>html:root {{{rules}}}</style>"}]
    return ours


def _refuse_latex(theirs: Options) -> None:
    for key, instead in _INSTEAD_OF_LATEX.items():
        if theirs.get(key, "typst") != "typst":
            raise UserError(f"`{key}` is for LaTeX, and Typst makes this PDF. Give {instead}.")
