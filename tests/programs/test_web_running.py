"""Check and Run, when the student or their device does the unexpected. One page serves all."""

import time
from contextlib import contextmanager, suppress
from dataclasses import replace

import psutil
import pytest
from kit import ASSIGNMENTS
from web_kit import Student, chromium, npm_packages, score_in, serving, solved

from autograder._export.web.site import write_site
from autograder._files import zipped

ACE = "return 11"


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    with (
        serving(npm_packages(), as_cdn=True) as cdn,
        serving(folder) as host,
        chromium() as browser,
    ):
        assignment = replace(ASSIGNMENTS["twenty_one"], python=(3, 11))
        write_site(assignment, folder, cdn, is_self_contained=False)
        student = Student(browser.new_context(), host)
        student.settled()
        yield student


@pytest.fixture
def student(loaded):
    loaded.write(solved("twenty_one"))
    yield loaded
    assert not loaded.errors


@pytest.mark.exhaustive
def test_each_line_is_an_answer_however_fast_it_comes(student):
    keyboard = student.page.keyboard
    student.page.get_by_role("radio", name="Output").check()
    student.page.fill("#command", 'python -c "print([input() for _ in range(6)])"')
    student.page.get_by_role("button", name="Start", exact=True).click()
    keyboard.type("2\n3\n")
    keyboard.insert_text("a\r\n\nb c\nlast")  # as pasted
    keyboard.type("\none too many\n")
    assert student.settled() == "Your program has ended."
    assert "['2', '3', 'a', '', 'b c', 'last']" in student.text_of("screen")


@pytest.mark.exhaustive
def test_a_zip_that_does_not_fit_is_warned_of_and_can_be_taken_back(student, tmp_path):
    questions = []

    def bring_in(path):
        student.page.once("dialog", lambda d: (questions.append(d.message), d.accept()))
        with student.page.expect_event("dialog"):
            student.page.set_input_files("#picker", path)

    own = student.download(tmp_path)
    (other := tmp_path / "blackjack.zip").write_bytes(zipped(solved("blackjack")))
    bring_in(other)
    student.page.wait_for_selector("#warning-import")
    assert "may be from another assignment" in questions[0]
    student.press("Earlier versions")
    kept = student.page.locator("#versions details", has_text="before you brought in")
    assert "def set_card" in kept.text_content()
    student.page.keyboard.press("Escape")
    bring_in(own)
    student.page.wait_for_selector("#warning-import", state="detached")
    assert questions[1].startswith("Replace what you have written in card.py?")


@pytest.mark.exhaustive
def test_code_that_only_the_pages_python_can_run_is_warned_of(student):
    card = solved("twenty_one")["card.py"]
    beats = '\n    def beats(self, other: Card):\n        """Compare."""\n'
    game = solved("twenty_one", "twenty_one.py", "{total}", '{int("0") + total}')
    student.write(game | {"card.py": card + beats})
    assert student.check() == 93
    warning = student.text_of("warning-python")
    assert "Grading uses Python 3.11" in warning
    assert f"card.py, line {card.count(chr(10)) + 2}: `Card` does not exist" in warning
    assert "use the other kind of quote" in warning
    student.write(solved("twenty_one"))
    student.check()
    assert not student.page.locator("#warning-python").count()


@contextmanager
def asleep():
    """Stop the pages of the Chromium that these tests started, as a closed lid does."""
    pages = []
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            if "--type=renderer" in " ".join(process.cmdline()):
                process.suspend()
                pages.append(process)
    try:
        assert pages
        yield
    finally:
        for process in pages:
            process.resume()


@pytest.mark.exhaustive
def test_a_device_that_sleeps_during_check_costs_no_marks(student):
    # Nearly all of the check's time is then spent in the student's code.
    slow = f"for _ in range(100_000):\n            pass\n        {ACE}"
    student.write(solved("twenty_one", "twenty_one.py", ACE, slow))
    student.page.get_by_role("button", name="Check").click()
    for _ in range(4):
        time.sleep(0.7)
        with asleep():
            time.sleep(5)
    assert score_in(student.settled()) == 93


@pytest.mark.exhaustive
@pytest.mark.parametrize("size", [(1366, 657), (390, 664)])
def test_the_steppers_buttons_and_drawing_fit_on_the_screen_together(student, size):
    student.page.set_viewport_size({"width": size[0], "height": size[1]})
    student.write(solved("twenty_one", "twenty_one.py", ACE, "return 1"))
    student.check()
    stepper = student.page.locator(".stepper")
    stepper.evaluate("stepper => stepper.scrollIntoView()")
    panel = student.page.locator("#feedback").bounding_box()
    top, bottom = max(0, panel["y"]), min(size[1], panel["y"] + panel["height"])
    for part in stepper.get_by_role("button", name="Next"), stepper.locator(
        "svg:visible"
    ):
        box = part.bounding_box()
        assert top <= box["y"] and box["y"] + box["height"] <= bottom + 1


@pytest.mark.exhaustive
def test_a_second_hint_comes_at_the_third_check(student):
    student.check()
    student.write(solved("twenty_one", "twenty_one.py", ACE, "return 1"))
    for is_shown in False, False, True:
        student.check()
        assert ("A second hint" in student.text_of("feedback")) == is_shown
    assert "get_face()   adds" in student.text_of("feedback")
