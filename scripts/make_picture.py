"""Remake the README's picture from the simulated season: make picture"""

import tempfile
from contextlib import chdir
from pathlib import Path

import pypdfium2
from PIL import Image

from report.build.request import make_request
from report.build.run import make_reports

PICTURE = Path(__file__).parents[1] / "docs" / "report.png"
PAGES, GAP = 3, 12


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        with chdir(folder):
            make_reports(make_request({"out": ".", "to": "pdf"}))
        document = pypdfium2.PdfDocument((folder / "report.pdf").read_bytes())
    pages = [document[number].render(scale=1.2).to_pil() for number in range(PAGES)]
    width, height = pages[0].size
    picture = Image.new("RGB", (PAGES * (width + GAP) + GAP, height + 2 * GAP), "#d5d9de")
    for number, page in enumerate(pages):
        picture.paste(page, (GAP + number * (width + GAP), GAP))
    picture.quantize(256, Image.Quantize.FASTOCTREE).save(PICTURE, optimize=True)


if __name__ == "__main__":
    main()
