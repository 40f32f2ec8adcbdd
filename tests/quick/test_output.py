"""Facts in output are never cosmetic, and what is cosmetic is named and costs little."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder import Fault
from autograder._checks.output.cases import Cases
from autograder._checks.output.compare import OutputComparison, Rules, Strictness
from autograder._checks.output.context import Context
from autograder._checks.output.describing import in_words
from autograder._checks.output.lines import Transcript, with_answers_found
from autograder._checks.output.stray_prints import shapes
from autograder._records import Kind, Place
from autograder._runner.replies import Piece


def pieces(text):
    """«Answers» are typed, and each line is printed by a line of code of its own."""
    parts = re.findall(r"«[^»]*»|[^«\n]*\n|[^«\n]+", text)
    return [
        Piece(
            "a.py", line, part[1:-1] + "\n" if part[0] == "«" else part, part[0] == "«"
        )
        for line, part in enumerate(parts, 1)
    ]


def compare(cases, actual, strictness=Strictness.FAIR, written=None, tolerance=0):
    """The first case is the one that ran. `written` is in the student's strings."""
    runs = [Transcript.of(pieces(case)) for case in cases]
    source = repr(actual if written is None else written)
    context = Context(
        Cases(runs), frozenset, "\n".join(runs[0].answers), source, tolerance
    )
    return OutputComparison(
        runs[0], pieces(actual), context, Rules(strictness)
    ).finding()


def verdict(finding):
    first = finding and finding.differences[0]
    return f"{first.weight} {first.change}" if first else "same"


COINS = [
    "Pay: 10\nCoin: «5»Pay: 5\nCoin: «3»Pay: 5\nCoin: «2»Pay: 3\nCoin: «5»Your Change: 2\n",
    "Pay: 10\nCoin: «5»Pay: 5\nCoin: «5»Your Change: 0\n",
]
PARITY = ["Number? «4»4 is even\n", "Number? «7»7 is odd\n"]
PLATE = ["Plate: «CS50»Valid\n", "Plate: «50»Invalid\n"]
MONEY = ["Spent: «15.5»Left: $-5.50\n", "Spent: «2»Left: $8.00\n"]
HEAT = ["C: «37»F: 98.6\n", "C: «0»F: 32.0\n"]
THIRD = ["N: «10»Third: 3.33\n", "N: «3»Third: 1.00\n"]
RANGE = ["«3»«9»«5»Min: 3\nMax: 9\n", "«1»«2»«8»Min: 1\nMax: 8\n"]
SQUARE = ["Size: «4»####\n#  #\n#  #\n####\n", "Size: «1»#\n"]
STAIRS = ["Size: «3»  1\n 1 2\n1 2 3\n", "Size: «1»1\n"]
BARS = ["«3»Mon: ***\n", "«1»Mon: *\n"]
DATE = ["Date: «x»Date: «9/8/1636»1636-09-08\n", "Date: «1/2/2000»2000-01-02\n"]
SNAKE = ["In: «firstName»Out: first_name\n", "In: «id»Out: id\n"]
QUIET = ["«HELLO, YOU»hello, you\n", "«Cat»cat\n"]
GRADE = ["Score: «2»Bad score\n", "Score: «0.9»A\n", "Score: «0.85»B+\n"]
PLUS = [GRADE[2], *GRADE[:2], "Score: «0.8»B\n"]
COUNT = ["From: «3»3\n2\n1\nLiftoff!\n", "From: «2»2\n1\nLiftoff!\n"]
GUESS = [
    "Guess: «9»Too high!\nGuess: «2»Too low!\nGuess: «5»Right!\n",
    "Guess: «5»Right!\n",
]
FACTORS = ["N: «6»Factors: 1 2 3\n", "N: «4»Factors: 1 2\n"]
GAIN = ["«7»«2»Profit: 5\n", "«2»«5»Deficit: 3\n"]
TURNS = ["Take: «2»8 left. Take: «3»Done\n", "Take: «1»9 left. Take: «3»Done\nBye\n"]
MEAL = ["Hour: «9»", "Hour: «12»lunch\n"]
DUEL = ["«6»You win!\n", "«1»You lose.\n"]
TREE = ["«2» A\nAAA\n |\n", "«1»A\n|\n"]
LEAP = ["«2023»2023 is not a leap year\n", "«2024»2024 is a leap year\n"]
TRIP = [
    "«14»Fuel: 7.0 L\nTotal cost: 21\nMoney left: 29\n",
    "«6»Fuel: 3.0 L\nTotal cost: 9\nMoney left: 41\n",
]
FIR = ["Height: «1»*\n|\n", "Height: «2» *\n***\n |\n"]
TIME = ["«3725»1 hours 2 minutes 5 seconds\n", "«70»0 hours 1 minutes 10 seconds\n"]
PURSE = ["«26»Dimes: 2\nPennies: 6\n", "«31»Dimes: 3\nPennies: 1\n"]
MATCH = ["«1»Ann beats Bob\n", "«2»Bob beats Ann\n"]
PLAYER = ["«rock»Player 1 wins\n", "«paper»Player 2 wins\n"]
TIP = [
    "«80»Tip: 12, total: 92\nEach pays 23\n",
    "«40»Tip: 6, total: 46\nEach pays 11\n",
]
SAVED = ["«3»After 3 years you have 1157\n", "«1»After 1 years you have 1050\n"]
TALLY = ["«bee ant ant»2 ant\n1 bee\n", "«fly»1 fly\n"]
MENU = [
    "1 adds, 2 ends\n«1»1 adds, 2 ends\n«2»Jars: 1\n",
    "1 adds, 2 ends\n«2»Jars: 0\n",
]
SPANISH = ["Edad: «20»Eres mayor de edad\n", "Edad: «9»Eres menor de edad\n"]

