"""Quarto runs this file to make the reports. The settings are in _quarto.yml."""

import sys

# Your own report.py or estimators.py in this folder must not hide the installed ones.
del sys.path[0]
try:
    from report.quarto.hook import pre_render
except ImportError:
    import re
    from pathlib import Path

    stored = Path("_environment.local")
    text = stored.read_text(encoding="utf-8") if stored.exists() else ""
    usual = re.search(r"QUARTO_PYTHON=.(.*).", text)
    select = usual[1] if usual and Path(usual[1]).exists() else "the one that has it"
    sys.exit(
        f"Error: Quarto is using {sys.executable}, a Python that lacks shrinkage-report. "
        f"In your editor, select {select} as the Python interpreter. "
        "In a terminal, run `shrinkage quarto render`."
    )
sys.exit(pre_render())
