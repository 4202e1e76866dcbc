"""Mark a student's functions in a process of their own, which may hang or crash without harm.

`mark_apart` starts this module as a program in her folder. The two processes share a scratch
folder, which holds the answer key, and then a file for each step that her code gets through.
"""

import math
import os
import pickle
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from estimators import LAB
from report.findings.marking import AnswerKey, Mark, Verdict, mark_function
from report.fitting.answers import Answers
from report.settings import ANSWERS

_KEY, _STARTED, _LOADED = "key", "started", "loaded"


def mark_apart(folder: Path, key: AnswerKey, timeout: float) -> dict[str, Mark]:
    """The mark of each function. After one that stops its process, a new one marks the rest.

    Loading her file may take `timeout` seconds, and so may each function.
    """
    marks: dict[str, Mark] = {}
    while remaining := [method for method in LAB if method not in marks]:
        with TemporaryDirectory() as name:
            scratch = Path(name)
            (scratch / _KEY).write_bytes(pickle.dumps(key))
            verdict, cause = _run_process(folder, scratch, remaining, timeout)
            if not (scratch / _LOADED).exists():
                stopped = Mark(verdict, f"Loading {ANSWERS} {cause}.")
                return marks | dict.fromkeys(remaining, stopped)
            for method in remaining:
                if not (scratch / method).exists():
                    marks[method] = Mark(verdict, f"{method} {cause}.")
                    break
                marks[method] = pickle.loads((scratch / method).read_bytes())
    return marks


def _run_process(
    folder: Path, scratch: Path, methods: list[str], timeout: float
) -> tuple[Verdict, str]:
    """Run the program, and return the verdict on any step that it left unfinished, with why."""
    # -P keeps her files from hiding installed packages, and -B leaves her folder as it was.
    command = [sys.executable, "-P", "-B", "-m", __name__, str(scratch), *methods]
    process = subprocess.Popen(
        command,
        cwd=folder,
        # A plot that she shows must not open a window and wait.
        env=os.environ | {"MPLBACKEND": "agg"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    try:
        # Our own imports are not timed, since a busy machine is not her fault.
        _wait_for(scratch / _STARTED, process, math.inf)
        for step in (_LOADED, *methods):
            _wait_for(scratch / step, process, timeout)
        status = process.poll()
    except TimeoutError:
        return "hangs", f"was stopped after {timeout:g} seconds"
    finally:
        process.kill()
        process.wait()
    return "crashes", f"ended Python, with exit status {status}"


def _wait_for(file: Path, process: subprocess.Popen[bytes], timeout: float) -> None:
    """Return when the file appears or the process ends. Raise TimeoutError if neither happens."""
    deadline = time.monotonic() + timeout
    while not file.exists() and process.poll() is None:
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(0.02)


def _mark_here(scratch: Path, methods: list[str]) -> None:
    key = pickle.loads((scratch / _KEY).read_bytes())
    (scratch / _STARTED).touch()
    answers = Answers()
    (scratch / _LOADED).touch()
    for method in methods:
        # The process may be stopped at any moment, so a mark gets its name only once it is whole.
        draft = scratch / "draft"
        draft.write_bytes(pickle.dumps(mark_function(answers, method, key)))
        draft.rename(scratch / method)


if __name__ == "__main__":
    _mark_here(Path(sys.argv[1]), sys.argv[2:])
