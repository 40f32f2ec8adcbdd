"""A course in variants, from its hand-outs to its marks."""

import csv
import json
import shutil
import sys
from zipfile import ZipFile

import pytest
from click.testing import CliRunner
from kit import ASSIGNMENTS, grade, python, reference, rows, write
from variant_course import SECRET, SETTINGS, built_course, program, write_course

from autograder._authoring.variant_checks import verify_sample
from autograder._cli import commands
from autograder._course.dealing import Deal
from autograder._errors import UserError
from autograder._export.variant_handouts import finder_page
from autograder._limits import Options
from autograder._records import Result, Submission
from autograder._runner.sandbox import Sandbox
from autograder._variants.brief import brief_bytes
from autograder._variants.dealer import Dealer
from autograder._variants.resemblance import Resemblance


@pytest.fixture(scope="module")
def dealer(tmp_path_factory):
    return built_course(tmp_path_factory.mktemp("course"), count=3)


@pytest.fixture
def course(dealer, tmp_path, monkeypatch):
    """A copy of the course, as the current folder."""
    shutil.copytree(dealer.assignment.course, tmp_path / "course")
    monkeypatch.chdir(tmp_path / "course")
    return tmp_path / "course"


def run(*arguments):
    words = [str(argument) for argument in arguments]
    return CliRunner().invoke(commands, words, catch_exceptions=False).output


def own(dealer, student):
    return dealer.variants[dealer.finder.number_for(student)]


def another(dealer, student):
    return next(each for each in dealer.in_use if each != own(dealer, student))


def test_a_hand_out_follows_its_variant_and_holds_nothing_secret(dealer, course):
    run("handout", "fare", "--variant", 2, "--out", "out")
    values, folder = dealer.variants[2].values, course / "out"
    brief = (folder / "README.md").read_text("utf-8")
    assert brief.startswith("# Fare\n\n**Variant 2.** ")
    assert f"3, and {values['PER_KM']} for each km.\nIt is free" in brief
    assert brief.endswith(f"Distance? 10\nAge? 30\nFare: {3 + 10 * values['PER_KM']}\n")
    everything = b"".join(p.read_bytes() for p in folder.rglob("*") if p.is_file())
    for private in (SECRET, "km * PER_KM", "age >= 65", "cardlab-variant-"):
        assert private.encode() not in everything
    write(folder, {"fare.py": program(values | {"PER_KM": 9})})
    shown = python("-m", "pytest", cwd=folder).stdout
    assert "50 of 100" in shown and f"Each km costs {values['PER_KM']}." in shown


def test_a_hand_out_whose_checks_miss_a_rule_is_refused(course):
    checks = course / "assignments/fare/checks/test_fare.py"
    checks.write_text(checks.read_text("utf-8").replace("[0, 3]", "[0, 30]"), "utf-8")
    run("build")
    with pytest.raises(
        UserError, match='(?s)do not test.*FREE_FOR = ".*" is not noticed'
    ):
        run("handout", "fare", "--out", "out")
    assert not (course / "out").exists()


def test_verify_names_a_variant_whose_solution_fails(tmp_path):
    fare = write_course(tmp_path, SETTINGS.replace("age >= 65", "years >= 65"))
    ((title, (problem,)),) = verify_sample(fare, 1)
    assert "pensioners" in title and "fails test_adult" in problem
    assert str(fare.checks) in problem


@pytest.mark.parametrize(
    "example, says",
    [('"python fare.py", "ten"', "fails. .*ten"), ('"ls"', "runs .python FILE.py")],
)
def test_an_example_that_cannot_run_is_refused(tmp_path, example, says):
    fare = write_course(tmp_path, brief=f"{{{{ output({example}) }}}}")
    with pytest.raises(UserError, match=f"README.md: .*{says}"):
        brief_bytes(fare)


def test_staff_can_see_who_has_which(dealer, course):
    write(course, {"roster.csv": "username,name\nada,=Ada\nbo,Bo\n"})
    assert run("variants", "fare", "--gradebook", "roster.csv").splitlines() == [
        "student,name,variant",
        f"ada,'=Ada,{own(dealer, 'ada').folder}",
        f"bo,Bo,{own(dealer, 'bo').folder}",
    ]
    assert own(dealer, "ada").rules in run("variants", "fare", "Ada")
    assert len(run("variants", "fare").splitlines()) == 4


def test_only_the_variants_that_work_behaves_like_are_worth_marking(dealer):
    with Sandbox(Options()) as sandbox:
        resemblance = Resemblance(
            dealer.assignment, dealer.variants, Options(), sandbox
        )

        def rivals(written_for):
            text = program(dealer.variants[written_for].values).replace(
                "Fare", "To pay"
            )
            work = Submission("ada", "fare", {"fare.py": text}, variant=1)
            return resemblance.rivals(Result(work))

        assert rivals(1) == set()
        assert 2 in rivals(2) and 3 in rivals(3)


