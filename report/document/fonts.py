"""Find fonts for the characters in a report, because Typst prints boxes without a warning."""

import unicodedata
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import matplotlib
from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

_BUNDLED = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")
_EAST_ASIAN = ("CJK", "HANGUL", "HIRAGANA", "KATAKANA", "IDEOGRAPHIC", "FULLWIDTH", "HALFWIDTH")


@dataclass(frozen=True)
class Fonts:
    """The fonts that a report needs, the folders that hold them, and the characters none has."""

    families: list[str]
    folders: list[Path]
    missing: str

    @property
    def warning(self) -> str:
        """What to tell the user about the missing characters."""
        return (
            f"Warning: no font on this machine has {self.missing[:12]}, so they print as boxes. "
            f"Install {' and '.join(self.to_install)}, and run this again."
        )

    @property
    def to_install(self) -> list[str]:
        """The names of free fonts that have the missing characters."""
        return sorted({_noto_font(character) for character in self.missing})


def fonts_for(text: str) -> Fonts:
    """Matplotlib's DejaVu Sans, and as many of this machine's fonts as the text needs besides."""
    wanted = set(filter(_needs_a_font, set(text)))
    families = ["DejaVu Sans"]
    folders = [_BUNDLED.parent]
    wanted -= _covered(_BUNDLED, wanted)
    for path in _system_fonts() if wanted else ():
        if found := _covered(path, wanted):
            font_manager.fontManager.addfont(path)
            families.append(FT2Font(str(path)).family_name)
            folders.append(path.parent)
            wanted -= found
        if not wanted:
            break
    return Fonts(families, folders, "".join(sorted(wanted)))


def _needs_a_font(character: str) -> bool:
    """Every font has ASCII, and spaces, format characters and variation selectors have no shape."""
    if character.isascii() or unicodedata.category(character) in ("Cf", "Zs"):
        return False
    return "VARIATION" not in unicodedata.name(character, "")


@cache
def _system_fonts() -> list[Path]:
    """This machine's fonts, regular faces first, less any last-resort font of labelled boxes."""
    paths = [Path(p) for p in font_manager.findSystemFonts() if "lastresort" not in p.lower()]
    return sorted(paths, key=lambda path: ("regular" not in path.name.lower(), path.name))


def _covered(path: Path, characters: set[str]) -> set[str]:
    """Those of the characters that a font file has."""
    try:
        font = FT2Font(str(path))
    except (RuntimeError, OSError):
        return set()
    return {c for c in characters if font.scalable and font.get_char_index(ord(c))}


def _noto_font(character: str) -> str:
    script = unicodedata.name(character, "").partition(" ")[0]
    if script.startswith(_EAST_ASIAN):
        return "Noto Sans CJK"
    is_letter = script and unicodedata.category(character)[0] in "LM"
    return f"Noto Sans {script.title()}" if is_letter else "Noto Emoji or Noto Sans Symbols 2"
