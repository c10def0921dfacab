"""Finds the tree that a `link` names, in the same asset or in another file of the project."""

import os
from pathlib import Path
from typing import NamedTuple

from tickwise.asset.reader import read_source
from tickwise.asset.source import Source
from tickwise.compiler.bundle import OWN_FILE, Bundle, LinkedFile
from tickwise.compiler.problems import Site, SourceAsset
from tickwise.compiler.trees import Tree, trees_of


class Target(NamedTuple):
    """What a link to a file found. A compile stays valid for as long as these stay the same."""

    project: str
    # With symbolic links followed.
    path: str
    # None unless the path is a readable file inside the project.
    text: str | None


class Lookup(NamedTuple):
    graph_file: str
    file: str
    target: Target

    def is_current(self) -> bool:
        return _look_up(self.graph_file, self.file)[0] == self.target


def project_folder(file: str) -> Path:
    """The nearest folder above `file` that has a pyproject.toml, or else the file's own."""
    folder = Path(os.path.realpath(Path(file).parent))
    marked = (above for above in (folder, *folder.parents) if _is_file(above / "pyproject.toml"))
    return next(marked, folder)


class Linker:
    """The assets of one compile, each read once. If a bundle is `given`, no file is opened."""

    def __init__(self, host: SourceAsset, given: Bundle | None = None) -> None:
        self.host = host
        self.lookups: dict[str, Lookup] = {}
        self._given = None if given is None else {(f.holder, f.link): f for f in given}
        self._followed: dict[LinkedFile, None] = {}
        self._bundled_as = {host: OWN_FILE}
        self._trees = {host: _by_title(trees_of(host))}
        self._by_path: dict[str, SourceAsset | None] = {}
        if given is not None:
            self._by_path[OWN_FILE] = host
        elif host.asset.file and "\0" not in host.asset.file:
            self._by_path[os.path.realpath(host.asset.file)] = host

    @property
    def files(self) -> tuple[str, ...]:
        """The other files that links name inside the project, whether or not they exist."""
        targets = (lookup.target for lookup in self.lookups.values())
        inside = (path for project, path, _ in targets if Path(path).is_relative_to(project))
        return tuple(sorted({path for path in inside if self._by_path.get(path) is not self.host}))

    @property
    def bundle(self) -> Bundle:
        return tuple(self._followed)

    def trees(self, origin: SourceAsset) -> list[Tree]:
        return list(self._trees[origin].values())

    def find(self, link: str, site: Site) -> Tree:
        file, _, name = link.rpartition("#")
        if "#" not in link and any(char in link for char in "./\\"):
            file, name = link, ""
        origin = self._open(file, site) if file else site.origin
        trees = self._trees[origin]
        if tree := trees.get(f"subtree {name}"):
            return tree
        mountable = {
            tree.layer.name: tree
            for tree in trees.values()
            if tree.is_subtree or (file and tree.is_tree)
        }
        if name in mountable or (file and not name and len(mountable) == 1):
            return mountable[name] if name else next(iter(mountable.values()))
        if origin.may_have_lost(name) or (not name and origin.damaged):
            raise site.consequence()
        if not name:
            hint = f"name one, as in {file}#{next(iter(mountable))}" if mountable else ""
            raise site.failure("bad-link", f"{file} has {len(mountable)} trees, not one", hint)
        message = f'no tree "{name}" in {file}' if file else f'no subtree "{name}"'
        hint = site.suggest(name, mountable) if mountable else 'write it under "subtrees"'
        if layer := trees.get(f"layer {name}"):
            hint = f'{name} is a layer: move it under "subtrees"'
            hint += ', with "kind: tree"' * (not layer.is_tree)
        raise site.failure("bad-link", message, hint)

    def _open(self, written: str, site: Site) -> SourceAsset:
        holder = self._bundled_as[site.origin]
        if self._given is None:
            path, origin = self._from_disk(written, site)
        elif file := self._given.get((holder, written)):
            if (path := file.path) not in self._by_path:
                self._by_path[path] = self._read(Source(file.text, path))
            origin = self._by_path[path]
        else:
            raise site.failure("bad-link", f"{written} was not recorded with this graph")
        if origin is None:
            raise site.consequence()
        path = self._bundled_as.setdefault(origin, path)
        text = "" if origin is self.host else origin.asset.text
        self._followed[LinkedFile(holder, written, path, text)] = None
        return origin

    def _from_disk(self, written: str, site: Site) -> tuple[str, SourceAsset | None]:
        """The file's path in the project, and its asset if that can be read."""
        if not self.host.asset.file:
            message = "this asset is not in a file, so it cannot link to another"
            raise site.failure("bad-link", message, "save it, and load it by its path")
        if "\0" in written:
            raise site.failure("bad-link", "this is not the name of a file")
        file = str(Path(site.origin.asset.file).parent / written.replace("\\", "/"))
        if file not in self.lookups:
            target, source = _look_up(self.host.asset.file, file)
            self.lookups[file] = Lookup(self.host.asset.file, file, target)
            if source and target.path not in self._by_path:
                self._by_path[target.path] = self._read(source)
        project, path, _ = self.lookups[file].target
        if not Path(path).is_relative_to(project):
            message = f"{written} is outside the project's folder, {project}"
            hint = "move the file inside, or put a pyproject.toml in a folder above both"
            raise site.failure("link-outside-project", message, hint)
        if path not in self._by_path:
            hint = "the path is relative to the asset that has the link"
            raise site.failure("bad-link", f"there is no file {written}", hint)
        return Path(path).relative_to(project).as_posix(), self._by_path[path]

    def _read(self, source: Source) -> SourceAsset | None:
        asset, diagnostics = read_source(source)
        if asset is None:
            for diagnostic in diagnostics:
                self.host.problems.add(diagnostic)
            return None
        origin = SourceAsset(asset, diagnostics, self.host.problems)
        self._trees[origin] = _by_title(trees_of(origin))
        return origin


def _by_title(trees: list[Tree]) -> dict[str, Tree]:
    return {tree.title: tree for tree in trees}


def _look_up(graph_file: str, file: str) -> tuple[Target, Source | None]:
    """Opens `file` only if it is a regular file inside the project of `graph_file`."""
    project, path = project_folder(graph_file), Path(os.path.realpath(file))
    source = Source.open(path) if path.is_relative_to(project) and _is_file(path) else None
    text = source.text if source and source.readable else None
    return Target(str(project), str(path), text), source


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:
        return False
