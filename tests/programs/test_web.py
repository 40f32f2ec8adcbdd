"""The student's page, in Chromium. Python is slow to load there, so each test is a long day."""

import pytest
from adopted_course import CLASS, FILES, SOLUTION, UNITTEST, adopted_course
from kit import ASSIGNMENTS, grade, rows, write
from web_kit import (
    Student,
    by_pytest,
    chromium,
    npm_packages,
    planted,
    score_in,
    serving,
    solved,
)

from autograder._export.handout import handout_files
from autograder._files import write_new_folder

ACE = "return 11"


@pytest.fixture
def cdn():
    with serving(npm_packages(), as_cdn=True) as address:
        yield address


@pytest.fixture
def context():
    with chromium() as browser:
        yield browser.new_context()


@pytest.fixture
def publish(tmp_path, cdn):
    def publish(name, *options, at="lab", cwd=tmp_path):
        site = tmp_path / "host" / at
        run = grade(
            "handout", name, "--web", "--out", site, "--cdn", cdn, *options, cwd=cwd
        )
        assert run.returncode == 0, run.stderr
        return f"{host}{at}/"

    with serving(tmp_path / "host") as host:
        yield publish


def ace_as(code):
    return solved("twenty_one", "twenty_one.py", ACE, code)


def agrees_with_pytest(student, name, folder, every):
    """benchmarks/browser.py does this for all of the mistakes."""
    write_new_folder(folder, handout_files(ASSIGNMENTS[name]))
    for mistake, files in list(planted(name))[3::every]:
        student.write(files)
        assert student.check() == score_in(by_pytest(folder, files)), mistake


def test_twenty_one_from_the_stubs_to_full_marks(context, publish, tmp_path):
    student = Student(context, publish("twenty_one"))
    page, keyboard = student.page, student.page.keyboard
    assert "pip install" not in student.text_of("brief")
    assert student.check() == 0
    assert student.marked_line == "raise NotImplementedError"

    # By keyboard alone: from Check to the marked line, and out of the editor again.
    while not page.evaluate("document.activeElement.matches('.cm-content')"):
        keyboard.press("Tab")
    keyboard.press("Shift+End")
    keyboard.type("self._face = 1\nself._suit = (")
    keyboard.press("Control+Enter")
    student.settled()
    assert student.marked_line == "self._suit = ("
    keyboard.press("Escape")
    keyboard.press("Tab")
    assert page.evaluate("document.activeElement.textContent") == "Undo"
    assert "Cannot format card.py" in student.press("Format")

    student.write(ace_as("return 1"))
    assert 0 < student.check() < 93
    assert "An Ace counts 11" in student.text_of("feedback")
    assert student.marked_line == "return 1"
    step = page.inner_text(".stepper summary:visible")
    student.press("Back")
    assert page.inner_text(".stepper summary:visible") != step
    student.press("Run this here")
    assert "Ace of Spades   Total: 1\n" in student.text_of("screen")
    agrees_with_pytest(student, "twenty_one", tmp_path / "home", every=20)

    student.write(solved("twenty_one", "twenty_one.py", ACE, "return  ( 11 )"))
    assert student.press("Format") == "Formatted twenty_one.py."
    assert student.check() == 93
    assert "Now passing" in student.text_of("feedback")
    (tmp_path / "class/ann").mkdir(parents=True)
    handed_in = student.download(tmp_path / "class/ann")
    assert grade("class", "--jobs", "1", cwd=tmp_path).returncode == 0
    assert rows(tmp_path / "results")["ann", "twenty_one"]["score"] == "100"

    page.on("dialog", lambda dialog: dialog.accept("helpers"))
    student.open("card.py")
    student.press("Start this file again")
    assert student.press("New file") == "Added helpers.py."
    assert student.check() < 93
    page.set_input_files("#picker", handed_in)
    page.wait_for_selector("#status:has-text('Brought in card.py, twenty_one.py')")
    assert student.check() == 93
    assert not student.errors


@pytest.mark.exhaustive
def test_nothing_that_a_program_does_freezes_the_page(context, publish):
    student = Student(context, publish("twenty_one"))
    for code, says in {
        "while True:\n            try: pass\n            except: pass": "still running",
        "while True: print('<b>' * 500)": "printed more than",
        "while hoard := [locals().get('hoard'), 'a' * 10**7 * face]: pass": "memory",
        "while True: open('log', 'a').write('a' * 10**6)": "too large",
        "raise ValueError('<img src=x onerror=f()>')": "<img src=x onerror=f()>",
        "return list(map(face_value, [face]))": "RecursionError",
    }.items():
        student.write(ace_as(code))
        student.press("Run")
        assert says in student.text_of("screen")
        assert student.marked_line == code.split("\n")[0]
    student.write(ace_as("while True: pass"))
    student.open("card.py").press("Control+Enter")
    student.page.keyboard.insert_text("# typed meanwhile\n")
    student.page.wait_for_selector(".busy .cm-line:has-text('typed meanwhile')")
    assert 0 < score_in(student.settled()) < 93
    student.page.get_by_role("link", name="twenty_one.py, line 14").first.click()
    assert student.marked_line == "while True: pass"

    student.write(ace_as("return sum(iter(int, 1))"))  # in which Python never looks up
    assert "stopped at twenty_one.py, line 14" in student.press("Check")
    assert student.marked_line == "return sum(iter(int, 1))"
    assert not student.errors


