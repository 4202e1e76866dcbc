"""Keep documents out of the render under way. Quarto lists them again after pre-render."""

import json
from collections.abc import Sequence
from pathlib import Path

from report.paths import GENERATED, INDEX, TEMPLATES


def skip(documents: Sequence[str]) -> None:
    """With no documents, this undoes it, as the next run needs them among the project's."""
    path = Path(GENERATED)
    before = json.loads(path.read_bytes()) if path.exists() else {}
    after = {key: value for key, value in before.items() if key != "project"}
    if documents:
        after["project"] = {"render": [f"!{name}" for name in documents]}
    if after != before:
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps(after, indent=1), encoding="utf-8")


def only_for_preview() -> list[str]:
    """The index, unless the user has made a page of it."""
    index, ours = Path(INDEX), TEMPLATES / "project" / INDEX
    return (
        [INDEX]
        if index.exists() and index.read_bytes().split() == ours.read_bytes().split()
        else []
    )
