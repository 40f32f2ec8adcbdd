"""Keep what was slow to work out, between runs. It is always safe to delete.

It can hold the answers to hidden checks. So it lives in a private folder of the user's,
and never in a results folder, which is passed around.
"""

import hashlib
import os
import shutil
import time
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from tempfile import NamedTemporaryFile

from platformdirs import user_cache_path

_PREFIX = "cardlab-of-"


class Cache:
    """A cache that cannot be read or written is merely empty."""

    @cached_property
    def folder(self) -> Path:
        """This month's folder. Each month starts afresh, which bounds its size."""
        root = os.environ.get("CARDLAB_CACHE") or user_cache_path("cardlab", False)
        return Path(root, _PREFIX + time.strftime("%Y-%m"))

    def get(self, key: str) -> bytes:
        """No bytes, if nothing is kept under this key."""
        try:
            return self._path(key).read_bytes()
        except OSError:
            return b""

    def set(self, key: str, value: bytes, timeout: int | None = None) -> None:
        """`timeout` is not used. With it, this class can serve as Jinja's cache."""
        with suppress(OSError):
            if not self.folder.is_dir():
                self._start_month()
            with NamedTemporaryFile(dir=self.folder, delete=False) as draft:
                draft.write(value)
            Path(draft.name).replace(self._path(key))

    def _path(self, key: str) -> Path:
        return self.folder / hashlib.sha256(ascii(key).encode()).hexdigest()

    def _start_month(self) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for other in self.folder.parent.glob(f"{_PREFIX}*"):
            if other != self.folder:
                shutil.rmtree(other, ignore_errors=True)
