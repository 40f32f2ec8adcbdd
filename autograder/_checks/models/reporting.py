"""Make a failing run's calls one by one, as a student would type them, and name the fault."""

import json
import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NoReturn

from autograder._checks.check_run import CheckRun
from autograder._checks.models.answers import ComparisonSpec
from autograder._checks.models.difference import Difference
from autograder._checks.models.links import draw, fault_in, is_shape
from autograder._checks.models.operations import Calls
from autograder._checks.proxy.failure import Failure
from autograder._checks.proxy.session import PromptSession
from autograder._records import Clues, Finding, Kind, Place, Sign
from autograder._runner.child.messages import Step
from autograder._runner.child.observing import RAISES
from autograder._text import clip

SEPARATE = (
    "Each object has its own contents, made in __init__: not in the class body, nor as "
    "a default argument."
)
_SHORT_ANSWERS = 80  # characters, that fit in a sentence
_NODE = re.compile(r"<\w*Node\w* object>")


class Reporter:
    def __init__(self, run: CheckRun, spec: ComparisonSpec) -> None:
        self._run, self._spec = run, spec
        self._module, _, self._class = spec.kind.rpartition(".")
        self._subject = ""  # the name of its variable

    def restart(self) -> None:
        self._run.sessions.append(PromptSession(self._run.work))

    def observer(self) -> str:
        """The name of a new Observer beside the student's code."""
        session, spec = self._run.session, self._spec
        with session.unnoted():
            if not session.steps:  # an import has more time than a job
                self._import()
            job: Step = {
                "job": "observe",
                "arguments": [spec.kind, *spec.for_observer],
            }
            return session.source_of(session.send(job, spec.kind))

    def show_stop(self, calls: Calls) -> None:
        """Meet a hang again, with no more looks than it takes."""
        every = range(len(self._spec.looks))
        for before, last in (((), every), (every, every)):
            self._begin()
            self._perform(calls, [*(before for _ in calls[1:]), last])

    def fail(self, found: Difference, sound_looks: Collection[int]) -> NoReturn:
        """`sound_looks` have been right elsewhere, so a call is more likely at fault."""
        self._begin()
        error = self._perform(found.calls, found.look_at)
        if found.look is not None:
            finding = self._wrong_look(
                found, found.look, found.look in sound_looks, error
            )
        elif found.got.result != found.right.result:
            finding = self._wrong_result(found, error)
        else:
            finding = self._wrong_links(found)
        if len(found.mutating_looks) == 1:
            code = self._code(found.mutating_looks[0])
            finding = replace(
                finding,
                summary=f"{code} changed the object. It should only look at it.",
                rule="",
                place=self._find(self._method_behind(code)) or finding.place,
                clues=Clues(),
            )
        raise Failure(finding)

    def fail_as_shared(self, earlier: Calls, found: Difference) -> NoReturn:
        self._begin()
        self._perform(earlier, [() for _ in earlier])
        self._perform(found.calls, found.look_at)
        right, got = found.right.result, found.got.result
        if found.look is not None:
            right, got = found.right.looks[found.look], found.got.looks[found.look]
        finding = Finding(
            Kind.WRONG,
            "Two objects share their contents.",
            SEPARATE,
            self._find("__init__"),
            clues=Clues(Sign.SHARED),
        )
        if right == got:
            raise Failure(replace(finding, picture=self._wrong_links(found).picture))
        raise Failure(
            replace(finding, expected=clip(right, 400), actual=clip(got, 400))
        )

    def _import(self) -> None:
        code = f"from {self._module} import {self._class}"
        self._run.session.run(code, name=self._class)

    def _begin(self) -> None:
        self.restart()
        self._import()

    def _perform(
        self, calls: Calls, look_at: Sequence[Sequence[int]]
    ) -> Finding | None:
        """Make them on a new object, and return any exception of the last line."""
        session, error = self._run.session, None
        made = session.run(f"{self._class}({self._spec.made_with})")
        self._subject = session.source_of(made)
        for (name, arguments), looks in zip(calls, look_at, strict=True):
            call = f"{self._subject}.{name}({arguments})"
            if name == "__contains__":
                call = f"{arguments} in {self._subject}"
            for code in (call, *map(self._code, looks)):
                error = self._try(code)
        return error

    def _code(self, look: int) -> str:
        return self._spec.looks[look].replace("{}", self._subject)

    def _try(self, code: str) -> Finding | None:
        try:
            self._run.session.run(code)
        except Failure as failure:
            if failure.finding.kind is not Kind.ERROR:
                raise
            return failure.finding
        return None

    def _wrong_result(self, found: Difference, error: Finding | None) -> Finding:
        name, right, got = found.method, found.right.result, found.got.result
        wanted = right.removeprefix(RAISES) if right.startswith(RAISES) else ""
        if error and not self._was_meant(error):
            return replace(error, expected=right, actual=got) if wanted else error
        if error and wanted:
            summary = f"{name} raised {error.exception}, but it should raise {wanted}."
            return replace(error, summary=summary)
        sign = Sign.WRONG_RESULT
        if error:
            summary = (
                f"{name} raised {error.exception}, though it had no reason to refuse."
            )
        elif wanted:
            summary = f"{name} returned a value instead of raising {wanted}."
            sign = Sign.NOT_RAISED
        elif got == "None":
            summary = f"{name} returned None. Is a return missing?"
            sign = Sign.GAVE_NONE
        elif _NODE.fullmatch(got) and not _NODE.search(right):
            summary = f"{name} returned the node, not the item inside it."
        else:
            summary = f"{name} returned the wrong value."
        finding = self._finding(summary, name, self._nodes(), right, got)
        return replace(finding, clues=Clues(sign, name))

    def _was_meant(self, error: Finding) -> bool:
        """Whether it came from a `raise` of the student's, rather than from a slip."""
        place = error.frames[-1] if error.frames else Place("")
        lines = self._run.work.sources.get(place.file, "").split("\n")
        line = "".join(lines[place.line - 1 : place.line])
        return bool(re.search(r"(^|:)\s*raise\b", line))

    def _wrong_links(self, found: Difference) -> Finding:
        links, right = self._spec.links, found.right.nodes
        assert links
        nodes = self._nodes()
        summary, rule = fault_in(nodes, right, links, found.method)
        if nodes and len(links.next) == 1 and _goes_on(nodes, right):
            link = links.next[0]
            summary += f" The node that should be last still has a `{link}` link."
        if nodes and found.right.result.startswith(RAISES):
            summary, rule = f"A refused {found.method} changed the nodes.", ""
        picture = f"It should be:\n{draw(right, links)}"
        picture = f"{picture}\nYours is:\n{draw(nodes, links)}" if nodes else ""
        place = self._find(found.method)
        return Finding(Kind.WRONG, summary, rule, place, picture=picture)

    def _wrong_look(
        self, found: Difference, number: int, is_sound: bool, error: Finding | None
    ) -> Finding:
        code = self._code(number)
        right, got = found.right.looks[number], found.got.looks[number]
        method = self._method_behind(code)
        if error and method == "__len__" and _is_pythons_own(error, "ValueError"):
            got = "negative"
        elif error:  # if the method is missing, the call before it is not to blame
            file = Place(f"{self._module.replace('.', '/')}.py")
            return replace(error, place=error.place or self._find(method) or file)
        nodes = self._nodes()
        if nodes and right.startswith("["):
            is_sound = self._clears_the_loop(nodes, right, is_sound)
        at = found.method if is_sound or not self._find(method) else method
        after, sign = found.method, Sign.WRONG_STATE
        if found.right.result.startswith(RAISES):
            after = f"a refused {after}"
        if got == "None" and at == method and code.endswith(")"):
            summary = f"{code} gave None. Is a return missing?"
            sign = Sign.GAVE_NONE
        elif got.startswith("[") and _NODE.search(got) and not _NODE.search(right):
            summary = f"{code} gives the nodes, not the items inside them."
        elif len(got + right) > _SHORT_ANSWERS:
            summary = f"After {after}, {code} is wrong."
        else:
            summary, right, got = (
                f"After {after}, {code} is {got}, not {right}.",
                "",
                "",
            )
        finding = self._finding(summary, at, nodes, right, got)
        return replace(finding, clues=Clues(sign, method))

    def _clears_the_loop(self, nodes: str, items: str, otherwise: bool) -> bool:
        """A look that lists the items is at fault if the nodes hold them rightly."""
        links, stored = self._spec.links, [row[0] for row in json.loads(nodes)[0]]
        if links and len(links.next) == 1:
            return items not in (
                f"[{', '.join(each)}]" for each in (stored, stored[::-1])
            )
        return otherwise and not (links and links.if_wrong == "fail")

    def _method_behind(self, look: str) -> str:
        if called := re.search(rf"\b{self._subject}\.(\w+)", look):
            return called[1]
        if special := re.search(rf"\b(len|str|repr|bool)\({self._subject}\)", look):
            return f"__{special[1]}__"
        return "__contains__" if re.fullmatch(r"\S+ in \w+", look) else "__iter__"

    def _nodes(self) -> str:
        """Asked in this session, so that diagnosis sees whether an edit changes them."""
        if not (links := self._spec.links):
            return ""
        session, observer = self._run.session, self.observer()
        with session.unnoted():
            nodes = session.run(f"{observer}.nodes({self._subject})")
        return nodes if is_shape(nodes, links) else ""

    def _finding(
        self, summary: str, at: str, nodes: str, right: str, got: str
    ) -> Finding:
        links = self._spec.links
        return Finding(
            Kind.WRONG,
            clip(summary, 400),
            place=self._find(at),
            expected=clip(right, 400),
            actual=clip(got, 400),
            picture=(
                f"Your nodes are now:\n{draw(nodes, links)}" if links and nodes else ""
            ),
        )

    def _find(self, method: str) -> Place | None:
        """Another class may have a method of this name, or this class may inherit it."""
        place = self._run.sources.find(f"{self._class}.{method}")
        is_own = place and place.function == method
        return place if is_own else self._run.sources.find(method)


def _goes_on(nodes: str, right: str) -> bool:
    """Whether the chain has the right items, and then more."""
    got, wanted = ([row[0] for row in json.loads(each)[0]] for each in (nodes, right))
    return 0 < len(wanted) < len(got) and got[: len(wanted)] == wanted


def _is_pythons_own(error: Finding, exception: str) -> bool:
    """Whether Python raised it about a result, once the student's code had returned."""
    return error.exception == exception and not error.frames
