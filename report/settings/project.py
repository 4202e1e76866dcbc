"""A project's Quarto configuration, found and merged in the order that Quarto uses."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, reduce
from pathlib import Path
from typing import Any

import yaml

from report.errors import UserError
from report.paths import DOCUMENT, GENERATED
from report.text import read_text

_FRONT_MATTER = re.compile(r"(?s)\A\s*---[ \t]*\n(.*?\n)?(?:---|\.\.\.)[ \t]*(?:\n|\Z)")
_SCALARS = {
    "bool": r"true|True|TRUE|false|False|FALSE",
    "null": r"~|null|",
    "int": r"-?(?:0|[1-9]\d*)",
    "float": r"-?\d*\.\d+",
}

Options = dict[str, Any]


class _QuartoLoader(yaml.SafeLoader):
    """YAML 1.2, in which `lang: no` is Norwegian and a date is text."""

    yaml_implicit_resolvers = {}  # noqa: RUF012


for _name, _pattern in _SCALARS.items():
    _QuartoLoader.add_implicit_resolver(
        f"tag:yaml.org,2002:{_name}", re.compile(f"(?:{_pattern})$"), None
    )


@dataclass(frozen=True)
class Layer:
    """One file's configuration."""

    name: str
    text: str

    @cached_property
    def options(self) -> Options:
        return self._parsed(_QuartoLoader)

    @cached_property
    def as_written(self) -> Options:
        """Every value as text, so that a title of `no` or a season 007 survives."""
        return self._parsed(yaml.BaseLoader)

    def _parsed(self, loader: Any) -> Options:
        try:
            parsed = yaml.load(self.text, Loader=loader) or {}
        except yaml.YAMLError as error:
            problem = " ".join(str(error).replace('in "<unicode string>",', "at").split())
            raise UserError(f"{self.name} is not valid YAML: {problem}") from error
        if not isinstance(parsed, dict):
            raise UserError(f"{self.name}: write the settings as `key: value`.")
        return parsed


@dataclass(frozen=True)
class Project:
    folder: Path
    layers: list[Layer]
    """The weakest first."""
    options: Options
    document: str | None
    """The text of report.qmd, if it is the report and not just any document of that name."""

    @cached_property
    def front_matter(self) -> Layer:
        return Layer(DOCUMENT, split_front_matter(self.document or "")[0])


def open_project(folder: Path = Path()) -> Project:
    base = _layers(folder, "_quarto.yml", "_quarto.yaml")
    listed = [name for layer in base for name in as_list(layer.options.get("metadata-files"))]
    base += [layer for name in listed if name != GENERATED for layer in _layers(folder, name)]
    local = _layers(folder, "_quarto.yml.local", "_quarto.yaml.local")
    # Quarto lets the first profile named win, so it is applied last.
    profiles = [
        layer
        for name in reversed(_active_profiles(folder, _merged([*base, *local]).get("profile")))
        for layer in _layers(folder, f"_quarto-{name}.yml", f"_quarto-{name}.yaml")
    ]
    layers = [*base, *profiles, *local]
    return Project(folder, layers, _merged(layers), _document(folder, GENERATED in listed))


def merge(weaker: Any, stronger: Any) -> Any:
    """As in Quarto, mappings merge, lists add up, and any other value is replaced."""
    if isinstance(weaker, Mapping) and isinstance(stronger, Mapping):
        return {**weaker, **{key: merge(weaker.get(key), v) for key, v in stronger.items()}}
    if weaker and stronger and (isinstance(weaker, list) or isinstance(stronger, list)):
        return [*as_list(weaker), *(v for v in as_list(stronger) if v not in as_list(weaker))]
    return stronger


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def split_front_matter(text: str) -> tuple[str, str]:
    found = _FRONT_MATTER.match(text)
    return (found[1] or "", text[found.end() :]) if found else ("", text)


def texts_in(value: Any) -> Iterator[str]:
    """Every text among these options, however deep."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for each in value.values() if isinstance(value, dict) else value:
            yield from texts_in(each)


def _layers(folder: Path, *spellings: str) -> list[Layer]:
    found = [name for name in spellings if (folder / name).is_file()]
    return [Layer(name, read_text(folder / name)) for name in found[:1]]


def _merged(layers: list[Layer]) -> Options:
    return reduce(merge, (layer.options for layer in layers), {})


def _active_profiles(folder: Path, declared: Any) -> list[str]:
    declared = declared if isinstance(declared, dict) else {}
    files = _layers(folder, "_environment.local") + _layers(folder, "_environment")
    stored = re.search(r"(?m)^QUARTO_PROFILE=['\"]?([^'\"\n]+)", "\n".join(f.text for f in files))
    named = os.environ.get("QUARTO_PROFILE") or (stored and stored[1]) or declared.get("default")
    active = re.findall(r"[^\s,]+", ",".join(map(str, as_list(named))))
    groups = as_list(declared.get("group"))
    for group in groups if groups and isinstance(groups[0], list) else [groups]:
        if group and not set(group) & set(active):
            active.append(group[0])
    return active


def _document(folder: Path, is_set_up: bool) -> str | None:
    path = folder / DOCUMENT
    text = read_text(path) if path.is_file() else None
    if text is None or is_set_up:
        return text
    if re.search(r"\{\{<\s*shrinkage\b", text):
        raise UserError(
            f"{DOCUMENT} uses parts of the report, so _quarto.yml needs `metadata-files: "
            f"[{GENERATED}]`, and under `project:` both `output-dir: reports` and "
            "`post-render: _shrinkage.py after`."
        )
    return None
