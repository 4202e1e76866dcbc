"""Every option, defined once for both the command line and `_quarto.yml`."""

from report.settings.content import ContentSettings, Words
from report.settings.fitting import FittingSettings
from report.settings.output import OutputSettings
from report.settings.reading import ReadingSettings

__all__ = ["Settings", "Words"]


class Settings(OutputSettings, ContentSettings, FittingSettings, ReadingSettings):
    """The groups are listed backwards, because pydantic puts the last one's fields first."""
