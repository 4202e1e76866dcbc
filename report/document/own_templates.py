"""Tell the owner of a project's templates what has become of them since they were copied.

A project's own template is a program of the user's, and is never altered. If it no longer fits
among ours, the error says where, and what to write instead.
"""

import linecache
import re
import traceback
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import jinja2
import yaml

from report.errors import UserError, quoted
from report.paths import TEMPLATES, own_template, release_copied_from, released_templates
from report.terminal import note

_START_AFRESH = (
    f"You can also delete your file, or start from the current templates in {TEMPLATES} and "
    "repeat your edits."
)
_QUOTED_NAME = re.compile(r"'([\w./-]+)'")


def check_own_templates(project: Path) -> None:
    """Name the unedited copies that are ignored, and refuse an edited one that nothing would read.

    Raises
    ------
    UserError
        If the project has edited a template that no longer exists, whose words would be lost.
    """
    unedited = []
    for name in released_templates():
        copy = project / "templates" / name
        current = TEMPLATES / name
        if not copy.is_file():
            continue
        if own_template(project, name):
            if not current.is_file() and not _is_named_by_another(project, name):
                raise UserError(
                    f"Template {copy}, line 1: no report reads this file now, so your words would "
                    f"be lost. {_removed('templates')[name]} {_START_AFRESH}"
                )
        elif release_copied_from(copy, name) and not _same_text(copy, current):
            unedited.append(name)
    if unedited:
        note(
            f"In templates/, these are unedited copies from an earlier release, so the current "
            f"ones are used instead: {quoted(unedited, 3)}. You can delete them."
        )


def explain(error: Exception, project: Path, outermost: str) -> UserError:
    """An error that was raised while filling a template, as a message for the template's author.

    Parameters
    ----------
    error : Exception
        Jinja has put the templates' files and lines into its traceback.
    project : Path
        The folder that may hold `templates/`.
    outermost : str
        The template that was being filled, to be named if the traceback names none.
    """
    frames = traceback.extract_tb(error.__traceback__)
    in_templates = [frame for frame in frames if frame.filename.endswith(".j2")]
    if not in_templates:
        return UserError(f"Template {outermost}: {error}")
    in_own = [frame for frame in in_templates if _is_own(Path(frame.filename), project)]
    frame = (in_own or in_templates)[-1]
    where = f"Template {frame.filename}, line {frame.lineno}"
    if not in_own:
        return UserError(f"{where}: {error}{_about_own_macros(project)}")
    linecache.checkcache(frame.filename)
    line = linecache.getline(frame.filename, frame.lineno or 0)
    if found := _replacement(error, line):
        name, advice = found
        return UserError(f"{where}: `{name}` has been removed. {advice} {_START_AFRESH}")
    return UserError(f"{where}: {error}. For examples, see the current templates in {TEMPLATES}.")


def _replacement(error: Exception, line: str) -> tuple[str, str] | None:
    """The removed name that an error on this line is about, and what to use instead."""
    if isinstance(error, jinja2.TemplateNotFound):
        advice = _removed("templates")
        spellings = [str(error.name)]
    else:
        advice = _removed("figures" if isinstance(error, KeyError) else "names")
        spellings = _spellings(str(error), line, advice)
    return next(((each, advice[each]) for each in spellings if each in advice), None)


def _spellings(message: str, line: str, removed: Iterable[str]) -> list[str]:
    """How the list of removed names might spell the one that is missing, the likeliest first."""
    # Jinja and Python both quote the missing name last: "'Ranking' has no attribute 'top'".
    quoted_names = _QUOTED_NAME.findall(message)
    if not quoted_names:
        return []
    name = quoted_names[-1]
    if "attribute" not in message:
        return [name]
    as_written = re.findall(rf"\w+\.{re.escape(name)}\b", line)
    return [*as_written, *(each for each in removed if each.endswith(f".{name}"))]


def _about_own_macros(project: Path) -> str:
    """One of our templates can fail because a project's file of macros has taken ours' place."""
    names = sorted(path.name for path in TEMPLATES.glob("*.j2") if path.suffixes == [".j2"])
    replaced = [f"templates/{name}" for name in names if own_template(project, name)]
    if not replaced:
        return ""
    return f". This line uses macros that {quoted(replaced)} must define. {_START_AFRESH}"


def _is_own(template: Path, project: Path) -> bool:
    folder = (project / "templates").resolve()
    if not template.resolve().is_relative_to(folder):
        return False
    return bool(own_template(project, template.resolve().relative_to(folder).as_posix()))


def _is_named_by_another(project: Path, name: str) -> bool:
    """Whether one of the project's own templates includes or imports this one."""
    templates = (project / "templates").rglob("*.j2")
    own = (path for path in templates if _is_own(path, project))
    return any(name.encode() in path.read_bytes() for path in own)


def _same_text(copy: Path, current: Path) -> bool:
    return current.is_file() and copy.read_bytes().splitlines() == current.read_bytes().splitlines()


@cache
def _removed(section: str) -> dict[str, str]:
    text = (TEMPLATES / "released" / "removed.yml").read_text(encoding="utf-8")
    return dict(yaml.safe_load(text)[section])
