"""Read users' files into seasons. Nothing after this package knows the file's layout."""

from report.reading.inputs import read_input

__all__ = ["read_input"]
