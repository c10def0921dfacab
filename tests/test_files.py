"""Replacing a file that another program has open, which Windows refuses."""

import errno
import os
import time

import pytest

import tickwise as tw


@pytest.fixture
def held_open(monkeypatch):
    """Makes so many renames fail as they do on Windows."""

    def hold(refusals):
        replace, left = os.replace, iter(range(refusals))

        def refuse(source, target):
            if next(left, None) is not None:
                raise PermissionError(errno.EACCES, "Access is denied")
            replace(source, target)

        monkeypatch.setattr(os, "replace", refuse)
        monkeypatch.setattr(time, "sleep", lambda seconds: None)

    return hold


def test_a_save_waits_for_a_brief_reader(tmp_path, held_open):
    world, slot = tw.World(), tmp_path / "slot.json"
    world.tick()
    held_open(3)
    world.save(slot)
    restored = tw.World()
    restored.restore(slot)
    assert restored.ticks == 1


def test_a_file_that_stays_open_is_left_as_it_was(tmp_path, held_open):
    slot = tmp_path / "slot.json"
    slot.write_bytes(b"old")
    held_open(1000)
    with pytest.raises(PermissionError, match=r"slot\.json"):
        tw.World().save(slot)
    assert [(file, file.read_bytes()) for file in tmp_path.iterdir()] == [(slot, b"old")]
