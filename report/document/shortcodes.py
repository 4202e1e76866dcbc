"""The shortcodes by which a document asks for parts, values and other files."""

import re


def _calls(shortcode: str) -> re.Pattern[str]:
    """Three braces print a shortcode and do not call it."""
    return re.compile(rf"""(?<!\{{)\{{\{{<\s*{shortcode}\s+["']?(.*?)["']?\s*>\}}\}}""")


PART = _calls("shrinkage")
VALUE = _calls("var")
INCLUDE = _calls("include")
COMMENT = re.compile(r"(?s)<!--.*?-->")
