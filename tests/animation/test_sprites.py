import json

import pygame
import pytest

from tickwise.animation import AnimationError, Animator, LayerPose, Sample, SpriteSheet
from tickwise.animation.importing import import_controller
from tickwise.animation.sprites import Sprites

COLOURS = [(255, 0, 0, 255), (0, 255, 0, 255), (0, 0, 255, 255)]


def export(folder, form="array", image="sheet.png", **tag):
    """Three one-pixel frames of 100, 200 and 100 ms, trimmed from 4 by 4."""
    frames = [
        {
            "frame": {"x": n, "y": 0, "w": 1, "h": 1},
            "trimmed": True,
            "spriteSourceSize": {"x": n, "y": 2, "w": 1, "h": 1},
            "sourceSize": {"w": 4, "h": 4},
            "duration": duration,
        }
        for n, duration in enumerate([100, 200, 100])
    ]
    picture = pygame.Surface((3, 1), pygame.SRCALPHA)
    for n, colour in enumerate(COLOURS):
        picture.set_at((n, 0), colour)
    pygame.image.save(picture, folder / "sheet.png")
    data = {
        "frames": frames
        if form == "array"
        else dict(zip(["f 9", "f 10", "f 1"], frames, strict=True)),
        "meta": {"image": image, "frameTags": [{"name": "tag", "from": 0, "to": 2, **tag}]},
    }
    path = folder / "sheet.json"
    path.write_text(json.dumps(data))
    return path


def played(path, clip, milliseconds, steps):
    """The frame numbers that the starter controller shows, from time 0."""
    sheet, animator = SpriteSheet.load(path), Animator(import_controller(path).controller)
    if len(sheet.clips) > 1:
        animator.set("clip", list(sheet.clips).index(clip))
    animator.advance(0)
    numbers = []
    for _ in range(steps):
        numbers.append(sheet.frame(animator.pose()[0].samples).number)
        animator.advance(milliseconds / 1000)
    return numbers


@pytest.mark.parametrize("form", ["array", "hash"])
@pytest.mark.parametrize(
    ("tag", "expected"),
    [
        ({"direction": "forward"}, "011201120112"),
        ({"direction": "reverse"}, "211021102110"),
        ({"direction": "pingpong"}, "011211011211"),
        ({"direction": "pingpong_reverse"}, "211011211011"),
        ({"direction": "forward", "repeat": "2"}, "011201122222"),
        ({"direction": "pingpong", "repeat": "3"}, "011211011222"),
        ({"direction": "pingpong_reverse", "repeat": "2"}, "211011222222"),
        ({"direction": "sideways", "repeat": 1}, "011222222222"),
    ],
)
def test_directions_repeats_and_durations(tmp_path, form, tag, expected):
    assert played(export(tmp_path, form, **tag), "tag", 100, 12) == [*map(int, expected)]


@pytest.mark.parametrize("image", ["sheet.png", "art/sheet.png", "G:\\art\\sheet.png", None])
def test_a_trimmed_frame_is_drawn_in_its_place_and_flips_about_its_full_size(tmp_path, image):
    sprites = Sprites(export(tmp_path, image=image))
    pose = (LayerPose("base", 1, False, None, (Sample("tag", 0.1, 0.25, 1),)),)
    for flip, x in [(False, 11), (True, 12)]:
        target = pygame.Surface((20, 20), pygame.SRCALPHA)
        sprites.draw(target, pose, (10, 10), flip)
        assert (target.get_bounding_rect(), target.get_at((x, 12))) == ((x, 12, 1, 1), COLOURS[1])


@pytest.mark.parametrize(
    ("weight", "additive", "drawn"), [(0.2, False, [0]), (1, False, [2]), (1, True, [0, 2])]
)
def test_layers_replace_or_overlay(tmp_path, weight, additive, drawn):
    pose = (
        LayerPose("base", 1, False, None, (Sample("tag", 0, 0, 0.6), Sample("tag", 0, 0.5, 0.4))),
        LayerPose("top", weight, additive, None, (Sample("tag", 0, 0.9, 1),)),
    )
    target = pygame.Surface((4, 4), pygame.SRCALPHA)
    Sprites(export(tmp_path)).draw(target, pose, (0, 0))
    assert [x for x in range(4) if target.get_at((x, 2)).a] == drawn


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"to": 2', '"to": 3', "without Ignore Empty"),
        ('"duration"', '"time"', 'it has no "duration"'),
        ('"trimmed"', '"rotated"', "without rotation"),
        ('"to": 2', '"to": 2, "repeat": "9999999"', "1,000,000 frames"),
        ("}}", "", "this is not JSON"),
        ('"x": 2, "y": 0', '"x": 3, "y": 0', "lies outside sheet.png"),
    ],
)
def test_a_bad_sheet_is_refused_with_a_way_out(tmp_path, old, new, words):
    path = export(tmp_path)
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(AnimationError, match=words):
        Sprites(path)


# The frames of one cycle of each tag.
SHEETS = {
    "ggez/boonga.json": {"all": [0, 1]},
    "kayahr/kayahr.aseprite.json": {"Tag1": [0], "Tag2": [0]},
    "peachy/countAndColours.json": {
        "Numbers": [0, 1, 2, 3],
        "Colours": [4, 5, 6, 7, 8, 9, 10],
        "NumbersDown": [14, 13, 12, 11],
        "PingPong": [15, 16, 17, 18, 17, 16],
    },
    "peachy/faces.json": {"all": [0]},
    "peachy/man.json": {
        "IdleDown": [0],
        "WalkDown": [1, 2],
        "IdleUp": [3],
        "WalkUp": [4, 5],
        "IdleRight": [6],
        "WalkRight": [7, 8],
        "IdleLeft": [9],
        "WalkLeft": [10, 11],
    },
    "peachy/sound.json": {"Bounce": [*range(16), *range(14, 0, -1)]},
    "peachy/spinner.json": {"Spin": [*range(9)]},
}


@pytest.mark.parametrize("name", SHEETS)
def test_real_sheets_play_the_right_frames(samples, name):
    path = samples / "aseprite" / name
    listed = json.loads(path.read_text())["frames"]
    frames = list(listed.values()) if isinstance(listed, dict) else listed
    sprites = Sprites(path)
    assert list(sprites.sheet.clips) == list(SHEETS[name])
    for clip, cycle in SHEETS[name].items():
        expected = [n for n in cycle * 2 for _ in range(frames[n]["duration"] // 5)]
        assert played(path, clip, 5, len(expected)) == expected
    sizes = [sprites.picture(frame).get_size() for frame in sprites.sheet.frames]
    assert sizes == [tuple(frame["sourceSize"].values()) for frame in frames]


def test_tags_share_the_limit_on_frames():
    frame = {"frame": dict.fromkeys("xywh", 1), "duration": 1}
    tags = [{"name": name, "from": 0, "to": 0, "repeat": 600_000} for name in "ab"]
    with pytest.raises(AnimationError, match='tag "b" must play from 1 to 1,000,000 frames'):
        SpriteSheet.from_data({"frames": [frame], "meta": {"frameTags": tags}})


def test_an_image_whose_name_no_file_could_have_is_looked_for_beside_the_sheet(tmp_path):
    export(tmp_path, image="a" * 5000)
    assert SpriteSheet.load(tmp_path / "sheet.json").image == tmp_path / "sheet.png"
