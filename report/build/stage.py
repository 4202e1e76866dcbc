"""A scratch Quarto project that stands in for the user's, so that many can render at once."""

import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

from report.build import look, options
from report.build.named_files import named_files
from report.build.outputs.record import PRIVATE
from report.build.request import Request
from report.document.commentary import Commentary
from report.errors import UserError
from report.paths import cache_folder, has_brackets

_ONE_FILE_EACH = {"output-file": None, "output-ext": None, "embed-resources": True}
_KEPT_SOURCES = {"keep-typ": False, "keep-md": False}


class Stage:
    def __init__(self, request: Request, commentary: Commentary) -> None:
        for format in request.settings.to:
            theirs = options.for_format(request.options, format)
            for key, usual in (_ONE_FILE_EACH | _KEPT_SOURCES).items():
                if theirs.get(key, usual) != usual:
                    raise UserError(
                        f"`{key}` cannot apply: each of these reports is one file, named after its "
                        "season. Set it in the front matter of the document that needs it."
                    )
        self.arguments = request.arguments
        self._project = request.folder.resolve()
        self._extension = look.extension_files(request.folder)
        words = " ".join([*commentary.texts.values(), *request.arguments])
        named = named_files(request.folder, request.options, words)
        files = {Path(os.path.abspath(path)) for path in [*named, *commentary.images]}  # noqa: PTH100
        # A file given by an absolute path is found where it is.
        self._files = files - {path for path in named if path.is_absolute()}
        # Typst spends a third of its time listing the machine's fonts. Ours are all in
        # `font-paths`, so it need not unless the user has had a way to name another.
        has_a_say = [
            *(options.for_format(request.options, "pdf"), request.arguments, named),
            *(commentary.texts, (request.folder / "templates").exists()),
        ]
        self.variables = {} if any(has_a_say) else {"TYPST_IGNORE_SYSTEM_FONTS": "true"}
        self._root = Path(os.path.commonpath([self._project, *self._files]))

    def set_up(self, folder: Path) -> Path:
        """Copy what the options name, each as far from the project as it is from the user's."""
        project = folder / self._project.relative_to(self._root)
        for file in self._files:
            if not file.name.startswith("_quarto"):
                copy = folder / file.relative_to(self._root)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, copy)
        look.write_changed(project / look.EXTENSION, self._extension)
        (project / "_quarto.yml").write_text('project:\n  render: ["/shrinkage-*.qmd"]\n')
        return project


def scratch_folder(out: Path) -> TemporaryDirectory[str]:
    for parent in (Path(gettempdir()), cache_folder(), out.resolve() / PRIVATE):
        if parent.is_dir() and not has_brackets(parent):
            return TemporaryDirectory(prefix="shrinkage-", dir=parent, ignore_cleanup_errors=True)
    raise UserError("Quarto cannot work under a name with brackets. Set TMPDIR to another folder.")
