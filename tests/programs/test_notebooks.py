"""The walkthroughs run, match their saved outputs, and keep the graded code hidden."""

import ast
import copy
import random
import re
import shutil
import sys
from collections import Counter
from functools import cache
from itertools import combinations_with_replacement
from pathlib import Path
from xml.etree import ElementTree

import nbformat
import pytest

from notebooks.classroom.boxes import draw_links
from notebooks.classroom.cards import draw_cards
from notebooks.classroom.chains import follow
from notebooks.classroom.chance import estimate, p_value
from notebooks.classroom.controls import Panel, Slides, explore
from notebooks.classroom.folders import load
from notebooks.classroom.pictures import Picture
from notebooks.classroom.problems import FolderError, explain
from notebooks.classroom.rounds import winnings
from notebooks.classroom.shuffles import four_pile
from notebooks.classroom.table import Table
from notebooks.classroom.transcripts import diff, transcript
from notebooks.classroom.turns import read_game
from notebooks.classroom.watching import Watch
from notebooks.refresh import WIDGET, execute

ROOT = Path(__file__).parents[2]
FOLDER = ROOT / "notebooks"
NOTEBOOKS = sorted(FOLDER.glob("*.ipynb"))
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def words(notebook):
    """Every output as text. A picture's text lists the cards or nodes in it."""
    return [
        output.get("text")
        or "\n".join(output.get("traceback") or [])
        or output.data["text/plain"]
        for output in outputs(notebook)
    ]


def solution_lines_in(text):
    """Find graded lines, leaving out those so short that any program has them."""
    sources = "".join(p.read_text("utf-8") for p in ROOT.glob("solutions/*/*.py"))
    blocks = re.findall(r"### BEGIN SOLUTION(.*?)### END SOLUTION", sources, re.S)
    lines = {line.strip() for block in blocks for line in block.splitlines()}
    return {line for line in lines if len(line) > 18 and line in text}


@pytest.fixture
def student(tmp_path):
    """Make a Blackjack folder: the reference, with some text of one file replaced."""

    def make(file, *replacements):
        folder = shutil.copytree(ROOT / "solutions/blackjack", tmp_path / "Zoë's work")
        source = (folder / file).read_text("utf-8")
        for old, new in replacements:
            assert old in source
            source = source.replace(old, new)
        (folder / file).write_text(source, "utf-8")
        return folder

    return make


def linked(game, items):
    made = game.linked_list.LinkedList()
    for item in items:
        made.add_to_tail(item)
    return made


def drawn(picture):
    """The words really in an SVG picture, which must be well formed."""
    return list(ElementTree.fromstring(picture.data).itertext())


def test_the_lecturers_page_lists_all_five():
    page = (ROOT / "docs/teach/lectures.md").read_text("utf-8")
    assert [path.name in page for path in NOTEBOOKS] == [True] * 5


@pytest.mark.parametrize(
    "path",
    [
        NOTEBOOKS[0],
        *(pytest.param(p, marks=pytest.mark.exhaustive) for p in NOTEBOOKS[1:]),
    ],
    ids=lambda path: path.stem,
)
def test_a_fresh_run_gives_the_saved_outputs(path):
    saved = nbformat.read(path, as_version=4)
    fresh = copy.deepcopy(saved)
    execute(fresh, FOLDER)
    assert words(fresh) == words(saved), "run notebooks/refresh.py; reread the prose"


# Fewer trials, and a chart's numbers in place of its pixels.
QUICKER = {
    r"TIMES = 1000|range\((100|600|10_000)\)": lambda m: re.sub(r"[\d_]+", "2", m[0]),
    r"range\(2000\)": "range(20)",
    r"from classroom.charts .*": "heat_maps = histogram = dots = chart",
    r"from classroom": "from notebooks.classroom",
}


