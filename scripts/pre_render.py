"""Quarto's step before and after a render in this checkout. It runs on any Python."""

import os
import shutil
import subprocess
import sys
from pathlib import Path


def main() -> int:
    try:
        from report.quarto.hook import pre_render
    except ImportError:
        return run_in_own_environment()
    return pre_render()


def run_in_own_environment() -> int:
    environment = Path(__file__).resolve().parents[1] / ".venv"
    python = environment / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if Path(sys.prefix).resolve() != environment:
        if shutil.which("make") and os.name != "nt":
            subprocess.run(["make", "--no-print-directory", "--silent", "python"], stdout=2)
        if python.exists():
            return subprocess.run([python, __file__, *sys.argv[1:]]).returncode
    print("Error: shrinkage-report is not installed. Run `pip install .` first.", file=sys.stderr)
    return 1


if __name__ == "__main__":
    raise SystemExit(main())
