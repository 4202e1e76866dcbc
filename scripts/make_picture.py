"""Remake the README's picture from the simulated samples: make picture"""

import tempfile
from contextlib import chdir
from pathlib import Path

import pypdfium2
from PIL import Image

from report.rendering.plan import make_reports

PICTURE = Path(__file__).parents[1] / "docs" / "report.png"
GAP = 12
SEASON = {"dataset": "simulated-attempts", "difficulty": "distance", "season": "2024"}


def pages_of(flags: dict[str, str], file: str, *phrases: str) -> list[Image.Image]:
    """The first page that has each phrase."""
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        make_reports({**flags, "to": "pdf"})
        document = pypdfium2.PdfDocument(Path("reports", file).read_bytes())
    texts = [page.get_textpage().get_text_range() for page in document]
    numbers = [next(n for n, text in enumerate(texts) if phrase in text) for phrase in phrases]
    return [document[number].render(scale=1.2).to_pil() for number in numbers]


def main() -> None:
    pages = pages_of({}, "report.pdf", "Finding", "Estimates against outcomes")
    pages += pages_of(SEASON, "2024.pdf", "Finding")
    width, height = pages[0].size
    picture = Image.new("RGB", (len(pages) * (width + GAP) + GAP, height + 2 * GAP), "#d5d9de")
    for number, page in enumerate(pages):
        picture.paste(page, (GAP + number * (width + GAP), GAP))
    picture.quantize(256, Image.Quantize.FASTOCTREE).save(PICTURE, optimize=True)


if __name__ == "__main__":
    main()
