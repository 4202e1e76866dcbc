"""Quarto's pre-render and post-render steps. A project's `_shrinkage.py` calls `pre_render`.

Each step imports only what it needs, because Quarto waits for it at every render.
"""

import json
import os
import sys
from pathlib import Path

from report.paths import GENERATED
from report.quarto import PREPARED
from report.terminal import as_program


def pre_render() -> int:
    """Run the step before a render, or the one after it if the script is given `after`."""
    if os.environ.get(PREPARED):
        return 0
    return as_program(_after if sys.argv[1:] == ["after"] else _before)


def _before() -> int:
    from report.rendering.command_line import calling_quarto, read_command_line
    from report.rendering.pre_render import before_quarto

    inputs = [Path(name).as_posix() for name in _listed("QUARTO_PROJECT_INPUT_FILES")]
    quarto = calling_quarto()
    command = read_command_line(quarto.arguments, inputs, quarto.started_in)
    is_all = bool(os.environ.get("QUARTO_PROJECT_RENDER_ALL"))
    return before_quarto(command, inputs, is_all, _output_folder(), quarto.pid)


def _after() -> int:
    """Record what Quarto wrote, and let other runs into the project."""
    from report.rendering import lock
    from report.rendering.output_folder import OutputFolder

    handover = lock.read_handover()
    if not (handover and handover.is_to_this_process):
        return 0
    _restore_inputs()
    out = _output_folder()
    paths = (Path(name).resolve() for name in _listed("QUARTO_PROJECT_OUTPUT_FILES"))
    written = {path.relative_to(out).as_posix() for path in paths if path.is_relative_to(out)}
    folder = OutputFolder(out, is_site=handover.not_ours is not None)
    if handover.not_ours is not None:
        # Quarto lists a site's pages, but not the styles, scripts and images that go with them.
        written |= set(folder.contents()) - set(handover.not_ours)
    else:
        folder.keep_replaced()
        if "index.html" in written:
            _lead_to_the_report(out / "index.html")
    folder.record(written)
    lock.end_handover()
    return 0


def _restore_inputs() -> None:
    """Make inputs again of the documents that pre-render left out of this render."""
    path = Path(GENERATED)
    generated = json.loads(path.read_bytes()) if path.exists() else {}
    if generated.pop("project", None):
        path.write_text(json.dumps(generated, indent=1), encoding="utf-8")


def _lead_to_the_report(index: Path) -> None:
    """Our index.qmd leads to report.html, and the main document may have another name."""
    from urllib.parse import quote

    from report.settings.project import open_project

    if document := open_project().main_document:
        address = f'url={quote(document.stem)}.html"'.encode()
        index.write_bytes(index.read_bytes().replace(b'url=report.html"', address))


def _listed(variable: str) -> list[str]:
    return os.environ.get(variable, "").splitlines()


def _output_folder() -> Path:
    return Path(os.environ.get("QUARTO_PROJECT_OUTPUT_DIR", "")).resolve()
