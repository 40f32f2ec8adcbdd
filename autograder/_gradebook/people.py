"""Finding people by id or by name, however either was typed."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable


class PeopleIndex:
    """People by number. A search returns all who fit, so that no caller guesses."""

    def __init__(self) -> None:
        self._index: dict[tuple[str, str], set[int]] = defaultdict(set)

    def add(self, number: int, ids: Iterable[str], names: Iterable[str]) -> None:
        for text in ids:
            self._index["id", _id(text)].add(number)
            self._index["loose", loose_id(text)].add(number)
            self._index["loose", loose_id(text.partition("@")[0])].add(number)
        for key in (key for name in names for key in name_keys(name)):
            self._index["name", key].add(number)

    def by_id(self, text: str) -> list[int]:
        return self._find("id", _id(text)) or self._find("loose", loose_id(text))

    def by_name(self, text: str) -> list[int]:
        return self._find("name", "".join(words(text)))

    def by_either(self, text: str) -> list[int]:
        return self.by_id(text) or self.by_name(text)

    def _find(self, kind: str, key: str) -> list[int]:
        return sorted(self._index.get((kind, key), ())) if key else []


def words(text: str) -> list[str]:
    """The words of a name or a title, without case, accents or punctuation."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    spaced = (" " if unicodedata.category(c)[0] == "P" else c for c in plain)
    return "".join(spaced).casefold().split()


def name_keys(name: str) -> list[str]:
    """Return a name run together, once for each word that it could start with."""
    parts = words(name)  # the family name may come first or last
    return ["".join(parts[turn:] + parts[:turn]) for turn in range(len(parts))]


def _id(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold().lstrip("#'")


def loose_id(text: str) -> str:
    """An id as a spreadsheet would leave it, had it taken it for a number."""
    return re.sub(r"^0*(\d+)([.,]0+)?$", r"\1", _id(text))
