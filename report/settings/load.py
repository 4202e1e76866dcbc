"""Gather settings from the project's files and from flags, and explain any mistake in them."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from report.errors import UserError, did_you_mean, quoted
from report.settings import Settings
from report.settings.documents import Document
from report.settings.layers import Layer
from report.settings.project import Project, open_project

_INPUT_KEYS = ("data", "test", "dataset")
_ONLY_OURS = ("course", "paper", "formulas", "words", "without", "also")
_MERGED_KEYS = ("column", "words")


def load_settings(
    flags: Mapping[str, object],
    project: Project | None = None,
    document: Document | None = None,
    over: Mapping[str, object] | None = None,
) -> Settings:
    """The settings of a command: the project's, then the document's, and then the flags.

    Parameters
    ----------
    flags
        The options on the command line, by their names without dashes in front.
    project
        By default, the one in the current folder.
    document
        By default, the project's main one.
    over
        The keywords of `report.load()`. They win over `flags`, which then count as stored.

    Raises
    ------
    UserError
        If a setting is unknown or invalid. The message says where it was given.
    """
    project = project or open_project()
    document = document or project.main_document
    files = [*project.layers, *([document.front_matter] if document else [])]
    stored = [_validated(_section(layer, project), layer.name) for layer in files]
    given = [_validated(flags, None)]
    if over is not None:
        stored, given = [*stored, *given], [_validated(over, None)]
    settings = Settings.model_validate(_merged([*stored, *given]))
    if settings.dataset and (settings.data or settings.test):
        raise UserError("Give either a data file or a dataset, not both.")
    if settings.test and not settings.data:
        raise UserError("A test file needs a data file with the first half.")
    return settings.with_flags(given[0])


def _merged(layers: list[dict[str, Any]]) -> dict[str, Any]:
    """The settings of these layers, the weakest first."""
    merged: dict[str, Any] = {}
    for layer in layers:
        if "data" in layer or "dataset" in layer:
            # New data must never be scored against the second half of the old.
            merged = {key: value for key, value in merged.items() if key not in _INPUT_KEYS}
        for key, value in layer.items():
            merged[key] = {**merged.get(key, {}), **value} if key in _MERGED_KEYS else value
    return merged


def output_folder_named(flags: Mapping[str, object], project: Project) -> Path:
    """The output folder of a command, found even if some other setting has a mistake in it."""
    out = Settings.model_fields["out"].default
    for layer in project.layers:
        for section, key in (("project", "output-dir"), ("shrinkage", "out")):
            options = layer.as_written.get(section)
            if isinstance(options, dict) and options.get(key):
                out = options[key]
    return Path(str(flags.get("out") or out))


def relative_to_project(flags: Mapping[str, Any], project: Path) -> dict[str, Any]:
    """The same flags for use in the project's folder, where a path from here would not lead."""

    def moved(name: str, value: Any) -> Any:
        if name == "also" and isinstance(value, list | tuple):
            return [moved(name, each) for each in value]
        is_path = name in ("data", "test", "out") or (name == "also" and ".py:" in str(value))
        return str(Path.cwd() / value) if is_path and isinstance(value, str | Path) else value

    is_here = project == Path.cwd()
    return {name: value if is_here else moved(name, value) for name, value in flags.items()}


def refuse(settings: Settings, name: str, cause: str) -> None:
    """Refuse an option if it is on the command line. Stored settings serve every command, and pass.

    This is for an option that the data or the estimator leaves without effect. One that a command
    or a kind of report never uses belongs in the table of `usage.py`.
    """
    option = name.replace("_", "-")
    if option in settings.flags:
        raise UserError(f"--{option} {cause}")


def is_quarto_date(date: str) -> bool:
    """Quarto prints "Invalid Date" for one such as "Spring term", which we print as written."""
    return bool(re.fullmatch(r"today|now|last-modified|[\d/.:T +Z-]{6,}|`.*`|\{\{<.*", date))


def _section(layer: Layer, project: Project) -> dict[str, object]:
    """Our settings in one file, with those that Quarto's own options imply."""
    config = layer.as_written
    section = config.get("shrinkage") or {}
    if not isinstance(section, dict):
        raise UserError(
            f"{layer.name}: write the settings under `shrinkage:`, as indented `key: value`."
        )
    for key in config:
        if key != "shrinkage" and (hint := did_you_mean(key, ["shrinkage"])):
            raise UserError(f"{layer.name}: unknown section {key!r}.{hint}")
        if key in _INPUT_KEYS or (layer not in project.layers and key in _ONLY_OURS):
            raise UserError(f"{layer.name}: indent {key!r} under `shrinkage:`.")
    shared = {}
    date = config.get("date")
    has_format = "date-format" in {**project.options, **config}
    if isinstance(date, str) and not (has_format or is_quarto_date(date)):
        shared["date"] = date
    if isinstance(quarto := config.get("project"), dict) and "output-dir" in quarto:
        shared["out"] = quarto["output-dir"]
    return {key: value for key, value in {**shared, **section}.items() if value != ""}


def _validated(values: Mapping[str, object], file: str | None) -> dict[str, Any]:
    """The settings of one file, or of the command line if `file` is None, checked and parsed."""
    for key, value in values.items():
        # Python passes on the bytes of a flag that is not UTF-8 as lone surrogates.
        if key not in ("data", "test", "out") and re.search(r"\\udc[89a-f]", ascii(value)):
            raise UserError(f"--{key} is not valid UTF-8. Type it again, or set it in _quarto.yml.")
    try:
        return Settings.model_validate(values).model_dump(by_alias=True, exclude_unset=True)
    except ValidationError as error:
        problem = error.errors()[0]
    *parents, last = (str(part) for part in problem["loc"])
    key = parents[0] if parents else last
    where = f"{file}, setting {key!r}" if file else f"--{key}"
    if problem["type"] == "extra_forbidden":
        choices = [field.alias or name for name, field in Settings.model_fields.items()]
        hint = did_you_mean(last, choices) or f" The settings are {quoted(choices, 99)}."
        raise UserError(f"{file or where}: unknown setting {last!r}.{hint}")
    if problem["type"] == "literal_error":
        expected, given = problem["ctx"]["expected"], str(problem["input"])
        hint = did_you_mean(given, expected.split("'")[1::2])
        raise UserError(f"{where}: {given!r} is not one of {expected}.{hint}")
    raise UserError(f"{where}: {problem['msg'].removeprefix('Value error, ')}.")
