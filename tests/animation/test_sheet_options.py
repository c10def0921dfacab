"""The options of Aseprite's sheet export, written out here as its exporter writes them."""

import json
import random
import warnings
from itertools import product

import pygame
import pytest

from tickwise.animation import AnimationError, SpriteSheet
from tickwise.animation.importing import import_controller
from tickwise.animation.sprites import Sprites

# Each sprite's number of frames, and its tags.
MOTH = {"moth": (6, [("rest", 0, 1), ("fly", 2, 4)])}
GOAT = {"goat": (5, [("stand", 0, 0), ("trot", 1, 4)])}
NESTED = {"crab": (7, [("attack", 1, 5), ("attack hit", 2, 3), ("hide", 6, 6)])}


def entry(number, **changes):
    size = {"w": 2, "h": 2}
    box = {"frame": {"x": 2 * number, "y": 0, **size}, "spriteSourceSize": {"x": 0, "y": 0, **size}}
    return {**box, "sourceSize": size, "duration": 100} | changes


def export(sprites, form=None, layers=("",), split_tags=False, only=None, empty=(), tag_form="{}"):
    """The JSON, and where each of its entries came from."""
    names, sources = [], []
    for title, (count, tags) in sprites.items():
        parts = [tag for tag in tags if split_tags or tag[0] == only] or [("", 0, count - 1)]
        for (own, first, last), layer in ((part, layer) for part in parts for layer in layers):
            default = title + f" ({layer})" * bool(layer) + f" #{own}" * bool(own)
            default += " {frame}" * (last > first) + ".aseprite"
            for frame in range(first, last + 1):
                around = [tag for tag in tags if tag[1] <= frame <= tag[2]]
                inner = min(around, key=lambda tag: tag[2] - tag[1], default=("", 0, 0))
                tag, start, _ = (own, first, last) if own else inner
                numbers = {"frame": frame - first, "frame1": frame - first + 1}
                words = {"title": title, "layer": layer, "tag": tag, "tagframe": frame - start}
                if frame not in empty and (layer, frame) not in empty:
                    names.append((form or default).format(**words, **numbers))
                    sources.append(f"{title}{layer}{frame}")
    tags = [
        {"name": tag_form.format(name, title), "from": first, "to": last}
        for title, (_, own) in sprites.items()
        for name, first, last in own
    ]
    frames = [entry(n, filename=name) for n, name in enumerate(names)]
    meta = {"frameTags": tags, "layers": [{"name": name or "Layer 1"} for name in layers]}
    return {"frames": frames, "meta": meta}, sources


