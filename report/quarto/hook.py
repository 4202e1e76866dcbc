"""The pre-render step of `quarto render`: the same path as `shrinkage report`."""

import argparse
import os
from collections.abc import Sequence
from pathlib import Path

import psutil

from report.errors import UserError
from report.program import as_program
from report.settings.load import load_settings


def pre_render() -> int:
    # `quarto render notes.qmd` is about a document of the user's own.
    if not os.environ.get("QUARTO_PROJECT_RENDER_ALL"):
        return 0
    return as_program(_make_reports)


def _make_reports() -> int:
    from report.build.run import make_reports

    flags = flags_from_quarto(_quarto_arguments())
    # Quarto names the project itself when no output-dir is set.
    output = Path(os.environ.get("QUARTO_PROJECT_OUTPUT_DIR", "")).resolve()
    if output != Path.cwd().resolve():
        flags["out"] = os.path.relpath(output)
    return make_reports(load_settings(flags))


def _quarto_arguments() -> list[str]:
    """Quarto passes --to to no script, so it is read from Quarto's own command line."""
    for process in psutil.Process().parents():
        try:
            words = process.cmdline()
        except psutil.Error:
            break
        if "render" in words and any("quarto" in word for word in words):
            return words[words.index("render") + 1 :]
    return []


def flags_from_quarto(arguments: Sequence[str]) -> dict[str, object]:
    """Quarto's --to, and its -M and -P pairs, as our settings."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--to", "-t")
    parser.add_argument("--metadata", "-M", "--execute-param", "-P", action="append", default=[])
    known, _ = parser.parse_known_args(arguments)
    flags: dict[str, object] = {}
    for pair in known.metadata:
        key, colon, value = pair.partition(":")
        if not colon:
            raise UserError(f"Write {pair!r} as SETTING:VALUE.")
        flags[key] = value
    if known.to not in (None, "all", "default"):
        flags["to"] = known.to.replace("typst", "pdf")
    return flags
