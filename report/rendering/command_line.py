"""A command to render, from `shrinkage report` or read from Quarto's own command line."""

import argparse
import json
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from report.errors import UserError
from report.files import read_text
from report.settings import Settings
from report.settings.layers import Layer, Options, merge, merged
from report.settings.load import is_quarto_date

# These steer the Quarto that was given them, and say nothing about a report.
_SWITCHES = (
    "--quiet --debug --no-clean --execute --no-execute --cache --no-cache --cache-refresh "
    "--no-execute-daemon --execute-daemon-restart --execute-debug --use-freezer "
    "--no-browser --no-browse --no-navigate --no-watch-inputs --no-serve --no-render"
)
_WITH_VALUES = (
    "--profile --log --log-level --log-format --execute-dir --execute-daemon "
    "--site-url --port --host --render --timeout --browser-path"
)
_SUBCOMMANDS = ("render", "preview", "publish")
_IN_QUOTATION_MARKS = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^']|'')*'""")


@dataclass(frozen=True)
class Command:
    """What the user typed. `shrinkage report` has only `flags`."""

    flags: Mapping[str, object]
    """Our settings."""
    metadata: Options = field(default_factory=dict)
    """Quarto's -M flags, less those that are our settings."""
    parameters: Options = field(default_factory=dict)
    """Its -P flags, likewise."""
    arguments: Sequence[str] = ()
    """Its flags about the output, such as --toc."""
    to: Sequence[str] = ()
    """The formats that it names, in its own words."""
    output: str | None = None
    """The file name given with --output."""
    names_files: bool = False
    is_preview: bool = False
    only_first_format: bool = False

    @property
    def names_formats(self) -> bool:
        return bool(self.to or "to" in self.flags)

    @property
    def passed_on(self) -> list[str]:
        """The flags that a Quarto of ours needs, to render as the user's would have."""
        words = list(self.arguments)
        for key, value in self.parameters.items():
            words += ["-P", f"{key}:{json.dumps(value)}"]
        return words


@dataclass(frozen=True)
class CallingQuarto:
    """The Quarto whose pre-render step this is."""

    pid: int
    arguments: list[str]
    """From its subcommand on."""
    started_in: Path


def calling_quarto() -> CallingQuarto:
    """Find the nearest Quarto among this process's ancestors. It passes its flags to no script."""
    for process in psutil.Process().parents():
        try:
            words, folder = process.cmdline(), Path(process.cwd())
        except psutil.Error:
            break
        at = next((at for at, word in enumerate(words) if word in _SUBCOMMANDS), 0)
        if any("quarto" in word for word in words[:at]):
            return CallingQuarto(process.pid, words[at:], folder)
    return CallingQuarto(psutil.Process().ppid(), ["render"], Path())


def read_command_line(
    arguments: Sequence[str], inputs: Sequence[str], started_in: Path = Path()
) -> Command:
    """Divide Quarto's command line between our settings and Quarto's own options.

    Parameters
    ----------
    arguments
        The command line, from its subcommand on.
    inputs
        The files that Quarto is about to render.
    started_in
        The folder from which the paths on the command line lead.
    """
    subcommand, *rest = arguments
    if subcommand == "publish":
        return Command({}, names_files=len(inputs) == 1)
    known, unknown = _parser().parse_known_args(rest)
    input_names = {Path(file).name for file in inputs}
    files = [word for word in unknown if Path(word).name in input_names]
    if unknown and not unknown[0].startswith("-"):
        # What comes before any flag is a file to render, or the project's folder.
        unknown = unknown[1:]

    def in_file(name: str) -> Layer:
        return Layer(name, read_text(started_in / name))

    parameter_files = [in_file(known.execute_params)] if known.execute_params else []
    from_p, parameters = _take_settings([*parameter_files, *_pairs(known.execute_param)])
    from_m, metadata = _take_settings(_pairs(known.metadata))
    metadata = merged(in_file(name).options for name in known.metadata_file) | metadata
    if known.pdf_engine:
        metadata["pdf-engine"] = known.pdf_engine
    out = {"out": known.output_dir} if known.output_dir else {}
    is_preview = subcommand == "preview"
    return Command(
        flags=out | from_p | from_m,
        metadata=metadata,
        parameters=parameters,
        arguments=[word for word in unknown if word not in files],
        to=[name for name in (known.to or "").split(",") if name not in ("", "all", "default")],
        output=known.output,
        names_files=bool(files),
        is_preview=is_preview,
        only_first_format=known.to == "default" or (is_preview and not known.to),
    )


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--to", "-t")
    parser.add_argument("--output", "-o")
    parser.add_argument("--output-dir")
    parser.add_argument("--pdf-engine")
    parser.add_argument("--execute-params")
    parser.add_argument("--execute-param", "-P", action="append", default=[])
    parser.add_argument("--metadata", "-M", action="append", default=[])
    parser.add_argument("--metadata-file", action="append", default=[])
    parser.add_argument(*_SWITCHES.split(), action="store_true")
    parser.add_argument(*_WITH_VALUES.split(), nargs="?")
    return parser


def _take_settings(layers: Sequence[Layer]) -> tuple[Options, Options]:
    """Our settings among these options, and the rest, which are Quarto's."""
    names = Settings.flags_of("report")
    settings: Options = {}
    rest: Options = {}
    for layer in layers:
        for key, value in layer.as_written.items():
            if key in names and not (key == "date" and is_quarto_date(str(value))):
                settings[key] = value
            else:
                rest[key] = merge(rest.get(key), layer.options[key])
    return settings, rest


def _pairs(arguments: Collection[str]) -> list[Layer]:
    """Each KEY:VALUE of some -M or -P flags, as YAML."""
    settings = Settings.flags_of("report")
    given: dict[str, str] = {}
    layers = []
    for argument in arguments:
        key, value = [*re.split("[:=]", argument, maxsplit=1), "true"][:2]
        if key in settings and given.setdefault(key, value) != value:
            raise UserError(f"{key} is given twice, as '{given[key]}' and '{value}'. Keep one.")
        # A title such as `A: b` is plain text, though it is not valid YAML.
        is_yaml = value.startswith(("[", "{")) or _IN_QUOTATION_MARKS.fullmatch(value.strip())
        if key in settings and not is_yaml:
            value = "'" + value.replace("'", "''") + "'"
        layers.append(Layer(argument, f"{key}: {value}"))
    return layers
