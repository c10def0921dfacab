"""What 0.2.0 writes of its new features opens, verifies and goes on alike. See `write.py`."""

import json

import pytest

import tickwise as tw
from tests.formats import siege
from tests.timeline.kit import edit_save

CHECKSUMS = json.loads((siege.FILES / "checksums.json").read_text())


@pytest.mark.parametrize("suffix", [".json", ".sav"])
def test_a_save_opens_whole_and_goes_on_alike(suffix):
    world = siege.empty_world()
    assert not world.restore(siege.FILES / f"siege{suffix}")
    ann, bob = world.actor("ann"), world.actor("bob")
    assert (ann.state("arms"), ann.paused("arms")) == ("Stunned", ["Shooting"])
    assert bob.states("gate") == ["Away"]
    assert list(ann.context.route) == [(1, 2), (1, 0)]
    assert len(world.population("Bolt")) == 4
    assert [world.checksum(), *siege.play(world, siege.LAST_TICK)] == CHECKSUMS
    assert ann.context.toll == 1 + 13 + 25 + 3


def test_the_recording_verifies_and_ends_where_the_game_did():
    recording = tw.Recording(siege.FILES / "siege.rec", siege)
    assert not recording.truncated
    assert recording.verify() == 39
    assert recording.seek(siege.LAST_TICK - 1).checksum() == CHECKSUMS[-2]


def edited_save(tmp_path, change):
    path = tmp_path / "siege.json"
    path.write_bytes((siege.FILES / "siege.json").read_bytes())
    edit_save(path, lambda document: change(document["populations"][1]))
    return path


@pytest.mark.parametrize("key", ["scripts", "owners"])
def test_a_save_that_does_not_say_which_script_ran_is_refused(tmp_path, key):
    with pytest.raises(tw.SaveError):
        siege.empty_world().restore(edited_save(tmp_path, lambda archers: archers[key].clear()))


def test_a_script_whose_local_is_not_in_the_save_starts_again(tmp_path):
    def misplace(archers):
        for each in archers["scripts"]["volley"][0]["awaits"]:
            each["locals"][0]["cells"][0]["cell"] = "elsewhere"

    report = siege.empty_world().restore(edited_save(tmp_path, misplace))
    assert "the save lacks a part of its memory" in str(report)
