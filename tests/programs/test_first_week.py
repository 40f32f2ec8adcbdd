"""The manual's first week, from the hand-out to the upload."""

from kit import reference
from lms_downloads import zipped
from lms_gradebooks import Person, canvas, marks_in
from manual import follow

PEOPLE = [
    Person("Ada", "Quill", "aquill", 101),
    Person("Bo", "Oneil", "boneil", 102),
    Person("Cy", "Marsh", "cmarsh", 103),
]


def test_it_goes_as_the_manual_says(tmp_path):
    ace_as_one = reference("twenty_one", "twenty_one.py", "return 11", "return 1")
    download = {
        "quillada_101_9001_twenty_one.zip": zipped(reference("twenty_one")),
        "oneilbo_102_9002_twenty_one.zip": zipped(ace_as_one),
        "marshcy_103_9003_essay.pdf": b"%PDF-1.7",
    }
    given = {"download.zip": zipped(download), "export.csv": canvas(PEOPLE, points=100)}
    folder = follow("start/first-week.md", tmp_path, given)
    uploaded = marks_in((folder / "results/upload/export.csv").read_bytes(), PEOPLE)
    assert list(map(float, uploaded.values())) == [100, 78, 60]
