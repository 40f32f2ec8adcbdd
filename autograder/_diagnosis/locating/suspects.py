"""Share the suspicion for a failure among the statements that ran.

Each statement starts with a weight for its size. Each piece of evidence multiplies it.
"""

import ast
import builtins
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cached_property

from autograder._diagnosis.locating.effects import OddCall, odd_calls
from autograder._diagnosis.locating.failure import FailingRun
from autograder._diagnosis.locating.printing import WrongOutput
from autograder._diagnosis.locating.spectrum import Spectrum
from autograder._diagnosis.reading.facts import Line, Statement
from autograder._records import Evidence, Kind, Sign

_Factors = Iterator[tuple[Collection[Line], float]]
# Shares of the suspicion, for a function.
NEARLY_CLEARED = 0.02
ENOUGH_TO_NAME = 0.6
_BEYOND_DOUBT = 0.9
# Factors.
_FOR_ANOTHER_FAILURE = 0.6  # the power to which its factors are raised
_FOR_A_PLAIN_CONSTRUCTOR = 0.4
_FOR_A_GETTER = 0.1  # a function that is one short `return`
_FOR_AN_ACCEPTED_LOOK = 0.15  # it changed nothing, and the check went on
_OFF_THE_TRAIL = 0.03  # the wrong output does not depend on it
_FOR_AN_ODD_CALL = 25
_FOR_A_LOOSE_END = 12
_FOR_THE_CRASH = 4
_FOR_A_CRASH_OF_ITS_OWN = 40
_FOR_THE_CHECKS_SUSPECT = 12
_FOR_THE_CHECKS_TOPIC = 4
_FOR_THE_LAST_CALL = 2
_MOST_IN_A_WRAPPER = 3  # statements
_ITS_OWN = (Sign.UNKNOWN_NAME, Sign.NOT_CALLABLE, Sign.NOT_IMPORTED, Sign.NOT_IN_MODULE)


