"""The structure rule: each class keeps its contents in the class beneath it."""

from typing import Any

from autograder import Student


def require_kept_in(
    student: Student, subject: Any, beneath: str, *, only: bool = False
) -> None:
    """Fail only on evidence, so that an ordinary bug never costs half of a part."""
    module, name = beneath.split(".")
    found = student.use("probes").holders(subject, module, name)
    if found["containers"] and (only or not found["inside"]):
        student.fail(
            f"The contents are kept in a Python {found['containers'][0]}, not in your {name} class."
        )
    if not found["inside"] and found["elsewhere"]:
        student.fail(f"The contents are not kept in your {name} class.")
