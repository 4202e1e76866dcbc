"""The Quarto extension that gives reports their look, with the project's own files in it."""

import json
from collections.abc import Mapping
from pathlib import Path

from report.files import read_text, sha256
from report.paths import TEMPLATES, own_template
from report.rendering.manifest import PRIVATE, free_name
from report.terminal import note

EXTENSION = "_extensions/shrinkage"
BIBLIOGRAPHY = "references.bib"
LOOK_FILES = ("report.css", "scripts.html", "typst-template.typ", "typst-show.typ", BIBLIOGRAPHY)
BRAND_FILES = ("_brand.yml", "_brand.yaml", "_brand/_brand.yml")
_CHECKSUMS = "checksums.json"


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
    files |= {Path(name).name: text(name) for name in in_folder("extension/*.*")}
    files["slides.css"] += text("site/maths.css")
    files["slides.html"] = f"<script>\n{text('site/maths.js')}{files.pop('slides.js')}</script>\n"
    return files


def install(project: Path, files: Mapping[str, str]) -> None:
    """Refresh these files of the extension. One that the user has edited is kept."""
    folder = project / EXTENSION
    record = folder / _CHECKSUMS
    try:
        written = json.loads(record.read_bytes())
    except (OSError, ValueError):
        written = {}
    for name, text in files.items():
        path = folder / name
        if (
            path.is_file()
            and path.read_bytes() != text.encode()
            and sha256(path) != written.get(name)
        ):
            kept = keep_privately(project, path)
            # Release 0.2.0 kept no checksums, so its files are kept without a word.
            if name in written:
                note(f"{path} was edited, and is now {kept}. Change the look in templates/.")
    write_changed(folder, files)
    written |= {name: sha256(folder / name) for name in files}
    write_changed(folder, {_CHECKSUMS: json.dumps(written, indent=1)})


def keep_privately(project: Path, path: Path) -> Path:
    kept = free_name(project / PRIVATE / "kept" / path.name, "kept")
    kept.parent.mkdir(parents=True, exist_ok=True)
    return path.rename(kept)


def write_changed(folder: Path, files: Mapping[str, str]) -> None:
    """A file that is already right is left alone, or `quarto preview` would render for ever."""
    for name, text in files.items():
        path, content = folder / name, text.encode()
        if not path.is_file() or path.read_bytes() != content:
            path.parent.mkdir(parents=True, exist_ok=True)
            # Another Quarto may be starting, and must not read half of a file.
            unfinished = path.with_name(f"{path.name}.new")
            unfinished.write_bytes(content)
            unfinished.replace(path)