# fmt: off
EDITS = [
    (COINS, "\n", " \r\n\n", "same"),
    (COINS, "Pay: ", "\x1b[1mPay:\x1b[0m \t ", "same"),
    (COINS, "Your Change", "Your change", "cosmetic capitals"),
    (COINS, "Pay: ", "Pay:", "cosmetic spacing"),
    (COINS, "Pay: ", "Pay = ", "cosmetic punctuation"),
    (COINS, "Change: ", "Change:\n", "cosmetic line breaks"),
    (COINS, "Pay: 10\n", "", "cosmetic missing line"),
    (COINS, "Pay: 10\n", "I take 2 or 5.\n", "cosmetic wording"),
    (COINS, "«3»", "«3»Sorry, 2 or 5 only.\n", "cosmetic extra line"),
    (COINS, "«3»", "«3»Pay: 5\n", "cosmetic extra line"),
    (COINS, "Your Change", "Pay: 0\nYour Change", "cosmetic extra line"),
    (COINS, "Your Change", "Pay: -2\nYour Change", "unsure extra line"),
    (COINS, "Your Change", "Pay: 10\nYour Change", "unsure extra line"),
    (COINS, "Change: 2\n", "Change: 2\nPay: 77\n", "unsure extra line"),
    (MENU, "Jars: 1\n", "Jars: 1\n1 adds, 2 ends\n", "cosmetic extra line"),
    (MENU, "Jars: 1\n", "Jars: 1\n3 adds, 2 ends\n", "unsure extra line"),
    (COINS, "Coin: ", "Put a coin in\n", "cosmetic prompt"),
    (COINS, "Coin: ", "", "cosmetic prompt"),
    (COINS, "\nCoin: ", ". Next? ", "cosmetic wording"),
    (COINS, "Your Change:", "You get back", "cosmetic wording"),
    (COINS, "Change: 2\n", "Change: 2\n-----\nNone\n", "cosmetic rule"),
    (COINS[::-1], "Pay: 5\nCoin: «5»", "Coin: «5»Pay: 5\n", "cosmetic timing"),
    (COINS[::-1], "Pay: 10\nCoin: «5»Pay: 5\nCoin: «5»", "Coin: «5»Pay: 10\nCoin: «5»Pay: 5\n", "unsure timing"),
    (COINS, "Pay: 10", "Pay: 12", "wrong number"),
    (COINS, "Change: 2", "Change: -2", "wrong number"),
    (COINS, "Your Change", "Pay", "wrong answer"),
    (COINS, "«3»Pay: 5\n", "«3»", "wrong missing line"),
    (COINS, "Change: 2\n", "Change: 2\nYour Change: 3\n", "wrong extra line"),
    (COINS, "Your Change: 2", "2\nYou get 3", "unsure extra line"),
    (PARITY, "4 is even", "Even", "cosmetic wording"),
    (PARITY, "4 is even", "The number 4 is EVEN!", "cosmetic wording"),
    (PARITY, "even", "odd", "wrong answer"),
    (PARITY, "4 is even", "That is an odd number", "wrong answer"),
    (PARITY, "even", "not even", "wrong answer"),
    (PARITY, "even", "even or odd", "wrong answer"),
    (PARITY, "even\n", "even\n4 is odd\n", "wrong extra line"),
    (PARITY, "even\n", "even\nOr maybe odd\n", "unsure extra line"),
    (PARITY, "even", "divisible by two", "unsure wording"),
    (PARITY, "Number?", "Odd or even? Type a number:", "cosmetic prompt"),
    (PARITY[:1], "even", "odd", "unsure wording"),
    (PARITY[:1], "even\n", "even\n4 is odd\n", "unsure extra line"),
    (PLATE, "Valid", "valid", "cosmetic capitals"),
    (PLATE, "Valid", "CS50 is valid.", "cosmetic wording"),
    (PLATE, "Valid\n", "Valid\nGoodbye\n", "cosmetic extra line"),
    (PLATE, "Valid", "Invalid", "wrong answer"),
    (PLATE, "Valid", "Not valid", "wrong answer"),
    (PLATE, "Valid", "True", "unsure wording"),
    (PLATE, "Valid\n", "Valid\nInvalid\n", "wrong extra line"),
    (PLATE, "Plate: «CS50»Valid\n", "Is it valid\nPlate: «CS50»", "wrong missing line"),
    (MONEY, "$-5.50", "-$5.50", "cosmetic punctuation"),
    (MONEY, "$-5.50", "$-5.5", "cosmetic number format"),
    (MONEY, "$-5.50", "$5.50", "wrong number"),
    (MONEY, "$-5.50", "€-5.50", "unsure punctuation"),
    (HEAT, "98.6", "98.60000000000001", "same"),
    (HEAT, "98.6", "98.7", "wrong number"),
    (HEAT, "98.6", "99", "wrong number"),
    (HEAT, "98.6", "98,6", "unsure number"),
    (HEAT, "F: 98.6", "37 C is 98.6 F", "cosmetic wording"),
    (THIRD, "3.33", "3.3333333333333335", "unsure rounding"),
    (RANGE, "Min: 3\nMax: 9", "smallest 3, largest 9", "cosmetic wording"),
    (RANGE, "Min: 3\nMax: 9", "Max: 9\nMin: 3", "unsure order"),
    (RANGE, "Min: 3\nMax: 9", "9\n3", "wrong order"),
    (RANGE, "Min: 3\nMax: 9", "Min: 9\nMax: 3", "wrong order"),
    (RANGE, "Min: 3\nMax: 9", "Max: 9\nMin: 3\nMin: 5", "wrong extra line"),
    (RANGE, "Min: 3\nMax: 9", "Max: 9\nNot min: 3", "wrong answer"),
    (TALLY, "2 ant\n1 bee", "1 bee\n2 ant", "wrong order"),
    (RANGE, "Min: 3\nMax: 9", "Max: 3\nMin: 9", "wrong answer"),
    (RANGE, "Min: 3\nMax: 9", "Largest 3\nSmallest 9", "unsure answer"),
    (RANGE, "Max: 9", "Max: 3 9 5", "wrong number"),
    (RANGE, "Min: 3\nMax: 9", "3.0 9.0", "cosmetic wording"),
    (RANGE, "Min: 3\nMax: 9", "max: 9 min: 3", "unsure order"),
    (RANGE, RANGE[0], "«3»3\n«9»9\n«5»5\nMax: None\n", "wrong number"),
    (RANGE, "Max: 9", "Max: None", "wrong number"),
    (SQUARE, "#\n", "#  \n", "same"),
    (SQUARE, "#  #", "# #", "wrong drawing"),
    (SQUARE, "#\n", "#\n\n", "wrong drawing"),
    (SQUARE, "#  #\n#  #", "#  #", "wrong drawing"),
    (SQUARE, "#", "*", "wrong drawing"),
    (STAIRS, "  1\n 1", "1\n1", "unsure drawing"),
    (BARS, "***", "**", "wrong answer"),
    (DATE, "«x»", "«x»Invalid date, try again\n", "cosmetic extra line"),
    (DATE, "09-08", "9-8", "unsure number format"),
    (DATE, "09-08", "08-09", "wrong order"),
    (DATE, "-", "/", "wrong answer"),
    (DATE, "«x»", "«x»0000-00-00\n", "unsure extra line"),
    (DATE, "«x»Date: «9/8/1636»", "«x»", "unsure reading"),
    (GRADE, "Bad score", "Error: it must be from 0 to 1", "cosmetic wording"),
    (GRADE, "Bad score", "A", "wrong answer"),
    (GRADE, "Bad score\n", "Bad score\nA\n", "wrong extra line"),
    (PLUS, "B+", "You get a B+", "cosmetic wording"),
    (PLUS, "B+", "B-", "wrong answer"),
    (PLUS, "B+", "B", "wrong answer"),
    (COUNT, "Liftoff!", "Blast off", "cosmetic wording"),
    (COUNT, "1\nLift", "Lift", "wrong missing line"),
    (COUNT, "1\nLift", "1\n0\nLift", "wrong extra line"),
    (COUNT, "3\n2\n1\n", "1\n2\n3\n", "wrong order"),
    (GUESS, "Too high!", "That was too high.", "cosmetic wording"),
    (GUESS, "Too high!", "Too low!", "wrong answer"),
    (GUESS, "Too high!", "Go lower", "unsure wording"),
    (GUESS, "Guess: «2»Too low!\nGuess: «5»Right!\n", "", "wrong missing line"),
    (GUESS[:1], "Guess: «2»Too low!\nGuess: «5»Right!\n", "", "wrong missing line"),
    (MEAL, "«9»", "«9»snack time\n", "unsure extra line"),
    (MEAL, "«9»", "«9»Goodbye\n", "cosmetic extra line"),
    (FACTORS, "1 2 3", "[1, 2, 3]", "cosmetic punctuation"),
    (FACTORS, "1 2 3", "1 2 3 6", "wrong number"),
    (FACTORS, "1 2 3", "123", "wrong number"),
    (GAIN, "Profit", "Deficit", "wrong answer"),
    (GAIN, "Profit: ", "", "unsure wording"),
    (TURNS, "8 left", "7 left", "wrong number"),
    (SPANISH, "mayor", "menor", "wrong answer"),
    (SPANISH, "Eres mayor de edad", "Mayor de edad", "cosmetic wording"),
    (SPANISH, "Eres", "Ella es", "unsure wording"),
    (DUEL, "You win!", "Computer wins!", "unsure wording"),
    (DUEL, "You win!", "I win!", "unsure wording"),
    (DUEL, "You win!", "Well done, you won", "cosmetic wording"),
    (HEAT, "F:", "C:", "unsure wording"),
    (RANGE, "Min: 3\nMax: 9", "Warmest: 3\nColdest: 9", "unsure wording"),
    (RANGE, "Max:", "Top:", "cosmetic wording"),
    (MONEY, "$-5.50", "- $5.50", "cosmetic number format"),
    (COINS, "Change: 2", "Change: - 2", "wrong number"),
    (TREE, "AAA\n", "AAA\nAAAAA\n", "wrong drawing"),
    (SPANISH, "Eres", "No eres", "wrong answer"),
    (LEAP, "is not", "is or is not", "unsure wording"),
    (LEAP, "is not", "is probably not", "unsure wording"),
    (LEAP[::-1], "is a", "may be a", "unsure wording"),
    (LEAP[::-1], "year", "year: False", "unsure wording"),
    (LEAP[::-1], "year", "year: True", "cosmetic wording"),
    (TRIP, " L", " gallons", "unsure wording"),
    (TRIP, " L", " litres", "cosmetic wording"),
    (TRIP, "cost", "tax", "unsure wording"),
    (TRIP, "Total", "Average", "unsure wording"),
    (TRIP, "left", "owed", "unsure wording"),
    (TRIP, "Total cost", "Price", "cosmetic wording"),
    (TRIP, "cost", "cost with tax", "cosmetic wording"),
    (TRIP, "Money left", "Remaining", "cosmetic wording"),
    (TIME, "hours 2 minutes", "minutes 2 hours", "wrong answer"),
    (TIME, "1 hours 2 minutes 5 seconds", "Hours: 1\nMinutes: 2\nSeconds: 5", "cosmetic line breaks"),
    (TIME, "1 hours 2 minutes 5 seconds", "Seconds: 1\nMinutes: 2\nHours: 5", "unsure answer"),
    (TIME, "1 hours 2 minutes 5 seconds", "Hours: 1\nMinutes: 3\nSeconds: 5", "wrong number"),
    (PURSE, "Dimes: 2\nPennies: 6", "You get 2 dimes and 6 pennies", "cosmetic wording"),
    (PURSE, "Dimes: 2\nPennies: 6", "2 dimes 6 pennies", "cosmetic line breaks"),
    (PURSE, "Dimes: 2\nPennies: 6", "2 pennies, 6 dimes", "unsure answer"),
    (MATCH, "Ann beats Bob", "Bob beats Ann", "wrong answer"),
    (MATCH, "Ann beats Bob", "Hooray, Bob beats Ann", "wrong answer"),
    (MATCH, "Ann beats Bob", "Hooray, Ann beats Bob", "cosmetic wording"),
    (PLAYER, "wins", "gives up", "unsure wording"),
    (PLAYER, "Player 1 wins", "The winner is player 1", "cosmetic wording"),
    (TIP, ", total: 92\nEach pays", "\nEach pays 92\nTotal:", "wrong number"),
    (TIP, "23\n", "23\nTip: 8\n", "unsure extra line"),
    (SAVED, "After 3 years you have 1157", "You have 1157 after 3 years", "unsure wording"),
    (SAVED, "3 years you have 1157", "1157 years you have 3", "wrong order"),
    (FIR, "*", "Here is your tree:\n*", "cosmetic extra line"),
]
# Here the program works its words out from the input, and has only these in its strings.
WORKED_OUT = [
    (SNAKE, "Out: ", "", "In", "cosmetic wording"),
    (SNAKE, "Out:", "The name is:", "In The name is", "cosmetic wording"),
    (SNAKE, "Out:", "Was: firstName\nOut:", "In Was Out", "cosmetic extra line"),
    (SNAKE, "first_name", "first_Name", "In Out", "wrong answer"),
    (SNAKE, "first_name", "first name", "In Out", "wrong answer"),
    (SNAKE, "first_name", "firstname", "In Out", "wrong answer"),
    (SNAKE, "first_name", "_first_name", "In Out", "wrong answer"),
    (QUIET, "hello, you", "HELLO, YOU", "x", "wrong answer"),
    (QUIET, "hello, you", "hello you", "x", "wrong answer"),
    (QUIET, "hello, you\n", "hello, you\nHELLO\n", "x", "unsure extra line"),
]
# fmt: on


