"""What a cell prints and displays, in order, and within limits."""

import base64
import io
from collections import Counter
from collections.abc import Mapping

from ..messages import CellOutput
from ..names import RICH_MEDIA

_MOST_OF_A_KIND = 60
_MOST_TEXT = 20_000  # characters in one output
_CUT = "\n[The rest is not kept.]"
_ROOM = 2_000_000  # for a cell's pictures and tables
_ROOM_FOR_TEXT, _LEAST_TEXT = (
    100_000,
    200,
)  # past the first, each output gets the second


class Outputs:
    def __init__(self) -> None:
        self.clear()

    def clear(self, wait: bool = False) -> None:
        """With `wait`, not until there is something new to show."""
        self._is_stale = wait
        if not wait:
            self._kept: list[CellOutput] = []
            self._counts: Counter[str] = Counter()
            self._room, self._room_for_text = _ROOM, _ROOM_FOR_TEXT

    def take(self) -> list[CellOutput]:
        kept = self._kept
        self.clear()
        return kept

    def write(self, kind: str, text: str) -> None:
        last = self._kept[-1] if self._kept and not self._is_stale else None
        if not (last and last["kind"] == kind):
            self.add(kind, {"text/plain": text})
        elif not last["text"].endswith(_CUT):
            self._room_for_text += len(last["text"])
            last["text"] = self._clipped(last["text"] + text)

    def add(self, kind: str, formats: Mapping[str, object]) -> None:
        """Keep the plain text, and the richest other format that there is room for."""
        if self._is_stale:
            self.clear()
        self._counts[kind] += 1
        if self._counts[kind] > _MOST_OF_A_KIND:
            return
        text = self._clipped(str(formats.get("text/plain", "")))
        output: CellOutput = {"kind": kind, "text": text, "media": "", "data": ""}
        for media in RICH_MEDIA:
            data = formats.get(media)
            if isinstance(data, bytes):
                data = base64.b64encode(data).decode()
            if isinstance(data, str) and (size := len(ascii(data))) <= self._room:
                self._room -= size
                output["media"], output["data"] = media, data
                break
        self._kept.append(output)

    def _clipped(self, text: str) -> str:
        most = max(_LEAST_TEXT, min(_MOST_TEXT, self._room_for_text))
        text = text if len(text) <= most else text[:most] + _CUT
        self._room_for_text -= len(text)
        return text


class Stream(io.TextIOBase):
    encoding = "UTF-8"

    def __init__(self, name: str, outputs: Outputs) -> None:
        self.name, self._outputs = name, outputs

    def writable(self) -> bool:
        return True

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text).__name__}")
        if text:
            self._outputs.write(self.name, text)
        return len(text)
