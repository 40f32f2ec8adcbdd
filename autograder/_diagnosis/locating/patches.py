"""The names that an assignment's public tests replace with mocks."""

import re
from functools import lru_cache
from pathlib import Path

_PATCH = re.compile(
    r"""\b(?:patch|patch\.object|setattr)\(\s*(?:([\w.]+)\s*,\s*)?["']([\w.]+)["']"""
)


@lru_cache(maxsize=16)
def patched_names(checks: Path) -> frozenset[str]:
    """Such as "random.randint", from the public files under this folder."""
    return frozenset(
        f"{owner}.{name}" if owner else name
        for path in checks.rglob("*.py")
        if "hidden" not in path.relative_to(checks).as_posix().lower()
        for owner, name in _PATCH.findall(path.read_text("utf-8", "replace"))
    )