def test_work_for_other_rules_needs_review(dealer, course):
    works = {
        "right": program(own(dealer, "right").values),
        "faulty": program(own(dealer, "faulty").values, base=4),
        "public": program(dealer.assignment.values),
        "astray": program(another(dealer, "astray").values),
    }
    for student, text in works.items():
        write(course / "class" / student, {"fare.py": text})
    assert grade("class", "--jobs", 1, cwd=course).returncode == 0
    marks = {who: row for (who, _), row in rows(course / "results").items()}
    assert (marks["right"]["status"], marks["right"]["score"]) == ("graded", "100")
    assert (
        marks["faulty"]["status"] == "graded" and float(marks["faulty"]["score"]) < 100
    )
    better = another(dealer, "astray")
    for student, fits in (("public", "the published version"), ("astray", better)):
        assert marks[student]["status"] == "needs review"
        said = f"fits {fits} better than its own, {own(dealer, student)}: it would get"
        assert said in marks[student]["reason"]


@pytest.mark.exhaustive
def test_assigning_a_variant_marks_only_those_students_again(dealer, course):
    better = another(dealer, "astray")
    works = {
        "right": own(dealer, "right"),
        "public": dealer.variants[0],
        "astray": better,
    }
    for student, variant in works.items():
        write(course / "class" / student, {"fare.py": program(variant.values)})
    grade("class", "--jobs", 1, cwd=course)
    assigned = f'assigned = {{ astray = {better.number}, public = "published" }}'
    settings = f'secret = "{SECRET}"\n[variants.fare]\ncount = 3\n{assigned}\n'
    write(course, {"grading.toml": settings})
    assert "marked 2 " in grade("class", "--jobs", 1, cwd=course).stdout
    for student in ("public", "astray"):
        row = rows(course / "results")[student, "fare"]
        assert (row["status"], row["score"]) == ("graded", "100")


@pytest.mark.exhaustive
def test_an_adopted_script_takes_a_parameter_in_three_lines(tmp_path):
    script = 'RATE = 20\nprint("Tax:", int(input("Pay? ")) * RATE // 100)\n'
    write(tmp_path / "solved", {"tax.py": script})
    write(tmp_path / "cases", {"one.in": "200\n", "one.out": "Pay? Tax: 40\n"})
    course = write(tmp_path / "course", {})
    grade("adopt", "tax", "--solution", "../solved", "--tests", "../cases", cwd=course)
    for name, lines in {
        "assignments/tax/assignment.toml": "[parameters]\nRATE = [20, 35]\n",
        "assignments/tax/README.md": "The rate is {{ RATE }}%.\n",
        "grading.toml": 'secret = "s"\n[variants]\ntax = 1\n',
    }.items():
        with (course / name).open("a", encoding="utf-8") as file:
            file.write(lines)
    assert grade("handout", "tax", cwd=course).returncode == 0
    assert "The rate is 35%." in (course / "tax-handout/README.md").read_text("utf-8")
    write(course / "class/new", {"tax.py": script.replace("20", "35")})
    write(course / "class/old", {"tax.py": script})
    shutil.copytree(course / "tax-handout", course / "class/idle")
    grade("class", "--jobs", 1, cwd=course)
    marks = {
        who: (r["status"], r["raw"]) for (who, _), r in rows(course / "results").items()
    }
    assert marks["new"] == ("graded", "100") and marks["old"] == ("needs review", "0")
    assert marks["idle"][1] == "0"


@pytest.mark.exhaustive
def test_the_page_finds_the_variant_that_grading_uses(dealer, course):
    from web_kit import chromium

    settings = '[variants.fare]\ncount = 3\nassigned.bo = "published"\n'
    write(course, {"grading.toml": f'secret = "{SECRET}"\n{settings}'})
    run("handout", "fare", "--web", "--out", "site")
    by_username = Dealer(dealer.assignment, Deal(3, "username", {"bo": 0}), SECRET)
    by_name = Dealer(dealer.assignment, Deal(3, "name"), SECRET)
    write(course / "site", {"by_name.html": finder_page(by_name, is_site=True)})
    typed = [
        "BO",
        " José.7@uni.example",
        "00123",
        "İpek Straße",
        "王小明",
        "𠮷田",
        "Οδυσσεύς",
    ]
    with chromium() as browser:
        page = browser.new_page()
        for file, each in (("index.html", by_username), ("by_name.html", by_name)):
            page.goto((course / "site" / file).as_uri())
            for student in [*typed, *(f"s{n}" for n in range(10))]:
                page.fill("#id", student)
                page.press("#id", "Enter")
                link = page.get_attribute("#answer a", "href")
                assert link == f"{own(each, student).folder}/index.html"
                assert (course / "site" / link).is_file()


