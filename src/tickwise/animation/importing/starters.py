"""A first controller for a set of clips: a state for each, chosen by the parameter `clip`."""

from pathlib import Path

from tickwise.animation.aseprite import Export
from tickwise.animation.gltf.document import Model
from tickwise.animation.importing.draft import Draft, Imported, Inline, state_name
from tickwise.animation.names import unused_name
from tickwise.animation.protocol import AnimationError


def from_sheet(sheet: Export, file: Path) -> Imported:
    draft = Draft(file.name.partition(".")[0] or "Sprite", file)
    for warning in sheet.warnings:
        draft.lose(warning)
    for name, clip in sheet.clips.items():
        draft.clips[name] = Inline(length=f"{clip.milliseconds}ms", loop=clip.loop)
    return _finish(draft, {})


def from_gltf(model: Model) -> Imported:
    if not model.lengths:
        raise AnimationError(f"{model.file} has no animations: export it with them")
    draft = Draft(model.file.stem, model.file)
    for message, _ in model.unsupported():
        draft.lose(message)
    for name, length in model.lengths.items():
        # glTF does not say which clips loop.
        draft.clips[name] = Inline(length=round(length, 7), loop=True) if length else Inline()
        if not length:
            draft.warn_of_length(
                name, "it has one key, or no time range", 'add "length" to the clip'
            )
    return _finish(draft, {"fade": "200ms"})


def _finish(draft: Draft, timing: dict[str, str]) -> Imported:
    states: dict[str, Inline] = {}
    for clip in draft.clips:
        states[unused_name(state_name(clip), states)] = Inline(clip=clip)
    draft.layers["base"] = {"states": states}
    if len(states) > 1:
        draft.parameters["clip"] = 0
        draft.layers["base"]["transitions"] = [
            Inline({"from": "any", "to": state, "when": f"clip == {number}", **timing})
            for number, state in enumerate(states)
        ]
    return draft.finish()
