"""Have Quarto render a user's document under its own name, as an input of the project.

Quarto then chooses the outputs' names and moves them to the output folder itself, so we make way
for them first. Our options reach it through the project's `metadata-files`.
"""

import json
import re
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from report.errors import UserError
from report.paths import GENERATED
from report.quarto.find import Quarto
from report.rendering import look, metadata, options
from report.rendering.as_pdf import as_pdf
from report.rendering.command_line import Command
from report.rendering.manifest import free_name
from report.rendering.request import Request
from report.rendering.source import Source
from report.settings.documents import Document
from report.settings.layers import Options, formats_in, merge, merged
from report.settings.project import Project
from report.terminal import note

# Any other format's suffix is its name.
_SUFFIXES = {
    "revealjs": "html",
    "dashboard": "html",
    "typst": "pdf",
    "beamer": "pdf",
    "latex": "tex",
    "gfm": "md",
    "commonmark": "md",
    "markdown": "md",
    "plain": "txt",
}
# What Quarto itself puts in the folder NAME_files.
_SUPPORTING = re.compile(r"libs|mediabag|execute-results|figure-\w+|\.DS_Store")


@dataclass(frozen=True)
class ReadyDocument:
    """A user's document whose parts and values have been made."""

    request: Request
    document: Document
    source: Source

    def outputs(self, formats: Sequence[str]) -> list[str]:
        """The files that Quarto makes of it in these formats, within the output folder."""
        request = self.request
        names = _outputs_of(request.command, request.project, self.document, formats)
        return list(dict.fromkeys(names.values()))


def tell_quarto(documents: Sequence[ReadyDocument], quarto: Quarto) -> None:
    """Set the project up for these documents. Where their options differ, the first one's win."""
    first = documents[0].request
    look.install(first.folder, look.extension_files(first.folder))
    # `quarto preview` takes the first format that it finds here, before pre-render has run.
    sections: Options = {name: {} for name in first.project_formats}
    for ready in reversed(documents):
        sections |= _options_by_format(ready, quarto)
    if first.project.is_site:
        # A format named here would become every page's.
        generated = merged(sections.values())
    else:
        # Quarto reads this file before pre-render, so a bad option copied here must not stop it.
        generated = {"validate-yaml": False, "format": sections}
        if len(first.formats) > 1 and first.command.names_formats:
            # In a project, Quarto also takes the whole of `--to html,pdf` for a format, and
            # refuses it unless it has a writer. It is never rendered.
            sections[",".join(first.formats)] = {"writer": "html"}
    look.write_changed(first.folder, {GENERATED: json.dumps(generated, indent=1)})


def leave_out(documents: Sequence[str], inputs: Sequence[str]) -> None:
    """Keep these documents out of the render under way, whose inputs Quarto lists again.

    Post-render undoes it. So does frame.lua, in case the render fails.
    """
    path = Path(GENERATED)
    before = json.loads(path.read_bytes()) if path.exists() else {}
    after = {key: value for key, value in before.items() if key != "project"}
    if documents:
        # Where the project lists nothing, a list of exclusions alone would leave nothing.
        patterns = [f"/{name}" for name in inputs] + [f"!/{name}" for name in documents]
        after["project"] = {"render": patterns}
    if after != before:
        look.write_changed(Path(), {GENERATED: json.dumps(after, indent=1)})


def drop_frozen_results(project: Path, document: Document) -> None:
    """Drop what Quarto has cached of the document's code, which would show the old analysis."""
    if not document.loads_report:
        return
    for file in map(Path, document.files):
        frozen = file.with_suffix("") / "execute-results"
        caches = "_freeze" / frozen, ".quarto/_freeze" / frozen, file.parent / ".jupyter_cache"
        for cache in caches:
            shutil.rmtree(project / cache, ignore_errors=True)


def formats_of_other(
    command: Command, project: Project, other: Document, ours: Sequence[str]
) -> list[str]:
    """What Quarto makes of a file that does not use the report, given the formats that we name."""
    listed = formats_in(other.front_matter.options) or ours or formats_in(project.options)
    return list(command.to or listed or ["html"])


