"""Install conda-forge's Quarto into the user's cache."""

import asyncio
import shutil
from pathlib import Path

import rattler
from filelock import FileLock

from report.quarto.find import INSTALLED_MARK, INSTALLED_SERIES, install_folder
from report.terminal import note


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
        (prefix / INSTALLED_MARK).touch()
        note("[3/3] Quarto is installed.")


async def _solve_and_install(prefix: Path, downloads: Path) -> None:
    note("[1/3] Finding the packages.")
    records = await rattler.solve(
        ["conda-forge"],
        [f"quarto {INSTALLED_SERIES}.*"],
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
