"""A report's blocks, drawn as text and as HTML."""

from html import escape

from autograder._feedback.blocks import kinds
from autograder._feedback.blocks.findings import finding_blocks
from autograder._feedback.blocks.markup import as_html, editor_html
from autograder._feedback.blocks.text import as_text
from autograder._records import Diff, Finding, Kind, Place

FILES = {"a.py": "def f(x):\n    y = x\n\n    return y\n\n\ndef g():\n    pass\n"}


def test_a_students_text_stays_text():
    text = '<script>"'
    blocks = [
        kinds.Heading(text),
        kinds.Paragraph((f"`{text}`", Place(text, 3))),
        kinds.Items([text]),
        kinds.Preformatted(text),
        kinds.Source({1: text}, range(1, 2), 1),
        kinds.Session([f">>> {text}"]),
        kinds.Command(text, [text]),
        kinds.Values(text, text),
        Diff((text, text), (text, "x"), 1, 1),
        kinds.Progress([kinds.PartRow(text, 1, 2, text, text)]),
    ]
    for block in blocks:
        html = editor_html([block], [text])
        assert "<script" not in html and escape(text) in html
        assert text in "".join(as_text([block]))


def test_only_a_real_place_is_a_link():
    words = "b.py, line 9 was printed at ", Place("a.py", 2)
    html = editor_html([kinds.Paragraph(words)], ["a.py", "b.py"])
    assert html.count("<a ") == 1 and 'data-file="a.py" data-line="2"' in html


def test_a_replay_carries_its_answers():
    block = kinds.Command("python a.py", ["1, 2", ""])
    assert escape('["1, 2", ""]') in editor_html([block], ())
    assert "button" not in as_html([block])
    assert as_text([block])[-1] == "    and type, one to a line: 1, 2, (nothing)"


def test_a_def_stands_for_its_whole_function():
    finding = Finding(Kind.WRONG, "Wrong.", place=Place("a.py", 1, "f"))
    blocks = list(finding_blocks(finding, FILES))
    assert as_text(blocks)[2:] == [
        "Look through all of `f`, from a.py, line 1:",
        "    1 | def f(x):",
        "    2 |     y = x",
        "    4 |     return y",
    ]
    assert as_html(blocks).count('class="here"') == 4


def test_the_page_does_not_offer_to_run_a_replay_that_needs_other_files():
    replay = kinds.Command("python a.py\nwith a file in.txt that holds: '1'")
    html = editor_html([replay], ["a.py"])
    assert "in.txt" in html and "<button" not in html
