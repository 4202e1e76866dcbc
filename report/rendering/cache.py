"""Keep a document's parts from one run to the next, so that a change of prose reads no data.

The document itself is always rendered again. Only our own work is reused, and only if everything
that it was made from is the same.
"""

import json
from collections.abc import Callable, Sequence
from pathlib import Path

from report.files import sha256
from report.rendering import options
from report.rendering.checksums import fingerprint
from report.rendering.request import Request
from report.rendering.source import Source, private_folder
from report.terminal import note

_FILE = "cache.json"
# Any other letter in a document may need another font in its figures.
_USUAL_LETTERS = {*map(chr, range(0x250)), *"‘’“”–—…"}


def remember(
    request: Request, source: Source, notes: Sequence[str], quarto_version: str, is_alone: bool
) -> None:
    """Store a document's source, just after its figures and tables were written.

    Parameters
    ----------
    notes
        What the run said about the data, to be said again.
    is_alone
        Whether the document is one report, and not a preview of one season among many.
    """
    # The user's own code may read anything, a pipe has no checksum, and a font can be installed.
    if request.settings.also_files or "" in request.inputs.data.values() or source.font_warning:
        return
    folder = _folder(request)
    stored = {
        "key": _key(request),
        "quarto": quarto_version,
        "is_alone": is_alone,
        "files": {path.name: sha256(path) for path in folder.iterdir()},
        "source": vars(source),
        "notes": notes,
    }
    (folder / _FILE).write_text(json.dumps(stored), encoding="ascii")


def recall(request: Request, quarto_version: Callable[[], str]) -> Source | None:
    """The stored source of the request's document, if it still holds. Its notes are repeated."""
    if not request.document:
        return None
    folder = _folder(request)
    try:
        stored = json.loads((folder / _FILE).read_bytes())
        if stored["key"] != _key(request) or not (stored["is_alone"] or request.command.is_preview):
            return None
        if any(sha256(folder / name) != checksum for name, checksum in stored["files"].items()):
            return None
        source, notes, version = Source(**stored["source"]), stored["notes"], stored["quarto"]
    except (OSError, ValueError, KeyError, TypeError):
        return None
    flavours = {options.flavour(request, format) for format in request.possible_formats}
    if not flavours <= set(source.parts) or version != quarto_version():
        return None
    for message in notes:
        note(message)
    return source


def _folder(request: Request) -> Path:
    assert request.document
    return request.folder / private_folder(request.document.name)


def _key(request: Request) -> str:
    """A fingerprint of all that the parts depend on, which is little of the document."""
    document = request.document
    assert document
    return fingerprint(
        request.analysis_fingerprint,
        request.inputs.data,
        request.settings.model_dump(exclude={"to"}),
        request.settings.flags,
        request.is_main,
        request.project.is_site,
        options.typeface(request.options),
        sorted(document.parts),
        document.loads_report,
        sorted(set(document.text + str(request.options)) - _USUAL_LETTERS),
    )
