"""What a run was asked to make, whether by `shrinkage report` or on Quarto's command line."""

import argparse
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import psutil

from report.document.commentary import Commentary
from report.errors import UserError, did_you_mean, quoted
from report.files import read_text
from report.paths import own_template
from report.settings import Settings
from report.settings.documents import Document
from report.settings.layers import Layer, Options, formats_in, merge, merged
from report.settings.load import is_quarto_date, load_settings
from report.settings.project import Project

REPORT_FORMATS = {"html": "html", "pdf": "pdf", "typst": "pdf", "docx": "docx"}
"""Our name for each of Quarto's formats that a default report can have."""

# These steer the Quarto that was given them, and say nothing about a report.
_SWITCHES = (
    "--quiet --debug --no-clean --execute --no-execute --cache --no-cache --cache-refresh "
    "--no-execute-daemon --execute-daemon-restart --execute-debug --use-freezer "
    "--no-browser --no-browse --no-navigate --no-watch-inputs --no-serve --no-render"
)
_WITH_VALUES = (
    "--profile --log --log-level --log-format --execute-dir --execute-daemon "
    "--site-url --port --host --render --timeout --browser-path"
)


@dataclass(frozen=True)
class Command:
    flags: Mapping[str, object]
    """Our settings."""
    metadata: Options = field(default_factory=dict)
    """Quarto's -M flags, less those that are our settings."""
    parameters: Options = field(default_factory=dict)
    """Its -P flags, likewise."""
    arguments: Sequence[str] = ()
    """Its flags about the output, such as --toc."""
    to: Sequence[str] = ()
    """The formats that it names, in its own words."""
    output: str | None = None
    names_files: bool = False
    is_preview: bool = False
    only_first_format: bool = False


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

    @property
    def folder(self) -> Path:
        return self.project.folder

    @cached_property
    def options(self) -> Options:
        """Quarto's options, as the user gave them."""
        front = self.document.front_matter.options if self.document else {}
        return merged([self.project.options, front, self.command.metadata])

    @cached_property
    def has_own_parts(self) -> bool:
        """Whether a part may hold the user's words, from commentary or from a template."""
        folder = self.folder / "templates"
        names = (path.relative_to(folder).as_posix() for path in folder.rglob("*.*"))
        has_templates = any(own_template(self.folder, name) for name in names)
        return has_templates or bool(Commentary(self.folder).texts)

    @property
    def possible_formats(self) -> list[str]:
        """A preview can switch to any of the document's formats without telling us."""
        return list(dict.fromkeys([*self.formats, *self.usual_formats * self.command.is_preview]))

    @property
    def inputs(self) -> list[Path]:
        return [*filter(None, [self.settings.data, self.settings.test]), *self.settings.also_files]


def make_request(command: Command, project: Project, document: Document | None) -> Request:
    settings = load_settings(command.flags, project, document)
    stored = load_settings({}, project, document) if "to" in command.flags else settings
    by_setting = ["html"] if project.is_site and document else _quartos(stored.to)
    in_project = formats_in(project.options) or by_setting
    listed = formats_in(document.front_matter.options if document else {})
    listed = listed or formats_in(project.options)
    reports = {REPORT_FORMATS[name] for name in listed if name in REPORT_FORMATS}
    if "to" in stored.model_fields_set and reports and reports != set(stored.to):
        if not document:
            listed = []
        elif "to" not in command.flags:
            raise UserError("`format` and the setting `to` ask for different formats. Keep one.")
    usual = listed or by_setting
    formats = list(command.to) or (_quartos(settings.to) if "to" in command.flags else usual)
    ours = [name for name in formats if name in REPORT_FORMATS]
    if not document:
        # A project may list other formats too, for its other documents.
        if not ours or (command.to and ours != formats):
            others = [name for name in formats if name not in ours]
            raise UserError(f"A report can be {quoted(REPORT_FORMATS)}, but not {quoted(others)}.")
        formats = ours
    # Only a document of the user's own can have parameters of its own.
    for key in () if project.documents else command.parameters:
        hint = did_you_mean(key, Settings.flags_of("report"))
        raise UserError(f"-P {key}: there is no such setting.{hint}")
    if "listed" in command.flags and {REPORT_FORMATS.get(each) for each in formats} <= {
        "html",
        None,
    }:
        raise UserError("--listed has no effect on HTML. Leave it out, or add --to pdf or docx.")
    formats = formats[:1] if command.only_first_format else formats
    to = [REPORT_FORMATS[name] for name in formats if name in REPORT_FORMATS]
    settings = settings.model_copy(update={"to": list(dict.fromkeys(to)) or ["html"]})
    return Request(command, project, document, settings, formats, usual, in_project)


