"""What a report depends on besides its numbers, as fingerprints. Nothing here reads the data.

What cannot be known to be unchanged has a fingerprint that is new in every run.
"""

import datetime
import hashlib
import html
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from report.document.commentary import FOLDER
from report.files import sha256
from report.paths import GENERATED, SAMPLES, TEMPLATES
from report.rendering.look import BRAND_FILES, EXTENSION
from report.rendering.record import Stamp
from report.rendering.request import Request
from report.settings.documents import Document
from report.settings.layers import Options, as_list, texts_in
from report.settings.project import Project

# These choose the data or the output, which a fingerprint covers in other ways.
_NOT_CONTENT = {"data", "test", "dataset", "season", "out", "to", "kind", "estimator", "format"}
_PACKAGE = Path(__file__).parents[1]
_MAY_NAME_MORE = (".yml", ".yaml", ".qmd", ".md", ".css", ".scss", ".typ")
_SUFFIX = re.compile(r"\.[A-Za-z]\w{0,7}\b")
_BEFORE_A_NAME = re.compile(r"""(?:^|(?<=[\s("'<\[{=:,]))(?=\S)""")
_IMAGE = re.compile(r"!\[[^\n]*?\]\(<?([^\n)>]*)")
_BEYOND_FILES = re.compile(r"\{\{<\s*(env|embed)\b")
_LONGEST_PATH = 255


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def of_analysis(request: Request, quarto_version: str) -> str:
    """Everything but the data and the user's prose that can change a report's parts."""
    settings = request.settings
    # Found by its place, because importing it would load NumPy.
    packages = _PACKAGE, _PACKAGE.with_name("estimators")
    return fingerprint(
        settings.model_dump_json(exclude=_NOT_CONTENT),
        sorted(settings.model_fields_set - _NOT_CONTENT),
        [_contents(TEMPLATES), *(_contents(package, "*.py") for package in packages)],
        [sha256(path) for path in settings.also_files if path.is_file()],
        quarto_version,
        os.environ.get("SOURCE_DATE_EPOCH"),
    )


def of_files(request: Request) -> str:
    """The input, without reading it."""
    settings = request.settings
    files = filter(None, [settings.data, settings.test]) if settings.data else SAMPLES.glob("*.csv")
    # What is not a plain file, such as a pipe, never has the same signature twice.
    signatures = [signature(path) if path.is_file() else _unknown() for path in sorted(files)]
    return fingerprint(settings.dataset, signatures)


def of_words(project: Project, document: Document | None) -> str:
    """The user's prose: the commentary, the project's templates, and a document as it is set."""
    own = [_contents(project.folder / name) for name in (FOLDER, "templates")]
    return fingerprint(own, document and (document.text, project.options.get("shrinkage")))


class Writing(NamedTuple):
    """What makes a report of an analysis."""

    source: str
    words: str
    options: str
    """Quarto's options and flags, and the files that they or the user's prose name."""

    def over(self, analysis: Stamp) -> Stamp:
        rest = fingerprint(analysis.rest, self.options)
        return analysis._replace(rest=rest, source=self.source, words=self.words)


def of_writing(request: Request) -> Writing:
    options, command = _about_documents(request.options), request.command
    files = [(path, sha256(path)) for path in named_files(request)]
    is_dated = {"today", "now", "last-modified"}.intersection(texts_in(options))
    today = datetime.date.today() if is_dated else None
    return Writing(
        request.document.name if request.document else "",
        of_words(request.project, request.document),
        fingerprint(options, command.arguments, command.parameters, files, today),
    )


def is_knowable(request: Request) -> bool:
    """Whether the fingerprints cover all that a render reads. Code may read anything."""
    prose = _prose(request)
    is_remote = any("://" in target for target in _IMAGE.findall(prose))
    runs_code = request.settings.also_files or (request.document and request.document.languages)
    return not (runs_code or is_remote or _BEYOND_FILES.search(prose))


def named_files(request: Request) -> list[Path]:
    """The files that Quarto may open, and those that they name. One too many costs only a copy."""
    project, options = request.folder, _about_documents(request.options)
    prose = " \n".join([_prose(request), *request.command.arguments])
    bare = (target for target in _IMAGE.findall(prose) if not _SUFFIX.search(target))
    waiting = ["_variables.yml", "_language.yml", *BRAND_FILES, *texts_in(options)]
    waiting += [*_paths_in(prose), *(f"{n}.{suffix}" for n in bare for suffix in ("png", "svg"))]
    if request.document:
        waiting += [str(Path(request.document.name).parent / name) for name in waiting]
    found: set[Path] = set()
    while waiting:
        name = waiting.pop()
        # Quarto takes a leading slash for the project's folder, and Pandoc for the machine's root.
        for path in {project / name, project / name.lstrip("/")} - found:
            # Unlike Path.is_file, this takes a text that is too long to be a name.
            if name != GENERATED and os.path.isfile(path):  # noqa: PTH113
                found.add(path)
                if path.suffix in _MAY_NAME_MORE:
                    inner = list(_paths_in(path.read_text(encoding="utf-8", errors="replace")))
                    waiting += [*inner, *(str(Path(name).parent / each) for each in inner)]
    folders = [project / name for name in ["_extensions", *as_list(options.get("font-paths"))]]
    found.update(path for folder in folders for path in folder.rglob("*") if path.is_file())
    return sorted(path for path in found if not path.is_relative_to(project / EXTENSION))


def _about_documents(options: Options) -> Options:
    """Less the project's own section and ours, which Quarto puts into no document."""
    return {key: value for key, value in options.items() if key not in ("project", "shrinkage")}


def _prose(request: Request) -> str:
    files = [
        *(request.folder / FOLDER).glob("*.md"),
        *(request.folder / "templates").glob("**/*.qmd"),
    ]
    texts = [path.read_text(encoding="utf-8", errors="replace") for path in sorted(files)]
    return "\n".join([request.document.text if request.document else "", *texts])


def _paths_in(text: str) -> Iterator[str]:
    """Every stretch that ends like a file's name, however Markdown, HTML or a URL spells it."""
    plain = re.sub(r"\\([^\w\s])", r"\1", html.unescape(unquote(text)))
    for line in {*text.splitlines(), *plain.splitlines()}:
        for suffix in _SUFFIX.finditer(line):
            before = line[max(suffix.start() - _LONGEST_PATH, 0) : suffix.end()]
            yield from (before[start.start() :] for start in _BEFORE_A_NAME.finditer(before))


def _contents(folder: Path, pattern: str = "*.*") -> list[tuple[str, str]]:
    paths = sorted(p for p in folder.rglob(pattern) if p.suffix != ".pyc" and p.is_file())
    return [(path.relative_to(folder).as_posix(), sha256(path)) for path in paths]


def signature(path: Path) -> list[int] | None:
    if not path.exists():
        return None
    status = path.stat()
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def _unknown() -> bytes:
    return os.urandom(8)
