"""Finds the tree that a `link` names, in the same asset or in another file of the project."""

import os
from pathlib import Path
from typing import NamedTuple

from tickwise.asset.reader import read_source
from tickwise.asset.source import Source
from tickwise.compiler.problems import Origin, Site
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
    """The assets of one compile, each read once."""

    def __init__(self, host: Origin) -> None:
        self.host = host
        self.lookups: dict[str, Lookup] = {}
        self._found: list[tuple[Path, Target]] = []
        self._trees = {host: _by_title(trees_of(host))}
        self._by_path: dict[str, Origin | None] = {}
        if host.asset.file and "\0" not in host.asset.file:
            self._by_path[os.path.realpath(host.asset.file)] = host

    @property
    def files(self) -> tuple[str, ...]:
        """The other files that links name inside the project, whether or not they exist."""
        targets = (lookup.target for lookup in self.lookups.values())
        inside = (path for project, path, _ in targets if Path(path).is_relative_to(project))
        return tuple(sorted({path for path in inside if self._by_path.get(path) is not self.host}))

    def bundle(self, own_text: str) -> tuple[tuple[str, str], ...]:
        """Paths and texts from which a compile without errors can be done again in any folder."""
        if not self.lookups:
            return ()
        project, own = project_folder(self.host.asset.file), _as_written(self.host.asset.file)
        texts = {own: own_text}
        for place, target in self._found:
            for path in (place, Path(target.path)):
                if target.text is not None and path.is_relative_to(project):
                    texts.setdefault(path, target.text)
        return tuple((path.relative_to(project).as_posix(), text) for path, text in texts.items())

    def trees(self, origin: Origin) -> list[Tree]:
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
            if tree.is_subtree or (file and not tree.is_machine)
        }
        if name in mountable or (file and not name and len(mountable) == 1):
            return mountable[name] if name else next(iter(mountable.values()))
        if origin.may_have_lost(name) or (not name and origin.damaged):
            raise site.consequence()
        if not name:
            hint = f"name one, as in {file}#{next(iter(mountable))}" if mountable else ""
            raise site.failure("bad-link", f"{file} has {len(mountable)} trees, not one", hint)
        message = f'no tree "{name}" in {file}' if file else f'no subtree "{name}"'
        raise site.failure("bad-link", message, site.suggest(name, mountable))

    def _open(self, written: str, site: Site) -> Origin:
        if not self.host.asset.file:
            message = "this asset is not in a file, so it cannot link to another"
            raise site.failure("bad-link", message, "save it, and load it by its path")
        if "\0" in written:
            raise site.failure("bad-link", "this is not the name of a file")
        relative = written.replace("\\", "/")
        file = str(Path(site.origin.asset.file).parent / relative)
        if file not in self.lookups:
            target, source = _look_up(self.host.asset.file, file)
            self.lookups[file] = Lookup(self.host.asset.file, file, target)
            self._found.append((_as_written(site.origin.asset.file, relative), target))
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
        if origin := self._by_path[path]:
            return origin
        raise site.consequence()

    def _read(self, source: Source) -> Origin | None:
        asset, diagnostics = read_source(source)
        if asset is None:
            for diagnostic in diagnostics:
                self.host.problems.add(diagnostic)
            return None
        origin = Origin(asset, diagnostics, self.host.problems)
        self._trees[origin] = _by_title(trees_of(origin))
        return origin


def _as_written(file: str, link: str = "") -> Path:
    """Where `file` or a link of it is, if no symbolic link is followed after its folder."""
    folder = os.path.realpath(Path(file).parent)
    return Path(os.path.normpath(Path(folder, link or Path(file).name)))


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