def _quartos(formats: Sequence[str]) -> list[str]:
    return ["typst" if each == "pdf" else each for each in formats]


def quarto_arguments() -> tuple[list[str], Path]:
    """The nearest Quarto's arguments and folder. Quarto passes its flags to no script."""
    for process in psutil.Process().parents():
        try:
            words, folder = process.cmdline(), Path(process.cwd())
        except psutil.Error:
            break
        commands = [at for at, w in enumerate(words) if w in ("render", "preview", "publish")]
        if commands and any("quarto" in word for word in words[: commands[0]]):
            return words[commands[0] :], folder
    return ["render"], Path()


def read_command_line(
    arguments: Sequence[str], inputs: Sequence[str], cwd: Path = Path()
) -> Command:
    """`inputs` are the files that Quarto is about to render, and `cwd` is where it was started."""
    if arguments[0] == "publish":
        return Command({}, names_files=len(inputs) == 1)
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    for names in (("--to", "-t"), ("--output", "-o"), ("--output-dir",), ("--execute-params",)):
        parser.add_argument(*names)
    for names in (("--metadata", "-M"), ("--execute-param", "-P"), ("--metadata-file",)):
        parser.add_argument(*names, action="append", default=[])
    parser.add_argument(*_SWITCHES.split(), action="store_true")
    parser.add_argument(*_WITH_VALUES.split(), nargs="?")
    known, rest = parser.parse_known_args(arguments[1:])
    rendered = {Path(file).name for file in inputs}
    files = [word for word in rest if Path(word).name in rendered]
    # What comes before any flag is the project's folder.
    others = [w for at, w in enumerate(rest) if w not in files and (at or w.startswith("-"))]

    def in_file(name: str) -> Layer:
        return Layer(name, read_text(cwd / name))

    flags: dict[str, object] = {"out": known.output_dir} if known.output_dir else {}
    settings = Settings.flags_of("report")

    def less_settings(layers: Sequence[Layer]) -> Options:
        quartos: Options = {}
        for layer in layers:
            for key, value in layer.as_written.items():
                if key in settings and not (key == "date" and is_quarto_date(str(value))):
                    flags[key] = value
                else:
                    quartos[key] = merge(quartos.get(key), layer.options[key])
        return quartos

    parameters = [in_file(known.execute_params)] if known.execute_params else []
    left = less_settings([*parameters, *(_pair(each, settings) for each in known.execute_param)])
    metadata = merged(in_file(name).options for name in known.metadata_file)
    metadata |= less_settings([_pair(each, settings) for each in known.metadata])
    is_preview = arguments[0] == "preview"
    return Command(
        flags,
        metadata,
        left,
        others,
        [name for name in (known.to or "").split(",") if name not in ("", "all", "default")],
        known.output,
        bool(files),
        is_preview,
        known.to == "default" or (is_preview and not known.to),
    )


def _pair(argument: str, settings: Mapping[str, object]) -> Layer:
    """KEY:VALUE as YAML. A setting's value is plain text, unless it is a list or a mapping."""
    key, value = [*re.split("[:=]", argument, maxsplit=1), "true"][:2]
    if key in settings and not value.startswith(("[", "{")):
        value = "'" + value.replace("'", "''") + "'"
    return Layer(argument, f"{key}: {value}")