@pytest.mark.exhaustive
def test_a_student_goes_from_the_site_to_full_marks_in_their_variant(dealer, course):
    from web_kit import Student, chromium, npm_packages, serving

    with serving(npm_packages(), as_cdn=True) as cdn, chromium() as browser:
        run("handout", "fare", "--web", "--out", "site", "--cdn", cdn)
        with serving(course / "site") as site:
            address = f"{site}{own(dealer, 'ada').folder}/index.html"
            student = Student(browser.new_context(), address)
            assert f"Variant {own(dealer, 'ada').number}." in student.text_of("brief")
            student.write({"fare.py": program(another(dealer, "ada").values)})
            astray = student.check()
            student.write({"fare.py": program(own(dealer, "ada").values)})
            assert student.check() > astray
            student.download(write(course / "class/ada", {}))
    grade("class", "--jobs", 1, cwd=course)
    row = rows(course / "results")["ada", "fare"]
    assert (row["status"], row["score"]) == ("graded", "100")


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_the_published_solution_of_a_game_needs_review_in_a_variant(name, tmp_path):
    write(tmp_path, {"grading.toml": f'secret = "{SECRET}"\n[variants]\n{name} = 1\n'})
    write(tmp_path / "class/ada", reference(name))
    grade("class", "--jobs", 1, cwd=tmp_path)
    row = rows(tmp_path / "results")["ada", name]
    assert row["status"] == "needs review"
    assert "fits the published version better than its own" in row["reason"]


@pytest.mark.exhaustive
@pytest.mark.skipif(sys.platform != "linux", reason="Gradescope is Linux")
def test_gradescope_marks_each_student_as_their_variant(dealer, course, tmp_path):
    run("gradescope", "fare")
    root = tmp_path / "autograder"
    with ZipFile(course / "fare-gradescope.zip") as bundle:
        bundle.extractall(root / "source")
    users = [{"email": "ada@uni.example", "id": 1, "name": "Ada Quill"}]
    write(root, {"submission_metadata.json": json.dumps({"users": users})})

    def marked(variant):
        write(root / "submission", {"fare.py": program(variant.values)})
        module = "autograder._export.gradescope_run"
        done = python("-m", module, root, cwd=root / "source")
        if "could reach the source" in done.stderr:
            pytest.skip("running as the same user needs Landlock")
        return json.loads((root / "results/results.json").read_bytes())

    right, astray = marked(own(dealer, "ada")), marked(another(dealer, "ada"))
    assert (right["score"], right["extra_data"]) == (100, {"needs_review": False})
    assert astray["extra_data"] == {"needs_review": True}
    assert f"fits {another(dealer, 'ada')} better" in astray["output"]


@pytest.mark.exhaustive
def test_one_nbgrader_notebook_serves_every_variant(dealer, course):
    pytest.importorskip("nbgrader")
    import nbformat
    from nbclient import NotebookClient

    def nbgrader(*arguments):
        done = python("-m", "nbgrader", *arguments, cwd=course / "nb")
        assert done.returncode == 0, done.stderr

    run("nbgrader", "nb")
    nbgrader("generate_assignment", "fare")
    folder = course / "nb/submitted/ada/fare"
    shutil.copytree(course / "nb/release/fare", folder)
    notebook = nbformat.read(folder / "fare.ipynb", 4)
    choice, answer, check = (
        next(cell for cell in notebook.cells if call in cell.source)
        for call in ('choose("")', 'start("fare.py")', 'check("main")')
    )
    assert "PER_KM" not in json.dumps(notebook)
    variant = own(dealer, "ada")
    choice.source = choice.source.replace('""', '"ada"')
    client = NotebookClient(notebook, resources={"metadata": {"path": folder}})
    with client.setup_kernel():
        assert "First type your username" in str(client.execute_cell(check, 0).outputs)
        assert f"**Variant {variant.number}.**" in str(
            client.execute_cell(choice, 0).outputs
        )
        reply = client.wait_for_reply(client.kc.execute(answer.source))
        (payload,) = reply["content"]["payload"]
        assert payload["replace"] and variant.code in payload["text"]
        answer.source = payload["text"] + program(variant.values)
        client.execute_cell(answer, 0)
        assert "100 of 100" in str(client.execute_cell(check, 0).outputs)
    notebook = nbformat.read(course / "nb/release/fare/fare.ipynb", 4)
    next(c for c in notebook.cells if "start(" in c.source).source = answer.source
    nbformat.write(notebook, folder / "fare.ipynb")
    nbgrader("autograde", "fare")
    nbgrader("export")
    (row,) = csv.DictReader((course / "nb/grades.csv").read_text("utf-8").splitlines())
    assert (row["student_id"], row["score"]) == ("ada", "100.0")
