"""Time and peak memory of a function or of a command."""

import compileall
import contextlib
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
import tracemalloc
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import psutil

SHRINKAGE = [sys.executable, "-m", "report"]


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.3g} s, {self.megabytes:,.0f} MB"


def compile_checkout() -> None:
    """Compile the checkout, as pip does the packages that it installs.

    Where PYTHONDONTWRITEBYTECODE is set, each edited module would be compiled again in every run.
    """
    for package in ("estimators", "report"):
        compileall.compile_dir(Path(__file__).parents[1] / package, quiet=1)


def median(costs: Sequence[Cost]) -> Cost:
    return Cost(statistics.median(c.seconds for c in costs), max(c.megabytes for c in costs))


def of_function(function: Callable[[], object], repeats: int = 5) -> Cost:
    """Memory is traced in a call of its own, which also warms the imports."""
    tracemalloc.start()
    function()
    peak = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    costs = []
    for _ in range(repeats):
        start = time.perf_counter()
        function()
        costs.append(Cost(time.perf_counter() - start, peak))
    return median(costs)


def of_command(
    command: Sequence[str | Path], folder: Path, variables: Mapping[str, str] | None = None
) -> Cost:
    """Memory is the largest sum over the process and its children, sampled ten times a second."""
    peak, done = 0, threading.Event()

    def sample(process: psutil.Process) -> None:
        nonlocal peak
        while not done.wait(0.1):
            with contextlib.suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))

    with tempfile.TemporaryFile() as log:
        start = time.perf_counter()
        process = psutil.Popen(
            list(map(str, command)),
            cwd=folder,
            env={**os.environ, **(variables or {})},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=log,
        )
        threading.Thread(target=sample, args=[process], daemon=True).start()
        status = process.communicate() and process.returncode
        seconds = time.perf_counter() - start
        done.set()
        if status:
            log.seek(0)
            raise RuntimeError(log.read().decode())
    return Cost(seconds, peak / 1e6)


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
