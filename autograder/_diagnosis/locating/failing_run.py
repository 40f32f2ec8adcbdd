"""Weigh the evidence about one failing check: slips, small edits and its trace."""

import re
from collections.abc import Collection, Iterator
from itertools import chain

from autograder._diagnosis.locating.edit_search import EditSearch
from autograder._diagnosis.locating.reading import Line, Reading, ReadSlip, Replacement
from autograder._diagnosis.locating.reruns import Trace
from autograder._diagnosis.locating.trace_back import Lead
from autograder._records import Diagnosis, Evidence, Finding, Kind, Place
from autograder._text import clip, differing_span

_DECLARATIONS = ("Import", "ImportFrom", "ClassDef", "FunctionDef")


class FailingRun:
    def __init__(
        self,
        finding: Finding,
        reading: Reading,
        trace: Trace | None,
        trail: list[Lead],
        files: Collection[str],
    ) -> None:
        """`files` are those that may be at fault."""
        self._finding, self._reading = finding, reading
        self._trail, self._files = trail, files
        found = (reading.statement(at) for at in (trace.ran if trace else ()))
        self._ran = {each.at: each for each in found if each}
        self._entered = {(s.file, s.function_line) for s in self._ran.values()}

    def entered(self, place: Place) -> bool:
        """Whether the run went through the function that has this place."""
        function = self._function((place.file, place.line))
        return bool(function[1]) and function in self._entered

    def _function(self, at: Line) -> Line:
        statement = self._reading.statement(at)
        if statement and statement.kind == "FunctionDef":
            return statement.at
        return at[0], statement.function_line if statement else 0

    def diagnose(self, search: EditSearch | None) -> Diagnosis | None:
        """The firmest evidence that there is."""
        slips = sorted(self._slips(), key=lambda slip: not self._is_named(slip))
        for slip in slips:
            if search and slip.change and (mends := search.mended_by(slip.change)):
                return self._at(slip.at, Evidence.SLIP, slip.says, mends, slip.change)
        sure = [slip for slip in slips if self._is_sure(slip)]
        # A search could only find a way round a slip that the failure names.
        is_settled = any(slip.about for slip in sure)
        if search and not is_settled and (found := self._by_edit(search)):
            return found
        if sure:
            return self._at(sure[0].at, Evidence.SLIP, sure[0].says)
        if self._trail:
            statement, says, _ = self._trail[-1]
            return self._at(statement.at, Evidence.TRACE, says)
        return None

    def _slips(self) -> Iterator[ReadSlip]:
        """Those that the run touched, or missed."""
        for slip in self._reading.slips:
            if slip.about:
                counts = self._is_named(slip) and (
                    slip.about != "None" or self._function(slip.at) in self._entered
                )
            else:
                statement = self._reading.statement(slip.at)
                was_missed = slip.is_missed and self.entered(Place(*slip.at))
                counts = bool(statement and statement.at in self._ran) or was_missed
            if counts and slip.at[0] in self._files:
                yield slip

    def _is_named(self, slip: ReadSlip) -> bool:
        finding = self._finding
        said = f"{finding.place}: {finding.summary} {finding.actual}"
        if finding.diff:
            said += " ".join(finding.diff.actual[finding.diff.actual_at :][:1])
        return bool(slip.about and re.search(slip.about, said))

    def _is_sure(self, slip: ReadSlip) -> bool:
        """A crash has a line of its own, which a slip elsewhere does not outweigh."""
        frames = self._finding.frames
        if slip.about or self._finding.kind is not Kind.ERROR or not frames:
            return slip.sure
        is_about_none = "None" in self._finding.summary and "None" in slip.says
        on_the_way = slip.at in {(frame.file, frame.line) for frame in frames}
        return slip.sure and (on_the_way or is_about_none)

    def _by_edit(self, search: EditSearch) -> Diagnosis | None:
        if search.is_spent:
            return None
        finding = self._finding
        wanted = (
            f"{finding.expected} {self._wanted_text()} {finding.rule} {finding.summary}"
        )
        for at, change, adds in self._reading.edits(self._suspects(), wanted):
            if search.is_spent:
                break
            if mends := search.mended_by(change):
                what = "One more line after" if adds else "A small change on"
                checks = "this check" if len(mends) == 1 else f"{len(mends)} checks"
                line = "this one" if adds else "this line"
                says = f"{what} {line} is enough to pass {checks}."
                return self._at(at, Evidence.EDIT, says, mends, change)
        return None

    def _wanted_text(self) -> str:
        if not (diff := self._finding.diff):
            return ""
        ours = "".join(diff.expected[diff.expected_at :][:1])
        start, end = differing_span(ours, "".join(diff.actual[diff.actual_at :][:1]))
        return ours[start:end]

    def _suspects(self) -> Iterator[tuple[str, int, float, bool]]:
        """The statements of the functions that ran, and the constants that they read."""
        finding = self._finding
        places = chain(finding.frames[-1:], [finding.place] if finding.place else [])
        near = [(p.file, p.line) for p in places] + [
            t.statement.at for t in self._trail
        ]
        functions = set(map(self._function, near))
        odds: dict[Line, float] = {}
        by_name: dict[tuple[str, str], float] = {}
        statements = [s for s in self._reading.statements if s.file in self._files]
        for each in statements:
            function = self._function(each.at)
            if function[1] and function in self._entered:
                odds[each.at] = 1 if function in functions else 1.6
                odds[each.at] *= 0.8 if each.at in near else 1
            elif each.at in self._ran and each.kind not in _DECLARATIONS:
                odds[each.at] = 2  # a constant, or the body of a script
            for name in each.reads if each.at in odds else ():
                key = each.file, name.lstrip(".")
                by_name[key] = min(by_name.get(key, 9), odds[each.at])
        for each in statements:
            if not each.function and each.kind in ("Assign", "AnnAssign"):
                readers = [by_name.get((each.file, name), 3) for name in each.sets]
                odds[each.at] = 1.25 * min(readers, default=3)
        for at, against in odds.items():
            statement = self._reading.statement(at)
            is_header = statement is not None and statement.kind == "FunctionDef"
            yield *at, against, at in self._ran or is_header

    def _at(
        self,
        at: Line,
        evidence: Evidence,
        says: str,
        mends: tuple[str, ...] = (),
        change: Replacement | None = None,
    ) -> Diagnosis:
        edit = clip(change.text, 400) if change else ""
        return Diagnosis(
            self._reading.place(at), evidence, says, edit=edit, mends=mends
        )
