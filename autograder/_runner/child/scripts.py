"""Run a file as `python FILE ARGUMENTS` would."""

import atexit
import builtins
import contextlib
import functools
import random
import sys
from collections.abc import Callable
from importlib.machinery import SourceFileLoader
from importlib.util import decode_source
from pathlib import Path
from types import CodeType, ModuleType

from .names import LONG_AGO
from .observing import plain

_HOME = Path.cwd()
_LONGEST_FILE, _MOST_FILES = 50_000, 10
_DRAWING = "random randint randrange choice choices sample shuffle uniform gauss"
_MOST_DRAWS = 50
_draws: list[str] = []


def run_script(code: CodeType, path: Path, argv: list[str]) -> int:
    """Return its exit status. An exception that it does not catch is passed on."""
    main = ModuleType("__main__")
    loader = SourceFileLoader("__main__", str(path))
    vars(main).update(__file__=str(path), __loader__=loader, __builtins__=builtins)
    ours, sys.modules["__main__"] = sys.modules["__main__"], main
    sys.argv, sys.path[0] = argv, str(path.parent)
    _note_draws()
    status: object = 0
    try:
        exec(code, vars(main))
    except SystemExit as ending:
        status = 0 if ending.code is None else ending.code
    except BaseException:
        if sys.excepthook is not sys.__excepthook__:
            sys.excepthook(*sys.exc_info())
        raise
    finally:
        _shut_down()
        sys.modules["__main__"] = ours
    if not isinstance(status, int):
        print(status, file=sys.stderr)
        status = 1
    vars(main).clear()  # which closes the files that it left open
    return status % 256


def _note_draws() -> None:
    """`random` is put back before the next script or check."""

    def noting(draw: Callable[..., object]) -> Callable[..., object]:
        @functools.wraps(draw)
        def noted(*arguments: object, **options: object) -> object:
            value = draw(*arguments, **options)
            if len(_draws) < _MOST_DRAWS:
                is_shuffle = value is None and arguments
                _draws.append(plain(arguments[0] if is_shuffle else value))
            return value

        return noted

    _draws.clear()
    vars(random).update(
        {name: noting(getattr(random, name)) for name in _DRAWING.split()}
    )


def draws() -> list[str]:
    """The first values that `random` gave the last script."""
    return list(_draws)


def written_files() -> dict[str, str | None]:
    """Each one's text, or None if it is long or binary."""
    written: dict[str, str | None] = {}
    for path in sorted(filter(Path.is_file, _HOME.rglob("*"))):
        if path.stat().st_mtime > LONG_AGO and path.suffix != ".pyc":
            written[name := path.relative_to(_HOME).as_posix()] = None
            if path.stat().st_size <= _LONGEST_FILE and len(written) <= _MOST_FILES:
                with contextlib.suppress(UnicodeError):
                    text = path.read_text("utf-8")
                    written[name] = None if "\0" in text else text
    return written


def require_readable(path: Path) -> None:
    """Python is stricter about a script's encoding than about a module's."""
    try:
        decode_source(path.read_bytes())
    except (SyntaxError, UnicodeError):
        raise SyntaxError("Non-UTF-8 code", (str(path), 0, 0, "")) from None


def _shut_down() -> None:
    threading = sys.modules.get("threading")
    if threading and any(not each.daemon for each in threading.enumerate()[1:]):
        threading._shutdown()
    atexit._run_exitfuncs()
