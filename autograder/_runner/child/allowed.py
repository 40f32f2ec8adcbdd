"""Import the packages that an assignment allows, and no others that lie beside them."""

import contextlib
import importlib
import sys
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path


class AllowedPackages:
    def __init__(self, paths: list[str]) -> None:
        self.paths = paths
        files = (p / "__init__.py" if p.is_dir() else p for p in map(Path, paths))
        self.files = {
            (f.parent if f.stem == "__init__" else f).name.partition(".")[0]: f
            for f in files
            if f.suffix in (".py", ".so", ".pyd") and f.exists()
        }
        sys.meta_path.append(self)

    def find_spec(
        self, name: str, path: object = None, target: object = None
    ) -> ModuleSpec | None:
        file = self.files.get(name)
        return spec_from_file_location(name, file) if file else None

    def preload(self) -> None:
        """Import them before any limit applies, so that no submission pays for it."""
        for name in self.files:
            with contextlib.suppress(
                Exception
            ):  # a program that needs it will meet this
                importlib.import_module(name)
