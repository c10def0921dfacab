"""What release 0.1.0 wrote opens, verifies and goes on as it did there. See `write.py`."""

import pytest

import tickwise as tw
from tests.released import kit
from tickwise import asset
from tickwise.demos.duel import logic as duel
from tickwise.layout.cells import Record


def restored(name, suffix, engine="python"):
    world = kit.empty_world(kit.GAMES[name], engine)
    report = world.restore(kit.FILES / f"{name}{suffix}")
    assert not report, report
    return world


def assert_goes_on_alike(name, world):
    seen, expected = kit.go_on(kit.GAMES[name], world), kit.read(name)["loaded"]
    for further, (now, then) in enumerate(zip(seen, expected, strict=True)):
        assert now["actors"] == then["actors"], f"{further} ticks after the load"
        assert now["checksum"] == then["checksum"], f"{further} ticks after the load"


@pytest.mark.parametrize("suffix", [".json", ".sav"])
@pytest.mark.parametrize("name", kit.GAMES)
def test_a_save_goes_on_alike(name, suffix):
    assert_goes_on_alike(name, restored(name, suffix))


@pytest.mark.parametrize("engine", ["native"])
def test_a_save_goes_on_alike_on_the_other_engine(engine):
    assert_goes_on_alike("battle", restored("battle", ".sav", engine))


@pytest.mark.slow
@pytest.mark.parametrize("suffix", [".json", ".sav"])
@pytest.mark.parametrize("name", kit.GAMES)
def test_a_save_that_is_saved_again_loses_nothing(name, suffix, tmp_path):
    restored(name, ".sav").save(tmp_path / f"again{suffix}")
    world = kit.empty_world(kit.GAMES[name])
    assert not world.restore(tmp_path / f"again{suffix}")
    assert_goes_on_alike(name, world)


@pytest.mark.parametrize("name", kit.GAMES)
def test_the_same_game_comes_to_the_saved_state(name):
    world = kit.started(kit.GAMES[name], kit.SAVED_AT)
    assert world.checksum() == kit.read(name)["loaded"][0]["checksum"]


@pytest.mark.parametrize("name", kit.GAMES)
def test_a_recording_verifies_and_goes_on_alike(name):
    played, expected = kit.recording(name), kit.read(name)
    assert not played.truncated
    assert [[take[0], take[-1]] for take in played.takes] == expected["takes"]
    assert played.verify() == kit.RECORDED_TICKS
    assert kit.coast(played.seek()) == expected["coasting"]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["battle", "heroes"])
def test_a_recording_verifies_when_every_operator_runs(name):
    """In the battle, they ask again for the spawns and despawns that the file holds as input."""
    assert kit.recording(name, prepare=lambda world: None).verify() == kit.RECORDED_TICKS


@pytest.mark.parametrize("name", ["town.yaml", "flow.yaml"])
def test_an_asset_keeps_its_ids_and_its_layout(name):
    assert kit.outline(kit.ASSETS / name) == kit.read("assets")[name]
    assert asset.Document.load(kit.ASSETS / name).to_bytes() == (kit.ASSETS / name).read_bytes()


def test_a_controller_plays_alike():
    name = "hero_animator.yaml"
    assert kit.performance(kit.ASSETS / name) == kit.read("assets")[name]


@pytest.mark.parametrize("name", ["battle", "heroes"])
def test_checksums_keep_their_values_if_cells_move(name, monkeypatch):
    pack, usual = Record.pack, kit.empty_world(kit.GAMES[name])

    def pack_otherwise(record, widest_first=True):
        record.used += 8 * bool(record.used and not widest_first)
        pack(record, not widest_first)

    monkeypatch.setattr(Record, "pack", pack_otherwise)
    world = restored(name, ".sav")
    for moved, unmoved in zip(world.populations.values(), usual.populations.values(), strict=True):
        assert moved.row_size > unmoved.row_size
    assert_goes_on_alike(name, world)
    assert kit.recording(name).verify() == kit.RECORDED_TICKS


@pytest.mark.parametrize("prepare", [None, id])
def test_a_recording_of_the_duel_verifies_with_the_demos_present_logic(prepare):
    path = kit.FILES / "duel.rec"
    assert tw.Recording(path, duel, prepare=prepare).verify() == 240
