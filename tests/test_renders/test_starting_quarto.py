"""Real Quarto, started as we start it, finds the Python that we name."""

import os
import subprocess
import sys
import venv
from pathlib import Path, PurePosixPath

import pytest

from report.errors import UserError
from report.quarto.find import find_quarto
from report.quarto.launchers import environment_file


@pytest.mark.parametrize("name", ["José O'Brien $HOME #1", "a $HOME ${HOME} #1"])
def test_an_awkward_path_to_python(name, tmp_path):
    venv.create(name, symlinks=os.name != "nt")
    python = tmp_path / name / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    # As on Windows, Python writes to a pipe in a code page unless it is told otherwise.
    next(Path(name).rglob("site-packages")).joinpath("code_page.pth").write_text(
        "import os, sys; sys.stdout.reconfigure(encoding=os.getenv('PYTHONIOENCODING', 'cp1252'))"
    )
    Path("_environment.local").write_bytes(environment_file(python).encode())
    Path("_quarto.yml").write_text("project: {pre-render: step.py, render: ['/*.qmd']}")
    Path("step.py").write_text("import sys; open('ran', 'wb').write(sys.prefix.encode())")
    quarto = find_quarto()
    told = {"QUARTO_PYTHON", "PYTHONIOENCODING"}
    environment = {key: value for key, value in quarto.environment.items() if key not in told}
    subprocess.run([*quarto.command, "render"], env=environment, check=True)
    assert Path(Path("ran").read_text(encoding="utf-8")).samefile(name)


def test_a_path_that_cannot_be_written_is_refused():
    with pytest.raises(UserError, match="quotation mark"):
        environment_file(PurePosixPath("/a'b\"c/python"))


@pytest.mark.skipif(sys.platform == "win32", reason="reads the launcher's shell script")
def test_deno_is_given_the_launchers_options():
    quarto = find_quarto()
    launcher = Path(quarto.executable).read_text(encoding="utf-8")
    options = ",".join(word for word in quarto.command if word.startswith("--"))
    assert [
        each for each in options.replace("--v8-flags=", "").split(",") if each not in launcher
    ] == []
