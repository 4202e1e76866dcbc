import hashlib
import json
from contextlib import suppress
from pathlib import Path

import pytest

from report.errors import UserError
from report.rendering import look
from report.rendering.ledger import FileInUse, Ledger
from report.rendering.memory import recall, remember
from report.rendering.record import Journal, Stamp, confirm

OUT = Path("out")
RECORD = OUT / ".shrinkage/ledger.json"


def publish(text, names=("a.pdf",)):
    Path("made").write_text(text)
    with Ledger(OUT).locked() as ledger:
        ledger.publish(names[0].partition(".")[0], dict.fromkeys(names, Path("made")), text)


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
    publish("one")
    assert contents() == {"a.csv": "mine", "a.pdf": "one"}


def test_an_edited_file_is_kept_and_an_unused_one_is_retired():
    publish("one", ["a.pdf", "a.csv"])
    (OUT / "a.pdf").write_text("annotated")
    publish("two")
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


def everything():
    """Each file that the user can see, by its path under the output folder."""
    files = (path for path in OUT.rglob("*") if path.is_file() and ".shrinkage" not in path.parts)
    return {path.relative_to(OUT).as_posix(): path.read_text() for path in files}


def call(method, *arguments, **options):
    with Ledger(OUT).locked() as ledger:
        return getattr(ledger, method)(*arguments, **options)


def entry(text, fingerprint="one", replaces=None):
    checksum = hashlib.sha256(text.encode()).hexdigest()
    return {"fingerprint": fingerprint, "sha256": checksum, "replaces": replaces}


def test_the_first_releases_record_is_read(capfd):
    RECORD.parent.mkdir(parents=True)
    RECORD.write_text(json.dumps({"a.pdf": entry("old", replaces="0" * 64)}, indent=1))
    (OUT / "a.pdf").write_text("old")
    assert is_current("one")
    call("set_aside_others", "a", "one")
    publish("two")
    assert (everything(), capfd.readouterr().err) == ({"a.pdf": "two"}, "")


@pytest.mark.parametrize(
    "damage",
    [
        b"",
        b"\xff{",
        b"[" * 100_000,
        b"[]",
        b"null",
        b'{"a.pdf": 3}',
        b'{"a.pdf": {"sha256": "x"}}',
        b'{"a.pdf": {"fingerprint": 1, "sha256": [], "replaces": {}}}',
        *(
            json.dumps({name: entry("mine")}).encode()
            for name in ["../mine.csv", "a./../../mine.csv", "", "..", "a.\0", "a." + "x" * 300]
        ),
    ],
    ids=lambda damage: repr(damage[:24]),
)
def test_a_damaged_record_loses_nothing_and_the_next_run_works(damage, capfd):
    Path("mine.csv").write_text("mine")
    publish("one", ["a.pdf", "b.pdf"])
    (OUT / "a.pdf").write_text("annotated")
    RECORD.write_bytes(damage)
    assert call("files_of", "") == []
    confirm(OUT, ["a.pdf"])
    publish("two")
    publish("two", ["b.pdf"])
    assert everything() == {
        "a.pdf": "two",
        "b.pdf": "two",
        "out-of-date/a.kept-1.pdf": "annotated",
        "out-of-date/b.kept-1.pdf": "one",
    }
    assert Path("mine.csv").read_text() == "mine"
    assert capfd.readouterr().err.count("was damaged") == 1


def test_a_killed_run_is_recovered_from_its_journal(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Journal, "close", lambda self: None)
        publish("one")
    assert not RECORD.exists()
    assert is_current("one")


def test_stale_files_are_moved_and_named_in_one_line(capfd):
    publish("one", ["a.pdf", "a.docx", "a.html", "ab.pdf"])
    (OUT / "a.docx").write_text("annotated")
    publish("two", ["a.html"])
    call("set_aside_others", "a", "two")
    assert everything() == {
        "a.html": "two",
        "ab.pdf": "one",
        "out-of-date/a.pdf": "one",
        "out-of-date/a.edited-1.docx": "annotated",
    }
    (line,) = capfd.readouterr().err.splitlines()
    assert "a.pdf" in line and "a.edited-1.docx" in line
    assert sorted(call("files")) == ["a.html", "ab.pdf"]


def test_a_set_aside_file_is_replaced_only_if_untouched():
    for text in ("one", "two"):
        publish(text)
        call("set_aside", ["a.pdf"])
    assert everything() == {"out-of-date/a.pdf": "two"}
    (OUT / "out-of-date/a.pdf").write_text("annotated")
    publish("three")
    call("set_aside", ["a.pdf"])
    assert sorted(everything().values()) == ["annotated", "three"]


def test_what_came_from_one_document_is_not_replaced_by_anothers():
    for source in ("report.qmd", ""):
        publish(str(Stamp("", None, "", "", source)))
        call("set_aside", ["a.pdf"])
    assert sorted(everything()) == ["out-of-date/a.older-1.pdf", "out-of-date/a.pdf"]


def test_an_input_is_not_moved_or_removed():
    publish("one", ["a.pdf", "a.csv"])
    with Ledger(OUT, [OUT / "../out/a.csv"]).locked() as ledger:
        ledger.publish("a", {"a.pdf": Path("made")}, "two")
        ledger.set_aside(["a.csv"])
    assert contents()["a.csv"] == "one"


def test_the_second_releases_stamps_are_read():
    publish('["how", "2001", "data", "rest"]')
    assert call("sweep", lambda name, stamp: (stamp.season, stamp.source) == ("2001", ""))
    assert list(everything()) == ["out-of-date/a.pdf"]


