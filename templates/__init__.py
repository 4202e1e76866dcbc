"""The report's prose and look. This file only makes the folder importable."""
