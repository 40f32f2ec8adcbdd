"""The sentence for each way in which an adopted test can fail."""

import unittest

import pytest

from autograder._diagnosis.failed_tests import FailedTest, explain
from autograder._records import Sign

NODE = "<chain.Node object at 0x7f00>"
SENTENCES = [
    (
        ("assertEqual", (NODE, NODE), "self.assertEqual(c.take(), node)"),
        "`c.take()` gave a Node that is not equal to the Node that the test expects.",
    ),
    (
        ("assertEqual", (NODE, "1"), "self.assertEqual(c.take(), 1)"),
        "`c.take()` gave <Node object>, but the test expects 1.",
    ),
    (
        ("assertEqual", ("1", "2"), "self.assertEqual(1, len(c))"),
        "`len(c)` gave 2, but the test expects 1.",
    ),
    (
        ("assertListEqual", ("[1]", "[]"), "self.assertListEqual(expected, c.items)"),
        "`c.items` is [], but the test expects [1].",
    ),
    (
        ("assertIn", ("'5'", "'no'"), "self.assertIn('5', out.getvalue())"),
        "What your code printed is 'no', but the test expects it to contain '5'.",
    ),
    (
        ("assertIn", ("7", "(1, 2)"), "self.assertIn(roll(), (1, 2))"),
        "`roll()` gave 7, but the test expects something that is in (1, 2).",
    ),
    (
        ("assertLess", ("3", "2"), "self.assertLess(3, size())"),
        "`size()` gave 2, but the test expects more than 3.",
    ),
    (
        ("assertTrue", ("None",), "self.assertTrue(c.has(2))"),
        "`c.has(2)` gave None, but the test expects True.",
    ),
    (
        ("assertRaises", ("KeyError",), "self.assertRaises(KeyError, c.drop, 9)"),
        "`c.drop(9)` should raise KeyError, but did not.",
    ),
    (
        ("raises", (), "with pytest.raises(IndexError):\n    c.take()"),
        "`c.take()` should raise IndexError, but did not.",
    ),
    (
        ("assert", ("3", "4"), "assert add(2, 2) == 4"),
        "`add(2, 2)` gave 3, but the test expects 4.",
    ),
    (
        ("assert", (), "assert 4 <= add(2, 2)"),
        "`add(2, 2)` is wrong: the test expects at least 4.",
    ),
    (
        ("assert", (), "assert not c.is_empty()"),
        "`c.is_empty()` gave a true value, but the test expects False.",
    ),
    (
        ("doctest", ("3\n", "4\n"), "add(2, 2)\n"),
        "`add(2, 2)` gave 3, but the test expects 4.",
    ),
    (
        ("doctest", ("", "4\n"), "add(2, 2)\n"),
        "`add(2, 2)` gave nothing, but the test expects 4.",
    ),
]


@pytest.mark.parametrize(("facts", "sentence"), SENTENCES)
def test_the_call_its_answer_and_the_right_one(facts, sentence):
    assert explain(FailedTest(*facts), "Title.").summary == sentence


def test_every_method_of_unittest_has_words_of_its_own():
    renamed = ("assert_", "assertDictContainsSubset")
    for name in dir(unittest.TestCase):
        if name.startswith("assert") and name not in renamed and "Regexp" not in name:
            failed = FailedTest(name, ("1", "2"), f"self.{name}(f(), 2)")
            assert "does not hold" not in explain(failed, "Title.").summary, name


def test_a_variable_stands_for_the_call_that_set_it():
    last = "self.assertEqual(result, 4)"
    lines = f"def test(self):\n    result = add(2, 2)\n    {last}"
    failed = FailedTest("assertEqual", ("None", "4"), last, lines, "Add them.")
    finding = explain(failed, "Title.")
    assert finding.summary == (
        "`add(2, 2)` gave None, but the test expects 4. The test says: Add them."
    )
    assert (finding.clues.sign, finding.clues.called) == (Sign.GAVE_NONE, "add")


def test_long_values_go_side_by_side():
    values = repr("a" * 80), repr("b" * 80)
    finding = explain(FailedTest("assert", values, "assert f() == B"), "Title.")
    assert (finding.actual, finding.expected) == values
    assert "aaa" not in finding.summary


def test_anything_else_is_in_the_runners_words():
    failed = FailedTest(text="Expected 'save' to have been called.")
    assert "'save' to have been called" in explain(failed, "Title.").summary
