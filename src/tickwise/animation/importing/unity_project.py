"""Finds the files of a Unity project by the guids in their `.meta` files."""

import os
import re
from functools import cached_property
from pathlib import Path

from tickwise.animation.importing.unity_files import (
    Fields,
    Reference,
    UnityFile,
    UnityObject,
    decode,
    parse_fields,
)
from tickwise.animation.protocol import AnimationError

_GUID = re.compile(r"^guid:\s*[\"']?([0-9a-fA-F]{32})", re.M)
_GENERATED = frozenset({"Library", "Temp", "Logs", "obj", "node_modules"})


class MissingAssetError(AnimationError):
    """A reference leads nowhere that can be read. The import goes on without it."""


class Project:
    def __init__(self, controller: Path, root: Path | None) -> None:
        if root is not None and not root.is_dir():
            raise AnimationError(f"{root} is not a folder: give the project's Assets folder")
        self.root = root or _project_around(controller)
        self._files: dict[Path, UnityFile] = {}

    def path(self, guid: str) -> Path | None:
        return self._paths.get(guid.lower()) if guid else None

    def resolve(self, reference: Reference, inside: UnityFile) -> UnityObject:
        """The object that `reference` means when it stands `inside` a file."""
        file = self._open(reference.guid) if reference.guid else inside
        if reference.id not in file.objects:
            raise MissingAssetError(f"{file.path.name} has no object {reference.id}")
        return file.objects[reference.id]

    def identity(self, reference: Reference, inside: UnityFile) -> tuple[str, Path | str]:
        """The same for all references to one object, from its own file or from another."""
        path = self.path(reference.guid) if reference.guid else inside.path
        return reference.id, path.resolve() if path else reference.guid.lower()

    def model_settings(self, guid: str) -> Fields | None:
        """The import settings of a model, or None if `guid` is not one."""
        path = self.path(guid)
        if path is None:
            return None
        meta = path.with_name(f"{path.name}.meta")
        text = decode(meta.read_bytes())
        if "\nModelImporter:" not in text:
            return None
        try:
            return parse_fields(text, str(meta)).child("ModelImporter")
        except AnimationError as error:
            raise MissingAssetError(str(error)) from None

    def _open(self, guid: str) -> UnityFile:
        path = self.path(guid)
        if path is None:
            raise MissingAssetError(f"no .meta file under {self.root} has the guid {guid}")
        if path not in self._files:
            try:
                self._files[path] = UnityFile(path.read_bytes(), path)
            except (OSError, AnimationError) as error:
                raise MissingAssetError(str(error)) from None
        return self._files[path]

    @cached_property
    def _paths(self) -> dict[str, Path]:
        paths: dict[str, Path] = {}
        for folder, folders, names in os.walk(self.root):
            skipped = _GENERATED if Path(folder) == self.root else ()
            folders[:] = sorted(n for n in folders if n not in skipped and not n.startswith("."))
            for meta in (Path(folder, name) for name in sorted(names) if name.endswith(".meta")):
                if guid := _guid_in(meta):
                    paths.setdefault(guid, meta.with_suffix(""))
        return paths


def _project_around(controller: Path) -> Path:
    for folder in controller.resolve().parents:
        if folder.name in ("Assets", "Packages"):
            return folder.parent if (folder.parent / "ProjectSettings").is_dir() else folder
    return controller.parent


def _guid_in(meta: Path) -> str | None:
    try:
        if not meta.is_file():
            return None
        with meta.open("rb") as stream:
            found = _GUID.search(decode(stream.read(1024)))
    except OSError:
        return None
    return found[1].lower() if found else None
