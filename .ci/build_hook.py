"""Ship `childes_aligned.py` as the package's `__init__.py`, so that a wheel installs one top-level name."""

from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class PackageInit(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version != "editable":
            build_data["force_include"]["childes_aligned.py"] = "__init__.py"  # `sources` puts it in the package
            build_data["force_include"][".ci/py.typed"] = "py.typed"
