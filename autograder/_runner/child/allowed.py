"""Import the packages that an assignment allows, and no others that lie beside them."""

import contextlib
import importlib
import re
import sys
from collections.abc import Iterator
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path
from typing import Any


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
        if file := self.files.get(name):
            return spec_from_file_location(name, file)
        # A package with no __init__.py, such as matplotlib's mpl_toolkits.
        folders = [each for each in self.paths if Path(each).name == name]
        if not folders:
            return None
        spec = ModuleSpec(name, None, is_package=True)
        spec.submodule_search_locations = folders
        return spec

    def find_distributions(self, context: Any) -> Iterator[Any]:
        """importlib.metadata asks this, as when matplotlib looks for a backend."""
        from importlib.metadata import PathDistribution

        wanted = re.sub(r"[-.]", "_", context.name or "").lower()
        for path in map(Path, self.paths):
            name = path.name.partition("-")[0].lower()
            if path.suffix == ".dist-info" and wanted in ("", name):
                yield PathDistribution(path)

    def unreadable(self) -> list[str]:
        """Return the files, one for each package, that this process cannot open."""
        found = []
        for file in self.files.values():
            try:
                file.open("rb").close()
            except OSError:
                found.append(str(file))
        return found

    def preload(self) -> None:
        """Import them before any limit applies, so that no submission pays for it."""
        for name in self.files:
            with contextlib.suppress(
                Exception
            ):  # a program that needs it will meet this
                importlib.import_module(name)
