"""Quarto's pre-render and post-render steps: the same plan as `shrinkage report`.

Each step imports what it needs, because Quarto waits for it at every render.
"""

import json
import os
import sys
from pathlib import Path

from report.paths import GENERATED
from report.quarto import PREPARED
from report.terminal import as_program


def pre_render() -> int:
    """Also the post-render step, for a script that is given the word `after`."""
    if os.environ.get(PREPARED):
        return 0
    return as_program(_after if sys.argv[1:] == ["after"] else _before)


def _before() -> int:
    from report.rendering.plan import before_quarto
    from report.rendering.request import quarto_arguments, read_command_line

    inputs = [Path(name).as_posix() for name in _listed("QUARTO_PROJECT_INPUT_FILES")]
    arguments, started_in = quarto_arguments()
    command = read_command_line(arguments, inputs, started_in)
    is_all = bool(os.environ.get("QUARTO_PROJECT_RENDER_ALL"))
    return before_quarto(command, inputs, is_all, _output_folder())


def _after() -> int:
    from report.rendering.record import confirm

    # Documents that pre-render kept out of this render are inputs again.
    path = Path(GENERATED)
    if path.exists() and "project" in (generated := json.loads(path.read_bytes())):
        del generated["project"]
        path.write_text(json.dumps(generated, indent=1), encoding="utf-8")
    out = _output_folder()
    written = (Path(name).resolve() for name in _listed("QUARTO_PROJECT_OUTPUT_FILES"))
    names = [path.relative_to(out).as_posix() for path in written if path.is_relative_to(out)]
    confirm(out, names)
    if "index.html" in names:
        _lead_to_the_report(out / "index.html")
    return 0


def _lead_to_the_report(index: Path) -> None:
    """Our index.qmd leads to report.html, and the main document may have another name."""
    from urllib.parse import quote

    from report.settings.project import open_project

    if document := open_project().main_document:
        home = f'url={quote(document.stem)}.html"'.encode()
        index.write_bytes(index.read_bytes().replace(b'url=report.html"', home))


def _listed(variable: str) -> list[str]:
    return os.environ.get(variable, "").splitlines()


def _output_folder() -> Path:
    return Path(os.environ.get("QUARTO_PROJECT_OUTPUT_DIR", "")).resolve()
