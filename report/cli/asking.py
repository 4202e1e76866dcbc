"""Put the reader's questions to a user in a terminal, and go on with the answers."""

import re
import shlex
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from itertools import chain
from typing import Any

from report.errors import UserError
from report.reading.questions import (
    SOMEONE_CAN_ANSWER,
    Offer,
    Pick,
    Question,
    Unsettled,
    changed_settings,
    flag,
    offer,
    offer_columns,
    shell_word,
)
from report.settings.fields import pairs
from report.settings.reading import ReadingSettings
from report.terminal import note, printable

Flags = dict[str, Any]
"""Options by their flags' names, as the command line gave them."""


class _Declined(Exception):
    """The user gives no answer."""


def run_with_questions(run: Callable[[Flags], int], given: Flags, words: Sequence[str]) -> int:
    """Run a command, and in a terminal ask whatever its input leaves open.

    Parameters
    ----------
    run : callable
        Runs the command with some options, and returns its exit status. It is called again after
        each answer.
    given : dict
        The options of the command line, by their flags' names.
    words : sequence of str
        The command's name and any players' names, to print the command that needs no questions.

    Returns
    -------
    int
        The exit status.
    """
    if not all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr)):
        return run(given)
    flags = dict(given)
    token = SOMEONE_CAN_ANSWER.set(True)
    try:
        while True:
            try:
                return run(dict(flags))
            except Unsettled as unsettled:
                if not SOMEONE_CAN_ANSWER.get():
                    raise
                flags = _settle(unsettled, flags)
    finally:
        SOMEONE_CAN_ANSWER.reset(token)
        if flags != given:
            note(_how_to_repeat(flags, words))


def _settle(unsettled: Unsettled, flags: Flags) -> Flags:
    """Ask the first question, and return the options with its answer. It may settle the others."""
    question, settings = unsettled.questions[0], unsettled.settings
    if settings is None or not (question.offers or question.pick):
        SOMEONE_CAN_ANSWER.set(False)
        return flags
    try:
        answer = _ask(question, unsettled)
    except (_Declined, EOFError):
        if not unsettled.spares_seasons:
            raise unsettled from None
        SOMEONE_CAN_ANSWER.set(False)
        return flags
    return flags | changed_settings(settings, answer)


def _ask(question: Question, unsettled: Unsettled) -> Offer:
    """Show a numbered choice until the user gives an answer that works."""
    assert unsettled.try_answer is not None
    others = {"pick": _pick_in_words(question.pick)} if question.pick else {}
    others["type"] = "Type other options"
    others["stop"] = "Go on without those seasons" if unsettled.spares_seasons else "Stop"
    while True:
        _say(f"\n{question.statement}")
        choices = [_offer_in_words(each, question.columns) for each in question.offers]
        chosen = _choose([*choices, *others.values()])
        if chosen < len(choices):
            return question.offers[chosen]
        action = list(others)[chosen - len(choices)]
        if action == "stop":
            raise _Declined
        answer = _pick(question, unsettled) if action == "pick" else _typed_options()
        try:
            _say(f"That works: {unsettled.try_answer(question, answer).outcome}.")
        except UserError as error:
            _say(f"That does not work. {error}")
        else:
            return answer


def _offer_in_words(each: Offer, columns: Mapping[str, str]) -> str:
    """Give the options, what follows from them, and a few values of each column that they name."""
    named = (part for text in each.columns.values() for part in (text, *text.split("+")))
    values = [
        f"{heading} ({columns[heading]})" for heading in dict.fromkeys(named) if heading in columns
    ]
    return "\n".join([str(each), each.explanation[:1].upper() + each.explanation[1:], *values])


def _pick_in_words(pick: Pick) -> str:
    return {
        "statistic": "Choose the statistic and its columns",
        "columns": f"Choose the column for {' and '.join(pick.among)}",
        "successes": "Choose the outcomes that are successes",
        "order": "Put the periods in order",
        "rows": f"Choose among all values of {pick.heading}",
    }[pick.what]


def _pick(question: Question, unsettled: Unsettled) -> Offer:
    """Let the user put an answer together from the file's own columns or values."""
    assert question.pick is not None and unsettled.settings is not None
    among = question.pick.among
    if question.pick.what == "statistic":
        return _pick_statistic(question.columns, unsettled.settings.column)
    if question.pick.what == "columns":
        return _pick_columns(question.columns, among)
    if question.pick.what == "successes":
        return offer("success", *_choose_several(among, "The successes, as in 1 3"))
    if question.pick.what == "rows":
        values = _choose_several(among, "The rows to use, as in 1 3")
        return offer("where", *(f"{question.pick.heading}={value}" for value in values))
    order = _choose_several(among, "All of them from first to last, as in 2 3 1")
    return offer("order", ",".join(order))


