"""Gather settings from `_quarto.yml` and from flags, and explain any mistake in them."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from report.errors import UserError, did_you_mean, quoted
from report.settings import Settings, Words

_CONFIG_NAMES = ("_quarto.yml", "_quarto.yaml")
_INPUT_KEYS = ("data", "test", "dataset")
_MERGED_KEYS = ("column", "words")
_CHOICES = {
    "": [field.alias or name for name, field in Settings.model_fields.items()],
    "words": list(Words.model_fields),
}


def load_settings(flags: Mapping[str, object], project: Path = Path()) -> Settings:
    """The project's settings, then those of any active Quarto profile, then the flags."""
    profiles = filter(None, os.environ.get("QUARTO_PROFILE", "").split(","))
    # Quarto lets the first profile named win, so it is applied last.
    names = [*_CONFIG_NAMES, *reversed([f"_quarto-{name}.yml" for name in profiles])]
    layers = [_validated(_read(project / n), n) for n in names if (project / n).is_file()]
    merged: dict[str, Any] = {}
    for layer in [*layers, _validated(flags, None)]:
        if "data" in layer or "dataset" in layer:
            # New data must never be scored against the second half of the old.
            merged = {key: value for key, value in merged.items() if key not in _INPUT_KEYS}
        for key, value in layer.items():
            merged[key] = {**merged.get(key, {}), **value} if key in _MERGED_KEYS else value
    settings = Settings.model_validate(merged)
    if settings.dataset and (settings.data or settings.test):
        raise UserError("Give either a data file or a dataset, not both.")
    if settings.test and not settings.data:
        raise UserError("A test file needs a data file with the first half.")
    return settings


def _read(path: Path) -> dict[str, object]:
    try:
        # BaseLoader keeps every value as text, so that a title of `no` or a season 007 survives.
        config = yaml.load(path.read_bytes(), Loader=yaml.BaseLoader) or {}
    except yaml.YAMLError as error:
        raise UserError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from error
    section = (config.get("shrinkage") or {}) if isinstance(config, dict) else None
    if not isinstance(section, dict):
        raise UserError(f"{path}: write the settings under `shrinkage:`, as indented `key: value`.")
    for key in config:
        if key != "shrinkage" and (hint := did_you_mean(key, ["shrinkage"])):
            raise UserError(f"{path}: unknown section {key!r}.{hint}")
        if key in _INPUT_KEYS:
            raise UserError(f"{path}: indent {key!r} under `shrinkage:`.")
    shared = {k: config[k] for k in ("title", "author", "date") if isinstance(config.get(k), str)}
    return {key: value for key, value in {**shared, **section}.items() if value != ""}


def _validated(values: Mapping[str, object], file: str | None) -> dict[str, Any]:
    try:
        return Settings.model_validate(values).model_dump(by_alias=True, exclude_unset=True)
    except ValidationError as error:
        problem = error.errors()[0]
    *parents, last = (str(part) for part in problem["loc"])
    key = parents[0] if parents else last
    where = f"{file}, setting {key!r}" if file else f"--{key}"
    if problem["type"] == "extra_forbidden":
        choices = _CHOICES[key if parents else ""]
        hint = did_you_mean(last, choices) or f" The settings are {quoted(choices, 99)}."
        raise UserError(f"{file or where}: unknown setting {last!r}.{hint}")
    if problem["type"] == "literal_error":
        expected, given = problem["ctx"]["expected"], str(problem["input"])
        hint = did_you_mean(given, expected.split("'")[1::2])
        raise UserError(f"{where}: {given!r} is not one of {expected}.{hint}")
    raise UserError(f"{where}: {problem['msg'].removeprefix('Value error, ')}.")
