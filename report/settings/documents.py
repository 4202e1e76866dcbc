"""The user's own documents: which files they are, and what each one asks of the report."""

import os
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatch
from functools import cached_property
from pathlib import Path, PurePosixPath

from report.files import read_text, sha256
from report.paths import DOCUMENT
from report.settings.layers import Layer, Options, as_list, formats_in, split_front_matter, texts_in


def _calls(shortcode: str) -> re.Pattern[str]:
    """Three braces print a shortcode and do not call it."""
    return re.compile(rf"""(?<!\{{)\{{\{{<\s*{shortcode}\s+\\?["']?(.*?)\\?["']?\s*>\}}\}}""")


PART = _calls("shrinkage")
VALUE = _calls("var")
COMMENT = re.compile(r"(?s)<!--.*?-->")
# What looks like a comment within fenced or inline code is text.
_CODE_OR_COMMENT = re.compile(
    r"""(?msx)
    (?P<code>
        ^[ \t>]* (?P<fence> `{3,}(?=[^`\n]*$) | ~{3,} ) .*? ^[ \t>]* (?P=fence)
        | (?<![`\\]) (?P<ticks> `+ ) (?!`) (?: (?!\n\s*\n) . )+? (?<!`) (?P=ticks) (?!`)
    )
    | <!-- .*? -->
    """
)
_INCLUDE = _calls("include")
_CHUNK = re.compile(r"(?m)^\s*```+\s*\{([a-zA-Z]+)")
_LOADS = re.compile(r"\breport\.load\(|\bfrom report import\b")
_DEEPEST_INCLUDE = 10
_SUFFIXES = (".qmd", ".md", ".rmd", ".ipynb")
_NOT_SEARCHED = ("node_modules", "renv", "venv", "env", "templates", "commentary")


@dataclass(frozen=True)
class Document:
    """One of the user's files that Quarto renders."""

    name: str
    """Its path within the project."""
    text: str
    """As Quarto will see it: with its includes, and less its comments."""
    chapters: tuple[str, ...] = ()
    """A book is one document, since its chapters share their labels."""
    sources: Mapping[str, str] = field(default_factory=dict)
    """The checksum that it and each file that it includes had when they were read."""

    @property
    def files(self) -> tuple[str, ...]:
        return self.chapters or (self.name,)

    @property
    def stem(self) -> str:
        """Its outputs' path within the output folder, less their suffixes."""
        return str(PurePosixPath(self.name).with_suffix(""))

    @cached_property
    def front_matter(self) -> Layer:
        return Layer(self.name, "" if self.chapters else split_front_matter(self.text)[0])

    @property
    def body(self) -> str:
        return split_front_matter(self.text)[1]

    @cached_property
    def parts(self) -> list[str]:
        return PART.findall(self.text)

    @property
    def languages(self) -> set[str]:
        """Of the code that it runs."""
        return set(_CHUNK.findall(self.text)) - {"dot", "mermaid"}

    @property
    def loads_report(self) -> bool:
        return bool(_LOADS.search(self.text))

    def values(self, own: Collection[str]) -> list[str]:
        """Those that it quotes, less any under the user's `own` names in _variables.yml."""
        names = dict.fromkeys(VALUE.findall(self.text))
        return [name for name in names if name.partition(".")[0] not in own]


def parts_in(markdown: str) -> list[str]:
    """The parts that some Markdown places, in order."""
    return PART.findall(_without_comments(markdown))


def read_document(project: Path, name: str) -> Document:
    """Read a document, to learn what it asks of the report. Quarto reads the file for itself."""
    sources: dict[str, str] = {}

    def read(file: Path) -> str:
        sources[file.as_posix()] = sha256(project / file)
        return read_text(project / file)

    def included(call: re.Match[str]) -> str:
        file = Path(call[1].lstrip("/")) if call[1].startswith("/") else Path(name).parent / call[1]
        return read(file) if (project / file).is_file() else call[0]

    text = _without_comments(read(Path(name)))
    for _ in range(_DEEPEST_INCLUDE):
        text, before = _without_comments(_INCLUDE.sub(included, text)), text
        if text == before:
            break
    return Document(name, text, sources=sources)


def _without_comments(markdown: str) -> str:
    return _CODE_OR_COMMENT.sub(lambda found: found["code"] or "", markdown)


def find_documents(project: Path, options: Options, variables: Collection[str]) -> list[Document]:
    """The project's inputs that use the report. The main one comes first.

    `options` are the project's, and `variables` are the names in its _variables.yml.
    """
    if book := options.get("book"):
        return _book(project, book, variables)
    inputs = [read_document(project, name) for name in _inputs(project, options)]
    used = [each for each in inputs if each.name == DOCUMENT or _uses_report(each, variables)]
    return sorted(used, key=lambda each: (each.name != DOCUMENT, _is_talk(each), "/" in each.name))


def _book(project: Path, book: Options, variables: Collection[str]) -> list[Document]:
    """A book as one document under its first chapter's name, if any chapter uses the report."""
    names = [name for name in dict.fromkeys(texts_in(book)) if name.endswith(_SUFFIXES)]
    chapters = [read_document(project, name) for name in names if (project / name).is_file()]
    used = [each.name for each in chapters if _uses_report(each, variables)]
    if not used:
        return []
    files = tuple(dict.fromkeys([chapters[0].name, *used]))
    return [Document(files[0], "\n".join(each.text for each in chapters), files)]


def _uses_report(document: Document, variables: Collection[str]) -> bool:
    return bool(document.parts or document.values(variables) or document.loads_report)


def _is_talk(document: Document) -> bool:
    formats = formats_in(document.front_matter.options)
    return any(re.search("revealjs|pptx|beamer", format) for format in formats)


def _inputs(project: Path, options: Options) -> list[str]:
    """What Quarto would render. Only pre-render is told, and only of the files that were named."""
    section = options.get("project") or {}
    patterns = [str(each) for each in as_list(section.get("render"))] or ["*"]
    wanted = [each for each in patterns if not each.startswith("!")]
    unwanted = [each[1:] for each in patterns if each.startswith("!")]
    # With only patterns like /*.qmd, no subfolder needs to be searched.
    is_flat = all(re.fullmatch(r"/[^/]*\.\w+", each) for each in wanted)
    names = _renderable_files(project, section.get("output-dir") or ".", is_flat)
    return [name for name in names if _matches(name, wanted) and not _matches(name, unwanted)]


def _renderable_files(project: Path, output_dir: str, is_flat: bool) -> Iterator[str]:
    """The project's files that Quarto could render, by their paths within it."""
    skipped = {*_NOT_SEARCHED, os.path.normpath(output_dir)}
    for folder, subfolders, files in os.walk(project):
        here = Path(folder).relative_to(project)
        visible = sorted(name for name in subfolders if not name.startswith((".", "_")))
        # os.walk goes on into whatever is left in this list.
        subfolders[:] = [name for name in visible if (here / name).as_posix() not in skipped]
        if is_flat or "pyvenv.cfg" in files:
            subfolders.clear()
        for file in sorted(files):
            if file.lower().endswith(_SUFFIXES) and not file.startswith((".", "_", "README.")):
                yield (here / file).as_posix()


def _matches(name: str, patterns: list[str]) -> bool:
    """A pattern names files or a folder, at any depth unless it starts with a slash."""
    for pattern in patterns:
        bare = pattern.removeprefix("./").replace("**/", "").strip("/")
        places = [bare] if pattern.startswith("/") else [bare, f"*/{bare}"]
        if any(fnmatch(name, each) or fnmatch(name, f"{each}/*") for each in places):
            return True
    return False
