"""What a file's name and text suggest. Student code is searched, never parsed."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

from autograder._diagnosis.index import Definition, index_of

_EXTENSIONS = re.compile(r"(\.(py[w3]?|txt|zip|ipynb)(-\d+| ?\(\d+\))?)+$")
_COPY_MARKS = re.compile(
    r"^copy of |(-[0-9a-f]{8}-[0-9a-f-]{27}| ?\(\d+\)|[ _-]+\d{1,2}|[ _-]+copy\d*)+$"
)


def squash(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.casefold())


@lru_cache(maxsize=4096)
def loose(name: str) -> str:
    """The same for linked_list.py, LinkedList (1).py and linked_list-2.py.txt."""
    return squash(_COPY_MARKS.sub("", _EXTENSIONS.sub("", name[-255:].casefold())))


@dataclass(eq=False)
class SourceFile:
    path: str  # within the submission, where zips and notebooks count as folders
    text: str
    is_mended: bool = False  # Python would refuse it as it was saved

    def __post_init__(self) -> None:
        self.folder, _, self.name = self.path.rpartition("/")

    @cached_property
    def definitions(self) -> list[Definition]:
        """Its classes and functions."""
        return index_of(self.text).of_kind("def", "class")

    @cached_property
    def top_level(self) -> set[str]:
        return {each.name for each in self.definitions if not each.within}

    @cached_property
    def code(self) -> str:
        """The text without comment lines or layout, for telling copies apart."""
        lines = (line for line in self.text.split("\n") if line.lstrip()[:1] != "#")
        return "".join("".join(lines).split()).replace("Error()", "Error")

    @cached_property
    def imports(self) -> set[str]:
        """The first part of each imported name: `a` for `import a.b as c`."""
        imports = index_of(self.text).imports
        names = (module for each in imports for module in each.modules)
        return {name.lstrip(".").partition(".")[0] for name in names} - {""}

    def is_copy_of(self, other: "SourceFile") -> bool:
        stub = "NotImplementedError"  # counting is much quicker than comparing
        return self.text == other.text or (
            self.text.count(stub) == other.text.count(stub) and self.code == other.code
        )
