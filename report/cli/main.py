"""The `shrinkage` command. Each subcommand imports what it needs, so that --help is quick."""

import argparse
import sys
from collections.abc import Mapping
from contextlib import chdir
from pathlib import Path
from typing import get_args, get_origin

from report.paths import VERSION
from report.settings import SECTIONS, Settings
from report.settings.content import Kind
from report.settings.load import load_settings, relative_to_project
from report.settings.project import find_project
from report.terminal import as_program

_COMMANDS = {
    "report": "write HTML and PDF reports, one per season",
    "evaluate": "score estimators against the second half",
    "predict": "estimate each player's true rate or mean",
    "compare": "say how likely one player is to be better than another",
}


def main() -> int:
    return as_program(lambda: run(sys.argv[1:]))


def run(arguments: list[str]) -> int:
    if arguments[:1] == ["quarto"]:
        from report.quarto.find import find_quarto

        return find_quarto().run_for_user(arguments[1:])
    parser, subparsers = _parsers()
    if not (arguments and arguments[0] in subparsers):
        parser.parse_args(arguments)
    command = arguments[0]
    # Options may stand between FILE and the players, which argparse allows only in this way.
    flags = vars(subparsers[command].parse_intermixed_args(arguments[1:]))
    if command == "init":
        from report.cli.init import create_project

        create_project(flags["folder"], flags["blank"], flags["kind"])
        return 0
    pair = [flags.pop(name) for name in ("A", "B") if name in flags]
    given = {name.replace("_", "-"): v for name, v in flags.items() if v is not None}
    # With no input named, a subfolder of a project means that project, not the simulated putts.
    folder = Path.cwd() if {"data", "dataset"} & set(given) else find_project()
    given = relative_to_project(given, folder)
    with chdir(folder):
        return _run_on_data(command, given, pair)


def _run_on_data(command: str, given: dict[str, object], pair: list[str]) -> int:
    if command == "report":
        from report.rendering.plan import make_reports

        return make_reports(given)
    from report.cli import numbers

    settings = load_settings(given)
    if command == "compare":
        return numbers.compare(settings, *pair)
    return (numbers.evaluate if command == "evaluate" else numbers.predict)(settings)


def _parsers() -> tuple[argparse.ArgumentParser, Mapping[str, argparse.ArgumentParser]]:
    parser = argparse.ArgumentParser(
        prog="shrinkage", description="Shrinkage estimates of rates and means, and reports on them."
    )
    parser.add_argument("--version", action="version", version=f"shrinkage-report {VERSION}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for command, summary in _COMMANDS.items():
        subparser = commands.add_parser(
            command,
            help=summary,
            usage=f"%(prog)s [FILE]{' A B' * (command == 'compare')} [options]",
            description=f"{summary[0].upper()}{summary[1:]}. With no input, uses simulated putts.",
            epilog="Every option is also a setting under `shrinkage:` in _quarto.yml. A flag wins.",
        )
        _add_settings(subparser, command)
        if command == "compare":
            subparser.add_argument("A", help="a player's name or id")
            subparser.add_argument("B", help="another's")
    init = commands.add_parser("init", help="start a Quarto project of your own")
    init.add_argument("folder", metavar="DIR", type=Path)
    init.add_argument(
        "--kind",
        choices=get_args(Kind),
        default="coursework",
        help="the lab's report (default), one for each season, or the James–Stein report",
    )
    init.add_argument(
        "--blank", action="store_true", help="tables and figures, with no generated answers"
    )
    commands.add_parser("quarto", help="run the Quarto that shrinkage found or installed")
    return parser, commands.choices


def _add_settings(parser: argparse.ArgumentParser, command: str) -> None:
    sections = {group: parser.add_argument_group(title) for title, group in SECTIONS.items()}
    for flag, field in Settings.flags_of(command).items():
        text = field.description.replace("%", "%%")
        shown = {"metavar": field.json_schema_extra["metavar"], "help": text}
        name = flag.replace("-", "_")
        section = next(each for group, each in sections.items() if name in group.model_fields)
        if name == "data":
            parser.add_argument(name, nargs="?", **shown)
        elif field.annotation is bool:
            section.add_argument(f"--{flag}", action=argparse.BooleanOptionalAction, help=text)
        else:
            repeats = get_origin(field.annotation) in (list, dict) or name in ("words", "author")
            section.add_argument(f"--{flag}", action="append" if repeats else "store", **shown)