@pytest.mark.exhaustive
@each_notebook
def test_any_cell_gives_the_same_again_after_any_other(path, capsys, monkeypatch):
    # It seeds a fresh copy of the folder, so no cell can sway it.
    remembered = cache(
        lambda *given, **more: four_pile(load("blackjack"), *given, **more)
    )
    monkeypatch.setattr(
        "notebooks.classroom.shuffles.four_pile",
        lambda _, *given, **more: remembered(*given, **more),
    )
    names = {"chart": lambda *data: Picture("image/png", b"", repr(data))}

    def run(source):
        for pattern, quicker in QUICKER.items():
            source = re.sub(pattern, quicker, source)
        tree = ast.parse(source)
        last = tree.body.pop().value if isinstance(tree.body[-1], ast.Expr) else None
        exec(compile(tree, path.name, "exec"), names)
        value = last and eval(ast.unparse(last), names)
        shown = value.picture if isinstance(value, Panel) else value
        return capsys.readouterr().out, repr(shown)

    notebook = nbformat.read(path, as_version=4)
    cells = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    first = {cell: run(cell) for cell in cells}
    for one, other in combinations_with_replacement(cells, 2):
        assert run(one) == first[one], one
        assert run(other) == first[other], other


@each_notebook
def test_a_saved_notebook_is_fit_to_show(path):
    raw, notebook = path.read_text("utf-8"), nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    shown = "\n".join([cell.source for cell in notebook.cells] + words(notebook))
    assert not solution_lines_in(shown)
    unpictured = re.sub(r"[\w+/]{200,}", "", raw)  # base64 can spell anything
    assert not re.search(
        r"/(home|Users|tmp|root|work|usr|opt)/|\b[A-Z]:\\\\", unpictured
    )
    assert not [
        o for o in outputs(notebook) if "ename" in o or o.get("name") == "stderr"
    ]
    assert WIDGET not in raw
    assert len(raw) < 150_000


def test_the_helpers_hold_no_graded_code_and_need_no_autograder():
    source = "".join(path.read_text("utf-8") for path in FOLDER.glob("classroom/*.py"))
    assert not solution_lines_in(source)
    assert "autograder" not in source


def test_errors_and_help_in_a_notebook_show_no_source(student):
    folder = student("node.py", ("self.data = data", "raise NotImplementedError"))
    cells = [
        "from classroom.folders import load\ngame = load('blackjack')",
        "game.linked_queue.Queue().dequeue()",
        f"load('blackjack', {str(folder)!r}).node.Node(1)",
        "import inspect\ninspect.getsource(game.linked_list.LinkedList.add_to_tail)",
        "1 / 0",
    ]
    tags = {"tags": ["raises-exception"]}
    notebook = nbformat.v4.new_notebook(
        cells=[nbformat.v4.new_code_cell(cell, metadata=tags) for cell in cells]
    )
    execute(notebook, FOLDER)
    empty, unfinished, source, own = words(notebook)
    assert re.fullmatch(r"linked_list.py, line \d+, in \w+: IndexError: .*", empty)
    assert re.fullmatch(r"node.py, line \d+: __init__ is not written yet.*", unfinished)
    assert "OSError" in source
    assert "ZeroDivisionError" in own and "Traceback" in own
    assert not solution_lines_in("\n".join(words(notebook)))


def test_each_load_has_its_own_card_and_crand():
    before = sys.modules.get("card"), list(sys.path)
    first, second = load("twenty_one"), load("blackjack")
    first.crand.srand(11)
    second.crand.use("windows")
    cards = [first.card.Card(), second.card.Card("A-S", 11, True)]
    assert draw_cards(cards).description == "9-H A-S"
    assert (sys.modules.get("card"), sys.path) == before


def test_a_folder_may_have_helpers_and_lack_the_provided_files(student, capsys):
    late = "import extra\n        self.data = extra.Box(data).item"
    folder = student("node.py", ("self.data = data", late))
    (folder / "extra.py").write_text(
        "from dataclasses import dataclass\nprint('hello')\n"
        "import sys\nsys.stdout.reconfigure(encoding='utf-8')\n"
        "@dataclass\nclass Box:\n    item: 'object'\n"
    )
    (folder / "crand.py").unlink()
    deck = load("blackjack", folder).deck_of_cards.DeckOfCards()
    deck.shuffle()
    assert str(deck).startswith("2-S 2-D 3-C K-C 2-H")
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("def (", r"cannot read node.py: .*line \d+"),
        ("\0", "cannot read node.py"),
        ("import nowhere", r"node.py, line \d+.*No module named 'nowhere'"),
        ("input()", "no keyboard"),
        ("raise SystemExit", "on importing node.py"),
        ("while True: pass", "this loop went round"),
    ],
)
def test_a_broken_file_is_named_and_the_rest_still_load(student, line, message):
    game = load("blackjack", student("node.py", ("class Node", f"{line}\nclass Node")))
    for _ in range(2):
        with pytest.raises(FolderError, match=message):
            game.linked_queue.Queue()
    assert str(game.card.Card("2-C", 2)) == "2-C"


