"""The `shrinkage` command. Each subcommand imports what it needs, so that --help is quick."""

import argparse
import sys
from collections.abc import Mapping
from contextlib import chdir
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, get_origin

from report.cli.asking import run_with_questions
from report.paths import VERSION
from report.settings import SECTIONS, Settings
from report.settings.load import load_settings, relative_to_project
from report.settings.project import find_project
from report.terminal import as_program

# The options of these commands are the project's settings.
_DATA_COMMANDS = {
    "report": "write HTML and PDF reports, one per season",
    "evaluate": "score estimators against the second half",
    "predict": "estimate each player's true rate or mean",
    "compare": "say how likely one player is to be better than another",
}
# Each of these is a module of this package, with `add_arguments(parser)` and `run(arguments)`.
_OTHER_COMMANDS = {
    "init": "start a Quarto project of your own",
    "mark": "check students' answers to the lab",
}


def main() -> int:
    """Run the command line of this process, and return its exit status."""
    return as_program(lambda: run(sys.argv[1:]))


def run(arguments: list[str]) -> int:
    """Run one command, given the words that follow `shrinkage`, and return its exit status."""
    if arguments[:1] == ["quarto"]:
        from report.quarto.find import find_quarto

        return find_quarto().run_for_user(arguments[1:])
    parser, subparsers = _parsers()
    if not (arguments and arguments[0] in subparsers):
        # This prints the help, the version or an error, and exits.
        parser.parse_args(arguments)
    command, *rest = arguments
    subparser = subparsers[command]
    if command in _OTHER_COMMANDS:
        module = import_module(f"report.cli.{command}")
        module.add_arguments(subparser)
        return int(module.run(subparser.parse_intermixed_args(rest)))

    _add_settings(subparser, command)
    # Options may stand between FILE and the players, which argparse allows only in this way.
    parsed = vars(subparser.parse_intermixed_args(rest))
    players = [parsed.pop(name) for name in ("A", "B") if name in parsed]
    flags = {name.replace("_", "-"): value for name, value in parsed.items() if value is not None}
    # With no input named, a subfolder of a project means that project, not the simulated putts.
    folder = Path.cwd() if "data" in flags or "dataset" in flags else find_project()
    flags = relative_to_project(flags, folder)
    with chdir(folder):
        run_command = partial(_run_on_data, command, players)
        return run_with_questions(run_command, flags, [command, *players])


def _run_on_data(command: str, players: list[str], flags: Mapping[str, object]) -> int:
    if command == "report":
        from report.rendering.run import make_reports

        return make_reports(flags)
    from report.cli import numbers

    settings = load_settings(flags)
    if command == "compare":
        return numbers.compare(settings, *players)
    if command == "evaluate":
        return numbers.evaluate(settings)
    return numbers.predict(settings)


class _StoreOnce(argparse.Action):
    """Store an option's value, and refuse a second one where argparse would keep the last."""

    is_given = False

    def __call__(
        self,
        parser: argparse.ArgumentParser,
        namespace: argparse.Namespace,
        values: Any,
        option_string: str | None = None,
    ) -> None:
        earlier = getattr(namespace, self.dest, None)
        if option_string and self.is_given and values != earlier:
            parser.error(
                f"{option_string} is given twice, as '{earlier}' and '{values}'. Keep one."
            )
        self.is_given = True
        setattr(namespace, self.dest, values)


def _parsers() -> tuple[argparse.ArgumentParser, Mapping[str, argparse.ArgumentParser]]:
    """The main parser, and one for each command, which has no options yet."""
    parser = argparse.ArgumentParser(
        prog="shrinkage", description="Shrinkage estimates of rates and means, and reports on them."
    )
    parser.add_argument("--version", action="version", version=f"shrinkage-report {VERSION}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for command, summary in {**_DATA_COMMANDS, **_OTHER_COMMANDS}.items():
        sentence = f"{summary[0].upper()}{summary[1:]}."
        subparser = commands.add_parser(command, help=summary, description=sentence)
        subparser.register("action", None, _StoreOnce)
    commands.add_parser("quarto", help="run the Quarto that shrinkage found or installed")
    return parser, commands.choices


def _add_settings(parser: argparse.ArgumentParser, command: str) -> None:
    """Give the parser of a command that reads data an option for each setting that it uses."""
    players = " A B" if command == "compare" else ""
    parser.usage = f"%(prog)s [FILE]{players} [options]"
    parser.description = f"{parser.description} With no input, uses simulated putts."
    parser.epilog = "Every option is also a setting under `shrinkage:` in _quarto.yml. A flag wins."
    sections = {group: parser.add_argument_group(title) for title, group in SECTIONS.items()}
    for flag, field in Settings.flags_of(command).items():
        name = flag.replace("-", "_")
        text = field.description.replace("%", "%%")
        metavar = field.json_schema_extra["metavar"]
        section = next(each for group, each in sections.items() if name in group.model_fields)
        if name == "data":
            parser.add_argument(name, nargs="?", metavar=metavar, help=text)
        elif field.annotation is bool:
            section.add_argument(f"--{flag}", action=argparse.BooleanOptionalAction, help=text)
        elif get_origin(field.annotation) in (list, dict) or name in ("words", "author"):
            section.add_argument(f"--{flag}", action="append", metavar=metavar, help=text)
        else:
            section.add_argument(f"--{flag}", metavar=metavar, help=text)
    if command == "compare":
        parser.add_argument("A", help="a player's name or id")
        parser.add_argument("B", help="another's")
