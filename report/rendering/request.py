"""A command as it applies to one document: its settings, its formats and its inputs."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

from report.document import commentary
from report.errors import UserError, did_you_mean, quoted
from report.files import sha256
from report.paths import SAMPLES, TEMPLATES, own_template
from report.rendering import checksums
from report.rendering.checksums import fingerprint
from report.rendering.command_line import Command
from report.rendering.look import BRAND_FILES
from report.rendering.manifest import Checksums, Provenance
from report.settings import Settings
from report.settings.documents import Document
from report.settings.layers import Options, formats_in, merged
from report.settings.load import load_settings
from report.settings.project import CONFIG, LOCAL_CONFIG, Project

REPORT_FORMATS = {"html": "html", "pdf": "pdf", "typst": "pdf", "docx": "docx"}
"""Our name for each of Quarto's formats that a default report can have."""
LANGUAGE_FILE = "_language.yml"
# Quarto reads these from a project's folder without being told to.
_FOUND_BY_QUARTO = (*BRAND_FILES, LANGUAGE_FILE, "_variables.yml")
# These choose the data, the report or the place, all of which a recipe covers in other ways.
_NOT_CONTENT = {"data", "test", "dataset", "season", "out", "to", "kind", "format"}
_FORMATS_USING = {"listed": ("pdf", "docx"), "paper": ("pdf",)}


@dataclass(frozen=True)
class Request:
    """One command, for one document of the user's or for the default reports."""

    command: Command
    project: Project
    document: Document | None
    settings: Settings
    formats: list[str]
    """Quarto's names for those to make now."""
    usual_formats: list[str]
    """Those that Quarto makes when it is given no --to."""
    project_formats: list[str]
    """The same, for a document that lists none of its own."""
    inputs: Provenance
    """Checksums from before any work began, so that a change meanwhile makes a report stale."""

    @property
    def folder(self) -> Path:
        return self.project.folder

    @property
    def is_main(self) -> bool:
        """Whether it makes the project's own reports, and not a further document."""
        return self.document in (None, self.project.main_document)

    @cached_property
    def options(self) -> Options:
        """Quarto's options, as the user gave them."""
        front_matter = self.document.front_matter.options if self.document else {}
        return merged([self.project.options, front_matter, self.command.metadata])

    @property
    def possible_formats(self) -> list[str]:
        """A preview can switch to any of the document's formats without telling us."""
        others = self.usual_formats if self.command.is_preview else []
        return list(dict.fromkeys([*self.formats, *others]))

    @property
    def input_files(self) -> list[Path]:
        """The data and the user's code, which no output may replace."""
        return [*_data_files(self.settings), *self.settings.also_files]

    @cached_property
    def has_own_parts(self) -> bool:
        """Whether a part may hold the user's words, from commentary or from a template."""
        return has_own_parts(self.folder)

    @cached_property
    def is_all_ours(self) -> bool:
        """Whether the report is the product's alone, so that we know everything that it reads.

        The user's words, options or code could name any file, or an address on the web.
        """
        if self.document or self.has_own_parts or self.settings.also_files:
            return False
        if self.command.arguments or any((self.folder / n).exists() for n in _FOUND_BY_QUARTO):
            return False
        formats = self.options.get("format")
        sections = formats.values() if isinstance(formats, dict) else []
        if any(isinstance(section, dict) and section for section in sections):
            return False
        return set(self.options) <= {"project", "profile", "shrinkage", "metadata-files", "format"}

    def without_document(self) -> "Request":
        """The request for reports that take the document's settings, but none of its text."""
        formats = [name for name in self.formats if name in REPORT_FORMATS] or ["html"]
        return replace(self, document=None, formats=formats, usual_formats=formats)

    @cached_property
    def analysis_fingerprint(self) -> str:
        """All but the data that decides a report's parts: settings, commentary and this package."""
        settings = self.settings
        return fingerprint(
            settings.model_dump_json(exclude=_NOT_CONTENT),
            sorted(settings.model_fields_set - _NOT_CONTENT),
            list(self.inputs.writing.values()),
            _package_fingerprint(),
            os.environ.get("SOURCE_DATE_EPOCH"),
        )

    def provenance(
        self, stem: str, results: str, season: str | None, season_data: str
    ) -> Provenance:
        """The provenance of one report.

        Parameters
        ----------
        stem
            The name of its files, less their suffixes.
        results
            A fingerprint of what the report finds in the data.
        season, season_data
            As in `Provenance`.
        """
        document, command = self.document, self.command
        sources = (
            {self.folder / name: each for name, each in document.sources.items()}
            if document
            else {}
        )
        writing = checksums.of_each(sources, sources.__getitem__, self.settings.out)
        options = {k: v for k, v in self.options.items() if k not in ("project", "shrinkage")}
        recipe = fingerprint(
            results,
            self.analysis_fingerprint,
            list(sources.values()),
            options,
            command.arguments,
            command.parameters,
        )
        return replace(
            self.inputs,
            report=stem,
            document=document.name if document else "",
            recipe=recipe,
            writing=self.inputs.writing | writing,
            season=season,
            season_data=season_data,
        )


