"""Mark a student's functions in a process of their own, which may hang or crash without harm.

`mark_apart` starts this module as a program in her folder. The two processes share a scratch
folder, which holds the answer key, and then a file for each step that her code gets through.
"""

import os
import pickle
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from estimators import LAB
from report.findings.marking import AnswerKey, Mark, Verdict, mark_function
from report.fitting.answers import Answers
from report.settings import ANSWERS

_KEY, _LOADED = "key", "loaded"


def mark_apart(folder: Path, key: AnswerKey, timeout: float) -> dict[str, Mark]:
    """The mark of each function. After one that stops its process, a new one marks the rest."""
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
    try:
        process = subprocess.run(
            command,
            cwd=folder,
            # A plot that she shows must not open a window and wait.
            env=os.environ | {"MPLBACKEND": "agg"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            timeout=timeout,
        )
    except subprocess.TimeoutExpired:
        return "hangs", f"was stopped after {timeout:g} seconds"
    return "crashes", f"ended Python, with exit status {process.returncode}"


def _mark_here(scratch: Path, methods: list[str]) -> None:
    key = pickle.loads((scratch / _KEY).read_bytes())
    answers = Answers()
    (scratch / _LOADED).touch()
    for method in methods:
        # The process may be stopped at any moment, so a mark gets its name only once it is whole.
        draft = scratch / "draft"
        draft.write_bytes(pickle.dumps(mark_function(answers, method, key)))
        draft.rename(scratch / method)


if __name__ == "__main__":
    _mark_here(Path(sys.argv[1]), sys.argv[2:])
