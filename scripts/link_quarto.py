"""Make plain `quarto` work in this Python environment when the machine has no Quarto of its own."""

import sys
from pathlib import Path

from report.quarto.find import find_quarto, install_folder
from report.quarto.launchers import batch_file, link_target, shell_script
from report.terminal import guarded


def link() -> int:
    quarto = find_quarto()
    if not Path(quarto.executable).is_relative_to(install_folder().resolve()):
        return 0
    if sys.platform == "win32":
        name, text = "quarto.cmd", batch_file(quarto.executable)
    else:
        name, text = "quarto", shell_script(quarto.executable, quarto.variables)
    script = Path(sys.executable).with_name(name)
    if not script.exists() or link_target(script):
        script.write_bytes(text.encode())
        script.chmod(0o755)
    return 0


if __name__ == "__main__":
    raise SystemExit(guarded(link))