def read(data, sources):
    """What each clip shows, with "-" for a blank, and the warnings."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        clips = SpriteSheet.from_data(data).clips

    def shown(frame):
        parts = (frame, *frame.overlays)
        return "+".join(sources[part.number] for part in parts) if frame.rect[2] else "-"

    found = {name: [shown(frame) for frame in clip.frames] for name, clip in clips.items()}
    return found, [str(each.message) for each in caught]


def truth(sprites, layers=("",), tag_form="{}"):
    return {
        tag_form.format(name, title): [
            "+".join(f"{title}{layer}{n}" for layer in layers) for n in range(first, last + 1)
        ]
        for title, (_, tags) in sprites.items()
        for name, first, last in tags
    }


FORMS = [None, "{frame}", "{title}-{frame1:03}.png", "{tag}:{tagframe}", "{title}_{tag}_{frame}"]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("sprites", [MOTH, NESTED, MOTH | GOAT, GOAT | NESTED | MOTH], ids=range(4))
def test_each_tag_plays_the_frames_of_its_own_sprite(sprites, form):
    assert read(*export(sprites, form))[0] == truth(sprites)


@pytest.mark.parametrize("form", FORMS)
def test_tags_that_can_only_be_read_one_way_bring_no_warning(form):
    assert read(*export(MOTH | GOAT, form))[1] == []


@pytest.mark.parametrize("form", [None, "{tag}_{tagframe}", "{title} {tag}"])
def test_split_tags_drops_untagged_frames_and_repeats_nested_ones(form):
    sprites = NESTED | MOTH | GOAT
    assert read(*export(sprites, form, split_tags=True)) == (truth(sprites), [])


def test_the_export_of_one_tag_has_that_tag_and_those_inside_it():
    clips, (warning,) = read(*export(NESTED, only="attack"))
    assert clips == {name: truth(NESTED)[name] for name in ("attack", "attack hit")}
    assert 'tag "hide" is left out' in warning


def test_a_doubt_about_whose_tag_it_is_is_a_warning_and_titles_in_tag_names_settle_it():
    sprites = {"moth": (3, [("fly", 0, 2)]), "goat": (3, [("stand", 0, 0), ("trot", 1, 2)])}
    clips, (warning,) = read(*export(sprites))
    assert clips == truth(sprites)
    assert '"trot" to "goat"' in warning
    for options in {}, {"split_tags": True}:
        found = read(*export(sprites, tag_form="{1}_{0}", **options))
        assert found == (truth(sprites, tag_form="{1}_{0}"), [])


@pytest.mark.parametrize(
    ("form", "split_tags"),
    [
        *product([None, "{layer}_{tag}_{tagframe}"], [False, True]),
        ("{title}/{layer}/{frame}", False),
    ],
)
def test_split_layers_are_stacked_again(form, split_tags):
    layers = ("shadow", "left arm")
    clips, found = read(*export(MOTH | GOAT, form, layers, split_tags))
    assert "without Split Layers" in found[0]
    assert clips == truth(MOTH | GOAT, layers)


def test_a_layer_may_lack_frames_that_another_has():
    clips, _ = read(*export(MOTH, layers="ab", empty=[("a", 0), ("b", 3)]))
    assert clips == {
        "rest": ["mothb0", "motha1+mothb1"],
        "fly": ["motha2+mothb2", "motha3", "motha4+mothb4"],
    }


@pytest.mark.parametrize("options", [{}, {"form": "{frame}"}, {"split_tags": True}])
def test_frames_that_ignore_empty_left_out_are_blank(options):
    clips, found = read(*export(GOAT, empty=[2], **options))
    assert clips == {"stand": ["goat0"], "trot": ["goat1", "-", "goat3", "goat4"]}
    assert 'tag "trot" lacks 1 of its frames' in found[-1]


def test_tags_that_an_older_version_renumbered_count_the_frames_that_remain():
    data, sources = export(GOAT, empty=[2])
    data["meta"]["frameTags"][1]["to"] = 3
    clips, (warning,) = read(data, sources)
    assert clips["trot"] == ["goat1", "goat3", "goat4"]
    assert "without Ignore Empty" in warning


def test_random_exports_are_read_rightly_or_with_a_word():
    rng, right = random.Random(1), 0
    for _ in range(1500):
        sprites = {}
        for title in rng.sample(["moth", "goat", "crab"], rng.randint(1, 3)):
            count = rng.randint(1, 8)
            spans = {
                tuple(sorted(rng.choices(range(count), k=2))) for _ in range(rng.randint(0, 3))
            }
            ordered = sorted(spans, key=lambda span: (span[0], -span[1]))
            sprites[title] = count, [(f"{title[0]}{'xyz'[n]}", *s) for n, s in enumerate(ordered)]
        split_tags = rng.random() < 0.3
        form = rng.choice([None, "{tag}:{tagframe}"] if split_tags else FORMS)
        if expected := truth(sprites):
            clips, found = read(*export(sprites, form, split_tags=split_tags))
            assert clips == expected or found, (sprites, form, split_tags)
            right += clips == expected
    assert right > 1100


def picture_of(frames, paint, **meta):
    image = pygame.Surface((20, 20), pygame.SRCALPHA)
    for colour, box in paint.items():
        image.fill(colour, box)
    sheet = SpriteSheet.from_data({"frames": frames, "meta": meta})
    sprites = Sprites(sheet, image)
    return [sprites.picture(frame) for frame in next(iter(sheet.clips.values())).frames]


def test_inner_padding_is_cut_off_a_trimmed_frame():
    padded = entry(
        0,
        frame={"x": 1, "y": 1, "w": 8, "h": 9},
        spriteSourceSize={"x": 1, "y": 2, "w": 2, "h": 3},
        sourceSize={"w": 8, "h": 8},
    )
    # Extrude repeats the art's edge into the padding.
    (picture,) = picture_of([padded], {"blue": (3, 3, 4, 5), "red": (4, 4, 2, 3)})
    assert picture.get_bounding_rect() == (1, 2, 2, 3)
    assert picture.get_at((1, 2)) == pygame.Color("red")


@pytest.mark.filterwarnings("ignore:sheet.json")
def test_layers_and_blanks_are_drawn():
    data, _ = export({"moth": (4, [("fly", 0, 3)])}, layers="ab", empty=[1, 2])
    both, blank, *_ = picture_of(
        data["frames"], {"red": (0, 0, 2, 2), "blue": (4, 0, 1, 1)}, **data["meta"]
    )
    assert [both.get_at((x, 0)) for x in (0, 1)] == [pygame.Color("blue"), pygame.Color("red")]
    assert blank.get_bounding_rect().size == (0, 0)


def test_the_cells_of_split_grid_are_frames_but_its_tags_are_refused():
    cells = [entry(n, spriteSourceSize={"x": 2 * n, "y": 0, "w": 2, "h": 2}) for n in range(2)]
    assert picture_of(cells, {"red": (2, 0, 2, 2)})[1].get_bounding_rect() == (0, 0, 2, 2)
    with pytest.raises(AnimationError, match="without Split Grid"):
        picture_of(cells, {}, frameTags=[{"name": "a", "from": 0, "to": 0}])


def test_a_hash_with_repeated_names_and_raw_tabs_loses_no_frame(tmp_path):
    data, sources = export(MOTH | GOAT, "{frame}")
    pairs = ", ".join(f'"{each.pop("filename")}": {json.dumps(each)}' for each in data["frames"])
    path = tmp_path / "sheet.json"
    path.write_text(
        f'{{"frames": {{{pairs}}}, "data": "a\tb", "meta": {json.dumps(data["meta"])}}}'
    )
    trot = SpriteSheet.load(path).clips["trot"]
    assert [sources[frame.number] for frame in trot.frames] == truth(GOAT)["trot"]


def test_an_import_lists_the_warnings_and_issues_none(tmp_path, recwarn):
    (tmp_path / "crab.json").write_text(json.dumps(export(NESTED, only="hide")[0]))
    result = import_controller(tmp_path / "crab.json")
    assert result.controller.outline.layers == {"base": ("hide",)}
    assert ([each.code for each in result.diagnostics], recwarn.list) == (["not-imported"] * 2, [])


@pytest.mark.parametrize("count", [1, 2])
def test_a_hash_whose_keys_were_sorted_plays_by_number(count):
    sprites = dict([("moth", (12, [("fly", 1, 11)])), *GOAT.items()][:count])
    data, sources = export(sprites)
    order = sorted(range(len(sources)), key=lambda n: data["frames"][n]["filename"])
    data["frames"] = {data["frames"][n]["filename"]: data["frames"][n] for n in order}
    clips, found = read(data, [sources[n] for n in order])
    assert (clips == truth(sprites), bool(found)) == (count == 1, count == 2)


def test_tags_may_be_named_by_signs_alone():
    sprites = {"moth": (5, [("←", 1, 2), ("→", 3, 4)])}
    assert read(*export(sprites, split_tags=True)) == (truth(sprites), [])
