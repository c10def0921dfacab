"""Real Unity controllers, against the counts and lengths that are listed with them."""

import csv
import random

import pytest

from tickwise.animation import AnimationError, Animator, ParameterKind, check_controller
from tickwise.animation.importing import import_controller


def table(path):
    with path.open(newline="") as stream:
        return list(csv.DictReader(stream, delimiter="\t"))


@pytest.fixture(scope="module")
def imported(samples):
    folder = samples / "unity-controller"
    rows = [row for row in table(folder / "counts.tsv") if "unity4" not in row["oddities"]]
    assert len(rows) == 17
    return {row["file"]: (row, import_controller(folder / row["file"])) for row in rows}


def test_counts_match_and_the_result_passes_the_check(imported, tmp_path):
    for name, (row, result) in imported.items():
        (tmp_path / "out.yaml").write_text(result.text)
        counts = check_controller(tmp_path / "out.yaml").controller.counts()
        assert counts == {key: int(row[key]) for key in counts}, name


def test_clip_lengths_loops_and_events_match(imported, samples):
    rows = table(samples / "unity-controller" / "clips.tsv")
    rows = [row for row in rows if "fungus" not in row["controller"]]
    assert len(rows) == 50
    for row in rows:
        clip = imported[row["controller"]][1].controller.clips[row["clip"].removesuffix(".anim")]
        length = float(row["stop_s"]) - float(row["start_s"])
        assert clip.seconds == pytest.approx(length, abs=1e-8)
        assert (clip.loop, len(clip.markers)) == (row["loop"] == "1", int(row["events"]))


def test_each_runs_ten_thousand_ticks_of_random_parameters(imported):
    chance = random.Random(1)
    values = {
        ParameterKind.FLOAT: lambda: chance.choice(
            [chance.uniform(-2, 2), chance.uniform(-200, 200)]
        ),
        ParameterKind.INT: lambda: chance.randint(-1, 4),
        ParameterKind.BOOL: lambda: chance.random() < 0.5,
        ParameterKind.TRIGGER: lambda: True,
    }
    for name, (_, result) in imported.items():
        animator = Animator(result.controller)
        kinds = list(animator.outline.parameters.items())
        playing = 0
        for tick in range(10_000):
            if kinds and chance.random() < 0.1:
                parameter, kind = chance.choice(kinds)
                animator.set(parameter, values[kind]())
            playing += sum(
                {"enter": 1, "exit": -1}.get(e.kind, 0) for e in animator.advance(1 / 60)
            )
            if tick % 50 == 0:
                layers = [layer for layer, states in animator.outline.layers.items() if states]
                assert playing == sum(1 if animator.fade(each) is None else 2 for each in layers)
                for layer in animator.pose():
                    assert sum(sample.weight for sample in layer.samples) < 1 + 1e-9, name
                    assert all(0 <= sample.phase <= 1 for sample in layer.samples), name


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("binary/redrunner__Window.controller", "Force Text"),
        ("with-clips/fungus__GreenAlien/fungus__GreenAlien.controller", "Unity 4.*re-save"),
    ],
)
def test_old_and_binary_files_say_how_to_save_them_again(samples, name, words):
    with pytest.raises(AnimationError, match=words):
        import_controller(samples / "unity-controller" / name)
