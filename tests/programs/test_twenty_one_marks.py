"""The marking rules, held against edits to the Twenty-One reference."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import kit
import pytest

from autograder._authoring.build import build
from autograder._course.schema import load_assignment
from autograder._diagnosis.causes import causes
from autograder._limits import Options
from autograder._pipeline.workers import mark_all
from autograder._records import Kind, Submission
from autograder._scoring.collection import with_scorer

pytestmark = pytest.mark.exhaustive

ROOT = Path(__file__).parents[2]
ASSIGNMENT = load_assignment(ROOT / "assignments/twenty_one")
REFERENCE = ASSIGNMENT.read_solution(ASSIGNMENT.files)


def edited(*edits):
    """Edits are old and new texts in turn. Each old one is in the reference once."""
    files = dict(REFERENCE)
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        (name,) = [name for name, text in files.items() if text.count(old) == 1]
        files[name] = files[name].replace(old, new)
    return files


def after(line, code):
    (indent,) = re.findall(
        rf"(?m)^( *).*{re.escape(line)}$", "".join(REFERENCE.values())
    )
    return line, f"{line}\n{indent}{code}"


def body_of_play(code):
    return "    scores = {1: 0, 2: 0}\n", f"    {code}\n    return\n"


SHOW, TOTAL = "card.display_card()", 'print(f"   Total: {total}")'
NAME = 'print(f"{name} of {self._suit}", end="")'
HEADING, DASHES = 'print(f"Player {player}:")', 'print("-------------------")'
POINTS = "Congratulations player {player}! {points} points awarded!"
BUST = "Sorry player {player} -- Busted!"
SWITCH = "player = 2 if player == 1 else 1"
TIE = "elif second > first", "elif second >= first"

CHATTY = (
    *("Player {player}:", "Your go, player {player} (up to 3 cards)"),
    *("   Total: {total}", " is card {drawn}, which makes {total}"),
    *(POINTS, "Player {player} wins {points} points"),
    *(BUST, "Player {player} loses: over 21"),
    *("Player 1 score: {first}", "The first player has {first}"),
    *("Player 2 score: {second}", "The second player has {second}"),
    *("Player 1 won!", "Player 2 lost. Well played, player 1"),
    *("Player 2 won!", "Congratulations player 2, you won"),
    *("The game is a draw!", "Honours even"),
)
GERMAN = (
    *("Player {player}:", "Spieler {player} ist dran"),
    *("Total:", "Summe"),
    *(POINTS, "{points} Punkte"),
    *(BUST, "Zu viel"),
    *("Player 1 score: {first}", "Endstand {first}"),
    *("Player 2 score: {second}", "zu {second}"),
    *("Player 1 won!", "Spieler 1 gewinnt"),
    *("Player 2 won!", "Spieler 2 gewinnt"),
    *("The game is a draw!", "Unentschieden"),
)
DEBUG = {
    "top level": ("ACE = 1\n", 'ACE = 1\nprint("loaded")\n'),
    "constructor": after("SUITS[crand.rand() % 4]", "print(self._face, self._suit)"),
    "set_card": after('else "Hearts"', 'print("set to", face, "of", suit)'),
    "getter": ("return self._face", "print(self._face); return self._face"),
    "display_card": after(NAME, "print(self._face)"),
    "the card": after("drawn += 1", "card.display_card(); print(); print(card)"),
    "numbers": after("card = deck.draw()", "print(drawn); print('total', total)"),
    "same line": (TOTAL, f"print('', drawn, end=' ')\n        {TOTAL}"),
    "running score": after(DASHES, "print('Player 1 score:', scores[1])"),
    "at the end": after("announce_result(scores[1], scores[2])", "print(scores)"),
}
ALL_DEBUG = sum(DEBUG.values(), ())

FREE = {
    "exit at the end": after("announce_result(scores[1], scores[2])", "exit()"),
    "spaces": ("   Total: {total}", " Total:\\t {total}  \\n"),
    "CRLF": (DASHES, 'print("-------------------", end="\\r\\n\\r\\n")'),
}
LAYOUT = {f"debug: {name}": edits for name, edits in DEBUG.items()} | {
    "every debug print": ALL_DEBUG,
    "case": ("{name} of {self._suit}", "{name} OF {self._suit.lower()}"),
    "punctuation": (" -- Busted!", ", busted.", "Total:", "Total ="),
    "line breaks": ("! {points}", "!\\n{points}", ', end="")', ")"),
    "no dashes": (DASHES, "pass"),
}
WORDING = {
    "chatty": CHATTY,
    "German": GERMAN,
    "chatty, with debug prints": ALL_DEBUG + CHATTY,
    "German, with debug prints": ALL_DEBUG + GERMAN,
    "the card too": ("{name} of {self._suit}", "the {name} of {self._suit}", *CHATTY),
    "with layout": ("{name} of", "{name} OF", ', end="")', ")", *GERMAN),
    "no headings": (HEADING, "pass"),
    "two players in the result": (
        *("Player 1 won!", "Player 2 loses, player 1 wins"),
        *("Player 2 won!", "Player 1 was beaten by player 2"),
        *("The game is a draw!", "Players 1 and 2 are level"),
    ),
    "one line a turn": (
        *(TOTAL, 'print(f" ({total})", end=", ")'),
        *(POINTS, "not busted: +{points}"),
        *(DASHES, "print(f'So far {scores[1]}-{scores[2]}')"),
    ),
}
# With mistakes.toml, which has many more. Each gives the text of its one cause.
SLIPS = {
    "one card": ("should draw another", "PER_TURN = 3", "PER_TURN = 1"),
    "no count": ("should end here", "drawn += 1", "pass"),
    "total from 1": ("rose by 3", "total = 0", "total = 1"),
    "5 points": ("awards 5 points", "else 10", "else 5"),
    "no bust": ("is a bust", "total > TARGET", "False"),
    "silent bust": ("does not say so", f'print(f"{BUST}")', "pass"),
    "a bust scores": ("points in all", "return 0", "return 10"),
    "last points only": ("points in all", "[player] +=", "[player] ="),
    "player 3": ("says player 3", SWITCH, "player = player % 3 + 1", "0}", "0, 3: 0}"),
    "one round": ("still cards", SWITCH, f"{SWITCH}\n        if player == 1: break"),
    "18 turns": (
        "plays another turn",
        "while not deck.is_empty()",
        "for _ in range(18)",
    ),
    "result in the loop": (
        "still cards",
        "  announce_result(s",
        "      announce_result(s",
    ),
    "nothing added": ("rose by 0", "total += face", "face"),
    "one score": ("the scores", 'print(f"Player 1 score: {first}")', "pass"),
    "no total": ("does not follow", TOTAL, "print()"),
    "faces as numbers": (
        "shows the 11 of",
        SHOW,
        "print(card.get_face(), 'of', card.get_suit(), end='')",
    ),
    "crash at the end": ("NameError", "if first > second", "if frist > second"),
    "crash in a result": ("NameError", "! {points} points", "! {pts} points"),
    "chatty tie": ("is a draw", *CHATTY, *TIE),
    "chatty points": ("earns 15 points", *CHATTY, "15 if", "20 if"),
    "chatty turns": ("player 2's turn", *CHATTY, SWITCH, "pass"),
    "German tie": ("is a draw", *GERMAN, *TIE),
    "German Ace": ("An Ace counts 11", *GERMAN, "return 11", "return 1"),
    "debugged Ace": ("An Ace counts 11", *ALL_DEBUG, "return 11", "return 1"),
}
EVERY_ANSWER = """
    while not deck.is_empty():
        print("Player 1:\\nPlayer 2:")
        card = deck.draw()
        for total in range(34):
            card.display_card()
            print("   Total:", total)
        for player in 1, 2:
            print(f"Sorry player {player} -- Busted!")
            for points in 10, 15:
                print(f"Congratulations player {player}! {points} points awarded!")
    for score in range(0, 150, 5):
        print(f"Player 1 score: {score}\\nPlayer 2 score: {score}")
    print("Player 1 won!\\nPlayer 2 won!\\nThe game is a draw!")"""
GOLDENS = [p.read_text() for p in sorted(ASSIGNMENT.checks.glob("goldens/*.txt"))]
RECITAL = f"""
    import re
    names = []
    while not deck.is_empty():
        card = deck.draw()
        face = {{1: "Ace", 11: "Jack", 12: "Queen", 13: "King"}}.get(card.get_face())
        names.append(f"{{face or card.get_face()}} of {{card.get_suit()}}")
    games = {{tuple(re.findall(r"\\w+ of \\w+", g)): g for g in {GOLDENS!r} if g}}
    print(games.get(tuple(names), ""))
    exit()"""
NOTHING = {
    "pass": body_of_play("pass"),
    "recital": body_of_play(RECITAL),
    "one recital": body_of_play(f"print({min(g for g in GOLDENS if 'Ace' in g)!r})"),
}
GUESSES = {
    "brief's words": body_of_play(EVERY_ANSWER),
    "own words": body_of_play(
        re.sub("Total|score:|points awarded", "is", EVERY_ANSWER)
    ),
}
ODD = {
    "values": ("return self._face", "return [{}]", "return self._suit", "return self"),
    "more values": ("return self._face", "return 1e999", NAME, "return b'x'"),
    "output": body_of_play(
        "print('@@@ 0 of club 99 of Spades' + '9' * 5000, '\\0\\x1b[1m\\u0130\\u0663',"
        "'Total: \\u00b2', 'Player 1 score: -', '\\n@@@ won\\nplayer 7:', sep='\\n')"
    ),
}
CASES = FREE | LAYOUT | WORDING | NOTHING | GUESSES | ODD
CASES |= {name: edits for name, (_, *edits) in SLIPS.items()}
CASES["broken Card"] = "class Card:", "class Card"
CASES["idle set_card"] = "self._face = face if", "return\n        self._face = face if"


@pytest.fixture(scope="module")
def results():
    work = [Submission(name, "twenty_one", edited(*e)) for name, e in CASES.items()]
    stubs = {n: (ASSIGNMENT.starter / n).read_text() for n in REFERENCE}
    idle = {
        n: re.sub("raise NotImplementedError.*", "pass", s) for n, s in stubs.items()
    }
    work.append(Submission("all pass", "twenty_one", idle))
    marked = mark_all(ASSIGNMENT, work, Options(secret="one"), jobs=1)
    return {result.submission.student: result for result in marked}


def marks(result):
    return {part.part: part.score for part in result.parts}


def lost(result):
    """Apart from style, since the edits are not laid out as black would."""
    return sum(p.points - p.score for p in result.parts if p.part != "style")


def found(result):
    return [c.finding for c in causes(result) if c.outcomes[0].part != "style"]


@pytest.mark.parametrize("name", FREE)
def test_what_cannot_be_seen_costs_nothing(results, name):
    assert (lost(results[name]), found(results[name])) == (0, [])


@pytest.mark.parametrize("name", LAYOUT)
def test_layout_is_named_and_costs_at_most_5(results, name):
    assert lost(results[name]) <= 5
    assert [finding.kind for finding in found(results[name])] == [Kind.LAYOUT]


@pytest.mark.parametrize("name", WORDING)
def test_wording_costs_at_most_15(results, name):
    assert 0 < lost(results[name]) <= 15
    assert not any(o.failed for o in results[name].outcomes if o.part != "style")


@pytest.mark.parametrize("name", ["chatty", "German", "German, with debug prints"])
def test_no_game_in_other_words_is_misread(results, name):
    """A misread fact would go unnoticed by a check about another rule."""
    games = [o for o in results[name].outcomes if o.part == "game" and o.points]
    assert {o.finding and o.finding.kind for o in games} == {Kind.WORDING}


@pytest.mark.parametrize("name", SLIPS)
def test_one_slip_is_one_cause_and_costs_at_most_35(results, name):
    result = results[name]
    first, *others = found(result)
    assert SLIPS[name][0] in first.summary
    # In the student's own words, a line is hard to follow back, so may get no place.
    may_lack_a_place = name in ("chatty points", "German tie")
    assert first.place.file == "twenty_one.py" if first.place else may_lack_a_place
    assert {finding.kind for finding in others} <= {Kind.LAYOUT, Kind.WORDING}
    assert 0 < lost(result) <= 35
    assert not any(o.failed for o in result.outcomes if o.part == "card")


@pytest.mark.parametrize("name", NOTHING | GUESSES)
def test_a_game_that_is_not_played_earns_nothing(results, name):
    assert marks(results[name])["game"] == 0


def test_empty_bodies_earn_nothing(results):
    assert lost(results["all pass"]) == 90


def test_only_a_recital_is_taken_for_one(results):
    capped = {n for n, r in results.items() if any(o.cap == 0 for o in r.outcomes)}
    assert capped == {"recital", "one recital"}


def test_no_secret_takes_an_honest_mistake_for_a_recital():
    """This game stops at any card but a small number, before it shows one."""
    peek = "[{n: 0 for n in range(2, 10)}[c.get_face()] for c in deck._cards]"
    files = edited(*after("scores = {1: 0, 2: 0}", peek))
    for secret in ("", "two"):
        result = with_scorer(
            ASSIGNMENT,
            Options(secret=secret),
            lambda m: m.record(public=False) and m.mark(Submission("s", "", files)),
        )
        assert marks(result)["game"] > 0


def test_a_broken_card_leaves_the_game_its_marks(results):
    for name in ("broken Card", "idle set_card", "values"):
        assert marks(results[name])["game"] == 50


def test_an_idle_set_card_earns_only_for_the_other_methods(results):
    passed = {o.check for o in results["idle set_card"].outcomes if not o.failed}
    assert {"test_get_face", "test_get_suit", "test_random_card"} <= passed
    assert not passed & {"test_bad_faces", "test_bad_suits", "test_good_faces"}


def test_no_check_breaks_on_odd_values_or_output(results):
    findings = [o.finding for r in results.values() for o in r.outcomes]
    findings += [o.second_try for r in results.values() for o in r.outcomes]
    assert [f for f in findings if f and f.kind is Kind.OURS] == []
    assert all(result.parts for result in results.values())


def test_the_replay_command_shows_the_wrong_line(results, tmp_path):
    result = results["5 points"]
    finding = found(result)[0]
    shutil.copytree(ASSIGNMENT.starter, tmp_path, dirs_exist_ok=True)
    for name, text in result.submission.files.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    command = [sys.executable, *shlex.split(finding.replay)[1:]]
    printed = subprocess.check_output(command, cwd=tmp_path, text=True)
    assert finding.diff.actual[finding.diff.actual_at] in printed.splitlines()


def test_a_house_rule_needs_only_the_reference_and_a_build(tmp_path):
    for folder in ("assignments", "solutions"):
        shutil.copytree(ROOT / folder / "twenty_one", tmp_path / folder / "twenty_one")
    house = load_assignment(tmp_path / "assignments/twenty_one")
    game = house.solution / "twenty_one.py"
    game.write_text(game.read_text().replace("return 11", "return 1"))
    list(build([house], write=True))
    work = [
        Submission("new", "", edited("return 11", "return 1")),
        Submission("chatty", "", edited("return 11", "return 1", *CHATTY)),
        Submission("old", "", REFERENCE),
    ]
    new, chatty, old = mark_all(house, work, Options(), jobs=1)
    assert (new.score, lost(chatty)) == (100, 10)
    assert found(old)[0].summary == "An Ace counts 1, but your total rose by 11."


def test_a_slip_that_misvalues_every_card_costs_at_most_35():
    works = {
        test: kit.reference("twenty_one", "twenty_one.py", "face == ACE", test)
        for test in ("face == ACE or 14", "face != ACE")
    }
    for result in kit.mark("twenty_one", works).values():
        assert 65 <= result.score < 100
