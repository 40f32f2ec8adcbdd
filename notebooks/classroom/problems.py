"""Say what went wrong in loaded code, in one message that shows none of its source."""

import re
import traceback
from types import TracebackType
from typing import Any

from IPython.core.getipython import get_ipython


class FolderError(Exception):
    """The code in a folder is missing, unfinished or broken."""

    def _render_traceback_(self) -> list[str]:
        """Jupyter shows these lines instead of a traceback."""
        return [str(self)]


def label(file: str) -> str:
    """Name loaded code so that no traceback or `??` can look up its source."""
    return f"<loaded {file}>"


def explain(error: BaseException) -> str | None:
    """Say where loaded code failed and why, or None if the fault is elsewhere."""
    if isinstance(error, FolderError):
        return str(error)
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if loaded := re.fullmatch(label("(.+)"), frame.filename):
            place = f"{loaded[1]}, line {frame.lineno}"
            if isinstance(error, NotImplementedError):
                return (
                    f"{place}: {frame.name} is not written yet. Finish it and run the "
                    "notebook from the top, or set folder=None for the finished classes."
                )
            return f"{place}, in {frame.name}: {type(error).__name__}: {error}"
    return None


def shorten_tracebacks() -> None:
    """In a notebook, show the explanation of an error whenever there is one."""

    def show(
        shell: Any, kind: type, error: Exception, trace: TracebackType, **_: object
    ) -> None:
        if message := explain(error):
            kind, error = FolderError, FolderError(message)
        shell.showtraceback((kind, error, trace))

    shell: Any = get_ipython()
    if shell is not None:
        shell.set_custom_exc((Exception,), show)
