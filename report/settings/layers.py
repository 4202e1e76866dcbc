"""Quarto's YAML, read and merged as Quarto does it."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

import yaml

from report.errors import UserError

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


def formats_in(options: Options) -> list[str]:
    listed = options.get("format") or []
    return [listed] if isinstance(listed, str) else list(listed)


def merged(layers: Iterable[Options]) -> Options:
    """The weakest first. `format: html` alone does not undo a weaker layer's options for HTML."""
    spelled_out = (
        each | {"format": {each["format"]: {}}} if isinstance(each.get("format"), str) else each
        for each in layers
    )
    return reduce(merge, spelled_out, {})
