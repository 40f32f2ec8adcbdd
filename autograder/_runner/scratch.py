"""Measure and empty a folder that student code has had the use of."""

import itertools
import os
from pathlib import Path

_MOST_ENTRIES = 50_000

Survey = dict[str, tuple[int, ...]]  # by path: the size, then whatever a change alters


def survey(folder: Path) -> Survey | None:
    """None if anything could be hidden there: it is too deep, too full or locked."""
    found: Survey = {}
    folders = [str(folder)]
    while folders and len(found) < _MOST_ENTRIES:
        try:
            with os.scandir(folders.pop()) as entries:
                for entry in entries:
                    stat = entry.stat(follow_symlinks=False)
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
                        found[entry.path] = 0, stat.st_mode
                    else:
                        marks = stat.st_mode, stat.st_ino, stat.st_mtime_ns
                        found[entry.path] = stat.st_size, *marks
        except (FileNotFoundError, NotADirectoryError):
            pass  # it changed while we looked
        except OSError:
            return None
    return None if folders else found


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
