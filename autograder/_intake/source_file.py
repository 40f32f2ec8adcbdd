"""What a file's name and text suggest. Student code is searched, never parsed."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

_EXTENSIONS = re.compile(r"(\.(py[w3]?|txt|zip|ipynb)(-\d+| ?\(\d+\))?)+$")
_COPY_MARKS = re.compile(
    r"^copy of |(-[0-9a-f]{8}-[0-9a-f-]{27}| ?\(\d+\)|[ _-]+\d{1,2}|[ _-]+copy\d*)+$"
)
_DEFINITION = re.compile(r"\n([ \t]*)(?:def|class)[ \t]+(\w+)")
_IMPORT = re.compile(
    r"(?:^|[;:])[ \t]*(?:from[ \t]+([\w.]+)[ \t]+import\b|import[ \t]+([\w., \t]+))"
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
    def definitions(self) -> list[tuple[str, str]]:
        """The indent and the name of each class and function."""
        return _DEFINITION.findall("\n" + self.text)

    @cached_property
    def top_level(self) -> set[str]:
        return {name for indent, name in self.definitions if not indent}

    @cached_property
    def code(self) -> str:
        """The text without comment lines or layout, for telling copies apart."""
        lines = (line for line in self.text.split("\n") if line.lstrip()[:1] != "#")
        return "".join("".join(lines).split()).replace("Error()", "Error")

    @cached_property
    def imports(self) -> set[str]:
        """The first part of each imported name: `a` for `import a.b as c`."""
        lines = self.text.replace("\\\n", " ").split("\n")
        return {
            words[0]
            for line in lines
            if "import" in line
            for origin, modules in _IMPORT.findall(line)
            for module in (origin or modules).split(",")
            if (words := module.replace(".", " ").split())
        }

    def is_copy_of(self, other: "SourceFile") -> bool:
        stub = "NotImplementedError"  # counting is much quicker than comparing
        return self.text == other.text or (
            self.text.count(stub) == other.text.count(stub) and self.code == other.code
        )
