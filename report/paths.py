"""Where the product's own files and its caches are."""

import os
from importlib.resources import files
from pathlib import Path

import platformdirs

SAMPLES = Path(str(files("report.data")))
TEMPLATES = Path(str(files("report.templates")))


def cache_folder() -> Path:
    chosen = os.environ.get("SHRINKAGE_CACHE_DIR")
    return Path(chosen).resolve() if chosen else platformdirs.user_cache_path("shrinkage-report")


def data_folder() -> Path:
    return Path(os.environ.get("SHRINKAGE_DATA_DIR") or cache_folder() / "data")
