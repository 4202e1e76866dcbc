"""The software that made a report."""

import platform
from importlib.metadata import version

from report.version import VERSION


def versions(quarto_version: str) -> dict[str, str]:
    libraries = ("NumPy", "SciPy", "Matplotlib")
    return {
        "shrinkage-report": VERSION,
        "Python": platform.python_version(),
        **{name: version(name) for name in libraries},
        "Quarto": quarto_version,
    }
