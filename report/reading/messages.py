"""Tell the terminal what the reader did to the data."""

from report.season import Input, Omission, Season
from report.terminal import note

_SHOWN = 5


def tell_about_input(read: Input, minimum: int) -> None:
    seasons = [each for each in read.seasons if isinstance(each, Season)]
    for message in read.notes:
        note(message)
    if any(season.origin.simulated for season in seasons):
        note("This data is simulated.")
    told = set()
    for season in seasons:
        prefix = f"Season {season.name}: " if season.name else ""
        if season.cut and season.cut.at_middle and season.cut.second:
            note(
                f"{prefix}cut at the middle, after {season.cut.header} {season.cut.first[1]}. "
                "--split moves the cut."
            )
        if season.rounded:
            note(f"{prefix}{season.rounded:,} rates were moved to a whole number of successes.")
        for omission in season.omissions:
            message = _describe(omission, read, minimum)
            # Rows that belong to no season are in every season's list.
            if not omission.file or message not in told:
                note(message if omission.file else prefix + message)
                told.add(message)


def _describe(omission: Omission, read: Input, minimum: int) -> str:
    count, why = len(omission.items), omission.why(read.words, minimum)
    listed = ", ".join(omission.items[:_SHOWN]) + (", ..." if count > _SHOWN else "")
    s = "" if count == 1 else "s"
    if omission.file:
        return f"{omission.file}: {count:,} row{s} dropped ({why}): line{s} {listed}"
    return (
        f"{count:,} {read.words['player' + s]} left out of the {omission.stage} ({why}): {listed}"
    )
