"""Write files whole or not at all."""

import os
from collections.abc import Mapping
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

from autograder._errors import UserError

Files = Mapping[str, str | bytes]  # by relative path, with forward slashes


def as_bytes(content: str | bytes) -> bytes:
    return content if isinstance(content, bytes) else content.encode("utf-8", "replace")


def write_file(path: Path, content: str | bytes, drafts: Path | None = None) -> None:
    """`drafts` is a folder on the same disk, for the file until it is complete."""
    draft = (drafts or path.parent) / f".{os.getpid()}.draft"
    try:
        if not path.parent.is_dir():
            path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(as_bytes(content))
        draft.replace(path)
    except BaseException as error:
        with suppress(OSError):
            draft.unlink()
        if isinstance(error, OSError):
            message = f"Cannot write {path}: {error.strerror}."
            if isinstance(error, PermissionError):
                message += " Is it open in another program?"
            raise UserError(message) from None
        raise


def is_in_use(folder: Path) -> bool:
    return folder.is_file() or (folder.exists() and any(folder.iterdir()))


def write_new_folder(folder: Path, files: Files) -> None:
    if is_in_use(folder):
        raise UserError(
            f"{folder} is already in use. Remove it, or choose another name."
        )
    for name, content in files.items():
        write_file(folder / name, content)


def read_folder(folder: Path, prefix: str = "") -> dict[str, bytes]:
    """Every file in a folder, less caches and hidden files."""
    files = {}
    for parent, folders, names in os.walk(folder):
        folders[:] = [f for f in folders if not f.startswith((".", "__pycache__"))]
        for path in (Path(parent, name) for name in names if name[0] != "."):
            if path.is_file():
                files[prefix + path.relative_to(folder).as_posix()] = path.read_bytes()
    return dict(sorted(files.items()))


def write_export(path: Path, files: Files) -> None:
    """Write a zip that holds the engine. It may replace only another such zip."""
    if path.exists() and not _is_export(path):
        raise UserError(
            f"{path} exists, and cardlab did not write it. Move it, or choose "
            "another --out."
        )
    write_file(path, zipped(files))


def _is_export(path: Path) -> bool:
    # zipped() gives no dates, so an entry that has one was added by somebody else.
    with suppress(OSError, BadZipFile), ZipFile(path) as bundle:
        undated = all(e.date_time == ZipInfo().date_time for e in bundle.infolist())
        return undated and any(
            "autograder/" in name or name.endswith(".ipynb")
            for name in bundle.namelist()
        )
    return False


def zipped(files: Files, comment: bytes = b"") -> bytes:
    archive = BytesIO()
    with ZipFile(archive, "w") as bundle:
        bundle.comment = comment
        for name, content in files.items():
            data, entry = as_bytes(content), ZipInfo(name)
            entry.create_system = 3  # Unix, so that the mode is kept
            mode = 0o100755 if data.startswith(b"#!") else 0o100644
            entry.external_attr = mode << 16
            bundle.writestr(entry, data, ZIP_DEFLATED)
    return archive.getvalue()