class Suspects:
    def __init__(
        self,
        run: FailingRun,
        spectrum: Callable[[], Spectrum],
        others: Callable[[], Iterable[FailingRun]] = tuple,
    ) -> None:
        """`spectrum` and `others` run other checks again, so are called only if need be."""
        self._run, self._spectrum, self._others = run, spectrum, others
        diff = run.finding.diff
        self.output = WrongOutput(run, diff) if diff and run.trace.prints else None
        self.odd_calls = odd_calls(run)

    @cached_property
    def functions(self) -> dict[Line, float]:
        """The share of each function that ran, the largest first."""
        weights = self._weights()
        if len(weights) > 1 and max(_shares(weights).values()) < _BEYOND_DOUBT:
            for other in self._others():  # one fault is likely to be behind them all
                suspects = Suspects(other, self._spectrum)
                self.odd_calls += suspects.odd_calls
                for function, factor in suspects._direct_factors().items():
                    if function in weights:
                        weights[function] *= factor**_FOR_ANOTHER_FAILURE
        return _shares(weights)

    @property
    def likeliest(self) -> Line | None:
        return next(iter(self.functions), None)

    def _weights(self) -> dict[Line, float]:
        run, program = self._run, self._run.program
        candidates = self._candidates()
        homes = [*dict.fromkeys(program.home(each.at) for each in candidates)]
        if len(homes) < 2:
            return dict.fromkeys(homes, 1)
        spectrum = self._spectrum()
        sources = self.output.sources() if self.output else set()
        weights: dict[Line, float] = defaultdict(float)
        for each in candidates:
            is_pure = _is_pure(program.body(each.home))
            weight = min(0.5 + each.size / 6, 2.5)
            weight *= spectrum.likelihood(each, run.outcome.check, is_pure=is_pure)
            if sources and each not in sources:
                weight *= _OFF_THE_TRAIL
            weights[program.home(each.at)] += weight
        factors = _product(self._factors_of_form())
        direct = self._direct_factors()
        return {f: w * factors.get(f, 1) * direct.get(f, 1) for f, w in weights.items()}

    def _candidates(self) -> list[Statement]:
        """What ran in functions, and what ran outside them if that is a script's work."""
        run = self._run
        found = [s for s in run.ran if not s.is_declaration and s.function]
        for function in sorted(run.entered - {s.home for s in found}):
            if run.program.definition(function):  # it has only a docstring
                found += filter(None, [run.program.statement(function)])
        outside = [s for s in run.ran if not s.is_declaration and not s.function]
        acting = {s.file for s in outside if _is_a_scripts_work(s)}
        return found + [each for each in outside if each.file in acting]

    def odd_call_of(self, function: Line) -> OddCall | None:
        return next((odd for odd in self.odd_calls if odd.function == function), None)

    def evidence_against(self, function: Line) -> Evidence:
        run = self._run
        is_singled_out = function in run.functions_named(run.finding.clues.suspect)
        if self.odd_call_of(function) or is_singled_out:
            return Evidence.CALL
        return Evidence.COVERAGE

    def _factors_of_form(self) -> _Factors:
        run, program = self._run, self._run.program
        yield [f for f in run.entered if program.loose_end(f)], _FOR_A_LOOSE_END
        yield [f for f in run.entered if _is_a_getter(program.body(f))], _FOR_A_GETTER
        constructors = run.functions_named("__init__")
        simple = [f for f in constructors if not any(s.calls for s in program.body(f))]
        yield simple, _FOR_A_PLAIN_CONSTRUCTOR
        yield self._accepted_looks(), _FOR_AN_ACCEPTED_LOOK

    def _direct_factors(self) -> dict[Line, float]:
        return _product(self._factors_of_the_failure())

    def _factors_of_the_failure(self) -> _Factors:
        run = self._run
        yield [each.function for each in self.odd_calls], _FOR_AN_ODD_CALL
        if constructor := run.constructor_at_fault:
            yield [constructor], _FOR_A_CRASH_OF_ITS_OWN
        elif run.frames:
            yield from self._crash_factors()
        elif not self.output:
            yield from self._check_factors()
        if not run.frames:
            yield self._singled_out(), _FOR_THE_CHECKS_SUSPECT

    def _singled_out(self) -> set[Line]:
        run, place = self._run, self._run.finding.place
        if not (place and run.finding.clues.suspect):
            return set()
        named = {(place.file, place.line)} & run.entered
        return named | {helper for each in named for helper in self._helpers_of(each)}

    def _helpers_of(self, function: Line) -> set[Line]:
        """The functions to which a short one hands its work, other than public methods."""
        run, program = self._run, self._run.program
        body = program.body(function)
        if len(body) > _MOST_IN_A_WRAPPER:
            return set()
        called = (run.functions_named(name) for each in body for name in each.calls)
        return {
            each
            for each in set().union(*called)
            if program.name(each).startswith("_") or not program.siblings(each)
        }

    def _accepted_looks(self) -> set[Line]:
        calls = self._run.calls
        of_objects = [(f, c) for f, c in calls[:-1] if c.subject]
        looks = {f for f, c in of_objects if c.returned != "None" or not c.arguments}
        looks -= {odd.function for odd in self.odd_calls} | self._singled_out()
        acted = {f for f, c in calls if c.changed or c.changed_arguments}
        return looks - acted - {f for f, _ in calls[-1:]}

    def _crash_factors(self) -> _Factors:
        run, finding = self._run, self._run.finding
        homes = [run.program.home(at) for at in run.frames]
        if finding.kind is Kind.LIMIT and finding.place:
            homes.append(run.program.home((finding.place.file, finding.place.line)))
        is_its_own = finding.clues.sign in _ITS_OWN
        if finding.kind is Kind.LIMIT:  # unless its loop waits on another function
            names = {run.program.name(function) for function in run.entered}
            body = run.program.body(homes[-1])
            is_its_own = not any(names & {*each.calls} for each in body)
        yield homes[-1:], _FOR_A_CRASH_OF_ITS_OWN if is_its_own else _FOR_THE_CRASH
        yield homes, _FOR_THE_LAST_CALL

    def _check_factors(self) -> _Factors:
        run, finding = self._run, self._run.finding
        if finding.place and not finding.clues.suspect:
            yield [(finding.place.file, finding.place.line)], _FOR_THE_LAST_CALL
        if not self._singled_out():
            yield self._named_in_title(), _FOR_THE_CHECKS_TOPIC
        is_its_own = finding.clues.sign is Sign.NOT_RAISED
        factor = _FOR_THE_CHECKS_SUSPECT if is_its_own else _FOR_THE_LAST_CALL
        called = run.functions_named(finding.clues.called)
        yield called, factor
        if called and run.calls and run.calls[-1][0] not in called:
            # The run went on to other things, as a doctest does after a failure.
            names = {n for f in called for s in run.program.body(f) for n in s.calls}
            callees = (f for name in names for f in run.functions_named(name))
            yield [*called, *callees], _FOR_THE_CHECKS_SUSPECT

    def _named_in_title(self) -> list[Line]:
        run = self._run
        title = " ".join(_words(f"{run.outcome.check} {run.outcome.title}"))
        return [
            function
            for function in run.entered
            if (name := " ".join(_words(run.program.name(function))))
            and f" {name} " in f" {title} "
        ]


def _shares(weights: Mapping[Line, float]) -> dict[Line, float]:
    total = sum(weights.values())
    largest_first = sorted(weights, key=weights.__getitem__, reverse=True)
    return {function: weights[function] / total for function in largest_first}


def _product(factors: _Factors) -> dict[Line, float]:
    found: dict[Line, float] = {}
    for functions, factor in factors:
        for function in set(functions):
            found[function] = found.get(function, 1) * factor
    return found


def _is_pure(body: list[Statement]) -> bool:
    calls = {name for statement in body for name in statement.calls}
    return calls <= vars(builtins).keys() - {"print", "input"}


def _words(text: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|\d+", text)]


def _is_a_getter(body: list[Statement]) -> bool:
    return len(body) == 1 and isinstance(body[0].node, ast.Return) and body[0].size <= 4


def _is_a_scripts_work(statement: Statement) -> bool:
    """Rather than a constant, or the line that starts `main`."""
    is_loop = isinstance(statement.node, ast.While | ast.For)
    return is_loop or bool({"print", "input"} & {*statement.calls})
