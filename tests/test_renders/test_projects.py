"""The ways in: a clone, a project of one's own, a wheel, and a machine without Quarto."""

import os
import shutil
import site
import subprocess
import sys
from pathlib import Path

import pytest
from support import COMMAND, ROOT, html_text, pdf_text, plain_quarto, require_repeatable_pdf, run

from report.quarto import find


@pytest.fixture
def clone(tmp_path):
    """The files that git knows of, as they are now, committed in another folder."""
    if not (shutil.which("git") and (ROOT / ".git").exists()):
        pytest.skip("needs git, and a clone")
    listed = run(["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"], ROOT)
    folder = tmp_path / "my clöne"
    for name in filter(lambda name: (ROOT / name).is_file(), listed.out.split("\0")):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    for command in ("init", "add --all", "-c user.name=t -c user.email=t@example.org commit -m t"):
        run(["git", *command.split()], folder)
    return folder


def test_plain_quarto_render_leaves_a_clone_clean(clone):
    plain_quarto(clone, "render", QUARTO_PYTHON=sys.executable)
    assert "This data is simulated" in pdf_text(clone / "reports" / "report.pdf")
    assert "This data is simulated" in html_text(clone / "reports" / "report.html")
    assert run(["git", "status", "--porcelain"], clone).out == ""


def test_a_mistake_in_the_settings_stops_quarto_without_a_trace(shrinkage):
    shrinkage("init", "project")
    config = Path("project/_quarto.yml")
    config.write_text(config.read_text().replace("# author", "autor"))
    failed = plain_quarto("project", "render", check=False)
    assert failed.status == 1 and "Did you mean 'author'" in failed.err
    assert "Traceback" not in failed.err and "Stack trace" not in failed.err


def test_a_read_only_wheel_gives_the_same_report(clone, sample, tmp_path):
    require_repeatable_pdf()
    run([sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path], clone)
    shutil.rmtree(clone / "build")
    target = tmp_path / "site"
    wheel = next(tmp_path.glob("*.whl"))
    run([sys.executable, "-m", "pip", "install", "--no-deps", "--target", target, wheel], tmp_path)
    for path in target.rglob("*"):
        path.chmod(0o555)
    # -S leaves out the hook through which an editable install would supply missing files.
    python = [sys.executable, "-S", "-B", "-m", "report"]
    paths = {"PYTHONPATH": os.pathsep.join([str(target), *site.getsitepackages()])}
    before = sorted(target.rglob("*"))
    run([*python, "init", "project"], tmp_path, **paths)
    run(
        [*python, "report", "--to", "html,pdf,docx"],
        tmp_path,
        **paths,
        SOURCE_DATE_EPOCH=1700000000,
    )
    for name in ("report.html", "report.pdf"):
        assert (tmp_path / "reports" / name).read_bytes() == (sample / name).read_bytes()
    assert sorted(target.rglob("*")) == before


def without_quarto():
    folders = os.environ["PATH"].split(os.pathsep)
    return os.pathsep.join(f for f in folders if not shutil.which("quarto", path=f))


@pytest.mark.skipif(not os.environ.get("CI"), reason="downloads Quarto; set CI=true to run it")
def test_two_first_runs_at_once_after_an_interrupted_install(tmp_path, monkeypatch, network):
    monkeypatch.setenv("SHRINKAGE_CACHE_DIR", str(tmp_path / "cäche folder"))
    monkeypatch.setenv("PATH", without_quarto())
    (find.install_folder() / "bin").mkdir(parents=True)
    (find.install_folder() / "bin" / "quarto").write_text("half a file")
    runs = [subprocess.Popen([*COMMAND, "report"], stderr=subprocess.PIPE, text=True) for _ in "ab"]
    logs = "".join(each.communicate()[1] for each in runs)
    assert [each.returncode for each in runs] == [0, 0], logs
    assert (logs.count("Quarto is installed"), logs.count("Wrote")) == (1, 1)
    assert "Finding" in pdf_text("reports/report.pdf")
    shutil.rmtree(find.install_folder())


@pytest.mark.skipif(os.name == "nt", reason="the stand-in for Quarto is a shell script")
def test_an_old_quarto_is_passed_over_and_a_failed_install_says_what_to_do(shrinkage, monkeypatch):
    Path("quarto").write_text("#!/bin/sh\necho 1.4.557\n")
    Path("quarto").chmod(0o755)
    Path("not a folder").touch()
    monkeypatch.setenv("PATH", str(Path.cwd()))
    monkeypatch.setenv("SHRINKAGE_CACHE_DIR", "not a folder")
    done = shrinkage("report")
    assert done.status == 1 and "Traceback" not in done.err
    assert "1.4.557 is older than" in done.err and "quarto.org" in done.err
