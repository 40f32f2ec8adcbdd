"""The marking rules and feedback for Blackjack. `grade verify` tries every mistake."""

import pytest
from kit import ASSIGNMENTS, mark, python, reference, write

from autograder._course.mistakes import read_mistakes
from autograder._course.starters import provided_files
from autograder._diagnosis.causes import causes

pytestmark = pytest.mark.exhaustive

BLACKJACK = ASSIGNMENTS["blackjack"]
MISTAKES = {each.name: each for each in read_mistakes(BLACKJACK)[0]}
BLAMED = {
    "tail is left stale": "remove_from_head",
    "An addition leaves the size alone": "add_to_head",
    "The tail is found by its item": "remove_from_tail",
    "enqueue adds at the front": "enqueue",
    "Last in, first out": "dequeue",
    "1001 moves": "shuffle",
    "The piles are dealt in blocks": "shuffle",
    "An Ace is worth 1": "",
    "Counting empties the hand": "count",
}
WRAPPED = ["A wrapped list"]
WRAPPED += [f"The {name} is kept in a list" for name in ("queue", "deck", "hand")]
NOISY = ["A debug print of every pile", "A debug print of the whole hand"]
FROM_THE_TAIL = (
    reference("blackjack")["linked_queue.py"]
    .replace("add_to_tail", "add_to_head")
    .replace("remove_from_head", "remove_from_tail")
    .replace(".head", ".tail")
    .replace("iter(self._items)", "reversed(list(self._items))")
)

# A deck that needs a helper of its own Queue, which the reference's Queue lacks.
WITH_A_HELPER = {
    "linked_queue.py": reference("blackjack")["linked_queue.py"]
    + "\n    def put(self, item):\n        'Add it.'\n        self.enqueue(item)\n",
    "deck_of_cards.py": reference("blackjack")["deck_of_cards.py"].replace(
        ".enqueue(", ".put("
    ),
}
BROKEN_ON_IMPORT = {
    "unreadable": "def f(:",
    "a class that fails": "class Extra:\n    oops",
    "a class that hangs": "class Extra:\n    while True: pass",
    "a trial that fails": "Card.__init__ = None\nCard('A-S', 11, True)",
}


def edited(file, *edits):
    source = reference("blackjack")[file]
    for old, new in edits:
        assert old in source
        source = source.replace(old, new)
    return {file: source}


DECK_TEXT = 'return " ".join(card.face for card in self._cards)'
REMEMBER_TEXT = (
    ("        for suit in", "        self._text = None\n        for suit in"),
    (
        DECK_TEXT,
        f"self._text = self._text or {DECK_TEXT[7:]}\n        return self._text",
    ),
)
FORGET_ON_DRAW = (
    "return self._cards.dequeue()",
    "self._text = None\n        return self._cards.dequeue()",
)
FORGET_ON_SHUFFLE = (
    "        piles: list",
    "        self._text = None\n        piles: list",
)
DEAL_WITHOUT_DRAW = ("self.draw()", "self._cards.dequeue()")
RECURSIVE_LEN = (
    "        return self._size\n",
    "        count = lambda node: 1 + count(node.next) if node else 0\n"
    "        return count(self.head)\n",
)
# Faults that the game never shows: the files, the marks lost, the method, the words.
UNSEEN_IN_PLAY = {
    "a node copies its item": (
        edited(
            "node.py",
            ("from typing", "from copy import copy\nfrom typing"),
            ("self.data = data", "self.data = copy(data)"),
        ),
        {"node": 2},
        "__init__",
        "a copy",
    ),
    "the face setter turns the card down": (
        edited(
            "card.py",
            (
                'Change the face."""\n',
                'Change the face."""\n        self._face_up = False\n',
            ),
        ),
        {"card": 1},
        "face",
        "card.face_up is wrong",
    ),
    "the deck's text is sorted": (
        edited(
            "deck_of_cards.py",
            (
                DECK_TEXT,
                'faces = [f"{rank}-{suit}" for suit in SUITS for rank in RANK_VALUES]\n'
                '        return " ".join(sorted(map(str, self._cards), key=faces.index))',
            ),
        ),
        {"deck": 2},
        "__str__",
        "After shuffle",
    ),
    "the deck's text is never renewed": (
        edited("deck_of_cards.py", *REMEMBER_TEXT),
        {"deck": 2},
        "__str__",
        "After a draw",
    ),
    "the deck's text is not renewed by a shuffle": (
        edited("deck_of_cards.py", *REMEMBER_TEXT, FORGET_ON_DRAW, DEAL_WITHOUT_DRAW),
        {"deck": 2},
        "__str__",
        "After shuffle",
    ),
    "len is recursive": (
        edited("linked_list.py", RECURSIVE_LEN),
        {"list": 1},
        "__len__",
        "RecursionError",
    ),
    "a loop is recursive": (
        edited(
            "linked_list.py",
            (
                "__iter__(self) -> Iterator[T]",
                "__iter__(self, node=None) -> Iterator[T]",
            ),
            ("node = self.head\n        while", "node = node or self.head\n        if"),
            (
                "            node = node.next\n",
                "            yield from self.__iter__(node.next) if node.next else ()\n",
            ),
        ),
        {"list": 1},
        "__iter__",
        "RecursionError",
    ),
}
# Unusual designs that the brief does not forbid.
ALLOWED = {
    "a queue that uses the other end of its list": {"linked_queue.py": FROM_THE_TAIL},
    "a queue that inherits from the list": edited(
        "linked_queue.py",
        ("Queue(Generic[T])", "Queue(LinkedList[T])"),
        ("self._items: LinkedList[T] = LinkedList()", "super().__init__()"),
        ("self._items.head", "self.head"),
        ("len(self._items)", "super().__len__()"),
        ("iter(self._items)", "super().__iter__()"),
        ("self._items", "super()"),
    ),
    "piles in Python lists": edited(
        "deck_of_cards.py",
        (": list[Queue[Card]] = [Queue()", " = [[]"),
        ("].enqueue(", "].append("),
        ("piles[source].is_empty()", "not piles[source]"),
        ("].dequeue()", "].pop(0)"),
    ),
    "reading another class's private field": edited(
        "linked_queue.py", ("len(self._items)", "self._items._size")
    ),
    "a deck's text that is kept up to date": edited(
        "deck_of_cards.py", *REMEMBER_TEXT, FORGET_ON_DRAW, FORGET_ON_SHUFFLE
    ),
    "recursion that makes room for itself": edited(
        "linked_list.py",
        RECURSIVE_LEN,
        ("from collections", "import sys\nfrom collections"),
        ('T = TypeVar("T")', 'T = TypeVar("T")\nsys.setrecursionlimit(10**6)'),
    ),
}


