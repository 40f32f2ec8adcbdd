"""Import a submission's files from memory, so that none is ever on the child's disk."""

import ast
import builtins
import importlib
import os
import sys
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from .bytecode import compile_file, unpack


class Modules:
    def __init__(self) -> None:
        self._home = f"{Path.cwd()}{os.sep}"
        self._hidden: dict[str, ModuleType] = {}
        self._paths: dict[str, str] = {}
        self._loaded: set[str] = set()
        self.load({}, {}, {}, {})
        sys.meta_path.insert(0, self)
        self._usual_import = builtins.__import__
        vars(builtins).update(__import__=self._import)

    def load(
        self,
        sources: dict[str, str],
        skip: dict[str, list[int]],
        extras: dict[str, str],
        compiled: dict[str, str],
    ) -> None:
        """Use these files, less the top-level statements at the `skip` lines.

        `extras` are the student's versions of files that the reference has replaced.
        Nothing is skipped in a file that comes `compiled`, as the reference's do.
        """
        self.forget()
        sys.modules.update(self._hidden)
        self.files, self._skip, self._extras = sources, skip, extras
        self._code: dict[tuple[str, str], CodeType] = {
            (path, sources[path]): unpack(code) for path, code in compiled.items()
        }
        self._paths = {}
        for path in sources:
            *folders, stem = path.removesuffix(".py").split("/")
            for depth in range(1, len(folders) + 1):
                self._paths.setdefault(".".join(folders[:depth]), "")
            if path.endswith(".py"):
                self._paths[
                    ".".join(folders if stem == "__init__" else [*folders, stem])
                ] = path
        self._packages = {name.rpartition(".")[0] for name in self._paths}
        self._plain = {n for n in self._paths.keys() - self._packages if "." not in n}
        # As on the student's machine, a file named random.py hides the real one.
        self._hidden = {n: sys.modules.pop(n) for n in self._paths if n in sys.modules}

    def forget(self) -> None:
        """Make the next import run each file afresh."""
        while self._loaded:
            sys.modules.pop(self._loaded.pop(), None)

    def _import(
        self,
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Any = (),
        level: int = 0,
    ) -> ModuleType:
        """Load a plain file directly, since Python's search costs more than running it."""
        if name in self._plain and name not in sys.modules and not level:
            spec = self.find_spec(name)
            module = sys.modules[name] = ModuleType(name)
            vars(module).update(__spec__=spec, __loader__=self, __package__="")
            vars(spec)["_initializing"] = True  # so that a circular import is named
            try:
                self.exec_module(module)
            except BaseException:
                sys.modules.pop(name, None)
                raise
            vars(spec)["_initializing"] = False
        return self._usual_import(name, globals, locals, fromlist, level)

    def find_spec(
        self, name: str, path: Any = None, target: Any = None
    ) -> ModuleSpec | None:
        if name not in self._paths and name.lower() not in self._paths:
            return None
        self._loaded.add(name)
        is_package = name in self._packages
        return ModuleSpec(name, self, is_package=is_package)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        name = module.__name__
        if name not in self._paths:  # Card.py was handed in, and is graded as card.py
            sys.modules[name] = importlib.import_module(name.lower())
        elif path := self._paths[name]:
            module.__file__ = self._home + path
            exec(self._compiled(path, self.files[path]), vars(module))
            if path in self._extras:
                self._add_extras(module, path)

    def _compiled(self, path: str, source: str) -> CodeType:
        if (path, source) not in self._code:
            program: Any = source
            if self._skip.get(path):
                program = ast.parse(source, path)
                program.body = [
                    s for s in program.body if not _skipped(s, self._skip[path])
                ]
            self._code[path, source] = compile_file(path, program)
        return self._code[path, source]

    def _add_extras(self, module: ModuleType, path: str) -> None:
        """Lend the reference the student's own helpers, which their other files use."""
        theirs: dict[str, Any] = {"__name__": module.__name__}
        exec(self._compiled(path, self._extras[path]), theirs)
        for name, their in theirs.items():
            ours = vars(module).setdefault(name, their)
            if isinstance(ours, type) and isinstance(their, type):
                for member in vars(their).keys() - vars(ours).keys():
                    if not member.startswith("__") or member.endswith("item__"):
                        _lend(ours, member, vars(their)[member])


def _lend(cls: type, name: str, member: object) -> None:
    # Fields stay the reference's own: a slot or property must not shadow one.
    is_field = hasattr(member, "__set__") and (
        not isinstance(member, property) or name in _names_in_constructor(cls)
    )
    if not is_field:
        setattr(cls, name, member)


def _names_in_constructor(cls: type) -> tuple[str, ...]:
    code = getattr(vars(cls).get("__init__"), "__code__", None)
    return code.co_names if code else ()


def _skipped(statement: ast.stmt, lines: list[int]) -> bool:
    return not isinstance(statement, ast.FunctionDef | ast.ClassDef) and any(
        statement.lineno <= line <= (statement.end_lineno or 0) for line in lines
    )
