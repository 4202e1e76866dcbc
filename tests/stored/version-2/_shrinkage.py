"""Quarto runs this file to make the reports. The settings are in _quarto.yml."""

import sys

# Your own report.py or estimators.py in this folder must not hide the installed ones.
del sys.path[0]
try:
    from report.quarto.hook import pre_render
except ImportError:
    sys.exit("This Python lacks shrinkage-report. Run `shrinkage quarto render` instead.")
sys.exit(pre_render())
