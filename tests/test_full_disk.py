"""Whatever writes a file says so when the disk fills, and leaves all as it was."""

import errno
import os
import sys
from contextlib import contextmanager

import pytest

import tickwise as tw
from tests.cli.support import GUARD, tickwise
from tests.runtime.kit import populate
from tickwise.asset import Document
from tickwise.bench import camp as camp_logic
from tickwise.bench.camp import Camp
from tickwise.demos.guards import ASSET
from tickwise.editor.session import Session

resource = pytest.importorskip("resource")


@contextmanager
def room_for(size):
    """The system itself refuses to make any file longer than this."""
    before, kept = resource.getrlimit(resource.RLIMIT_FSIZE), sys.dont_write_bytecode
    # Python would leave the bytecode of a module that it imports meanwhile cut short.
    sys.dont_write_bytecode = True
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
        sys.dont_write_bytecode = kept


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("room", [0, 500])
@pytest.mark.parametrize("name", ["slot.json", "slot.sav"])
def test_a_save_keeps_the_old_one(tmp_path, name, room):
    camp = Camp("python")
    camp.world.save(tmp_path / name)
    camp.play(5)
    before = contents(tmp_path), camp.world.checksum()
    with pytest.raises(OSError, match=name), room_for(room):
        camp.world.save(tmp_path / name)
    assert (contents(tmp_path), camp.world.checksum()) == before


def test_a_recording_that_cannot_begin_keeps_the_old_one(tmp_path):
    camp = Camp("python")
    camp.world.record(tmp_path / "game.twr").close()
    before = contents(tmp_path)
    with pytest.raises(OSError, match=r"game\.twr"), room_for(0):
        camp.world.record(tmp_path / "game.twr")
    camp.play(5)
    assert contents(tmp_path) == before


def test_a_recording_stops_with_every_whole_tick_and_the_game_goes_on(tmp_path):
    camp, unrecorded, path = Camp("python"), Camp("python"), tmp_path / "game.twr"
    with camp.world.record(path) as recorder:
        camp.play(10)
        with pytest.warns(UserWarning, match="has stopped"), room_for(path.stat().st_size + 99):
            camp.play(10)
        camp.play(10)
    unrecorded.play(30)
    assert camp.world.checksum() == unrecorded.world.checksum()
    assert recorder.error.errno == errno.EFBIG
    recording = tw.Recording(path, camp_logic)
    assert (recording.truncated, recording.last_tick, recording.verify()) == (True, 10, 10)


def test_an_asset_keeps_its_file_and_its_edits(tmp_path):
    path = tmp_path / "guard.yaml"
    path.write_bytes(ASSET.read_bytes())
    document = Document.load(path)
    document.update("locomotion/Stunned", {"on_enter": "signal(hit)"})
    with pytest.raises(OSError, match=r"guard\.yaml"), room_for(100):
        document.save()
    assert (contents(tmp_path), document.dirty) == ({path: ASSET.read_bytes()}, True)
    document.save()
    assert "signal(hit)" in path.read_text()


def test_the_editor_keeps_its_file_and_its_edits(tmp_path):
    path = tmp_path / "guard.yaml"
    path.write_bytes(ASSET.read_bytes())
    session = Session(path)
    session.edit([["rename", "weapon", "sword"]])
    with pytest.raises(tw.TickwiseError, match=r"too large\. Your edits are"), room_for(100):
        session.save()
    assert contents(tmp_path) == {path: ASSET.read_bytes()}
    session.save()
    assert "sword:" in path.read_text()


def test_the_native_cache_is_done_without_and_later_pruned(tmp_path, monkeypatch):
    def added(step):
        # A divisor is part of the machine code, so each one needs a compile.
        action = f"n = (n - 1) % {step} + 1"
        text = f"layers: {{a: {{states: {{A: {{on_update: {action}}}}}}}}}\ncontext: {{n: 0}}"
        world, actors = populate(text, engine="native")
        bob = actors.spawn()
        world.tick()
        return bob.context.n

    monkeypatch.setenv("TICKWISE_CACHE_DIR", str(tmp_path))
    with room_for(1_000):
        assert added(7_001) == 7_001
    assert contents(tmp_path) == {}
    draft, stuck, notes = (tmp_path / n for n in (f".{'a' * 40}.1.tmp", "b.kernel", ".notes.tmp"))
    stuck.mkdir()
    for age, path in enumerate([notes, stuck, draft, *(f"{n}.kernel" for n in range(512))]):
        (tmp_path / path).touch()
        os.utime(tmp_path / path, (age, age))
    assert added(7_002) == 7_002
    assert [each.exists() for each in (notes, draft, tmp_path / "0.kernel")] == [True, False, False]
    assert len(contents(tmp_path)) == 512 + 1


@pytest.mark.parametrize(
    ("room", "command"),
    [
        (100, ("diagram", ASSET, "-o", "old.svg")),
        (0, ("run", *GUARD, "--ticks", 50, "--record", "old.twr")),
        (5_000, ("new", "game")),
    ],
)
def test_a_command_fails_and_can_be_given_again(tmp_path, monkeypatch, room, command):
    monkeypatch.chdir(tmp_path)
    for name in ("old.svg", "old.twr"):
        (tmp_path / name).write_text("old")
    before = contents(tmp_path)
    with room_for(room):
        status, _, err = tickwise(*command)
    assert (status, "too large" in err, contents(tmp_path)) == (1, True, before)
    assert tickwise(*command).status == 0


def test_a_run_whose_recording_is_cut_short_fails(tmp_path):
    with room_for(8_000):
        status, _, err = tickwise("run", *GUARD, "--ticks", 200, "--record", tmp_path / "a.twr")
    assert (status, "too large" in err) == (1, True)
