"""Run a command as a program: set up its process, and turn its errors into an exit status."""

import gc
import io
import os
import signal
import sys
from collections.abc import Callable

from report.errors import UserError
from report.terminal import note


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
