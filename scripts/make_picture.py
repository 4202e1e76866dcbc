"""Remake the manual's pictures from simulated data: make picture"""

import re
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import pypdfium2
from PIL import Image

DOCS = Path(__file__).parents[1] / "docs"
GAP = 12
GREY = "#d5d9de"


def shrinkage(command: str, folder: Path) -> None:
    subprocess.run([sys.executable, "-m", "report", *command.split()], cwd=folder, check=True)


def blocks_of(page: str, language: str) -> list[str]:
    """The code blocks in one language, from a page of the manual."""
    return re.findall(rf"(?s)```{language}\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"))


def pages_with(pdf: Path, *phrases: str) -> list[Image.Image]:
    """For each phrase, a picture of the first page that has it."""
    document = pypdfium2.PdfDocument(pdf.read_bytes())
    texts = [" ".join(page.get_textpage().get_text_range().split()) for page in document]
    pictures = []
    for phrase in phrases:
        number = next(number for number, text in enumerate(texts) if phrase in text)
        pictures.append(document[number].render(scale=1.2).to_pil())
    return pictures


def save_side_by_side(pages: Sequence[Image.Image], name: str) -> None:
    width, height = pages[0].size
    picture = Image.new("RGB", (len(pages) * (width + GAP) + GAP, height + 2 * GAP), GREY)
    for number, page in enumerate(pages):
        picture.paste(page, (GAP + number * (width + GAP), GAP))
    small = picture.quantize(256, Image.Quantize.FASTOCTREE)
    small.save(DOCS / "pictures" / f"{name}.png", optimize=True)


def student(folder: Path) -> list[Image.Image]:
    """The blank lab, with the functions and the answer that the student's walk-through writes."""
    shrinkage("init my-lab --blank", folder)
    mle_and_slip, mean = blocks_of("student.md", "python")
    (answer,) = blocks_of("student.md", "markdown")
    lab = folder / "my-lab"
    mle = mle_and_slip.partition("def mean")[0]
    (lab / "answers.py").write_text(f"import numpy as np\n\n\n{mle}{mean}", encoding="utf-8")
    document = (lab / "report.qmd").read_text(encoding="utf-8")
    (lab / "report.qmd").write_text(document.replace("<!-- Your answer. -->", answer, 1), "utf-8")
    shrinkage("report --to pdf", lab)
    return pages_with(lab / "reports" / "report.pdf", "The mean has a loss", "Figure 1:")


def instructor(folder: Path) -> list[Image.Image]:
    shrinkage("report --variant s101 --out key --to pdf", folder)
    return pages_with(folder / "key" / "report.pdf", "Finding", "Table 2:")


def analyst(folder: Path) -> list[Image.Image]:
    (hospitals,) = blocks_of("analyst.md", "csv")
    (folder / "hospitals.csv").write_text(hospitals, encoding="utf-8")
    shrinkage("report hospitals.csv --to pdf", folder)
    kickers = "--dataset simulated-attempts --difficulty distance --season 2024"
    shrinkage(f"report {kickers} --out kickers --to pdf", folder)
    reports = folder / "reports" / "report.pdf", folder / "kickers" / "2024.pdf"
    return [page for report in reports for page in pages_with(report, "Finding")]


def main() -> None:
    for walk_through in (student, instructor, analyst):
        with tempfile.TemporaryDirectory() as scratch:
            save_side_by_side(walk_through(Path(scratch)), walk_through.__name__)


if __name__ == "__main__":
    main()
