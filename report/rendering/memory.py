"""What a run found and said, so that the same run again can end before it reads the data.

This is only a shortcut past the ledger's test of freshness, and any doubt leads back to that test.
"""

import json
import os
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any

from report.rendering import freshness, options
from report.rendering.freshness import fingerprint, signature
from report.rendering.in_place import Filled, private_folder
from report.rendering.record import PRIVATE
from report.rendering.request import Request

# Any other letter in a document may need another font in its figures.
_USUAL_LETTERS = {*map(chr, range(0x250)), *"‘’“”–—…"}


class Memory:
    """Of one request. Make it before anything is read, since files can change meanwhile."""

    def __init__(self, request: Request, quarto_version: str, home: Path) -> None:
        self._request, self._home = request, home
        self.analysis = freshness.of_analysis(request, quarto_version)
        self.files = freshness.of_files(request)
        settings = request.settings.model_dump(exclude={"to"})
        self._inputs = fingerprint(self.analysis, self.files, settings)

    def recall_parts(self) -> tuple[Filled, list[str]] | None:
        request = self._request
        made = request.document and recall(*self._parts)
        if not (made and (made["is_one_document"] or request.command.is_preview)):
            return None
        filled = Filled(**made["filled"])
        flavours = {options.flavour(request, each) for each in request.possible_formats}
        return (filled, made["notes"]) if flavours <= set(filled.parts) else None

    def remember_parts(
        self, filled: Filled, written: Iterable[Path], notes: Sequence[str], is_one_document: bool
    ) -> None:
        # With a font missing nothing is remembered, so that installing it is enough. And the
        # user's own estimator may read anything.
        if not (filled.font_warning or self._request.settings.also_files):
            made = {"filled": asdict(filled), "notes": notes, "is_one_document": is_one_document}
            remember(*self._parts, written, made)

    def recall_batch(self) -> list[str]:
        return recall(*self._batch) or []

    def remember_batch(self, outputs: Iterable[str], notes: Sequence[str]) -> None:
        # The folder is watched too, since a new report in it changes the others' links.
        out = self._request.settings.out
        remember(*self._batch, [out, *(out / name for name in outputs)], notes)

    @cached_property
    def _parts(self) -> tuple[Path, str]:
        """The file and its key, which has of the document only what a part depends on."""
        request, document = self._request, self._request.document
        assert document
        return request.folder / private_folder(document.name) / "made.json", fingerprint(
            self._inputs,
            freshness.of_words(request.project, None),
            sorted(document.parts),
            document.loads_report,
            document == request.project.main_document,
            options.typeface(request.options),
            sorted(set(document.text) - _USUAL_LETTERS),
        )

    @cached_property
    def _batch(self) -> tuple[Path, str]:
        request = self._request
        writing, names = freshness.of_writing(request), [d.name for d in request.project.documents]
        file = self._home / PRIVATE / f"last-run-{fingerprint(writing.source)[:12]}.json"
        return file, fingerprint(self._inputs, writing, request.formats, names)


def remember(file: Path, key: str, watched: Iterable[Path], what: Any) -> None:
    signatures = {os.path.relpath(path, file.parent): signature(path) for path in watched}
    file.write_text(json.dumps({"key": key, "files": signatures, "what": what}))


def recall(file: Path, key: str) -> Any:
    """What was remembered, if it has this key and the watched files are as they were."""
    try:
        match json.loads(file.read_bytes()):
            case {"key": last, "files": dict(files), "what": what} if last == key:
                if all(signature(file.parent / name) == then for name, then in files.items()):
                    return what
    except (OSError, ValueError, RecursionError):
        pass
    return None
