"""Builds the web client into the package, so that an installed Feida needs no Node."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class WebClientHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return  # A checkout serves client_web/dist, which the Makefile keeps fresh.
        npm = shutil.which("npm")
        if npm is None:
            raise SystemExit("Building Feida needs Node 20 or newer, with npm on PATH.")
        folder = Path(self.root, "client_web")
        subprocess.run([npm, "ci", "--omit=dev"], cwd=folder, check=True)
        subprocess.run([npm, "run", "build"], cwd=folder, check=True)