@pytest.mark.parametrize("cases, old, new, expected", EDITS)
def test_each_difference_is_named_and_weighed(cases, old, new, expected):
    assert old in cases[0]
    assert verdict(compare(cases, cases[0].replace(old, new))) == expected


@pytest.mark.parametrize("cases, old, new, written, expected", WORKED_OUT)
def test_text_made_of_the_input_counts_letter_for_letter(
    cases, old, new, written, expected
):
    assert (
        verdict(compare(cases, cases[0].replace(old, new), written=written)) == expected
    )


@pytest.mark.parametrize("strictness", Strictness)
def test_what_is_identical_when_piped_is_right(strictness):
    cases = ["«1»2\n«2»4\n«3»6.0\n", "«5»10\n"]
    assert compare(cases, "«1»«2»«3»2\n4\n6.000000000000001\n", strictness) is None
    assert compare(cases, "«1»«2»«3»2\n6.0\n4\n", strictness).kind is Kind.WRONG


@pytest.mark.parametrize("strictness", [Strictness.FAIR, Strictness.STRICT])
def test_the_first_real_difference_is_shown_before_any_cosmetic_one(strictness):
    actual = COINS[0].replace("Pay: 10", "pay 10").replace("Pay: 3", "Pay: 4")
    found = compare(COINS, actual, strictness)
    assert found.diff.actual[found.diff.actual_at] == "Pay: 4"
    assert found.place == Place("a.py", 10)