@pytest.mark.exhaustive
def test_blackjack_is_played_by_typing(context, publish, tmp_path):
    student = Student(context, publish("blackjack"))
    student.write(solved("blackjack"))
    assert student.check() == 95

    def answer(text):
        before = student.text_of("screen").rstrip()
        student.page.keyboard.type(f"{text}\n")
        student.settled()
        assert student.text_of("screen").startswith(before)  # it is the same game

    deals = set()
    for _ in range(20):  # some games end at the deal
        if "waiting" in student.press("Run"):
            deals.add(student.text_of("screen"))
            if len(deals) == 2:
                break
    assert len(deals) == 2
    answer("what")
    assert "Please enter 1 or 2." in student.text_of("screen")
    answer("2")
    assert student.settled() == "Your program has ended."

    student.page.fill("#command", "python")
    student.press("Start")
    answer("import datetime, os; datetime.datetime.now(), os.urandom(9)")
    answer("from linked_list import LinkedList; len(LinkedList()) + 42")
    assert "\n42\n" in student.text_of("screen")
    answer("import time; t = time.time(); time.sleep(600); time.time() - t > 599")
    answer(r"print('\033[31m0%\r9%\033[0m')")
    assert "\nTrue\n" in student.text_of("screen")
    assert "\n9%\n" in student.text_of("screen")
    answer("print('kept', file=open('log.txt', 'w'))")
    assert student.press("End input") == "Your program has ended."
    assert "It wrote log.txt:\n\nkept" in student.text_of("screen")
    student.page.fill(
        "#command",
        'python -c "from time import *; t = time(); input(); print(time() - t > 1)"',
    )
    student.press("Start")
    student.page.wait_for_timeout(1100)
    answer("")
    assert "True" in student.text_of("screen")
    student.write({"node.py": "\nif x = 1:"})
    student.page.fill("#command", "python blackjack.py")
    student.press("Start")
    assert student.marked_line == "if x = 1:"
    student.page.fill("#command", "python blackjack.py < answers.txt")
    assert "Type the answers instead" in student.press("Start")
    student.page.fill("#command", "python blakjack.py")
    assert "Did you mean blackjack.py?" in student.press("Start")
    agrees_with_pytest(student, "blackjack", tmp_path / "home", every=35)
    assert not student.errors


@pytest.mark.exhaustive
def test_an_adopted_assignment_on_a_site_that_needs_no_cdn(
    context, publish, tmp_path, cdn
):
    files = FILES | {
        "py/first.in": "30\n",
        "py/test_old.py": UNITTEST,
        "py/examples.py": FILES["unit/examples.py"],
    }
    course, _ = adopted_course(tmp_path, "py", files=files)
    address = publish("tips", "--self-contained", cwd=course)
    asked = []
    context.on("request", lambda request: asked.append(request.url))
    student = Student(context, address)
    assert student.check() == 0
    student.write({"tips.py": CLASS["one_subtest"]})
    student.check()
    assert "gave 0, but the test expects 2" in student.text_of("feedback")
    student.write({"tips.py": SOLUTION})
    student.check()
    assert "All your checks pass" in student.text_of("feedback")
    student.press("Run")
    student.page.keyboard.type("30\n")
    student.settled()
    assert "Amount? 30\nTip: 3.0" in student.text_of("screen")
    assert [url for url in asked if "pyodide.asm.wasm" in url]
    assert not [url for url in asked if url.startswith(cdn)]


REPEAT = """import sys


def repeated(word, times):
    return " ".join([word] * times)


if __name__ == "__main__":
    print(repeated(input("Word? "), int(sys.argv[1])))
"""


@pytest.mark.exhaustive
def test_a_case_with_arguments_and_the_students_own_tests(context, publish, tmp_path):
    files = {
        "solved/tips.py": REPEAT,
        "begun/tips.py": "# Write repeated(word, times) here.\n",
        "cases/first.in": "ho\n",
        "cases/first.args": "3\n",
    }
    course, _ = adopted_course(tmp_path, "cases", files=files)
    write(course, {"grading.toml": "[assignment.tips]\nstudent_tests = 10\n"})
    student = Student(context, publish("tips", cwd=course))
    student.write({"tips.py": REPEAT})
    student.press("Run")
    student.page.keyboard.type("hi\n")
    assert student.settled() == "Your program has ended."
    assert "hi hi hi" in student.text_of("screen")

    assert student.press("Try my tests") == "You have no tests yet."
    tests = "import tips\ndef test_it():\n    assert tips.repeated('a', 1) == 'a'\n"
    student.write({"test_mine.py": tests})
    assert "Your tests catch 2 of 3 small faults" in student.press("Try my tests")
    assert '"mutant".join' in student.text_of("feedback")

    student.write({"tips.py": REPEAT.replace("* times", "* 2")})
    student.check()
    assert student.press("Run this here") == "Your program has ended."
    assert "Word? ho\nho ho\n" in student.text_of("screen")
    assert not student.errors
