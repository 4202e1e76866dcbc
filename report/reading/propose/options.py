"""An option takes effect, or it is an error."""

from collections.abc import Iterator, Sequence
from itertools import chain

from report.errors import UserError, quoted
from report.reading.cells import one_of
from report.reading.rows import Rows
from report.reading.spec import Reading
from report.settings import Settings
from report.settings.reading import ReadingSettings

_NEEDS_PERIODS = "needs a column of periods. Name one, as in --column period=HEADER"


def check_options(files: Sequence[Rows], options: Settings) -> None:
    """Raise a UserError for the first option or role that these files leave without effect."""
    reading = files[0].reading
    causes = chain(
        _about_time(files, options), _about_numbers(reading, options), _about_roles(reading)
    )
    if cause := next(causes, None):
        raise UserError(f"{reading.table.path}: {cause}.")
    kept = options.keep_player
    if kept and not any(one_of(rows.names, kept).any() for rows in files):
        cause = f"no row is named {quoted(kept)}, so check --keep-player"
        raise UserError(f"{reading.table.path}: {cause}.")


def _about_time(files: Sequence[Rows], options: Settings) -> Iterator[str]:
    timed = [bool(rows.reading.calendar) for rows in files]
    if options.split and (files[0].reading.test_counts or timed[1:] == [False]):
        yield "the halves are already apart, so leave out --split"
    if options.split and not any(timed):
        yield f"--split {_NEEDS_PERIODS}"
    if options.order and not any(timed):
        yield f"--order {_NEEDS_PERIODS}"
    if options.through and not all(timed):
        yield f"--through {_NEEDS_PERIODS}"
    if options.since and not timed[0]:
        yield f"--since {_NEEDS_PERIODS}"


def _about_numbers(reading: Reading, options: ReadingSettings) -> Iterator[str]:
    if options.per_game and not reading.adds_up:
        yield "--per-game needs counts to multiply"
    if options.per != 1 and "events" not in reading.counts:
        yield "--per needs the role events"
    if options.notation and "exposure" not in reading.counts:
        yield "--notation needs the role exposure"
    if options.confidence and "lower" not in reading.counts:
        yield "--confidence needs the roles lower and upper"
    if options.scale in ("log", "linear") and reading.measure != "effect":
        yield "this --scale needs an se, or lower and upper"
    if options.success and reading.measure != "proportion":
        yield "--success needs a proportion"
    if options.min_trials > 1 and reading.measure == "effect":
        yield "--min-trials needs trials, and not se"


def _about_roles(reading: Reading) -> Iterator[str]:
    labels = reading.labels
    wins = reading.heading("successes", "failures")
    if "sd" in labels and (reading.measure != "mean" or reading.outcomes):
        yield "sd needs a mean's trials"
    if "frequency" in labels and not reading.is_log_of_outcomes:
        yield "a frequency goes with one column of outcomes"
    if "draws" in labels and not (wins and (wins == reading.heading("draws")) == reading.outcomes):
        yield "draws go with counts of wins, or are a log's own results"
