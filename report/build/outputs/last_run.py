"""What the last run left and said, so that the same run again can end before reading its data."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path

from report.build.outputs.record import PRIVATE


def remember_run(out: Path, key: str, names: Iterable[str], notes: Sequence[str]) -> None:
    """Call this last, with the ledger still locked. `names` are relative to `out`."""
    files = {name: _signature(out / name) for name in names}
    _file(out).write_text(json.dumps({"key": key, "files": files, "notes": list(notes)}))


def recall_run(out: Path, key: str) -> list[str] | None:
    """The last run's notes, if it had this key and its files are as it left them."""
    try:
        match json.loads(_file(out).read_bytes()):
            case {"key": last, "files": dict(files), "notes": list(notes)} if last == key:
                if all(_signature(out / name) == then for name, then in files.items()):
                    return [str(each) for each in notes]
    except (OSError, ValueError, RecursionError):
        pass  # This is only a shortcut: the full run finds out what is wrong.
    return None


def up_to_date(reports: int, out: Path) -> str:
    return f"{'1 report is' if reports == 1 else f'{reports} reports are'} up to date in {out}."


def forget_run(out: Path) -> None:
    _file(out).unlink(missing_ok=True)


def _file(out: Path) -> Path:
    return out / PRIVATE / "last-run.json"


def _signature(path: Path) -> list[int] | None:
    if not path.exists():
        return None
    status = path.stat()
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]