def test_a_missing_or_extra_line_is_set_beside_nothing():
    missing = compare(COINS, COINS[0].replace("Pay: 10\n", "")).diff
    extra = compare(COINS, "Hello\n" + COINS[0]).diff
    assert (missing.is_missing, missing.is_extra, missing.actual_at) == (True, False, 0)
    assert (extra.is_missing, extra.is_extra) == (False, True)
    assert "blank line" in compare(TREE, TREE[0].replace("A\n", "A\n\n")).summary


def test_labelled_results_in_another_order_are_one_decision():
    lines, sentence = (
        compare(RANGE, f"«3»«9»«5»{text}\n").differences
        for text in ("Max: 9\nMin: 3", "largest 9, smallest 3")
    )
    assert lines == sentence[:1]
    assert {each.weight for each in sentence[1:]} == {"cosmetic"}
    assert "another order" in in_words(lines[0])


@pytest.mark.parametrize("strictness", [Strictness.STRICT, Strictness.EXACT])
def test_strict_and_exact_fail_labelled_results_in_another_order(strictness):
    finding = compare(RANGE, "«3»«9»«5»Max: 9\nMin: 3\n", strictness)
    assert verdict(finding) == "wrong order"


def test_the_same_difference_is_equal_in_every_case():
    found = [
        compare(cases, cases[0].replace("Pay: 10\n", "").replace("Change", "change"))
        for cases in (COINS, COINS[::-1])
    ]
    assert found[0].differences == found[1].differences
    assert [in_words(each) for each in found[0].differences] == [
        "leaves out the line “Pay: …”",
        "prints “Your change: …” for “Your Change: …”",
    ]


