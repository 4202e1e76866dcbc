"""Quarto passes its flags to no script, so pre-render reads them from Quarto's command line."""

import argparse
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import psutil

from report.build.request import QUARTO_FORMATS, Request, make_request
from report.errors import UserError, did_you_mean, quoted
from report.settings import Settings
from report.settings.load import is_quarto_date
from report.settings.project import Layer, Options, merge
from report.text import read_text

# These steer the Quarto that was given them, and say nothing about a report.
_SWITCHES = (
    "--quiet --debug --no-clean --execute --no-execute --cache --no-cache --cache-refresh "
    "--no-execute-daemon --execute-daemon-restart --execute-debug --use-freezer "
    "--no-browser --no-browse --no-navigate --no-watch-inputs --no-serve --no-render"
)
_WITH_VALUES = (
    "--profile --log --log-level --log-format --execute-dir --execute-daemon --execute-params "
    "--site-url --port --host --render --timeout --browser-path"
)


@dataclass(frozen=True)
class CommandLine:
    is_preview: bool
    files: list[str]
    """The documents that it names."""
    known: argparse.Namespace
    others: list[str]
    """Flags about the output, such as --toc."""

    def request(self) -> Request:
        flags: dict[str, object] = {}
        metadata: Options = {}
        for file in self.known.metadata_file:
            metadata = merge(metadata, Layer(file, read_text(Path(file))).options)
        parameters = dict(map(_pair, self.known.execute_param))
        settings = Settings.flags_of("report")
        for key, value in [*parameters.items(), *map(_pair, self.known.metadata)]:
            if key in settings and not (key == "date" and is_quarto_date(value)):
                is_list = value.startswith(("[", "{"))
                flags[key] = Layer(key, f"value: {value}").as_written["value"] if is_list else value
            elif key not in parameters:
                metadata |= Layer(f"-M {key}", f"{key}: {value}").options
        if self.known.output_dir:
            flags["out"] = self.known.output_dir
        formats = [f for f in (self.known.to or "").split(",") if f not in ("", "all", "default")]
        if unknown := [each for each in formats if each not in QUARTO_FORMATS]:
            raise UserError(f"A report can be {quoted(QUARTO_FORMATS)}, but not {quoted(unknown)}.")
        if formats:
            flags["to"] = [QUARTO_FORMATS[each] for each in formats]
        request = make_request(flags, metadata, self.others, formats)
        # Only a document of the user's own can have parameters of its own.
        for key in set(parameters).difference(settings) if not request.project.document else ():
            raise UserError(f"-P {key}: there is no such setting.{did_you_mean(key, settings)}")
        if not formats and (self.known.to == "default" or (self.is_preview and not self.known.to)):
            first = request.settings.model_copy(update={"to": request.settings.to[:1]})
            return replace(request, settings=first)
        return request


def quarto_arguments() -> list[str]:
    """The nearest Quarto's command and what follows it."""
    for process in psutil.Process().parents():
        try:
            words = process.cmdline()
        except psutil.Error:
            break
        commands = [at for at, word in enumerate(words) if word in ("render", "preview")]
        if commands and any("quarto" in word for word in words[: commands[0]]):
            return words[commands[0] :]
    return ["render"]


def read_command_line(arguments: Sequence[str], inputs: Sequence[str]) -> CommandLine:
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--to", "-t")
    parser.add_argument("--output-dir")
    for names in (("--metadata", "-M"), ("--execute-param", "-P"), ("--metadata-file",)):
        parser.add_argument(*names, action="append", default=[])
    parser.add_argument(*_SWITCHES.split(), action="store_true")
    parser.add_argument(*_WITH_VALUES.split(), nargs="?")
    known, rest = parser.parse_known_args(arguments[1:])
    rendered = {Path(file).name for file in inputs}
    files = [word for word in rest if Path(word).name in rendered]
    # What comes before any flag is the project's folder.
    others = [w for at, w in enumerate(rest) if w not in files and (at or w.startswith("-"))]
    return CommandLine(arguments[0] == "preview", files, known, others)


def _pair(argument: str) -> tuple[str, str]:
    key, *value = re.split("[:=]", argument, maxsplit=1)
    return key, value[0] if value else "true"
