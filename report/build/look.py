"""The Quarto extension that gives reports their look, with the project's own files in it."""

from collections.abc import Mapping
from pathlib import Path

from report.paths import TEMPLATES, own_template
from report.text import read_text

EXTENSION = "_extensions/shrinkage"
BIBLIOGRAPHY = "references.bib"
LOOK_FILES = ("report.css", "scripts.html", "typst-template.typ", "typst-show.typ", BIBLIOGRAPHY)


def extension_files(project: Path) -> dict[str, str]:
    """Each file's text, by its name within the extension."""

    def text(name: str) -> str:
        own = own_template(project, name)
        return read_text(own) if own else (TEMPLATES / name).read_text(encoding="utf-8")

    def in_folder(pattern: str) -> list[str]:
        return [path.relative_to(TEMPLATES).as_posix() for path in sorted(TEMPLATES.glob(pattern))]

    files = {name: text(name) for name in LOOK_FILES}
    files["report.css"] += "".join(f"\n{text(name)}" for name in in_folder("site/*.css"))
    files["scripts.html"] += "".join(
        f"<script>\n{text(n)}</script>\n" for n in in_folder("site/*.js")
    )
    return files | {Path(name).name: text(name) for name in in_folder("extension/*.*")}


def write_changed(folder: Path, files: Mapping[str, str]) -> None:
    """A file that is already right is left alone, or `quarto preview` would render for ever."""
    for name, text in files.items():
        path, content = folder / name, text.encode()
        if not path.is_file() or path.read_bytes() != content:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