def test_a_wrong_folder_is_explained(tmp_path):
    with pytest.raises(FolderError, match="There is no folder"):
        load("blackjack", tmp_path / "missing")
    with pytest.raises(FolderError, match="There is no card.py"):
        load("blackjack", tmp_path).card.Card("2-C", 2)
    with pytest.raises(FolderError, match="the other assignment"):
        load("twenty_one", ROOT / "solutions/blackjack")
    with pytest.raises(FolderError, match="Choose one of"):
        load("poker")


def test_cards_are_drawn_up_down_or_as_nonsense():
    card = load("blackjack").card.Card
    picture = draw_cards([card("10-H", 10, True), card("A-S", 11), "<b>-\0"])
    assert drawn(picture) == ["10", "♥", "♥", "no such", "card", "<b>", "?"]


@pytest.mark.parametrize("length", [0, 1, 7, 8, 52])
def test_a_sound_list_is_drawn_without_a_fault(length):
    items = linked(load("blackjack"), range(length))
    assert follow(items).fault == ""
    shown = drawn(draw_links(items))
    assert shown[-3:] == ["None", "head", "tail"]
    assert (f"{length - 5} more" in shown) == (length > 7)


@pytest.mark.parametrize("length", [2, 30])
@pytest.mark.parametrize(
    ("damage", "fault"),
    [
        (lambda items: setattr(items.tail, "next", items.head), "a cycle"),
        (lambda items: setattr(items.tail, "next", items.tail), "a cycle"),
        (lambda items: setattr(items, "head", None), "stale tail"),
        (lambda items: setattr(items.head, "next", None), "stale tail"),
        (lambda items: setattr(items, "tail", items.head), "not the last node"),
        (lambda items: setattr(items, "tail", None), "not the last node"),
        (lambda items: setattr(items.tail, "next", 5), "type int, not a Node"),
        (lambda items: setattr(items, "head", "A"), "type str, not a Node"),
    ],
)
def test_a_damaged_list_is_drawn_with_its_fault(length, damage, fault):
    items = linked(load("blackjack"), range(length))
    damage(items)
    assert fault in drawn(draw_links(items))[-1]


def test_a_students_cycle_is_drawn_and_their_loop_over_it_ends(student):
    slip = ("self.tail = node", "self.tail = node.next = node")
    queue = load("blackjack", student("linked_list.py", slip)).linked_queue.Queue()
    queue.enqueue("A")
    assert "a cycle" in drawn(draw_links(queue))[-1]
    with pytest.raises(RuntimeError) as caught:
        list(queue)
    assert re.match(r"linked_list.py, .* in __iter__: .*cycle", explain(caught.value))


def test_something_without_nodes_is_explained():
    with pytest.raises(FolderError, match="no nodes to draw"):
        draw_links([1, 2])


def test_no_moves_leaves_just_the_deal_and_1000_is_the_real_shuffle():
    game = load("blackjack")
    dealt = [card for pile in range(4) for card in range(pile, 52, 4)]
    assert four_pile(game, 0, times=1) == [dealt]
    assert four_pile(game, 1000, times=1)[0][:5] == [39, 13, 1, 11, 26]


def test_a_shuffle_without_the_constant_can_be_stopped_early(student):
    folder = student(
        "deck_of_cards.py",
        ("MOVES = 1000", "from crand import rand\nfrom laps import laps"),
        ("crand.rand", "rand"),
        ("range(MOVES)", "laps()"),
    )
    (folder / "laps.py").write_text("def laps():\n    return range(1_000)\n")
    own, finished = load("blackjack", folder), load("blackjack")
    assert four_pile(own, 100, times=3) == four_pile(finished, 100, times=3)


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        (("MOVES = 1000", "MOVES = 10**3"), "cannot be stopped early"),
        (("for pile in piles:", "for pile in piles[1:]:"), "lost or repeated"),
        (('"H", "S")', '"H", "H")'), "52 different cards"),
    ],
)
def test_a_shuffle_that_would_give_a_false_chart_is_refused(student, slip, message):
    with pytest.raises(FolderError, match=message):
        four_pile(load("blackjack", student("deck_of_cards.py", slip)), 10, times=1)