def test_an_edit_to_the_extension_is_kept(capfd):
    for text in ("one", "two"):
        look.install(Path(), {"a.css": text})
    Path(look.EXTENSION, "a.css").write_text("mine")
    look.install(Path(), {"a.css": "two"})
    assert [path.read_text() for path in sorted(Path().rglob("*.css"))] == ["mine", "two"]
    assert "was edited" in capfd.readouterr().err


def hold_open(patch, name, readable=True):
    """As on Windows, where an open file can be neither renamed nor replaced."""

    def refusing(real, arguments):
        def refuse(*paths, **options):
            if OUT / name in paths[:arguments]:
                raise PermissionError(13, "being used by another process")
            return real(*paths, **options)

        return refuse

    patch.setattr(Path, "replace", refusing(Path.replace, 2))
    if not readable:
        patch.setattr(Path, "open", refusing(Path.open, 1))


@pytest.mark.parametrize("readable", [True, False])
@pytest.mark.parametrize("name", ["a.html", "a.pdf", "a.csv", "a.losses.csv"])
@pytest.mark.parametrize(
    "action",
    [
        lambda: publish("two", ["a.docx", "a.html", "a.pdf", "a.csv"]),
        lambda: call("expect", ["a.html", "a.pdf", "a.csv", "a.losses.csv"], "two"),
    ],
    ids=["publish", "expect"],
)
def test_an_open_file_is_named_and_nothing_changes(action, name, readable, monkeypatch):
    publish("one", ["a.html", "a.pdf", "a.csv", "a.losses.csv"])
    (OUT / "a.html").write_text("annotated")
    before = everything(), RECORD.read_text()
    with monkeypatch.context() as patch, pytest.raises(FileInUse, match=f"{name} is open.*Close"):
        hold_open(patch, name, readable)
        action()
    assert (everything(), RECORD.read_text()) == before


def render(text, confirmed=True):
    call("expect", ["a.pdf"], text)
    (OUT / "a.pdf").write_text(text)
    if confirmed:
        confirm(OUT, ["a.pdf"])


def test_what_quarto_writes_is_ours_and_an_edit_to_it_is_kept():
    render("one")
    render("two")
    assert (everything(), is_current("two")) == ({"a.pdf": "two"}, True)
    (OUT / "a.pdf").write_text("annotated")
    render("three")
    assert everything() == {"a.pdf": "three", "a.edited-1.pdf": "annotated"}


def test_quarto_is_not_let_at_a_foreign_file():
    OUT.mkdir()
    (OUT / "a.pdf").write_text("mine")
    confirm(OUT, ["a.pdf"])
    with pytest.raises(UserError, match="did not write it"):
        render("one")


def test_a_failed_render_leaves_the_old_file_ours_and_stale():
    render("one")
    call("expect", ["a.pdf"], "two")
    assert not is_current("two")
    call("set_aside_others", "a", "two")
    assert everything() == {"out-of-date/a.pdf": "one"}


def test_an_unconfirmed_file_is_kept_since_it_may_have_been_edited():
    render("one", confirmed=False)
    render("two")
    assert everything() == {"a.pdf": "two", "out-of-date/a.kept-1.pdf": "one"}


@pytest.mark.parametrize(
    "change",
    [
        lambda: (OUT / "a.pdf").write_text("annotated"),
        lambda: (OUT / "a.pdf").unlink(),
        lambda: Path("memo").write_text('{"key": "k", "files": 3}'),
    ],
    ids=["edited", "deleted", "damaged"],
)
def test_a_run_is_recalled_until_something_changes(change):
    memo = Path("memo")
    assert recall(memo, "k") is None
    publish("one")
    remember(memo, "k", [OUT / "a.pdf"], ["Read 3 players."])
    assert (recall(memo, "k"), recall(memo, "other")) == (["Read 3 players."], None)
    change()
    assert recall(memo, "k") is None


def test_the_record_is_written_once_however_many_reports_there_are():
    Path("made").write_text("one")
    with Ledger(OUT).locked() as ledger:
        for number in range(20):
            ledger.publish(str(number), {f"{number}.pdf": Path("made")}, "one")
        assert not RECORD.exists()
    assert len(json.loads(RECORD.read_text())) == 20


def test_a_record_that_another_program_holds_loses_nothing(monkeypatch):
    publish("one")
    with monkeypatch.context() as patch:
        hold_open(patch, ".shrinkage/ledger.json")
        publish("two")
    with monkeypatch.context() as patch, pytest.raises(PermissionError):
        hold_open(patch, ".shrinkage/ledger.json", readable=False)
        publish("three")
    assert (is_current("two"), everything()) == (True, {"a.pdf": "two"})


def test_a_read_only_report_leaves_nothing_in_the_next_ones_way():
    publish("one")
    (OUT / "a.pdf").chmod(0o444)
    with Ledger(OUT).locked() as ledger:
        with suppress(FileInUse):  # Windows will not replace it.
            ledger.publish("a", {"a.pdf": Path("made")}, "two")
        assert all(path.stat().st_mode & 0o200 for path in RECORD.parent.rglob("*"))


def test_a_folder_that_has_taken_a_reports_name_is_left_alone():
    publish("one")
    (OUT / "a.pdf").unlink()
    (OUT / "a.pdf").mkdir()
    with pytest.raises(UserError, match="did not write it"):
        publish("two")
