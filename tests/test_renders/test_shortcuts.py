"""What a render skips for our own words must be something that they never need."""

import re
import subprocess

import pytest
from support import ROOT, html_text, make_report, plain_quarto

from report.cli.init import create_project
from report.paths import TEMPLATES
from report.quarto.find import find_quarto

BIBLIOGRAPHY = TEMPLATES / "references.bib"


def pandoc(text, *options):
    quarto = find_quarto()
    command = [*quarto.command, "pandoc", *map(str, options)]
    return subprocess.run(
        command, input=text, env=quarto.environment, capture_output=True, check=True, text=True
    ).stdout


def test_our_citation_style_prints_our_sources_as_pandocs_default_does():
    if find_quarto().version.startswith(("1.7.", "1.8.")):
        pytest.skip("an older Pandoc has an older edition of its style")
    keys = re.findall(r"(?m)^@\w+\{(\w+),", BIBLIOGRAPHY.read_text("utf-8"))
    text = " ".join(f"@{k}; [see @{k}, p. 3; @{keys[0]}, sec. 2]; [-@{k}]." for k in keys[1:])
    options = "--citeproc", "--bibliography", BIBLIOGRAPHY
    default = pandoc(text, *options)
    assert default.count('class="csl-entry"') == len(keys)
    assert pandoc(text, *options, "--csl", TEMPLATES / "extension" / "references.csl") == default


def test_a_source_of_the_users_gets_the_full_style(tmp_path):
    create_project(tmp_path, blank=False)
    (tmp_path / "mine.bib").write_text(
        "@book{mine, editor = {Editor, An}, title = {Rates}, edition = {2}, year = {2001}}"
    )
    (tmp_path / "report.qmd").write_text(
        "---\nbibliography: mine.bib\n---\n\n@mine and @brown2008 {{< var players >}}.\n"
    )
    plain_quarto(tmp_path, "render", "--to", "html")
    assert "Editor, An, ed. 2001. Rates. 2nd ed." in html_text(tmp_path / "reports/report.html")


def test_pandoc_can_read_every_formula_of_ours():
    texts = [path.read_text("utf-8") for path in (ROOT / "tests" / "snapshots").rglob("*.*md")]
    text = "\n\n".join(re.sub(r"(?s)\A---\n.*?\n---\n", "", each) for each in texts)
    native = pandoc(text, "--to", "json")
    assert native.count('"t":"Math"') > 100 and '["tex",' not in native
    # A formula that Pandoc cannot read is left as its source, in a span.
    unread = '<span class="math '
    assert unread in pandoc("$\\nosuch{x}$", "--mathml", "--wrap=none")
    assert unread not in pandoc(text, "--mathml", "--wrap=none")


def test_the_users_style_is_kept_for_our_sources(tmp_path):
    create_project(tmp_path, blank=False)
    ours = (TEMPLATES / "extension" / "references.csl").read_text("utf-8")
    (tmp_path / "mine.csl").write_text(ours.replace('"(" suffix=")" d', '"[" suffix="]" d'))
    (tmp_path / "report.qmd").write_text(
        "---\ncsl: mine.csl\n---\n\n[@brown2008] {{< var players >}}"
    )
    plain_quarto(tmp_path, "render", "--to", "html")
    assert "[Brown 2008] 197" in html_text(tmp_path / "reports/report.html")


@pytest.mark.parametrize("has_document", [True, False])
@pytest.mark.parametrize("file", ["commentary/finding.md", "templates/sections/finding.md.j2"])
def test_latex_is_converted_in_a_part_that_has_the_users_words(tmp_path, file, has_document):
    create_project(tmp_path, blank=False)
    (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / file).write_text("A \\textbf{bold claim} of mine.")
    if not has_document:
        (tmp_path / "report.qmd").unlink()
    make_report(tmp_path, "--to", "html")
    assert "A bold claim of mine" in html_text(tmp_path / "reports/report.html")
