"""Python's own import of the files in the folder, made repeatable and quick to repeat."""

import ast
import os
import sys
from functools import lru_cache, partial
from importlib import import_module, machinery
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from .lending import lend_helpers

# These keep settings that a second import of the student's files would add to.
_STATEFUL = ("logging",)
_COMMON = """__future__ argparse collections.abc copy dataclasses enum locale math
shutil string threading typing"""


class Imports:
    def __init__(self, home: Path, setup: dict[str, Any]) -> None:
        """`setup` says which files are the student's, and how to mend their import.

        "skip" has the top-level lines to leave out. "lent" has the
        student's own version of each file that the solution has replaced.
        """
        self._home = home
        self._skip: dict[str, list[int]] = {}
        for file, line in setup.get("skip", ()):
            self._skip.setdefault(file, []).append(line)
        self._lent: dict[str, str] = setup.get("lent", {})
        self._given: set[str] = set(setup.get("given", ()))
        self._code: dict[tuple[object, ...], CodeType] = {}
        self._sources: dict[tuple[str, int, int], bytes] = {}
        self._repairs = True
        # Each file's name in the folder, by its name in a frame.
        self.own = {str(home / name): name for name in setup.get("own", ())}
        self.known = self.own | {name: name for name in self._given}
        self._stems = {
            path.stem
            for path in home.iterdir()
            if path.suffix == ".py" or (path / "__init__.py").exists()
        }
        hiding = {stem for stem in self._stems if _can_be_hidden(stem)}
        if setup.get("runner"):  # it is running before the folder's files are seen
            _unload(hiding - setup["runners"] - set(setup["kept"]))
        elif hiding:  # random.py hides the real one from the standard library too
            tops = {name.partition(".")[0] for name in sys.modules}
            # A package with compiled parts cannot be imported twice.
            _unload(set(filter(_can_be_hidden, tops)) - set(setup["kept"]))
        self._libraries = {*sys.stdlib_module_names, *setup["kept"]} - self._stems
        self._kept = set(sys.modules)
        self._path = [str(home), *sys.path]
        self._found: dict[str, machinery.SourceFileLoader] = {}
        sys.path_hooks.insert(0, self._finder_for)
        sys.path_importer_cache.pop(str(home), None)
        sys.meta_path.insert(0, self)

    def find_spec(
        self, name: str, path: object = None, target: object = None
    ) -> machinery.ModuleSpec | None:
        """Give what Python's own search gave for this name, but far sooner."""
        loader = self._found.get(name)
        if loader is None or sys.path[:1] != self._path[:1]:
            return None
        spec = machinery.ModuleSpec(name, loader, origin=loader.path)
        spec.has_location, spec.cached = True, f"{loader.path}c"
        return spec

    def forget(self, *, repair: bool) -> None:
        """Make the next import run each of the program's files afresh."""
        self._repairs = repair
        sys.path = self._path.copy()
        for name in sys.modules.keys() - self._kept:
            top = name.partition(".")[0]
            if top in self._libraries and top not in _STATEFUL:
                self._kept.add(name)
            else:
                del sys.modules[name]

    def _finder_for(self, folder: str) -> machinery.FileFinder:
        if not (Path(folder).is_absolute() and Path(folder).is_relative_to(self._home)):
            raise ImportError  # leave it to Python's usual finders
        if not Path(folder).is_dir():
            raise ImportError
        imports = self

        class CachingLoader(machinery.SourceFileLoader):
            def get_code(self, fullname: str) -> CodeType:
                return imports.compiled(self.path, imports.read(self.path))

            def exec_module(self, module: ModuleType) -> None:
                if self.path == f"{imports._home}{os.sep}{self.name}.py":
                    imports._found[self.name] = self
                exec(self.get_code(module.__name__), vars(module))
                imports.lend(module)

        return machinery.FileFinder(folder, (CachingLoader, machinery.SOURCE_SUFFIXES))

    def read(self, path: str) -> bytes:
        stat = os.stat(path)  # noqa: PTH116 (this runs for every import of every check)
        if (key := (path, stat.st_size, stat.st_mtime_ns)) not in self._sources:
            self._sources[key] = Path(path).read_bytes()
        return self._sources[key]

    def compiled(self, path: str, source: bytes) -> CodeType:
        key = path, source, self._repairs and bool(self._skip)
        if key not in self._code:
            name = Path(path).relative_to(self._home).as_posix()
            if name in self._given:  # checks' probes tell these apart by bare name
                self._code[key] = _compile(source, name, None)
            else:
                skip = self._skip.get(name) if self._repairs else None
                self._code[key] = _compile(source, path, skip)
        return self._code[key]

    def lend(self, module: ModuleType) -> None:
        if source := self._lent.get(name := f"{module.__name__}.py"):
            if (name,) not in self._code:
                self._code[name,] = _compile(source, name, self._skip.get(name))
            lend_helpers(self._code[name,], module)


def preload(*others: str) -> None:
    """Do once, before a child is copied, what every submission would pay for."""
    for name in (*_COMMON.split(), *others):
        import_module(name)
    # A dataclass compiles its methods on every import, which would be most of a mark's time.
    compiled = lru_cache(partial(compile, filename="<string>", mode="exec"))
    vars(sys.modules["dataclasses"])["exec"] = lambda text, *scopes: exec(
        compiled(text), *scopes
    )


def _can_be_hidden(name: str) -> bool:
    """Whether a module that is loaded would give way to a file of its name."""
    spec = getattr(sys.modules.get(name), "__spec__", None)
    origin = getattr(spec, "origin", "frozen")
    return origin not in ("built-in", "frozen") and name != "encodings"


def _unload(tops: set[str]) -> None:
    for name in [name for name in sys.modules if name.partition(".")[0] in tops]:
        del sys.modules[name]


def _compile(source: str | bytes, path: str, skip: list[int] | None) -> CodeType:
    try:
        program = parse_without(source, path, skip) if skip else source
        code: CodeType = compile(program, path, "exec", dont_inherit=True)
    except SyntaxError as error:
        error.filename = error.filename or path  # a file in UTF-16 is not named
        raise
    return code


def parse_without(source: str | bytes, path: str, lines: list[int]) -> ast.Module:
    """Leave out the top-level statements at these lines, but never a def or class."""
    tree = ast.parse(source, path)
    tree.body = [each for each in tree.body if not _is_skipped(each, lines)]
    return tree


def _is_skipped(statement: ast.stmt, lines: list[int]) -> bool:
    return not isinstance(statement, ast.FunctionDef | ast.ClassDef) and any(
        statement.lineno <= line <= (statement.end_lineno or 0) for line in lines
    )
