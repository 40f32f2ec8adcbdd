"""Never handed out. Students see only the titles and hints."""

from autograder import check


@check("main", 20, hint="count_words must work for any text.")
def test_unseen_text(student):
    """A text that you have not seen is counted."""
    count = student.random.randrange(5, 50)
    assert student.use("words.count_words")(" ".join(["word"] * count)) == count
