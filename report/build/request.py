"""What one run was asked to make, whether by `shrinkage report` or by `quarto render`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from report.errors import UserError, quoted
from report.settings import Settings
from report.settings.load import load_settings
from report.settings.project import Options, Project, merge, open_project

QUARTO_FORMATS = {"html": "html", "pdf": "pdf", "typst": "pdf", "docx": "docx"}
"""Our name for each of Quarto's formats."""


@dataclass(frozen=True)
class Request:
    settings: Settings
    project: Project
    metadata: Options
    """Quarto's -M flags, less those that are our settings."""
    arguments: Sequence[str]
    """Quarto's other flags, such as --toc."""
    quarto_formats: Sequence[str]
    """As Quarto's --to named them."""

    @property
    def folder(self) -> Path:
        return self.project.folder

    @property
    def options(self) -> Options:
        """Quarto's options for a report that has no document of the user's own."""
        return dict(merge(self.project.options, self.metadata))


def make_request(
    flags: Mapping[str, object],
    metadata: Options | None = None,
    arguments: Sequence[str] = (),
    quarto_formats: Sequence[str] = (),
) -> Request:
    project = open_project()
    settings = load_settings(flags, project)
    listed = formats_in(project.front_matter.options) or formats_in(project.options)
    # A project may list other formats too, for its other documents.
    ours = [QUARTO_FORMATS[name] for name in listed if name in QUARTO_FORMATS]
    if listed and "to" not in settings.model_fields_set:
        if not ours:
            raise UserError(f"A report can be {quoted(QUARTO_FORMATS)}, but not {quoted(listed)}.")
        settings = load_settings({**flags, "to": ours}, project)
    elif listed and project.document and "to" not in flags and set(ours) != set(settings.to):
        raise UserError("`format` and the setting `to` ask for different formats. Keep one.")
    return Request(settings, project, metadata or {}, arguments, quarto_formats)


def formats_in(options: Options) -> list[str]:
    listed = options.get("format") or []
    return [listed] if isinstance(listed, str) else list(listed)
