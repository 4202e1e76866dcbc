"""Quarto's layers of configuration. tests/test_renders checks them against Quarto itself."""

from pathlib import Path

import pytest

from report.errors import UserError
from report.settings.load import load_settings
from report.settings.project import open_project

SET_UP = "metadata-files: [.shrinkage/report.yml]\n"


def write(**files):
    names = {"base": "_quarto.yml", "local": "_quarto.yml.local", "document": "report.qmd"}
    for key, text in files.items():
        Path(names.get(key, f"_quarto-{key}.yaml")).write_text(text, encoding="utf-8")


def test_each_layer_outranks_the_one_before(monkeypatch):
    def titled(name):
        return f"shrinkage: {{title: {name}}}\n"

    write(base=SET_UP + titled("base"), a=titled("a"), b=titled("b"))
    assert load_settings({}).title == "base"
    write(base=SET_UP + titled("base") + "profile: {default: b}")
    assert load_settings({}).title == "b"
    monkeypatch.setenv("QUARTO_PROFILE", "a,b")
    assert load_settings({}).title == "a"
    write(local=titled("local"))
    assert load_settings({}).title == "local"
    write(document=f"---\n{titled('document')}---\n")
    assert load_settings({}).title == "document"
    assert load_settings({"title": "flag"}).title == "flag"


def test_a_group_starts_with_its_first_profile():
    write(base="profile: {group: [[a, b]]}", a="toc: true", b="toc: false")
    assert open_project().options["toc"] is True


def test_options_merge_as_in_quarto():
    write(base="lang: no\ncss: a.css\nmargin: {x: 1cm}", local="css: [b.css]\nmargin: {y: 2cm}")
    expected = {"lang": "no", "css": ["a.css", "b.css"], "margin": {"x": "1cm", "y": "2cm"}}
    assert open_project().options == expected


def test_settings_from_powershell():
    Path("_quarto.yml").write_text("shrinkage:\r\n  title: Åberg\r\n", encoding="utf-16")
    assert load_settings({}).title == "Åberg"


@pytest.mark.parametrize(
    ("date", "as_written"), [("Spring term", "Spring term"), ("today", None), ("2027-01-02", None)]
)
def test_only_a_date_that_quarto_can_read_is_left_to_it(date, as_written):
    write(base=f"date: {date}")
    assert load_settings({}).date == as_written


def test_several_authors():
    assert load_settings({"author": ["A", "B", "C"]}).author == "A, B and C"


def test_a_flag_that_is_not_utf8():
    with pytest.raises(UserError, match="--title is not valid UTF-8"):
        load_settings({"title": b"caf\xe9".decode(errors="surrogateescape")})


def test_any_document_may_be_called_report_qmd():
    write(base="toc: true", document="Notes.")
    assert open_project().documents == []
    write(document="{{< shrinkage finding >}}")
    with pytest.raises(UserError, match="needs `metadata-files"):
        open_project()
