"""What every report depends on, besides its data."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

import estimators
import report
from report.digest import sha256
from report.document import commentary
from report.paths import TEMPLATES
from report.season import Input
from report.settings import Settings

# These choose the data or the output, which a fingerprint covers in other ways.
_NOT_CONTENT = {"data", "test", "dataset", "season", "out", "to", "kind", "estimator", "format"}
_TEMPLATE_SUFFIXES = (".j2", ".css", ".html", ".typ", ".md", ".qmd")


def shared_fingerprint(settings: Settings, read: Input, project: Path, quarto_version: str) -> str:
    """Everything but the data that can change a report."""
    own_templates = _files(project / "templates", _TEMPLATE_SUFFIXES)
    code = [_files(Path(package.__path__[0]), (".py",)) for package in (report, estimators)]
    return fingerprint(
        settings.model_dump_json(exclude=_NOT_CONTENT),
        sorted(read.words.items()),
        commentary.read_commentary(project),
        [(path.name, sha256(path)) for path in commentary.images(project)],
        own_templates,
        _files(TEMPLATES, _TEMPLATE_SUFFIXES),
        code,
        quarto_version,
        os.environ.get("SOURCE_DATE_EPOCH"),
    )


def _files(folder: Path, suffixes: Iterable[str]) -> list[tuple[str, str]]:
    paths = sorted(p for p in folder.rglob("*") if p.suffix in suffixes and p.is_file())
    return [(path.relative_to(folder).as_posix(), sha256(path)) for path in paths]


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()
