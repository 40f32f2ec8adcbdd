"""Weigh the evidence about one failing check, and name no more than it supports."""

from collections.abc import Iterator
from dataclasses import replace

from autograder._diagnosis.locating.edit_search import EditSearch
from autograder._diagnosis.locating.effects import never_filled
from autograder._diagnosis.locating.failure import FailingRun
from autograder._diagnosis.locating.repairs import Repair, Repairs
from autograder._diagnosis.locating.suspects import (
    ENOUGH_TO_NAME,
    NEARLY_CLEARED,
    Suspects,
)
from autograder._diagnosis.reading.facts import Line, Statement
from autograder._diagnosis.reading.program import Replacement
from autograder._diagnosis.reading.slip import Slip, is_about_none
from autograder._records import Diagnosis, Evidence, Finding, Kind, Place, Sign
from autograder._text import clip, listed

# Shares of the suspicion that it takes to name a function.
_ENOUGH_WITH_AN_EDIT = 0.08
_ENOUGH_ON_A_FAINT_TRAIL = 0.9


class Verdict:
    def __init__(
        self, run: FailingRun, suspects: Suspects, search: EditSearch, repairs: Repairs
    ) -> None:
        self._repairs = repairs
        self._run, self._suspects, self._search = run, suspects, search
        self._program, self._finding = run.program, run.finding
        self.change: Replacement | None = None  # that mended the check
        self.mends: tuple[str, ...] = ()

    @property
    def likeliest(self) -> Line | None:
        return self._suspects.likeliest

    def diagnosis(self) -> Diagnosis:
        """On the firmest evidence that there is."""
        slips = sorted(self._slips(), key=lambda pair: not pair[1].explains)
        for file, slip in slips:
            change = slip.change and Replacement(file, *slip.change)
            if change and (mends := self._search.mended_by(change)):
                self.change, self.mends = change, mends
                found = self._of_slip(file, slip)
                return replace(found, mends=mends, edit=clip(change.text, 400))
        sure = [(file, slip) for file, slip in slips if self._is_sure(file, slip)]
        if sure and sure[0][1].explains:  # a search could only find a way round it
            return self._of_slip(*sure[0])
        if self._finding.clues.is_placed or self._finding.kind is Kind.UNFINISHED:
            return Diagnosis(self._finding.place, Evidence.CRASH)
        if missing := self._of_what_is_missing():
            return missing
        by_edit = self._by_edit()
        if by_edit and by_edit.mends:
            return by_edit
        for file, slip in sure:
            home = self._program.home((file, slip.line))
            if self._suspects.functions.get(home, 0) > 1 - ENOUGH_TO_NAME:
                return self._of_slip(file, slip)
        if by_edit:
            return by_edit
        if self._asks_for_what_is_not_there():
            return Diagnosis(self._finding.place, Evidence.CRASH)
        output = self._suspects.output
        if output and (printer := output.wrong_print()):
            return Diagnosis(printer.place, Evidence.PRINT)
        return self._of_likeliest_function()

    def _slips(self) -> Iterator[tuple[str, Slip]]:
        """Those that the run touched or missed, or that explain its failure."""
        run, program = self._run, self._program
        for file, slip in program.slips:
            if slip.explains:
                counts = slip.explains(self._finding)
            else:
                at = file, slip.line
                was_missed = slip.is_missed and program.home(at) in run.entered
                counts = program.statement(at) in run.ran or was_missed
            if counts and file in run.files:
                yield file, slip

    def _is_sure(self, file: str, slip: Slip) -> bool:
        """A crash has a line of its own, which a slip elsewhere does not outweigh."""
        if (
            slip.explains
            or self._finding.kind is not Kind.ERROR
            or not self._run.frames
        ):
            return slip.sure
        is_on_the_way = (file, slip.line) in self._run.frames
        return slip.sure and (is_on_the_way or is_about_none(self._finding))

    def _of_slip(self, file: str, slip: Slip) -> Diagnosis:
        place = self._program.place((file, slip.line))
        return Diagnosis(place, Evidence.SLIP, slip.says, label=slip.label)

    def _of_what_is_missing(self) -> Diagnosis | None:
        """An import or a definition that is not there has no line."""
        finding, clues = self._finding, self._finding.clues
        if clues.sign is Sign.NOT_IMPORTED and finding.place:
            return Diagnosis(Place(finding.place.file), Evidence.NONE)
        if clues.sign is Sign.GAVE_METHOD and clues.name:
            return self._of_missing_property(clues.name)
        lacks_a_member = clues.sign is Sign.UNKNOWN_MEMBER
        if finding.frames or not (finding.kind is Kind.ERROR or lacks_a_member):
            return None
        if clues.sign is Sign.NOT_IN_MODULE:
            return Diagnosis(finding.place, Evidence.NONE)
        cls = self._program.class_named(clues.owner)
        return self._of_missing_member(cls) if cls else None

    def _of_missing_property(self, name: str) -> Diagnosis | None:
        found = [s.at for s in self._program.statements if s.file in self._run.files]
        defs = [at for at in found if self._program.definition(at)]
        named = [at for at in defs if self._program.name(at) == name]
        if len(named) != 1:
            return None
        says = f"`{name}` is used without brackets, so it needs `@property` above it."
        label = "A property lacks @property."
        return Diagnosis(
            self._program.place(named[0]), Evidence.SLIP, says, label=label
        )

    def _of_missing_member(self, cls: Statement) -> Diagnosis | None:
        clues = self._finding.clues
        name = clues.name or clues.called
        if clues.sign is not Sign.UNKNOWN_MEMBER and not name.startswith("__"):
            return None
        members = getattr(cls.node, "body", ())
        is_defined = any(getattr(each, "name", "") == name for each in members)
        if is_defined or self._run.constructor_at_fault:
            return None
        says = f"Your class `{clues.owner}` has no method or field called `{name}`."
        label = f"{clues.owner} has no {name}."
        return Diagnosis(Place(cls.file), Evidence.SLIP, says, label=label)

    def _asks_for_what_is_not_there(self) -> bool:
        """Whether it crashed for want of a member of a class whose own checks pass."""
        clues = self._finding.clues
        cls = self._program.class_named(clues.owner)
        is_cleared = cls is not None and cls.file not in self._run.files
        return clues.sign is Sign.UNKNOWN_MEMBER and is_cleared

    def _by_edit(self) -> Diagnosis | None:
        if not (repair := self._repairs.find()):
            return None
        self.change, self.mends = repair.edit.change, repair.mends
        return self._of_repair(repair)

    def doubted(self, edited: Line) -> Diagnosis:
        """What is left to say, if the edit at this line may have passed by luck."""
        home = self._program.home(edited)
        if self._suspects.functions.get(home, 0) > _ENOUGH_WITH_AN_EDIT:
            return self._of_function(home, Evidence.REPAIR)
        return self._of_likeliest_function()

    def _of_repair(self, repair: Repair) -> Diagnosis:
        edit, mends, rival, may_be_luck = repair
        home = self._program.home(edit.at)
        if rival and self._program.home(rival.at) != home:
            lines = " or on ".join(
                f"line {e.at[1]} of {e.at[0]}" for e in (edit, rival)
            )
            says = f"A small change on {lines} passes this check. Look at both."
            return Diagnosis(None, Evidence.NONE, says, mends=mends)
        if edit.adds_a_line:
            return self.doubted(edit.at)
        is_lone = len(mends) == 1 < self._search.failures
        if is_lone and self._suspects.functions.get(home, 1) < NEARLY_CLEARED:
            # The edit and the other checks disagree.
            return Diagnosis(None, Evidence.NONE)
        if rival:
            return self._of_function(home, Evidence.REPAIR)
        if may_be_luck:
            return self.doubted(edit.at)
        checks = "this check" if len(mends) == 1 else f"at least {len(mends)} checks"
        return Diagnosis(
            self._program.place(edit.at),
            Evidence.EDIT,
            f"A small change on this line is enough to pass {checks}.",
            edit=clip(edit.change.text, 400),
            mends=mends,
        )

    def _of_likeliest_function(self) -> Diagnosis:
        shares, likeliest = self._suspects.functions, self.likeliest
        output = self._suspects.output
        enough = ENOUGH_TO_NAME
        if output and output.is_hard_to_follow and not self._suspects.odd_calls:
            enough = _ENOUGH_ON_A_FAINT_TRAIL
        if likeliest and shares[likeliest] >= enough:
            return self._of_function(
                likeliest, self._suspects.evidence_against(likeliest)
            )
        names = (self._program.name(f) for f in shares if shares[f] > 0.05)
        quoted = list(dict.fromkeys(f"`{name}`" for name in names if name))
        says = (
            f"This check runs {listed(quoted)}. Start with those." if quoted[1:] else ""
        )
        return Diagnosis(None, Evidence.NONE, says)

    def _where_printed(self) -> str:
        finding = self._finding
        if (
            not (finding.diff and finding.place and finding.place.line)
            or finding.frames
        ):
            return ""
        output = self._suspects.output
        if not output or output.is_left_out:
            return ""
        return (
            f"Line {finding.place.line} printed it, but the fault may be before that."
        )

    def _of_function(self, function: Line, evidence: Evidence) -> Diagnosis:
        if not function[1]:  # a script's own lines, or a constant
            return Diagnosis(Place(function[0]), Evidence.NONE, self._where_printed())
        if field := never_filled(self._run, function):
            says = (
                f"`{self._program.name(function)}` reads `{field}`, which still has its "
                "starting value. Should another method have changed it?"
            )
            return Diagnosis(None, Evidence.NONE, says)
        odd = self._suspects.odd_call_of(function)
        says = odd.says if odd else self._program.loose_end(function)
        tables = [
            f"`{s.sets[0]}` on line {s.line}" for s in self._program.tables(function)
        ]
        is_a_guess = evidence is Evidence.COVERAGE and not says
        if tables and is_a_guess and _is_a_wrong_value(self._finding):
            # A wrong entry in a table looks just like a fault of the function.
            name, (file, line) = self._program.name(function), function
            says = (
                f"This check runs `{name}`, on line {line} of {file}, which relies on "
                f"{listed(tables[:3])}. Start with those."
            )
            return Diagnosis(None, Evidence.NONE, says)
        if tables and not says:
            says = f"It relies on {listed(tables[:3])}, so look there too."
        return Diagnosis(self._program.place(function), evidence, says)


def _is_a_wrong_value(finding: Finding) -> bool:
    is_compared = bool(finding.expected or finding.diff)
    return is_compared or finding.clues.sign in (Sign.WRONG_RESULT, Sign.WRONG_STATE)
