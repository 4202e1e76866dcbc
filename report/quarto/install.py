"""Install conda-forge's Quarto into the user's cache."""

import asyncio
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import rattler
from filelock import FileLock

from report.errors import UserError
from report.quarto.conda import SERIES
from report.quarto.find import INSTALLED_MARK, install_folder, quarto_in
from report.terminal import note

_TRIAL = "---\nformat: {html: {minimal: true}, typst: default}\n---\n\nIt works.\n"


def install(prefix: Path) -> None:
    """Safe to interrupt and to run twice at once: only a marked folder counts as installed."""
    prefix.parent.mkdir(parents=True, exist_ok=True)
    note(f"Installing Quarto from conda-forge into {prefix}, once (about 120 MB to download).")
    with FileLock(prefix.with_name(prefix.name + ".lock")):
        if (prefix / INSTALLED_MARK).exists():
            return
        downloads = prefix.with_name(prefix.name + ".downloads")
        for leftover in (prefix, downloads):
            shutil.rmtree(leftover, ignore_errors=True)
        asyncio.run(_solve_and_install(prefix, downloads))
        shutil.rmtree(downloads, ignore_errors=True)
        note("[3/3] Trying it on a small document.")
        try_a_render(prefix)
        (prefix / INSTALLED_MARK).touch()
        note("Quarto is installed.")


def try_a_render(prefix: Path) -> None:
    """`quarto --version` would prove nothing: it starts none of Deno, Pandoc and Typst."""
    quarto = quarto_in(prefix)
    if not quarto:
        raise UserError(f"{prefix} has no Quarto.")
    # An enclosing `quarto render` has set these for its own project.
    environment = {k: v for k, v in quarto.environment.items() if not k.startswith("QUARTO_")}
    with TemporaryDirectory(prefix="shrinkage-", ignore_cleanup_errors=True) as folder:
        Path(folder, "trial.qmd").write_text(_TRIAL)
        done = subprocess.run(
            [*quarto.command, "render", "trial.qmd"],
            cwd=folder,
            env={**environment, **quarto.variables},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        if not all(Path(folder, name).exists() for name in ("trial.html", "trial.pdf")):
            raise UserError(f"Quarto could not render a small document. {done.stderr[-600:]}")


async def _solve_and_install(prefix: Path, downloads: Path) -> None:
    note("[1/3] Finding the packages.")
    records = await rattler.solve(
        ["conda-forge"],
        [f"quarto {SERIES}.*"],
        gateway=rattler.Gateway(cache_dir=downloads / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    note(f"[2/3] Downloading {len(records)} packages.")
    await rattler.install(records, prefix, cache_dir=downloads / "packages", show_progress=True)


if __name__ == "__main__":
    try:
        install(install_folder())
    except KeyboardInterrupt:
        raise SystemExit(130) from None
    except Exception as error:
        # rattler's errors share no base class. The caller says how to install Quarto by hand.
        raise SystemExit(f"The install failed: {' '.join(str(error).split())}") from None
