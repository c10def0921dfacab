"""The backups of unsaved edits, without a browser."""

import pytest

import tickwise as tw
from tickwise.editor.session import Session


def left_unsaved(path, name):
    session = Session(path)
    session.edit([["rename", None, name]])
    return session


def offer(session):
    return session.open()["snapshot"]["recoverable"] is not None


def test_an_offer_stands_until_it_is_answered_and_no_editor_replaces_anothers(guard):
    left_unsaved(guard, "First")
    left_unsaved(guard, "Second")
    left_unsaved(guard, "Saved").save()
    session, names = Session(guard), set()
    while offer(session):
        session.recover()
        names.add(session.document.name)
    assert names == {"First", "Second"}
    session = Session(guard)
    session.discard()
    assert (session.document.name, offer(session), offer(Session(guard))) == ("Saved", False, False)


@pytest.mark.parametrize("ending", ["save", "undo", "reload"])
def test_nothing_is_offered_once_nothing_is_unsaved(guard, ending):
    getattr(left_unsaved(guard, "Mine"), ending)()
    assert not offer(Session(guard))


def test_recovered_edits_keep_the_files_encoding_and_line_ends(guard):
    guard.write_bytes(guard.read_text().replace("\n", "\r\n").encode("utf-16"))
    expected = left_unsaved(guard, "Wächter").document.to_bytes()
    session = Session(guard)
    session.recover()
    session.save()
    assert guard.read_bytes() == expected


def test_a_file_that_was_never_saved_is_recovered(tmp_path):
    left_unsaved(tmp_path / "new.yaml", "Mine")
    session = Session(tmp_path / "new.yaml")
    session.recover()
    session.save()
    assert "name: Mine" in session.path.read_text()


def test_a_damaged_backup_is_passed_over(guard):
    left_unsaved(guard, "Mine")
    (backup,) = Session(guard).recovery.found
    backup.file.write_bytes(backup.file.read_bytes()[:50])
    assert not offer(Session(guard))


def test_a_folder_that_cannot_be_written_is_reported_and_editing_goes_on(guard, monkeypatch):
    monkeypatch.setenv("TICKWISE_STATE_DIR", str(guard))
    session = left_unsaved(guard, "Mine")
    assert session.open()["snapshot"]["backupError"].startswith("cannot write in")
    assert session.save()["snapshot"]["backupError"] is None


def test_a_file_that_becomes_a_controller_is_not_loaded(guard):
    session = Session(guard)
    guard.write_text("tickwise: 1\nanimator: Hero\nlayers: {body: {states: {Move: }}}\n")
    session.poll()
    assert "is an animation controller" in session.open()["snapshot"]["outside"]["error"]
    with pytest.raises(tw.TickwiseError, match="animation controller"):
        session.reload()
    assert session.document.name == "Guard"
