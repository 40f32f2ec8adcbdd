"""Notebooks as students might hand them in: solved, untouched, or with one small fault."""

import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, zip_longest
from random import Random
from typing import NamedTuple

from autograder._course.mutants import mutate
from autograder._notebook.cells import cell_name
from autograder._notebook.source import Source, SourceCell


class Fault(NamedTuple):
    notebook: str
    number: int  # of the cell
    text: str  # of the whole cell
    words: str


def filled_in(release: str, source: Source, fault: Fault | None = None) -> bytes:
    """The release with the solution in each answer, and with the fault if it is this one's."""
    notebook = json.loads(release)
    for written, cell in zip(notebook["cells"], source.cells, strict=True):
        if fault and (fault.notebook, fault.number) == (source.name, cell.number):
            written["source"] = fault.text
        elif cell.solved.label.solution:
            written["source"] = cell.solved.text
    return json.dumps(notebook).encode()


def handed_in(
    releases: Mapping[str, str], sources: Sequence[Source], fault: Fault | None = None
) -> dict[str, bytes]:
    return {s.name: filled_in(releases[s.name], s, fault) for s in sources}


def faults(sources: Sequence[Source]) -> list[Fault]:
    """Every mutant of the answers that are tested. Each cell has one before any has two."""
    by_cell = [
        list(_faults_of(source, cell))
        for source in sources
        for cell in source.cells
        if cell.solved.label.solution
        and not cell.solved.label.grade
        and cell.solved.kind == "code"
        and any(test.number > cell.number for test in source.tests)
    ]
    shuffle = Random(0).shuffle
    shuffle(by_cell)
    for own in by_cell:
        shuffle(own)
    return list(filter(None, chain.from_iterable(zip_longest(*by_cell))))


def _faults_of(source: Source, cell: SourceCell) -> Iterator[Fault]:
    given = {line.strip() for line in cell.release.text.split("\n")}
    name = cell_name(source.name, cell.number)
    try:
        for mutant in mutate(name, cell.solved.text, everywhere=True):
            if mutant.change[1] not in given:
                yield Fault(source.name, cell.number, mutant.source, str(mutant))
    except SyntaxError:  # it has a magic in it
        return
