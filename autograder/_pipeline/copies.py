"""Look for copies among a results folder's submissions, and write their pages."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

from autograder._copies.fingerprint import Fingerprint, fingerprint, forms_in
from autograder._copies.groups import Match, find_groups
from autograder._copies.side_by_side import Program, pair_page
from autograder._copies.statements import read_blocks
from autograder._course.assignment import Assignment
from autograder._course.notebooks import cell_texts
from autograder._course.starters import starter_files
from autograder._course.work import listing
from autograder._diagnosis.definitions import imported_from
from autograder._errors import UserError
from autograder._pipeline.fingerprints import digest, engine_digest
from autograder._pipeline.outputs import Outputs
from autograder._pipeline.store import Store
from autograder._pipeline.summaries import ResultSummary

_FOLDER = "copies"
_SOLUTION = ""  # it takes part under this name, which no student has
_LONGEST = 300_000  # characters in one program; its tree takes 200 times as many bytes
_MOST_PAGES = 30  # for one group


class Author(NamedTuple):
    title: str
    page: str  # like blackjack/ada; empty for the solution


class Pair(NamedTuple):
    author: Author
    like: Author
    is_same: bool
    share: float
    path: str  # of the page that has them side by side, if there is one


class CopyGroup(NamedTuple):
    authors: list[Author]
    pairs: list[Pair]


@dataclass(frozen=True)
class _Cache:
    """Parsing takes longer than the rest of publishing, so each work is parsed once."""

    version: int = 1
    made_with: str = ""
    by_work: dict[str, Fingerprint] = field(default_factory=dict)


def write_copies(
    store: Store,
    outputs: Outputs,
    course: Sequence[Assignment],
    results: Sequence[ResultSummary],
) -> tuple[dict[str, list[CopyGroup]], list[str]]:
    """Return each assignment's groups, and warnings."""
    groups, warnings = {}, []
    for assignment in course:
        name = assignment.name
        own = [each for each in results if each.entry.assignment == name]
        if len(own) < 2:
            continue
        search = _Search(store, assignment, own)
        try:
            groups[name] = list(search.write_groups(outputs))
        except UserError as error:  # marks must be published all the same
            warnings.append(f"Copies of {name} were not looked for. {error}")
        if search.too_long:
            warnings.append(
                f"Too long to compare for copies: {listing(search.too_long)}."
            )
    pages = {p.path for found in groups.values() for g in found for p in g.pairs}
    for path in outputs.groups() - pages:
        if path.startswith(f"{_FOLDER}/"):
            outputs.write(path, {})
    return groups, warnings


class _Search:
    def __init__(
        self,
        store: Store,
        assignment: Assignment,
        results: Sequence[ResultSummary],
    ) -> None:
        self._store, self._assignment = store, assignment
        self._results = {each.row.page: each for each in results}
        self.too_long: list[str] = []
        # Most pages of a group have the same program on the left.
        self._program = lru_cache(maxsize=2)(self._read_program)

    @cached_property
    def _starter(self) -> dict[str, str]:
        if self._assignment.notebooks:
            return cell_texts(self._assignment, solved=False)
        return starter_files(self._assignment)

    @cached_property
    def _solution(self) -> dict[str, str]:
        if self._assignment.notebooks:
            return cell_texts(self._assignment, solved=True)
        return self._assignment.read_solution(self._assignment.files)

    @cached_property
    def _made_with(self) -> str:
        return digest(engine_digest(), self._starter, self._solution)

    @cached_property
    def _starter_forms(self) -> set[int]:
        return forms_in(read_blocks(self._starter))

    def write_groups(self, outputs: Outputs) -> Iterator[CopyGroup]:
        for matches in find_groups(self._fingerprints()):
            pairs = [
                Pair(
                    self._author(match.name),
                    self._author(match.like),
                    match.is_same,
                    match.share,
                    self._write_page(match, outputs) if at < _MOST_PAGES else "",
                )
                for at, match in enumerate(matches)
            ]
            yield CopyGroup([pairs[0].like, *(pair.author for pair in pairs)], pairs)

    def _fingerprints(self) -> dict[str, Fingerprint]:
        record, known = f"{_FOLDER}-{self._assignment.name}", {}
        with suppress(UserError):  # a damaged cache is made again
            cache = self._store.read_record(record, _Cache)
            if cache and cache.made_with == self._made_with:
                known = cache.by_work
        by_work: dict[str, Fingerprint] = {}
        found = {}
        for name in (_SOLUTION, *self._results):
            work = self._work(name)
            if work in known:
                found[name] = by_work[work] = known[work]
            elif sum(map(len, (files := self._files(name)).values())) > _LONGEST:
                self.too_long.append(name or "the solution")
            else:
                blocks = read_blocks(files)
                found[name] = by_work[work] = fingerprint(blocks, self._starter_forms)
        if by_work.keys() != known.keys():
            self._store.save_record(record, _Cache(1, self._made_with, by_work))
        return found

    def _write_page(self, match: Match, outputs: Outputs) -> str:
        # The solution has no page of its own, so its pair goes by the other's name.
        path = f"{_FOLDER}/{match.name or match.like + '.solution'}.html"
        names = match.like, match.name
        stamp = digest(
            self._made_with, match, [(self._work(n), self._author(n)) for n in names]
        )
        if not outputs.is_current(path, stamp):
            left, right = map(self._program, names)
            page = pair_page(left, right, match, self._starter)
            outputs.write(path, {path: page}, stamp)
        return path

    def _work(self, name: str) -> str:
        """A digest of what was handed in."""
        return self._results[name].entry.work if name else _SOLUTION

    def _author(self, name: str) -> Author:
        if name == _SOLUTION:
            return Author("your solution", "")
        entry = self._results[name].entry
        return Author(entry.name or entry.student, name)

    def _files(self, name: str) -> dict[str, str]:
        """Only the program: a test file that everybody hands in would match too."""
        if name == _SOLUTION:
            files = self._solution
        else:
            stored = self._store.read(self._results[name].path)
            files = stored.result.submission.files if stored else {}
        return {n: files[n] for n in imported_from(self._assignment.files, files)}

    def _read_program(self, name: str) -> Program:
        files = self._files(name)
        return Program(*self._author(name), files, read_blocks(files))