@pytest.mark.parametrize(
    "old, new, strict, exact",
    [
        ("\n", "  \n", None, None),
        ("Pay: 5\n", "Pay:   5\n\n", None, Kind.WRONG),
        ("Coin: ", "Your coin, please\n", Kind.WORDING, Kind.WRONG),
        ("Coin: ", "coin? ", Kind.WORDING, Kind.WRONG),
        ("Your Change", "Your change", Kind.WRONG, Kind.WRONG),
        ("Your Change", "  Your Change", Kind.WRONG, Kind.WRONG),
        ("Pay: 10\n", "", Kind.WRONG, Kind.WRONG),
        ("Pay: 10\nCoin: «5»", "Coin: «5»Pay: 10\n", Kind.WRONG, Kind.WRONG),
        ("«3»", "«3»Sorry\n", Kind.WRONG, Kind.WRONG),
    ],
)
def test_strict_and_exact_leave_nothing_to_staff(old, new, strict, exact):
    for strictness, kind in (Strictness.STRICT, strict), (Strictness.EXACT, exact):
        found = compare(COINS, COINS[0].replace(old, new), strictness)
        assert (found and found.kind) == kind
        assert not (found and found.is_undecided)


@pytest.mark.parametrize(
    "case, old, new, kind",
    [
        (COINS[1], "Pay: 5\nCoin: ", "Pay:  5\nPut one in\n", Kind.WORDING),
        (COINS[1], "Coin: ", " Coin: ", Kind.WORDING),
        (SQUARE[0], "#  #\n", "# #\n\n", None),
        (STAIRS[0], "  1\n", "1\n", Kind.WRONG),
        ("Which?\n«2»Two\n", "Which?\n", "Which?\nType it: ", Kind.WORDING),
        ("Which?\n«2»Two\nBye\n", "Which?\n«2»Two\n", "Pick\n«2»Two\n ", Kind.WRONG),
        (HEAT[0], "C: «37»F: 98.6", "Heat? «37»F:  98.60000000000001", Kind.WORDING),
    ],
)
def test_strict_keeps_the_rule_of_the_first_release(case, old, new, kind):
    found = compare([case], case.replace(old, new), Strictness.STRICT)
    assert (found and found.kind) == kind


