"""What pyproject.toml cannot say: every package that is found, and two that are named."""

from setuptools import find_namespace_packages, setup

FOUND = find_namespace_packages(include=["estimators", "estimators.*", "report", "report.*"])
setup(packages=[*FOUND, "report.data", "report.templates"])
