"""Every option, defined once for both the command line and `_quarto.yml`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pydantic import PrivateAttr

from report.settings.content import ContentSettings, OutputSettings, Words
from report.settings.fields import Group
from report.settings.fitting import FittingSettings
from report.settings.reading import ReadingSettings
from report.settings.usage import command_uses

__all__ = ["ANSWERS", "SECTIONS", "Settings", "Words"]

ANSWERS = "answers.py"
"""A blank lab's own estimators, in the project's folder."""

# How --help divides the options.
SECTIONS: dict[str, type[Group]] = {
    "what to estimate and show": FittingSettings,
    "what a report says": ContentSettings,
    "a report's files and front matter": OutputSettings,
    "how to read the data": ReadingSettings,
}


class Settings(OutputSettings, ContentSettings, FittingSettings, ReadingSettings):
    """The groups are listed backwards, because pydantic puts the last one's fields first."""

    _flags: tuple[str, ...] = PrivateAttr(())

    @classmethod
    def flags_of(cls, command: str) -> dict[str, Any]:
        """The fields that this command offers, by their flags' names."""
        fields = {field.alias or name: field for name, field in cls.model_fields.items()}
        return {flag: field for flag, field in fields.items() if command_uses(command, flag)}

    def with_flags(self, names: Iterable[str]) -> "Settings":
        """The same settings, of which these were given on the command line."""
        copy = self.model_copy()
        copy._flags = tuple(names)
        return copy

    @property
    def flags(self) -> list[str]:
        """The options on the command line, less any that only repeats its default."""
        return [name for name in self._flags if self.is_changed(name)]

    def is_changed(self, option: str) -> bool:
        """Whether an option, such as `min-trials`, differs from its default."""
        name = option.replace("-", "_")
        return bool(getattr(self, name) != type(self).model_fields[name].default)

    @property
    def also_files(self) -> list[Path]:
        """The user's Python files that a report runs."""
        answers = [Path(ANSWERS)] if self.kind == "exercise" else []
        return [*super().also_files, *answers]
