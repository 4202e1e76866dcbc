"""Finding Quarto, in made-up installs that are laid out as each system's real one is."""

import os
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from report.errors import UserError
from report.quarto import conda, find
from report.quarto.launchers import batch_file, link_target, shell_script

posix_only = pytest.mark.skipif(os.name == "nt", reason="the stand-in is a shell script")
SUFFIX = ".exe" if os.name == "nt" else ""


def write(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    path.chmod(0o755)
    return path


def conda_install(prefix, version="1.9.38", root="", launcher="quarto" + SUFFIX):
    write(prefix / f"conda-meta/quarto-{version}-0.json")
    write(prefix / root / "share/quarto/version", version)
    write(prefix / root / "lib/deno_dom.dll")
    write(prefix / root / f"bin/deno{SUFFIX}")
    return write(prefix / root / "bin" / launcher)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """A machine with no Quarto."""
    folder = tmp_path.resolve() / "José O'Brien [2]"
    monkeypatch.setenv("SHRINKAGE_CACHE_DIR", str(folder / "cache"))
    monkeypatch.setenv("PATH", str(folder / "bin"))
    monkeypatch.delenv("QUARTO_BIN_PATH", raising=False)
    return folder


@pytest.fixture
def nothing_is_run(monkeypatch):
    monkeypatch.setattr(subprocess, "run", lambda command, **_: pytest.fail(f"ran {command}"))


def test_an_official_install_is_described_by_its_files(home, nothing_is_run):
    launcher = write(home / f"bin/quarto{SUFFIX}")
    write(home / "share/version", "1.10.2\n")
    quarto = find.find_quarto()
    assert (Path(*quarto.command), quarto.version) == (launcher, "1.10.2")
    assert quarto.share == home / "share"


def test_the_windows_launcher_is_never_started(home, nothing_is_run, monkeypatch):
    launcher = conda_install(home, root="Library", launcher="quarto.cmd")
    with monkeypatch.context() as patch:
        patch.setattr(conda, "sys", type("sys", (), {"platform": "win32"}))
        quarto = find.quarto_at(launcher)
    assert Path(quarto.command[0]) == launcher.with_name(f"deno{SUFFIX}")
    assert quarto.command[-1] == str(launcher.with_name("quarto.js"))
    assert quarto.share == home / "Library/share/quarto"
    assert quarto.environment["DENO_DOM_PLUGIN"] == str(home / "Library/lib/deno_dom.dll")
    assert quarto.environment["PATH"].endswith(str(launcher.parent))


def test_another_series_of_that_launcher_is_passed_over(home, nothing_is_run, capsys):
    launcher = conda_install(home / "conda", "1.8.27", "Library", "quarto.cmd")
    write(home / f"bin/quarto{SUFFIX}", batch_file(str(launcher)))
    conda_install(find.install_folder())
    write(find.install_folder() / find.INSTALLED_MARK)
    assert find.find_quarto().version == "1.9.38"
    assert "1.8.27 from conda-forge cannot start" in capsys.readouterr().err


@pytest.mark.parametrize("script", [batch_file, lambda path: shell_script(path, {"A": "b c"})])
def test_our_link_is_followed_without_being_run(script, home, nothing_is_run):
    launcher = conda_install(home / "conda")
    write(home / f"bin/quarto{SUFFIX}", script(str(launcher)))
    assert find.find_quarto().executable == str(launcher)


def test_the_link_for_cmd_reads_the_same_in_every_code_page(home):
    text = batch_file(r"C:\Users\José 山田\quarto.cmd")
    assert text.isascii() and text.count("\n") == text.count("\r\n")
    assert link_target(write(home / "quarto.cmd", text)) == Path(r"C:\Users\José 山田\quarto.cmd")


@posix_only
def test_the_link_for_a_shell_passes_on_its_words(home):
    launcher = write(home / "$launcher", '#!/bin/sh\nprintf "%s|" "$A" "$@"')
    link = write(home / "link", shell_script(str(launcher), {"A": "it's $B"}))
    assert subprocess.check_output([link, "a b", "c"]) == b"it's $B|a b|c|"


@posix_only
def test_a_wrapper_is_asked_where_its_files_are(home):
    write(home / "elsewhere/version", "1.8.27")
    write(home / "bin/quarto", f'#!/bin/sh\necho bin; echo "{home}/elsewhere"')
    quarto = find.find_quarto()
    assert (quarto.version, quarto.share) == ("1.8.27", home / "elsewhere")


@pytest.mark.parametrize("text", ["not a program", batch_file("/gone"), "#!/bin/sh\necho no"])
def test_a_broken_quarto_is_no_quarto(text, home):
    assert find.quarto_at(write(home / "bin/quarto", text)) is None


@pytest.mark.parametrize(
    ("system", "advice"), [("linux-aarch64", "Linux Arm64"), ("win-arm64", "Windows package")]
)
def test_where_conda_forge_has_no_quarto_nothing_is_tried(
    system, advice, nothing_is_run, monkeypatch
):
    monkeypatch.setattr(sysconfig, "get_platform", lambda: system)
    with pytest.raises(UserError, match=f"none for {system}.*{advice}.*quarto.org"):
        find.find_quarto()


@pytest.mark.parametrize("system", ["linux-x86_64", "win-amd64", "macosx-11.0-arm64"])
def test_elsewhere_the_installer_is_started(system, monkeypatch):
    started = []
    monkeypatch.setattr(sysconfig, "get_platform", lambda: system)
    monkeypatch.setattr(subprocess, "run", lambda command, **_: started.append(command))
    with pytest.raises(UserError, match="no working copy"):
        find.find_quarto()
    assert started == [[sys.executable, "-P", "-m", "report.quarto.install"]]


@posix_only
def test_an_install_that_cannot_render_is_not_marked_as_finished(monkeypatch):
    from report.quarto import install

    async def download(prefix, downloads):
        conda_install(prefix)
        write(prefix / "bin/deno", "#!/bin/sh\necho cannot start >&2")

    monkeypatch.setattr(install, "_solve_and_install", download)
    with pytest.raises(UserError, match="cannot start"):
        install.install(find.install_folder())
    assert not (find.install_folder() / find.INSTALLED_MARK).exists()
