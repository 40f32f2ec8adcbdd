"""IPython's shell, set up like Jupyter's kernel, with its outputs kept in a list."""

import ast
import contextlib
import logging
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from IPython.core.compilerop import CachingCompiler
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.text import SList
from traitlets.config import Config

from .outputs import Outputs

OUTPUTS = Outputs()
# If the package is missing, its import says so.
_INSTALLS = re.compile(r"(\S*python\S* -m |\S*/)?(pip3?|conda|mamba) install\b[^;&|]*")


class _Compiler(CachingCompiler):
    cell_path = ""

    def ast_parse(
        self, source: str, filename: str = "<unknown>", symbol: str = "exec"
    ) -> Any:
        parse: Callable[..., Any] = super().ast_parse
        try:
            return parse(source, filename, symbol)
        except SyntaxError as error:
            if (
                error.msg == "incomplete input"
            ):  # Python itself says which bracket is open
                ast.parse(source, filename)
            raise

    def get_code_name(self, raw_code: str, transformed_code: str, number: int) -> str:
        """A magic may run a cell of its own, which gets IPython's usual name."""
        path, self.cell_path = self.cell_path, ""
        usual: Callable[..., str] = super().get_code_name
        return path or usual(raw_code, transformed_code, number)


class _ResultHook(DisplayHook):
    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        OUTPUTS.add("result", format_dict)

    def finish_displayhook(self) -> None:
        self._is_active = False


class _Publisher(DisplayPublisher):
    def publish(self, data: Any, *args: Any, **options: Any) -> None:
        OUTPUTS.add("display", data)

    def clear_output(self, wait: bool = False) -> None:
        OUTPUTS.clear(wait)


class Shell(InteractiveShell):
    """It keeps a cell's first exception, and spends no time on drawing a traceback."""

    compile: _Compiler
    kernel = None  # pandas prints a table for a terminal unless the shell has this
    error: BaseException | None = None
    on_command: Callable[[str], None]
    _blank_lines = 0

    def run(self, text: str, path: str) -> None:
        """`path` is the name that the cell's code has in a traceback."""
        self.error, self.compile.cell_path = None, path
        # IPython drops these, which would change the number of every line.
        self._blank_lines = text[: len(text) - len(text.lstrip())].count("\n")
        run_cell: Callable[..., Any] = self.run_cell
        result = run_cell(text, store_history=True)
        if error := result.error_before_exec or result.error_in_exec:
            self.keep(error)

    def transform_cell(self, raw_cell: str) -> str:
        blank_lines, self._blank_lines = self._blank_lines, 0
        transform: Callable[[str], str] = super().transform_cell
        return "\n" * blank_lines + transform(raw_cell)

    def keep(self, error: BaseException | None) -> None:
        if error is not None and self.error is None:
            self.error = error
            OUTPUTS.add("error", {})

    def showtraceback(self, exc_tuple: Any = None, *args: Any, **kwargs: Any) -> None:
        self.keep(exc_tuple[1] if exc_tuple else sys.exception())

    def showsyntaxerror(self, *args: Any, **kwargs: Any) -> None:
        self.keep(sys.exception())

    def _format_exception_for_storage(self, *args: Any, **kwargs: Any) -> Any:
        return {}

    def _tee(self, channel: str) -> Any:
        """IPython would keep a second copy of all that is printed, with no limit."""
        return contextlib.nullcontext()

    def enable_gui(self, gui: str | None = None) -> None:
        """There are no windows, and `%matplotlib inline` needs none."""

    def enable_matplotlib(self, gui: str | None = None) -> Any:
        """`%matplotlib widget` and its like also draw into the notebook."""
        enable: Callable[[str], Any] = super().enable_matplotlib
        return enable("inline")

    def ask_exit(self) -> None:
        raise SystemExit

    def system(self, cmd: str) -> None:
        """A line like !ls is not run. The rest of its cell is, as if it had failed."""
        if not _INSTALLS.fullmatch(cmd.strip()):
            self.on_command(cmd)
        print(f"[The grader runs no commands: {cmd}]")

    def getoutput(self, cmd: str, *args: Any, **kwargs: Any) -> Any:
        self.system(cmd)
        return SList()


def _new_shell() -> Shell:
    os.environ["MPLBACKEND"] = "module://matplotlib_inline.backend_inline"
    os.environ["NBGRADER_EXECUTION"] = "autograde"
    os.environ["IPYTHONDIR"] = str(Path.cwd() / ".ipython")
    config = Config()
    config.HistoryManager.enabled = False  # it would start a thread, and a database
    config.MagicsManager.lazy_magics = {"store": "storemagic"}  # as Jupyter has it
    # It would complain of each of the grader's own modules, which it may not read.
    logging.getLogger("autoreload").disabled = True
    return Shell.instance(
        config=config,
        colors="nocolor",
        compiler_class=_Compiler,
        displayhook_class=_ResultHook,
        display_pub_class=_Publisher,
    )


SHELL = _new_shell()