def test_a_typed_number_is_not_taken_for_a_result_within_the_tolerance():
    cases = ["«4»Mean: 4.0\n"]
    assert compare(cases, "«4»Mean: 4.001\n", tolerance=0.01) is None
    assert compare(cases, "«4»Mean: 4.1\n", tolerance=0.01).kind is Kind.WRONG


def test_answers_are_found_in_a_golden_that_does_not_record_them():
    right = Transcript.of(pieces(COINS[1]))
    for run in COINS[1], COINS[1].replace("Coin: ", "More? "):
        found = with_answers_found(
            right.text, right.answers, Transcript.of(pieces(run))
        )
        assert found == right


def test_a_long_output_is_aligned_past_extra_lines():
    cases = ["".join(f"Row {n}: {n * step}\n" for n in range(400)) for step in (2, 3)]
    noisy = cases[0].replace("Row", "here\nLine")
    assert compare(cases, noisy).kind is Kind.WORDING
    found = compare(cases, noisy.replace("399: 798", "399: 797"))
    assert found.diff.actual[found.diff.actual_at] == "Line 399: 797"
    assert compare(cases, cases[0] + "again\n" * 6000).kind is Kind.WRONG


@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(st.data())
def test_no_cosmetic_change_hides_a_wrong_number(data):
    cosmetic = [
        e for e in EDITS if e[0] is COINS and e[3].startswith(("same", "cosmetic"))
    ]
    text = COINS[0].replace(
        "Pay: 3", f"Pay: {data.draw(st.sampled_from([-3, 0, 2, 30]))}"
    )
    for _, old, new, _ in data.draw(st.lists(st.sampled_from(cosmetic), max_size=4)):
        text = text.replace(old, new)
    assert compare(COINS, text).kind is Kind.WRONG


