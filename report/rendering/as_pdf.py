"""Make Quarto's `pdf` format, which means LaTeX, do what its `typst` format does."""

import re
from pathlib import Path

from report.files import read_text
from report.quarto.find import Quarto
from report.rendering import look, options
from report.rendering.request import Request
from report.settings.layers import Layer, Options, as_list


def as_pdf(request: Request, typst: Options, quarto: Quarto) -> Options:
    """Our options for `typst`, with those that Quarto adds for that format alone."""
    theirs = options.for_format(request.options, "pdf")
    partials = [*as_list(typst.get("template-partials")), *as_list(theirs.get("template-partials"))]
    quartos = sorted((quarto.share / "formats" / "typst" / "pandoc" / "quarto").glob("*.typ"))
    paths = [*quartos, *(request.folder / name for name in partials)]
    look.install(request.folder, {f"as-pdf/{path.name}": read_text(path) for path in paths})
    as_typst: Options = {
        "to": "typst",
        "pdf-engine": "typst",
        "variant": "-citations",
        "template": f"{look.EXTENSION}/as-pdf/template.typ",
        "fig-format": "svg",
        "default-image-extension": "svg",
        "wrap": "none",
    }
    text = request.document.text if request.document else ""
    if not re.search(r"(?m)^# ", re.sub(r"(?ms)^(```|---).*?^\1", "", text)):
        as_typst["shift-heading-level-by"] = -1
    if theirs.get("number-sections") or {"-N", "--number-sections"} & set(
        request.command.arguments
    ):
        as_typst["section-numbering"] = "1.1.a"
    if "columns" in theirs:
        as_typst["variables"] = {"columns": theirs["columns"]}
    kept = {key: value for key, value in typst.items() if key != "template-partials"}
    # In Quarto 1.7 it is the filters that find the logo, whatever the format is called.
    logo = {} if quarto.version.startswith("1.7.") else _logo(request.folder, theirs)
    return {key: value for key, value in as_typst.items() if key not in theirs} | kept | logo


def _logo(project: Path, theirs: Options) -> Options:
    """The document's logo or else the brand's, spelled out as Quarto does for Typst."""
    folder, named = _brand_logos(project) if theirs.get("brand") is not False else (Path(), {})
    sizes = [size for size in ("small", "medium", "large") if size in named]
    logo = _spelled_out(theirs.get("logo", sizes[0] if sizes else False))
    if "path" not in logo:
        return {}
    home = folder if logo["path"] in named else Path()
    # A size may name an image, which names a file.
    while logo["path"] in named:
        inner = _spelled_out(named.pop(logo["path"]))
        logo = {**inner, **logo, "path": inner["path"]}
    return {"logo": {"light": {**logo, "path": f"/{(home / logo['path']).as_posix()}"}}}


def _brand_logos(project: Path) -> tuple[Path, Options]:
    """The brand's folder, and its logos by size or name."""
    for name in look.BRAND_FILES:
        if (project / name).is_file():
            logos = Layer(name, read_text(project / name)).options.get("logo", {})
            named: Options = {"small": logos} if isinstance(logos, str) else logos
            return Path(name).parent, {**named.get("images", {}), **named}
    return Path(), {}


def _spelled_out(logo: object) -> Options:
    if isinstance(logo, dict):
        return _spelled_out(logo["light"]) if "light" in logo else logo
    return {"path": logo} if isinstance(logo, str) else {}
