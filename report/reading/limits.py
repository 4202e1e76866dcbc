"""The stated limits on input."""

from pathlib import Path

from report.errors import UserError

LIMITS = {
    "bytes": 2_000_000_000,
    "rows": 20_000_000,
    "players in a season": 2_000_000,
    "seasons": 500,
}


def check_limit(path: Path, what: str, found: int) -> None:
    if found > LIMITS[what]:
        raise UserError(
            f"{path}: {found:,} {what}, and the limit is {LIMITS[what]:,}. Divide the file."
        )
