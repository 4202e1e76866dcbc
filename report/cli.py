"""The `shrinkage` command. Each subcommand imports what it needs, so that --help is quick."""

import argparse
import gc
import io
import os
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, get_origin

from report.config import load_settings
from report.errors import UserError
from report.settings import Settings, Words
from report.terminal import note
from report.version import VERSION

_COMMANDS = {
    "report": "write HTML and PDF reports, one per season",
    "evaluate": "score estimators against the second half",
    "predict": "estimate each player's true rate",
}


def main() -> int:
    return as_program(lambda: run(sys.argv[1:]))


def as_program(command: Callable[[], int]) -> int:
    """Run a command that has this process to itself."""
    # The matrices here are small, and Quarto needs the other cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Searching the scientific libraries for garbage, as they load and at exit, is a tenth of a run.
    gc.set_threshold(200_000)
    status = guarded(command)
    gc.freeze()
    return status


def guarded(command: Callable[[], int]) -> int:
    """Turn what the user can fix into one message and an exit status."""
    try:
        return command()
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (UserError, OSError) as error:
        note(f"Error: {error}")
    except KeyboardInterrupt:
        note("Interrupted. Whatever was finished is kept.")
        return 130
    return 1


def run(arguments: list[str]) -> int:
    if arguments[:1] == ["quarto"]:
        from report.quarto.program import find_quarto

        return find_quarto().run_for_user(arguments[1:])
    flags = vars(_parser().parse_args(arguments))
    command = flags.pop("command")
    if command == "init":
        from report.project import create_project

        create_project(flags["folder"])
        return 0
    settings = load_settings(
        {name.replace("_", "-"): v for name, v in flags.items() if v is not None}
    )
    if command == "report":
        from report.batch import make_reports

        return make_reports(settings)
    from report import queries

    return (queries.evaluate if command == "evaluate" else queries.predict)(settings)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="shrinkage", description="Shrinkage estimates of success rates, and reports on them."
    )
    parser.add_argument("--version", action="version", version=f"shrinkage-report {VERSION}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for command, summary in _COMMANDS.items():
        subparser = commands.add_parser(
            command,
            help=summary,
            description=f"{summary[0].upper()}{summary[1:]}. With no input, uses simulated putts.",
            epilog="Every option is also a setting under `shrinkage:` in _quarto.yml. A flag wins.",
        )
        _add_settings(subparser, command)
    init = commands.add_parser("init", help="start a Quarto project of your own")
    init.add_argument("folder", metavar="DIR", type=Path)
    commands.add_parser("quarto", help="run the Quarto that shrinkage found or installed")
    return parser


def _add_settings(parser: argparse.ArgumentParser, command: str) -> None:
    for name, field in Settings.model_fields.items():
        extra: Any = field.json_schema_extra
        if command not in extra["commands"]:
            continue
        shown = {"metavar": extra["metavar"], "help": field.description}
        if name == "data":
            parser.add_argument(name, nargs="?", **shown)
        else:
            repeats = get_origin(field.annotation) in (list, dict) or field.annotation is Words
            parser.add_argument(
                f"--{field.alias}", action="append" if repeats else "store", **shown
            )
