from pathlib import Path

import pytest

from report.build.outputs import Ledger
from report.errors import UserError

OUT = Path("out")


def publish(text, names=("a.pdf",), retire=()):
    Path("made").write_text(text)
    with Ledger(OUT).locked() as ledger:
        ledger.publish(dict.fromkeys(names, Path("made")), text, retire)


def contents():
    return {path.name: path.read_text() for path in OUT.iterdir() if path.is_file()}


def is_current(fingerprint):
    with Ledger(OUT).locked() as ledger:
        return ledger.is_current("a.pdf", fingerprint)


def test_current_means_the_same_inputs_and_the_same_file():
    publish("one")
    assert (is_current("one"), is_current("two")) == (True, False)
    (OUT / "a.pdf").unlink()
    assert not is_current("one")


def test_a_file_that_we_did_not_write_is_never_touched():
    OUT.mkdir()
    (OUT / "a.csv").write_text("mine")
    with pytest.raises(UserError, match="did not write it"):
        publish("one", ["a.pdf", "a.csv"])
    publish("one", retire=["a.csv"])
    assert contents() == {"a.csv": "mine", "a.pdf": "one"}


def test_an_edited_file_is_kept_and_an_unused_one_is_retired():
    publish("one", ["a.pdf", "a.csv"])
    (OUT / "a.pdf").write_text("annotated")
    publish("two", retire=["a.csv"])
    assert contents() == {"a.edited-1.pdf": "annotated", "a.pdf": "two"}


def test_an_interruption_between_the_ledger_and_the_rename_heals(monkeypatch):
    publish("one")
    replace = Path.replace

    def interrupt(path, target):
        if target.name == "a.pdf":
            raise KeyboardInterrupt
        return replace(path, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", interrupt)
        publish("two")
    assert (contents(), is_current("two")) == ({"a.pdf": "one"}, False)
    publish("two")
    assert contents() == {"a.pdf": "two"}
