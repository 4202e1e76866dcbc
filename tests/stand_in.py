"""A stand-in for Quarto, whose output in any format is the document with its parts placed.

It keeps those habits of Quarto's that the output folder's rule has to survive. It writes each
output beside its source and then moves it, and it empties a site's output folder.
"""

import argparse
import json
import os
import shutil
from pathlib import Path

from support import placed

from report.document.figures import canvas
from report.errors import UserError
from report.quarto.find import Quarto
from report.rendering import process, run
from report.rendering.source import private_folder
from report.settings.project import open_project

QUARTO = Quarto("no-quarto", ["no-quarto"], {}, "1.9.0", Path("no-share"))


def install(patch):
    """Let a run use the stand-in, and draw no figures."""
    patch.setattr(run, "find_quarto", lambda: QUARTO)
    patch.setattr(process, "render", lambda *arguments: render(*arguments))
    patch.setattr(canvas, "save", lambda _, paths, *__, **___: [path.touch() for path in paths])


def before_each_output(path):
    """A test replaces this, to act in the middle of a render."""


def render(_quarto, folder, arguments, _variables, _on_start):
    parser = argparse.ArgumentParser()
    parser.add_argument("files", nargs="*")
    for option in ("--to", "--output-dir", "--metadata-file"):
        parser.add_argument(option)
    given, _ = parser.parse_known_args(arguments)
    if given.output_dir:
        render_in_project(given.files, given.to, Path(given.output_dir))
        return []
    options = (folder / given.metadata_file).read_text(encoding="utf-8")
    for name in given.files:
        write_beside_source(folder, name, given.to, options)
    return []


def render_in_project(files, to, out):
    """Render some of the project's documents, or else its whole site. Return the outputs."""
    project = open_project()
    if project.is_site and not files and Path.cwd() in out.resolve().parents:
        shutil.rmtree(out, ignore_errors=True)
    options = json.loads(Path(".shrinkage/report.yml").read_bytes())
    formats = ["html"] if project.is_site else [f for f in options["format"] if "," not in f]
    beside = [
        write_beside_source(Path(), name, format, json.dumps(options))
        for name in files or [each.name for each in project.documents]
        for format in (to.split(",") if to else formats)
    ]
    for path in beside:
        (out / path).parent.mkdir(parents=True, exist_ok=True)
        os.replace(path, out / path)  # noqa: PTH105
    return [out / path for path in beside]


def write_beside_source(folder, name, format, options):
    suffix = {"typst": "pdf", "revealjs": "html"}.get(format, format)
    output = (folder / name).with_suffix(f".{suffix}")
    before_each_output(output)
    about = json.loads((folder / private_folder(name) / "about.json").read_bytes())
    parts = about["parts"][suffix]
    body = placed((folder / name).read_text(encoding="utf-8"), parts, {})
    # Typst reads a PDF's long tables from files of their own.
    tables = [
        path.read_text(encoding="utf-8")
        for path in sorted(folder.glob(".shrinkage/*/*/*.json"))
        if path.relative_to(folder).as_posix() in body
    ]
    heading = json.dumps([about["title_block"], about["values"]], ensure_ascii=False)
    text = "\n".join([options, heading, parts["opening"], body, parts["closing"], *tables])
    text = text.replace(f"batch/{os.getpid()}-", "batch/")
    if "BROKEN" in text:
        raise UserError("Quarto could not render the report")
    output.write_text(text, encoding="utf-8")
    return output
