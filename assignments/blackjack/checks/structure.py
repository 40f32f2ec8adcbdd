"""The structure rule: each class keeps its contents in the class beneath it."""

from typing import Any

from autograder import Student


def require_kept_in(
    student: Student, subject: Any, beneath: str, *, only: bool = False
) -> None:
    """Fail only on evidence, so that an ordinary bug never costs half of a part."""
    name = beneath.split(".")[1]
    found = student.use("probes").holders(subject, student.use(beneath))
    if found["containers"] and (only or not found["inside"]):
        student.fail(
            f"The contents are kept in a Python {found['containers'][0]}, not in a {name}."
        )
    if not found["inside"] and found["elsewhere"]:
        student.fail(f"The contents are not kept in a {name}.")
