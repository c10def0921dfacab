"""Small controllers for tests."""

import textwrap

from tickwise.animation import Animator, loads_controller

HEAD = """\
tickwise: 1
animator: Test
parameters: {go: trigger, hit: trigger, up: false, n: 0, x: 0.0, y: 0.0}
clips:
  a: {length: 1s, loop: true}
  b: {length: 2s, loop: true}
  c: {length: 1s, loop: true}
  once: {length: 1s}
  steps: {length: 500ms, loop: true, markers: {left: 0, right: 250ms}}
"""


def text_of(layer):
    return HEAD + "layers:\n  base:\n" + textwrap.indent(textwrap.dedent(layer), "    ")


def one_layer(layer):
    return Animator(loads_controller(text_of(layer)))


def many_layers(layers):
    body = textwrap.indent(textwrap.dedent(layers), "  ")
    return Animator(loads_controller(f"{HEAD}layers:\n{body}"))


def trace(feedback):
    return [f"{each.kind} {each.marker or each.state}" for each in feedback]


def shown(animator, layer=0):
    """Each sample's clip, phase and weight."""
    samples = animator.pose()[layer].samples
    return [(each.clip, round(each.phase, 6), round(each.weight, 6)) for each in samples]
