"""Weigh the evidence about one failing check, and name no more than it supports."""

import ast
from collections.abc import Iterator
from dataclasses import replace

from autograder._diagnosis.locating.edit_search import EditSearch
from autograder._diagnosis.locating.failure import FailingRun
from autograder._diagnosis.locating.suspects import Suspects
from autograder._diagnosis.reading.facts import Line, Statement
from autograder._diagnosis.reading.program import Edit, Replacement
from autograder._diagnosis.reading.slip import Slip, is_about_none
from autograder._records import Diagnosis, Evidence, Kind, Place, Sign
from autograder._text import clip, differing_span, listed

_ENOUGH_TO_NAME = 0.6  # of the suspicion, for a function
_NEARLY_ALL = 0.9
_ENOUGH_WITH_AN_EDIT = 0.08
_TOO_LITTLE_TO_EDIT = 0.02  # below this, only the commonest slips are tried there
_COMMON = 2  # odds of a slip
_FAR_FETCHED = 7
_RIVALRY = 1.25  # an edit elsewhere that is this much less likely still raises doubt
_MOST_RIVALS = 20
_MOST_LATER = 50  # edits to try after one that mends only some of the failures


class Verdict:
    def __init__(
        self,
        run: FailingRun,
        suspects: Suspects,
        search: EditSearch,
        *,
        has_later_causes: bool,
    ) -> None:
        self._has_later_causes = has_later_causes
        self._run, self._suspects, self._search = run, suspects, search
        self._program, self._finding = run.program, run.finding
        self.change: Replacement | None = None  # that mended the check
        self.mends: tuple[str, ...] = ()

    @property
    def likeliest(self) -> Line | None:
        return next(iter(self._suspects.functions), None)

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
            if self._suspects.functions.get(home, 0) > 1 - _ENOUGH_TO_NAME:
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
        if finding.frames or finding.kind is not Kind.ERROR:
            return None
        if clues.sign is Sign.NOT_IN_MODULE:
            return Diagnosis(finding.place, Evidence.NONE)
        cls = self._program.class_named(clues.owner)
        return self._of_missing_member(cls) if cls else None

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
        if self._search.is_spent:
            return None
        against = dict(self._odds_against_statements())
        edits = self._program.edits(against, self._wanted())
        later = filter(self._is_worth_a_try, edits)
        for edit in later:
            mends = self._search.mended_by(edit.change)
            if mends and not self._makes_up_for_another(edit, mends):
                edit, mends, rival = self._best(edit, mends, list(later))
                self.change, self.mends = edit.change, mends
                return self._of_edit(edit, mends, rival)
            if self._search.is_spent:
                break
        return None

    def _is_worth_a_try(self, edit: Edit) -> bool:
        """Not if it could only make up for another function, or tell nothing new."""
        home, shares = self._program.home(edit.at), self._suspects.functions
        share = shares.get(home)
        if share is None:  # a constant
            return edit.odds <= _FAR_FETCHED and not self._is_about_a_variable
        if share < _TOO_LITTLE_TO_EDIT:
            return edit.odds <= _COMMON and not self._is_about_a_variable
        if edit.adds_a_line:
            return share < _ENOUGH_TO_NAME or self._has_later_causes
        return edit.odds <= _FAR_FETCHED

    def _makes_up_for_another(self, edit: Edit, mends: tuple[str, ...]) -> bool:
        """Whether it leaves alone a call that was seen to go wrong, and proves little."""
        share = self._suspects.functions.get(self._program.home(edit.at), 1)
        has_odd_call = self.likeliest and self._suspects.odd_call_of(self.likeliest)
        is_weak = len(mends) < max(2, self._search.failures)
        return bool(has_odd_call) and is_weak and share < 2 * _ENOUGH_WITH_AN_EDIT

    @property
    def _is_about_a_variable(self) -> bool:
        """Then an edit elsewhere could only keep the line that uses it from running."""
        clues = self._finding.clues
        return clues.sign is Sign.UNKNOWN_NAME and clues.name.islower()

    def _best(
        self, edit: Edit, mends: tuple[str, ...], later: list[Edit]
    ) -> tuple[Edit, tuple[str, ...], Edit | None]:
        """The edit that mends the most, what it mends, and any rival on another line.

        One fault that explains several failures beats an edit for each. A rival is about
        as likely, and does as well.
        """
        for index, other in enumerate(later[:_MOST_LATER]):
            if len(mends) == self._search.failures:
                break
            if len(more := self._search.mended_by(other.change)) > len(mends):
                return self._best(other, more, later[index + 1 :])
        statement = self._program.statement(edit.at)
        rivals = [
            other
            for other in later
            if other.odds <= edit.odds * _RIVALRY
            and self._program.statement(other.at) is not statement
        ]
        for other in rivals[:_MOST_RIVALS]:
            if len(self._search.mended_by(other.change)) >= len(mends):
                return edit, mends, other
        return edit, mends, None

    def doubted(self, edited: Line) -> Diagnosis:
        """What is left to say, if the edit at this line may have passed by luck."""
        home = self._program.home(edited)
        if self._suspects.functions.get(home, 0) > _ENOUGH_WITH_AN_EDIT:
            return self._of_function(home, Evidence.REPAIR)
        return self._of_likeliest_function()

    def _of_edit(
        self, edit: Edit, mends: tuple[str, ...], rival: Edit | None
    ) -> Diagnosis:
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
        if is_lone and self._suspects.functions.get(home, 1) < _TOO_LITTLE_TO_EDIT:
            return Diagnosis(
                None, Evidence.NONE
            )  # the edit and the other checks disagree
        if rival:
            return self._of_function(home, Evidence.REPAIR)
        checks = "this check" if len(mends) == 1 else f"{len(mends)} checks"
        return Diagnosis(
            self._program.place(edit.at),
            Evidence.EDIT,
            f"A small change on this line is enough to pass {checks}.",
            edit=clip(edit.change.text, 400),
            mends=mends,
        )

    def _odds_against_statements(self) -> Iterator[tuple[Statement, float]]:
        """For those of the functions that ran, and the constants that they read."""
        run, shares = self._run, self._suspects.functions
        by_name: dict[tuple[str, str], float] = {}
        ran = set(run.ran)
        for each in self._program.statements:
            home = self._program.home(each.at)
            if home in shares and (home[1] or not each.is_declaration):
                odds = max(shares[home], 0.001) ** -0.2
                odds *= 1 if each in ran or each.at == home else 2
                odds *= 0.7 if each.at in run.frames[-1:] else 1
                yield each, odds
                for name in each.reads:
                    key = each.file, name.lstrip(".")
                    by_name[key] = min(by_name.get(key, odds), odds)
        for each in reversed(self._program.statements):  # one may be made of another
            is_constant = isinstance(each.node, ast.Assign | ast.AnnAssign)
            if is_constant and not each.function and each.home not in shares:
                readers = [by_name.get((each.file, name), 4) for name in each.sets]
                if each.file in run.files:
                    odds = min(readers, default=4)
                    yield each, odds
                    by_name |= {(each.file, name): odds for name in each.reads}

    def _wanted(self) -> str:
        """Text from which to take the numbers and words that an edit might need."""
        finding, line = self._finding, ""
        if diff := finding.diff:
            ours = "".join(diff.expected[diff.expected_at :][:1])
            theirs = "".join(diff.actual[diff.actual_at :][:1])
            line = ours[slice(*differing_span(ours, theirs))]
        return f"{finding.expected} {line} {finding.rule} {finding.summary}"

    def _of_likeliest_function(self) -> Diagnosis:
        shares, likeliest = self._suspects.functions, self.likeliest
        output = self._suspects.output
        is_unclear = (
            output and output.is_hard_to_follow and not self._suspects.odd_calls
        )
        if likeliest and shares[likeliest] >= (
            _NEARLY_ALL if is_unclear else _ENOUGH_TO_NAME
        ):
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
        odd = self._suspects.odd_call_of(function)
        says = odd.says if odd else self._program.loose_end(function)
        tables = [
            f"`{s.sets[0]}` on line {s.line}" for s in self._program.tables(function)
        ]
        if tables and not says:
            says = f"It relies on {listed(tables[:3])}, so look there too."
        return Diagnosis(self._program.place(function), evidence, says)
