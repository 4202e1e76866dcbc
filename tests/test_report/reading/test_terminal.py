"""In a terminal, a question is a numbered choice, and the run goes on with the answer."""

import os
import re
import select
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

pty = pytest.importorskip("pty", reason="Windows has no pseudo-terminals", exc_type=ImportError)

PROMPT = re.compile(r"(Your choice|Which column holds .*\?|as in .*|exposure\? \(1.0\)): $")
COLOUR = re.compile(r"\x1b\[[\d;?]*[a-zA-Z]|\r")


def converse(arguments, answers):
    """Run the command in a pseudo-terminal, and give the next answer at each prompt."""
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "report", *shlex.split(arguments)]
    environment = {**os.environ, "COLUMNS": "200"}
    screen, answered, answers = b"", 0, list(answers)
    with subprocess.Popen(
        command, stdin=theirs, stdout=theirs, stderr=theirs, env=environment
    ) as run:
        os.close(theirs)
        try:
            while select.select([ours], [], [], 40)[0] and (output := read_or_nothing(ours)):
                screen += output
                if PROMPT.search(COLOUR.sub("", screen[answered:].decode(errors="replace"))):
                    assert answers, screen.decode()
                    os.write(ours, answers.pop(0).encode() + b"\n")
                    answered = len(screen)
            status = run.wait(10)
        finally:
            run.kill()
            os.close(ours)
    assert answers == []
    return status, COLOUR.sub("", screen.decode())


def read_or_nothing(terminal):
    try:
        return os.read(terminal, 65536)
    except OSError:  # Linux's way of saying that the program has ended.
        return b""


def write(text):
    Path("data.csv").write_text(text.replace("|", "\n") + "\n", encoding="utf-8")


@pytest.mark.slow
def test_from_an_unknown_file_to_a_table_in_one_run(shrinkage):
    write(
        "Ort,Land,[b]Tore,Zeit|Aue,N,3,900|Aue,S,9,1800|Berg,N,1,450|Berg,S,4,270"
        "|Celle,N,2,700|Dorf,S,0,90"
    )
    choose_statistic, events_per_exposure, town_and_state = "1", "6", "1"
    answers = [choose_statistic, events_per_exposure, "99", "3", "4", "90", town_and_state]
    status, screen = converse("predict data.csv --estimator mle --format csv", answers)
    assert status == 0
    # A heading is shown as it is, with a few of its values, even if it looks like markup.
    assert "[b]Tore (numbers: 3, 9, 1)" in screen
    assert "Give a number from 1 to 4." in screen
    assert "6 players, 0.406 per 90" in screen
    assert re.search(r'"Aue S",9,1800,0\.45,', screen)

    (command,) = re.findall(r"(?m)^shrinkage (.*)$", screen)
    again = shrinkage(*shlex.split(command))
    assert again.status == 0
    assert again.out.replace("\r", "").lstrip("\ufeff") in screen
    Path("_quarto.yml").write_text(screen[screen.index("shrinkage:\n") :], encoding="utf-8")
    assert shrinkage("predict", "--estimator", "mle", "--format", "csv").out == again.out


@pytest.mark.slow
def test_an_answer_that_does_not_work_is_explained_and_asked_again():
    write("player,a,b,c|Ivy,9,3,1|Jo,8,4,2|Kit,7,5,0")
    answers = ["1", "1", "2", "3", "1", "1", "3", "2-4"]
    status, screen = converse("predict data.csv --estimator mle", answers)
    assert status == 0
    assert "That does not work. data.csv, line 2: 9 successes in 3 trials" in screen
    assert "That works: 3 players, 57.1% overall." in screen
    assert "--column successes=b --column trials=a-c" in screen


@pytest.mark.slow
def test_to_stop_is_to_refuse_as_anywhere_else():
    write("player,FT,FTA|Ivy,1,4|Jo,2,5|Ivy,3,6")
    status, screen = converse("predict data.csv", ["5"])
    assert status == 1
    assert "Error: data.csv, lines 2 and 4" in screen
    assert "To repeat" not in screen


@pytest.mark.slow
def test_a_fault_in_one_season_is_asked_about_and_an_answer_adds_to_the_conditions():
    rows = "|".join(f"{year},{who},G,1,4" for year in (2030, 2031) for who in "ABCD")
    write(f"season,player,pos,made,n|{rows}|2030,E,G,5,4|2031,F,K,1,2")
    answers = ["3", '--where "player!=E"']
    status, screen = converse("predict data.csv --where pos=G --estimator mle", answers)
    assert status == 0
    assert "Go on without those seasons" in screen
    assert '--where pos=G --where "player!=E"' in screen


def test_nothing_is_asked_without_a_terminal(shrinkage):
    write("player,FT,FTA|Ivy,1,4|Jo,2,5|Ivy,3,6")
    done = shrinkage("predict", "data.csv")
    assert (done.status, "Your choice" in done.err) == (1, False)


@pytest.mark.slow
def test_outcomes_and_the_order_of_periods_are_chosen_from_the_files_own_values():
    rows = ("late,wide", "early,top", "mid,low", "early,wide")
    write("player,period,result|" + "|".join(f"{who},{row}" for who in "AB" for row in rows))
    status, screen = converse("predict data.csv --estimator mle", ["1", "2 3", "2", "2 3 1"])
    assert status == 0
    assert "--success top --success low --order early,mid,late" in screen