def clear_beside_source(
    command: Command,
    project: Project,
    document: Document,
    formats: Sequence[str],
    out: Path,
    inputs: Sequence[Path] = (),
) -> list[Path]:
    """Rename the user's files that Quarto would replace as it renders a document.

    Quarto writes each output beside its source and then moves it to `out`, whatever was there.

    Returns
    -------
    The paths that Quarto will use on the way. Nothing has them now.
    """
    source = project.folder / document.name
    supporting = source.with_name(f"{source.stem}_files")
    if supporting.is_dir() and not all(_SUPPORTING.fullmatch(p.name) for p in supporting.iterdir()):
        raise UserError(
            f"Quarto would remove {supporting} as it renders {source}. Rename that folder."
        )
    paths = _intermediates(command, project, document, formats, out)
    for path in filter(Path.exists, paths):
        if any(each.exists() and each.samefile(path) for each in inputs):
            raise UserError(f"{path} is an input, and Quarto would replace it. Rename it.")
        kept = path.rename(free_name(path, "kept"))
        note(f"Quarto would replace {path}, so it has been renamed {kept}.")
    is_moved = out.resolve() != project.folder.resolve()
    return [*paths, supporting] if is_moved and not supporting.exists() else paths


def remove_intermediates(paths: Iterable[Path]) -> None:
    """Delete what a Quarto of ours left beside a source when it failed or was interrupted."""
    for path in paths:
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        else:
            path.unlink(missing_ok=True)


def put_away_intermediates(paths: Iterable[Path]) -> None:
    """Clear away what an earlier render left unfinished. The user may have changed it since."""
    for path in filter(Path.is_file, paths):
        kept = look.keep_privately(Path(), path)
        note(f"An unfinished render left {path}. It is now {kept}.")


def _options_by_format(ready: ReadyDocument, quarto: Quarto) -> Options:
    request, formats = ready.request, ready.request.possible_formats
    added = metadata.set_up(request, ready.source, formats, request.folder, ready.document.files)
    sections = {}
    for format, ours in added.items():
        section = ours | {"validate-yaml": True}
        if not request.project.is_site:
            section = merge(section, options.only_for_format(request.options, format))
        if format == options.flavour(request, format) == "pdf":
            section = as_pdf(request, section, quarto)
        sections[format] = section
    return sections


def _intermediates(
    command: Command, project: Project, document: Document, formats: Sequence[str], out: Path
) -> list[Path]:
    source = project.folder / document.name
    outputs = _outputs_of(command, project, document, formats)
    paths = set()
    for format, output in outputs.items():
        paths.add(project.folder / output)
        if output.endswith(".pdf"):
            paths.add(source.with_suffix(".pdf"))
            if not _options_of(command, project, document, format).get("keep-typ"):
                paths.add(source.with_suffix(".typ"))
    # Where the project is its own output folder, the manifest looks after the outputs.
    final = {(out / output).resolve() for output in outputs.values()}
    return sorted(path for path in paths - {source} if path.resolve() not in final)


def _outputs_of(
    command: Command, project: Project, document: Document, formats: Sequence[str]
) -> dict[str, str]:
    """The file that Quarto writes for each format, by its path within the output folder."""
    source = PurePosixPath(document.name)
    outputs = {}
    for format in formats:
        given = _options_of(command, project, document, format)
        # An extension's format is called NAME-BASE, and +VARIANTS may follow.
        base = format.partition("+")[0].rpartition("-")[2]
        suffix = f".{given.get('output-ext') or _SUFFIXES.get(base, base)}"
        name = str(given.get("output-file") or source.stem).removesuffix(suffix) + suffix
        if command.output and command.output != "-":
            name = command.output
        outputs[format] = str(source.with_name(Path(name).name))
    return outputs


def _options_of(command: Command, project: Project, document: Document, format: str) -> Options:
    given = merged([project.options, document.front_matter.options, command.metadata])
    return options.for_format(given, format)