def test_p_values_of_fair_shuffles_are_uniform():
    # With 6 cards, the textbook formula would put over a quarter in the lowest tenth.
    rng, found = random.Random(1), []
    for _ in range(1000):
        orders = [rng.sample(range(6), 6) for _ in range(60)]
        table = Counter(pair for order in orders for pair in enumerate(order))
        score = sum(count**2 / 10 for count in table.values()) - 360
        found.append(p_value(score, cards=6))
    for level in (0.1, 0.5, 0.9):
        assert sum(p < level for p in found) / 1000 == pytest.approx(level, abs=0.04)


def test_the_margin_of_100_coin_tosses_is_a_tenth():
    assert estimate([0, 1] * 50) == pytest.approx((0.5, 0.0985), abs=1e-4)


def test_a_game_is_read_from_its_transcript():
    game = load("twenty_one")
    deck = game.stacked_deck.StackedDeck("AS AH KD AC 2C 3C 4C")
    printed = transcript(game.twenty_one.play, deck)
    assert read_game(printed) == ([(2, 0), (2, 15), (3, 10)], 2)
    with pytest.raises(FolderError, match="wording"):
        read_game(printed.replace("won", "wins"))


def test_a_diff_shows_both_sides_and_says_when_it_is_cut():
    assert re.search(r"-b.*\n.*\+c", transcript(diff, "a\nb", "a\nc"))
    assert transcript(diff, "a", "a") == "No differences.\n"
    assert transcript(diff, "a\nb", "a\nc", 4).endswith("and 2 more lines\n")


def test_winnings_follow_the_strategy():
    decks = ["10-C 10-D 6-C 8-D 5-C", "10-C 10-D 8-C 8-D 5-C"]
    assert winnings(load("blackjack"), lambda mine, _: False, decks) == [-1, 0]
    assert winnings(load("blackjack"), lambda mine, _: True, decks) == [1, -1]


def test_the_buttons_play_blackjack():
    table = Table(load("blackjack"), seed=10)
    assert table.picture.description.startswith("Dealer: 8 points 8-D ?-?\n")
    table.stand.click()
    assert drawn(table.picture)[-1] == "Seed 10: THE DEALER WON!"
    assert "Dealer: 20 points" in table.html
    assert table.hit.disabled and table.stand.disabled

    table.deal.click()
    assert not table.hit.disabled and not table.stand.disabled
    table.hit.click()
    assert "Player: 28 points Q-D 7-H A-D" in table.html
    assert table.hit.disabled


def test_a_fault_after_a_press_is_shown_in_place_of_the_table(student):
    slip = ("card.face_up = True", "raise NotImplementedError")
    table = Table(load("blackjack", student("hand_of_cards.py", slip)), seed=10)
    table.stand.click()
    assert "face_up is not written yet" in table.html


def test_twenty_one_is_watched_card_by_card_to_the_published_result():
    watch = Watch(load("twenty_one"), seed=0)
    assert watch.back.disabled and "52 cards left" in watch.picture.description
    watch.next_card.click()
    assert "Player 1, score 0: total 8 8-S\n" in watch.picture.description
    watch.next_turn.click()
    assert "49 cards left" in watch.picture.description
    watch.back.click()
    assert "50 cards left" in watch.picture.description
    while not watch.next_turn.disabled:
        watch.next_turn.click()
    ending = watch.picture.description
    assert "Player 1, score 45" in ending and "Player 2, score 65" in ending
    assert ending.endswith("Seed 0: player 2 won") and watch.next_card.disabled
    watch.deal.click()
    assert watch.picture.description.endswith("Seed 1: 52 cards left")


def test_slides_step_and_stop_at_the_ends():
    slides = Slides([draw_cards(["2-C"]), draw_cards(["3-C"])])
    assert slides.back.disabled
    slides.next.click()
    slides.next.click()
    assert "3-C" in slides.html and slides.next.disabled
    slides.back.click()
    assert "2-C" in slides.html


def test_a_menu_redraws_its_picture():
    panel = explore(lambda name: draw_cards([name]), name=["2-C", "3-C"])
    panel.controls[0].value = "3-C"
    assert "3-C" in panel.html