SCRAPS = st.lists(
    st.sampled_from(
        [
            *"\n\n\r\t #*-$.,:?aA07é\u0301٣",
            "«5»",
            "«»",
            "«a b»",
            "Pay",
            "1e999",
            "not",
            "\x1b[0m",
        ]
    ),
    max_size=25,
).map("".join)


@settings(derandomize=True, deadline=None, database=None, max_examples=150)
@given(SCRAPS, SCRAPS, SCRAPS, st.sampled_from(Strictness))
def test_no_output_breaks_the_comparison(one, other, actual, strictness):
    """A check that raises keeps its marks."""
    assert compare([one, other], one, strictness) is None
    if found := compare([one, other], actual, strictness):
        assert found.summary and all(map(in_words, found.differences))


BASKET = "Basket 1:\n3 red apples   Cost: 12\n-----\nAnn pays more!\n"


def judged(*prints, judge):
    """Each text comes from a line of code of its own."""
    printed = [Piece("shop.py", line, text) for line, text in enumerate(prints, 1)]
    expected = Transcript(BASKET)
    context = Context(Cases([expected]), lambda: shapes(BASKET + "Bob pays more!\n"))
    return OutputComparison(expected, printed, context, Rules(judge=judge)).finding()


def never_content(expected, actual):
    yield Fault(rule="R")


