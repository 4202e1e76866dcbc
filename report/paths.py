"""Where the product's own files and its caches are."""

import os
from importlib.resources import files
from pathlib import Path

import platformdirs

SAMPLES = Path(str(files("report.data")))
TEMPLATES = Path(str(files("report.templates")))


def cache_folder() -> Path:
    return _chosen("SHRINKAGE_CACHE_DIR") or platformdirs.user_cache_path("shrinkage-report")


def data_folder() -> Path:
    return _chosen("SHRINKAGE_DATA_DIR") or cache_folder() / "data"


def _chosen(variable: str) -> Path | None:
    # Neither cmd nor PowerShell expands ~ when it sets a variable.
    chosen = os.environ.get(variable)
    return Path(chosen).expanduser().resolve() if chosen else None
