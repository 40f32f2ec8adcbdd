"""Layout costs little, wording more, and no heap of guesses counts as an answer."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder._checks.output.layout import shapes
from autograder._checks.output.transcript import Fault, compare
from autograder._records import Kind, Place
from autograder._runner.replies import Piece

EXPECTED = "Basket 1:\n3 red apples   Cost: 12\n-----\nAnn pays more!\n"
ANSWERS = shapes(EXPECTED + "Bob pays more!\n")


def finding(*prints, judge=None, expected=EXPECTED):
    """Each text comes from a line of code of its own."""
    pieces = [Piece("shop.py", line, text) for line, text in enumerate(prints, 1)]
    return compare(expected, pieces, lambda: ANSWERS, judge)[0]


@pytest.mark.parametrize(
    "old, new", [("\n", "\r\n"), ("\n", " \n\n"), (" ", " \t "), ("more!\n", "more!")]
)
def test_spaces_and_line_ends_are_free(old, new):
    assert finding(EXPECTED.replace(old, new)) is None


@pytest.mark.parametrize(
    "old, new, name",
    [
        ("Basket", "BASKET", "capital letters"),
        ("Cost:", "Cost =", "punctuation"),
        ("   Cost", "\nCost", "line breaks"),
        ("-----", "--", "dashes"),
        ("-----\n", "", "dashes"),
        ("-----\n", "-----\n12\n[3, 12]\n", "debug"),
    ],
)
def test_layout_is_named(old, new, name):
    found = finding(EXPECTED.replace(old, new))
    assert found.kind is Kind.LAYOUT
    assert name in found.summary


@settings(derandomize=True, deadline=None, database=None)
@given(
    st.lists(
        st.tuples(
            st.integers(0, 5),
            st.sampled_from(["3\n", "12 ", "here\n", "3 red apples\n", "cost 0\n"]),
        ),
        min_size=1,
        max_size=6,
    )
)
def test_debug_prints_may_land_anywhere(extras):
    prints = ["Basket 1:\n", "3 red apples", "   Cost: 12\n", "-----\n"]
    prints.append("Ann pays more!\n")
    for at, text in sorted(extras, reverse=True):
        prints.insert(at, text)
    assert finding(*prints).kind is Kind.LAYOUT


@pytest.mark.parametrize(
    "prints",
    [
        [EXPECTED.replace("12", "13")],
        [EXPECTED.replace("12", "-12")],
        [EXPECTED.replace("12", "1 2")],
        [EXPECTED, "Bob pays more!\n"],
        [EXPECTED, "Bob", " pays more!\n"],
        [EXPECTED.rstrip(), " BOB PAYS MORE"],
        ["Basket 2:\n", EXPECTED],
        ["Basket 1:\n3 red apples Cost:", " 13\n", "12\n", "Ann pays more!\n"],
        ["Basket 1:\n3 red apples Cost:\n", "11\n12\n13\n", "Ann pays more!\n"],
        [""],
        [EXPECTED, "again\n" * 6000],
    ],
)
def test_a_wrong_or_second_answer_is_not_layout(prints):
    assert finding(*prints).kind is Kind.WRONG


def test_a_judge_can_vouch_for_wording_and_for_a_repeated_line():
    def content(expected, actual):
        return []

    reworded = EXPECTED.replace("Cost", "Price")
    assert finding(reworded, judge=content).kind is Kind.WORDING
    assert finding("Basket 1:\n", EXPECTED, judge=content).kind is Kind.LAYOUT


def test_a_print_that_adds_to_a_right_word_is_the_one_named():
    assert finding("Basket 1:\n", "3 red apples", "None Cost: 12\n").place.line == 3


@pytest.mark.parametrize("by_line_end, line", [(False, 2), (True, 3)])
def test_a_fault_is_traced_to_the_print(by_line_end, line):
    def judge(expected, actual):
        yield Fault(rule="R", expected_line=1, actual_line=1, by_line_end=by_line_end)

    found = finding("Basket 1:\n", "4 red apples", " Cost: 12\n", judge=judge)
    assert (found.rule, found.place) == ("R", Place("shop.py", line))
