"""What a report's files are called."""

import re
import unicodedata
from collections.abc import Sequence

OVERVIEW = "overview"
MAX_STEM = 50
_RESERVED = {OVERVIEW, "con", "prn", "aux", "nul"} | {
    f"{device}{number}" for device in ("com", "lpt") for number in range(10)
}


def file_stems(names: Sequence[str | None]) -> list[str]:
    """Names that are safe and distinct on every file system, including those blind to case."""
    stems, taken = [], set(_RESERVED)
    for name in names:
        base = re.sub(r"\W+", "-", unicodedata.normalize("NFC", name or "report"))
        base = base[:MAX_STEM].strip("-") or "season"
        stem, number = base, 1
        while stem.casefold() in taken:
            number += 1
            stem = f"{base}-{number}"
        taken.add(stem.casefold())
        stems.append(stem)
    return stems
