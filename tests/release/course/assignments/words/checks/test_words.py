"""The public checks, which students run too."""

from autograder import Fault, Student, check


@check("main", 40, hint="Any run of spaces separates two words.")
def test_count_words(student):
    """count_words counts the words."""
    count_words = student.use("words.count_words")
    assert count_words("to be") == 2
    assert count_words("to  be or") == 3


@check("main", 30, hint="Print one line, like: Words: 4")
def test_report(student):
    """report prints the count."""
    student.replay(student.use("words.report"), "to be or not")


@check("style", 5, hint='Start each function with a sentence in """triple quotes""".')
def test_docstrings(student):
    """Every function has a docstring."""
    student.style.docstrings()


def judge(expected, actual):
    if expected.split()[-1:] != actual.split()[-1:]:
        yield Fault(rule="The line ends with the count.", at="report")


@check("main", 5, at="report", cap=0.9)
def test_the_rest_of_the_api(student: Student):
    """An empty text has no words."""
    assert student.use("probes.home_of")(student.use("banner.show")) == "banner.py"
    assert student.use("probes.home_of")(student.use("words.report")) == "words.py"
    with student.aside():
        student.run("1 / {}", 0)
    student.restart()
    student.use("words").report("")
    student.compare(student.printed, student.golden(student.printed), judge=judge)
    if student.run("words.count_words('')"):
        student.fail("Nothing is no word.", expected="0")
