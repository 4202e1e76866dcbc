"""What an install brings: every package that is imported, and every file that is read."""

import ast
import re
import shutil
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from support import ROOT, run

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
EXTRAS = PROJECT["optional-dependencies"]
INSTALLED_AS = {
    "estimators": "estimators",
    "report": "report",
    "data": "report/data",
    "templates": "report/templates",
}
OURS = {"estimators", "report", "benchmarks", *(path.stem for path in ROOT.glob("tests/**/*.py"))}


def declared(*groups):
    names = {canonicalize_name(Requirement(line).name) for group in groups for line in group}
    return names - {PROJECT["name"]}


@pytest.fixture(scope="module")
def imported():
    distributions = packages_distributions()

    def under(*folders):
        modules = set()
        for path in (path for folder in folders for path in (ROOT / folder).rglob("*.py")):
            for node in ast.walk(ast.parse(path.read_bytes())):
                if isinstance(node, ast.Import):
                    modules |= {alias.name.partition(".")[0] for alias in node.names}
                elif isinstance(node, ast.ImportFrom) and not node.level:
                    modules.add(node.module.partition(".")[0])
        outside = modules - OURS - sys.stdlib_module_names
        return {canonicalize_name(distributions.get(name, [name])[0]) for name in outside}

    return under


@pytest.mark.slow
def test_the_dependencies_are_exactly_what_the_product_imports(imported):
    run_by_students = {"pytest"}
    assert imported("report", "estimators") | run_by_students == declared(PROJECT["dependencies"])


@pytest.mark.slow
def test_whatever_the_tests_and_scripts_import_is_declared(imported):
    everything = declared(PROJECT["dependencies"], *EXTRAS.values())
    assert imported("tests", "scripts", "benchmarks") - everything == set()


def test_every_requirement_is_pinned_within_its_bounds():
    text = (ROOT / "constraints.txt").read_text(encoding="utf-8")
    pins = {canonicalize_name(name): pin for name, pin in re.findall(r"(?m)^(\S+)==(\S+)", text)}
    for group in (PROJECT["dependencies"], *EXTRAS.values()):
        for requirement in map(Requirement, group):
            if requirement.name != PROJECT["name"]:
                assert pins[canonicalize_name(requirement.name)] in requirement.specifier


@pytest.mark.slow
def test_a_wheel_has_every_file_even_in_a_new_folder():
    for folder in INSTALLED_AS:
        shutil.copytree(ROOT / folder, folder, ignore=shutil.ignore_patterns("__pycache__", ".*"))
    for name in ("pyproject.toml", "setup.py", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, name)
    for name in ("report/new/a/b.py", "estimators/new/__init__.py", "templates/new/_a/b.lua"):
        Path(name).parent.mkdir(parents=True)
        Path(name).touch()
    wanted = {
        f"{place}/{path.relative_to(folder).as_posix()}"
        for folder, place in INSTALLED_AS.items()
        for path in Path(folder).rglob("*.*")
    }
    # The wheel is built from the source archive, so that is checked too.
    run([sys.executable, "-P", "-m", "build", "--no-isolation"], Path())
    with zipfile.ZipFile(next(Path("dist").glob("*.whl"))) as wheel:
        packed = {name for name in wheel.namelist() if ".dist-info/" not in name}
    assert packed | {"report/data/README.md"} == wanted
