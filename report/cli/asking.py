"""Run a command that reads data, asking on a terminal whatever the data leaves open."""

from collections.abc import Callable, Mapping


def run_with_questions(
    command: Callable[[Mapping[str, object]], int], flags: Mapping[str, object]
) -> int:
    """Run `command` with these flags, in the project's folder, and return its exit status."""
    return command(flags)
