"""Verdicts, computed as data. The templates put them into words."""
