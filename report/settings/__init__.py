"""Every option, defined once for both the command line and `_quarto.yml`."""

from typing import Any

from report.settings.content import ContentSettings, OutputSettings, Words
from report.settings.fields import Group
from report.settings.fitting import FittingSettings
from report.settings.reading import ReadingSettings

__all__ = ["SECTIONS", "Settings", "Words"]

# How --help divides the options.
SECTIONS: dict[str, type[Group]] = {
    "what to estimate and show": FittingSettings,
    "what a report says": ContentSettings,
    "a report's files and front matter": OutputSettings,
    "how to read the data": ReadingSettings,
}


class Settings(OutputSettings, ContentSettings, FittingSettings, ReadingSettings):
    """The groups are listed backwards, because pydantic puts the last one's fields first."""

    @classmethod
    def flags_of(cls, command: str) -> dict[str, Any]:
        """The fields that this command offers, by their flags' names."""
        extras: dict[str, Any] = {n: f.json_schema_extra for n, f in cls.model_fields.items()}
        fields = cls.model_fields.items()
        return {f.alias or n: f for n, f in fields if command in extras[n]["commands"]}
