"""Makes controller assets from Unity controllers, Aseprite sheets and glTF models."""

from pathlib import Path

from tickwise.animation.aseprite import read_sheet
from tickwise.animation.gltf.document import MAGIC, Model, read_document
from tickwise.animation.importing.draft import Imported
from tickwise.animation.importing.starters import from_gltf, from_sheet
from tickwise.animation.importing.unity import from_unity
from tickwise.animation.importing.unity_files import decode
from tickwise.animation.protocol import AnimationError
from tickwise.data.files import FilePath

__all__ = ["Imported", "import_controller"]

_EXPORTS = {
    ".ase": "in Aseprite, choose File > Export Sprite Sheet, tick JSON Data, and import the JSON",
    ".png": "import the JSON file that Aseprite wrote with it",
    ".fbx": "export the model as glTF, or import the Unity controller that uses it",
}
_EXPORTS |= {".aseprite": _EXPORTS[".ase"], ".blend": "export the model as glTF"}


def import_controller(
    path: FilePath,
    *,
    clips: FilePath | None = None,
    fps: float | None = None,
) -> Imported:
    """Convert a file, which is known by its content. Raises AnimationError or OSError.

    For Unity, `clips` is where to look for its clips, by default the project around the
    file, and `fps` is the frame rate of clips inside models, which Unity does not record.
    """
    file = Path(path)
    data = file.read_bytes()
    opening = decode(data[:4096]).lstrip()
    if opening.startswith("version https://git-lfs"):
        raise AnimationError(f'{file} is a Git LFS pointer: run "git lfs pull" to get the file')
    is_named_json = file.suffix.lower() in (".json", ".gltf")
    if data.startswith(MAGIC) or opening.startswith("{") or is_named_json:
        document = read_document(data, file)
        if isinstance(document, dict) and "frames" in document:
            return from_sheet(read_sheet(document, file), file)
        if isinstance(document, dict) and "asset" in document:
            return from_gltf(Model(document, data, file))
    elif "!u!" in opening or file.suffix.lower() in (".controller", ".overridecontroller"):
        return from_unity(data, file, None if clips is None else Path(clips), fps)
    others = "only those can be imported as controllers, and SCXML or XState's JSON as charts"
    way_out = _EXPORTS.get(file.suffix.lower(), others)
    raise AnimationError(
        f"{file} is not a Unity .controller, Aseprite JSON or a glTF model: {way_out}"
    )
