"""`shrinkage init`: a Quarto project of the user's own."""

import re
import shutil
import sys
from pathlib import Path

from report.document import commentary
from report.errors import UserError
from report.paths import DOCUMENT, INDEX, SAMPLES, TEMPLATES, check_quarto_can_work_in
from report.quarto.launchers import environment_file
from report.rendering import look
from report.settings.documents import PART
from report.settings.project import CONFIG
from report.terminal import note

_STARTER = TEMPLATES / "project"
_YOUR_ANSWER = "<!-- Your answer. -->"


def create_project(folder: Path, blank: bool, kind: str = "coursework") -> None:
    """Write the files that are missing. One that exists is never touched."""
    if any((folder / name).exists() for name in CONFIG):
        raise UserError(f"{folder} already has a _quarto.yml. Nothing was changed.")
    check_quarto_can_work_in(folder)
    config = "".join((_STARTER / f"{n}.yml").read_text(encoding="utf-8") for n in ("quarto", kind))
    samples = re.findall(r"(?m)^[^#\n]*\bdata/(\S+)", config)
    contents = {
        "_quarto.yml": config.encode(),
        DOCUMENT: starter_document(blank, kind).encode(),
        INDEX: (_STARTER / INDEX).read_bytes(),
        "_shrinkage.py": (_STARTER / "pre-render.txt").read_bytes(),
        ".gitignore": (_STARTER / "gitignore.txt").read_bytes(),
        "commentary/README.md": (_STARTER / "commentary.md").read_bytes(),
        # Quarto does not find a virtual environment that is not active.
        "_environment.local": environment_file(Path(sys.executable)).encode(),
        **{f"data/{name}": (SAMPLES / name).read_bytes() for name in samples},
    }
    for name, content in contents.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with path.open("xb") as file:
                file.write(content)
        except FileExistsError:
            note(f"Kept your {path}.")
    look.install(folder, look.extension_files(folder))
    quarto = "quarto" if shutil.which("quarto") else "shrinkage quarto"
    note(
        f"Started a project in {folder}. There, name your files in _quarto.yml, write in "
        f"{DOCUMENT}, and run `{quarto} render`."
    )


def starter_document(blank: bool, kind: str = "coursework") -> str:
    """The kind's default report, so that the two cannot drift apart."""
    outline = (TEMPLATES / "outlines" / f"{kind}.qmd").read_text(encoding="utf-8")
    if not blank:
        return outline
    answers = {"code", *commentary.sections(_STARTER)}
    outline = PART.sub(lambda call: _YOUR_ANSWER if call[1] in answers else call[0], outline)
    return re.sub(rf"({_YOUR_ANSWER}\s+)+(?={_YOUR_ANSWER})", "", outline)
