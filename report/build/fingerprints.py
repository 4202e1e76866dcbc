"""What reports depend on, boiled down so that a run can tell what is out of date."""

import datetime
import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

from report.build.named_files import named_files
from report.build.options import about_documents
from report.build.request import Request
from report.digest import sha256
from report.document.commentary import FOLDER
from report.paths import SAMPLES, TEMPLATES
from report.settings.project import Options, texts_in

# These choose the data or the output, which a fingerprint covers in other ways.
_NOT_CONTENT = {"data", "test", "dataset", "season", "out", "to", "kind", "estimator", "format"}
_PACKAGE = Path(__file__).parents[1]


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def of_wording(request: Request, quarto_version: str) -> str:
    """Everything but the data and Quarto's options that can change a report's parts."""
    settings, project = request.settings, request.folder
    # Found by its place, because importing it would load NumPy.
    packages = _PACKAGE, _PACKAGE.with_name("estimators")
    return fingerprint(
        settings.model_dump_json(exclude=_NOT_CONTENT),
        sorted(settings.model_fields_set - _NOT_CONTENT),
        [_contents(folder) for folder in (project / FOLDER, project / "templates", TEMPLATES)],
        [_contents(package, "*.py") for package in packages],
        [sha256(path) for path in settings.also_files if path.is_file()],
        quarto_version,
        os.environ.get("SOURCE_DATE_EPOCH"),
    )


def of_options(request: Request, options: Options, text: str = "") -> str:
    """Quarto's options and flags, any document of the user's own, and the files that they name."""
    quartos = about_documents(options)
    files = named_files(request.folder, quartos, " ".join([text, *request.arguments]))
    is_dated = {"today", "now", "last-modified"}.intersection(texts_in(quartos))
    today = datetime.date.today() if is_dated else None
    return fingerprint(quartos, request.arguments, text, [(f, sha256(f)) for f in files], today)


def of_input(request: Request) -> str:
    """The input without reading it, and all that was asked of it."""
    settings = request.settings
    files = filter(None, [settings.data, settings.test]) if settings.data else SAMPLES.glob("*.csv")
    return fingerprint(settings.model_dump(exclude={"to"}), _signatures(sorted(files)))


def _contents(folder: Path, pattern: str = "*.*") -> list[tuple[str, str]]:
    paths = sorted(p for p in folder.rglob(pattern) if p.suffix != ".pyc" and p.is_file())
    return [(path.relative_to(folder).as_posix(), sha256(path)) for path in paths]


def _signatures(paths: Iterable[Path]) -> list[tuple[int, ...] | bytes]:
    """What is not a plain file, such as a pipe, never has the same signature twice."""
    statuses = [path.stat() if path.is_file() else None for path in paths]
    return [(s.st_size, s.st_mtime_ns, s.st_ctime_ns) if s else os.urandom(8) for s in statuses]
