"""Make a variant: a copy of the assignment's sources, with other values put in.

The copy is an ordinary assignment, so whatever marks or exports one serves it too.
"""

import json
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from autograder._checks.goldens import FOLDER as GOLDENS
from autograder._course.assignment import SETTINGS, STUBS, SUITE, Assignment, Values
from autograder._course.constants import literal, with_constants
from autograder._course.dealing import PUBLISHED
from autograder._course.mending import declaring_utf8, mended_source
from autograder._course.parameters import (
    MODULE,
    Parameters,
    module_text,
    solution_constants,
)
from autograder._course.schema import load_assignment, load_parameters
from autograder._course.stamps import stamped
from autograder._course.suites import RECORD, digests_of, read_record
from autograder._errors import UserError
from autograder._files import read_folder
from autograder._variants.drawing import Variant
from autograder._variants.templates import filled_in


@contextmanager
def variant_copy(assignment: Assignment, variant: Variant) -> Iterator[Assignment]:
    """The variant, in a temporary course. It has no goldens until they are recorded."""
    if variant.number == PUBLISHED:
        yield assignment
        return
    with tempfile.TemporaryDirectory(prefix="cardlab-variant-") as temporary:
        course = Path(temporary).resolve()
        copy = None
        try:
            copy = _write_copy(assignment, variant, course)
            yield copy
        except UserError as error:
            if copy and str(course) not in str(error):
                raise  # it is about something else, perhaps another variant
            message = str(error).replace(str(course), str(assignment.course))
            raise UserError(f"In {variant} ({variant.rules}): {message}") from None


def _write_copy(assignment: Assignment, variant: Variant, course: Path) -> Assignment:
    parameters, values = load_parameters(assignment), variant.values
    solution = read_folder(assignment.solution)
    for name, text in varied_solution(assignment, parameters, values).items():
        solution[name] = (
            _saved(text, variant) if name.endswith(".py") else text.encode()
        )
    own = {
        name: data
        for name, data in read_folder(assignment.folder).items()
        if not name.startswith(f"checks/{GOLDENS}/")
    }
    published = dict(own)
    for name in [name for name in own if name.endswith(".py")]:
        before = mended_source(own[name])[0]
        if (file := name.removeprefix(f"{STUBS}/")) != name:
            own[name] = _saved(_varied(before, file, parameters, values), variant)
        elif (after := with_constants(before, values)) != before:
            own[name] = _saved(after)
    if f"checks/{RECORD}" in own:
        own[f"checks/{RECORD}"] = _varied_record(assignment, published, own)
    own[f"checks/{MODULE}"] = module_text(values).encode()
    for folder, files in (("solutions", solution), ("assignments", own)):
        for name, data in files.items():
            path = course / folder / assignment.name / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
    copy = load_assignment(course / "assignments" / assignment.name)
    return replace(
        assignment,
        folder=copy.folder,
        stubs_digest=copy.stubs_digest,
        variant=variant.number,
        values=values,
    )


def _varied_record(
    assignment: Assignment, published: dict[str, bytes], varied: dict[str, bytes]
) -> bytes:
    """The record of the adopted tests, in which a variant's values are no change."""
    record = read_record(assignment.checks)
    for name, digest in record.get("digests", {}).items():
        path = f"checks/{SUITE}/{name}"
        before, after = published.get(path, b""), varied.get(path, b"")
        if before == after or digests_of({name: before})[name] != digest:
            continue
        # Hidden tests are cut out of the students' copy by their line numbers.
        has_moved = _saved(mended_source(before)[0]).count(b"\n") != after.count(b"\n")
        if has_moved and record["public_files"].get(name):
            raise UserError(
                f"{assignment.folder / path}: write each parameter's value on one line."
            )
        record["digests"] |= digests_of({name: after})
    return json.dumps(record, indent=1).encode()


def varied_solution(
    assignment: Assignment, parameters: Parameters, values: Values
) -> dict[str, str]:
    """The files that a student writes, and any provided files that these values alter."""
    edited = {rule.file for rule in parameters.rules}
    provided = [n for n in assignment.provided if n.endswith(".py") or n in edited]
    varied = {}
    for name, before in assignment.read_solution(
        (*assignment.files, *provided)
    ).items():
        after = _varied(before, name, parameters, values, assignment.folder / SETTINGS)
        if name in assignment.files or after != before:
            varied[name] = after
    return varied


def _varied(
    text: str,
    file: str,
    parameters: Parameters,
    values: Values,
    required_by: Path | None = None,
) -> str:
    """Without `required_by`, an edit whose old text is not there is passed over.

    A starter has only some of the solution's lines.
    """
    if file.endswith(".py"):
        text = with_constants(text, values)
    for rule in parameters.rules:
        if rule.file == file and rule.applies_to(values):
            where = f"{required_by or SETTINGS}: [[rule]] number {rule.number}"
            for old, new in rule.edits:
                if old and old in text:
                    text = text.replace(old, filled_in(new, values, where))
                elif required_by:
                    raise UserError(
                        f"{where} edits {old!r}, which is not in {file}. Quote the "
                        "text as it stands after the constants and earlier rules."
                    )
    return text


def require_sound_parameters(assignment: Assignment) -> None:
    """Refuse a parameter that the solution ignores, or that it contradicts."""
    parameters, path = load_parameters(assignment), assignment.folder / SETTINGS
    used = set(solution_constants(parameters, assignment))
    for rule in parameters.rules:
        used |= {*rule.when, *re.findall(r"\w+", " ".join(n for _, n in rule.edits))}
    for name, value in assignment.values.items():
        if name not in used:
            raise UserError(
                f"{path}: the parameter {name} changes nothing. Give the solution a "
                f"line {name} = {literal(value)} outside any function, or add a [[rule]]."
            )
    edited = tuple(rule.file for rule in parameters.rules)
    for name, text in assignment.read_solution(edited).items():
        if _varied(text, name, parameters, assignment.values) != text:
            raise UserError(
                f"{path}: a [[rule]] changes {name} even with the first value of each "
                "parameter. Those values must describe the solution as it stands."
            )


def _saved(source: str, variant: Variant | None = None) -> bytes:
    """A Python file's bytes, perhaps with a comment on top that names the variant."""
    if variant:
        source = stamped(source, variant.number, variant.code)
    return declaring_utf8(source).encode()
