"""The marking rules and feedback for Blackjack. `grade verify` tries every mistake."""

import pytest
from kit import ASSIGNMENTS, mark, python, reference, write

from autograder._authoring.mistakes import read_mistakes
from autograder._course.starters import provided_files
from autograder._diagnosis.causes import causes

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
    "An Ace is worth 1": "__init__",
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


@pytest.fixture(scope="module")
def results():
    changes = {
        name: {MISTAKES[name].file: MISTAKES[name].source}
        for name in [*BLAMED, *WRAPPED, *NOISY, "count equals count_all"]
    }
    changes["from the tail"] = {"linked_queue.py": FROM_THE_TAIL}
    changes["two faults"] = changes["tail is left stale"] | changes["1001 moves"]
    for name, code in BROKEN_ON_IMPORT.items():
        card = reference("blackjack")["card.py"] + code
        changes[name] = WITH_A_HELPER | {"card.py": card}
    works = {name: reference("blackjack") | files for name, files in changes.items()}
    return mark("blackjack", works)


def lost(result):
    return {p.part: p.points - p.score for p in result.parts if p.score < p.points}


def test_a_queue_may_use_either_end_of_its_list(results):
    assert results["from the tail"].score == 100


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
