"""Fetch a public file once, and trust it only with the right checksum."""

from dataclasses import dataclass
from pathlib import Path

from report.digest import sha256
from report.errors import UserError
from report.paths import data_folder
from report.terminal import note


@dataclass(frozen=True)
class Remote:
    url: str
    sha256: str

    @property
    def path(self) -> Path:
        return data_folder() / self.url.rpartition("/")[2]


def fetch(remote: Remote) -> Path:
    path = remote.path
    if path.exists():
        # The folder may be the user's own, so a file that differs is not ours to replace.
        if sha256(path) != remote.sha256:
            raise UserError(
                f"{path} is not the published file: its SHA-256 differs. "
                "Move it away, and it will be downloaded again."
            )
        return path

    import pooch

    note(f"Downloading {remote.url} to {path.parent}, once.")
    pooch.get_logger().setLevel("WARNING")
    try:
        pooch.retrieve(remote.url, f"sha256:{remote.sha256}", path.name, path.parent)
    except OSError as error:
        raise UserError(
            f"Could not download {remote.url} ({type(error).__name__}). "
            f"Check the connection, or save that file as {path}."
        ) from error
    except ValueError as error:
        raise UserError(
            f"{remote.url} arrived with the wrong SHA-256, and was discarded."
        ) from error
    return path