@pytest.fixture(scope="module")
def results():
    changes = {
        name: {MISTAKES[name].file: MISTAKES[name].source}
        for name in [*BLAMED, *WRAPPED, *NOISY, "count equals count_all"]
    }
    changes |= ALLOWED | {name: fault[0] for name, fault in UNSEEN_IN_PLAY.items()}
    changes["two faults"] = changes["tail is left stale"] | changes["1001 moves"]
    for name, code in BROKEN_ON_IMPORT.items():
        card = reference("blackjack")["card.py"] + code
        changes[name] = WITH_A_HELPER | {"card.py": card}
    works = {name: reference("blackjack") | files for name, files in changes.items()}
    return mark(
        "blackjack", works, marks_only=works.keys() - {*BLAMED, *UNSEEN_IN_PLAY}
    )


def lost(result):
    return {p.part: p.points - p.score for p in result.parts if p.score < p.points}


@pytest.mark.parametrize("name", ALLOWED)
def test_what_the_brief_allows_costs_nothing(results, name):
    assert results[name].score == 100


@pytest.mark.parametrize("name", UNSEEN_IN_PLAY)
def test_what_the_brief_forbids_is_charged_once_and_named(results, name):
    _, marks, method, words = UNSEEN_IN_PLAY[name]
    assert lost(results[name]) == marks
    (cause,) = causes(results[name])
    assert cause.finding.place.function == method
    assert words in cause.finding.summary


def test_one_fault_is_charged_once(results):
    stale = results["tail is left stale"]
    assert lost(stale) == {"list": 3, "together": 5}
    assert len(causes(stale)) == 1
    assert lost(results["count equals count_all"])["hand"] == 3


@pytest.mark.parametrize("name", BROKEN_ON_IMPORT)
def test_a_broken_card_file_leaves_a_deck_its_queues_helpers(results, name):
    assert lost(results[name]).keys() - {"style"} == {"card", "together"}


def test_a_fault_is_still_found_above_a_broken_list(results):
    assert lost(results["two faults"])["deck"] == lost(results["1001 moves"])["deck"]


@pytest.mark.parametrize("name", WRAPPED)
def test_structure_counts_for_half(results, name):
    part = BLACKJACK.parts[MISTAKES[name].part]
    assert lost(results[name]).keys() == {part.name}
    assert lost(results[name])[part.name] >= part.points / 2


@pytest.mark.parametrize("name", NOISY)
def test_a_debug_print_costs_only_layout(results, name):
    assert results[name].score == 100 - BLACKJACK.layout_cost


@pytest.mark.parametrize("name", BLAMED)
def test_the_session_reproduces_a_fault_in_the_right_method(results, name, tmp_path):
    finding = causes(results[name])[0].finding
    assert (finding.place.file, finding.place.function) == (
        MISTAKES[name].file,
        BLAMED[name],
    )
    if BLAMED[name] == "shuffle":  # its checks replace rand(), as no beginner would
        assert not finding.session
        return
    files = results[name].submission.files | provided_files(BLACKJACK)
    write(tmp_path, files | {"session.txt": "\n".join(finding.session) + "\n"})
    run = python("-m", "doctest", "-v", "session.txt", cwd=tmp_path)
    assert run.returncode == 0, run.stdout
    assert run.stdout.count("Trying:") >= 4


def test_a_list_fault_is_a_shortest_sequence_with_a_drawing(results):
    finding = causes(results["tail is left stale"])[0].finding
    assert finding.session[2:] == (
        ">>> linked_list.add_to_tail(10)",
        ">>> linked_list.remove_from_head()",
        "10",
    )
    assert finding.picture.endswith(
        "head -> None\n  tail -> [10], which is not in the chain"
    )
    assert (
        "head -> [10] -> None"
        in causes(results["Last in, first out"])[0].finding.picture
    )
