"""The one merge of Quarto's options: what we add to the user's, for one report in one format."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from report.errors import UserError
from report.rendering.look import BIBLIOGRAPHY, BRAND_FILES, EXTENSION, LOOK_FILES
from report.rendering.request import REPORT_FORMATS, Request
from report.settings.layers import Options, as_list, merge, merged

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
_CITATION = re.compile(r"(?<![\w\\])@(?!fig-|tbl-|eq-|sec-)[\w{]|\\cite")
# \(a\) may be escaped brackets, as Quarto's editor writes them. With such a sign it is maths.
_LATEX_DELIMITERS = re.compile(r"(?s)(?<!\\)\\[(\[](?:[^\\]{0,200}?[_^=*+]|[^\\]{0,200}\\[a-zA-Z])")
# These say which report it is. In a project's options they would name its other documents too.
_IDENTITY = ("title", "subtitle", "author", "date", "papersize", "pagetitle")
_SLIDES = {
    "embed-resources": True,
    "html-math-method": "mathml",
    "scrollable": True,
    "css": [f"{EXTENSION}/slides.css"],
}


@dataclass(frozen=True)
class Merged:
    theirs: Options
    """The user's options for this format, less any that one of our settings outranks."""
    ours: Options
    """What we add. It has a key of theirs only where the two add up, as lists do."""
    identity: Options
    """The title and the like, which go over both. False removes a key."""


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
    """Options under `typst` reach `pdf`, and the other way round."""
    sections = options["format"] if isinstance(options.get("format"), dict) else {}
    name = REPORT_FORMATS.get(format, format)
    return merged(
        v for k, v in sections.items() if REPORT_FORMATS.get(k, k) == name and type(v) is dict
    )


def merge_options(
    request: Request, format: str, front: Options, text: str, fonts: Sequence[str]
) -> Merged:
    """`front` is the template's front matter, and `text` is all that the report says."""
    given = request.settings.model_fields_set
    outranked = [key for key, setting in _SETTING_FOR.items() if setting in given]
    theirs = {k: v for k, v in for_format(request.options, format).items() if k not in outranked}
    has_our_look = format in REPORT_FORMATS and not request.project.is_site
    template = for_format(front, format if has_our_look else "")
    ours = {key: _in_extension(value) for key, value in template.items()}
    ours["filters"] = [*as_list(ours.get("filters")), *filters("check")]
    if "subtitle" in theirs and "subtitle" in ours:
        ours["subtitle"] = f"{theirs['subtitle']} · {ours['subtitle']}"
    if request.project.is_site:
        ours["html-math-method"] = "mathml"
    elif "revealjs" in format:
        ours |= _SLIDES
    elif format == "html":
        ours = _for_html(ours, theirs, request.folder)
    elif REPORT_FORMATS.get(format) == "pdf":
        _refuse_latex(theirs)
        if fonts or "font-paths" in theirs:
            # Quarto drops this variable when it is given paths.
            more = os.environ.get("TYPST_FONT_PATHS", "").split(os.pathsep)
            ours["font-paths"] = list(map(_from_the_root, [*fonts, *filter(None, more)]))
    if _LATEX_DELIMITERS.search(text):
        ours["from"] = "markdown+tex_math_single_backslash"
    # Loading a citation style is slow, and most reports have none.
    if has_bibliography(theirs) or _CITATION.search(text):
        wants_list = request.document and "references" not in request.settings.without
        ours |= {
            "bibliography": [f"{EXTENSION}/{BIBLIOGRAPHY}"],
            "citeproc": True,
            "suppress-bibliography": not (
                wants_list or "#refs" in text or has_bibliography(theirs)
            ),
            # Pandoc uses this only where the document gives the list no place and no heading.
            "reference-section-title": "References",
        }
    identity = {k: ours[k] for k in _IDENTITY if k in ours and (k not in theirs or k == "subtitle")}
    identity |= {"date": False} if "date" in outranked else {}
    added = {
        key: value
        for key, value in ours.items()
        if key not in _IDENTITY and (key not in theirs or isinstance(value, list | dict))
    }
    return Merged(theirs, added, identity)


def filters(*names: str) -> list[Options]:
    stages = {"frame": "pre-ast", "check": "post-quarto"}
    return [{"at": stages.get(n, "pre-quarto"), "path": f"{EXTENSION}/{n}.lua"} for n in names]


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
    ours["filters"] += filters("plain-page")
    ours |= {"tabsets": True, "template-partials": [f"{EXTENSION}/title-block.html"]}
    rules = "".join(f"{css}: {theirs[k]};" for k, css in _CSS_VARIABLES.items() if k in theirs)
    if rules:
        ours["include-in-header"] = [{"text": f"<style>html:root {{{rules}}}</style>"}]
    return ours


def _refuse_latex(theirs: Options) -> None:
    for key, instead in _INSTEAD_OF_LATEX.items():
        if theirs.get(key, "typst") != "typst":
            raise UserError(f"`{key}` is for LaTeX, and Typst makes this PDF. Give {instead}.")
