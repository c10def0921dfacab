import errno
import os

import pytest

import tickwise as tw
from tests.asset.support import GUARD
from tickwise.asset import ChangedOnDiskError, Document
from tickwise.data.files import write_atomically


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "guard.yaml"
    path.write_bytes(GUARD.encode())
    return path


def test_an_edit_reaches_the_file_only_when_saved(file):
    document = Document.load(file)
    document.set("weapon/Step1", "duration", "1s")
    assert (document.dirty, file.read_text()) == (True, GUARD)
    document.save()
    assert (document.dirty, file.read_text()) == (False, GUARD.replace("0.5s", "1s"))
    document.undo()
    assert document.dirty


def test_mixed_line_ends_and_the_encoding_are_kept(file):
    mixed = GUARD.replace("\n", "\r\n", 20).rstrip()
    file.write_bytes(mixed.encode("utf-16"))
    document = Document.load(file)
    document.set("weapon/Step1", "duration", "1s")
    document.save()
    assert file.read_bytes() == mixed.replace("0.5s", "1s").encode("utf-16")


def test_a_change_from_outside_is_not_overwritten_unasked(file):
    document = Document.load(file)
    document.delete("weapon")
    mine = document.text
    file.write_text(GUARD + "# theirs\n")
    with pytest.raises(ChangedOnDiskError):
        document.save()
    document.reload()
    assert (document.text, document.dirty) == (file.read_bytes().decode(), False)
    document.undo()
    document.save()
    assert file.read_text() == mine


def test_a_graph_named_by_its_file_keeps_its_ids_under_another(file):
    file.write_text(GUARD.replace("name: Guard\n", ""))
    document = Document.load(file)
    layers = document.layers
    document.save(file.with_name("other.yaml"))
    assert Document.load(file.with_name("other.yaml")).layers == layers == document.layers


def test_a_failed_save_leaves_the_old_file_and_nothing_else(file, monkeypatch):
    def disk_full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    document = Document.load(file)
    document.delete("weapon")
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(OSError, match=r"guard\.yaml"):
        document.save()
    assert (file.read_text(), list(file.parent.iterdir()), document.dirty) == (GUARD, [file], True)


@pytest.mark.skipif(os.name != "posix", reason="needs links and modes")
def test_a_write_follows_a_link_and_keeps_the_mode(file):
    link = file.with_name("link.yaml")
    link.symlink_to(file)
    file.chmod(0o640)
    write_atomically(link, "new")
    assert (link.is_symlink(), file.read_text(), file.stat().st_mode & 0o777) == (
        True,
        "new",
        0o640,
    )


@pytest.mark.parametrize(("ends", "key"), [("form: A, to: A", "from"), ("from: A, too: A", "to")])
def test_a_document_is_not_opened_with_a_needed_key_misspelt(ends, key):
    text = f"{{tickwise: 1, layers: {{m: {{states: {{A: }}, transitions: [{{{ends}}}]}}}}}}"
    with pytest.raises(tw.CompileError, match=f'a transition needs "{key}"'):
        Document.loads(text)
