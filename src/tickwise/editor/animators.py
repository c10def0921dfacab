"""What an animator shows at one moment, for the editor's preview and for the debugger."""

from tickwise.animation import Animator, LayerPose
from tickwise.editor.view import Json


def animator_view(animator: Animator) -> Json:
    """`AnimatorView` in `web/src/animator/protocol.ts` describes it."""
    return {
        "name": animator.outline.name,
        "parameters": [
            {"name": name, "type": str(kind), "value": animator.get(name)}
            for name, kind in animator.outline.parameters.items()
        ],
        "layers": [_layer(animator, pose) for pose in animator.pose()],
    }


def _layer(animator: Animator, pose: LayerPose) -> Json:
    state, fade = animator.state(pose.name), animator.fade(pose.name)
    clips = animator.controller.clips
    return {
        "name": pose.name,
        "weight": pose.weight,
        "isAdditive": pose.additive,
        "state": state,
        "time": animator.time(pose.name),
        "fade": fade,
        "leaving": None if fade is None else _leaving(animator, pose.name, state),
        "samples": [
            {
                "clip": sample.clip,
                "weight": sample.weight,
                "seconds": sample.seconds,
                "phase": sample.phase,
                "length": clips[sample.clip].seconds,
                "markers": [
                    {"name": marker.name, "at": marker.at} for marker in clips[sample.clip].markers
                ],
            }
            for sample in pose.samples
        ],
    }


def _leaving(animator: Animator, layer: str, entering: str | None) -> str | None:
    """The state that fades out. A state may fade into itself."""
    states = next(each.states for each in animator.controller.layers if each.name == layer)
    others = (path for path in states if path != entering)
    return next((path for path in others if animator.time_in(path, layer) is not None), entering)
