"""Makes `pip install -e .` work in a folder whose name is not ASCII.

An editable install names the clone in a .pth file. That is written in UTF-8, and before 3.12.4
Python reads it in the system's code page, so on Windows it would not find the package.
"""

from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from wheel.wheelfile import WheelFile


class PathInAscii(BuildHookInterface):
    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        if version != "editable" or self.root.isascii():  # editors can follow only a plain path
            return
        with WheelFile(artifact_path) as wheel:
            files = {
                name: wheel.read(name) for name in wheel.namelist() if name != wheel.record_path
            }
        line = f"import sys; sys.path.append({self.root!a})"
        with WheelFile(artifact_path, "w") as wheel:
            for name, content in files.items():
                wheel.writestr(name, line if name.endswith(".pth") else content)
