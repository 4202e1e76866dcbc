"""`shrinkage init`: a Quarto project of the user's own."""

import sys
from pathlib import Path

from report.errors import UserError
from report.paths import SAMPLES, TEMPLATES
from report.terminal import note

_STARTER = TEMPLATES / "project"


def create_project(folder: Path) -> None:
    """Write the files that are missing. One that exists is never touched."""
    if any((folder / name).exists() for name in ("_quarto.yml", "_quarto.yaml")):
        raise UserError(f"{folder} already has a _quarto.yml. Nothing was changed.")
    contents = {
        "_quarto.yml": (_STARTER / "quarto.yml").read_bytes(),
        "_shrinkage.py": (_STARTER / "pre-render.txt").read_bytes(),
        ".gitignore": (_STARTER / "gitignore.txt").read_bytes(),
        "commentary/README.md": (_STARTER / "commentary.md").read_bytes(),
        # Quarto does not find a virtual environment that is not active.
        "_environment.local": f"QUARTO_PYTHON='{Path(sys.executable).as_posix()}'\n".encode(),
        **{f"data/{p.name}": p.read_bytes() for p in sorted(SAMPLES.glob("simulated-*.csv"))},
    }
    for name, content in contents.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with path.open("xb") as file:
                file.write(content)
        except FileExistsError:
            note(f"Kept your {path}.")
    note(f"Started a project in {folder}. There, run `quarto render` or `shrinkage report`.")
