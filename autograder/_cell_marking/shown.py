"""What the marking app shows of a notebook: each cell, with its outputs."""

import base64
import binascii
from collections.abc import Iterator, Mapping, Sequence
from urllib.parse import quote

from autograder._cell_marking.running import CellRun
from autograder._notebook.cells import Cell, Json, joined
from autograder._notebook.matching import MatchedCell
from autograder._notebook.source import Source
from autograder._records import CellOutput, ShownCell
from autograder._runner.child.names import RICH_MEDIA
from autograder._text import clip

_ROOM = 10 * 2**20  # for the outputs of one notebook
_ROOM_FOR_GIVEN = 300_000  # for the instructor's pictures, which every result repeats
_MOST_TEXT = 20_000
_MOST_SAVED = 30  # outputs of one cell
_MEDIA_OF = {"png": "image/png", "jpg": "image/jpeg", "jpeg": "image/jpeg"}
_MEDIA_OF |= {"gif": "image/gif", "svg": "image/svg+xml"}


class Display:
    def __init__(self, source: Source, files: Mapping[str, bytes]) -> None:
        """`files` are those that a student's Markdown may show as pictures."""
        self._source, self._files = source, files
        self._room, self._room_for_given = _ROOM, _ROOM_FOR_GIVEN

    def cells(self, runs: Sequence[CellRun]) -> Iterator[ShownCell]:
        """The student's own cells get the room for pictures first."""
        by_need = sorted(range(len(runs)), key=lambda at: not runs[at].cell.is_own)
        shown = {at: self._shown(runs[at]) for at in by_need}
        return (shown[at] for at in range(len(runs)))

    def _shown(self, run: CellRun) -> ShownCell:
        cell, original = run.cell, run.cell.original
        label, marked = cell.label, cell.marked(hidden=True)
        outputs = [
            self._output(
                o["kind"],
                _error_text(run) if o["kind"] == "error" else o["text"],
                o["media"],
                o["data"],
            )
            for o in run.outputs
        ]
        if run.is_late or run.stopped:
            outputs.append(CellOutput("error", "This cell had to be stopped."))
        is_marked = original and (label.grade or label.task)
        needs_saved = cell.is_own and (run.has_failed or not run.outputs)
        pictures = self._pictures(marked)
        return ShownCell(
            self._source.name,
            cell.name,
            marked.kind,
            marked.text,
            _role(cell),
            key=self._source.key(original) if original and is_marked else "",
            outputs=tuple(outputs),
            saved=tuple(self._saved(marked)) if needs_saved else (),
            pictures=tuple(pictures if cell.is_own else filter(self._fits, pictures)),
            solution=original.solved.text if original and label.is_by_hand else "",
        )

    def _fits(self, picture: CellOutput) -> bool:
        if len(picture.image) > self._room_for_given:
            return False
        self._room_for_given -= len(picture.image)
        return True

    def _saved(self, cell: Cell) -> Iterator[CellOutput]:
        for output in cell.outputs[:_MOST_SAVED]:
            formats = output.get("data")
            if isinstance(formats, dict):
                text = joined(formats.get("text/plain", ""))
                yield self._output("display", text, *_richest(formats))
            elif "text" in output:
                yield self._output("stdout", joined(output["text"]), "", "")

    def _pictures(self, cell: Cell) -> Iterator[CellOutput]:
        """Each has for its text the address that Markdown would give it."""
        for name, formats in cell.attachments.items():
            yield self._output("picture", f"attachment:{name}", *_richest(formats))
        for name, data in self._files.items() if cell.kind == "markdown" else ():
            media = _MEDIA_OF.get(name.rpartition(".")[2].lower())
            if media and (name in cell.text or quote(name) in cell.text):
                yield self._kept("picture", name, media, data)

    def _output(self, kind: str, text: str, media: str, data: str) -> CellOutput:
        if media not in RICH_MEDIA:
            return self._kept(kind, text, "", b"")
        if media.startswith("text/"):  # kept as text, so that names in it can be hidden
            if len(data) > min(self._room, 10 * _MOST_TEXT):
                return self._kept(kind, text, "", b"")
            self._room -= len(data)
            return CellOutput(kind, data, media)
        try:
            is_text = media.endswith("xml")
            image = data.encode(errors="replace") if is_text else base64.b64decode(data)
        except (binascii.Error, ValueError):
            return self._kept(kind, text, "", b"")
        return self._kept(kind, text, media, image)

    def _kept(self, kind: str, text: str, media: str, image: bytes) -> CellOutput:
        if len(image) > self._room:
            return CellOutput(kind, "[There is no room to keep this picture.]")
        text = clip(text, max(200, min(_MOST_TEXT + 100, self._room)))
        self._room -= len(text) + len(image)
        return CellOutput(kind, text, media, image)


def _richest(formats: Json) -> tuple[str, str]:
    """A media type and its data, or neither."""
    found = (
        (media, joined(formats[media])) for media in RICH_MEDIA if media in formats
    )
    return next(found, ("", ""))


def _error_text(run: CellRun) -> str:
    if not run.result:
        return ""
    where = f" (line {run.line})" if run.line else ""
    if raised := run.result.raised:
        return f"{raised.type}: {raised.message}".removesuffix(": ") + where
    text = (run.result.failed or {}).get("text", "")
    return f"AssertionError: {text}".removesuffix(": ") + where


def _role(cell: MatchedCell) -> str:
    if cell.label.is_test:
        return "test"
    if cell.label.task:
        return "task"
    if cell.label.solution:
        return "answer" if cell.theirs else "deleted"
    if cell.is_own:
        return "changed" if cell.original else "added"
    return "given"
