"""cardlab's API for writing checks. See docs/reference/checks.md.

These names and the `grade` command are the whole public surface. Every module whose
name starts with an underscore is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from autograder._checks.public import Fault, Links, Student, check

__all__ = ["Fault", "Links", "Student", "check"]


def __getattr__(name: str) -> object:
    """Load the engine on first use, so that `grade` can start without it."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("autograder._checks.public"), name)
