"""Blends a glTF model's clips by speed. Up and Down change the speed, and R rewinds.

python blend_by_speed.py Fox.glb [--clips Survey Walk Run]
"""

import argparse
import json
import sys
from typing import Any

from direct.gui.OnscreenText import OnscreenText
from direct.showbase.ShowBase import ShowBase
from panda3d.core import (
    AmbientLight,
    ClockObject,
    DirectionalLight,
    Filename,
    TextNode,
    Texture,
    Vec3,
    load_prc_file_data,
)

import tickwise as tw
from tickwise.animation import Animator, AnimatorBridge, Controller, loads_controller, logic
from tickwise.animation.importing import import_controller
from tickwise.animation.panda import Skeleton

GRAPH = """
tickwise: 1
name: Walker
intents: {speed: 0.0}
layers:
  gait:
    states:
      Moving: {logic: set_parameter, config: {lane: 0, value: $speed}}
"""
GAITS = ("idle", "stand", "survey", "walk", "jog", "run", "sprint")


def blend_controller(path: str, names: list[str] | None = None) -> tuple[Controller, int]:
    """One state, with the clips at speeds 0, 1, 2... By default, those named like gaits."""
    starter = import_controller(path).controller
    gaits = [name for gait in GAITS for name in starter.clips if name.lower().endswith(gait)]
    names = names or gaits or list(starter.clips)
    clips = {name: {"length": clip.seconds, "loop": True} for name, clip in starter.clips.items()}
    children = [{"clip": name, "at": speed} for speed, name in enumerate(names)]
    move = {"blend": "1d", "by": "speed", "children": children}
    asset = {
        "tickwise": 1,
        "animator": starter.name,
        "parameters": {"speed": 0.0},
        "clips": clips,
        "layers": {"base": {"states": {"Move": move}}},
    }
    return loads_controller(json.dumps(asset, indent=1)), len(names) - 1


class Walker:
    """The model, and the world that drives it."""

    def __init__(self, path: str, names: list[str] | None = None) -> None:
        controller, self.top_speed = blend_controller(path, names)
        bridge = AnimatorBridge(controller, parameters={0: "speed"})
        self.world = tw.World(hz=60, history=600)
        self.actor = self.world.add(tw.loads(GRAPH, logic=logic), operators=[bridge]).spawn()
        self.skeleton = Skeleton(path)
        self.animator = Animator(controller, show=self.skeleton.show)
        bridge.bind(self.actor, self.animator)

    def accelerate(self, change: float) -> None:
        self.actor.intents.speed = min(max(self.actor.intents.speed + change, 0), self.top_speed)

    def rewind(self, ticks: int) -> None:
        self.world.rewind(tick=max(self.world.ticks - ticks, self.world.oldest_tick))

    def caption(self) -> str:
        mix = ", ".join(f"{s.clip} {s.weight:.0%}" for s in self.animator.pose()[0].samples)
        return f"speed {self.actor.intents.speed:.2f}: {mix}"


# ShowBase has no types, and its camera and window are None until it has started.
# pyright: reportOptionalMemberAccess=false
class Viewer(ShowBase):  # type: ignore[misc]
    def __init__(self, walker: Walker) -> None:
        super().__init__()
        self.walker = walker
        region = self.camNode.get_display_region(0)
        region.set_clear_color((0.36, 0.45, 0.56, 1))
        region.set_clear_color_active(True)
        self.disable_mouse()
        self._stage(walker.skeleton.actor)
        style = {"fg": (1, 1, 1, 1), "scale": 0.06, "align": TextNode.A_left, "mayChange": True}
        self.label = OnscreenText(parent=self.a2dTopLeft, pos=(0.05, -0.1), **style)
        self.accept("escape", sys.exit)

    def frame(self, task: Any) -> Any:
        walker, is_down = self.walker, self.mouseWatcherNode.is_button_down
        elapsed = min(ClockObject.get_global_clock().dt, 0.1)
        if is_down("r"):
            walker.rewind(2)
        else:
            walker.accelerate((is_down("arrow_up") - is_down("arrow_down")) * elapsed)
            walker.world.advance(elapsed)
        self.label.text = f"{walker.caption()}\nUp, Down: speed    Hold R: rewind"
        return task.cont

    def photograph(self, path: str) -> None:
        self.label.text = self.walker.caption()
        self.graphicsEngine.render_frame()
        if not self.win.save_screenshot(Filename.from_os_specific(str(path))):
            sys.exit(f"cannot write {path}")

    def _stage(self, model: Any) -> None:
        model.reparent_to(self.render)
        # Without a shader pipeline, sRGB textures draw dark, or in software not at all.
        for texture in model.find_all_textures():
            formats = {Texture.F_srgb: Texture.F_rgb, Texture.F_srgb_alpha: Texture.F_rgba}
            texture.format = formats.get(texture.format, texture.format)
        low, high = model.get_tight_bounds()
        centre, size = (low + high) / 2, (high - low).length()
        self.camLens.set_near_far(size / 50, size * 10)
        self.camera.set_pos(centre + Vec3(1.7, -0.8, 0.35) * size)
        self.camera.look_at(centre)
        for light in AmbientLight("sky"), DirectionalLight("sun"):
            light.color = (0.55, 0.55, 0.55, 1)
            self.render.set_light(self.camera.attach_new_node(light))


def main() -> None:
    parser = argparse.ArgumentParser(description=str(__doc__).splitlines()[0])
    parser.add_argument("model", help="a .glb or .gltf file with animations")
    parser.add_argument("--clips", nargs="+", metavar="NAME", help="from slowest to fastest")
    parser.add_argument("--speed", type=float, default=0.5, help="0 is the first clip")
    parser.add_argument("--screenshot", metavar="FILE", help="save a picture, with no window")
    options = parser.parse_args()
    if options.screenshot:
        load_prc_file_data("", "window-type offscreen\nload-display p3tinydisplay")
    load_prc_file_data("", "audio-library-name null\nwindow-title Tickwise: blend by speed")
    try:
        walker = Walker(options.model, options.clips)
    except (tw.TickwiseError, OSError) as error:
        sys.exit(str(error))
    walker.accelerate(options.speed)
    viewer = Viewer(walker)
    if options.screenshot:
        for _ in range(30):
            walker.world.tick()
        viewer.photograph(options.screenshot)
    else:
        viewer.task_mgr.add(viewer.frame)
        viewer.run()


if __name__ == "__main__":
    main()
