import base64
from pathlib import Path

import pytest

from report.rendering import bypass

ROWS = "<tr><td>\\1 é</td></tr>\n" * 200


def block(html):
    return f"```{{=html}}\n{html}\n```\n"


def test_what_is_taken_out_comes_back_whole():
    Path("plot.svg").write_text("<svg/>")
    table = f'<table data-quarto-disable-processing="true">{ROWS}</table>'
    text = f"{block('<hr>')}\n{block(table)}\n![A plot]({Path.cwd().name}/plot.svg)"
    light, _, pieces = bypass.take_out(text, {}, Path.cwd(), None)
    assert len(light) < 120 and block("<hr>") in light
    figure = f"data:image/svg+xml;base64,{base64.b64encode(b'<svg/>').decode()}"
    expected = text.replace(f"{Path.cwd().name}/plot.svg", figure)
    assert bypass.put_back(light.encode(), pieces).decode() == expected


@pytest.mark.parametrize("html", ["<table>", '<img src="a.png">', "{{< var a >}}"])
def test_what_quarto_would_change_stays(html):
    assert bypass.take_out(block(html + ROWS), {}, Path.cwd(), None)[0] == block(html + ROWS)
