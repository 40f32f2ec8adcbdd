"""A small course with two parameters and a rule, and programs for any of its variants."""

from kit import write

from autograder._authoring.build import build
from autograder._course.dealing import Deal
from autograder._course.discovery import load_assignments
from autograder._variants.dealer import Dealer

SECRET = "purple walrus"
SETTINGS = """title = "Fare"
[parts.main]
points = 100
files = ["fare.py"]

[parameters]
PER_KM = [2, 3, 4, 5]
FREE_FOR = ["children", "pensioners"]

[[rule]]
when = { FREE_FOR = "pensioners" }
file = "fare.py"
edits = [["age < 5", "age >= 65"], ["Children", "Pensioners"]]
"""
SOLUTION = '''"""Children ride free."""

### BEGIN SOLUTION
PER_KM = 2
km, age = int(input("Distance? ")), int(input("Age? "))
print("Fare:", 0 if age < 5 else 3 + km * PER_KM)
### END SOLUTION
'''
CHECKS = '''from parameters import FREE_FOR, PER_KM

from autograder import check


@check("main", 50, hint=f"Each km costs {PER_KM}.", title=f"A km costs {PER_KM}.")
def test_adult(student):
    student.script("fare.py", answers=[10, 30]).matches()


@check("main", 50, hint=f"It is free for {FREE_FOR}.")
def test_free(student):
    """Some ride free."""
    student.script("fare.py", answers=[0, 3]).matches()
'''
BRIEF = """# Fare

A ride costs 3, and {{ PER_KM }} for each km.
{% if FREE_FOR == "children" %}
It is free under the age of 5.
{% else %}
It is free from the age of 65.
{% endif %}

{{ output("python fare.py", 10, 30) }}
"""


def write_course(folder, settings=SETTINGS, brief=BRIEF, solution=SOLUTION):
    write(folder / "solutions/fare", {"fare.py": solution})
    write(
        folder / "assignments/fare", {"assignment.toml": settings, "README.md": brief}
    )
    write(folder / "assignments/fare/checks", {"test_fare.py": CHECKS})
    return load_assignments(folder)[0]


def built_course(folder, count=4):
    """The dealer of a course that is ready to hand out."""
    assignment = write_course(folder)
    list(build([assignment], write=True))
    write(
        folder, {"grading.toml": f'secret = "{SECRET}"\n[variants]\nfare = {count}\n'}
    )
    return Dealer(assignment, Deal(count), SECRET)


def program(values, base=3):
    """A student's own program for these values. Any other base is a mistake."""
    is_free = "age < 5" if values["FREE_FOR"] == "children" else "age > 64"
    return (
        'distance = int(input("Distance? "))\nage = int(input("Age? "))\n'
        f"cost = 0 if {is_free} else {base} + {values['PER_KM']} * distance\n"
        'print(f"Fare: {cost}")\n'
    )