@pytest.mark.parametrize(
    "old, new, name",
    [
        ("Basket", "BASKET", "capital letters"),
        ("Cost:", "Cost =", "punctuation"),
        ("   Cost", "\nCost", "line breaks"),
        ("-----", "--", "dashes"),
        ("-----\n", "", "dashes"),
        ("-----\n", "-----\n12\n[3, 12]\n", "debug"),
    ],
)
def test_a_judge_is_not_asked_about_layout(old, new, name):
    found = judged(BASKET.replace(old, new), judge=never_content)
    assert found.kind is Kind.LAYOUT
    assert name in found.summary


@settings(derandomize=True, deadline=None, database=None, max_examples=50)
@given(
    st.lists(
        st.tuples(
            st.integers(0, 5),
            st.sampled_from(["3\n", "12 ", "here\n", "3 red apples\n", "cost 0\n"]),
        ),
        min_size=1,
        max_size=6,
    )
)
def test_debug_prints_may_land_anywhere_in_a_game(extras):
    prints = ["Basket 1:\n", "3 red apples", "   Cost: 12\n", "-----\n"]
    prints.append("Ann pays more!\n")
    for at, text in sorted(extras, reverse=True):
        prints.insert(at, text)
    assert judged(*prints, judge=never_content).kind is Kind.LAYOUT


@pytest.mark.parametrize("judge", [None, never_content])
@pytest.mark.parametrize(
    "prints",
    [
        [BASKET.replace("12", "13")],
        [BASKET.replace("12", "-12")],
        [BASKET.replace("12", "1 2")],
        [BASKET, "Bob pays more!\n"],
        [BASKET, "Bob", " pays more!\n"],
        [BASKET.rstrip(), " BOB PAYS MORE"],
        ["Basket 2:\n", BASKET],
        ["Basket 1:\n3 red apples Cost:", " 13\n", "12\n", "Ann pays more!\n"],
        ["Basket 1:\n3 red apples Cost:\n", "11\n12\n13\n", "Ann pays more!\n"],
        [""],
    ],
)
def test_a_wrong_or_second_answer_is_not_layout(prints, judge):
    assert judged(*prints, judge=judge).kind is Kind.WRONG


def test_a_judge_can_vouch_for_wording_and_for_a_repeated_line():
    def content(expected, actual):
        return []

    assert judged(BASKET.replace("Cost", "Price"), judge=content).kind is Kind.WORDING
    assert judged("Basket 1:\n", BASKET, judge=content).kind is Kind.LAYOUT


def test_a_print_that_adds_to_a_right_word_is_the_one_named():
    prints = "Basket 1:\n", "3 red apples", "None Cost: 12\n"
    assert judged(*prints, judge=never_content).place.line == 3


@pytest.mark.parametrize("by_line_end, line", [(False, 2), (True, 3)])
def test_a_fault_is_traced_to_the_print(by_line_end, line):
    def judge(expected, actual):
        yield Fault(rule="R", expected_line=1, actual_line=1, by_line_end=by_line_end)

    found = judged("Basket 1:\n", "4 red apples", " Cost: 12\n", judge=judge)
    assert (found.rule, found.place) == ("R", Place("shop.py", line))
