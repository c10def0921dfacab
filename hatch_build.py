"""Builds the editor's page into the package. Without Node.js, the rest installs all the same."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_PAGE = "src/tickwise/editor/static/page.js"


class BuildPage(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        web = Path(self.root, "web")
        # An sdist comes with the page that was built for it.
        if Path(self.root, "PKG-INFO").exists() and Path(self.root, _PAGE).exists():
            return
        npm = shutil.which("npm")
        if npm is None:
            self._go_without("npm is not on the PATH")
            return
        try:
            if _is_stale(web / "node_modules" / ".package-lock.json", web / "package-lock.json"):
                _run(web, npm, "ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund")
            _run(web, npm, "run", "build")
        except subprocess.CalledProcessError as error:
            self._go_without(f"npm failed:\n{error.stdout}")
        except OSError as error:
            self._go_without(str(error))

    def _go_without(self, reason: str) -> None:
        self.app.display_warning(f"The page of `tickwise edit` was not built: {reason}")


def _is_stale(made: Path, source: Path) -> bool:
    return not made.exists() or made.stat().st_mtime < source.stat().st_mtime


def _run(folder: Path, *command: str) -> None:
    subprocess.run(
        command,
        cwd=folder,
        check=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    )
