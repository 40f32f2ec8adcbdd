"""Load one assignment's files, apart from every other folder's files of those names."""

import ast
import builtins
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from .loops import LimitLoops, laps
from .problems import FolderError, explain, label, shorten_tracebacks
from .transcripts import transcript

SOLUTIONS = Path(__file__).resolve().parents[2] / "solutions"

# For each assignment, a file that only the other one has.
_FOREIGN = {"twenty_one": "linked_list.py", "blackjack": "twenty_one.py"}


class Folder:
    """A folder's modules as attributes: `folder.card` is card.py, run on first use."""

    def __init__(
        self, assignment: str, path: Path, edit: ast.NodeTransformer | None = None
    ) -> None:
        self._assignment = assignment
        self._path = path
        self._edit = edit
        self._modules: dict[str, ModuleType] = {}

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self._module(name)

    def edited(self, edit: ast.NodeTransformer) -> "Folder":
        """Load the folder afresh, with its code changed in memory only."""
        return Folder(self._assignment, self._path, edit)

    def _file(self, name: str) -> Path | None:
        """Find a module. As in grading, provided files are always fresh copies."""
        own = self._path / f"{name}.py"
        reference = SOLUTIONS / self._assignment / own.name
        if not reference.is_file():
            return own if own.is_file() else None
        return own if b"### BEGIN SOLUTION" in reference.read_bytes() else reference

    def _import(self, name: str, *details: Any, **options: Any) -> ModuleType:
        if name in self._modules or self._file(name):
            return self._module(name)
        return builtins.__import__(name, *details, **options)

    def _module(self, name: str) -> ModuleType:
        if name not in self._modules:
            module = ModuleType(f"{self._assignment}.{name}")
            swapped = {"__import__": self._import, "input": _no_keyboard, "_laps": laps}
            vars(module)["__builtins__"] = vars(builtins) | swapped
            # dataclasses looks a class's module up in sys.modules.
            self._modules[name] = sys.modules[module.__name__] = module
            try:
                self._run(name, module)
            except BaseException:
                del self._modules[name]
                raise
        return self._modules[name]

    def _run(self, name: str, module: ModuleType) -> None:
        file = self._file(name)
        if file is None or not file.is_file():
            raise FolderError(f"There is no {name}.py in {self._path}. Put it there.")
        try:
            tree = ast.parse(file.read_bytes(), label(file.name))
            if self._edit:
                tree = self._edit.visit(tree)
            if not file.is_relative_to(SOLUTIONS):
                tree = LimitLoops().visit(tree)
            code = compile(tree, label(file.name), "exec")
        except (SyntaxError, ValueError, OSError) as error:
            reason = str(error).replace(label(file.name) + ", ", "")
            raise FolderError(
                f"Python cannot read {file.name}: {reason}. "
                f"Run `python {file.name}` in its folder to see more."
            ) from None
        try:
            transcript(exec, code, vars(module))  # Drop whatever it prints.
        except FolderError:
            raise
        except (Exception, SystemExit) as error:
            raise FolderError(
                f"{explain(error)}\nThis happened on importing {file.name}. Code that "
                'tries things out belongs under `if __name__ == "__main__":`.'
            ) from None


def _no_keyboard(prompt: str = "") -> str:
    raise EOFError("input() has no keyboard here")


def load(assignment: str, folder: str | Path | None = None) -> Folder:
    """Load "twenty_one" or "blackjack": the finished classes, or those in `folder`."""
    shorten_tracebacks()
    if assignment not in _FOREIGN:
        raise FolderError(f"Choose one of {list(_FOREIGN)}, not {assignment!r}.")
    if not (SOLUTIONS / assignment).is_dir():
        raise FolderError(
            f"There is no {SOLUTIONS / assignment}. "
            "Keep the solutions folder beside the notebooks folder."
        )
    path = SOLUTIONS / assignment if folder is None else Path(folder).expanduser()
    if not path.is_dir():
        raise FolderError(
            f"There is no folder {path.resolve()}. Name the folder that holds card.py."
        )
    if (path / _FOREIGN[assignment]).exists():
        raise FolderError(f"{path} holds the other assignment, not {assignment}.")
    return Folder(assignment, path.resolve())