def _pick_statistic(columns: Mapping[str, str], already_named: Iterable[str]) -> Offer:
    from rich.prompt import FloatPrompt

    from report.reading.roles import FORMS, STATISTIC_ROLES

    _say("\nWhat does each row give?")
    roles = list(FORMS)[_choose([form.title for form in FORMS.values()])]
    answer = _pick_columns(columns, roles)
    unused = [role for role in already_named if role in STATISTIC_ROLES and role not in roles]
    answer += offer_columns(**dict.fromkeys(unused, "none"))
    if "exposure" in roles:
        prompt = "Show the rate per how much exposure?"
        per = FloatPrompt.ask(prompt, default=1.0, console=_console())
        answer += offer("per", f"{per:.10g}") if per != 1 else Offer(())
    return answer


def _pick_columns(columns: Mapping[str, str], roles: Sequence[str]) -> Offer:
    from report.reading.roles import STATISTIC_ROLES

    headings = list(columns)
    chosen = {}
    _say("\nGive a column's number. 2+3 adds or joins two columns, and 2-3 subtracts.")
    _show_numbered([f"{heading} ({values})" for heading, values in columns.items()])
    for role in roles:
        holds = STATISTIC_ROLES[role].holds if role in STATISTIC_ROLES else f"the {role}"
        typed = _numbers(f"Which column holds {holds}?", r"\d+( *[+-] *\d+)*", len(headings))
        chosen[role] = re.sub(r" *(\d+) *", lambda number: headings[int(number[1]) - 1], typed)
    return offer_columns(**chosen)


def _typed_options() -> Offer:
    while True:
        typed = _prompt('Options, as in --where "pos=K"')
        with suppress(ValueError):
            words = shlex.split(typed)
            options = tuple(zip(words[::2], words[1::2], strict=True))
            if all(name.startswith("--") for name, _ in options):
                return Offer(tuple((name.removeprefix("--"), value) for name, value in options))
        _say("Write each option as --name value.")


def _choose(choices: Sequence[str]) -> int:
    """Return the position of the choice that the user makes. Enter alone chooses nothing."""
    _show_numbered(choices)
    return int(_numbers("Your choice", r"\d+", len(choices))) - 1


def _choose_several(values: Sequence[str], prompt: str) -> list[str]:
    _show_numbered(values)
    typed = _numbers(prompt, r"\d+([ ,]+\d+)*", len(values))
    return [values[int(number) - 1] for number in re.findall(r"\d+", typed)]


def _numbers(prompt: str, pattern: str, count: int) -> str:
    """Prompt until the reply fits the pattern, and all its numbers are from 1 to `count`."""
    while True:
        typed = _prompt(prompt)
        numbers = map(int, re.findall(r"\d+", typed))
        if re.fullmatch(pattern, typed) and all(1 <= number <= count for number in numbers):
            return typed
        _say(f"Give a number from 1 to {count}.")


def _show_numbered(items: Sequence[str]) -> None:
    from rich.table import Table

    grid = Table.grid(padding=(0, 2), pad_edge=True)
    grid.add_column(justify="right", style="bold cyan")
    grid.add_column(overflow="fold")
    for number, item in enumerate(items, 1):
        grid.add_row(str(number), printable(item))
    _console().print(grid)


def _prompt(text: str) -> str:
    from rich.prompt import Prompt

    return Prompt.ask(text, console=_console())


def _say(text: str) -> None:
    _console().print(printable(text))


@cache
def _console() -> Any:
    from rich.console import Console

    # A file's headings and cells are text, even if they look like rich's markup.
    return Console(stderr=True, markup=False, emoji=False, highlight=False)


def _how_to_repeat(flags: Flags, words: Sequence[str]) -> str:
    """Give the whole command, and the settings for `_quarto.yml`, that need no questions."""
    import yaml

    command, *players = words
    file = [flags["data"]] if "data" in flags else []
    options = (_as_typed(name, value) for name, value in flags.items() if name != "data")
    typed = ["shrinkage", command, *map(shell_word, [*file, *players]), *chain(*options)]
    reading = {field.alias or name for name, field in ReadingSettings.model_fields.items()}
    settings = {name: value for name, value in flags.items() if name in reading}
    if "column" in settings:
        settings["column"] = pairs(settings["column"])
    lines = yaml.safe_dump({"shrinkage": settings}, sort_keys=False, allow_unicode=True)
    return (
        f"\nTo repeat this without questions, run:\n\n{' '.join(typed)}\n\n"
        f"Or put this in _quarto.yml:\n\n{lines}"
    )


def _as_typed(name: str, value: Any) -> list[str]:
    if isinstance(value, bool):
        return [f"--{name}" if value else f"--no-{name}"]
    if isinstance(value, dict):
        return [flag(name, f"{key}={each}") for key, each in value.items()]
    return [flag(name, each) for each in (value if isinstance(value, list) else [value])]