def make_request(command: Command, project: Project, document: Document | None) -> Request:
    """Apply a command to a document, or to the default reports if `document` is None.

    Raises
    ------
    UserError
        If a setting is wrong, or if a flag can have no effect on the formats.
    """
    settings = load_settings(command.flags, project, document)
    stored = load_settings({}, project, document) if "to" in command.flags else settings
    by_setting = ["html"] if project.is_site and document else _quarto_names(stored.to)
    usual = _listed_formats(command, project, document, stored) or by_setting
    formats = list(command.to) or (_quarto_names(settings.to) if "to" in command.flags else usual)
    if not document:
        formats = _report_formats(formats, are_named=bool(command.to))
    _refuse_unused(command, project, settings, formats)
    if command.only_first_format:
        formats = formats[:1]
    to = [REPORT_FORMATS[name] for name in formats if name in REPORT_FORMATS]
    settings = settings.model_copy(update={"to": list(dict.fromkeys(to)) or ["html"]})
    project_formats = formats_in(project.options) or by_setting
    inputs = _checksums_of_inputs(project, document or project.main_document, settings)
    return Request(command, project, document, settings, formats, usual, project_formats, inputs)


def has_own_parts(project: Path) -> bool:
    """Whether a project has commentary, or a template that takes the place of one of ours."""
    folder = project / "templates"
    names = (path.relative_to(folder).as_posix() for path in folder.rglob("*.*"))
    return bool(commentary.written_in(project)) or any(own_template(project, n) for n in names)


def is_plain_folder(project: Project) -> bool:
    """Whether nothing in the project's folder has any bearing on a report."""
    if project.layers or has_own_parts(project.folder):
        return False
    return not any((project.folder / name).exists() for name in _FOUND_BY_QUARTO)


def _checksums_of_inputs(
    project: Project, document: Document | None, settings: Settings
) -> Provenance:
    """Checksums of all but a document's prose. A file that could be added counts too."""
    configuration = [*CONFIG, *LOCAL_CONFIG, *(layer.name for layer in project.layers)]
    if document:
        configuration.append(document.name)
    writing: list[str | Path] = [
        commentary.FOLDER,
        "templates",
        *_FOUND_BY_QUARTO,
        *settings.also_files,
    ]

    def of(names: Sequence[str | Path], checksum: Callable[[Path], str]) -> Checksums:
        return checksums.of_each((project.folder / name for name in names), checksum, settings.out)

    return Provenance(
        data=of(_data_files(settings), checksums.of_contents),
        settings=of(configuration, checksums.of_settings),
        writing=of(writing, checksums.of_contents),
    )


def _listed_formats(
    command: Command, project: Project, document: Document | None, stored: Settings
) -> list[str]:
    """The formats under Quarto's `format`, unless the stored setting `to` takes their place."""
    listed = formats_in(document.front_matter.options) if document else []
    listed = listed or formats_in(project.options)
    ours = {REPORT_FORMATS[name] for name in listed if name in REPORT_FORMATS}
    if "to" in stored.model_fields_set and ours and ours != set(stored.to):
        if not document:
            return []
        if "to" not in command.flags:
            raise UserError("`format` and the setting `to` ask for different formats. Keep one.")
    return listed


def _report_formats(formats: list[str], are_named: bool) -> list[str]:
    """Those that a default report can have. A project may list others, for its other documents."""
    others = [name for name in formats if name not in REPORT_FORMATS]
    if others and (are_named or others == formats):
        raise UserError(f"A report can be {quoted(REPORT_FORMATS)}, but not {quoted(others)}.")
    return [name for name in formats if name in REPORT_FORMATS]


def _refuse_unused(
    command: Command, project: Project, settings: Settings, formats: list[str]
) -> None:
    # Only a document of the user's own can have parameters of its own.
    if command.parameters and not project.documents:
        key = next(iter(command.parameters))
        hint = did_you_mean(key, Settings.flags_of("report"))
        raise UserError(f"-P {key}: there is no such setting.{hint}")
    made = {REPORT_FORMATS.get(name) for name in formats}
    for option, users in _FORMATS_USING.items():
        if option in settings.flags and made.isdisjoint(users):
            where = " or ".join(formats).upper()
            advice = f"Leave it out, or add --to {' or '.join(users)}."
            raise UserError(f"--{option} has no effect on {where}. {advice}")


def _quarto_names(formats: Sequence[str]) -> list[str]:
    return ["typst" if each == "pdf" else each for each in formats]


def _data_files(settings: Settings) -> list[Path]:
    return [path for path in (settings.data, settings.test) if path]


@cache
def _package_fingerprint() -> str:
    """Changes with any upgrade of this package, or any edit to it."""
    report = Path(__file__).parents[1]
    # `estimators` is found by its place, because importing it would load NumPy.
    code = sorted([*report.rglob("*.py"), *report.with_name("estimators").rglob("*.py")])
    files = [*code, *sorted(SAMPLES.glob("*.csv"))]
    return fingerprint([sha256(path) for path in files], checksums.of_contents(TEMPLATES))
