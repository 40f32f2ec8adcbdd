"""Weigh a difference again, under a stricter check or with a judge's word for the facts."""

from dataclasses import replace

from autograder._checks.output.describing import kind_of
from autograder._checks.output.differences import Found
from autograder._records import Change, Kind, Weight


def _reweighed(found: Found, weight: Weight, change: Change | None = None) -> Found:
    difference = found.difference
    is_only_strict = weight is Weight.WRONG and difference.weight is Weight.COSMETIC
    difference = replace(difference, weight=weight, change=change or difference.change)
    return found._replace(difference=difference, is_only_strict=is_only_strict)


def strictly(found: Found) -> Found:
    if found.is_in_prompt:
        return _reweighed(found, Weight.COSMETIC, Change.PROMPT)
    return _reweighed(found, Weight.WRONG)


def with_words_as_facts(found: Found) -> Found:
    is_layout = kind_of([found.difference]) is Kind.LAYOUT
    return found if is_layout else _reweighed(found, Weight.WRONG)


def vouched_for(found: Found, strays: list[str] | None) -> Found:
    """`strays` is None unless the output has all the expected words."""
    difference = found.difference
    if difference.change is Change.DRAWING:
        return found
    cosmetic = _reweighed(found, Weight.COSMETIC)
    is_layout = kind_of([cosmetic.difference]) is Kind.LAYOUT
    if strays is None:
        is_named = difference.weight is Weight.COSMETIC
        return (
            cosmetic if is_named else _reweighed(found, Weight.COSMETIC, Change.WORDING)
        )
    change = Change.EXTRA_LINE if strays else Change.LINE_BREAKS
    return cosmetic if is_layout else _reweighed(found, Weight.COSMETIC, change)
