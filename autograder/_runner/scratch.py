"""Measure and empty the one folder that student code may write in."""

import itertools
import os
from pathlib import Path

_COST_OF_AN_ENTRY = 2**15  # so that a flood of empty files counts too


def is_empty(folder: Path) -> bool:
    try:
        with os.scandir(folder) as entries:
            return next(entries, None) is None
    except OSError:  # unconfined code has removed or locked it
        return False


def is_over(folder: Path, limit: float) -> bool:
    folders = [str(folder)]
    while folders and limit > 0:
        try:
            with os.scandir(folders.pop()) as entries:
                for entry in entries:
                    size = entry.stat(follow_symlinks=False).st_size
                    limit -= max(size, _COST_OF_AN_ENTRY)
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            pass  # it changed while we looked
        except OSError:
            return True  # too deep or locked, so anything could be hidden there
    return limit <= 0


def empty(folder: Path) -> None:
    """Unlike shutil.rmtree, this copes with any depth and with unreadable folders."""
    fresh_names = (folder / f".lifted-{number}" for number in itertools.count())
    _open_up(folder)
    while paths := list(folder.iterdir()):
        for path in paths:
            if _open_up(path):
                for inner in list(path.iterdir()):
                    _open_up(inner)
                    inner.rename(next(n for n in fresh_names if not os.path.lexists(n)))
                path.rmdir()
            else:
                path.unlink()


def _open_up(path: Path) -> bool:
    """Let us into this path, and say whether it is a real folder."""
    if path.is_symlink():
        return False
    path.chmod(0o700)
    return path.is_dir()
